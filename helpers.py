"""Objectifs, gradients et algorithmes des deux TP, écrits avec numpy seul.

Les coordonnées sont sur le premier axe (`x, y = point`) : un tableau (d, n) contient n points.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray
Function = Callable[..., Any]


def require(condition: Any, message: str) -> None:
    """Refuse une entrée absurde, en disant pourquoi."""
    if not condition:
        raise ValueError(message)


# Objectifs et gradients


def rastrigin(point: ArrayLike, A: float = 1.0) -> Array:
    """Fonction de Rastrigin au point (x, y)."""
    x, y = np.asarray(point, dtype=float)
    return 2 * A + x * x - A * np.cos(2 * np.pi * x) + y * y - A * np.cos(2 * np.pi * y)


def rastrigin_grad(point: ArrayLike, A: float = 1.0) -> Array:
    """Gradient de la fonction de Rastrigin : la même formule pour chaque coordonnée."""
    point = np.asarray(point, dtype=float)
    return 2 * point + 2 * np.pi * A * np.sin(2 * np.pi * point)


def beale(theta: ArrayLike) -> Array:
    """Fonction de Beale : la somme des carrés de trois résidus."""
    x, y = np.asarray(theta, dtype=float)
    return (1.5 - x + x * y) ** 2 + (2.25 - x + x * y * y) ** 2 + (2.625 - x + x * y * y * y) ** 2


def beale_grad(theta: ArrayLike) -> Array:
    """Gradient de la fonction de Beale."""
    x, y = np.asarray(theta, dtype=float)
    u1, u2, u3 = y - 1, y * y - 1, y * y * y - 1
    r1, r2, r3 = 1.5 + x * u1, 2.25 + x * u2, 2.625 + x * u3
    return 2 * np.array([r1 * u1 + r2 * u2 + r3 * u3, x * (r1 + y * (2 * r2 + 3 * y * r3))])


@np.errstate(over="ignore")  # exp(800) vaut inf et p vaut 0, ce qui est la bonne réponse
def probability(score: Array) -> Array:
    """Probabilité que y = 1, avec le signe du sujet : elle décroît avec le score."""
    return 1 / (1 + np.exp(score))


def logistic_loss(theta: ArrayLike, X: ArrayLike, y: ArrayLike, ridge: float = 0.0) -> Array:
    """Opposé de la log-vraisemblance moyenne, plus ridge/2 ‖θ[1:]‖² ; θ[0] est la constante."""
    theta, X, sign = np.asarray(theta), np.asarray(X), 2.0 * np.asarray(y) - 1
    require(sign.shape == X.shape[:1] and np.all(abs(sign) == 1), "y : un 0 ou un 1 par ligne de X")
    margins = sign * (theta[0] + X @ theta[1:]).T  # le score si y = 1, son opposé si y = 0
    losses = np.maximum(margins, 0) + np.log1p(np.exp(-abs(margins)))  # log(1 + eᵐ) sans déborder
    return losses.mean(axis=-1) + ridge / 2 * squared_norm(theta[1:])


def logistic_grad(theta: ArrayLike, X: ArrayLike, y: ArrayLike, ridge: float = 0.0) -> Array:
    """Gradient de `logistic_loss` : Xᵀ(y − p)/n, plus ridge·θ hors de la constante."""
    theta, X = np.asarray(theta), np.asarray(X)
    p = probability(theta[0] + X @ theta[1:])
    residuals = (y - p.T).T / len(X)  # les .T ne servent que pour plusieurs θ à la fois
    return np.concatenate([[residuals.sum(axis=0)], X.T @ residuals + ridge * theta[1:]])


def logistic_hessian(theta: Array, X: Array, ridge: float = 0.0) -> Array:
    """Hessienne de `logistic_loss` : la moyenne des p(1 − p)·x xᵀ, où x est précédé d'un 1."""
    p = probability(theta[0] + X @ theta[1:])
    weighted = np.column_stack([np.ones(len(X)), X]) * np.sqrt(p * (1 - p) / len(X))[:, None]
    return weighted.T @ weighted + np.diag([0.0] + [ridge] * X.shape[1])


# Ce que les descentes ont en commun


@dataclass
class Descent:
    """Résultat d'une descente, à déballer ainsi : `iterates, values = ...`."""

    iterates: Array  # le départ, puis un itéré par pas
    values: Array  # l'objectif en chaque itéré
    status: Any  # "converged", "maxiter" ou "diverged" (un tableau s'il y a plusieurs départs)
    n_steps: Any  # le nombre de pas effectués (de même)

    def __iter__(self) -> Iterator[Array]:
        return iter((self.iterates, self.values))


