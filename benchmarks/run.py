"""Nous face aux bibliothèques usuelles, en float64, sur des données neuves : `make bench`."""

import os
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat.v4
import numpy as np
import pandas as pd

import helpers as h
from benchmarks import peers
from hax606x import evaluation
from hax606x.explorer import Explorer, Problem
from hax606x.grades import read_grades
from hax606x.notebooks import EXAM, LAB, execute, read

rng = np.random.default_rng()
RASTRIGIN = h.rastrigin, h.rastrigin_grad
BASELINE = """import matplotlib.pyplot, numpy, pandas, scipy.optimize, torch
torch.optim.SGD([torch.zeros(1)], lr=0.1)"""


def seconds(work: Callable, repeat: int = 5) -> float:
    """Meilleur temps sur plusieurs essais."""
    return min(timeit.repeat(work, number=1, repeat=repeat))


def race(title: str, ours: Callable, rivals: dict[str, Callable], tolerance: float) -> None:
    """Vérifie que les réponses concordent, puis affiche temps du pair / notre temps."""
    answer, time, ratios = ours(), seconds(ours), []
    for name, rival in rivals.items():
        close = np.isclose(rival(), answer, rtol=0, atol=tolerance)
        assert close.mean() > 0.999, (title, name)  # le chaos égare de rares départs
        ratios.append(f"{name} {seconds(rival, 3) / time:.2g}×")
    print(f"| {title} | {1e3 * time:.3g} ms | {', '.join(ratios)} |", flush=True)


def dataset(n: int) -> tuple[h.Array, h.Array]:
    """n lignes de 60 colonnes corrélées, étiquetées par un modèle logistique."""
    X = rng.normal(size=(n, 60)) + rng.normal(size=(n, 1)) / 2
    return X, 1.0 * (rng.random(n) < h.probability(X @ rng.normal(size=60) / 4))


def descend(start: h.Array, steps: h.Array) -> h.Array:
    """Un départ : tous les pas, chemin gardé. Plusieurs : arrêt par défaut, arrivées seules."""
    options: dict = {"eps": 0} if start.ndim == 1 else {"keep_path": False}
    return h.gradient_descent(*RASTRIGIN, start, steps, **options).iterates[-1]


def epoch(X: h.Array, y: h.Array, seed: int = 0) -> h.Array:
    """Une époque par blocs de 1000 lignes."""
    options: dict = {"n_batches": len(y) // 1000, "rng": np.random.default_rng(seed)}
    problem = h.logistic_loss, h.logistic_grad, np.zeros(61), [0.1]
    return h.sgd(*problem, data=(X, y), keep_path=False, **options).iterates[-1]


def races() -> None:
    """Chaque travail, en petit et en grand."""
    for shape, n_steps in [((2,), 500), ((2,), 2000), ((2, 1000), 500), ((2, 10_000), 500)]:
        # Seul, un départ reste sous 2/L : ni chaos, ni gradient nul qui abrégerait notre travail.
        steps = h.cosine_schedule(n_steps, *((0.001, 0.1) if shape[1:] else (0, 0.5 / n_steps)))
        start = rng.uniform(-5.12, 5.12, shape)
        title = f"Rastrigin, {start.size // 2} × {n_steps} pas"
        race(title, partial(descend, start, steps), peers.descents(start, steps), 1e-5)

    table = pd.read_csv("data/sonar.csv")
    X = np.ascontiguousarray(table.iloc[:, :60])
    sonar = evaluation.standardizer(X)(X), 1.0 * (table["Class"] == "M").to_numpy()
    for X, y in (sonar, dataset(100_000)):
        ours = partial(h.fit_logistic, X, y, 0.01)
        race(f"ajustement, {len(y)} × 60", ours, peers.fits(X, y, 0.01), 1e-5)
    for X, y in (sonar, dataset(13 * 400)):
        grid = X, y, np.logspace(-4, 1, 16), evaluation.random_folds(len(y), 13, rng)

        def losses(grid: tuple = grid) -> h.Array:
            scores = evaluation.held_out_scores(h.fit_logistic, *grid, lambda _: np.asarray)
            return np.mean((h.probability(scores) - grid[1]) ** 2, axis=1)

        race(f"13 plis × 16 λ, {len(y)} × 60", losses, peers.cross_validations(*grid), 1e-4)
    for n in (100_000, 1_000_000):
        problem = *dataset(n), int(rng.integers(2**31))
        race(f"époque de SGD, {n} × 60", partial(epoch, *problem), peers.epochs(*problem), 0.1)


def interfaces() -> None:
    """Run All, noyau compris, et un rafraîchissement de l'explorateur."""
    baseline = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(BASELINE)])
    base, *times = (
        seconds(partial(execute, notebook, Path.cwd(), lambda _: None), 3)
        for notebook in (baseline, read(Path(EXAM)), read(Path(LAB)))
    )
    for name, time in zip((EXAM, LAB), times):
        print(f"{name} : {time:.1f} s, {time / base:.1f} fois les imports seuls ({base:.1f} s)")
    for name, functions in {"Beale": (h.beale, h.beale_grad), "Rastrigin": RASTRIGIN}.items():
        problems, schedules = {name: Problem(*functions, (0, 0), 5.5)}, {"": h.constant_schedule}
        explorer = Explorer(problems, {"Nesterov": h.nesterov}, schedules)
        print(f"explorateur, {name} : {seconds(explorer.redraw):.2f} s")


def growth(folder: Path) -> None:
    """Ce que coûtent dix fois plus de départs, de pas ou de lignes."""

    def starts(n: int, n_steps: int = 500) -> Callable:
        problem = *RASTRIGIN, rng.uniform(-5, 5, (2, n)), np.full(n_steps, 0.1)
        return partial(h.gradient_descent, *problem, keep_path=False)

    def grade_file(n: int) -> Callable:
        rows = [f"e{i};{a:.2f};{b:.2f};{i % 2}" for i, (a, b) in enumerate(20 * rng.random((n, 2)))]
        (folder / f"{n}.csv").write_text("\n".join(["nom;a;b;c", *rows]))
        return partial(read_grades, folder / f"{n}.csv", columns=["a", "b"], outcome="c")

    for name, make, size in [
        ("départs", starts, 3000),
        ("pas", partial(starts, 3000), 200),
        ("lignes de SGD (données : 48 → 480 Mo)", lambda n: partial(epoch, *dataset(n)), 100_000),
        ("lignes de read_grades", grade_file, 10_000),
    ]:
        times, peaks = [], []
        for work in (make(size), make(10 * size)):
            times.append(seconds(work, 3))
            tracemalloc.start()
            work()
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.2g}")
            tracemalloc.stop()
        print(f"10 fois plus de {name} : temps × {times[1] / times[0]:.1f}, {' → '.join(peaks)} Mo")


if __name__ == "__main__":
    print(f"{os.cpu_count()} cœurs\n| travail | nous | temps du pair / le nôtre |\n|---|---|---|")
    races()
    interfaces()
    with TemporaryDirectory() as scratch:
        growth(Path(scratch))
