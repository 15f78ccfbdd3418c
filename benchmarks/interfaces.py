"""Ce qu'attend un étudiant : Run All, les commandes, sa probabilité, l'explorateur."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from nbformat.v4 import new_code_cell, new_notebook

import helpers as h
from hax606x.notebooks.execution import execute
from hax606x.explorer import Explorer, Problem
from hax606x.grades import read_grades
from hax606x.notebooks.files import EXAM, LAB, read
from hax606x.prediction import my_chances

BASELINE = """import matplotlib.pyplot, numpy, pandas, scipy.optimize, torch
torch.optim.SGD([torch.zeros(1)], lr=0.1)"""


def command(folder: Path, *arguments: str) -> None:
    """Lance `hax606x` dans un nouveau processus."""
    line = [sys.executable, "-m", "hax606x", *arguments]
    subprocess.run(line, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def chances() -> str:
    """La cellule de la probabilité, sur le fichier fourni."""
    file = "data/notes.csv"
    grades = read_grades(file, columns=["examen_1", "examen_2"], outcome="valide")
    return my_chances(file, grades, [14, 13], h.fit_logistic, h.logistic_hessian)


def report(folder: Path, seconds: Callable) -> None:
    """Affiche chaque durée, et son rapport à celle d'un noyau qui ne fait que les imports."""
    here, first_figure = Path.cwd(), read(Path(LAB))
    last = next(i for i, cell in enumerate(first_figure.cells) if "plt.show" in cell.source)
    del first_figure.cells[last + 1 :]
    problems = {"Rastrigin": Problem(h.rastrigin, h.rastrigin_grad, (0, 0), 5.5)}
    explorer = Explorer(problems, {"Nesterov": h.nesterov}, {"": h.constant_schedule})
    run_all = partial(execute, folder=here, progress=lambda _: None)
    fresh = (str(folder / str(number)) for number in range(9))
    command(here, "init", str(folder))
    works = {
        "les imports seuls": partial(run_all, new_notebook(cells=[new_code_cell(BASELINE)])),
        "Run All, examen": partial(run_all, read(Path(EXAM))),
        "Run All, TP": partial(run_all, read(Path(LAB))),
        "première figure du TP": partial(run_all, first_figure),
        "rendu": partial(command, folder, "rendu", "Aa", "Bb", "--force"),
        "html, les deux notebooks": partial(command, folder, "html"),
        "init": lambda: command(here, "init", next(fresh)),
        "init --exercices": lambda: command(here, "init", next(fresh), "--exercices"),
        "probabilité": chances,
        "explorateur": explorer.redraw,
    }
    times = {name: seconds(work, 3) for name, work in works.items()}
    for name, time in times.items():
        print(f"| {name} | {time:.3g} s | {time / times['les imports seuls']:.2f} |")
