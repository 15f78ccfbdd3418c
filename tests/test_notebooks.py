"""What holds for both notebooks: their shape, and that they bear being rerun."""

import ast
import re

import numpy as np
import pytest
from conftest import ROOT
from session import Session

from hax606x.notebooks.files import EXAM, LAB, read, tags

both = pytest.mark.parametrize("name", [EXAM, LAB])


def code_lines(cells):
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    return sum(bool(line.strip()) for source in sources for line in source.splitlines())


@both
def test_every_cell_was_run_in_order_and_cleanly(name):
    notebook = read(ROOT / name)
    cells = [c for c in notebook.cells if c.cell_type == "code" and "skip-execution" not in tags(c)]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert "widgets" not in notebook.metadata


@both
def test_any_cell_rerun_after_run_all_gives_the_same_output(after_run_all, name):
    for index, cell in enumerate(after_run_all(name).cells):
        session = after_run_all(name)
        assert session.run(cell) == session.first_outputs[index], cell.source


@both
def test_cells_rerun_backwards_give_the_same_outputs(after_run_all, name):
    session = after_run_all(name)
    for cell, first in reversed(list(zip(session.cells, session.first_outputs))):
        assert session.run(cell) == first, cell.source


@both
@pytest.mark.parametrize("deleted", [{"extra"}, {"extra", "check-text", "check-function"}])
def test_it_runs_without_its_extras_or_checks(after_run_all, name, deleted):
    session = Session(after_run_all(name).notebook)
    kept = [cell for cell in session.cells if not tags(cell) & deleted]
    assert len(kept) < len(session.cells)
    assert not any(session.run(cell).stderr for cell in kept)


def test_the_exam_is_short_and_has_no_class():
    cells = read(ROOT / EXAM).cells
    first = next(i for i, cell in enumerate(cells) if cell.source.startswith("def rastrigin("))
    assert code_lines(cells) <= 500 and code_lines(cells[:first]) <= 35
    assert not [cell for cell in cells if re.search(r"(?m)^\s*(class |@)", cell.source)]


def test_the_lab_is_short_and_needs_no_torch():
    cells = read(ROOT / LAB).cells
    assert code_lines(cells) <= 424
    assert not [cell for cell in cells if "import torch" in cell.source]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("gradient_descent(np.square, lambda t: 2 * t, 1, [0.25])", [[1, 0.5], [1, 0.25]]),
        ("sim_gda(lambda x, y: y, lambda x, y: x, 3, 2, 0.5, maxiter=1)", [[3, 2], [2, 3.5]]),
        ("alt_gda(lambda x, y: y, lambda x, y: x, 3, 2, 0.5, maxiter=1)", [[3, 2], [2, 3]]),
    ],
)
def test_the_exams_algorithms_run_on_numpy_alone(call, expected):
    names = {"np": np}
    source = Session(read(ROOT / EXAM)).find(f"def {call.partition('(')[0]}(").source
    exec(source, names)
    assert np.array(eval(call, names)).tolist() == expected
    assert len(ast.parse(source).body) == 1 and len(source.splitlines()) <= 12
