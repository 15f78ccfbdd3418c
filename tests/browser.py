"""A real JupyterLab in a real browser. It needs `chromium` and Playwright.

with make(project, "lab") as url, chromium() as page:
    open_notebook(page, url(EXAM))
    cells = run_all(page)
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
IDLE = """window.jupyterapp?.shell.currentWidget
    ?.sessionContext?.session?.kernel?.status == 'idle'"""
SETTINGS = {
    "jupyter_server_config.json": {
        "ServerApp": {"ip": "127.0.0.1", "allow_root": True},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "extension_manager": "readonly",
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    },
    "@jupyterlab/notebook-extension/tracker.jupyterlab-settings": {
        "windowingMode": "none"
    },
    "@jupyterlab/apputils-extension/notification.jupyterlab-settings": {
        "fetchNews": "false"
    },
}


def wait_until(condition, seconds=180):
    """Waits for `condition()` to be true, and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return value


@contextmanager
def serve(command, folder):
    """Runs a command that starts JupyterLab. Gives `url(file)` and `url(route=...)`."""
    token = secrets.token_hex()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        for file, settings in SETTINGS.items():
            (home / file).parent.mkdir(parents=True, exist_ok=True)
            (home / file).write_text(json.dumps(settings))
        environment = os.environ | {
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": name,
            "JUPYTER_RUNTIME_DIR": name,
            "JUPYTERLAB_SETTINGS_DIR": name,
            "JUPYTERLAB_WORKSPACES_DIR": name,
        }
        with subprocess.Popen(
            command, cwd=folder, env=environment, start_new_session=True
        ) as server:
            try:
                wait_until(lambda: list(home.glob("jpserver-*-open.html")))
                (info,) = home.glob("jpserver-*.json")
                base = json.loads(info.read_text())["url"]

                def url(file="", route="lab/tree/"):
                    return f"{base}{route}{file}?token={token}"

                yield url
            finally:
                os.killpg(server.pid, signal.SIGTERM)


def make(project, *arguments):
    """Like `serve`, for `make lab` or `make exercices` with this environment."""
    shutil.copy(ROOT / "Makefile", project)
    (project / ".venv").symlink_to(sys.prefix)
    return serve(["make", "--old-file=.venv/requirements.done", *arguments], project)


@contextmanager
def chromium():
    """Gives a blank page, with no internet: exported pages get no MathJax."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1800})
        page.set_default_timeout(180_000)
        page.route(re.compile("^https://"), lambda route: route.abort())
        yield page
        browser.close()


def open_notebook(page, url):
    page.goto(url)
    page.wait_for_function(IDLE)


def command(page, name):
    """Runs a command of JupyterLab to its end."""
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)


def run_all(page):
    """Run All Cells. Gives the cells as JupyterLab then holds them."""
    command(page, "notebook:run-all-cells")  # which ends at the first error
    page.wait_for_function(
        """jupyterapp.shell.currentWidget.content.widgets
            .every(cell => cell.model.executionState != 'running')"""
    )
    page.wait_for_function(IDLE)
    return page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")["cells"]


def edit(page, old, new):
    """Selects the first cell that holds `old`, and replaces that text."""
    page.evaluate(
        """([old, text]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const models = notebook.widgets.map(cell => cell.model.sharedModel);
            notebook.activeCellIndex = models.findIndex(m => m.source.includes(old));
            const model = models[notebook.activeCellIndex];
            model.setSource(model.source.replace(old, () => text));
        }""",
        [old, new],
    )


def edit_and_run(page, old, new):
    """Changes and runs the cell that holds `old`; returns its output area."""
    edit(page, old, new)
    command(page, "notebook:run-cell")
    return page.locator(".jp-Cell.jp-mod-active .jp-OutputArea")


def type_in_terminal(page, line, creates):
    """Types a line in File > New > Terminal, and waits for the file that it creates."""
    command(page, "terminal:create-new")
    page.wait_for_timeout(2000)
    page.locator(".jp-Terminal:visible").click()
    page.keyboard.type(line + "\n")
    wait_until(creates.exists)


def screenshots(page, folder):
    """Pictures of the whole open notebook, a screen at a time."""
    scroller = page.locator(".jp-WindowedPanel-outer").first
    for top in range(0, scroller.evaluate("node => node.scrollHeight"), 1600):
        scroller.evaluate(f"node => node.scrollTo(0, {top})")
        page.wait_for_timeout(200)
        scroller.screenshot(path=folder / f"screen-{top // 1600:02d}.png")
