"""Lit le fichier d'un étudiant, et n'en garde que ce qu'il a écrit."""

import re
from pathlib import Path
from textwrap import indent

import jupytext
from bs4 import UnicodeDammit
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.exercises.check_code import without_checks
from hax606x.notebooks.files import read
from hax606x.notebooks.links import inline_attachments


def script_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'un fichier .py, qu'il les marque par « # %% » ou non."""
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text = "\n".join((decoded.unicode_markup or "").splitlines())
    if re.search(r"(?m)^# ?%%", text):
        return jupytext.reads(text, "py:percent").cells
    cells: list[NotebookNode] = []
    for cell in jupytext.reads(without_checks(text), "py:light").cells:
        # jupytext coupe à chaque ligne vide, donc parfois au milieu d'une figure.
        if cells and cells[-1].cell_type == cell.cell_type == "code":
            cells[-1].source += f"\n\n{cell.source}"
        else:
            cells.append(cell)
    return [cell for cell in cells if not re.fullmatch(r"In\[.*\]:\s*", cell.source)]


def student_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'une copie, sans métadonnées, sans sorties et sans nos tests."""
    is_script = path.suffix.lower() == ".py"
    kept = []
    for cell in script_cells(path) if is_script else read(path).cells:
        if cell.cell_type == "code":
            # Une figure à fenêtre ou à widget ne se verrait pas dans Formgrader.
            source = re.sub(r"(?m)^%matplotlib .*", "%matplotlib inline", cell.source)
            kept.append(new_code_cell(without_checks(source)))
        elif cell.cell_type == "markdown":
            inline_attachments(cell)
            # Des cellules fusionnées se séparent de nouveau à chaque titre.
            kept += map(new_markdown_cell, re.split(r"(?m)^(?=##+ Q?\d)", cell.source))
        else:
            kept.append(new_markdown_cell(indent(cell.source, "    ")))
    kept = [cell for cell in kept if cell.source.strip()]
    if not kept:
        raise ValueError(f"{path} est vide")
    return kept
