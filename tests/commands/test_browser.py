"""`make lab` and `make exercices` in a browser. Screenshots are left in `tmp_path`."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from terminal import COPY, MINE, ROOT, cli, small_exam

from hax606x.init import lay_out
from hax606x.notebooks.files import EXAM, LAB, read, write

pytestmark = pytest.mark.acceptance
IDLE = """window.jupyterapp?.shell.currentWidget
    ?.sessionContext?.session?.kernel?.status == 'idle'"""


@contextmanager
def make(project, *arguments):
    """Runs make, and gives the address of a file in the JupyterLab that it starts."""
    tmp_path = project.parent
    settings = (
        tmp_path / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    )
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')
    news = (
        tmp_path
        / "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    )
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
    command = ["make", "--old-file=.venv/requirements.done", *arguments]
    with subprocess.Popen(
        command, cwd=project, env=environment, start_new_session=True
    ) as server:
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
def lab_url(project):
    with make(project, "lab") as url:
        yield url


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
    """Changes and runs the cell that holds `old`; returns its output area."""
    page.evaluate(
        """([old, text]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const models = notebook.widgets.map(cell => cell.model.sharedModel);
            notebook.activeCellIndex = models.findIndex(m => m.source.includes(old));
            const model = models[notebook.activeCellIndex];
            model.setSource(model.source.replace(old, text));
            return jupyterapp.commands.execute('notebook:run-cell').then(() => null);
        }""",
        [old, new],
    )
    return page.locator(".jp-Cell.jp-mod-active .jp-OutputArea")


def type_in_terminal(page, line, creates):
    """Types a line in File > New > Terminal, and waits for the file that it creates."""
    page.evaluate("jupyterapp.commands.execute('terminal:create-new').then(() => null)")
    page.wait_for_timeout(2000)
    page.locator(".jp-Terminal:visible").click()
    page.keyboard.type(line + "\n")
    for _ in range(360):
        if not creates.exists():
            page.wait_for_timeout(500)
    assert creates.exists()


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
        page.goto(url.format(EXAM))
        page.wait_for_function(IDLE)
        name = next(c for c in read(folder / EXAM).cells if "PRENOM =" in c.source)
        edit_and_run(page, name.source, 'PRENOM = "Ab"\nNOM = "Cd"\nprint(6 * 7)')
        page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => null)")
        page.evaluate("void jupyterapp.commands.execute('docmanager:save-as')")
        page.locator(".jp-Dialog input").fill(f"data/{MINE}")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        page.wait_for_function(f"document.body.innerText.includes('{MINE}')")
        page.wait_for_timeout(2000)
        page.keyboard.press("Escape")

        type_in_terminal(page, "hax606x rendu Ab Cd", folder / COPY)
        assert "'42\\n'" in str(read(folder / COPY))
        line = "cd data && python -m hax606x init neuf"
        type_in_terminal(page, line, folder / "data/neuf/hax606x")


def test_a_printed_page_cuts_no_code_line(page, tmp_path):
    write(small_exam("total = " + " + ".join(["1"] * 100)), tmp_path / EXAM)
    cli(tmp_path, "html")
    page.route("https://**", lambda request: request.abort())
    page.goto((tmp_path / "lecture" / EXAM).with_suffix(".html").as_uri())
    page.emulate_media(media="print")
    last_term = page.locator(".highlight span").last.bounding_box()
    assert last_term["x"] < page.viewport_size["width"]


@pytest.mark.parametrize("name", [EXAM, LAB])
def test_run_all(lab_url, page, project, tmp_path, name):
    from playwright.sync_api import expect

    page.goto(lab_url.format(name))
    page.wait_for_function(IDLE)
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate(
        "jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)"
    )
    page.wait_for_function(IDLE)

    cells = read(project / name).cells
    figures = [
        o for cell in cells for o in cell.get("outputs", []) if "image/png" in str(o)
    ]
    expect(page.locator(".jp-RenderedImage img")).to_have_count(len(figures))
    saved = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")["cells"]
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
        page.locator(".noUi-handle").first.drag_to(
            page.locator(".widget-readout").first
        )
        expect(image).not_to_have_attribute("src", before[0], timeout=30_000)
        assert image.screenshot() != before[1]

        # The README's steps for one's own grades: after Run All, one cell.
        (project / "data/m1.csv").write_text("a,b\n5,0\n9,1\n11,0\n15,1\n")
        cell = next(cell.source for cell in cells if cell.id == "own-file")
        mine = (
            cell.replace('E = "data/notes.csv"', 'E = "data/m1.csv"')
            .replace('["examen_1", "examen_2"]', '["a"]')
            .replace('"valide"', '"b"')
            .replace('"promotion"', "None")
            .replace("[17, 15.5]", "[10]")
        )
        output = edit_and_run(page, cell, mine)
        expect(output).to_contain_text("data/m1.csv : 4 étudiants")
        expect(output).to_contain_text("probabilité de valider : 50%")  # by symmetry

    scroller = page.locator(".jp-WindowedPanel-outer").first
    for top in range(0, scroller.evaluate("node => node.scrollHeight"), 1600):
        scroller.evaluate(f"node => node.scrollTo(0, {top})")
        page.wait_for_timeout(200)
        scroller.screenshot(path=tmp_path / f"screen-{top // 1600:02d}.png")
