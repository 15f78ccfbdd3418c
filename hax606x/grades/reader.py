"""Enchaîne les étapes : les réglages, le tableau, ses étudiants, leurs notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from hax606x.grades import marks
from hax606x.grades.cells import fold, meaning
from hax606x.grades.identity import find_identity
from hax606x.grades.settings import check_columns, check_file, check_mark
from hax606x.grades.students import find_students
from hax606x.grades.table import Table, read_table


@dataclass
class Grades:
    """Un historique anonyme, avec une ligne de X par étudiant retenu."""

    X: np.ndarray  # les notes, dans l'ordre de `columns`
    y: np.ndarray  # 1 si l'étudiant a validé, 0 sinon
    cohorts: np.ndarray | None  # sa promotion, si `cohort` nomme une colonne
    left_out: list[tuple[int, str]]  # les lignes écartées : numéro et motif
    highest: np.ndarray  # pour chaque colonne de X, la plus grande note acceptée
    columns: list[str]


def convert(
    table: Table, names: list[str], pass_mark: float | None, max_grade: float | None
) -> Grades:
    """L'historique que donne un tableau, dont `names` nomme les colonnes demandées."""
    identity = find_identity(table)
    students, left_out = find_students(table, identity, has_results=not pass_mark)
    lines, n = list(students), len(table.grades)
    years = [fold(row.get(identity.year, "")) for row in students.values()]

    def column(name: str, j: int, lines: list[int]) -> marks.Column:
        return marks.Column(name, lines, [students[i].get(j, "") for i in lines])

    columns = [column(name, j, lines) for name, j in zip(names, table.grades)]
    outcome = column(names[n], table.outcome, lines)
    parsed = []
    for grades in [*columns, outcome] if pass_mark else columns:
        remedy = "écrivez PASS_MARK = None" if grades is outcome else "changez COLUMNS"
        marks.check_one_scale(grades, years)
        parsed.append(marks.parse_grades(grades, max_grade, remedy))
    values, scales, highest = map(np.array, zip(*parsed))
    X = values[:n].T

    if pass_mark:
        if len(identity.columns) < 2:
            marks.check_edges(lines, values.T, scales)
        y = np.where(np.isnan(values[n]), np.nan, values[n] >= pass_mark)
        y[[meaning(cell) == "defaulted" for cell in outcome.cells]] = 0
    else:
        y = marks.parse_results(outcome)

    kept = ~np.isnan(X).any(axis=1) & ~np.isnan(y)
    if len(set(y[kept])) < 2:
        problem = "il faut au moins un admis et un ajourné qui aient toutes leurs notes"
        raise ValueError(f"{problem} : vérifiez COLUMNS, OUTCOME et PASS_MARK")
    left_out |= dict.fromkeys(compress(lines, ~kept), "absence ou case vide")
    cohorts = None
    if table.cohort >= 0:
        labels = column(names[-1], table.cohort, list(compress(lines, kept)))
        cohorts = marks.parse_cohorts(labels)
    reasons, tops = sorted(left_out.items()), highest[:n].astype(float)
    return Grades(X[kept], y[kept].astype(int), cohorts, reasons, tops, names[:n])


def read_grades(
    path: str | Path,
    *,
    columns: Sequence[str],
    outcome: str,
    pass_mark: float | None = None,
    cohort: str | None = None,
    max_grade: float | None = None,
) -> Grades:
    """Lit les notes `columns` et le résultat `outcome` d'un CSV, xlsx, xls ou ods.

    Les notes sont sur 20, sauf pourcentages ou `max_grade`. Si `outcome` est une note
    finale, on valide à partir de `pass_mark`. Absences et lignes de synthèse sont
    écartées ; tout autre doute lève une ValueError qui le situe.
    """
    check_file(path)
    path = Path(path)
    settings = check_columns(columns, outcome, cohort)
    check_mark("PASS_MARK", pass_mark)
    check_mark("MAX_GRADE", max_grade)
    try:
        table = read_table(path, settings)
        return convert(table, list(settings), pass_mark, max_grade)
    except ValueError as error:
        raise ValueError(f"{path.name}, {error}") from None
    except PermissionError:
        raise ValueError(f"{path.name} est protégé ou ouvert : fermez-le") from None
