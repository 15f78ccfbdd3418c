"""Exams marked in Formgrader, in a browser with no internet, then returned."""

import re
import shutil
import zipfile
from contextlib import contextmanager

import browser
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from staffroom import (
    BLANK,
    COMMAND,
    ROOT,
    archive_of,
    boxes,
    comments,
    filled,
    full_points,
    function_points,
    grades,
    hax606x,
    mark,
    pages,
    query,
    rewritten,
    waiting,
    worksheet_of,
)

from hax606x.notebooks.files import EXAM, read

pytestmark = pytest.mark.acceptance
COMMENT = "Testez norme<eps et non norme>eps ; 2*r*dr vaut x**2 + y**2 ?"
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    top = tmp_path_factory.mktemp("exam")
    odd = rewritten(
        filled(EXAM, version=4),
        rastrigin="def rastrigin(point, A=1.0):\n    return point[0] ** 2",
        cosine_restart_schedule=BLANK.format("cosine_restart_schedule"),
    )
    outputs = f"display(HTML({MARKUP!r}), Javascript('window.ran = 1'))"
    odd.cells[3:3] = [
        new_markdown_cell(f"### q2\n{MARKUP}</div></div><!--"),
        new_code_cell(f"from IPython.display import HTML, Javascript\n{outputs}"),
        new_code_cell("total = " + " + ".join(["1"] * 100) + " + 2"),
    ]
    students = {
        "1": ("Éa Bb", {"tp_final_HAX606X_Ea_Bb.ipynb": filled(EXAM)}),
        "2": ("Cc Dd", {EXAM: read(ROOT / EXAM)}),
        "3": ("Ee Ff", {"tp_final_HAX606X_Ee_Gg.ipynb": odd}),
    }
    hax606x("corriger", archive_of(students, top / "a.zip"), top / "controle")
    return students, top / "controle"


@pytest.fixture
def exam(first_run, tmp_path):
    return first_run[0], shutil.copytree(first_run[1], tmp_path / "controle")


@contextmanager
def formgrader(folder):
    """Gives the list of copies, and the messages of the dialogs, which it accepts."""
    command = ["env", "BROWSER=true", *COMMAND, "formgrader", folder]
    with browser.serve(command, ROOT) as url, browser.chromium() as page:
        alerts = []
        page.set_default_timeout(30_000)
        page.on("dialog", lambda box: (alerts.append(box.message), box.accept()))
        page.goto(url(route="formgrader"))
        page.get_by_text(", n° 2").wait_for()
        yield page, alerts


def open_copy(page, name):
    page.get_by_text(name).click()
    page.locator("input.score:enabled").first.wait_for()


def test_the_bonus_is_capped_and_only_the_marker_takes_the_file_names_point(exam):
    students, folder = exam
    full = full_points(folder)
    del full["nom-du-fichier"]
    failing = {"rastrigin", "run_scipy", "cosine_restart_schedule"}
    assert waiting(folder, "3") == {*full, "nom-du-fichier", *failing}
    for student in students:
        mark(folder, student, full)
    assert waiting(folder, "2") == {"nom-du-fichier"}
    mark(folder, "2", {"nom-du-fichier": 0})
    hax606x("notes", folder, worksheet_of(students, folder), status=1)
    assert grades(folder) == {"1": "20,00", "2": "19,00"}
    rows = [" ".join(row.text.split()) for row in pages(folder)["2"].table("tr")]
    assert rows[-2:] == ["Nom du fichier incorrect −1", "Note 19 / 20"]

    with zipfile.ZipFile(folder / "moodle/retours.zip") as archive:
        largest = max(page.compress_size for page in archive.infolist())
    assert 40 * largest < 20e6 and len(pages(folder)["2"]("img")) > 10


