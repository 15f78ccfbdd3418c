"""Refait une copie : les cellules de l'étudiant, et nos cases entre ses questions."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hax606x.classroom.course import Copy
from hax606x.notebooks.files import EXAM
from hax606x.notebooks.portable import KERNEL
from hax606x.notebooks.problems import TASK
from hax606x.notebooks.signature import NOBODY, letters

PREAMBLE = """\
from sys import exit, exit as quit  # ceux d'IPython arrêteraient le noyau
__import__("sys").modules["helpers"] = None  # ce seraient nos solutions
__import__("checks")  # avant que la copie change de dossier"""
RULES = """\
**Barème.** Une ligne de guide vaut tous ses points ou 0, sauf partage indiqué. Une \
idée compte en d'autres mots, sans les chiffres du guide, et où qu'elle soit écrite \
dans la question. Un essai qui ne s'affiche pas ici vaut 0, et ce que le texte en dit \
aussi, sauf mention. Un résultat affiché, mais faussé par une fonction refusée (✗), \
garde ses points, de même qu'un commentaire fidèle à ce résultat."""


def as_text(text: str) -> str:
    """Un texte que Markdown affiche tel quel."""
    special = set(string.punctuation) - set(",.-'")
    return "".join(f"&#{ord(c)};" if c in special else c for c in text)


def file_name_score(file_name: str, student: str) -> int | None:
    """1 si le nom du fichier est celui du sujet, 0 sinon, None si l'on ne sait pas."""
    prefix = EXAM.removesuffix("Prenom_Nom.ipynb")
    match = re.fullmatch(rf"(?i){prefix}(.+_.+)\.(ipynb|py)", file_name)
    if not match or letters(match[1]) == NOBODY:
        return 0
    if sorted(letters(match[1])) == sorted(letters(student)):  # dans tout ordre
        return 1
    return 0 if re.search(r"\d", match[1]) else None  # « (1) », « -Copy1 »


def number_of(heading: str) -> str:
    """Le numéro qui ouvre un titre (« 6 », « 8a »), s'il en a un."""
    match = re.match(r"Q?(\d+[a-z]?)\b", heading)
    return match[1] if match else ""


def defining(name: str, cells: list[NotebookNode]) -> list[int]:
    """Pour chaque définition de ce nom, le rang de sa cellule."""
    return [
        index
        for index, cell in enumerate(cells)
        if cell.cell_type == "code"
        for _ in re.finditer(rf"(?m)^(def +{name}\b|{name} *=)", cell.source)
    ]


def functions(cells: list[NotebookNode]) -> set[str]:
    """Les noms des fonctions que ces cellules définissent."""
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    return set(re.findall(r"(?m)^def +(\w+)", code))


def heading_index(cells: list[NotebookNode], heading: str) -> int | None:
    """Le rang de ce titre, ou à défaut du premier qui porte son numéro."""
    number = number_of(heading)
    titles = {
        index: cell.source.lstrip("# ")
        for index, cell in enumerate(cells)
        if cell.cell_type == "markdown" and cell.source.startswith("#")
    }
    alike = [i for i in titles if number and number_of(titles[i]) == number]
    ours = [i for i in alike if titles[i].startswith(heading)]
    return next(iter(ours or alike), None)


def sections(cells: list[NotebookNode], headings: list[str]) -> Iterator[range]:
    """Les cellules de chaque question. Sans titre, elle se fond dans la précédente."""
    starts = {}
    for heading in headings:
        if (index := heading_index(cells, heading)) is not None:
            opens_exercise = index and cells[index - 1].source.startswith("## Exercice")
            starts[heading] = index - 1 if opens_exercise else index
    start = 0
    for heading in headings:
        start = starts.get(heading, start) if number_of(heading) else len(cells)
        later = [index for index in starts.values() if index > start]
        yield range(start, min(later, default=len(cells)))


def interleave(
    cells: list[NotebookNode], boxes: list[NotebookNode]
) -> list[NotebookNode]:
    """Remet chaque test sous sa fonction, et chaque case au bas de sa question."""
    headings = [box.metadata.hax606x.question for box in boxes]
    asked = {box.id for box in boxes}
    below = defaultdict(list)
    for box, section in zip(boxes, sections(cells, headings)):
        anywhere = defining(box.id, cells) if box.cell_type == "code" else []
        inside = [index for index in anywhere if index in section]
        index = (inside[-1:] or anywhere or [section.stop - 1])[0]
        tested = [i for i in section if box.id in cells[i].metadata.get("checked", [])]
        index = next((i for i in tested if i >= index), index)
        box = deepcopy(box)
        defined = functions([cells[i] for i in section])
        box.metadata.hax606x.has_other_function = not defined <= asked
        below[index].append(box)
    return [new for index, cell in enumerate(cells) for new in (cell, *below[index])]


def rebuild(
    copy: Copy, cells: list[NotebookNode], boxes: list[NotebookNode]
) -> NotebookNode:
    """La copie que nbgrader exécute."""
    scores = [file_name_score(name, copy.name) for name in copy.file_names]
    known = [score for score in scores if score is not None]
    facts = {
        "files": copy.file_names,
        "file_name_score": max(known) if 1 in scores or known == scores else None,
        "from_handout": any(TASK in cell.source for cell in cells),
    }
    title = new_markdown_cell(f"# {as_text(str(copy))}\n\n{RULES}")
    return new_notebook(
        cells=[new_code_cell(PREAMBLE), title, *interleave(cells, boxes)],
        metadata={"kernelspec": KERNEL, "hax606x": facts},
    )
