"""The `html` command, and `sync --execute`."""

import re

import pytest
from nbformat.v4 import new_markdown_cell
from terminal import cli, files_in, small_exam

from hax606x.notebooks.files import EXAM, LAB, read, write


@pytest.mark.acceptance
def test_pages_have_algorithms_figures_and_answers_but_no_plotting(project):
    result = cli(project, "html")
    assert (result.returncode, result.stderr) == (0, "")
    for name in (LAB, EXAM):
        page = (project / "lecture" / name).with_suffix(".html").read_text("utf-8")
        text = re.sub("<[^>]*>", "", page.partition("<body")[2])
        figures = str(read(project / name).cells).count("image/png")
        assert page.count('src="data:image/png') == figures
        assert "def gradient_descent(" in text and "Réponse." in text
        assert "plt." not in text


def test_every_problem_of_every_notebook_is_listed(tmp_path):
    exam = small_exam("6 * 7", "import ipywidgets\nipywidgets.IntSlider()", "1 / 0")
    exam.cells[5].source += "\n[annexe](annexe.pdf)"
    images = '<img src="attachment:a%20b.png"> ![](c.png) ![](attachment:gone.png)'
    attached = {"a b.png": {"image/png": "AAAA"}}
    exam.cells.append(new_markdown_cell(images, attachments=attached))
    write(exam, tmp_path / "c.ipynb")
    (tmp_path / "c.png").write_bytes(b"picture")
    for name in ("a.ipynb", "b.ipynb", "._c.ipynb"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")

    result = cli(tmp_path, "html")
    causes = ["a.ipynb", "b.ipynb", "Q2 : un widget"]
    causes += ["annexe.pdf", "Q3 : ZeroDivision", "gone.png"]
    lines = result.stderr.splitlines()[1:]
    assert all(cause in line for cause, line in zip(causes, lines, strict=True))
    page = (tmp_path / "lecture/c.html").read_text("utf-8")
    assert re.findall('src="data:image/png;base64,(.*?)"', page) == [
        "AAAA",
        "cGljdHVyZQ==",
    ]
    assert "<pre>42</pre>" in page


def test_two_notebooks_never_share_a_page(tmp_path):
    for folder in "ab":
        write(small_exam(), tmp_path / folder / EXAM)
    assert "même nom" in cli(tmp_path, "html", f"a/{EXAM}", f"b/{EXAM}").stderr
    assert not (tmp_path / "lecture").exists()


def test_a_page_is_whole_or_absent(tmp_path):
    write(small_exam(), tmp_path / EXAM)
    assert "n'a pas pu être écrit" in cli(tmp_path, "html", room=100_000).stderr
    assert files_in(tmp_path) == {EXAM}


@pytest.mark.acceptance
def test_sync_reruns_both_notebooks_or_writes_nothing(clone):
    code = "import ipywidgets\nipywidgets.IntSlider()\nprint(1, flush=True)\nprint(2)"
    exam = small_exam(code, "1 / 0")
    exam.cells[-1].metadata.tags = ["skip-execution"]
    write(exam, clone / EXAM)
    write(small_exam("1 / 0"), clone / LAB)
    assert "Q1 : ZeroDivisionError" in cli(clone, "sync", "--execute").stderr
    assert read(clone / EXAM) == exam

    write(exam, clone / LAB)
    assert cli(clone, "sync", "--execute").returncode == 0
    for notebook in (read(clone / EXAM), read(clone / LAB)):
        assert [output.text for output in notebook.cells[2].outputs] == ["1\n2\n"]
        assert "widgets" not in notebook.metadata
