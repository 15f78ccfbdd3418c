"""The ways to install, each used from outside the checkout."""

import shutil
import site
import subprocess
import sys
import tarfile
import venv
import zipfile

import pytest
from terminal import COPY, MINE, ROOT, files_in

from hax606x.notebooks.files import EXAM, LAB

pytestmark = pytest.mark.acceptance


def call(folder, *command):
    return subprocess.check_output(command, cwd=folder, text=True)


@pytest.mark.parametrize("route", ["folder", "wheel", "git", "renamed"])
def test_installed_command(tmp_path, route):
    checkout, python = tmp_path / "checkout", tmp_path / "env/bin/python"
    shutil.copytree(
        ROOT, checkout, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache")
    )
    (checkout / "data/private.csv").write_text("not to be shipped")
    for private in (
        "private.xlsx",
        "tp_final_HAX606X_private_copy.ipynb",
        "hax606x/private.csv",
    ):
        (checkout / private).write_text("not to be shipped")
    target = str(checkout)
    if route == "wheel":
        (checkout / ".gitignore").unlink()
        call(checkout, sys.executable, "-m", "build", "--outdir", tmp_path)
        with tarfile.open(*tmp_path.glob("*.tar.gz")) as sdist:
            assert not [name for name in sdist.getnames() if "private" in name]
        (target,) = tmp_path.glob("*.whl")
        assert not [
            name for name in zipfile.ZipFile(target).namelist() if "private" in name
        ]
        assert "hax606x/classroom/formgrader.js" in zipfile.ZipFile(target).namelist()
    elif route == "renamed":
        (checkout / EXAM).rename(checkout / MINE)
        target = f"--editable={checkout}"
    elif route == "git":
        call(checkout, "git", "init", "-q")
        call(checkout, "git", "add", ".")
        call(
            checkout,
            "git",
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@t",
            "commit",
            "-qm",
            "t",
        )
        target = f"git+{checkout.as_uri()}"

    # The new environment borrows this one's libraries, so torch is not downloaded.
    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "stack.pth").write_text(site.getsitepackages()[0])
    call(
        tmp_path,
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--ignore-installed",
        target,
    )
    if route == "renamed":
        call(
            checkout,
            python.with_name("hax606x"),
            "rendu",
            "Ab",
            "Cd",
            "--notebook",
            MINE,
        )
        assert (checkout / COPY).exists()
        return
    shutil.rmtree(checkout)
    assert (
        subprocess.run([python, "-c", "import helpers"], cwd=tmp_path).returncode == 1
    )

    command, work = python.with_name("hax606x"), tmp_path / "work"
    call(tmp_path, command, "init", work)
    assert "helpers.py" in files_in(work) and not (work / "hax606x").exists()
    call(tmp_path, command, "init", "blank", "--exercices")
    assert "nesterov : à compléter" in (tmp_path / "blank" / LAB).read_text()
    if route == "wheel":
        call(work, command, "rendu", "Ab", "Cd")
        assert (work / COPY).exists()
        call(work, python, "-m", "pytest", "--nbval", "--nbval-current-env", LAB)


def test_make_checks_python_before_it_creates_anything(tmp_path):
    for name in ("Makefile", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = tmp_path / "python3.9"
    old.write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = 3, 9\nexec(sys.argv[2])"
    )
    old.chmod(0o755)
    result = subprocess.run(
        ["make", "lab", f"PYTHON={old}"], cwd=tmp_path, capture_output=True
    )
    assert result.returncode != 0 and b"make lab PYTHON=python3.11" in result.stderr
    assert not (tmp_path / ".venv").exists()
