"""Lit le fichier d'un étudiant, et n'en garde que ce qu'il a écrit."""

import re
from pathlib import Path
from textwrap import indent

import jupytext
from bs4 import UnicodeDammit
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.exercises.check_code import checked_names, without_checks
from hax606x.notebooks.files import read
from hax606x.notebooks.links import inline_attachments


def continues(previous: NotebookNode, cell: NotebookNode) -> bool:
    """Vrai si la ligne vide où jupytext a coupé peut être au milieu d'une figure."""
    is_apart = previous.source.endswith("show()") or cell.source.startswith("def ")
    return previous.cell_type == cell.cell_type == "code" and not is_apart


def script_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'un fichier .py, qu'il les marque par « # %% » ou non."""
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text = "\n".join((decoded.unicode_markup or "").splitlines())
    if re.search(r"(?m)^# ?%%", text):
        return jupytext.reads(text, "py:percent").cells
    cells: list[NotebookNode] = []
    for cell in jupytext.reads(without_checks(text), "py:light").cells:
        if prose := re.fullmatch(r'(?s)"""((?:(?!""").)*)"""', cell.source):  # Colab
            cells.append(new_markdown_cell(prose[1]))
        elif cells and continues(cells[-1], cell):
            cells[-1].source += f"\n\n{cell.source}"
        else:
            cells.append(cell)
    return [cell for cell in cells if not re.fullmatch(r"In\[.*\]:\s*", cell.source)]


def file_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'un script, ou d'un notebook de n'importe quel nom."""
    if path.suffix.lower() == ".py":
        return script_cells(path)
    try:
        return read(path).cells
    except ValueError:
        raise ValueError(f"{path} n'est pas un notebook lisible") from None


def own_parts(cell: NotebookNode) -> list[NotebookNode]:
    """Ce que l'étudiant a écrit dans une cellule."""
    if cell.cell_type == "code":
        # Une figure à fenêtre ou à widget ne se verrait pas dans Formgrader.
        source = re.sub(r"(?m)^%matplotlib .*", "%matplotlib inline", cell.source)
        return [new_code_cell(without_checks(source))]
    if cell.cell_type == "markdown":
        inline_attachments(cell)
        # Des cellules fusionnées se séparent de nouveau à chaque titre.
        return [*map(new_markdown_cell, re.split(r"(?m)^(?=##+ Q?\d)", cell.source))]
    return [new_markdown_cell(indent(cell.source, "    "))]


def student_cells(path: Path) -> list[NotebookNode]:
    """Les cellules d'une copie, sans métadonnées, sans sorties et sans nos tests."""
    kept: list[NotebookNode] = []
    for cell in file_cells(path):
        kept += [part for part in own_parts(cell) if part.source.strip()]
        if kept and (names := checked_names(cell.source)):  # nos tests reviendront là
            kept[-1].metadata.setdefault("checked", []).extend(names)
    if not kept:
        raise ValueError(f"{path} est vide")
    return kept
