"""`init --exercices` on next year's exam, and the example of docs/changing.md."""

import re
import subprocess
import sys
from textwrap import dedent

import pytest
from desk import ROOT, Desk
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.notebooks.files import EXAM, read, write

SHEET, CHECKS = "hax606x/exercises/exam.toml", "hax606x/exercises/checks/objectives.py"


def gate(clone):
    """What it prints on a machine with no torch. It must write all or nothing."""
    (clone / "torch.py").write_text("raise ImportError('pas de torch')")
    command = [sys.executable, "-m", "hax606x", "init", "new", "--exercices"]
    result = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    assert (result.returncode == 0) == (clone / "new").exists()
    assert "Traceback" not in result.stderr
    return result.stdout + result.stderr


def edit(path, old, new):
    text, count = re.subn(old, lambda _: new, path.read_text("utf-8"), count=1)
    assert count == 1
    path.write_text(text, "utf-8")


def test_the_manuals_example_as_written(clone):
    manual = (ROOT / "docs/changing.md").read_text("utf-8")
    function, said, keys, check = map(
        dedent, re.findall(r"(?s)```\w+\n(.*?) *```", manual)
    )
    exam = read(clone / EXAM)
    ids = [cell.id for cell in exam.cells]
    del exam.cells[ids.index("q6") : ids.index("q7")]
    cell = new_code_cell(function, metadata={"tags": ["to-write"]})
    cell.id = re.search(r"tasks\.(\S+)", said)[1]
    exam.cells.insert(ids.index("q4"), cell)
    write(exam, clone / EXAM)
    printed = gate(clone)
    assert [line for line in said.splitlines() if line not in printed] == []

    edit(clone / SHEET, r"(?s)\[q6\].*?(?=\[q7\])", "")
    edit(clone / SHEET, r"\[q3\]\n", f"[q3]\n{keys}")
    edit(clone / CHECKS, r"\Z", f"\n\n{check}")
    assert "créé" in gate(clone)
    cells = {cell.id: cell.source for cell in read(clone / "new" / EXAM).cells}
    assert "Sur 2 points" in cells["q3"] and "q6" not in cells
    desk = Desk("exam")
    desk.cells = cells
    desk.run(cells["toolkit"], function)
    assert desk.check("rastrigin_hessian").startswith("✓")


def test_without_torch_q6_is_said_to_be_unchecked(clone):
    assert re.search("(?s)Q6.*non vérifié.*créé", gate(clone))


def test_every_stale_number_is_listed_with_its_new_value(clone):
    for name in "rastrigin", "rastrigin_grad":
        edit(clone / EXAM, rf"def {name}\(point, A=1.0", f"def {name}(point, A=2.0")
    printed = gate(clone)
    assert "donne 20.99377, et le test attend 18.75488" in printed
    assert "donne [0.8938952, 15.96255], et le test attend" in printed
    assert printed.count("run_scipy(") == 4 and "libraries.py" in printed


@pytest.mark.parametrize("title", ["### Q25. La suite", "### Pour finir"])
def test_a_new_questions_points_do_not_go_to_the_one_before(clone, title):
    exam = read(clone / EXAM)
    answer = new_markdown_cell("Oui.", id="last", metadata={"tags": ["answer"]})
    exam.cells += [new_markdown_cell(title, id="new"), answer]
    write(exam, clone / EXAM)
    edit(clone / SHEET, r"\[q24\]\n", '[q24]\ntasks.last = ""\n')
    printed = gate(clone)
    assert "ajoutez un bloc [new]" in printed and "[q24] : tasks.last" in printed


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rastrigin = 0.25", "rastrigin = 2.75", "22,5 points"),
        ("rastrigin = 0.25", "rastrigin = 0,25", "exam.toml.*\n.*TOML.*line"),
        ("rastrigin = 0.25", 'rastrigin = "un"', r"\[q1\].*mal écrite"),
        ("functions.rastrigin =", "functions.rastigrin =", "functions.rastigrin"),
        ("guide = ", "giude = ", r"\[q1\].*giude"),
        (r"(?s)guide = .*?\n\]", "", r"\[q1\].*guide ="),
    ],
)
def test_a_slip_in_the_sheets_file_is_named(clone, old, new, said):
    edit(clone / SHEET, old, new)
    assert re.search(said, gate(clone)) and not (clone / "new").exists()
