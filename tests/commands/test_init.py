"""The `init` command, and the folders that it leaves in a clone."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from terminal import ROOT, cli, files_in, small_exam

from hax606x.init import lay_out
from hax606x.notebooks.files import EXAM, LAB, read, write


def test_nothing_is_overwritten_and_the_package_is_not_copied(tmp_path):
    (tmp_path / EXAM).write_text("mine")
    list(lay_out(tmp_path, exercises=False))
    assert (tmp_path / EXAM).read_text() == "mine"
    assert (tmp_path / "helpers.py").read_bytes() == (ROOT / "helpers.py").read_bytes()
    assert not (tmp_path / "hax606x").exists()


def test_a_copy_can_make_the_exercises_which_hold_no_python_file(project, tmp_path):
    result = cli(project, "init", tmp_path / "blank", "--exercices", PYTHONPATH="")
    assert result.returncode == 0
    others = {name for name in files_in(tmp_path / "blank") if "data/" not in name}
    assert others == {EXAM, LAB, "requirements.txt"}
    assert "nbval" not in (tmp_path / "blank/requirements.txt").read_text()


def test_own_grades_have_a_place_beside_the_worked_notebooks_only(project, tmp_path):
    ignore = "data/perso/.gitignore"
    assert (project / ignore).read_bytes() == (ROOT / ignore).read_bytes()
    list(lay_out(tmp_path / "blank", exercises=True))
    assert not (tmp_path / "blank/data/perso").exists()


def bytes_in(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


@pytest.mark.parametrize("renamed", [False, True])
def test_worked_notebooks_are_never_left_as_the_handout(clone, renamed):
    if renamed:
        (clone / EXAM).rename(clone / "corrige.ipynb")
    before = bytes_in(clone)
    options = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "1"}
    result = cli(clone, "init", ".", "--exercices", **options)
    assert result.returncode == 1 and "dossier à part, exercices" in result.stderr
    assert bytes_in(clone) == before

    result = cli(clone, "init", "exercices", "--exercices", **options)
    if renamed:
        assert f"{EXAM} est introuvable" in result.stderr
        assert f"git restore {EXAM}" in result.stderr
        shutil.copy(clone / "corrige.ipynb", clone / EXAM)
        result = cli(clone, "init", "exercices", "--exercices", **options)
    assert result.returncode == 0
    assert "À compléter" in (clone / "exercices" / EXAM).read_text(encoding="utf-8")


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.parametrize("name", [EXAM, LAB])
def test_an_older_worked_notebook_is_recognised_too(tmp_path, version, name):
    with zipfile.ZipFile(ROOT / f"tests/fixtures/format-{version}.zip") as archive:
        archive.extract(name, tmp_path)
    with pytest.raises(ValueError, match="est un corrigé"):
        list(lay_out(tmp_path, exercises=True))


@pytest.mark.parametrize("version", [2, 3, 4, 5])
def test_a_second_run_keeps_a_half_filled_edition(tmp_path, version):
    folder = tmp_path / "exercices"
    if version == 5:
        list(lay_out(folder, exercises=True))
    else:
        with zipfile.ZipFile(ROOT / f"tests/fixtures/format-{version}.zip") as archive:
            archive.extract(f"exercices/{EXAM}", tmp_path)
    mine = read(folder / EXAM)
    mine.cells += read(ROOT / EXAM).cells[1:2]  # pasted from the worked notebook
    mine.cells[-1].update(id="pasted", metadata={"tags": ["solution"]})
    write(mine, folder / EXAM)
    (folder / LAB).write_text("{ damaged")
    before = bytes_in(folder)
    list(lay_out(folder, exercises=True))
    assert before.items() <= bytes_in(folder).items()
    assert (folder / "data/sonar.csv").is_file()


def test_a_second_run_does_not_need_the_worked_notebooks(clone):
    list(lay_out(clone / "exercices", exercises=True))
    (clone / EXAM).unlink()
    write(small_exam("solution = 1"), clone / LAB)
    result = cli(clone, "init", "exercices", "--exercices", PYTHONPATH="")
    assert result.returncode == 0 and "créé" not in result.stdout


def test_a_refused_source_writes_nothing(clone, tmp_path):
    write(small_exam("solution = 1"), clone / LAB)
    assert cli(clone, "init", tmp_path / "blank", "--exercices").returncode == 1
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
