"""Nous face aux bibliothèques usuelles, sur des données neuves : `make bench`."""

import os
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import numpy as np
import pandas as pd

import helpers as h
from benchmarks import interfaces, peers
from hax606x.grades import read_grades

rng = np.random.default_rng()
RASTRIGIN = h.rastrigin, h.rastrigin_grad


def seconds(work: Callable, repeat: int = 5) -> float:
    """Meilleur temps sur plusieurs essais."""
    sleep(0.5)  # les fils de calcul du travail précédent tournent encore un moment
    return min(timeit.repeat(work, number=1, repeat=repeat))


def race(
    title: str, ours: Callable, rivals: dict[str, Callable], tolerance: float
) -> None:
    """Vérifie que les réponses concordent, puis affiche temps du pair / notre temps."""
    answer, time, ratios = ours(), seconds(ours), []
    for name, rival in rivals.items():
        close = np.isclose(rival(), answer, rtol=0, atol=tolerance)
        assert close.mean() > 0.999, (title, name)  # le chaos égare de rares départs
        ratios.append(f"{name} {seconds(rival, 3) / time:.2g}×")
    print(f"| {title} | {1e3 * time:.3g} ms | {', '.join(ratios)} |", flush=True)


def around(size: int) -> int:
    """Une taille tirée au hasard près de `size`, pour n'être réglé sur aucune."""
    return int(size * rng.uniform(0.7, 1.3))


def dataset(n: int) -> tuple[h.Array, h.Array]:
    """n lignes de 60 colonnes corrélées, étiquetées par un modèle logistique."""
    X = rng.normal(size=(n, 60)) + rng.normal(size=(n, 1)) / 2
    return X, 1.0 * (rng.random(n) < h.probability(X @ rng.normal(size=60) / 4))


def descend(start: h.Array, steps: h.Array) -> h.Array:
    """Un départ : tous les pas, chemin gardé. Plusieurs : les arrivées seules."""
    if start.ndim == 2:
        return h.end_points(h.rastrigin_grad, start, steps)
    return h.gradient_descent(*RASTRIGIN, start, steps, eps=0).iterates[-1]


def epochs(X: h.Array, y: h.Array, seed: int = 0) -> h.Array:
    """Dix époques, par blocs de 1000 lignes."""
    problem = h.logistic_loss, h.logistic_grad, np.zeros(61), [0.1] * 10
    return h.sgd(*problem, data=(X, y), n_batches=len(y) // 1000, rng=seed).iterates[-1]


def races() -> None:
    """Chaque travail, en petit et en grand."""
    for n_starts, n_steps in [(1, 500), (1, 2000), (1000, 500), (10_000, 500)]:
        shape = (2,) if n_starts == 1 else (2, around(n_starts))
        n_steps = around(n_steps)
        # Un départ seul reste sous 2/L : ni chaos, ni gradient nul qui l'abrégerait.
        steps = h.cosine_schedule(
            n_steps, *((0.001, 0.1) if shape[1:] else (0, 0.5 / n_steps))
        )
        start = rng.uniform(-5.12, 5.12, shape)
        title = f"Rastrigin, {start.size // 2} × {n_steps} pas"
        race(title, partial(descend, start, steps), peers.descents(start, steps), 1e-5)

    table = pd.read_csv("data/sonar.csv")
    X = np.ascontiguousarray(table.iloc[:, :60])
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    sonar = Z, 1.0 * (table["Class"] == "M").to_numpy()
    for X, y in (sonar, dataset(around(20_000)), dataset(around(140_000))):
        ours = partial(h.fit_logistic, X, y, 0.01)
        race(f"ajustement, {len(y)} × 60", ours, peers.fits(X, y, 0.01), 1e-5)
    for n in (1000 * around(40), 1000 * around(250)):
        problem = *dataset(n), int(rng.integers(2**31))
        race(
            f"10 époques, {n} × 60",
            partial(epochs, *problem),
            peers.epochs(*problem),
            0.1,
        )


def growth(folder: Path) -> None:
    """Ce que coûtent dix fois plus de départs, de pas ou de lignes."""

    def starts(n: int, n_steps: int = 500) -> Callable:
        return partial(descend, rng.uniform(-5, 5, (2, n)), np.full(n_steps, 0.1))

    def grade_file(n: int) -> Callable:
        rows = [
            f"e{i};{a:.2f};{b:.2f};{i % 2}"
            for i, (a, b) in enumerate(20 * rng.random((n, 2)))
        ]
        (folder / f"{n}.csv").write_text("\n".join(["nom;a;b;c", *rows]))
        return partial(
            read_grades, folder / f"{n}.csv", columns=["a", "b"], outcome="c"
        )

    for name, make, size in [
        ("départs", starts, 3000),
        ("pas", partial(starts, 3000), 200),
        (
            "lignes de SGD (données : 48 → 480 Mo)",
            lambda n: partial(epochs, *dataset(n)),
            100_000,
        ),
        ("lignes de read_grades", grade_file, 10_000),
    ]:
        times, peaks = [], []
        for work in (make(size), make(10 * size)):
            times.append(seconds(work, 3))
            tracemalloc.start()
            work()
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.2g}")
            tracemalloc.stop()
        ratio = times[1] / times[0]
        print(f"10 fois plus de {name} : {times[0]:.2g} s × {ratio:.1f}", end=", ")
        print(f"{' → '.join(peaks)} Mo")


if __name__ == "__main__":
    print(f"{os.cpu_count()} cœurs\n| travail | nous | temps du pair / le nôtre |")
    races()
    with TemporaryDirectory() as scratch:
        growth(Path(scratch))
        interfaces.report(Path(scratch) / "tp", seconds)
        interfaces.beside_release(Path(scratch) / "4.0.0", seconds)
