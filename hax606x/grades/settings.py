"""Vérifie les réglages de `read_grades`, et les nomme comme le fait le TP."""

import os
from collections.abc import Iterable
from numbers import Real
from typing import Any

from hax606x.grades.cells import fold


def check_file(path: Any) -> None:
    if not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
        remedy = 'écrivez son dossier et son extension, comme "data/perso/m1.csv"'
        raise ValueError(f"GRADE_FILE : fichier introuvable, « {path} » ; {remedy}")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def check_columns(columns: Any, outcome: Any, cohort: Any) -> dict[str, str]:
    """Le réglage de chaque colonne : les notes, le résultat, puis la promotion."""
    is_list = isinstance(columns, Iterable) and not isinstance(columns, str)
    pairs = [(name, "COLUMNS") for name in (columns if is_list else [columns])]
    if not pairs:
        raise ValueError('COLUMNS doit nommer au moins une colonne, comme ["Algèbre"]')
    pairs += [(outcome, "OUTCOME")] + ([(cohort, "COHORT")] if cohort else [])
    seen: dict[str, str] = {}
    for name, setting in pairs:
        if not isinstance(name, str) or not fold(name):
            remedy = "écrivez le nom de la colonne entre guillemets"
            raise ValueError(f"{setting} contient {name!r} : {remedy}")
        if earlier := seen.get(fold(name)):
            raise ValueError(f"« {name} » est en double, dans {earlier} puis {setting}")
        seen[fold(name)] = setting
    return dict(pairs)
