"""What the edition to fill in holds, and which sources it refuses."""

import ast
import json
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from desk import ROOT, SHEETS, edition, worked
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.exercises.cells import functions
from hax606x.exercises.edition import as_exercises
from hax606x.notebooks.files import EXAM, read, tags, write

both = pytest.mark.parametrize("sheet", SHEETS)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in tags(cell)]


def points(cells):
    return sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)


@both
def test_the_student_writes_every_function_run_and_answer(sheet):
    notebook = edition(sheet)
    nbformat.validate(notebook)
    for before, cell, after in zip(*(notebook.cells[k:] for k in range(3))):
        if "to-write" in tags(cell):
            (function,) = ast.parse(cell.source).body
            assert [type(node) for node in function.body] == [ast.Expr, ast.Raise]
            assert "check-function" in tags(after)
            assert f'FunctionCheck("{function.name}"' in after.source
        if "plot" in tags(cell):
            assert not cell.source and before.source.startswith("**À faire.**")
    stubs = "\n".join(cell.source for cell in tagged(notebook, "to-write"))
    assert list(functions(stubs)) == list(worked(sheet))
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
    assert "source_of" not in json.dumps(edition(sheet))
    assert not any(cell.get("outputs") for cell in edition(sheet).cells)


@both
def test_only_the_usual_libraries_are_imported(sheet):
    code = "\n".join(c.source for c in edition(sheet).cells if c.cell_type == "code")
    imported = set(re.findall(r"(?m)^ *(?:from|import) (\w+)", code))
    usual = {"numpy", "scipy", "matplotlib", "pandas", "torch"}
    assert "numpy" in imported and imported - sys.stdlib_module_names <= usual


def test_the_points_are_the_sheet_s():
    cells = edition("exam").cells
    assert points(cell for cell in cells if "bonus" not in tags(cell)) == 18
    assert points(edition("lab").cells) == 20


def test_the_name_cell_stops_until_both_names_are_written():
    (cell,) = tagged(edition("exam"), "name")
    assert cell.source.startswith('PRENOM = ""\nNOM = ""\n')
    assert "raises-exception" not in tags(cell)
    with pytest.raises(AssertionError, match="votre prénom"):
        exec(cell.source.replace('""', '"Abc"', 1), {})
    exec(cell.source.replace('""', '"Abc"'), {})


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
    with pytest.raises(ValueError, match=f"étiquetée « {tag} »"):
        as_exercises(source)


@both
def test_a_notebook_of_the_first_release_is_refused(sheet, tmp_path):
    with zipfile.ZipFile(ROOT / "tests/fixtures/format-1.zip") as archive:
        archive.extract(SHEETS[sheet], tmp_path)
    with pytest.raises(ValueError, match="pas un corrigé de cette version"):
        as_exercises(read(tmp_path / SHEETS[sheet]))
