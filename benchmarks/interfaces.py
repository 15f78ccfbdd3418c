"""Ce qu'attend un étudiant : Run All, les commandes, un test, une cellule du TP."""

import io
import re
import subprocess
import sys
import tarfile
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from hax606x.exercises.edition import as_exercises
from hax606x.notebooks.execution import execute
from hax606x.notebooks.files import EXAM, LAB, read, tags

RELEASE = "5ecae03"
BASELINE = """import matplotlib.pyplot, numpy, pandas, scipy.optimize, torch
torch.optim.SGD([torch.zeros(1)], lr=0.1)"""


def command(folder: Path, *arguments: str) -> None:
    """Lance `hax606x` dans un nouveau processus."""
    line = [sys.executable, "-m", "hax606x", *arguments]
    subprocess.run(line, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def up_to_first_figure(name: str) -> NotebookNode:
    """Le début d'un notebook."""
    notebook = read(Path(name))
    last = next(i for i, cell in enumerate(notebook.cells) if "plot" in tags(cell))
    del notebook.cells[last + 1 :]
    return notebook


def run_cells(cells: list[NotebookNode], names: dict) -> None:
    """Exécute des cellules dans ce processus, sans les afficher."""
    with redirect_stdout(io.StringIO()):
        for cell in cells:
            if cell.cell_type == "code":
                exec(re.sub(r"(?m)^%.*|plt.show\(\)", "", cell.source), names)


def single_cells() -> dict[str, Callable]:
    """Ce qu'on relance dans un noyau déjà prêt."""
    lab, names = read(Path(LAB)), {}
    worked = {cell.id: cell for cell in lab.cells}
    edition = {cell.id: cell for cell in as_exercises(lab).cells}
    run_cells([*lab.cells, edition["toolkit"]], names)
    return {
        "test de rmsprop": partial(run_cells, [edition["test-rmsprop"]], names),
        "probabilité": partial(run_cells, [worked["own-file"]], names),
        "explorateur": names["EXPLORER"].redraw,
    }


def beside_release(folder: Path, seconds: Callable) -> None:
    """Run All, face à celui de la version 4.0.0 avec son propre code, en alternant."""
    archive = subprocess.check_output(["git", "archive", RELEASE])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder)
    for name in (EXAM, LAB):
        works = [
            partial(execute, read(root / name), root, progress=lambda _: None)
            for root in (Path.cwd(), folder)
        ]
        rounds = [[seconds(work, 1) for work in works] for _ in range(9)]
        now, before = map(median, zip(*rounds))
        print(f"{name} : {now:.3g} s, soit {now / before:.2f} fois la 4.0.0")


def report(folder: Path, seconds: Callable) -> None:
    """Affiche chaque durée, et son rapport à celle des imports seuls."""
    here = Path.cwd()
    run_all = partial(execute, folder=here, progress=lambda _: None)
    imports = new_notebook(cells=[new_code_cell(BASELINE)])
    fresh = (str(folder.with_name(str(number))) for number in range(9))
    command(here, "init", str(folder))
    works = {
        "les imports seuls": partial(run_all, imports),
        "Run All, examen": partial(run_all, read(Path(EXAM))),
        "Run All, TP": partial(run_all, read(Path(LAB))),
        "première figure de l'examen": partial(run_all, up_to_first_figure(EXAM)),
        "première figure du TP": partial(run_all, up_to_first_figure(LAB)),
        "rendu": partial(
            command, folder, "rendu", "Aa", "Bb", "--force", "--notebook", EXAM
        ),
        "html, les deux notebooks": partial(command, folder, "html"),
        "init": lambda: command(here, "init", next(fresh)),
        "init --exercices": lambda: command(here, "init", next(fresh), "--exercices"),
        **single_cells(),
    }
    times = {name: seconds(work, 3) for name, work in works.items()}
    for name, time in times.items():
        print(f"| {name} | {time:.3g} s | {time / times['les imports seuls']:.2f} |")
