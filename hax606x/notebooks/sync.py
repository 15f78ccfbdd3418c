"""Recopie dans les notebooks les définitions du projet, sans effacer une retouche."""

import re
import subprocess
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from nbformat import NotebookNode

from hax606x.notebooks.console import say
from hax606x.notebooks.definitions import definitions
from hax606x.notebooks.execution import execute
from hax606x.notebooks.files import EXAM, LAB, digest, question_at, read, write


def expected_source(origin: dict, root: Path) -> str:
    """Le texte que doit avoir une cellule, d'après sa métadonnée `source_of`."""
    file = root / origin["file"]
    found = definitions(file.read_text("utf-8")) if file.is_file() else {}
    for name in origin["names"]:
        if name not in found:
            raise ValueError(
                f"{origin['file']} ne définit pas {name}, et rien n'a été écrit. "
                "Ce notebook vient-il d'une autre version ? Voyez CHANGELOG.md."
            )
    source = "\n".join(found[name] for name in origin["names"])
    for old, new in origin.get("renamed", {}).items():
        source = re.sub(rf"\b{old}\b", new, source)
    ruff = [sys.executable, "-m", "ruff", "format", "--isolated", "-"]
    return subprocess.check_output(ruff, input=source, encoding="utf-8").strip()


def sync(notebook: NotebookNode, root: Path) -> int:
    """Met à jour les cellules dont la source a changé, et les compte."""
    changed = 0
    for index, cell in enumerate(notebook.cells):
        origin = cell.metadata.get("source_of")
        if not origin:
            continue
        source = expected_source(origin, root)
        is_last_copy = digest(cell.source) == origin.get("digest")
        if not is_last_copy and cell.source.strip() not in (source, ""):
            raise ValueError(
                f"{question_at(notebook, index)} : la cellule de "
                f"{', '.join(origin['names'])} a été modifiée dans le notebook, et "
                f"rien n'a été écrit. Reportez la modification dans {origin['file']}, "
                "ou videz la cellule pour qu'elle reprenne ce fichier."
            )
        changed += not (is_last_copy and cell.source == source)
        cell.source = source
        origin["digest"] = digest(source)
    return changed


def main(args: Namespace) -> None:
    """Recopie dans les notebooks les définitions de helpers.py et de hax606x/."""
    if not (Path("helpers.py").is_file() and Path("hax606x").is_dir()):
        raise ValueError("sync se lance à la racine d'un clone du projet")
    if not find_spec("ruff"):
        raise ValueError("sync a besoin de ruff : python -m pip install ruff")
    notebooks = {name: read(Path(name)) for name in (EXAM, LAB)}
    changes = {name: sync(notebook, Path()) for name, notebook in notebooks.items()}
    if args.execute:
        for notebook in notebooks.values():
            execute(notebook, Path(), say)
    for name, notebook in notebooks.items():
        if changes[name] or args.execute:
            write(notebook, Path(name))
        print(f"{name} : {changes[name]} cellule(s) mise(s) à jour")