def squared_norm(g: ArrayLike) -> Array:
    """Carré de la norme d'un vecteur, ou de chaque colonne d'une matrice."""
    return np.add.reduce(np.square(g, dtype=float))


def check_descent(x_init: ArrayLike, lr_values: ArrayLike, eps: float) -> tuple[Array, Array]:
    """Vérifie les entrées d'une descente, et renvoie le départ et les pas en tableaux."""
    x, steps = np.array(x_init, dtype=float), np.asarray(lr_values, dtype=float)
    require(x.ndim <= 2 and np.isfinite(x).all(), "x_init doit être un point de départ fini")
    require(steps.ndim == 1, "lr_scheduler_values doit être une liste, avec un pas par itération")
    in_range = steps.min(initial=0) >= 0 and steps.max(initial=0) < np.inf
    require(in_range, "lr_scheduler_values contient un pas négatif, infini ou NaN")
    require(eps >= 0, "eps doit être positif ou nul")
    return x, steps


class History:
    """Note les itérés d'une descente, et le moment où chaque départ s'arrête."""

    def __init__(self, x: Array, g: ArrayLike, budget: int, keep_path: bool) -> None:
        require(np.shape(g) == x.shape, f"gradient de forme {np.shape(g)} au lieu de {x.shape}")
        self.iterates = deque([x], maxlen=None if keep_path else 1)
        self.scale = 1 + squared_norm(g)  # une explosion se juge par rapport au gradient initial
        self.limit = 1e50 * self.scale  # énorme, mais encore loin du dépassement de capacité
        self.active = np.arange(self.scale.size)  # numéros des départs encore en route
        self.n_steps, self.step, self.budget = np.full(self.scale.shape, budget), 0, budget

    def exploded(self, size: Array) -> Array:
        """Vrai là où `size` est démesuré, ou NaN."""
        return ~(size < self.limit)

    def remove(self, stop: Array, *arrays: Array) -> tuple[Array, ...]:
        """Retire de `arrays` les colonnes des départs qui s'arrêtent."""
        if stop.ndim == 0 or not stop.any():
            return arrays
        self.n_steps[self.active[stop]] = self.step
        self.active, self.limit = self.active[~stop], self.limit[~stop]
        return tuple(array.compress(~stop, axis=1) for array in arrays)

    def append(self, x: Array) -> None:
        """Note un itéré ; les départs arrêtés restent où ils sont."""
        if self.active.size < self.scale.size:
            x, moved = self.iterates[-1].copy(), x
            for row, values in zip(x, moved):  # ligne à ligne : numpy y est bien plus rapide
                row[self.active] = values
        self.iterates.append(x)
        self.step += 1

    def result(self, f: Function, g: ArrayLike, eps: float) -> Descent:
        """Dresse le bilan, d'après le gradient g au dernier itéré."""
        values = np.array([f(x) for x in self.iterates], dtype=float)
        require(values[0].size == self.scale.size, "f doit renvoyer une valeur par point")
        values, size = values.reshape(-1, *self.scale.shape), squared_norm(g)
        n_steps = np.minimum(self.n_steps, self.step)
        # Diverger, c'est être arrêté avant terme, ou finir sur un gradient multiplié par 1e6.
        healthy = (n_steps == self.budget) & (size < 1e12 * self.scale)
        cases = [~np.isfinite(values[-1]), size <= eps**2, healthy]
        status = np.select(cases, ["diverged", "converged", "maxiter"], "diverged")
        if status.ndim == 0:  # un seul départ
            return Descent(np.array(self.iterates), values, str(status), int(n_steps))
        return Descent(np.array(self.iterates), values, status, n_steps)


# Descentes


@np.errstate(all="ignore")  # une divergence se lit dans le statut
def gradient_descent(
    f: Function, grad: Function, x_init: ArrayLike, lr_scheduler_values: ArrayLike,
    *, eps: float = 1e-6, keep_path: bool = True,
) -> Descent:  # fmt: skip
    """Descente de gradient : une itération par pas de la liste `lr_scheduler_values`.

    Un `x_init` de forme (d, n) lance n départs à la fois, qui s'arrêtent chacun pour soi.
    Avec `keep_path=False`, seul le dernier itéré est gardé.
    """
    x, steps = check_descent(x_init, lr_scheduler_values, eps)
    history = History(x, grad(x), len(steps), keep_path)
    for lr in steps:
        g = np.asarray(grad(x))
        size = squared_norm(g)
        stop = (size <= eps**2) | history.exploded(lr * size)  # le test du sujet, et un garde-fou
        if stop.all():
            break
        x, g = history.remove(stop, x, g)  # sans effet s'il n'y a qu'un départ
        x = x - lr * g
        history.append(x)
    return history.result(f, grad(history.iterates[-1]), eps)


