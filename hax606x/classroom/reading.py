"""Lit le fichier d'un étudiant : ce qu'il a écrit, et ce qu'il a vu s'afficher."""

import re
from pathlib import Path
from textwrap import indent

from bs4 import UnicodeDammit
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.classroom.scripts import script_cells
from hax606x.exercises.check_code import checked_names, without_checks
from hax606x.notebooks.files import read
from hax606x.notebooks.links import inline_attachments


def file_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'un script, ou d'un notebook de n'importe quel nom."""
    if path.suffix.lower() == ".py":
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
        return script_cells(without_checks(decoded.unicode_markup or ""))
    try:
        return read(path).cells
    except ValueError:
        raise ValueError(f"{path} n'est pas un notebook lisible") from None


def own_parts(cell: NotebookNode) -> list[NotebookNode]:
    """Ce que l'étudiant a écrit dans une cellule."""
    if cell.cell_type == "code":
        saved = {"saved": cell.get("outputs") or []}
        return [new_code_cell(without_checks(cell.source), metadata=saved)]
    if cell.cell_type == "markdown":
        inline_attachments(cell)
        # Des cellules fusionnées se séparent de nouveau à chaque titre.
        parts = re.split(r"(?m)^(?=##+ (?:Q|Question )?\d)", cell.source)
        return [*map(new_markdown_cell, parts)]
    return [new_markdown_cell(indent(cell.source, "    "))]


def student_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'une copie, sans nos tests, dont on garde la place et la sortie."""
    kept: list[NotebookNode] = []
    for cell in file_cells(path):
        kept += [part for part in own_parts(cell) if part.source.strip()]
        for name in checked_names(cell.source) if kept else []:
            kept[-1].metadata.setdefault("checked", {})[name] = (
                cell.get("outputs") or []
            )
    if not kept:
        raise ValueError(f"{path} est vide")
    return kept
