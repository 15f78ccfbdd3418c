import json
import os
import re
import signal
import subprocess
import sys

import pytest
from conftest import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbformat.validator import iter_validate

from hax606x.notebooks import execution
from hax606x.claims import OUTDATED
from hax606x.notebooks.course import COURSE_FILES
from hax606x.notebooks.handin import hand_in
from hax606x.notebooks.identity import file_name
from hax606x.notebooks.files import EXAM, read, write

COMMAND = [sys.executable, "-m", "hax606x"]


def cli(folder, *arguments, encoding="utf-8"):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": encoding}
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=environment, capture_output=True, encoding=encoding
    )


def small_exam(code, **metadata):
    cells = [
        new_code_cell('PRENOM = "Prénom"\nNOM = "Nom"'),
        new_markdown_cell("### Q7. Descente\n#### Détail"),
        new_code_cell(code, metadata=metadata),
    ]
    return new_notebook(cells=cells, metadata={"kernelspec": {"name": "mine", "display_name": ""}})


@pytest.fixture
def handed_in(tmp_path):
    """Saves a notebook, hands it in, and reads the copy."""

    def handed_in(notebook, last_name="B"):
        write(notebook, tmp_path / EXAM)
        return read(hand_in(tmp_path / EXAM, "A", last_name, tmp_path / "rendu", True, print))

    return handed_in


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("Éa Bç", "d’Œu", "Ea-Bc_d-Oeu"),
        ("E\u0301a", " l'Ab-Cd ", "Ea_l-Ab-Cd"),
        ("..a", "b／c_d", "a_b-c-d"),
    ],
)
def test_file_name(first, last, expected):
    assert file_name(first, last) == f"tp_final_HAX606X_{expected}.ipynb"


@pytest.mark.parametrize("name", ["", "  ", "..", "a/b", "a\\b", "a" * 101, "Nom", "NOM"])
def test_bad_names_are_refused(name):
    with pytest.raises(ValueError, match="nom"):
        file_name("A", name)


def test_the_real_exam_runs_alone_and_keeps_edits(tmp_path):
    exam = read(ROOT / EXAM)
    exam.cells.append(new_code_cell("import os\nprint('mine', os.listdir(), os.getcwd(), np)"))
    write(exam, tmp_path / EXAM)
    before = (tmp_path / EXAM).read_bytes()
    result = cli(tmp_path, "rendu", "Aé Bb", "Cc")
    assert result.returncode == 0 and "Q24" in result.stdout and not result.stderr
    (path,) = (tmp_path / "rendu").iterdir()
    text = path.read_text(encoding="utf-8")
    assert path.name == "tp_final_HAX606X_Ae-Bb_Cc.ipynb"
    assert "Graine : 6" in text and "mine [] …" in text and "image/png" in text
    assert read(path).cells[0].source.endswith("HAX606X\n\n**Copie de Aé Bb Cc**")
    assert "Pour rendre" not in text and not read(path).cells[1].outputs
    assert not [folder for folder in (tmp_path, ROOT, sys.prefix) if str(folder) in text]
    assert (tmp_path / EXAM).read_bytes() == before


@pytest.mark.acceptance
def test_an_exam_saved_in_format_1_is_handed_in(format_1):
    assert cli(format_1, "rendu", "Aa", "Bb").returncode == 0
    copy, saved = read(format_1 / "rendu" / file_name("Aa", "Bb")), read(format_1 / EXAM)
    assert [cell.source for cell in copy.cells[2:]] == [cell.source for cell in saved.cells[2:]]
    assert "**Copie de Aa Bb**" in copy.cells[0].source and "Graine : 4" in str(copy.cells)


