"""`make lab` and `make exercices` in a browser. Screenshots are left in `tmp_path`."""

import os
import re
import shutil
import site
import subprocess
import sys
import venv
from base64 import b64encode
from pathlib import Path

import browser
import matplotlib.pyplot as plt
import pytest
from browser import edit_and_run, make, open_notebook, type_in_terminal, wait_until
from nbformat.v4 import new_markdown_cell
from terminal import COPY, MINE, ROOT, cli, rendu, small_exam

from hax606x.init import lay_out
from hax606x.notebooks.copies import find_exam
from hax606x.notebooks.files import EXAM, LAB, read, write

pytestmark = pytest.mark.acceptance


@pytest.fixture
def lab_url(project):
    with make(project, "lab") as url:
        yield url


@pytest.fixture
def page():
    with browser.chromium() as page:
        yield page


def test_an_edit_is_saved_unasked_long_before_the_usual_two_minutes(
    lab_url, page, project
):
    write(small_exam("1"), project / MINE)
    open_notebook(page, lab_url(MINE))
    page.locator(".jp-CodeCell .cm-content").last.click()
    page.keyboard.type("23")
    wait_until(lambda: read(project / MINE).cells[2].source == "123", seconds=60)


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["exercices", "DIR=mon tp/l'an $x"], "mon tp/l'an $x"),
        (["lab", "DIR=a b"], "a b"),
    ],
)
def test_save_as_then_hand_in_from_a_terminal(page, project, arguments, shown):
    folder = project / shown
    list(lay_out(project / "a b", exercises=False))
    with make(project, *arguments) as url:
        open_notebook(page, url(EXAM))
        name = next(c for c in read(folder / EXAM).cells if "PRENOM =" in c.source)
        edit_and_run(page, name.source, 'PRENOM = "Ab"\nNOM = "Cd"\nprint(6 * 7)')
        browser.command(page, "docmanager:save")
        page.evaluate("void jupyterapp.commands.execute('docmanager:save-as')")
        page.locator(".jp-Dialog input").fill(f"data/{MINE}")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        page.wait_for_function(f"document.body.innerText.includes('{MINE}')")
        page.wait_for_timeout(2000)
        page.keyboard.press("Escape")

        type_in_terminal(page, "hax606x rendu Ab Cd", folder / COPY)
        assert "'42\\n'" in str(read(folder / COPY))
        write(small_exam(), folder / "backup" / MINE)
        line = "cd backup; hax606x rendu Ab Cd < /dev/null 2> draft; mv draft asked"
        type_in_terminal(page, line, folder / "backup/asked")
        assert f"data/{MINE}" in (folder / "backup/asked").read_text()
        line = "cd data && python -m hax606x init neuf"
        type_in_terminal(page, line, folder / "data/neuf/helpers.py")


def test_every_image_shows_in_the_copy_and_on_the_page(lab_url, page, project):
    square = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>'
    (project / "carré.svg").write_text(square)
    plt.imsave(project / "ma courbe.png", [[0] * 40])
    attached = {"a.svg": {"image/svg+xml": b64encode(square.encode()).decode()}}
    text = (
        "![](carré.svg) <img src=carré.svg> ![](attachment:a.svg) "
        "![](ma courbe.png) <img src='ma%20courbe.png'>"
    )
    exam = small_exam()
    exam.cells.append(new_markdown_cell(text, attachments=attached))
    write(exam, project / MINE)
    assert rendu(project).returncode == cli(project, "html", MINE).returncode == 0
    (project / "carré.svg").unlink()
    (project / "ma courbe.png").unlink()

    shown = """[...document.querySelectorAll('.jp-RenderedMarkdown img')]
        .map(image => image.naturalWidth).join() == '40,40,40,40,40'"""
    open_notebook(page, lab_url(COPY.as_posix()))
    page.wait_for_function(shown)

    # Run and saved by JupyterLab, the copy is still no rival of its source.
    (project / COPY).chmod(0o644)
    open_notebook(page, lab_url(COPY.as_posix()))
    browser.run_all(page)
    browser.command(page, "docmanager:save")
    assert find_exam(project, "Ab", "Cd") == project / MINE

    page.goto((project / "lecture" / MINE).with_suffix(".html").as_uri())
    page.wait_for_function(shown)


def test_a_tab_left_on_the_earlier_copy_cannot_overwrite_the_new_one(page, tmp_path):
    write(small_exam("print('first')"), tmp_path / MINE)
    rendu(tmp_path)
    # Root must lose its right to write anywhere, to be like any other user.
    ordinary = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    with browser.serve(
        [*ordinary, sys.executable, "-m", "jupyterlab"], tmp_path
    ) as url:
        open_notebook(page, url(COPY.as_posix()))
        write(small_exam("print('second')"), tmp_path / MINE)
        assert rendu(tmp_path, "--force").returncode == 0
        to_upload = (tmp_path / COPY).read_bytes()
        page.locator(".jp-CodeCell .cm-content").last.click()
        for key in "Shift+Enter", "Control+s", "Shift+Enter", "Shift+Enter":
            page.keyboard.press(key)
            page.wait_for_timeout(1000)
        page.screenshot(path=tmp_path / "tab.png")
        assert (tmp_path / COPY).read_bytes() == to_upload


