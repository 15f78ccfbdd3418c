"""Notebooks saved with earlier versions, and the changelog's steps for them.

Each zip holds a version's notebooks, with no picture; formats 1 and 2, its code too.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest
from nbformat.v4 import new_notebook
from terminal import COPY, ROOT, cli, rendu, small_exam

from hax606x.notebooks.execution import execute
from hax606x.notebooks.files import EXAM, LAB, read, tags, write

pytestmark = pytest.mark.acceptance

CHANGELOG = (ROOT / "CHANGELOG.md").read_text("utf-8")
UPGRADE, OLD_CODE = re.findall(r"(?s)```sh\n(.*?)```", CHANGELOG)
LAST_LINE = UPGRADE.splitlines()[-1]


def remedy(case):
    """The command in this row of the changelog's table."""
    return re.search(rf"(?m)^\| {re.escape(case)}.*? \| `(.+?)`", CHANGELOG)[1]


def unpack(version, folder):
    shutil.unpack_archive(ROOT / f"tests/fixtures/format-{version}.zip", folder)
    shutil.copytree(ROOT / "data", folder / "data")


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_worked_exam_is_handed_in(tmp_path, version):
    unpack(version, tmp_path)
    shutil.rmtree(tmp_path / "hax606x", ignore_errors=True)
    result = rendu(tmp_path, "--notebook", EXAM)
    assert (result.returncode, result.stderr) == (0, "")
    saved, copy = read(tmp_path / EXAM), read(tmp_path / COPY)
    pairs = zip(saved.cells, copy.cells, strict=True)
    (changed,) = (old.source for old, new in pairs if old.source != new.source)
    assert 'PRENOM = "Prénom"' in changed
    assert "Graine : 4" in str(copy.cells)


