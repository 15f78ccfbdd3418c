import pytest
from conftest import ROOT

from hax606x.notebooks.files import EXAM, LAB, read
from hax606x.notebooks.sync import sync

pytest.importorskip("ruff")
UPDATE, EDITED = "x = x - lr * g\n", "x = x - g * lr\n"
both = pytest.mark.parametrize("name", [EXAM, LAB])


def edit_helpers(clone, new):
    path = clone / "helpers.py"
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(UPDATE, new), encoding="utf-8")


def descent_cell(notebook):
    return next(c for c in notebook.cells if c.source.startswith("def gradient_desc"))


@both
def test_definitions_equal_their_source(name):
    assert sync(read(ROOT / name), ROOT) == 0, "run `make notebooks`"


@both
def test_a_changed_source_reaches_the_notebook(clone, name):
    notebook = read(clone / name)
    expected = descent_cell(notebook).source.replace("lr * g", "g * lr")
    edit_helpers(clone, EDITED)
    assert sync(notebook, clone) == 1 and descent_cell(notebook).source == expected


@pytest.mark.parametrize("source", [UPDATE, "x = x - 1 * lr * g\n"])
def test_an_edited_cell_is_named_and_kept(clone, source):
    exam = read(clone / EXAM)
    cell = descent_cell(exam)
    cell.source = cell.source.replace(UPDATE, EDITED)
    edit_helpers(clone, source)
    with pytest.raises(ValueError, match="Q7.*gradient_descent a été modifiée"):
        sync(exam, clone)
    assert EDITED in cell.source


@pytest.mark.parametrize("emptied", [False, True])
def test_both_remedies_work(clone, emptied):
    exam = read(clone / EXAM)
    cell = descent_cell(exam)
    edit_helpers(clone, EDITED)
    cell.source = "" if emptied else cell.source.replace(UPDATE, EDITED)
    assert (sync(exam, clone), sync(exam, clone)) == (1, 0)
    assert EDITED in cell.source


def test_a_source_that_is_gone_is_named():
    exam = read(ROOT / EXAM)
    descent_cell(exam).metadata.source_of.file = "gone.py"
    with pytest.raises(ValueError, match="gone.py ne définit pas gradient_descent"):
        sync(exam, ROOT)