@np.errstate(all="ignore")
def nesterov(
    f: Function, grad: Function, x_init: ArrayLike, lr_scheduler_values: ArrayLike,
    *, momentum: float = 0.9, eps: float = 1e-6, keep_path: bool = True,
) -> Descent:  # fmt: skip
    """Descente accélérée de Nesterov : le gradient est pris là où l'élan va mener."""
    require(0 <= momentum < 1, "momentum doit être dans [0, 1[")
    x, steps = check_descent(x_init, lr_scheduler_values, eps)
    history, velocity = History(x, grad(x), len(steps), keep_path), np.zeros_like(x)
    for lr in steps:
        g = np.asarray(grad(x - momentum * velocity))
        size = squared_norm(g)
        stop = size <= (2 * eps) ** 2  # près du but seulement, on paie un second gradient...
        if stop.any():
            stop &= squared_norm(grad(x)) <= eps**2  # ... pour tester l'itéré lui-même
        stop |= history.exploded(lr * size)
        if stop.all():
            break
        x, g, velocity = history.remove(stop, x, g, velocity)
        velocity = momentum * velocity + lr * g
        x = x - velocity
        history.append(x)
    return history.result(f, grad(history.iterates[-1]), eps)


def rows(array: Array, block: Array) -> Array:
    """Extrait un bloc de lignes, sans jamais copier le tableau entier."""
    if len(block) == len(array):
        return array
    # `take` est plus rapide, mais commence par copier un tableau qui n'est pas rangé par lignes.
    return array.take(block, axis=0) if array.flags.c_contiguous else array[block]


@np.errstate(all="ignore")
def run_epochs(
    f: Function, grad: Function, direction: Function, x_init: ArrayLike, lr_values: ArrayLike,
    data: tuple, n_batches: int, rng: np.random.Generator, eps: float, keep_path: bool,
) -> Descent:  # fmt: skip
    """À chaque époque, partage les lignes au hasard en `n_batches` blocs, un pas par bloc."""
    x, steps = check_descent(x_init, lr_values, eps)
    require(x.ndim <= 1, "x_init : un seul départ à la fois pour les méthodes stochastiques")
    require(isinstance(data, tuple | list) and data, "data doit être un tuple de tableaux")
    data = tuple(np.asarray(array) for array in data)
    n = len(data[0])
    require(all(len(array) == n for array in data), "data : tableaux de longueurs différentes")
    require(1 <= n_batches <= n and n_batches % 1 == 0, f"n_batches : un entier de 1 à {n}")
    g = grad(x, *data)
    history = History(x, g, len(steps), keep_path)
    for lr in steps:
        if squared_norm(g) <= eps**2 or history.exploded(squared_norm(g)):  # gradient complet
            break
        for block in np.array_split(rng.permutation(n), n_batches):
            x = x - lr * direction(np.asarray(grad(x, *(rows(array, block) for array in data))))
        g = grad(x, *data)
        if not np.isfinite(squared_norm(g) + squared_norm(x)):
            g = np.nan  # l'époque a débordé : on ne garde pas son itéré
            break
        history.append(x)
    return history.result(lambda x: f(x, *data), g, eps)


def sgd(
    f: Function, grad: Function, x_init: ArrayLike, lr_scheduler_values: ArrayLike,
    *, data: tuple, n_batches: int, rng: np.random.Generator,
    eps: float = 1e-6, keep_path: bool = True,
) -> Descent:  # fmt: skip
    """Gradient stochastique : chaque pas de la liste sert à une époque de B mises à jour."""
    return run_epochs(
        f, grad, lambda g: g, x_init, lr_scheduler_values, data, n_batches, rng, eps, keep_path
    )


