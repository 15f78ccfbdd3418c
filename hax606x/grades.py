"""Lit un historique de notes, sans rien deviner ni laisser sortir l'identité d'un étudiant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd
from anyascii import anyascii

from hax606x.tables import Row, fold, read_table

# Tous ces mots sont sous la forme que donne `fold`.
ABSENT = {"", "-", "--", "abi", "abj", "abs", "absent", "absente", "absent(e)", "n/a", "nan"}
DEFAULTED = {"def", "defaillant", "defaillante"}
NO_GRADE = ABSENT | DEFAULTED | {"dis", "disp", "na", "#n/a"}
ADMITTED = {"adm", "admis", "admise", "admis(e)", "acquis", "valide", "validee", "recu", "recue"}
PASSED = ADMITTED | {"1", "oui", "o", "vrai", "true", "yes", "admj", "val", "reussi"}
FAILED = {
    "0", "non", "n", "faux", "false", "no", "aj", "ajac", "ajourne", "ajournee", "ajourne(e)",
    *DEFAULTED, "echec", "refuse", "refusee",
    *(prefix + word for prefix in ("non", "non-") for word in ADMITTED),
}  # fmt: skip
SUMMARY = re.compile(
    r"(^|\|)(notes? |overall |group )?(moyennes?|medianes?|ecarts?.types?|variance|total|totaux"
    r"|effectif|taux de|nombre|m(in|ax)im(um|ale?)|bareme|coef|coefficients?|average)\b"
    r"|^(moy|mean|median|somme)\W*$"  # seuls sur la ligne, car ce sont aussi des noms de famille
)
NUMBER = re.compile(r"([+-]?\d*[.,]?\d+(?:[eE][+-]\d+)?)(?:/20)?")


@dataclass
class Grades:
    """Un historique anonyme, avec une ligne de X par étudiant retenu."""

    X: np.ndarray  # les notes, dans l'ordre de `columns`
    y: np.ndarray  # 1 si l'étudiant a validé, 0 sinon
    cohorts: np.ndarray | None  # sa promotion, si `cohort` nomme une colonne
    left_out: list[tuple[int, str]]  # les lignes écartées : numéro et motif
    highest: np.ndarray  # pour chaque colonne de X, la plus grande note acceptée
    columns: list[str]


def refusal(line: int, column: str, cell: str, problem: str) -> ValueError:
    """Situe une cellule douteuse, et ne la cite que si ce n'est ni un nom ni un numéro."""
    like_grade = len(cell) <= 7 and 1 <= sum(map(str.isdigit, cell)) <= 4
    like_result = get_close_matches(fold(cell), PASSED | FAILED | {"a", "na"}, cutoff=0.88)
    shown = f"« {cell} »" if like_grade or like_result else "la valeur"
    return ValueError(f"ligne {line}, colonne « {column} » : {shown} {problem}")


def highest_grade(grades: np.ndarray, max_grade: float | None) -> float:
    """Sur 20 ou sur 100, bonus compris : 125 tapé pour 12,5 ne passe pas."""
    return max_grade or (24 if np.sum(grades <= 20) >= 3 * np.sum(grades > 20) else 120)


def parse_grades(cells: dict[int, str], column: str, max_grade: float | None) -> np.ndarray:
    """Convertit une colonne {ligne: texte} en notes, avec NaN pour une absence."""
    grades = np.full(len(cells), np.nan)
    for i, (line, cell) in enumerate(cells.items()):
        if number := NUMBER.fullmatch(cell.replace(" /", "/").replace("/ ", "/")):
            grades[i] = float(number[1].replace(",", "."))
        elif fold(cell) not in NO_GRADE:
            raise refusal(line, column, cell, "n'est pas une note")
    max_grade = highest_grade(grades, max_grade)
    for (line, cell), wrong in zip(cells.items(), (grades < 0) | (grades > max_grade)):
        if wrong:
            hint = "pour un autre barème, précisez max_grade"
            raise refusal(line, column, cell, f"n'est pas entre 0 et {max_grade:g} ({hint})")
    return grades


def parse_results(cells: dict[int, str], column: str) -> np.ndarray:
    """Convertit une colonne {ligne: texte} en 1 (validé), 0, ou NaN (pas de résultat)."""
    meaning = dict.fromkeys(ABSENT, np.nan) | dict.fromkeys(PASSED, 1) | dict.fromkeys(FAILED, 0)
    words = [re.sub(r"[.,]0+$", "", fold(cell)) for cell in cells.values()]
    others = set(words) - ABSENT - {"na"}
    if "na" in words and others <= ADMITTED | {"a"}:  # face à « admis », NA dit « non admis »
        meaning |= {"a": 1, "na": 0}
    elif others <= {"0", "1", "true", "false", "vrai", "faux", "oui", "non"}:
        meaning["na"] = np.nan
    for (line, cell), word in zip(cells.items(), words):
        if word not in meaning:
            hint = "0/1, oui/non, vrai/faux, ADM/AJ ; pour une note finale, précisez pass_mark"
            raise refusal(line, column, cell, f"n'est pas un résultat connu ({hint})")
    return np.array([meaning[word] for word in words], dtype=float)


