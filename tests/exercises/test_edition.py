"""What the edition to fill in holds, and which sources it refuses."""

import ast
import json
import re
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from desk import ROOT, SHEETS, Desk, edition, worked
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.exercises.check_code import without_checks
from hax606x.exercises.edition import as_exercises
from hax606x.exercises.sheet import read_sheet
from hax606x.notebooks.definitions import definitions
from hax606x.notebooks.files import EXAM, read, tags, write

both = pytest.mark.parametrize("sheet", SHEETS)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in tags(cell)]


@both
def test_the_student_writes_every_function_run_and_answer(sheet):
    notebook = edition(sheet)
    nbformat.validate(notebook)
    for before, cell, after in zip(*(notebook.cells[k:] for k in range(3))):
        if "to-write" in tags(cell):
            (function,) = ast.parse(cell.source).body
            assert [type(node) for node in function.body] == [ast.Expr, ast.Raise]
            assert "check-function" in tags(after)
            assert after.source.endswith(f'_function("{function.name}", globals())')
            assert len(after.source.splitlines()) == 2
        if "plot" in tags(cell):
            assert not cell.source and before.source.startswith("**À faire.**")
    stubs = "\n".join(cell.source for cell in tagged(notebook, "to-write"))
    assert list(definitions(stubs)) == list(worked(sheet))
    answers = {cell.source for cell in tagged(notebook, "answer")}
    assert answers == {"**Réponse.** *À compléter.*"}


@both
def test_nothing_of_the_solution_is_left(sheet):
    source = read(ROOT / SHEETS[sheet])
    text = "\n".join(cell.source for cell in edition(sheet).cells)
    for tag in "solution", "extra", "answer":
        assert not [cell.id for cell in tagged(source, tag) if cell.source in text]
    for definition in worked(sheet).values():
        lines = definition.split('"""')[-1].splitlines()
        formulas = [line.strip() for line in lines if re.search(" [-+*/@] ", line)]
        assert not [formula for formula in formulas if formula in text]
    whole = json.dumps(edition(sheet))
    assert not re.findall("source_of|nbgrader|hax606x|helpers|rcParams", whole)
    assert not any(cell.get("outputs") for cell in edition(sheet).cells)


@both
def test_only_the_usual_libraries_are_imported(sheet):
    code = "\n".join(c.source for c in edition(sheet).cells if c.cell_type == "code")
    imported = set(re.findall(r"(?m)^ *(?:from|import) (\w+)", code))
    usual = {"numpy", "scipy", "matplotlib", "pandas", "torch", "IPython"}
    assert "numpy" in imported and imported - sys.stdlib_module_names <= usual


@pytest.mark.parametrize(("sheet", "total"), [("exam", 18), ("lab", 20)])
def test_each_question_shows_its_points_which_are_the_sheet_s(sheet, total):
    cells = {cell.id: cell.source for cell in edition(sheet).cells}
    shown = []
    for question in read_sheet(read(ROOT / SHEETS[sheet])).questions:
        if not question.cells:
            continue
        pattern = rf"#+ {re.escape(question.heading)}\n\n\*Sur ([\d,]+) point"
        shown.append(float(re.match(pattern, cells[question.id])[1].replace(",", ".")))
    assert sum(shown) == total and min(shown) > 0


def test_the_name_cell_asks_until_both_names_are_written(capsys):
    (cell,) = tagged(edition("exam"), "name")
    assert cell.source.startswith('PRENOM = ""\nNOM = ""\n')
    exec(cell.source.replace('""', '"Abc"', 1), {})
    assert "votre prénom" in capsys.readouterr().out
    exec(cell.source.replace('""', '"Abc"'), {})
    assert not capsys.readouterr().out


def edition_of_version_3(folder):
    with zipfile.ZipFile(ROOT / "tests/fixtures/format-3.zip") as archive:
        return read(Path(archive.extract(f"exercices/{EXAM}", folder)))


