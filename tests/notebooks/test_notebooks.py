"""What holds for both notebooks: their shape, and that they bear being rerun."""

import re
import sys
from types import ModuleType

import pytest
from conftest import ROOT
from session import Session

from hax606x.notebooks.files import EXAM, LAB, read, tags

both = pytest.mark.parametrize("name", [EXAM, LAB])


@both
def test_it_was_saved_after_a_clean_run_with_nothing_folded(name):
    notebook = read(ROOT / name)
    cells = [c for c in Session(notebook).cells if "skip-execution" not in tags(c)]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert not [o for o in outputs if "ename" in o or o.get("name") == "stderr"]
    assert not [cell for cell in notebook.cells if "jupyter" in cell.metadata]
    assert "widgets" not in notebook.metadata


@both
def test_a_cell_needs_only_functions_and_constants(after_run_all, name):
    """Run backwards, each after every other variable has been overwritten."""
    session = after_run_all(name)
    code = "\n".join(cell.source for cell in session.cells)
    functions = re.findall(r"(?m)^def (\w+)", code)
    imported = re.findall(r"\w+", " ".join(re.findall(r"(?m)^from .*", code)))
    for cell in reversed(session.cells):
        for variable, value in session.names.items():
            is_constant = variable.isupper() and variable not in ("A", "Z")
            is_code = variable in functions + imported or isinstance(value, ModuleType)
            if not (is_constant or is_code or variable == "__builtins__"):
                session.names[variable] = None
        assert session.run(cell.id) == session.outputs[cell.id], cell.id


@both
def test_the_extras_can_be_deleted(after_run_all, name):
    session = Session(read(ROOT / name))
    session.cells = [cell for cell in session.cells if "extra" not in tags(cell)]
    session.run_all()
    assert session.outputs.items() <= after_run_all(name).outputs.items()


@both
def test_a_students_own_cell_behaves_as_anywhere_else(after_run_all, name):
    session = after_run_all(name)
    for figure in ("fig, ax = plt.subplots()", "ax, _ = panels('', 1, 2)"):
        cell = "plt.colorbar(ax.imshow([[0, 1]]))\nplt.tight_layout()"
        assert session.execute(f"{figure}\n{cell}", render=True).axes
    assert session.execute("print(np.array([1e-4, 0.1]))").text == "[0.0001 0.1   ]\n"
    with pytest.raises(RuntimeWarning, match="overflow"):
        session.execute("np.exp(1000)")


@pytest.mark.parametrize("lr", [1.2, 3, 40, 1e6])
@pytest.mark.parametrize(
    ("name", "setting", "cells"),
    [
        (LAB, "lr = 0.01", "q2-run"),
        (LAB, "1.02", "q3-run"),
        (LAB, "lr = 0.01", "q4-run"),
        (LAB, "0.003", "q4-valley"),
        (LAB, "lr = 0.01", "q5-run"),
        (LAB, "lr = 0.01", "q6-run"),
        (EXAM, "lr = 0.1", "q6-run"),
        (EXAM, "0.04", "q9-run"),
        (EXAM, "LR_MAX = 0.1", "q10-run q15-run q16-run q17-run q17-many"),
        (EXAM, "lr = 0.01", "q19-run"),
    ],
)
def test_a_divergence_reads_the_same_everywhere(
    after_run_all, name, setting, cells, lr
):
    session = after_run_all(name)
    edited, *later = cells.split()
    first = session.run(edited, setting, re.sub(r"[\d.]+", str(lr), setting))
    for output in [*map(session.run, later)] or [first]:
        assert "explose" in output.text
        assert not re.search(r"(?i)\b(nan|inf)\b|\d{14}", output.text)


def test_without_torch_or_the_project_only_q6_fails(exam, monkeypatch, tmp_path):
    for module in ("torch", "helpers", "hax606x"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.chdir(tmp_path)
    session, failed = Session(read(ROOT / EXAM)), []
    for cell in session.cells:
        try:
            session.run(cell.id)
        except (ImportError, NameError):
            failed.append(cell.id)
    assert failed == ["q6-import", "q6-run"]
