"""Le barème, en cellules de nbgrader : un test par fonction, une case par question."""

from functools import cache

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.classroom.course import ASSIGNMENTS
from hax606x.exercises.sheet import Question, Sheet, in_words, read_sheet, require_sound
from hax606x.init import original
from hax606x.notebooks.files import read


@cache
def sheet(assignment: str) -> Sheet:
    """Le sujet d'un devoir."""
    return read_sheet(read(original(ASSIGNMENTS[assignment])))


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


def guide_box(question: Question) -> NotebookNode:
    """La case d'une question, sous son guide."""
    guide = question.guide + question.bonus
    lines = [f"**{question.heading}**", ""]
    lines += [f"- **{in_words(points)}** : {text}" for points, text in guide]
    if question.mistake:
        lines.append(f"- *Attention* : {question.mistake}")
    return as_box(
        new_markdown_cell("\n".join(lines)),
        question.id,
        sum(points for points, _ in guide),
        question=question.heading,
        bonus=sum(points for points, _ in question.bonus),
    )


def check_boxes(question: Question) -> list[NotebookNode]:
    """Les tests d'une question. Ils survivent à `%reset`, et ne créent aucun nom."""
    return [
        as_box(
            new_code_cell(f'__import__("marking").verdict("{f.name}", globals())'),
            f.name,
            f.points,
            question=question.heading,
            bonus=f.points if f.is_bonus else 0,
            purpose=f.purpose,
        )
        for f in question.to_write
    ]


def marking_cells(assignment: str) -> list[NotebookNode]:
    """Toutes les cases d'un devoir, dans l'ordre."""
    require_sound(sheet(assignment))
    cells = []
    for question in sheet(assignment).questions:
        cells += check_boxes(question)
        if question.guide or question.bonus:
            cells.append(guide_box(question))
    return cells


def maxima(cells: list[NotebookNode]) -> dict[str, float]:
    """Les points de chaque case."""
    return {cell.id: cell.metadata.nbgrader.points for cell in cells}
