import re

import pytest
from test_handin import cli

from hax606x.notebooks.files import EXAM, LAB, read, write


@pytest.mark.acceptance
def test_html_has_algorithms_figures_and_answers_but_no_plumbing(project):
    exam = read(project / EXAM)
    for cell in exam.cells:  # edited and saved, but not rerun
        cell.source = cell.source.replace("[0.001, 0.004, 0.04]", "[0.1]")
    write(exam, project / EXAM)
    assert cli(project, "html").returncode == 0
    for name in (LAB, EXAM):
        page = (project / "lecture" / name).with_suffix(".html").read_text(encoding="utf-8")
        text = re.sub("<[^>]*>", "", page.partition("<body")[2])
        figures = str(read(project / name).cells).count("image/png")
        assert page.count('src="data:image/png') == figures
        assert "def gradient_descent(" in text and "Réponse." in text
        assert not re.search(r"plt\.|\bax\.|assert |claim\(|Pour rendre", text)
    assert "pas convergé, 500 pas" in text and "ne vaut plus" in text