def rmsprop(
    f: Function, grad: Function, x_init: ArrayLike, lr_scheduler_values: ArrayLike,
    *, data: tuple, n_batches: int, rng: np.random.Generator,
    eps: float = 1e-6, keep_path: bool = True, decay: float = 0.9, smoothing: float = 1e-4,
) -> Descent:  # fmt: skip
    """Comme `sgd`, mais chaque coordonnée du gradient est divisée par sa taille récente."""
    require(0 <= decay < 1, "decay doit être dans [0, 1[")
    require(smoothing > 0, "smoothing doit être strictement positif")
    mean_square: Array | float = 0.0

    def direction(g: Array) -> Array:
        nonlocal mean_square
        mean_square = decay * mean_square + (1 - decay) * g**2  # l'accumulateur d'abord
        return g / np.sqrt(mean_square + smoothing)

    return run_epochs(
        f, grad, direction, x_init, lr_scheduler_values, data, n_batches, rng, eps, keep_path
    )


def fit_logistic(X: Array, y: Array, ridge: float, theta: Array | None = None) -> Array:
    """Minimise `logistic_loss` par la méthode de Newton, jusqu'à ‖gradient‖ ≤ 1e-8.

    Avec `ridge=0`, ce minimum n'existe que si les deux classes ne sont pas séparables.
    """
    theta = np.zeros(X.shape[1] + 1) if theta is None else theta
    require(ridge >= 0 and set(np.unique(y)) == {0, 1}, "il faut ridge ≥ 0, et des 0 et 1 dans y")
    g, damping, progress = logistic_grad(theta, X, y, ridge), 1.0, 1.0
    stride = 1 + len(X) // (300 * len(theta))  # sur un grand X, un échantillon donne la courbure
    for _ in range(200):
        if squared_norm(g) <= 1e-16:
            return theta
        if progress > 0.1:  # tant qu'elle divise le gradient par 10, la hessienne ressert
            hessian = logistic_hessian(theta, X[::stride], ridge) + 1e-12 * np.eye(len(theta))
        trial = theta - damping * np.linalg.solve(hessian, g)
        g_trial = logistic_grad(trial, X, y, ridge)
        progress = np.sqrt(squared_norm(g_trial) / squared_norm(g))
        if progress > 0.5:  # trop lent : l'échantillon ne suffit pas
            stride = 1
        if progress < 1:
            theta, g, damping = trial, g_trial, 1.0
        else:  # pas trop long
            damping /= 2
    raise ValueError("la méthode de Newton ne converge pas : X est-il fini et standardisé ?")


# Listes de pas


def constant_schedule(n_iter: int, lr: float) -> Array:
    """Le même pas à chaque itération."""
    require(0 <= lr < np.inf, "le pas doit être fini, positif ou nul")
    require(n_iter >= 0 and n_iter % 1 == 0, "n_iter doit être un entier positif ou nul")
    return np.full(int(n_iter), float(lr))


def multistep_schedule(n_iter: int, lr_max: float, factor: float, milestones: ArrayLike) -> Array:
    """Part de `lr_max` et divise le pas par `factor` à chaque itération de `milestones`."""
    require(factor >= 1, "factor divise le pas : il doit valoir au moins 1")
    steps = constant_schedule(n_iter, lr_max)
    n_passed = np.searchsorted(np.sort(milestones), np.arange(n_iter), side="right")
    return steps * float(factor) ** -n_passed


def cosine_schedule(n_iter: int, lr_min: float, lr_max: float) -> Array:
    """Descend de `lr_max` vers `lr_min` le long d'une demi-période de cosinus."""
    require(lr_min <= lr_max < np.inf, "il faut lr_min ≤ lr_max, tous deux finis")
    floor = constant_schedule(n_iter, lr_min)
    return floor + (lr_max - lr_min) / 2 * (1 + np.cos(np.arange(n_iter) * np.pi / n_iter))


def cosine_restart_schedule(n_iter: int, lr_min: float, lr_max: float, period: int) -> Array:
    """Recommence `cosine_schedule` à `lr_max` toutes les `period` itérations."""
    require(period >= 1 and period % 1 == 0, "period doit être un entier strictement positif")
    return np.resize(cosine_schedule(period, lr_min, lr_max), n_iter)


# Problèmes minimax : x minimise, y maximise


@dataclass
class Minimax:
    """Résultat d'une descente-montée, à déballer ainsi : `xs, ys = ...`."""

    xs: Array
    ys: Array
    status: str  # "converged", "maxiter" ou "diverged"

    def __iter__(self) -> Iterator[Array]:
        return iter((self.xs, self.ys))


