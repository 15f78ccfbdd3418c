"""Les contrôles et les statuts qui décorent les boucles de helpers.py."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray
Pair = tuple[Array, Array]
BLOW_UP = 1e6  # ce qui a été multiplié par plus que cela a explosé
NEGLIGIBLE = 1e-8  # des observations qui pèsent moins à elles toutes ne fixent pas θ


# Statuts


class Run:
    """Un résultat se déballe et s'indexe comme le couple que renvoie sa boucle."""

    def pair(self) -> Pair:
        raise NotImplementedError

    def __getitem__(self, index: Any) -> Any:
        return self.pair()[index]

    def __iter__(self) -> Iterator[Array]:
        return iter(self.pair())

    def __len__(self) -> int:
        return 2


@dataclass
class Descent(Run):
    """Résultat d'une descente, à déballer ainsi : `iterates, values = ...`."""

    status: str  # "converged", "diverged", ou à défaut "maxiter"
    n_steps: int
    iterates: Array = field(repr=False)
    values: Array = field(repr=False)

    def pair(self) -> Pair:
        return self.iterates, self.values


def with_status(loop: Callable) -> Callable[..., Descent]:
    """Décorateur des boucles `loop(f, grad, départ, pas, ..., eps)`."""

    @wraps(loop)
    @np.errstate(all="ignore")  # un dépassement de capacité se lit dans le statut
    def wrapper(*args: Any, **kwargs: Any) -> Descent:
        (f, grad, start, steps), options = split_call(loop, args, kwargs, 4)
        require_options(options, "eps")
        start = finite("le départ", start)
        grad = shaped(grad, start)
        if "data" in options:
            options |= checked_batches(**options)
        data = options.get("data", ())
        first_value = finite("f, au départ ou dans ses données,", f(start, *data))
        require(first_value.size == 1, "f doit rendre un seul nombre (voir end_points)")

        result = loop(f, grad, start, step_sizes(steps), **options)

        iterates, values, overflowed = finite_part(*result)
        values = values.ravel()
        slope = np.linalg.norm(grad(iterates[-1], *data))
        if not overflowed and slope <= options["eps"]:
            status = "converged"
        elif overflowed or values[-1] > BLOW_UP * (1 + abs(values[0])):
            status = "diverged"
        else:
            status = "maxiter"
        return Descent(status, len(iterates) - 1, iterates, values)

    return wrapper


@dataclass
class Minimax(Run):
    """Résultat d'une descente-montée, à déballer ainsi : `xs, ys = ...`."""

    status: str
    xs: Array = field(repr=False)
    ys: Array = field(repr=False)

    def pair(self) -> Pair:
        return self.xs, self.ys


def projected_move(point: Array, step: Array, project: Callable) -> float:
    """‖project(point + step) − point‖, sans qu'un arrondi efface un pas minuscule."""
    target = point + step
    return float(np.linalg.norm(project(target) - target + step))


def with_minimax_status(loop: Callable) -> Callable[..., Minimax]:
    """Décorateur des boucles `loop(grad_x, grad_y, x, y, pas, ...)`."""

    @wraps(loop)
    @np.errstate(all="ignore")
    def wrapper(*args: Any, **kwargs: Any) -> Minimax:
        (grad_x, grad_y, x, y, lr), options = split_call(loop, args, kwargs, 5)
        require_options(options, "project", "maxiter", "eps")
        x, y = finite("le départ en x", x), finite("le départ en y", y)
        grad_x, grad_y = shaped(grad_x, x), shaped(grad_y, y)
        require(0 < lr < np.inf, f"le pas vaut {lr} : il doit être strictement positif")

        xs, ys, overflowed = finite_part(*loop(grad_x, grad_y, x, y, lr, **options))

        # S'arrêter ne prouve rien si le pas est minuscule : on mesure un pas de plus.
        x, y, eps = xs[-1], ys[-1], options["eps"]
        x_move = projected_move(x, -lr * grad_x(x, y), options["project"])
        y_move = projected_move(y, lr * grad_y(x, y), options["project"])
        move = np.maximum(x_move, y_move)
        stopped = len(xs) <= options["maxiter"] or move <= eps
        size = 1 + max(abs(xs[:2]).max(), abs(ys[:2]).max())
        if not overflowed and stopped and move <= eps * min(10, 1e4 * lr):
            return Minimax("converged", xs, ys)
        exploded = overflowed or not move <= BLOW_UP * size
        return Minimax("diverged" if exploded else "maxiter", xs, ys)

    return wrapper


# Contrôles


def require(condition: Any, message: str) -> None:
    """Refuse une entrée qui donnerait en silence un résultat faux."""
    if not condition:
        raise ValueError(message)


def finite(name: str, numbers: ArrayLike) -> Array:
    """Un tableau de flottants, sans NaN ni infini."""
    array = np.asarray(numbers, dtype=float)
    require(np.isfinite(array).all(), f"{name} contient un NaN ou un infini")
    return array


