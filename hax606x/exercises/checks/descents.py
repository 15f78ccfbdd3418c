"""Les tests des descentes, toutes essayées sur la même cuvette."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hax606x.exercises.toolkit import FunctionCheck


def _bowl(x: Any, *data: Any) -> Any:
    """0.7 x₀² + 1.9 x₁² + 0.4 x₂², plus le nombre de lignes reçues."""
    n_rows = len(data[0]) if data else 0
    return np.dot([0.7, 1.9, 0.4][: len(x)], np.square(x)) + n_rows


def _bowl_grad(x: Any, *data: Any) -> np.ndarray:
    return np.array([1.4, 3.8, 0.8][: len(x)]) * np.array(x)


def _descend(
    test: FunctionCheck, grad: Callable, size: int, steps: Any, **options: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Les itérés et les valeurs d'une descente en dimension `size`."""
    start = np.array([1.3, -0.8, 2.1][:size])
    result = test.call(_bowl, grad, start, steps, **options)
    return test.sequences(result, "les itérés puis leurs images par f")


def _check_path(
    test: FunctionCheck, moved: Any, mistakes: dict, **options: Any
) -> None:
    """Compare trois itérés à `moved`, puis leurs images par f."""
    size = len(moved[0])
    start = [1.3, -0.8, 2.1][:size]
    terms = ["0.7 x[0]²", "1.9 x[1]²", "0.4 x[2]²"][:size]
    test.context = f", où bowl(x) = {' + '.join(terms)}"
    if "data" in options:
        test.context += " + le nombre de lignes reçues"
    iterates, values = _descend(test, _bowl_grad, size, [0.11, 0.07, 0.19], **options)

    expected = np.array([start, *moved])
    mistakes = {hint: [start, *wrong] for hint, wrong in mistakes.items()}
    mistakes["le départ manque dans les itérés"] = moved
    shared = "un même tableau, modifié sur place, est rangé plusieurs fois"
    mistakes[f"{shared} ; copiez-le"] = [moved[-1]] * 4
    mistakes[f"{shared} après le départ ; copiez-le"] = [start] + [moved[-1]] * 3
    test.require(
        not test.matches(values, expected), "renvoyez les itérés d'abord, puis f"
    )
    test.equal("itérés", iterates, expected, mistakes)
    test.equal("valeurs de f", values, _bowl(expected.T, *options.get("data", ())))


def _check_threshold(test: FunctionCheck, size: int, **options: Any) -> None:
    """Un gradient constant, juste au-dessus puis juste au-dessous de eps."""
    direction = np.array([0.6, -0.8] if size == 2 else [0.48, -0.6, 0.64])
    for ratio in (1.03, 0.97):

        def grad(x: Any, *batch: Any, norm: float = ratio * 0.02) -> np.ndarray:
            is_block = batch and len(batch[0]) < len(options["data"][0])
            # Sur un bloc, le gradient est de l'autre côté du seuil.
            return direction * (0.04 - norm if is_block else norm)

        test.context = f", où le gradient complet a toujours la norme {ratio * 0.02:g}"
        iterates, _ = _descend(test, grad, size, [0.03] * 6, eps=0.02, **options)
        if ratio > 1:
            test.require(len(iterates) == 7, "elle s'arrête alors que ‖gradient‖ > eps")
        else:
            test.require(len(iterates) <= 2, "elle continue alors que ‖gradient‖ ≤ eps")


def _check_stop(test: FunctionCheck, size: int, counts: tuple, **options: Any) -> None:
    """Une descente qui converge doit faire l'un des nombres de pas de `counts`."""
    test.context = ""
    iterates, values = _descend(test, _bowl_grad, size, [0.11] * 99, **options)
    test.require(
        len(iterates) - 1 in counts,
        f"arrêt après {len(iterates) - 1} itérations, au lieu de {counts[0]}",
    )
    test.equal("valeurs de f", values, _bowl(iterates.T, *options.get("data", ())))


def _check_plain_descent(test: FunctionCheck, size: int, n_steps: int) -> None:
    moved = [
        [1.0998, -0.4656, 1.9152],
        [0.99202, -0.34175, 1.807949],
        [0.728142, -0.095007, 1.533141],
    ]
    climbed = [
        [1.5002, -1.1344, 2.2848],
        [1.64722, -1.43615, 2.412749],
        [2.08538, -2.473051, 2.779487],
    ]
    mistakes = {"un signe est faux, et f monte": np.array(climbed)[:, :size]}
    _check_path(test, np.array(moved)[:, :size], mistakes)
    _check_threshold(test, size)
    _check_stop(test, size, (n_steps,), eps=0.003)


def check_gradient_descent(test: FunctionCheck) -> None:
    _check_plain_descent(test, size=2, n_steps=39)


def check_gradient_descent_in_any_dimension(test: FunctionCheck) -> None:
    _check_plain_descent(test, size=2, n_steps=39)
    _check_plain_descent(test, size=3, n_steps=69)