def parse_cohorts(cells: dict[int, str], column: str, lines: np.ndarray) -> np.ndarray:
    """Les promotions des lignes retenues, chacune sous la première graphie rencontrée."""
    spellings: dict[str, str] = {}
    for line in lines:
        if not cells[line]:
            raise ValueError(f"ligne {line}, colonne « {column} » : la promotion manque")
        spellings.setdefault(fold(cells[line]), cells[line])
    if len(spellings) > max(2, len(lines) / 2):  # sans doute des noms ou des numéros d'étudiant
        raise ValueError(f"colonne « {column} » : trop de valeurs différentes pour des promotions")
    return np.array([spellings[fold(cells[line])] for line in lines])


def labels_of(rows: list[Row], positions: list[int], n_columns: int) -> dict[int, str]:
    """Ce que chaque ligne porte à gauche de ses notes (à défaut, ailleurs) : un nom, en général."""
    first = min(positions[:n_columns])
    others = [i for i in range(len(rows[0][1]) if rows else 0) if i not in positions]
    chosen = [i for i in others if i < first] or [0, *others]
    return {
        line: anyascii("|".join(row[i] for i in chosen if row[i])).lower() for line, row in rows
    }


def is_statistic(labels: list[str], X: np.ndarray) -> np.ndarray:
    """Repère par le calcul les synthèses à l'étiquette ambiguë : Max est aussi un prénom."""
    words = np.array([label.rstrip("i.: ") for label in labels], dtype=object)
    words[:-1][words[:-1] == ""] = "?"  # sans étiquette, seule la dernière ligne est suspecte
    students = pd.DataFrame(X[~np.isin(words, ["min", "max", ""])])
    found = np.zeros(len(X), dtype=bool)
    for word, value in {"min": students.min(), "max": students.max(), "": students.mean()}.items():
        found |= (words == word) & np.all(abs(X - value.to_numpy()) < 0.051, axis=1)
    return found


def read_grades(
    path: str | Path, *, columns: Sequence[str], outcome: str, pass_mark: float | None = None,
    cohort: str | None = None, max_grade: float | None = None,
) -> Grades:  # fmt: skip
    """Lit les notes `columns` et le résultat `outcome` d'un CSV, TSV, xlsx, xls ou ods.

    Si `outcome` est une note finale, on valide à partir de `pass_mark`. Les absences et les
    lignes de synthèse sont écartées ; tout autre doute lève une ValueError qui le situe.
    """
    columns = [columns] if isinstance(columns, str) else list(columns)
    names = [*columns, outcome, *([cohort] if cohort else [])]
    if not columns or len({fold(name) for name in names} - {""}) < len(names):
        raise ValueError(f"il faut au moins une colonne de notes, et aucun nom en double : {names}")
    try:
        positions, rows = read_table(Path(path), names)
        labels = labels_of(rows, positions, len(columns))
        summaries = {line for line, label in labels.items() if SUMMARY.search(label)}
        rows = [row for row in rows if row[0] not in summaries]
        cells = {name: {line: row[i] for line, row in rows} for name, i in zip(names, positions)}
        X = np.column_stack([parse_grades(cells[name], name, max_grade) for name in columns])
        if pass_mark is None:
            y = parse_results(cells[outcome], outcome)
        else:
            final = parse_grades(cells[outcome], outcome, max_grade)
            y = np.where(np.isnan(final), np.nan, final >= pass_mark)
            y[[fold(cell) in DEFAULTED for cell in cells[outcome].values()]] = 0
        lines = np.array([line for line, _ in rows], dtype=int)
        summaries.update(lines[is_statistic([labels[line] for line, _ in rows], X)].tolist())
        kept = ~(np.isnan(X).any(axis=1) | np.isnan(y) | np.isin(lines, list(summaries)))
        if len(set(y[kept])) < 2:
            found = "une seule classe" if kept.any() else "aucune ligne complète"
            raise ValueError(
                f"colonne « {outcome} » : {found}, or il faut des admis et des ajournés"
            )
        cohorts = parse_cohorts(cells[cohort], cohort, lines[kept]) if cohort else None
    except ValueError as error:
        raise ValueError(f"{Path(path).name}, {error}") from None
    left_out = dict.fromkeys(lines[~kept].tolist(), "absence ou case vide")
    left_out |= dict.fromkeys(summaries, "ligne de synthèse")
    highest = np.array([highest_grade(grades, max_grade) for grades in X.T], dtype=float)
    return Grades(X[kept], y[kept].astype(int), cohorts, sorted(left_out.items()), highest, columns)
