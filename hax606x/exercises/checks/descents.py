"""Les tests des descentes, toutes essayées sur la même cuvette."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hax606x.exercises.toolkit import FunctionCheck


def _bowl(x: Any, *data: Any) -> Any:
    """Une forme quadratique centrée en 0.6, plus le nombre de lignes reçues."""
    n_rows = np.sum([len(y) for y in data[1:]])
    return np.dot([0.7, 1.9, 0.4][: len(x)], (np.array(x) - 0.6) ** 2) + n_rows


def _bowl_grad(x: Any, *data: Any) -> np.ndarray:
    return np.array([1.4, 3.8, 0.8][: len(x)]) * (np.array(x) - 0.6)


def _descend(
    test: FunctionCheck, grad: Callable, size: int, steps: Any, **options: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Les itérés et les valeurs d'une descente sur la cuvette, en dimension `size`."""
    start = np.array([1.9, -0.2, 2.7][:size])
    result = test.call(_bowl, grad, start, steps, **options)
    return test.sequences(result, "les itérés puis leurs images par f")


def _check_path(
    test: FunctionCheck, moved: Any, mistakes: dict, **options: Any
) -> None:
    """Compare trois itérés à `moved`, puis leurs images par f."""
    size = len(moved[0])
    start = [1.9, -0.2, 2.7][:size]
    terms = [f"{w} (x[{j}] − 0.6)²" for j, w in enumerate([0.7, 1.9, 0.4][:size])]
    test.context = f", où bowl(x) = {' + '.join(terms)}"
    if "data" in options:
        test.context += " + len(y), pour data = (X, y)"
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
    """Un plan, dont la pente est juste au-dessus puis juste au-dessous de eps."""
    direction = np.array([0.6, -0.8] if size == 2 else [0.48, -0.6, 0.64])
    start = np.array([-0.7, 3.1, 1.2][:size])
    slope = 0.0206

    def f(x: Any, *data: Any) -> Any:
        return np.dot(slope * direction, x)

    def grad(x: Any, *batch: Any) -> np.ndarray:
        is_block = batch and len(batch[0]) < len(options["data"][0])
        # Sur un bloc, le gradient est de l'autre côté du seuil.
        return direction * (0.04 - slope if is_block else slope)

    def run() -> int:
        test.context = f", où le gradient complet a partout la norme {slope}"
        result = test.call(f, grad, start, [0.03] * 6, eps=0.02, **options)
        iterates, values = test.sequences(result, "les itérés puis leurs images par f")
        test.equal("départ", iterates[:1], [start])
        test.equal("valeurs de f", values, f(iterates.T))
        return len(iterates) - 1

    test.require(run() == 6, "il faut faire les 6 pas, puisque ‖gradient‖ > eps")
    slope = 0.0194
    test.require(run() <= 1, "elle continue alors que ‖gradient‖ ≤ eps")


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
        [1.6998, 0.1344, 2.5152],
        [1.59202, 0.25825, 2.407949],
        [1.328142, 0.504993, 2.133141],
    ]
    climbed = [
        [2.1002, -0.5344, 2.8848],
        [2.24722, -0.83615, 3.012749],
        [2.68538, -1.873051, 3.379487],
    ]
    mistakes = {"un signe est faux, et f monte": np.array(climbed)[:, :size]}
    _check_path(test, np.array(moved)[:, :size], mistakes)
    _check_threshold(test, size)
    _check_stop(test, size, (n_steps,), eps=0.003)


def check_gradient_descent(test: FunctionCheck) -> None:
    _check_plain_descent(test, size=2, n_steps=39)


def check_descent_in_any_dimension(test: FunctionCheck) -> None:
    _check_plain_descent(test, size=2, n_steps=39)
    _check_plain_descent(test, size=3, n_steps=69)


def check_nesterov(test: FunctionCheck) -> None:
    first = [1.6998, 0.1344, 2.5152]
    moved = [first, [1.483671, 0.405519, 2.303278], [1.153432, 0.591157, 1.936554]]
    heavy = [first, [1.4719, 0.45889, 2.297069], [1.103234, 0.755465, 1.908236]]
    usual = [first, [1.429497, 0.479154, 2.250943], [1.030289, 0.652662, 1.798318]]
    mistakes = {
        "le gradient est pris à l'itéré, et non au point anticipé": heavy,
        "le résultat est celui de momentum = 0.9, quel que soit momentum": usual,
    }
    _check_path(test, moved, mistakes, momentum=0.6)
    _check_path(test, usual, {})
    _check_threshold(test, 3)
    # Le test peut porter sur le gradient au point anticipé, avant ou après le pas.
    _check_stop(test, 3, (47, 48), momentum=0.3, eps=0.003)


def _batch_options(n_batches: int, seed: int = 5, n_rows: int = 41) -> dict:
    """Des observations que l'on reconnaît à leur numéro y."""
    y = np.arange(n_rows, dtype=float)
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
        [1.387144, 0.44229, 2.192956],
        [1.177662, 0.537634, 1.940046],
        [0.828435, 0.59866, 1.41716],
    ]
    _check_path(test, moved, {}, **_batch_options(3))
    _check_threshold(test, 3, **_batch_options(3))
    _check_stop(test, 3, (23, 24), eps=0.003, **_batch_options(3, n_rows=60))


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
    _check_path(test, moved, mistakes, decay=0.7, smoothing=0.2, **_batch_options(3))
    _check_path(test, usual, {}, **_batch_options(3))
    _check_threshold(test, 3, **_batch_options(3))
    options = {"decay": 0.7, "smoothing": 0.2, "eps": 0.003}
    _check_stop(test, 3, (14, 15), **options, **_batch_options(3, n_rows=60))
