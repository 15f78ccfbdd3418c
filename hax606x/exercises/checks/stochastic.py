"""Les tests des descentes par blocs, qui reprennent ceux des autres descentes."""

from typing import Any

import numpy as np

from hax606x.exercises.checks.descents import (
    _check_integer_start,
    _check_path,
    _check_plain_formulas,
    _check_stop,
    _check_threshold,
    _descend,
)
from hax606x.exercises.toolkit import FunctionCheck


def _in_blocks(n_batches: int, n_rows: int = 42) -> dict:
    """Des observations que l'on reconnaît à leur numéro y."""
    y = np.arange(n_rows)
    return {"data": (np.column_stack([y + 0.5, -y]), y), "n_batches": n_batches}


def _blocks_used(test: FunctionCheck, n_batches: int, seed: int) -> list:
    """Les numéros des lignes de chaque bloc, pendant deux époques.

    La ligne i ne déplace que la coordonnée i. Chaque déplacement révèle donc son
    bloc, que le gradient en soit demandé d'un coup ou ligne par ligne.
    """
    visited = []

    def f(x: Any, X: Any, y: Any) -> float:
        return 0.0

    def grad(x: Any, X: Any, y: Any) -> np.ndarray:
        test.require(
            np.ndim(y),
            "grad attend un bloc de lignes ; pour la seule ligne i, passez-lui "
            "array[i : i + 1], et non array[i]",
        )
        test.require(
            len(y),
            "grad reçoit un bloc vide ; partagez les len(data[0]) lignes par "
            "np.array_split",
        )
        test.require(
            test.matches(test.array(X, "bloc"), np.c_[np.add(y, 0.5), np.negative(y)]),
            "un bloc doit prendre les mêmes lignes dans tous les tableaux de data",
        )
        visited.append(np.array(x))
        return np.eye(41)[y].mean(axis=0)

    options = _in_blocks(n_batches, n_rows=41) | {"rng": np.random.default_rng(seed)}
    iterates, _ = _descend(test, f, grad, np.zeros(41), [0.11, 0.07], **options)
    moves = np.diff([*visited, iterates[-1]], axis=0)
    return [np.flatnonzero(move).tolist() for move in moves if move.any()]


def _check_epochs(test: FunctionCheck) -> None:
    """Chaque époque parcourt une nouvelle partition aléatoire des lignes."""
    for n_batches in (3, 4, 12, 41, 1):
        blocks = _blocks_used(test, n_batches, seed=5)
        sizes = [len(block) for block in blocks]
        if n_batches == 3:
            test.require(blocks, "l'itéré ne bouge pas")
            test.require(
                min(sizes) < 41,
                "les pas ne se font pas sur un bloc, mais sur tout data",
            )
            test.require(
                len(blocks) < 26 or sizes[0] != n_batches,
                "n_batches est le nombre des blocs, et non leur taille",
            )
        test.require(
            len(blocks) == 2 * n_batches,
            f"{len(blocks)} pas en deux époques, au lieu de {2 * n_batches} ; "
            "np.array_split fait toujours n_batches blocs",
        )
        epochs = blocks[:n_batches], blocks[n_batches:]
        for epoch in epochs:
            test.require(
                sorted(np.concatenate(epoch)) == list(range(41)),
                "chaque ligne doit servir une fois, et une seule, par époque",
            )
        test.require(
            n_batches in (1, 41) or sorted(epochs[0]) != sorted(epochs[1]),
            "les blocs sont les mêmes à chaque époque ; tirez-les de nouveau",
        )
    first, again, other = (_blocks_used(test, 4, seed) for seed in (5, 5, 6))
    test.require(first == again != other, "le hasard doit venir de rng")


def _check_lazy_stop(test: FunctionCheck, n_epochs: int, **options: Any) -> None:
    """Le gradient complet peut n'être testé que lorsque l'itéré ne bouge plus."""
    # Avec ce pas, l'itéré ne bouge pas. Trois blocs sur quatre ont un gradient nul.
    data = np.zeros((4, 2)), np.array([0, 0, 4, 0])
    _check_threshold(test, 3, 1e-30, data=data, n_batches=4)
    _check_stop(test, 3, range(n_epochs, 150), eps=0.003, **options, **_in_blocks(3))


