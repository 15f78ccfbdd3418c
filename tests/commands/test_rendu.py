"""What `rendu` writes, and the problems that it lists."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from terminal import COMMAND, COPY, MINE, ROOT, cli, files_in, rendu, small_exam

from hax606x.exercises.edition import as_exercises
from hax606x.notebooks import execution
from hax606x.notebooks.files import EXAM, question_at, read, tags, write
from hax606x.notebooks.problems import blanks
from hax606x.notebooks.rendu import prepare

FAULTS = {
    "1 / 0": "ZeroDivisionError",
    "def f(:": "SyntaxError",
    "from IPython.display import Image\ndisplay(Image('calcul.png'))": "calcul.png",
    "import IPython\nIPython.display.Image(url='courbe.png')": "courbe.png",
    "open('mesures.csv')": "n'aura que le notebook",
    "input()": "StdinNotImplementedError",
    "__import__('hax606x')": "ModuleNotFoundError",
    "from helpers import beale": "le module helpers",
    "%pwd\nimport os, yaml.error": "le module yaml",
    "from_startup_file": "NameError",
    f"path = {tempfile.gettempdir()!r}": "le chemin",
    "import ipywidgets\nipywidgets.IntSlider()": "un widget",
    "%matplotlib notebook": "%matplotlib inline",
    "import matplotlib\nmatplotlib.use('Agg')": "%matplotlib inline",
}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """One hand-in of an exam with a different fault at each question."""
    folder = tmp_path_factory.mktemp("faulty")
    startup = folder / "ipython/profile_default/startup/mine.py"
    startup.parent.mkdir(parents=True)
    startup.write_text("from_startup_file = 1")
    exam = small_exam(*FAULTS, "print('the end')")
    exam.cells[2].metadata.tags = ["skip-execution", "raises-exception"]
    write(exam, folder / EXAM)
    personal = {"IPYTHONDIR": str(folder / "ipython"), "PYTHONSTARTUP": str(startup)}
    return rendu(folder, **personal), read(folder / COPY)


@pytest.mark.parametrize(("number", "cause"), list(enumerate(FAULTS.values(), start=1)))
def test_each_problem_is_listed_with_its_question(faulty, number, cause):
    assert re.search(rf"Q{number} : .*{cause}", faulty[0].stderr)


def test_a_faulty_copy_is_written_and_runs_to_its_end(faulty):
    result, copy = faulty
    assert result.returncode == 1 and f"Q{len(FAULTS) + 1}" not in result.stderr
    assert sys.prefix not in json.dumps(copy)
    NotebookClient(copy, shutdown_kernel="immediate", coalesce_streams=True).execute()
    assert copy.cells[-1].outputs[0].text == "the end\n"


@pytest.mark.acceptance
@pytest.mark.parametrize(
    "code", ["while True: pass", "import os\nos._exit(1)", "exit()"]
)
def test_a_cell_that_stops_the_kernel_is_kept_as_text(tmp_path, monkeypatch, code):
    monkeypatch.setattr(execution, "CELL_TIMEOUT", 5)
    exam = small_exam("a = 1", code, "print(a)")
    (problem,) = prepare(exam, tmp_path, print)
    assert problem.startswith("Q2 : ")
    assert (exam.cells[4].cell_type, exam.cells[4].source) == ("raw", code)
    assert exam.cells[6].outputs[0].text == "1\n"

    exam.cells[4].source = "a = 2"  # mended in the copy, which is handed in again
    assert prepare(exam, tmp_path, print) == []
    assert exam.cells[6].outputs[0].text == "2\n"


def test_a_sound_exam_from_another_editor_on_a_windows_console(tmp_path):
    exam = small_exam(
        "import os\nprint(os.listdir(), os.getcwd())", "print('x' * 10**6)"
    )
    exam.cells[1].update(source="### Le pas γ\n**Copie de x**", outputs=[], id="a b")
    exam.cells[2].metadata = {"tags": ["a", "a"], "executionInfo": {"user": "account"}}
    exam.metadata = {"colab": "account", "kernelspec": {"name": "account"}}
    exam.nbformat_minor = 0
    saved = json.dumps(exam).encode("utf-8-sig")
    (tmp_path / EXAM).write_bytes(saved)

    result = rendu(tmp_path, PYTHONIOENCODING="cp1252")
    assert (result.returncode, result.stderr) == (0, "")
    assert "graine, de 9" in result.stdout
    copy = read(tmp_path / COPY)
    nbformat.validate(copy)
    assert [c.source for c in copy.cells[1:]] == [c.source for c in exam.cells[1:]]
    assert copy.cells[2].outputs[0].text.startswith("[] …")
    assert "account" not in json.dumps(copy)
    assert (tmp_path / EXAM).read_bytes() == saved


def test_a_folder_that_cannot_be_removed_costs_no_copy(tmp_path, monkeypatch):
    def refuse(*_, **__):  # as Windows does while the killed kernel is still in it
        raise PermissionError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(os, "rmdir", refuse)
    exam = small_exam("print(1)")
    assert prepare(exam, tmp_path, print) == []
    assert exam.cells[2].outputs[0].text == "1\n"


def test_an_image_that_the_notebook_writes_is_taken_fresh(tmp_path):
    (tmp_path / "a.png").write_text("stale")
    exam = small_exam("open('a.png', 'wb', 0).write(b'picture')")
    exam.cells.append(new_markdown_cell("![](a.png)"))
    assert prepare(exam, tmp_path, print) == []
    assert [*exam.cells[-1].attachments.values()] == [{"image/png": "cGljdHVyZQ=="}]


def blank_cells(cells):
    return [cell.id for index, cell in enumerate(cells) if any(blanks(cells, index))]


def test_blanks_in_the_edition():
    cells = as_exercises(read(ROOT / EXAM)).cells
    shown = [new_output("stream", name="stdout", text="✓")]
    for cell in cells:
        if tags(cell) & {"check-function", "check-progress"}:
            cell.outputs = shown
    asked = [cell for cell in cells if tags(cell) & {"answer", "plot"}]
    assert blank_cells(cells) == [cell.id for cell in asked]

    plot = next(cell for cell in asked if "plot" in tags(cell))
    answer, other, *_ = (cell for cell in asked if "answer" in tags(cell))
    plot.source = "plt.plot([1])\nplt.close()"
    assert plot.id in blank_cells(cells)
    cells.insert(cells.index(plot) + 1, new_code_cell("plt.plot([1])", outputs=shown))
    cells.insert(cells.index(answer) + 1, new_markdown_cell("Elle a des creux."))
    other.source = "**Réponse.** Non."
    left = [cell.id for cell in asked if cell not in (plot, answer, other)]
    assert blank_cells(cells) == left

    for cell in cells:  # as some editors do
        cell.metadata = {}
    assert blank_cells(cells) == left


@pytest.mark.acceptance
def test_the_worked_exam(project):
    result = rendu(project)
    assert (result.returncode, result.stderr) == (0, "")
    figures = str(read(project / EXAM)).count("image/png")
    assert str(read(project / COPY)).count("image/png") == figures


@pytest.mark.acceptance
def test_the_edition_blank_then_done(tmp_path):
    worked = read(ROOT / EXAM)
    exam = as_exercises(worked)
    name = next(cell for cell in exam.cells if "name" in tags(cell))
    name.source = name.source.replace('""', '"Ab"', 1).replace('""', '"Cd"', 1)
    stubs = [c for c in exam.cells if tags(c) == {"to-write"}]
    stubs[0].source = stubs[0].source.replace("    raise", "    # bientôt\n    raise")
    stubs[1].source = stubs[1].source.partition("    raise")[0]
    write(exam, tmp_path / MINE)
    result = rendu(tmp_path)
    assert result.returncode == 1 and result.stderr.count("✗") == len(stubs)
    for index, cell in enumerate(exam.cells):
        for tag in tags(cell) & {"plot", "answer"}:
            blank = "calcul ou tracé" if tag == "plot" else "réponse"
            assert f"{question_at(exam, index)} : {blank} à compléter" in result.stderr

    # Each stub stays as it is, above a copy that is filled in.
    solution = "\n".join(c.source for c in worked.cells if "to-write" in tags(c))
    for stub in stubs:
        exam.cells.insert(exam.cells.index(stub) + 1, new_code_cell(solution))
    for cell in exam.cells:
        if tags(cell) & {"plot", "answer"}:
            cell.source = "1 + 1"
    write(exam, tmp_path / MINE)
    result = rendu(tmp_path, "--force")
    assert (result.returncode, result.stderr) == (0, "")
    assert "graine, de" not in result.stdout


def test_a_kernel_that_cannot_start(tmp_path):
    write(small_exam(), tmp_path / EXAM)
    (tmp_path / "ipykernel_launcher.py").write_text("raise ImportError('no zmq')")
    result = rendu(tmp_path, PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}")
    assert result.stderr == (
        "Erreur : le noyau Python ne démarre pas : ImportError: no zmq\n"
    )


@pytest.mark.acceptance
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(project, stop):
    write(small_exam("import time; time.sleep(50)"), project / EXAM)
    with subprocess.Popen(
        [*COMMAND, "rendu", "Ab", "Cd"],
        cwd=project,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test suite started in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stdout if "Q1" in line)
        process.send_signal(stop)
        assert process.wait(30) != 0 and "Traceback" not in process.stderr.read()
    assert not (project / "rendu").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "abîmé"), ("[]", "abîmé"), ("{\n<<<<<<< HEAD\n", "conflit de git")],
)
def test_a_broken_notebook(tmp_path, content, cause):
    (tmp_path / EXAM).write_text(content)
    with pytest.raises(ValueError, match=cause):
        read(tmp_path / EXAM)


def test_mistyped_commands(tmp_path):
    for names in [], ["Ab Cd"], ["Ab", "de", "Cd"]:
        assert "guillemets" in cli(tmp_path, "rendu", *names).stderr
    assert "aucun examen" in rendu(tmp_path).stderr
    assert not files_in(tmp_path)
