"""The boxes, their guides, and where they land in a student's copy."""

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html
from nbformat.v4 import new_markdown_cell
from staffroom import filled, index_of

from hax606x.classroom.boxes import marking_cells, sheet
from hax606x.classroom.course import ASSIGNMENTS
from hax606x.classroom.rebuild import as_text, file_name_score, interleave


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_each_guide_has_two_to_four_lines(assignment):
    guides = [c.source for c in marking_cells(assignment) if c.cell_type == "markdown"]
    assert guides and all(2 <= guide.count("\n- ") <= 4 for guide in guides)


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_check_follows_its_function_and_a_box_ends_its_question(assignment, version):
    notebook = filled(ASSIGNMENTS[assignment], version)
    notebook.cells = interleave(notebook.cells, marking_cells(assignment))
    place = {c.id: i for i, c in enumerate(notebook.cells) if "hax606x" in c.metadata}
    questions = sheet(assignment).questions
    for function in sheet(assignment).functions:
        assert place[function.name] == index_of(notebook, f"def {function.name}(") + 1
    for question, following in zip(questions, questions[1:]):
        if question.points and question.id != "q17":  # Exercice 2 follows it
            assert (
                f"# {following.heading}"
                in notebook.cells[place[question.id] + 1].source
            )


def test_a_students_numbered_subheadings_move_no_box():
    cells, boxes = filled(ASSIGNMENTS["tp"]).cells, marking_cells("tp")
    answer = [cell.id for cell in cells].index("q2-answer") + 1
    own = [new_markdown_cell(f"### {n}. Remarque") for n in range(1, 5)]
    plain = interleave(cells, boxes)
    rebuilt = interleave(cells[:answer] + own + cells[answer:], boxes)
    assert [cell for cell in rebuilt if cell not in own] == plain
    assert rebuilt[rebuilt.index(own[-1]) + 1].metadata.nbgrader.grade_id == "q2"


def test_any_copy_keeps_its_cells_in_order_and_gets_each_box_once(rng):
    handout, boxes = filled(ASSIGNMENTS["controle"]).cells, marking_cells("controle")
    size = rng.integers(1, 2 * len(handout))
    cells = [handout[i] for i in rng.integers(len(handout), size=size)]
    rebuilt = interleave(cells, boxes)
    assert [cell for cell in rebuilt if "hax606x" not in cell.metadata] == cells
    added = [cell.id for cell in rebuilt if "hax606x" in cell.metadata]
    assert sorted(added) == sorted(box.id for box in boxes)


@pytest.mark.parametrize(
    "name, score",
    [
        ("tp_final_HAX606X_Ea-Bb_Cc.ipynb", 1),
        ("tp_final_HAX606X_Éa_Bb_Cc.py", 1),
        ("tp_final_hax606x_CC_EaBb.ipynb", 1),
        ("tp_final_HAX606X_Ea_Cc.ipynb", None),
        ("tp_final_HAX606X_Prenom_Nom.ipynb", 0),
        ("tp_final_HAX606X_Ea-Bb_Cc (1).ipynb", 0),
        ("tp_final_HAX606X_Ea-Bb_Cc.ipynb.txt", 0),
        ("tp_final_HAX606X_EaBbCc.ipynb", 0),
        ("Untitled.ipynb", 0),
    ],
)
def test_file_names(name, score):
    assert file_name_score(name, "Éa-Bb Cc") == score


def test_any_name_shows_as_text(rng):
    name = "A" + "".join(rng.choice(list("ab <>&*_`[]()$\\|#!é'-."), 30)) + "z"
    page = BeautifulSoup(markdown2html(as_text(name)), "html.parser")
    assert page.text.strip() == name and len(page()) == 1
