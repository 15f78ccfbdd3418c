"""Both notebooks in real JupyterLab. Screenshots are left in pytest's temporary folder."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest

from hax606x.notebooks import EXAM, LAB, read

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
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(tmp_path / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "workspaces"),
    }
    options = [
        "--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=project, env=environment) as server:
        try:
            for _ in range(120):
                time.sleep(0.5)
                if list(tmp_path.glob("runtime/jpserver-*-open.html")):
                    break
            (info,) = tmp_path.glob("runtime/jpserver-*.json")
            yield f"{json.loads(info.read_text())['url']}lab/tree/{{}}?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1800})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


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
    prompts = page.locator(".jp-CodeCell .jp-InputPrompt").all_text_contents()
    assert prompts == [f"[{i}]:" for i in range(1, 1 + sum(c.cell_type == "code" for c in cells))]
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

    expect(page.locator(".jp-RenderedMarkdown", has_text="$")).to_have_count(0)
    assert page.locator("mjx-container").count() > 100
    assert page.locator("mjx-merror, mjx-container [style*='color: red']").count() == 0

    if name == LAB:
        image = page.locator("img.widget-image")
        image.scroll_into_view_if_needed()
        before = image.get_attribute("src"), image.screenshot()
        page.locator(".noUi-handle").first.drag_to(page.locator(".widget-readout").first)
        expect(image).not_to_have_attribute("src", before[0], timeout=30_000)
        assert image.screenshot() != before[1]

    scroller = page.locator(".jp-WindowedPanel-outer").first
    for top in range(0, scroller.evaluate("node => node.scrollHeight"), 1600):
        scroller.evaluate(f"node => node.scrollTo(0, {top})")
        page.wait_for_timeout(200)
        scroller.screenshot(path=tmp_path / f"screen-{top // 1600:02d}.png")
