"""Vérifie les réglages de `read_grades`, et les nomme comme le fait la cellule du TP."""

import math
import os
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any

from hax606x.grades.cells import fold
from hax606x.grades.tables import TEXTS, WORKBOOKS


def check_file(path: Any) -> Path:
    """Le chemin d'un fichier qui existe ; sinon, la liste de ceux que l'on cherchait peut-être."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError('GRADE_FILE doit être un chemin entre guillemets, comme "data/notes.csv"')
    if os.path.isfile(path):
        return Path(path)
    folders = [Path(path) if os.path.isdir(path) else Path(path).parent, Path("data")]
    message = f"GRADE_FILE : fichier introuvable, « {path} »"
    for folder in {folder.absolute(): folder for folder in folders}.values():
        files = sorted(folder.glob("*")) if os.path.isdir(folder) else []
        tables = [f'"{f.as_posix()}"' for f in files if f.suffix.lower() in TEXTS + WORKBOOKS]
        message += f"\n- dans {folder.as_posix()}/ : {', '.join(tables) or 'aucun tableau'}"
    raise ValueError(message)


def check_columns(columns: Any, outcome: Any, cohort: Any) -> dict[str, str]:
    """Associe à chaque colonne son réglage : les notes, le résultat, puis la promotion."""
    is_list = isinstance(columns, Iterable) and not isinstance(columns, str)
    pairs = [(name, "COLUMNS") for name in (columns if is_list else [columns])]
    if not pairs:
        raise ValueError('COLUMNS doit nommer au moins une colonne de notes, comme ["Algèbre"]')
    pairs += [(outcome, "OUTCOME"), *([(cohort, "COHORT")] if cohort else [])]
    seen: dict[str, str] = {}
    for name, setting in pairs:
        if not isinstance(name, str) or not fold(name):
            remedy = "un nom de colonne s'écrit entre guillemets, comme dans l'en-tête du fichier"
            raise ValueError(f"{setting} contient {name!r} : {remedy}")
        if fold(name) in seen:
            raise ValueError(f"« {name} » est en double, dans {seen[fold(name)]} puis {setting}")
        seen[fold(name)] = setting
    return dict(pairs)


def check_mark(setting: str, value: Any) -> None:
    """Refuse un PASS_MARK ou un MAX_GRADE qui n'est ni None ni une note."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if value is not None and not (is_number and 0 < value < math.inf):
        raise ValueError(
            f"{setting} = {value!r} : écrivez None, ou un nombre positif sans guillemets "
            "et avec un point décimal, comme 10 ou 12.5"
        )
