"""Refait une copie : les cellules de l'étudiant, et nos cases entre ses questions."""

import re
from collections import defaultdict
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hax606x.classroom.course import Copy
from hax606x.classroom.display import as_text
from hax606x.classroom.labels import number_of, sections
from hax606x.notebooks.files import EXAM, TASK
from hax606x.notebooks.portable import KERNEL
from hax606x.notebooks.signature import letters

RULES = """\
**Barème.** Une ligne de guide vaut tous ses points ou 0, sauf partage indiqué. Une \
idée compte en d'autres mots, sans les chiffres du guide, et où qu'elle soit écrite \
dans la question. Un essai compte s'il s'affiche, que ce soit dans notre exécution ou \
dans la sortie enregistrée. Un résultat faussé par une fonction fausse garde ses \
points, de même qu'un commentaire fidèle à ce résultat."""


def is_well_named(file_name: str, student: str) -> bool:
    """Vrai du nom de fichier que demande le sujet, dans quelque ordre que ce soit."""
    prefix = EXAM.removesuffix("Prenom_Nom.ipynb")
    match = re.fullmatch(rf"(?i){prefix}(.+_.+)\.(ipynb|py)", file_name)
    return match is not None and sorted(letters(match[1])) == sorted(letters(student))


def defining(name: str, cells: list[NotebookNode]) -> list[int]:
    """Le rang des cellules qui définissent ce nom."""
    pattern = re.compile(rf"(?m)^(def +{name}\b|{name} *=)")
    code = [index for index, cell in enumerate(cells) if cell.cell_type == "code"]
    return [index for index in code if pattern.search(cells[index].source)]


def interleave(
    cells: list[NotebookNode], boxes: list[NotebookNode]
) -> list[NotebookNode]:
    """Remet chaque test sous sa fonction, et chaque case au bas de sa question.

    Chacun retient dans `work` les cellules qu'il sert à juger.
    """
    headings = [box.metadata.hax606x.question for box in boxes]
    defined = {b.id: defining(b.id, cells) for b in boxes if b.cell_type == "code"}
    below = defaultdict(list)
    for box, section in zip(deepcopy(boxes), sections(cells, headings)):
        index, work = section.stop - 1, set(section)
        code = {i for i in section if cells[i].cell_type == "code"}
        if box.cell_type == "code":
            own = defined[box.id]
            index = ([i for i in own if i in section][-1:] or own or [index])[0]
            for i in range(index, section.stop):  # là où l'étudiant avait ce test
                if box.id in cells[i].metadata.get("checked", {}):
                    index, box.metadata.saved = i, cells[i].metadata.checked[box.id]
                    break
            work = code.difference(*defined.values()).union(own)
        elif not number_of(box.metadata.hax606x.question):
            work = code
        box.metadata.hax606x.work = [cells[i].id for i in sorted(work)]
        below[index].append(box)
    return [new for index, cell in enumerate(cells) for new in (cell, *below[index])]


def rebuild(
    copy: Copy, cells: list[NotebookNode], boxes: list[NotebookNode]
) -> NotebookNode:
    """La copie que nbgrader exécute."""
    text = "\n".join(cell.source for cell in cells)
    preamble = '__import__("marking").set_up()'
    if copy.file().suffix.lower() == ".py":
        calls_show = bool(re.search(r"(?m)^[^#\n]*\b(plt\.|pyplot\.|^)show\(", text))
        preamble += f'\n__import__("marking").as_script{copy.file().name, calls_show}'
    facts = {
        "files": copy.file_names,
        "is_well_named": any(is_well_named(n, copy.name) for n in copy.file_names),
        "from_handout": TASK in text,
    }
    title = new_markdown_cell(f"# {as_text(str(copy))}\n\n{RULES}")
    return new_notebook(
        cells=[new_code_cell(preamble), title, *interleave(cells, boxes)],
        metadata={"kernelspec": KERNEL, "hax606x": facts},
    )