def test_a_page_cuts_no_code_line(page, tmp_path):
    write(small_exam("total = " + " + ".join(["1"] * 100)), tmp_path / EXAM)
    cli(tmp_path, "html")
    page.goto((tmp_path / "lecture" / EXAM).with_suffix(".html").as_uri())
    for media in "screen", "print":
        page.emulate_media(media=media)
        last_term = page.locator(".highlight span").last.bounding_box()
        assert last_term["x"] < page.viewport_size["width"]


def test_each_correction_runs_without_the_project(page, tmp_path):
    """The exam alone, under a trapped name; the lab less its appendix, with data/."""
    exam, lab = read(ROOT / EXAM), read(ROOT / LAB)
    exam.cells[2].source = 'PRENOM = "Aaaaaa"\nNOM = "Bbbbbbb"'
    ids = [cell.id for cell in lab.cells]
    del lab.cells[ids.index("appendix") :]
    write(exam, tmp_path / "exam" / EXAM)
    write(lab, tmp_path / "lab" / LAB)
    shutil.copytree(ROOT / "data", tmp_path / "lab/data")

    # This Python has our libraries, but not the .pth file that installs the project.
    venv.create(tmp_path / "env", symlinks=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "stack.pth").write_text(site.getsitepackages()[0])
    (tmp_path / "env/share").symlink_to(Path(sys.prefix, "share"))
    python = ["env", "-u", "PYTHONPATH", tmp_path / "env/bin/python"]
    absent = subprocess.run([*python, "-c", "import hax606x.init"], cwd=tmp_path)
    assert absent.returncode == 1

    with browser.serve([*python, "-m", "jupyterlab"], tmp_path) as url:
        for path, result in (f"exam/{EXAM}", "Aucune de nos"), (f"lab/{LAB}", "84%"):
            open_notebook(page, url(path))
            browser.command(page, "notebook:clear-all-cell-outputs")
            cells = [c for c in browser.run_all(page) if c["cell_type"] == "code"]
            shown = str([cell["outputs"] for cell in cells])
            assert all(cell["execution_count"] for cell in cells)
            assert result in shown and not re.search("'ename'|'stderr'", shown)


@pytest.mark.parametrize("name", [EXAM, LAB])
def test_run_all(lab_url, page, project, tmp_path, name):
    from playwright.sync_api import expect

    cells = read(project / name).cells
    open_notebook(page, lab_url(name))
    browser.command(page, "notebook:clear-all-cell-outputs")
    saved = browser.run_all(page)

    figures = [
        o for cell in cells for o in cell.get("outputs", []) if "image/png" in str(o)
    ]
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(figures))
    counts = [cell["execution_count"] for cell in saved if cell["cell_type"] == "code"]
    assert counts == list(range(1, 1 + sum(cell.cell_type == "code" for cell in cells)))
    assert (
        page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    )

    expect(page.locator(".jp-RenderedMarkdown", has_text="$")).to_have_count(0)
    assert page.locator("mjx-container").count() > 50
    assert page.locator("mjx-merror, mjx-container [style*='color: red']").count() == 0

    if name == LAB:
        image = page.locator("img.widget-image")
        image.scroll_into_view_if_needed()
        before = image.get_attribute("src"), image.screenshot()
        page.locator(".noUi-handle").first.drag_to(page.locator(".noUi-handle").last)
        expect(image).not_to_have_attribute("src", before[0], timeout=60_000)
        assert image.screenshot() != before[1]

        dragged = image.get_attribute("src")
        page.locator(".widget-text input").fill("0,99")
        page.keyboard.press("Enter")
        expect(image).not_to_have_attribute("src", dragged, timeout=60_000)
        typed = image.get_attribute("src")
        edit_and_run(page, '"Beale": Problem', '"Autre": Problem')
        expect(image).not_to_have_attribute("src", typed, timeout=60_000)
        expect(page.locator(".widget-dropdown").first).to_contain_text("Autre")

        # The README's steps for one's own grades: the file, one cell, then Run All.
        (project / "data/perso/m1.csv").write_text("a,b\n5,0\n9,1\n11,0\n15,1\n")
        cell = next(cell.source for cell in cells if cell.id == "own-file")
        mine = (
            cell.replace('E = "data/notes.csv"', 'E = "data/perso/m1.csv"')
            .replace('["examen_1", "examen_2"]', '["a"]')
            .replace('"valide"', '"b"')
            .replace('"promotion"', "None")
            .replace("[17, 15.5]", "[10]")
        )
        browser.edit(page, cell, mine)
        (own,) = (c for c in browser.run_all(page) if c["id"] == "own-file")
        assert "4 étudiants" in str(own["outputs"])
        assert "probabilité de valider : 50%" in str(own["outputs"])  # by symmetry

    browser.screenshots(page, tmp_path)
