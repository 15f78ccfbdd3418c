"""The three ways to install, each used from outside the checkout."""

import shutil
import site
import subprocess
import sys
import venv
import zipfile

import pytest
from conftest import ROOT

from hax606x.__main__ import COURSE_FILES
from hax606x.notebooks import LAB

pytestmark = pytest.mark.acceptance


def call(folder, *command):
    return subprocess.check_output(command, cwd=folder, text=True)


@pytest.mark.parametrize("route", ["folder", "wheel", "git"])
def test_installed_command(tmp_path, route):
    checkout, python = tmp_path / "checkout", tmp_path / "env/bin/python"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache"))
    (checkout / "data/private.csv").write_text("not to be shipped")
    target = str(checkout)
    if route == "wheel":
        call(checkout, sys.executable, "-m", "build", "--outdir", tmp_path)
        (target,) = tmp_path.glob("*.whl")
        assert not [name for name in zipfile.ZipFile(target).namelist() if "private" in name]
    elif route == "git":
        call(checkout, "git", "init", "-q")
        call(checkout, "git", "add", ".")
        call(checkout, "git", "-c", "user.name=t", "-c", "user.email=t@t", "commit", "-qm", "t")
        target = f"git+{checkout.as_uri()}"

    # The new environment borrows this one's libraries instead of downloading torch again.
    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "stack.pth").write_text(site.getsitepackages()[0])
    call(tmp_path, python, "-m", "pip", "install", target)
    shutil.rmtree(checkout)
    assert subprocess.run([python, "-c", "import helpers"], cwd=tmp_path).returncode == 1

    command, work = python.with_name("hax606x"), tmp_path / "work"
    call(tmp_path, command, "init", work)
    files = {path.relative_to(work).as_posix() for path in work.rglob("*") if path.is_file()}
    assert files == set(COURSE_FILES)
    if route == "wheel":
        call(work, command, "rendu", "Aa", "Bb")
        assert "Graine : 4" in (work / "rendu/tp_final_HAX606X_Aa_Bb.ipynb").read_text()
        call(work, python, "-m", "pytest", "--nbval", "--nbval-current-env", LAB)
