"""The boxes, their guides, and where they land in a student's copy."""

import ast
import re

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html
from nbformat.v4 import new_code_cell, new_markdown_cell
from staffroom import filled, index_of

from hax606x.classroom.boxes import marking_cells, sheet
from hax606x.classroom.course import ASSIGNMENTS
from hax606x.classroom.display import as_text, clean_markdown
from hax606x.classroom.rebuild import interleave, is_well_named
from hax606x.classroom.scripts import script_cells


@pytest.mark.parametrize("version", [3, 4, 5])
@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_check_follows_its_function_and_a_box_ends_its_question(assignment, version):
    notebook = filled(ASSIGNMENTS[assignment], version)
    notebook.cells = interleave(notebook.cells, marking_cells(assignment))
    place = {c.id: i for i, c in enumerate(notebook.cells) if "hax606x" in c.metadata}
    questions = sheet(assignment).questions
    for function in sheet(assignment).functions:
        assert place[function.name] == index_of(notebook, f"def {function.name}(") + 1
    for question, following in zip(questions, questions[1:]):
        if question.guide and following.cells:
            title = "Exercice 2" if question.id == "q17" else following.heading
            assert f"# {title}" in notebook.cells[place[question.id] + 1].source


def test_a_students_numbered_subheadings_move_no_box():
    cells, boxes = filled(ASSIGNMENTS["tp"]).cells, marking_cells("tp")
    answer = [cell.id for cell in cells].index("q2-answer") + 1
    own = [new_markdown_cell(f"### {n}. Remarque") for n in range(1, 5)]
    plain = interleave(cells, boxes)
    rebuilt = interleave(cells[:answer] + own + cells[answer:], boxes)
    assert [c.id for c in rebuilt if c not in own] == [c.id for c in plain]
    assert rebuilt[rebuilt.index(own[-1]) + 1].metadata.nbgrader.grade_id == "q2"


@pytest.mark.parametrize(
    "label",
    [
        "# Question {}",
        "#%%Q{}",
        "#%% Exo 2 - Q{}",
        "# Exercice 1, question {}",
        "# %% question n°{} : la suite",
        "#### {}) ####",
        "# --- {}. ---",
        'print("\\n=== Question {} ===")',
        '"""Question {}"""',
        "# %% [markdown]\n# ## Q{}. Titre\n# %%",
        "# %% [markdown]\n# **Question {}.**\n# %%",
        "# %% [markdown]\n# ### {}.\n# %%",
    ],
)
def test_a_box_goes_under_the_students_own_label(label):
    numbers = [1, 2, 4, "10-11-12", 17, 18, 24]
    work = "\n# 0.5 est le pas\n# 100 pas\nwork_{}()\n"
    script = "".join(label.format(n) + work.format(str(n)[:2]) for n in numbers)
    last_work = {}
    for cell in interleave(script_cells(script), marking_cells("controle")):
        if "work_" in cell.source:
            current = cell.source.split("work_")[1].partition("(")[0]
        elif "nbgrader" in cell.metadata:
            last_work[cell.id] = current
    assert all(last_work[f"q{n}"] == str(n) for n in [1, 2, 4, 10, 17, 18, 24])
    assert (last_work["q3"], last_work["play"], last_work["qualite"]) == (
        "2",
        "18",
        "24",
    )


def test_a_label_inside_a_cell_leaves_no_box_above_its_work():
    sources = [
        "# Question 2\na = 1",
        "b = 1\n# Question 3\nc = 1",
        "# Question 4\nd = 1",
    ]
    cells = [new_code_cell(source) for source in sources]
    order = [cell.id for cell in interleave(cells, marking_cells("tp"))]
    expected = [cells[1].id, "q2", "q3", cells[2].id, "q4"]
    assert sorted(expected, key=order.index) == expected


def test_cutting_a_script_changes_no_statement_and_loses_no_line(rng):
    pieces = [
        "# %% titre",
        "#%%Question 4",
        "# !ls",
        "",
        "@cache\n# %% ici\ndef f():\n    a = 1\n\n# 2) puis\n    return a",
        "text = '''\n# %%\ndef g(): pass\n%d\n'''",
        "for i in [\n# Question 3\n1]:\n    plt.show()\n    i += 1",
        "x = '\x0c\u2028'; plt.show()",
    ]
    script = "\n".join(pieces[i] for i in rng.integers(len(pieces), size=15))
    sources = [cell.source for cell in script_cells(script.replace("\n", "\r\n"))]
    assert "".join(sources).replace("\n", "") == script.replace("\n", "")
    statements = [ast.dump(node) for text in sources for node in ast.parse(text).body]
    assert statements == [*map(ast.dump, ast.parse(script).body)]


def test_a_students_text_keeps_its_table_and_picture_and_nothing_else():
    text = (
        "### sgd\n|a|\n|-|\n|$x<y$|\n\n![](data:image/png;base64,AAAA)\n\n"
        "<script>alert(1)</script><style>p{}</style><img onerror=alert(1) src=x>"
        "</div><input id=q2 class=score><a href='javascript:alert(1)'>lien</a>"
    )
    html = clean_markdown(text)
    assert not re.search("alert|style|id=|class=|</div>|<input", html)
    page = BeautifulSoup(html, "html.parser")
    assert (page.h3.text, page.td.text) == ("sgd", "$x<y$") and "lien" in page.text
    assert page.img["src"] == "data:image/png;base64,AAAA"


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
        ("tp_final_HAX606X_Ea_Cc.ipynb", 0),
        ("tp_final_HAX606X_Prenom_Nom.ipynb", 0),
        ("tp_final_HAX606X_Ea-Bb_Cc (1).ipynb", 0),
        ("tp_final_HAX606X_Ea-Bb_Cc.ipynb.txt", 0),
        ("tp_final_HAX606X_EaBbCc.ipynb", 0),
        ("Untitled.ipynb", 0),
    ],
)
def test_file_names(name, score):
    assert is_well_named(name, "Éa-Bb Cc") == score


def test_any_name_shows_as_text(rng):
    name = "A" + "".join(rng.choice(list("ab <>&*_`[]()$\\|#!é'-."), 30)) + "z"
    page = BeautifulSoup(markdown2html(as_text(name)), "html.parser")
    assert page.text.strip() == name and len(page()) == 1
