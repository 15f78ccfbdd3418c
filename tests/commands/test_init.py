"""The `init` command, and the folders that it leaves in a clone."""

import shutil
import subprocess
import sys

from terminal import ROOT, cli, files_in, small_exam

from hax606x.init import lay_out
from hax606x.notebooks.files import EXAM, LAB, write


def test_nothing_is_overwritten_and_no_package_is_mixed_with_another(tmp_path):
    (tmp_path / "hax606x").mkdir()
    for name in (EXAM, "hax606x/grades.py"):
        (tmp_path / name).write_text("mine")
    list(lay_out(tmp_path, exercises=False))
    assert (tmp_path / EXAM).read_text() == "mine"
    assert files_in(tmp_path / "hax606x") == {"grades.py"}
    assert (tmp_path / "helpers.py").read_bytes() == (ROOT / "helpers.py").read_bytes()


def test_a_copy_can_make_the_exercises_which_hold_no_python_file(project, tmp_path):
    result = cli(project, "init", tmp_path / "blank", "--exercices", PYTHONPATH="")
    assert result.returncode == 0
    others = {name for name in files_in(tmp_path / "blank") if "data/" not in name}
    assert others == {EXAM, LAB, "requirements.txt"}
    assert "nbval" not in (tmp_path / "blank/requirements.txt").read_text()


def test_a_refused_source_writes_nothing(project, tmp_path):
    write(small_exam("solution = 1"), project / LAB)
    assert cli(project, "init", tmp_path / "blank", "--exercices").returncode == 1
    assert not (tmp_path / "blank").exists()


def test_a_full_disk_leaves_nothing_that_a_second_try_would_keep(tmp_path):
    assert "n'a pas pu être écrit" in cli(tmp_path, "init", ".", room=50_000).stderr
    assert not list(tmp_path.iterdir())


def test_a_bare_pytest_leaves_students_folders_alone(project):
    shutil.copy(ROOT / "pyproject.toml", project)
    write(small_exam(), project / "mon-tp" / EXAM)
    write(small_exam(), project / "brouillon.ipynb")
    command = [sys.executable, "-m", "pytest", "--collect-only", "-qq"]
    listed = subprocess.check_output(command, cwd=project, text=True)
    assert {line.partition(":")[0] for line in listed.split("\n") if line} == {
        EXAM,
        LAB,
    }