def check_nesterov(test: FunctionCheck) -> None:
    first = [1.0998, -0.4656, 1.9152]
    moved = [first, [0.883671, -0.194481, 1.703278], [0.553432, -0.008843, 1.336554]]
    heavy = [first, [0.8719, -0.14111, 1.697069], [0.503234, 0.155465, 1.308236]]
    usual = [first, [0.829497, -0.120846, 1.650943], [0.430289, 0.052662, 1.198318]]
    mistakes = {
        "le gradient est pris à l'itéré, et non au point anticipé": heavy,
        "le résultat est celui de momentum = 0.9, quel que soit momentum": usual,
    }
    _check_path(test, moved, mistakes, momentum=0.6)
    _check_path(test, usual, {})
    _check_threshold(test, 3)
    # Le test peut porter sur le gradient au point anticipé, avant ou après le pas.
    _check_stop(test, 3, (47, 48), momentum=0.3, eps=0.003)


def _batch_options(n_batches: int, seed: int = 5) -> dict:
    """41 observations, que l'on reconnaît à leur numéro y."""
    y = np.arange(41.0)
    data = np.column_stack([y + 0.5, -y]), y
    return {"data": data, "n_batches": n_batches, "rng": np.random.default_rng(seed)}


def _blocks_seen(test: FunctionCheck, n_batches: int, seed: int) -> Any:
    """Les numéros des lignes de chaque bloc, pendant deux époques."""
    blocks: Any = []

    def grad(x: Any, X: Any, y: Any) -> np.ndarray:
        test.require(
            test.matches(X, np.column_stack([np.add(y, 0.5), np.negative(y)])),
            "un bloc doit prendre les mêmes lignes dans tous les tableaux de data",
        )
        block = sorted(np.ravel(y))
        if len(block) < 41 and [block] != blocks[-1:]:
            blocks.append(block)
        return _bowl_grad(x)

    _descend(test, grad, 3, [0.11, 0.07], **_batch_options(n_batches, seed))
    return blocks


def _check_epochs(test: FunctionCheck) -> None:
    """Chaque époque parcourt une nouvelle partition aléatoire des lignes."""
    for n_batches in (3, 4):
        blocks = _blocks_seen(test, n_batches, seed=5)
        test.require(blocks, "grad ne reçoit jamais un bloc, mais toutes les lignes")
        test.require(
            len(blocks) < 4 * n_batches or len(blocks[0]) != n_batches,
            "n_batches est le nombre des blocs, et non leur taille",
        )
        test.require(
            len(blocks) == 2 * n_batches,
            f"{len(blocks)} blocs en deux époques, au lieu de {2 * n_batches}",
        )
        epochs = blocks[:n_batches], blocks[n_batches:]
        for epoch in epochs:
            test.require(
                test.matches(np.sort(np.concatenate(epoch)), np.arange(41)),
                "chaque ligne doit servir une fois, et une seule, par époque",
            )
        test.require(
            sorted(epochs[0]) != sorted(epochs[1]),
            "les blocs sont les mêmes à chaque époque ; tirez-les de nouveau",
        )
    is_repeatable = blocks == _blocks_seen(test, 4, seed=5)
    depends_on_seed = blocks != _blocks_seen(test, 4, seed=6)
    test.require(is_repeatable and depends_on_seed, "le hasard doit venir de rng")


def check_sgd(test: FunctionCheck) -> None:
    _check_epochs(test)
    moved = [
        [0.787144, -0.15771, 1.592956],
        [0.577662, -0.062366, 1.340046],
        [0.228435, -0.00134, 0.81716],
    ]
    _check_path(test, moved, {}, **_batch_options(3))
    _check_threshold(test, 3, **_batch_options(3))
    _check_stop(test, 3, (23, 24), eps=0.003, **_batch_options(3))


def check_rmsprop(test: FunctionCheck) -> None:
    _check_epochs(test)
    first = [0.868254, -0.370992, 1.661905]
    moved = [first, [0.684036, -0.218466, 1.461745], [0.2963, -0.011992, 0.990083]]
    usual = [
        [0.583998, -0.165999, 1.342487],
        [0.380156, -0.064274, 1.080884],
        [0.085513, -0.000191, 0.579565],
    ]
    mistakes = {
        "l'ordre du sujet ne peut pas être suivi à la lettre ; mettez à jour la "
        "moyenne des carrés avant de faire le pas": [
            [0.63416, -0.02831, 1.424445],
            [0.478702, -0.012037, 1.235055],
            [0.175085, 0.000002, 0.804903],
        ],
        "smoothing va sous la racine": [
            [0.902852, -0.398039, 1.698191],
            [0.730415, -0.249827, 1.512836],
            [0.356558, -0.025713, 1.072017],
        ],
        "la moyenne des carrés ne doit pas repartir de zéro à chaque époque": [
            first,
            [0.611979, -0.133659, 1.392387],
            [0.123027, 0.009039, 0.745776],
        ],
        "chaque coordonnée a sa propre moyenne des carrés": [
            [1.074464, -0.462154, 1.88619],
            [0.962778, -0.339716, 1.7724],
            [0.680163, -0.118031, 1.460439],
        ],
        "decay et smoothing ne changent pas le résultat": usual,
    }
    _check_path(test, moved, mistakes, decay=0.7, smoothing=0.2, **_batch_options(3))
    _check_path(test, usual, {}, **_batch_options(3))
    _check_threshold(test, 3, **_batch_options(3))
    options = {"decay": 0.7, "smoothing": 0.2, "eps": 0.003}
    _check_stop(test, 3, (14, 15), **options, **_batch_options(3))
