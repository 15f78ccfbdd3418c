"""Notebooks saved with earlier versions. Each zip holds one, outputs cleared."""

import shutil
import subprocess

import pytest
from terminal import COPY, ROOT, rendu

from hax606x.notebooks.execution import execute
from hax606x.notebooks.files import EXAM, LAB, read, tags, write

pytestmark = pytest.mark.acceptance


def unpack(version, folder):
    shutil.unpack_archive(ROOT / f"tests/fixtures/format-{version}.zip", folder)
    shutil.copytree(ROOT / "data", folder / "data")


@pytest.mark.parametrize("version", [1, 2])
def test_a_worked_exam_is_handed_in(tmp_path, version):
    unpack(version, tmp_path)
    shutil.rmtree(tmp_path / "hax606x")
    result = rendu(tmp_path, "--notebook", EXAM)
    assert (result.returncode, result.stderr) == (0, "")
    saved, copy = read(tmp_path / EXAM), read(tmp_path / COPY)
    assert [c.source for c in copy.cells[2:]] == [c.source for c in saved.cells[2:]]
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


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("pull", "saved"),
    [
        ("git stash && git pull", "stash"),
        ("git pull --autostash", "stash"),
        ("git commit -am mine && git pull --no-rebase", "ORIG_HEAD"),
        ("git commit -am mine && git pull --rebase", "ORIG_HEAD"),
    ],
)
def test_the_upgrade_step_brings_an_edited_lab_back(tmp_path, version, pull, saved):
    def shell(folder, command, check=True):
        identity = "git config user.name t; git config user.email t@t; "
        subprocess.run(identity + command, shell=True, cwd=folder, check=check)

    origin, clone = tmp_path / "origin", tmp_path / "clone"
    unpack(version, origin)
    subprocess.run(["git", "init", origin], check=True)
    shell(origin, "git add . && git commit -m old && git clone . ../clone")
    shell(origin, "git rm -r hax606x")
    shutil.copytree(ROOT / "hax606x", origin / "hax606x", dirs_exist_ok=True)
    for name in (EXAM, LAB, "helpers.py"):
        shutil.copy(ROOT / name, origin)
    shell(origin, "git add . && git commit -m new")
    lab = read(clone / LAB)
    next(c for c in lab.cells if c.cell_type == "code").source += "\nprint('mine')"
    write(lab, clone / LAB)
    shell(clone, pull, check=False)
    assert ("<<<<<<<" in (clone / LAB).read_text("utf-8")) == ("pull --" in pull)

    shell(clone, f"git worktree add -b ancien ../ancien {saved}")
    assert read(tmp_path / "ancien" / LAB) == lab
    shell(clone, "git rebase --abort; git reset --hard @{u}")
    assert read(clone / LAB) == read(ROOT / LAB)
    if "autostash" in pull:  # the folder is the same in all four cases
        execute(lab, tmp_path / "ancien", print)