def _check_as_in_tasks(test: FunctionCheck) -> None:
    """Avec un seul tableau de données, et depuis les départs du sujet."""
    test.advice["not enough values to unpack|tuple index out of range"] = (
        "data peut ne contenir qu'un tableau ; faites vos blocs par "
        "[array[block] for array in data], et passez-les à grad avec *"
    )
    sample = np.linspace(-1, 1, 10)
    _check_integer_start(test, data=(np.column_stack([sample, sample]),), n_batches=3)
    _check_plain_formulas(test, from_5=True, data=(sample,), n_batches=3)


def check_sgd(test: FunctionCheck) -> None:
    _check_epochs(test)
    moved = [
        [1.387144, 0.44229, 2.192956],
        [1.177662, 0.537634, 1.940046],
        [0.828435, 0.59866, 1.41716],
    ]
    mistakes = {
        "grad fait déjà la moyenne sur le bloc ; ne divisez pas par sa taille": [
            [1.85757, -0.130461, 2.660648],
            [1.831346, -0.089611, 2.636019],
            [1.762484, 0.011674, 2.570421],
        ],
        "c'est la somme sur le bloc, et non la moyenne": [
            [-1.408246, 91.980255, 0.573777],
            [0.703382, -1846.428826, 0.599736],
            [-1.489618, 1395542.046, 0.600379],
        ],
    }
    _check_path(test, moved, mistakes, **_in_blocks(3))
    _check_lazy_stop(test, 23)
    _check_as_in_tasks(test)


def check_rmsprop(test: FunctionCheck) -> None:
    _check_epochs(test)
    first = [1.468254, 0.229008, 2.261905]
    moved = [first, [1.284036, 0.381534, 2.061745], [0.8963, 0.588008, 1.590083]]
    usual = [
        [1.183998, 0.434001, 1.942487],
        [0.980156, 0.535726, 1.680884],
        [0.685513, 0.599809, 1.179565],
    ]
    mistakes = {
        "l'ordre du sujet ne peut pas être suivi à la lettre ; mettez à jour la "
        "moyenne des carrés avant de faire le pas": [
            [1.23416, 0.57169, 2.024445],
            [1.078702, 0.587963, 1.835055],
            [0.775085, 0.600002, 1.404903],
        ],
        "smoothing va sous la racine": [
            [1.502852, 0.201961, 2.298191],
            [1.330415, 0.350173, 2.112836],
            [0.956558, 0.574287, 1.672017],
        ],
        "smoothing manque sous la racine ; eps ne sert qu'à l'arrêt": [
            [1.437029, 0.240481, 2.22541],
            [1.243821, 0.395484, 2.014733],
            [0.839525, 0.59464, 1.517555],
        ],
        "1e-4 est ajouté hors de la racine ; mettez smoothing dessous": [
            [1.437067, 0.24046, 2.225454],
            [1.243872, 0.395459, 2.014791],
            [0.839591, 0.594633, 1.517646],
        ],
        "la moyenne des carrés ne doit pas repartir de zéro à chaque époque": [
            first,
            [1.211979, 0.466341, 1.992387],
            [0.723027, 0.609039, 1.345776],
        ],
        "chaque coordonnée a sa propre moyenne des carrés": [
            [1.674464, 0.137846, 2.48619],
            [1.562778, 0.260284, 2.3724],
            [1.280163, 0.481969, 2.060439],
        ],
        "decay et smoothing ne changent pas le résultat": usual,
    }
    _check_path(test, moved, mistakes, decay=0.7, smoothing=0.2, **_in_blocks(3))
    _check_path(test, usual, {}, **_in_blocks(3))
    _check_lazy_stop(test, 14, decay=0.7, smoothing=0.2)
    _check_as_in_tasks(test)
