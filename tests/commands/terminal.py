"""What the tests of the commands share: a terminal, and a very small exam."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hax606x.notebooks.portable import KERNEL

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "hax606x"]
MINE = "tp_final_HAX606X_Ab_Cd.ipynb"
COPY = Path("rendu", MINE)


def cli(folder, *arguments, room=None, stdin=subprocess.DEVNULL, **variables):
    """Runs a command. With `room`, no file can grow beyond that many bytes."""
    resource = room and pytest.importorskip("resource")  # Windows has none

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = subprocess.run(
        [*COMMAND, *arguments],
        cwd=folder,
        env=os.environ
        | {"PYTHONPATH": str(ROOT), "JUPYTER_SERVER_ROOT": ""}
        | variables,
        preexec_fn=limit if room else None,
        stdin=stdin,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
    )
    assert "Traceback" not in result.stderr
    return result


def rendu(folder, *arguments, **options):
    return cli(folder, "rendu", "Ab", "Cd", *arguments, **options)


def small_exam(*sources, first="Prénom", last="Nom"):
    """The name cell, then one question per source: Q1 is cells 1 and 2, and so on."""
    cells = [new_code_cell(f'PRENOM = "{first}"\nNOM = "{last}"')]
    for number, source in enumerate(sources, start=1):
        cells += [new_markdown_cell(f"### Q{number}"), new_code_cell(source)]
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def files_in(folder):
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix() for path in paths}
