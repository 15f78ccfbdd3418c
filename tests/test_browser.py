"""Both notebooks in `make lab`. Screenshots are left in pytest's temporary folder."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import time

import pytest
from conftest import ROOT

from hax606x.notebooks.files import EXAM, LAB, read

pytestmark = pytest.mark.acceptance
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"


@pytest.fixture
def lab_url(project, tmp_path):
    settings = tmp_path / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')
    news = tmp_path / "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    news.parent.mkdir()
    news.write_text('{"fetchNews": "false"}')
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_CONFIG_DIR": str(tmp_path),
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces"),
    }
    options = {
        "ServerApp": {"ip": "127.0.0.1"},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "extension_manager": "readonly",
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(options))
    shutil.copy(ROOT / "Makefile", project)
    (project / ".venv").symlink_to(sys.prefix)
    command = ["make", "--old-file=.venv/requirements.done", "lab"]
    with subprocess.Popen(command, cwd=project, env=environment, start_new_session=True) as server:
        try:
            for _ in range(120):
                time.sleep(0.5)
                if list(tmp_path.glob("runtime/jpserver-*-open.html")):
                    break
            (info,) = tmp_path.glob("runtime/jpserver-*.json")
            yield f"{json.loads(info.read_text())['url']}lab/tree/{{}}?token={token}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1800})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


def edit_and_run(page, old, new):
    """Selects the cell that holds `old`, changes it and runs it; returns its output area."""
    page.evaluate(
        """([old, text]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const models = notebook.widgets.map(cell => cell.model.sharedModel);
            notebook.activeCellIndex = models.findIndex(model => model.source.includes(old));
            const model = models[notebook.activeCellIndex];
            model.setSource(model.source.replace(old, text));
            return jupyterapp.commands.execute('notebook:run-cell').then(() => null);
        }""",
        [old, new],
    )
    return page.locator(".jp-Cell.jp-mod-active .jp-OutputArea")


def test_save_as_then_the_headers_command_in_a_terminal(lab_url, page, project):
    name = "tp_final_HAX606X_Ab_Cd.ipynb"
    page.goto(lab_url.format(EXAM))
    page.wait_for_function(IDLE)
    page.evaluate("void jupyterapp.commands.execute('docmanager:save-as')")
    page.locator(".jp-Dialog input").fill(name)
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.get_by_text("before closing?").wait_for()
    page.locator(".jp-Dialog").get_by_text(
        "Save", exact=True
    ).click()  # the original, as JupyterLab asks
    page.wait_for_function("document.querySelectorAll('.jp-NotebookPanel').length == 1")
    page.get_by_text('PRENOM = "Prénom"').click()
    page.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path == '{name}' && {IDLE}")
    edit_and_run(page, 'NOM = "Nom"', 'NOM = "Nom"\nprint("ma" + " retouche")')
    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => null)")

    command = re.search("`(python .*?)`", read(project / EXAM).cells[0].source)[1]
    page.evaluate("jupyterapp.commands.execute('terminal:create-new').then(() => null)")
    page.wait_for_timeout(2000)
    page.locator(".jp-Terminal").click()
    page.keyboard.type(command.replace("Prénom", "Ab").replace("Nom", "Cd") + "\n")
    for _ in range(120):
        if not (project / "rendu" / name).exists():
            page.wait_for_timeout(500)
    assert read(project / "rendu" / name).cells[1].outputs[0].text == "ma retouche\n"


@pytest.mark.parametrize("name", [EXAM, LAB])
def test_run_all(lab_url, page, project, tmp_path, name):
    from playwright.sync_api import expect

    page.goto(lab_url.format(name))
    page.wait_for_function(IDLE)
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
    page.wait_for_function(IDLE)

    cells = read(project / name).cells
    figures = [o for cell in cells for o in cell.get("outputs", []) if "image/png" in str(o)]
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(figures))
    saved = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")["cells"]
    counts = [cell["execution_count"] for cell in saved if cell["cell_type"] == "code"]
    assert counts == list(range(1, 1 + sum(cell.cell_type == "code" for cell in cells)))
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

    expect(page.locator(".jp-RenderedMarkdown", has_text="$")).to_have_count(0)
    assert page.locator("mjx-container").count() > 50
    assert page.locator("mjx-merror, mjx-container [style*='color: red']").count() == 0

    if name == LAB:
        image = page.locator("img.widget-image")
        image.scroll_into_view_if_needed()
        before = image.get_attribute("src"), image.screenshot()
        page.locator(".noUi-handle").first.drag_to(page.locator(".widget-readout").first)
        expect(image).not_to_have_attribute("src", before[0], timeout=30_000)
        assert image.screenshot() != before[1]

        page.locator(".widget-dropdown select").first.select_option("1 + θ²")
        page.locator(".widget-readout").first.fill("1")
        page.keyboard.press("Enter")
        page.wait_for_timeout(1000)
        caption = edit_and_run(page, "explorer.panel", "print(explorer.figure.get_suptitle())")
        expect(caption).to_contain_text("cycle de période 2")

        (project / "data/m1.csv").write_text("a,b\n5,0\n9,0\n11,1\n8,1\n15,1\n")
        edit_and_run(page, 'GRADE_FILE = "data/notes.csv"', 'GRADE_FILE = "data/m1.csv"')
        edit_and_run(page, "MAX_GRADE = None", "COLUMNS, OUTCOME, COHORT = ['a'], 'b', None  #")
        output = edit_and_run(page, "MY_GRADES = []", "MY_GRADES = [12.5]")
        expect(output).to_contain_text("data/m1.csv : 5 étudiants")
        expect(output).to_contain_text("Vos notes : a = 12.5")

    scroller = page.locator(".jp-WindowedPanel-outer").first
    for top in range(0, scroller.evaluate("node => node.scrollHeight"), 1600):
        scroller.evaluate(f"node => node.scrollTo(0, {top})")
        page.wait_for_timeout(200)
        scroller.screenshot(path=tmp_path / f"screen-{top // 1600:02d}.png")