def test_marking_one_copy(exam, tmp_path):
    students, folder = exam
    with formgrader(folder) as (page, alerts):
        assert not re.search(r"\d / \d|Manage", page.inner_text("body"))
        page.screenshot(path=tmp_path / "list.png")
        open_copy(page, "Ee Ff, n° 3")
        assert not page.evaluate("window.ran") and "extra" not in page.inner_text(
            "body"
        )
        for link in page.locator("a[href]:visible").all():
            assert page.request.get(link.evaluate("a => a.href")).ok
        with page.expect_response("**/api/grade/*"):
            page.locator("input#q2").press_sequentially("0,25")
            page.keyboard.press("Tab")
        page.screenshot(path=tmp_path / "copy.png")

        # What is being typed survives a reload, and Back.
        page.keyboard.type(COMMENT[:9])
        page.reload()
        browser.wait_until(lambda: comments(folder) == {"3": COMMENT[:9]}, 10)
        page.locator("#q2-comment").fill(COMMENT)
        page.go_back()
        browser.wait_until(lambda: comments(folder) == {"3": COMMENT}, 10)
        open_copy(page, "Ee Ff, n° 3")

        # None of these slips changes a mark.
        for name in ("rastrigin_grad", "q2"):
            page.locator(f"input#{name}").click()
            page.mouse.wheel(0, 100)
            page.keyboard.press("ArrowDown")
        for slip, key in zip(["1/2", "0 5", "25", "-1"], ["Tab", "Enter"] * 2):
            page.locator("input#q2").fill(slip)
            page.keyboard.press(key)
        assert len(alerts) == 4 and page.locator("input#q2").input_value() == "0.25"

        page.locator("input#rastrigin").fill("0,1")
        page.get_by_text("0 aux cases restantes").click()
        browser.wait_until(lambda: page.title() and not waiting(folder, "3"), 10)
        assert "RETIRE UN POINT" in alerts[-1]

        address = page.url
        page.route("**/api/grade/*", lambda route: route.abort())
        with page.expect_event("dialog"):
            page.locator("input#q2").fill("0")
            page.keyboard.press("Enter")
        page.wait_for_timeout(500)
        assert "PAS enregistrée" in alerts[-1]
        assert page.url.partition("#")[0] == address.partition("#")[0]

        hax606x("notes", folder, worksheet_of(students, folder), status=1)
        expected = sum(function_points(EXAM).values()) - 1 + 0.25 + 0.1 - 1
        assert grades(folder) == {"3": f"{expected:.2f}".replace(".", ",")}
        assert pages(folder)["3"].blockquote.text.strip() == COMMENT
        shutil.unpack_archive(folder / "moodle/retours.zip", tmp_path / "pages")
        page.goto(next(tmp_path.glob("pages/*/*.html")).as_uri())
        assert not page.evaluate("window.ran")
        last_term = page.locator(".highlight", has_text="total =").locator("span").last
        assert last_term.bounding_box()["x"] < page.viewport_size["width"]


def test_marking_one_question_across_the_class(exam):
    from playwright.sync_api import expect

    _, folder = exam
    with formgrader(folder) as (page, _):
        page.locator("a.name-shown").first.click()
        page.locator("input#q19").click()
        moves = [
            lambda: page.keyboard.press("Enter"),
            lambda: page.keyboard.press("Control+."),
            lambda: page.get_by_text("← Prev").click(),
            lambda: page.get_by_text("Next →").click(),
        ]
        for move in moves:
            page.keyboard.type(",75")
            with page.expect_event("load"):
                move()
                page.keyboard.type("0")  # too soon
            expect(page.locator("input#q19")).to_be_focused()
            expect(page.locator("input#q19")).to_be_in_viewport()
        assert [boxes(folder, s, "manual_score")["q19"] for s in "123"] == [0.75] * 3


def test_extra_credit_typed_with_version_4_shows_and_can_be_corrected(tmp_path):
    from playwright.sync_api import expect

    shutil.unpack_archive(ROOT / "tests/fixtures/course-1.zip", tmp_path)
    folder = tmp_path / "tp"
    with formgrader(folder) as (page, _):
        open_copy(page, "Aa Bb, n° 1")
        expect(page.locator("#q4-comment")).to_have_value("Bien vu : x<y.")
        expect(page.locator("input#q4")).to_have_value("1.5")
        with page.expect_response("**/api/grade/*"):
            page.locator("input#q4").fill("1")
            page.keyboard.press("Tab")
        assert not query(folder, "SELECT * FROM grade WHERE extra_credit")

        # A typed mark under a check that passes is pointed out, until it is cleared.
        for typed, count in ("0", 1), ("", 0):
            page.locator("input#sgd").fill(typed)
            page.keyboard.press("Tab")
            expect(page.locator(".is-lower")).to_have_count(count)
            page.screenshot(path=tmp_path / f"lower-{count}.png")