def test_a_name_stays_text(handed_in):
    name, exam = "a\"'; raise SystemExit #\n{1} $x <b>", small_exam("print(NOM)")
    exam.cells[1].source = "**Pour rendre ce travail** : comme voulu par le sujet. Groupe B"
    result = handed_in(exam, name)
    assert result.cells[1].source.endswith("{1} &#36;x &#60;b&#62;** Groupe B")
    assert result.cells[2].outputs[0].text == name + "\n"
    assert result.metadata.kernelspec.name == "python3"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "une cellule tourne"),
        ("import os; os._exit(1)", "le noyau"),
        ("__import__('hax606x')", "ModuleNotFoundError"),
        ("from helpers import beale", "le correcteur ne reçoit que le notebook"),
        ("%matplotlib inline\nimport os, sklearn.svm", "le correcteur n'a peut-être pas sklearn"),
        ("from ipywidgets import interact", "un widget"),
        ("raise NameError('x_init : à compléter')", "NameError"),
        ("from_startup_file", "NameError"),
        (f"print({OUTDATED!r}, 'x')", "Avec ces valeurs"),
        (f"open({str(ROOT / 'helpers.py')!r})", "le chemin"),
    ],
)
def test_a_failure_names_its_question(handed_in, tmp_path, monkeypatch, code, cause):
    startup = tmp_path / "ipython/profile_default/startup/mine.py"
    startup.parent.mkdir(parents=True)
    startup.write_text("from_startup_file = 1")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("PYTHONSTARTUP", str(startup))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr(execution, "CELL_TIMEOUT", 2 if "while" in code else 60)
    monkeypatch.chdir(ROOT)
    with pytest.raises(ValueError, match=f"^Q7. Descente : {cause}"):
        handed_in(small_exam(code, tags=["skip-execution", "raises-exception"]))
    assert not (tmp_path / "rendu").exists()


def test_images_are_embedded_or_named(handed_in, tmp_path):
    (tmp_path / "my plot (1).png").write_bytes(b"picture")
    (tmp_path / "a.png").write_bytes(b"picture")
    exam = small_exam("1")
    exam.cells[1].source = (
        '![a](a.png) ![](./a.png "titre") ![b](<my plot (1).png>) ![c](my%20plot%20(1).png)\n'
        "<img width=9 src='a.png'> ![d][e] `![](code.png)` ![](https://example.org/a.png)\n\n"
        "[e]: a.png"
    )
    cell = handed_in(exam).cells[1]
    names = re.findall(r"attachment:([\w.]+)", cell.source)
    assert [cell.attachments[name] for name in names] == [{"image/png": "cGljdHVyZQ=="}] * 6
    assert "`![](code.png)` ![](https://example.org/a.png)" in cell.source
    exam.cells[1].source = "### Q2\n![](gone.png)"
    with pytest.raises(ValueError, match="Q2 : l'image gone.png est introuvable"):
        handed_in(exam)


def test_a_file_from_another_editor_on_a_windows_console(tmp_path):
    exam = small_exam("1")
    exam.cells[1].update(source="### Q9. Le pas γ", outputs=[], id=exam.cells[0].id)
    exam.nbformat_minor = 2
    (tmp_path / EXAM).write_text(json.dumps(exam), encoding="utf-8-sig")
    result = cli(tmp_path, "rendu", "A", "B", encoding="cp1252")
    assert result.returncode == 0 and "Q9. Le pas" in result.stdout and not result.stderr
    copy = json.loads((tmp_path / "rendu" / file_name("A", "B")).read_bytes())
    assert not list(iter_validate(copy)) and len({cell["id"] for cell in copy["cells"]}) == 3


@pytest.mark.parametrize(
    ("words", "hint"), [(["Prénom", "Nom"], "remplacez"), (["Aa", "de", "Bb"], "guillemets")]
)
def test_a_mistyped_name(tmp_path, words, hint):
    assert hint in cli(tmp_path, "rendu", *words).stderr


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(project, stop):
    write(small_exam("import time; time.sleep(50)"), project / EXAM)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test suite started in the background inherits an ignored SIGINT.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "rendu", "A", "B"], cwd=project, **pipes) as process:
        next(line for line in process.stdout if "Q7" in line)
        process.send_signal(stop)
        assert process.wait(30) != 0 and "Traceback" not in process.stderr.read()
    assert not (project / "rendu").exists()


@pytest.mark.parametrize(("content", "cause"), [(None, "init"), ("{", "abîmé"), ("[]", "abîmé")])
def test_a_missing_or_broken_notebook(tmp_path, content, cause):
    if content:
        (tmp_path / EXAM).write_text(content)
    result = cli(tmp_path, "rendu", "A", "B")
    assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "helpers.py").write_text("mine")
    assert cli(tmp_path, "init", ".").returncode == 0
    assert (tmp_path / "helpers.py").read_text() == "mine"
    for name in set(COURSE_FILES) - {"helpers.py"}:
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()
