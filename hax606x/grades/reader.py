"""Enchaîne les étapes : les réglages, le tableau, ses étudiants, leurs notes."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from hax606x.grades import conversion, scales
from hax606x.grades.cells import Rows, fold, meaning
from hax606x.grades.history import Grades, Reading
from hax606x.grades.identity import find_identity
from hax606x.grades.scales import Scale
from hax606x.grades.settings import check_columns, check_file
from hax606x.grades.students import find_students
from hax606x.grades.table import Table, read_table


def make_history(
    table: Table,
    names: list[str],
    column_scales: list[Scale],
    final: tuple[float, Scale] | None,
) -> Grades:
    """L'historique d'un tableau. `final` : le seuil et le barème d'une note finale."""
    identity = find_identity(table)
    students, left_out = find_students(table, identity, has_results=not final)
    lines = list(students)
    years = [fold(row.get(identity.year, "")) for row in students.values()]

    def column(j: int, rows: Rows) -> conversion.Column:
        cells = [row.get(j, "") for row in rows.values()]
        return conversion.Column(table.names[j], list(rows), cells)

    def read(
        grades: conversion.Column, scale: Scale, remedies: tuple[str, str]
    ) -> Reading:
        conversion.check_one_scale(grades, years)
        return conversion.parse_grades(grades, scale, remedies)

    readings = [
        read(column(j, students), scale, conversion.GRADE_REMEDIES)
        for j, scale in zip(table.grades, column_scales)
    ]
    X = np.column_stack([reading.grades for reading in readings])

    # Sans aucune note, un étudiant est écarté quoi que dise son résultat (« Césure »).
    gradeless: Rows = {line: {} for line in compress(lines, np.isnan(X).all(axis=1))}
    results = column(table.outcome, students | gradeless)
    outcome: Reading | str
    if final:
        mark, scale = final
        outcome = read(results, scale, conversion.FINAL_REMEDIES)
        pass_mark = scales.threshold(mark, scale, outcome.scale, outcome.grades)
        if len(identity.columns) < 2:
            conversion.check_edges(lines, [*readings, outcome])
        y = np.where(np.isnan(outcome.grades), np.nan, outcome.grades >= pass_mark)
        y[[meaning(cell) == "defaulted" for cell in results.cells]] = 0
    else:
        outcome, pass_mark = results.name, None
        y = conversion.parse_results(results)

    is_graded = ~np.isnan(X).any(axis=1)
    conversion.check_final(results, y, is_graded, years)
    kept = is_graded & ~np.isnan(y)
    if len(set(y[kept])) < 2:
        problem = "il faut au moins un admis et un ajourné qui aient toutes leurs notes"
        remedy = f", puis {scales.STATE_PASS_MARK}" if final else ""
        raise ValueError(f"{problem} : vérifiez COLUMNS et OUTCOME{remedy}")
    left_out |= dict.fromkeys(compress(lines, ~kept), "absence ou case vide")
    cohorts = None
    if table.cohort >= 0:
        kept_students = dict(compress(students.items(), kept))
        cohorts = conversion.parse_cohorts(column(table.cohort, kept_students))
    return Grades(
        X=X[kept],
        y=y[kept].astype(int),
        cohorts=cohorts,
        left_out=sorted(left_out.items()),
        highest=np.array([reading.scale.highest for reading in readings], dtype=float),
        columns=names,
        readings=readings,
        outcome=outcome,
        pass_mark=pass_mark,
    )


def read_grades(
    path: str | Path,
    *,
    columns: Sequence[str],
    outcome: str,
    pass_mark: float | str | None = None,
    cohort: str | None = None,
    max_grade: float | Sequence[float] | None = None,
) -> Grades:
    """Lit les notes `columns` et le résultat `outcome` d'un CSV, xlsx, xls ou ods.

    Les notes sont sur 20, sauf pourcentages ou `max_grade` (un barème, ou un par
    colonne). Si `outcome` est une note finale, on valide à partir de `pass_mark` : 10,
    ou "50/100" si elle a son propre barème. Absences et lignes de synthèse sont
    écartées ; tout autre doute lève une ValueError qui le situe.
    """
    check_file(path)
    path = Path(path)
    settings = check_columns(columns, outcome, cohort)
    names = [name for name in settings if settings[name] == "COLUMNS"]
    column_scales = scales.column_scales(max_grade, len(names))
    final = None if pass_mark is None else scales.final_scale(pass_mark, max_grade)
    try:
        table = read_table(path, settings, has_results=not final)
        return make_history(table, names, column_scales, final)
    except ValueError as error:
        raise ValueError(f"{path.name}, {error}") from None
    except PermissionError:
        raise ValueError(f"{path.name} est protégé ou ouvert : fermez-le") from None
