"""Lit un historique de notes, sans rien deviner ni laisser sortir l'identité d'un étudiant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hax606x.grades.cells import (
    ABSENT,
    ADMITTED,
    DEFAULTED,
    EXEMPTED,
    FAILED,
    NO_GRADE,
    PASSED,
    code,
    fold,
    is_broken,
    number,
    refusal,
)
from hax606x.grades.settings import check_columns, check_file, check_mark
from hax606x.grades.summaries import find_summaries
from hax606x.grades.tables import read_table

Column = dict[int, str]  # les cellules d'une colonne, par numéro de ligne


@dataclass
class Grades:
    """Un historique anonyme, avec une ligne de X par étudiant retenu."""

    X: np.ndarray  # les notes, dans l'ordre de `columns`
    y: np.ndarray  # 1 si l'étudiant a validé, 0 sinon
    cohorts: np.ndarray | None  # sa promotion, si `cohort` nomme une colonne
    left_out: list[tuple[int, str]]  # les lignes écartées : numéro et motif
    highest: np.ndarray  # pour chaque colonne de X, la plus grande note acceptée
    columns: list[str]


def parse_grades(
    cells: Column, column: str, max_grade: float | None, remedy: str
) -> tuple[np.ndarray, float]:
    """Les notes d'une colonne, avec NaN pour une absence, et la plus haute qu'elle accepte."""
    grades = np.array([number(cell) for cell in cells.values()])
    percents = sum(cell.endswith("%") for cell in cells.values())
    # Sur 20 ou sur 100, bonus compris : 125 tapé pour 12,5 ne passe pas.
    out_of_20 = not percents and np.sum(grades <= 20) >= 3 * np.sum(grades > 20)
    highest = max_grade or (24 if out_of_20 else 120)
    percent = 2 * percents > int(np.sum(grades > 0))
    for (line, cell), grade in zip(cells.items(), grades.tolist()):
        if math.isnan(grade):
            if code(cell) not in NO_GRADE:
                raise refusal(line, column, cell, f"n'est pas une note ; corrigez-la, ou {remedy}")
        elif not 0 <= grade <= highest:
            hint = "corrigez-la, ou donnez le barème dans MAX_GRADE"
            raise refusal(line, column, cell, f"n'est pas entre 0 et {highest:g} ; {hint}")
        elif grade and cell.endswith("%") != percent:
            raise refusal(line, column, cell, "détonne ; écrivez % partout ou nulle part")
    return grades, highest


def parse_results(cells: Column, column: str) -> np.ndarray:
    """Convertit une colonne en 1 (validé), 0, ou NaN (pas de résultat)."""
    meaning = dict.fromkeys(ABSENT | EXEMPTED, np.nan)
    words = [code(cell) for cell in cells.values()]
    others = set(words) - meaning.keys() - {"na"}
    meaning |= dict.fromkeys(PASSED, 1) | dict.fromkeys(FAILED, 0)
    if "na" in words and others <= ADMITTED | {"a"}:  # face à « admis », NA dit « non admis »
        meaning |= {"a": 1, "na": 0}
    elif others <= {"0", "1", "true", "false", "vrai", "faux", "oui", "non"}:
        meaning["na"] = np.nan
    for (line, cell), word in zip(cells.items(), words):
        if word not in meaning:
            problem = (
                "n'est pas un résultat connu (0/1, oui/non, vrai/faux, ADM/AJ) ; corrigez la ligne"
                " ou, si OUTCOME est une note finale, écrivez par exemple PASS_MARK = 10"
            )
            raise refusal(line, column, cell, problem)
    return np.array([meaning[word] for word in words], dtype=float)


def parse_final_grades(
    cells: Column, column: str, pass_mark: float, max_grade: float | None
) -> np.ndarray:
    """Comme `parse_results`, pour une note finale ; un défaillant n'a pas validé."""
    remedy = "écrivez PASS_MARK = None si OUTCOME est un résultat comme ADM/AJ"
    final, _ = parse_grades(cells, column, max_grade, remedy)
    y = np.where(np.isnan(final), np.nan, final >= pass_mark)
    y[[code(cell) in DEFAULTED for cell in cells.values()]] = 0
    return y


