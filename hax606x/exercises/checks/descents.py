"""Les tests des descentes, toutes essayées sur la même cuvette."""

from typing import Any

import numpy as np

from hax606x.exercises.toolkit import TRUNCATED, UNTRIMMED, FunctionCheck


def _bowl(x: Any, *data: Any) -> Any:
    """Une forme quadratique centrée en 0.6, plus le nombre de lignes reçues."""
    n_rows = np.sum([len(y) for y in data[1:]])
    return np.dot([0.7, 1.9, 0.4][: len(x)], (np.array(x) - 0.6) ** 2) + n_rows


def _bowl_grad(x: Any, *data: Any) -> np.ndarray:
    return np.array([1.4, 3.8, 0.8][: len(x)]) * (np.array(x) - 0.6)


def _descend(
    test: FunctionCheck, *args: Any, **options: Any
) -> tuple[np.ndarray, np.ndarray]:
    """Les itérés et les valeurs de f. Chaque appel repart du même hasard."""
    if "data" in options:
        options.setdefault("rng", np.random.default_rng(5))
    result = test.call(*args, **options)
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
    arguments = _bowl, _bowl_grad, np.array(start), [0.11, 0.07, 0.19]
    iterates, values = _descend(test, *arguments, **options)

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


def _check_threshold(test: FunctionCheck, size: int, lr: float, **options: Any) -> None:
    """Un plan, dont la pente est juste au-dessus puis juste au-dessous de eps."""
    direction = np.array([0.6, -0.8] if size == 2 else [0.48, -0.6, 0.64])
    start = np.array([-0.7, 3.1, 1.2][:size])
    slope = 0.0206
    visited = []

    def f(x: Any, *data: Any) -> Any:
        return np.dot(slope * direction, x)

    def grad(x: Any, *batch: Any) -> np.ndarray:
        visited.append(x)
        _, weights = batch if "data" in options else (None, 1)
        return np.mean(weights) * slope * direction

    def n_steps() -> int:
        visited.clear()
        test.context = f", où le gradient complet a partout la norme {slope}"
        iterates, values = _descend(
            test, f, grad, start, [lr] * 30, eps=0.02, **options
        )
        test.require(len(iterates) - 1 <= len(visited), UNTRIMMED)
        test.equal("départ", iterates[:1], [start])
        test.equal("valeurs de f", values, f(iterates.T))
        return len(iterates) - 1

    test.require(n_steps() == 30, "il faut faire les 30 pas, car ‖gradient‖ > eps")
    slope = 0.0194
    test.require(n_steps() <= 1, "elle continue alors que ‖gradient‖ ≤ eps")


def _check_stop(test: FunctionCheck, size: int, counts: range, **options: Any) -> None:
    """Une descente qui converge doit faire l'un des nombres de pas de `counts`."""
    test.context = ""
    start = np.array([1.9, -0.2, 2.7][:size])
    steps = [0.11] * 150
    iterates, values = _descend(test, _bowl, _bowl_grad, start, steps, **options)
    test.require(
        len(iterates) - 1 in counts,
        f"arrêt après {len(iterates) - 1} itérations, au lieu de {counts[0]}",
    )
    test.equal("valeurs de f", values, _bowl(iterates.T, *options.get("data", ())))


def _check_integer_start(test: FunctionCheck, **options: Any) -> None:
    """Depuis (−1, 1), des entiers doivent donner la même chose que des flottants."""
    test.context = ""
    steps = np.array([0.11, 0.07, 0.19])  # un tableau, comme en donne une stratégie

    def run(start: Any) -> tuple[np.ndarray, np.ndarray]:
        return _descend(test, _bowl, _bowl_grad, start, steps, **options)

    expected_iterates, expected_values = run(np.array([-1.0, 1.0]))
    test.context = ", dont le départ est fait d'entiers, comme ceux du sujet"
    for start in (-1, 1), np.array([-1, 1]):
        iterates, values = run(start)
        test.require(np.any(iterates % 1) and np.any(values % 1), TRUNCATED)
        test.equal("itérés", iterates, expected_iterates)
        test.equal("valeurs de f", values, expected_values)


def _check_long_run(test: FunctionCheck) -> None:
    """Sans test d'arrêt, et hors du carré des tracés, dont les itérés sortiront."""
    test.context = ""
    steps = [0.001] * 2000
    iterates, _ = _descend(test, _bowl, _bowl_grad, (-7, 9), steps, eps=0)
    test.require(len(iterates) == 2001, f"{len(iterates) - 1} pas, au lieu de 2000")
    clipped = {"les itérés peuvent sortir du carré": [-5.12, 5.12]}
    test.equal("premier itéré", iterates[1], [-6.98936, 8.96808], clipped)


