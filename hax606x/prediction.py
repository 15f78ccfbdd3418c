"""La probabilité de valider d'un étudiant, d'après un historique de notes."""

import zlib
from collections import Counter
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from hax606x.evaluation import cautious_ridge, standardizer
from hax606x.grades import Grades

DEMONSTRATION = 0x521AA91A  # la somme de contrôle de data/notes.csv, quel que soit son nom


def describe(file: str, grades: Grades) -> str:
    """Ce qui a été lu : le fichier, les effectifs, les lignes écartées."""
    lines = [f"{file} : {len(grades.y)} étudiants, dont {grades.y.sum()} ont validé."]
    for reason, count in Counter(reason for _, reason in grades.left_out).items():
        numbers = [str(line) for line, why in grades.left_out if why == reason]
        shown = ", ".join(numbers[:10]) + ("…" if count > 10 else "")
        lines.append(f"Lignes écartées ({reason}) : {count}, n° {shown}.")
    if zlib.crc32(b"".join(Path(file).read_bytes().split())) == DEMONSTRATION:
        lines.append("Fichier de démonstration : il ne dit rien de votre M1.")
    return "\n".join(lines)


def typed_grades(typed: Any, grades: Grades) -> np.ndarray:
    """Les notes tapées par l'étudiant, contrôlées colonne par colonne."""
    typed = list(np.atleast_1d(np.array(typed, dtype=object)))
    if len(typed) != len(grades.columns) or not all(isinstance(grade, Real) for grade in typed):
        raise ValueError(
            f"MY_GRADES vaut {typed} : il faut un nombre par colonne de {grades.columns}, "
            "sans guillemets, écrit 12.5 et non 12,5"
        )
    for grade, column, highest in zip(typed, grades.columns, grades.highest):
        if not 0 <= grade <= highest:
            raise ValueError(f"MY_GRADES : {grade} sort du barème de « {column} »")
    return np.array(typed, dtype=float)


def percent(p: float) -> str:
    """Un historique ne donne jamais de certitude : on n'affiche ni 0 % ni 100 %."""
    return "moins de 1 %" if p < 0.01 else "plus de 99 %" if p > 0.99 else f"{100 * p:.0f} %"


def my_chances(file: str, grades: Grades, typed: Any, fit: Callable, hessian: Callable) -> str:
    """Ajuste le modèle sur tout l'historique, et rédige la probabilité des notes `typed`."""
    is_example = isinstance(typed, list | tuple) and not typed
    mine = np.median(grades.X, axis=0) if is_example else typed_grades(typed, grades)
    scale = standardizer(grades.X)
    Z, x = scale(grades.X), np.append(1, scale(mine))
    ridge, motive = cautious_ridge(Z, grades.y)
    theta = fit(Z, grades.y, ridge)
    # Intervalle de Wald sur le score : la covariance de θ est l'inverse de n fois la hessienne.
    margin = 1.96 * np.sqrt(x @ np.linalg.solve(len(Z) * hessian(theta, Z, ridge), x))
    low, estimate, high = map(percent, expit(-x @ theta + np.array([-margin, 0, margin])))

    pairs = ", ".join(f"{column} = {grade:g}" for column, grade in zip(grades.columns, mine))
    interval = low if low == high else f"{low} à {high}"
    lines = [
        describe(file, grades),
        f"{'Un étudiant médian' if is_example else 'Vos notes'} : {pairs}.",
        f"Probabilité de valider : {estimate} (intervalle à 95 % : {interval}).",
    ]
    if ridge:
        lines.append(f"Résultat indicatif, obtenu avec une pénalité : {motive}.")
    for column, grade, known in zip(grades.columns, mine, grades.X.T):
        if not known.min() <= grade <= known.max():
            span = f"de {known.min():g} à {known.max():g}"
            lines.append(f"Le modèle extrapole : dans l'historique, « {column} » va {span}.")
    return "\n".join(lines)
