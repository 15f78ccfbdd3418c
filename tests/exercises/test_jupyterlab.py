"""The edition in a real JupyterLab. Screenshots are left in `tmp_path`."""

import browser
import pytest
from desk import worked

from hax606x.notebooks.files import EXAM

pytestmark = pytest.mark.acceptance


def outputs(cells):
    return {cell["id"]: cell.get("outputs", []) for cell in cells}


def test_a_blank_run_all_ends_on_what_to_do_next(project, tmp_path):
    from playwright.sync_api import expect

    with browser.make(project, "exercices") as url, browser.chromium() as page:
        page.set_viewport_size({"width": 1280, "height": 720})
        browser.open_notebook(page, url(EXAM))
        shown = outputs(browser.run_all(page))
        last_output = page.locator(".jp-Cell").last.locator(".jp-OutputArea")
        expect(last_output).to_contain_text("écrire votre prénom et votre nom")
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
        shown = outputs(browser.run_all(page))
        assert not shown["name"]
        assert "✓ grad_p" in str(shown["test-grad_p"])
        expect(last_output).not_to_contain_text("prénom")
        expect(last_output).to_contain_text("alt_gda, grad_q")
        page.set_viewport_size({"width": 1280, "height": 1800})
        browser.screenshots(page, tmp_path)