def parse_cohorts(cells: Column, column: str, lines: list[int]) -> np.ndarray:
    """Les promotions des lignes retenues, chacune sous la première graphie rencontrée."""
    spellings: dict[str, str] = {}
    for line in lines:
        if not fold(cells[line]) or is_broken(cells[line]):
            problem = "la promotion manque ; écrivez-la sur chaque ligne, ou bien COHORT = None"
            raise ValueError(f"ligne {line}, colonne « {column} » : {problem}")
        spellings.setdefault(fold(cells[line]), cells[line])
    if len(spellings) > max(2, len(lines) / 2):  # sans doute des noms ou des numéros d'étudiant
        raise ValueError(
            f"colonne « {column} » : trop de valeurs différentes pour des promotions ; "
            "nommez une autre colonne dans COHORT, ou écrivez COHORT = None"
        )
    return np.array([spellings[fold(cells[line])] for line in lines])


def check_students(lines: list[int], y: np.ndarray, doubtful: list[int], outcome: str) -> None:
    """Refuse un doute sur une ligne retenue, ou des résultats dont on n'apprendrait rien."""
    if unsettled := sorted(set(doubtful).intersection(lines)):
        raise ValueError(
            f"ligne {', '.join(map(str, unsettled[:10]))} : étudiant, ou ligne de synthèse "
            "(moyenne, barème, coefficients) ? Supprimez une synthèse ; pour un étudiant, "
            "écrivez son nom (pas « Moyenne » seul) et placez-le au milieu de sa promotion"
        )
    if not lines:
        raise ValueError("aucune ligne complète : vérifiez COLUMNS et OUTCOME")
    if len(set(y)) < 2:
        raise ValueError(
            f"colonne « {outcome} » : une seule classe, or il faut des admis et des ajournés ; "
            "vérifiez OUTCOME, et PASS_MARK (None si OUTCOME n'est pas une note finale)"
        )


def read_grades(
    path: str | Path, *, columns: Sequence[str], outcome: str, pass_mark: float | None = None,
    cohort: str | None = None, max_grade: float | None = None,
) -> Grades:  # fmt: skip
    """Lit les notes `columns` et le résultat `outcome` d'un CSV, TSV, xlsx, xls ou ods.

    Si `outcome` est une note finale, on valide à partir de `pass_mark`. Les absences et les
    lignes de synthèse sont écartées ; tout autre doute lève une ValueError qui le situe.
    """
    path, settings = check_file(path), check_columns(columns, outcome, cohort)
    check_mark("PASS_MARK", pass_mark)
    check_mark("MAX_GRADE", max_grade)
    columns = [name for name in settings if settings[name] == "COLUMNS"]
    try:
        positions, rows = read_table(path, settings)
        marks, group = positions[: len(columns) + 1], positions[-1] if cohort else -1
        summaries, doubtful = find_summaries(rows, marks, group, has_results=pass_mark is None)
        rows = [row for row in rows if row[0] not in summaries]
        cells = {name: {line: row[j] for line, row in rows} for name, j in zip(settings, positions)}
        remedy = "retirez cette colonne de COLUMNS"
        grades, tops = zip(*(parse_grades(cells[c], c, max_grade, remedy) for c in columns))
        X, highest = np.column_stack(grades), np.array(tops, dtype=float)
        if pass_mark is None:
            y = parse_results(cells[outcome], outcome)
        else:
            y = parse_final_grades(cells[outcome], outcome, pass_mark, max_grade)
        lines = np.array([line for line, _ in rows], dtype=int)
        kept = ~(np.isnan(X).any(axis=1) | np.isnan(y))
        cohorts = parse_cohorts(cells[cohort], cohort, lines[kept].tolist()) if cohort else None
        check_students(lines[kept].tolist(), y[kept], doubtful, outcome)
    except ValueError as error:
        raise ValueError(f"{path.name}, {error}") from None
    except PermissionError:
        raise ValueError(f"{path.name} est protégé ou ouvert dans un tableur : fermez-le") from None
    left_out = dict.fromkeys(lines[~kept].tolist(), "absence ou case vide")
    left_out |= dict.fromkeys(summaries, "ligne de synthèse")
    return Grades(X[kept], y[kept].astype(int), cohorts, sorted(left_out.items()), highest, columns)