def _check_plain_formulas(test: FunctionCheck, from_5: bool, **options: Any) -> None:
    """Avec f et grad écrits comme ceux du TP, qui calculent sur un seul tableau."""

    def f(theta: Any, *data: Any) -> Any:
        return np.sum(test.array(theta, "le point que reçoit f") ** 2)

    def parabola(theta: Any, *data: Any) -> Any:
        return 1 + theta**2

    def grad(theta: Any, *data: Any) -> Any:
        return 2 * test.array(theta, "le point que reçoit grad")

    test.context = ", où f reçoit un seul point à la fois"
    steps = [0.01] * 3
    path, values = _descend(test, f, grad, np.array([5.0, 2.0]), steps, **options)
    test.equal("valeurs de f", values, np.sum(path**2, axis=1))
    if not from_5:
        return
    test.context = (
        ", comme à la question 2, où le départ est un simple nombre ; "
        "np.array(x_init, dtype=float, ndmin=1) en fait un vecteur"
    )
    test.advice["element with a sequence|arrays can be converted|format string"] = (
        "f renvoie ici un tableau d'un seul nombre ; np.sum(f(x)) donne ce nombre"
    )
    iterates, values = _descend(test, parabola, grad, 5, steps, **options)
    test.equal("itérés", iterates.ravel(), path[:, 0])
    test.equal("valeurs de f", values.ravel(), parabola(path[:, 0]))


def _check_divergence(test: FunctionCheck) -> None:
    """Sur Beale, certains départs débordent : la fonction doit quand même finir."""
    test.context = ", qui diverge, comme le feront certains de vos essais sur Beale"
    test.advice["must not contain infs"] = "prenez np.linalg.norm, qui accepte l'infini"
    test.call(_bowl, _bowl_grad, np.array([5.0, 2.0]), [1e200] * 4)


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
    _check_threshold(test, size, 0.03)
    _check_stop(test, size, range(n_steps, n_steps + 1), eps=0.003)


def check_gradient_descent(test: FunctionCheck) -> None:
    _check_plain_descent(test, size=2, n_steps=39)
    _check_integer_start(test)
    _check_long_run(test)


def check_descent_in_any_dimension(test: FunctionCheck) -> None:
    check_gradient_descent(test)
    _check_plain_descent(test, size=3, n_steps=69)
    _check_plain_formulas(test, from_5=True)
    _check_divergence(test)


def check_nesterov(test: FunctionCheck) -> None:
    first = [1.6998, 0.1344, 2.5152]
    moved = [first, [1.483671, 0.405519, 2.303278], [1.153432, 0.591157, 1.936554]]
    heavy = [first, [1.4719, 0.45889, 2.297069], [1.103234, 0.755465, 1.908236]]
    usual = [first, [1.429497, 0.479154, 2.250943], [1.030289, 0.652662, 1.798318]]
    mistakes = {
        "le gradient est pris à l'itéré, et non au point anticipé": heavy,
        "le résultat est celui de momentum = 0.9, quel que soit momentum": usual,
        "c'est la forme de torch, dont les itérés sont les points anticipés ; "
        "suivez celle de l'énoncé": [
            [1.57968, 0.33504, 2.40432],
            [1.380202, 0.524415, 2.200317],
            [0.879641, 0.805361, 1.64344],
        ],
        "ces itérés sont les points anticipés, et non les θ de l'énoncé": [
            [1.57968, 0.33504, 2.40432],
            [1.353994, 0.568191, 2.176125],
            [0.955288, 0.70254, 1.716519],
        ],
        "le pas doit entrer dans la vitesse, et non la multiplier après coup": [
            first,
            [1.523071, 0.351967, 2.34134],
            [1.066277, 0.629549, 1.836551],
        ],
        "le pas doit entrer dans la vitesse, qui sert aussi au point anticipé": [
            first,
            [1.622596, -0.099254, 2.393837],
            [1.400878, 1.471071, 2.081644],
        ],
    }
    _check_path(test, moved, mistakes, momentum=0.6)
    _check_path(test, usual, {})
    _check_threshold(test, 3, 0.03)
    # Le test peut porter sur le gradient au point anticipé, avant ou après le pas.
    _check_stop(test, 3, range(47, 49), momentum=0.3, eps=0.003)
    _check_integer_start(test)
    _check_long_run(test)
    _check_plain_formulas(test, from_5=False)
    _check_divergence(test)
