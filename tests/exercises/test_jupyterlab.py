"""The edition in a kernel and in JupyterLab. Screenshots are left in `tmp_path`."""

import browser
import pytest
from desk import ROOT, SHEETS, filled, worked
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from hax606x.notebooks.files import EXAM

pytestmark = pytest.mark.acceptance

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["hax606x", "helpers", "torch"]))
"""


def outputs(cells):
    return {cell["id"]: cell.get("outputs", []) for cell in cells}


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_filled_edition_runs_with_no_error_and_says_so(sheet):
    notebook = filled(sheet, worked(sheet))
    NotebookClient(notebook, force_raise_errors=True).execute(cwd=ROOT)
    shown = outputs(notebook.cells)
    for name in worked(sheet):
        printed = "".join(output.text for output in shown[f"test-{name}"])
        assert printed == f"✓ {name} : test réussi\n"
    assert shown["progress"][0].text.startswith("✓ Toutes les fonctions")


def errors_of_run_all(notebook, folder):
    """Runs to the end, with neither the project nor torch, and returns the errors."""
    notebook.cells.insert(0, new_code_cell(WITHOUT_EXTRAS))
    NotebookClient(notebook).execute(cwd=folder)
    shown = [(c.id, o) for c in notebook.cells for o in c.get("outputs", [])]
    return {cell_id: o.traceback for cell_id, o in shown if "traceback" in o}


def test_the_exam_runs_as_one_file_and_only_q6_needs_torch(tmp_path):
    errors = errors_of_run_all(filled("exam", worked("exam")), tmp_path)
    assert list(errors) == ["q6-import", "test-run_torch"]


def test_a_blank_lab_runs_with_one_line_per_check():
    errors = errors_of_run_all(filled("lab", {}), ROOT)
    assert list(errors) == [f"test-{name}" for name in worked("lab")]
    assert all(len(lines) == 1 for lines in errors.values())


def test_a_blank_run_all_ends_on_what_to_do_next(project, tmp_path):
    from playwright.sync_api import expect

    def run_all(until):
        """The command returns at the first ✗, so wait for the last cell's output."""
        browser.run_all(page)
        expect(last_output).to_contain_text(until, timeout=180_000)
        model = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
        return outputs(model["cells"])

    with browser.make(project, "exercices") as url, browser.chromium() as page:
        page.set_viewport_size({"width": 1280, "height": 720})
        browser.open_notebook(page, url(EXAM))
        last_output = page.locator(".jp-Cell").last.locator(".jp-OutputArea")
        shown = run_all(until="écrire votre prénom et votre nom")
        page.screenshot(path=tmp_path / "blank.png")
        expect(last_output).to_be_in_viewport()
        errors = [o for found in shown.values() for o in found if "traceback" in o]
        assert len(errors) == len(worked("exam")) - 1  # all but the bonus
        for error in errors:
            (line,) = error["traceback"]
            assert "à compléter" in line

        browser.edit(page, 'PRENOM = ""\nNOM = ""', 'PRENOM = "Aa"\nNOM = "Bb"')
        blank = 'raise NotImplementedError("grad_p : à compléter")'
        browser.edit(page, blank, "return R @ q")
        shown = run_all(until="alt_gda, grad_q")
        assert not shown["name"]
        assert "✓ grad_p" in str(shown["test-grad_p"])
        expect(last_output).not_to_contain_text("prénom")
        page.set_viewport_size({"width": 1280, "height": 1800})
        browser.screenshots(page, tmp_path)
