import os
import signal
import subprocess
import sys

import pytest
from conftest import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hax606x import notebooks
from hax606x.__main__ import COURSE_FILES
from hax606x.handin import file_name, hand_in
from hax606x.notebooks import EXAM, read, write

COMMAND = [sys.executable, "-m", "hax606x"]


def cli(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )


def small_exam(code, **metadata):
    cells = [
        new_code_cell('PRENOM = "Prénom"\nNOM = "Nom"'),
        new_markdown_cell("### Q7. Descente\n#### Détail"),
        new_code_cell(code, metadata=metadata),
    ]
    return new_notebook(cells=cells, metadata={"kernelspec": {"name": "mine", "display_name": ""}})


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


@pytest.mark.parametrize("name", ["", "  ", "..", "a/b", "a\\b", "a" * 101])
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
    assert "Attention" not in read(path).cells[1].outputs[0].text
    assert not [folder for folder in (tmp_path, ROOT, sys.prefix) if str(folder) in text]
    assert (tmp_path / EXAM).read_bytes() == before


def test_a_name_stays_text(tmp_path):
    name = "a\"'; raise SystemExit #\n{1} $x"
    result = read(hand_in(small_exam("print(NOM)"), "A", name, tmp_path, False, print))
    assert result.cells[2].outputs[0].text == name + "\n"
    assert result.metadata.kernelspec.name == "python3"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "une cellule tourne"),
        ("import os; os._exit(1)", "le noyau"),
        ("import hax606x", "ModuleNotFoundError"),
        (f"open({str(ROOT / 'helpers.py')!r})", "le chemin"),
    ],
)
def test_a_failure_names_its_question_and_writes_nothing(tmp_path, monkeypatch, code, cause):
    monkeypatch.setattr(notebooks, "CELL_TIMEOUT", 3 if "while" in code else 60)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(ROOT)
    exam = small_exam(code, tags=["skip-execution", "raises-exception"])
    with pytest.raises(ValueError, match=f"^Q7. Descente : {cause}"):
        hand_in(exam, "A", "B", tmp_path, False, print)
    assert not list(tmp_path.iterdir())


def test_only_force_replaces_a_file(tmp_path):
    write(small_exam("print('new')"), tmp_path / EXAM)
    target, arguments = tmp_path / file_name("A", "B"), ["rendu", "A", "B", "--output-dir", "."]
    target.write_text("old")
    refused = cli(tmp_path, *arguments)
    assert refused.returncode == 1 and "--force" in refused.stderr and target.read_text() == "old"
    assert cli(tmp_path, *arguments, "--force").returncode == 0
    assert read(target).cells[2].outputs[0].text == "new\n"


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
