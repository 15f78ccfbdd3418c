import pytest
from conftest import ROOT
from test_handin import cli

from hax606x.notebooks.files import EXAM, LAB, read
from hax606x.notebooks.sync import sync

UPDATE = "x = x - lr * g"


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("name", [EXAM, LAB])
def test_definitions_equal_their_source(name):
    notebook = read(ROOT / name)
    assert any("source_of" in cell.metadata for cell in notebook.cells)
    assert sync(notebook, ROOT) == 0, "a source file changed: run `make notebooks`"


def test_a_changed_source_reaches_both_notebooks(project):
    replace(project / "helpers.py", UPDATE + "\n", "x = x - g * lr\n")
    assert cli(project, "sync").returncode == 0
    for name, decorator in [(EXAM, ""), (LAB, "@with_status\n")]:
        (cell,) = (cell for cell in read(project / name).cells if "x - g * lr" in cell.source)
        assert cell.source.startswith(f"{decorator}def gradient_descent(f, grad, x_init, lr_")


@pytest.mark.parametrize("source_changed_too", [False, True])
@pytest.mark.parametrize("name", [EXAM, LAB])
def test_an_edited_cell_is_named_and_nothing_is_written(project, name, source_changed_too):
    replace(project / name, UPDATE + "\\n", "x = x - g * lr  # mine\\n")
    if source_changed_too:
        replace(project / "helpers.py", UPDATE + "\n", "x = x - 1 * lr * g\n")
    before = [path.read_bytes() for path in project.glob("*.ipynb")]
    result = cli(project, "sync", "--execute")
    assert result.returncode == 1 and "gradient_descent a été modifiée" in result.stderr
    assert [path.read_bytes() for path in project.glob("*.ipynb")] == before


@pytest.mark.parametrize("remedy", ["same edit in the source", "emptied cell"])
def test_both_remedies_work(project, remedy):
    exam = read(project / EXAM)
    (cell,) = (cell for cell in exam.cells if cell.source.startswith("def gradient_descent"))
    replace(project / "helpers.py", UPDATE + "\n", "x = x - g * lr\n")
    cell.source = "" if remedy == "emptied cell" else cell.source.replace(UPDATE, "x = x - g * lr")
    assert (sync(exam, project), sync(exam, project)) == (1, 0) and "g * lr" in cell.source


def test_format_1_is_left_alone(format_1):
    with pytest.raises(ValueError, match="1.0.0"):
        sync(read(format_1 / EXAM), ROOT)


def test_outside_a_clone(tmp_path):
    assert "clone du projet" in cli(tmp_path, "sync").stderr
