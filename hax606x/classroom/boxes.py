"""Le barème, en cellules de nbgrader : un test par fonction, une case par question."""

import tomllib
from functools import cache
from math import isclose
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.classroom.course import ASSIGNMENTS
from hax606x.exercises.check_code import check_call
from hax606x.exercises.edition import in_words
from hax606x.exercises.sheet import Question, Sheet, read_sheet
from hax606x.init import ORIGIN
from hax606x.notebooks.files import read

GUIDES = Path(__file__).with_name("guides")
FULL_MARK = 20
FILE_NAME = "nom-du-fichier"  # sa case n'apporte rien : ce qui y manque est retiré


@cache
def sheet(assignment: str) -> Sheet:
    """Le sujet d'un devoir."""
    return read_sheet(read(ORIGIN / ASSIGNMENTS[assignment]))


def as_box(
    cell: NotebookNode, name: str, points: float, **about: object
) -> NotebookNode:
    """Déclare un test, ou une « tâche » : nbgrader n'en note jamais une lui-même."""
    is_check = cell.cell_type == "code"
    cell.id = name
    cell.metadata.hax606x = about
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": name,
        "points": points,
        "grade": is_check,
        "task": not is_check,
        "solution": False,
        "locked": True,
    }
    return cell


def guide_box(question: Question, guide: dict) -> NotebookNode:
    """La case d'une question, sous son guide."""
    lines = [f"**{question.heading}**", ""]
    lines += [f"- **{in_words(points)}** : {text}" for points, text in guide["earns"]]
    lines.append(f"- *Attention* : {guide['mistake']}")
    return as_box(
        new_markdown_cell("\n".join(lines)),
        question.id,
        question.points + question.bonus,
        question=question.heading,
        bonus=question.bonus,
    )


def check_boxes(question: Question) -> list[NotebookNode]:
    """Les tests d'une question. Ils survivent à `%reset`, et ne créent aucun nom."""
    return [
        as_box(
            new_code_cell(f'__import__("checks").{check_call(function.name)}'),
            function.name,
            function.points,
            question=question.heading,
            bonus=function.points if function.is_bonus else 0,
        )
        for function in question.functions
    ]


def marking_cells(assignment: str) -> list[NotebookNode]:
    """Toutes les cases d'un devoir, dans l'ordre, si leurs points sont cohérents."""
    path = GUIDES / f"{assignment}.toml"
    guides = tomllib.loads(path.read_text(encoding="utf-8"))
    worth = {name: sum(line[0] for line in g["earns"]) for name, g in guides.items()}
    questions = sheet(assignment).questions + [
        Question(name, guide["heading"], worth[name])
        for name, guide in guides.items()
        if "heading" in guide
    ]
    cells = []
    for question in questions:
        by_hand = question.points + question.bonus
        if not isclose(by_hand, worth.get(question.id, 0)):
            raise ValueError(
                f"« {question.heading} » se note à la main sur {in_words(by_hand)} : "
                f"répartissez-en autant sous [{question.id}], dans {path}"
            )
        cells += check_boxes(question)
        if by_hand:
            cells.append(guide_box(question, guides[question.id]))
    total = sum(q.total for q in questions if q.id != FILE_NAME)
    if not isclose(total, FULL_MARK):
        raise ValueError(
            f"hors bonus, le barème fait {in_words(total)} et non {FULL_MARK} : "
            f"reprenez ceux de hax606x/exercises/ et de {path}"
        )
    return cells


def maxima(cells: list[NotebookNode]) -> dict[str, float]:
    """Les points de chaque case."""
    return {cell.id: cell.metadata.nbgrader.points for cell in cells}