def step_sizes(steps: ArrayLike) -> Array:
    """Une liste de pas finis et positifs ou nuls."""
    steps = finite("un pas", steps)
    require(steps.ndim, "il faut un pas par itération : [0.01] * 500, par exemple")
    require(np.all(steps >= 0), "un pas est négatif")
    return steps


def shaped(grad: Callable, point: Array) -> Callable:
    """`grad`, dont on s'assure qu'il renvoie un tableau de la forme de `point`."""

    def wrapper(*args: Array) -> Array:
        g = np.asarray(grad(*args), dtype=float)
        if g.shape != point.shape:
            raise ValueError(f"gradient de forme {g.shape}, au lieu de {point.shape}")
        return g

    return wrapper


def split_call(loop: Callable, args: tuple, kwargs: dict, n: int) -> tuple[list, dict]:
    """Les n premiers arguments d'un appel, quel que soit leur nom, puis les autres."""
    call = signature(loop).bind(*args, **kwargs)
    call.apply_defaults()
    arguments = list(call.arguments.items())
    return [value for _, value in arguments[:n]], dict(arguments[n:])


def require_options(options: dict, *names: str) -> None:
    """Le statut dépend de ces paramètres : une boucle ne peut pas les renommer."""
    for name in names:
        require(name in options, f"la boucle doit garder un paramètre nommé {name}")


def as_rows(array: Any) -> Any:
    """Un tableau où `take` lit vite des lignes. Un objet pandas garde ses colonnes."""
    if hasattr(array, "reset_index"):  # les lignes s'apparient par leur rang
        return array.reset_index(drop=True)
    return np.ascontiguousarray(array)


def checked_batches(data: tuple, n_batches: int, rng: Any, **_: Any) -> dict:
    """Les trois options d'une méthode stochastique, contrôlées."""
    require(isinstance(data, tuple | list), "data doit être un tuple de tableaux")
    data = tuple(map(as_rows, data))
    n = len(data[0])
    require(all(len(a) == n for a in data), "data : tableaux de longueurs différentes")
    require(n_batches in range(1, n + 1), f"n_batches doit être un entier de 1 à {n}")
    if isinstance(rng, int | np.integer):
        rng = np.random.default_rng(rng)
    return {"data": data, "n_batches": n_batches, "rng": rng}


def finite_part(first: ArrayLike, second: ArrayLike) -> tuple[Array, Array, bool]:
    """Deux suites, coupées avant le premier NaN ou infini, et s'il y en avait un."""
    first, second = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    table = np.hstack([first.reshape(len(first), -1), second.reshape(len(second), -1)])
    is_finite = np.isfinite(table).all(axis=1)
    end = len(table) if is_finite.all() else is_finite.argmin()
    return first[:end], second[:end], not is_finite.all()


def as_data(X: ArrayLike, y: ArrayLike) -> Pair:
    """Une matrice, et une étiquette 0 ou 1 pour chacune de ses lignes."""
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    require(X.ndim == 2, "X doit être une matrice, d'une ligne par observation")
    require(y.shape == (len(X),), "y doit avoir une étiquette par ligne de X")
    require((y * y == y).all(), "y ne doit contenir que des 0 et des 1")
    return X, y


def with_checked_data(function: Callable) -> Callable:
    """Décorateur des fonctions logistiques ; un θ de forme (d, n) vaut n points."""

    @wraps(function)
    def wrapper(theta: Array, X: Array, y: Array, ridge: float = 0.0) -> Any:
        theta = np.asarray(theta, dtype=float)
        X, y = as_data(X, y)
        if theta.ndim > 1:
            return np.apply_along_axis(wrapper, 0, theta, X, y, ridge)
        result = function(theta, X, y, ridge)
        if not np.isfinite(result).all():  # on ne relit X que s'il est suspect
            finite("X", X)
        return result

    return wrapper


class SeparableError(ValueError):
    """Le maximum de vraisemblance n'existe pas : un hyperplan sépare les classes."""


def require_maximum(X: Array, p: Array) -> None:
    """Refuse un ajustement sans pénalité, de probabilités p, qui part à l'infini.

    Si un hyperplan sépare les classes, même avec des ex æquo, seules les observations
    situées sur lui gardent du poids : il leur manque une dimension pour fixer θ.
    """
    weights = p * (1 - p) / len(p)
    lightest_first = np.argsort(weights)
    kept = lightest_first[weights[lightest_first].cumsum() > NEGLIGIBLE]
    if len(kept) < len(X) and dimension(X[kept]) < dimension(X):
        raise SeparableError("classes séparables : il faut ridge > 0")


def dimension(X: Array) -> int:
    """Dimension de l'espace affine qu'engendrent les lignes de X ; −1 s'il est vide."""
    if not len(X):
        return -1
    spread = X - X[0]
    sizes = np.abs(spread).max(axis=0)
    return int(np.linalg.matrix_rank(spread / np.where(sizes, sizes, 1), tol=1e-8))
