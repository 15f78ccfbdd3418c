"""Découpe un fichier .py en cellules, sans y changer ni perdre une ligne."""

import ast
import re
from contextlib import suppress

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.classroom.labels import IN_CODE

MARKER = re.compile(r"# ?(%%|In\[)")  # Spyder et VS Code, ou l'export de Jupyter
PROSE = re.compile(r"# ?%%(.*)\[markdown\]")
STRING = re.compile(r"""(?s)r?(""\"|''')((?:(?!\1).)*)\1""")


def cuts(lines: list[str]) -> set[int]:
    """Où ouvrir une cellule : aux repères de l'étudiant, et autour d'une fonction."""
    found, is_prose = {0, len(lines)}, False
    for number, line in enumerate(lines):
        if MARKER.match(line):
            is_prose = bool(PROSE.match(line))
        if MARKER.match(line) or (IN_CODE.match(line) and not is_prose):
            found.add(number)
        elif line.startswith(("def ", "@")):
            while number not in found and lines[number - 1].startswith("#"):
                number -= 1  # une fonction garde les commentaires qui la précèdent
            found.add(number)
    with suppress(SyntaxError, ValueError):  # on s'en tient alors à ces repères
        for node in ast.parse(re.sub(r"(?m)^[%!]", "#", "".join(lines))).body:
            first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
            last = node.end_lineno or first
            found -= set(range(first, last))  # jamais au milieu d'une instruction
            if STRING.fullmatch("".join(lines[first - 1 : last]).strip()):
                found |= {first - 1, last}
            elif isinstance(node, ast.FunctionDef) or "show(" in lines[last - 1]:
                found.add(last)
    return found


def as_cell(source: str) -> NotebookNode:
    """Du code, sauf un texte déclaré tel, ou une chaîne seule comme dans Colab."""
    if string := STRING.fullmatch(source):
        return new_markdown_cell(string[2].strip())
    if PROSE.match(source) and not re.search(r"(?m)^[^#\n]", source):
        return new_markdown_cell(re.sub(r"(?m)^# ?", "", PROSE.sub(r"\1", source)))
    return new_code_cell(source)


def script_cells(text: str) -> list[NotebookNode]:
    """Les cellules d'un script. Une erreur dans l'une n'arrête pas les suivantes."""
    lines = re.findall(r".*\n", re.sub(r"\r\n?", "\n", text) + "\n")
    starts = sorted(cuts(lines))
    parts = ["".join(lines[start:stop]) for start, stop in zip(starts, starts[1:])]
    return [as_cell(part.strip("\n")) for part in parts]