@pytest.mark.parametrize("version", [3, 4])
def test_the_checks_are_taken_out_of_a_cell_and_nothing_else(version, tmp_path):
    notebook = edition("exam") if version == 4 else edition_of_version_3(tmp_path)
    ours = [c for c in notebook.cells if re.match("test-|toolkit|progress", c.id)]
    assert len(ours) >= 18
    for cell in notebook.cells:
        kept = "" if cell in ours else cell.source
        assert without_checks(cell.source) == kept
    for cell in ours:
        assert without_checks(f"a = 1\n{cell.source}\nb = 2") == "a = 1\nb = 2"


def test_the_numbers_that_the_exam_s_tasks_give_are_true():
    tasks = {c.id: c.source for c in edition("exam").cells}
    assert f"$({0.5 + 10 * np.pi:.1f}, 0)$ en $(0.25, 0)$" in tasks["q17-run-task"]
    assert f"elle vaut {np.hypot(0.5, 0.5):.3f}." in tasks["q19-run-task"]
    gains = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) @ [0, 0.5, 0.5]
    assert f"ce maximum vaut {gains.max()}." in tasks["q24-run-task"]


def test_the_numbers_that_the_lab_s_tasks_give_are_true():
    statsmodels = pytest.importorskip("statsmodels.api")
    tasks = {c.id: c.source for c in edition("lab").cells}
    grades = pd.read_csv(ROOT / "data/notes.csv").dropna()
    X, y = grades[["examen_1", "examen_2"]].to_numpy(), grades["valide"]
    fit = statsmodels.Logit(y, np.c_[np.ones(len(X)), X]).fit(disp=False)
    assert f"vaut {-fit.llf / len(y):.3f}." in tasks["q8a-run-task"]
    assert (
        f"environ {100 * fit.predict([1, 10, 10])[0]:.1f} %"
        in tasks["q8a-chances-task"]
    )
    is_metal = pd.read_csv(ROOT / "data/sonar.csv")["Class"] == "M"
    assert f"à {100 * is_metal.mean():.0f} %" in tasks["q8b-run-task"]

    # The first try that 8a suggests reaches that minimum.
    desk = Desk("lab", *worked("lab").values())
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    f = partial(desk.names["logistic_loss"], X=Z, y=y.to_numpy())
    grad = partial(desk.names["logistic_grad"], X=Z, y=y.to_numpy())
    _, values = desk.names["gradient_descent"](f, grad, np.zeros(3), [0.1] * 2000)
    assert values[-1] == pytest.approx(-fit.llf / len(y), abs=1e-6)


@both
def test_the_edition_s_code_is_formatted(sheet, tmp_path):
    pytest.importorskip("ruff")
    write(edition(sheet), tmp_path / "edition.ipynb")
    command = [sys.executable, "-m", "ruff", "format", "--diff", "edition.ipynb"]
    subprocess.run(command, cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "cell",
    [
        new_code_cell("secret = 1"),
        new_code_cell("secret = 1", metadata={"tags": ["setup"]}),
        new_code_cell("secret = 1", metadata={"tags": ["plot"]}),
        new_markdown_cell("secret", metadata={"tags": ["answer"]}),
    ],
)
def test_an_undeclared_cell_is_refused(cell):
    source = read(ROOT / EXAM)
    source.cells.append(cell)
    with pytest.raises(ValueError, match="pourrait donner une réponse"):
        as_exercises(source)


@pytest.mark.parametrize("tag", ["to-write", "plot", "answer"])
def test_a_cell_that_lost_its_tag_is_refused(tag):
    source = read(ROOT / EXAM)
    tagged(source, tag)[0].metadata.tags = []
    with pytest.raises(ValueError, match="doit avoir une étiquette"):
        as_exercises(source)


@both
def test_a_notebook_of_the_first_release_is_refused(sheet, tmp_path):
    with zipfile.ZipFile(ROOT / "tests/fixtures/format-1.zip") as archive:
        archive.extract(SHEETS[sheet], tmp_path)
    with pytest.raises(ValueError, match="rien n'a été écrit"):
        as_exercises(read(tmp_path / SHEETS[sheet]))