def test_an_exam_filled_in_by_half_then_in_full_is_handed_in(tmp_path):
    unpack(2, tmp_path)
    folder = tmp_path / "exercices"
    exam = read(folder / EXAM)
    worked = {cell.id: cell.source for cell in read(tmp_path / EXAM).cells}
    asked = [cell for cell in exam.cells if tags(cell) & {"to-write", "answer"}]
    for status, done in [(1, asked[: len(asked) // 2]), (0, asked)]:
        for cell in done:
            cell.source = worked[cell.id]
        write(exam, folder / EXAM)
        result = rendu(folder, "--force")
        assert result.returncode == status and "Q1." not in result.stderr
        assert "image/png" in (folder / COPY).read_text("utf-8")


def test_a_filled_in_exam_of_format_3_is_handed_in(tmp_path):
    unpack(3, tmp_path)
    folder = tmp_path / "exercices"
    result = rendu(folder)
    assert (result.returncode, result.stderr) == (0, "")
    saved, copy = read(folder / EXAM), read(folder / COPY)
    assert [c.source for c in copy.cells] == [c.source for c in saved.cells]
    grading = [cell.metadata.get("nbgrader") for cell in saved.cells]
    assert [cell.metadata.get("nbgrader") for cell in copy.cells] == grading
    checks = [cell for cell in copy.cells if "check-function" in tags(cell)]
    assert checks and all("✓" in str(cell.outputs) for cell in checks)


def test_a_filled_in_exam_of_format_4_is_handed_in(tmp_path):
    unpack(4, tmp_path)
    exam = read(tmp_path / "exercices" / EXAM)
    for cell in exam.cells:
        if tags(cell) & {"plot", "answer"}:
            cell.source = "1 + 1"
    write(exam, tmp_path / "exercices" / EXAM)
    result = cli(tmp_path, "rendu", "Aa", "Aa")
    assert (result.returncode, result.stderr) == (0, "")
    (copy,) = map(read, tmp_path.glob("rendu/*"))
    assert [c.source for c in copy.cells] == [c.source for c in exam.cells]


@pytest.mark.parametrize("version", [3, 4])
def test_a_saved_lab_prints_the_same_on_todays_code(project, version):
    shutil.unpack_archive(ROOT / f"tests/fixtures/format-{version}.zip", project)
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", LAB]
    subprocess.run(nbval, cwd=project, check=True)


def shell(folder, commands):
    """Runs lines as if pasted. pip and make only say what they would do."""
    variables = {"PIP_DRY_RUN": "1", "MAKEFLAGS": "--dry-run"}
    for role in ("AUTHOR", "COMMITTER"):
        variables |= {
            f"GIT_{role}_NAME": "Aa Bb",
            f"GIT_{role}_EMAIL": "aa@example.org",
        }
    return subprocess.run(commands, shell=True, cwd=folder, env=os.environ | variables)


def clone_of(version, folder):
    """A clone of an earlier version, whose origin has since moved on to today's."""
    origin = folder / "origin"
    unpack(version, origin)
    shutil.rmtree(origin / "exercices", ignore_errors=True)
    shell(origin, "git init && git add . && git commit -m old && git clone . ../clone")
    shell(origin, "git rm -r --ignore-unmatch hax606x")
    shutil.copytree(ROOT / "hax606x", origin / "hax606x", dirs_exist_ok=True)
    for name in (EXAM, LAB, "helpers.py", "Makefile", "requirements.txt"):
        shutil.copy(ROOT / name, origin)
    shell(origin, "git add . && git commit -m new")
    return folder / "clone"


EDITED = {EXAM: small_exam("print('mine')"), LAB: new_notebook()}
COMMIT = "git commit -am mine"
REFUSED = f"{UPGRADE}{remedy('the pull is refused')}"
ROUTES = {
    "read first": ("", UPGRADE, "avant-5"),
    "already pulled": ("git stash && git pull", LAST_LINE, "avant-5"),
    "commits": (COMMIT, REFUSED, "mes-commits"),
}


@pytest.mark.parametrize(("before", "steps", "kept"), ROUTES.values(), ids=ROUTES)
def test_the_steps_keep_the_work_and_never_sign_ours(tmp_path, before, steps, kept):
    clone = clone_of(4, tmp_path)
    for name, notebook in EDITED.items():
        write(notebook, clone / name)
    (clone / "data/notes.csv").write_text("mine")
    shell(clone, before)

    assert shell(clone, steps).returncode == 0
    assert {name: read(clone / kept / name) for name in EDITED} == EDITED
    assert (clone / kept / "data/notes.csv").read_text() == "mine"
    for name in (EXAM, LAB, "data/notes.csv"):
        assert (clone / name).read_bytes() == (tmp_path / "origin" / name).read_bytes()
    assert rendu(clone).returncode == 0
    assert read(clone / COPY).cells[2].outputs[0].text == "mine\n"


def test_after_a_bare_stash_the_message_brings_the_work_back(tmp_path):
    clone = clone_of(4, tmp_path)
    for name, notebook in EDITED.items():  # so the exam is not in the last stash
        write(notebook, clone / name)
        shell(clone, "git stash")
    shell(clone, "git pull")
    refused = rendu(clone)
    assert refused.returncode == 1 and not (clone / COPY).exists()
    shell(clone, refused.stderr.splitlines()[1])
    assert read(clone / "mon-travail" / EXAM) == EDITED[EXAM]
    assert "mon-travail" in rendu(clone).stdout


@pytest.mark.parametrize(("version", "commit"), [(1, "c06ada5"), (2, "0d4ef12")])
def test_an_older_lab_runs_on_the_code_that_the_steps_fetch(tmp_path, version, commit):
    clone = clone_of(version, tmp_path)
    lab = read(clone / LAB)
    (clone / ".venv").symlink_to(sys.prefix)
    shell(clone, f"git tag {commit} && git pull")
    assert commit in CHANGELOG
    steps = "set -e\n" + OLD_CODE.replace("0d4ef12", commit)
    assert shell(clone, steps).returncode == 0
    execute(lab, tmp_path / "ancien", print)