@np.errstate(all="ignore")
def iterate(
    update: Function, grad_x: Function, grad_y: Function,
    x_init: ArrayLike, y_init: ArrayLike, lr: float, maxiter: int, eps: float,
) -> Minimax:  # fmt: skip
    """Répète `update` jusqu'à ce que x et y bougent tous deux d'au plus `eps` en norme 2."""
    x, y = np.array(x_init, dtype=float), np.array(y_init, dtype=float)
    require(np.isfinite(x).all() and np.isfinite(y).all(), "x_init et y_init doivent être finis")
    require(0 < lr < np.inf, "le pas lr doit être fini et strictement positif")
    require(maxiter >= 0 and eps >= 0, "maxiter et eps doivent être positifs ou nuls")
    shapes = np.shape(grad_x(x, y)), np.shape(grad_y(x, y))
    require(shapes == (x.shape, y.shape), "les gradients doivent avoir la forme de x et de y")
    xs, ys, moves = [x], [y], []
    for _ in range(maxiter):
        x, y = update(x, y)
        moves.append(np.maximum(np.linalg.norm(x - xs[-1]), np.linalg.norm(y - ys[-1])))
        if not np.isfinite(moves[-1]):
            return Minimax(np.array(xs), np.array(ys), "diverged")
        xs.append(x)
        ys.append(y)
        if moves[-1] <= eps:  # le critère d'arrêt : le plus grand des deux déplacements
            return Minimax(np.array(xs), np.array(ys), "converged")
    exploded = maxiter > 0 and moves[-1] > 1e6 * (1 + moves[0])
    return Minimax(np.array(xs), np.array(ys), "diverged" if exploded else "maxiter")


def sim_gda(
    grad_x: Function, grad_y: Function, x_init: ArrayLike, y_init: ArrayLike, lr: float,
    *, project: Function = lambda z: z, maxiter: int = 1000, eps: float = 1e-6,
) -> Minimax:  # fmt: skip
    """Descente-montée simultanée : les deux gradients sont pris au même point."""

    def update(x: Array, y: Array) -> tuple[Array, Array]:
        x_next = project(x - lr * np.asarray(grad_x(x, y)))
        return x_next, project(y + lr * np.asarray(grad_y(x, y)))

    return iterate(update, grad_x, grad_y, x_init, y_init, lr, maxiter, eps)


def alt_gda(
    grad_x: Function, grad_y: Function, x_init: ArrayLike, y_init: ArrayLike, lr: float,
    *, project: Function = lambda z: z, maxiter: int = 1000, eps: float = 1e-6,
) -> Minimax:  # fmt: skip
    """Descente-montée alternée : y répond au x qui vient d'être calculé."""

    def update(x: Array, y: Array) -> tuple[Array, Array]:
        x_next = project(x - lr * np.asarray(grad_x(x, y)))
        return x_next, project(y + lr * np.asarray(grad_y(x_next, y)))

    return iterate(update, grad_x, grad_y, x_init, y_init, lr, maxiter, eps)


def extragradient(
    grad_x: Function, grad_y: Function, x_init: ArrayLike, y_init: ArrayLike, lr: float,
    *, project: Function = lambda z: z, maxiter: int = 1000, eps: float = 1e-6,
) -> Minimax:  # fmt: skip
    """Fait un pas d'essai, puis repart de (x, y) avec les gradients du point d'essai."""

    def update(x: Array, y: Array) -> tuple[Array, Array]:
        x_trial = project(x - lr * np.asarray(grad_x(x, y)))
        y_trial = project(y + lr * np.asarray(grad_y(x, y)))
        x_next = project(x - lr * np.asarray(grad_x(x_trial, y_trial)))
        return x_next, project(y + lr * np.asarray(grad_y(x_trial, y_trial)))

    return iterate(update, grad_x, grad_y, x_init, y_init, lr, maxiter, eps)


def softmax(p: ArrayLike) -> Array:
    """L'application Π du sujet ; retrancher le maximum évite tout dépassement sans la changer."""
    weights = np.exp(np.asarray(p, dtype=float) - np.max(p, axis=0))
    return weights / weights.sum(axis=0)


def project_simplex(p: ArrayLike) -> Array:
    """Point du simplexe le plus proche de p : max(p − seuil, 0), le seuil réglant la somme à 1."""
    require(np.ndim(p) == 1, "p doit être un vecteur")
    ranked = np.sort(np.asarray(p, dtype=float))[::-1]
    thresholds = ((ranked - ranked[0]).cumsum() - 1) / np.arange(1, len(ranked) + 1)
    return np.maximum(p - ranked[0] - thresholds.max(), 0)
