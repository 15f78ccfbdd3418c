"""Objectifs, gradients et algorithmes des deux TP, écrits avec numpy seul.

Chaque algorithme est une simple boucle. Les contrôles des entrées et le statut du résultat sont
dans les décorateurs du début, qu'on peut sauter en première lecture.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray
Pair = tuple[Array, Array]

# Contrôles des entrées

POSITIVE = "un nombre fini, positif ou nul", lambda value: 0 <= value < np.inf
FRACTION = "un nombre de [0, 1[", lambda value: 0 <= value < 1
COUNT = "un entier positif ou nul", lambda value: value >= 0 and value % 1 == 0
NONZERO_COUNT = "un entier strictement positif", lambda value: value >= 1 and value % 1 == 0
RULES = {
    "eps": POSITIVE, "lr": POSITIVE, "lr_min": POSITIVE, "lr_max": POSITIVE, "ridge": POSITIVE,
    "momentum": FRACTION, "decay": FRACTION,
    "maxiter": COUNT, "n_iter": COUNT, "n_batches": NONZERO_COUNT, "period": NONZERO_COUNT,
    "smoothing": ("un nombre strictement positif", lambda value: 0 < value < np.inf),
    "factor": ("au moins 1, car il divise le pas", lambda value: value >= 1),
}  # fmt: skip


def require(condition: Any, message: str) -> None:
    """Refuse une entrée absurde, en disant pourquoi."""
    if not condition:
        raise ValueError(message)


def as_numbers(name: str, value: Any) -> Array:
    """Un tableau de nombres, sans copie si `value` en est déjà un."""
    try:
        array = np.asarray(value)
        return array if array.dtype.kind in "fiub" else array.astype(float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} ne doit contenir que des nombres") from None


def as_argument(name: str, value: Any) -> Any:
    """Contrôle un argument d'après son nom, et le met sous la forme qu'attendent les boucles."""
    if name in RULES:
        wanted, holds = rule = RULES[name]
        is_number = np.ndim(value) == 0 and isinstance(value, Real | Array)
        require(is_number and holds(value), f"{name} doit être {wanted}, et non {value!r}")
        return int(value) if rule in (COUNT, NONZERO_COUNT) else float(value)
    if name in ("x_init", "y_init", "starts"):
        value = as_numbers(name, value).astype(float)
        require(value.size and np.isfinite(value).all(), f"{name} est vide, infini ou NaN")
    elif name in ("lr_scheduler_values", "milestones"):
        value = as_numbers(name, value)
        require(value.ndim == 1, f"{name} doit être une liste de nombres")
        valid = np.isfinite(value) & (value >= 0)
        require(valid.all(), f"{name} contient un nombre négatif, infini ou NaN")
        return np.ceil(value).astype(int) if name == "milestones" else value
    elif name == "data":
        require(isinstance(value, tuple | list) and value, "data doit être un tuple de tableaux")
        value = tuple(np.asarray(array) for array in value)
        require(all(array.ndim for array in value), "data doit être un tuple de tableaux")
        require(len(set(map(len, value))) == 1, "data : tableaux de longueurs différentes")
    elif name == "rng" and not hasattr(value, "permutation"):
        is_seed = isinstance(value, int | np.integer) and value >= 0
        require(is_seed, "rng doit être un générateur de numpy, ou une graine entière et positive")
        return np.random.default_rng(value)
    elif name == "p":
        require(np.ndim(value) == 1, "p doit être un vecteur")
    return value


def checked(function: Callable) -> Callable:
    """Décorateur : contrôle les arguments, les passe tous par leur nom et fait taire numpy."""
    parameters = signature(function)

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        call = parameters.bind(*args, **kwargs)
        call.apply_defaults()
        given = {name: as_argument(name, value) for name, value in call.arguments.items()}
        require(given.get("lr_min", 0) <= given.get("lr_max", 0), "il faut lr_min ≤ lr_max")
        with np.errstate(all="ignore"):  # un dépassement de capacité se lit dans le résultat
            return function(**given)

    return wrapper


def shaped(grad: Callable, shape: tuple) -> Callable:
    """`grad`, dont on s'assure qu'il renvoie un tableau de la forme voulue."""

    def wrapper(*args: Array) -> Array:
        g = np.asarray(grad(*args), dtype=float)
        if g.shape != shape:
            raise ValueError(f"le gradient a la forme {g.shape} au lieu de {shape}")
        return g

    return wrapper


def checked_data(function: Callable) -> Callable:
    """Décorateur des fonctions logistiques ; un θ de forme (d, n) compte pour n points."""

    @wraps(function)
    def wrapper(theta: ArrayLike, X: ArrayLike, y: ArrayLike, ridge: float = 0.0) -> Any:
        theta, X, y = as_numbers("theta", theta), as_numbers("X", X), as_numbers("y", y)
        require(X.ndim == 2 and len(X), "X doit être une matrice, avec une ligne par observation")
        require(y.shape == X.shape[:1] and (y * y == y).all(), "y : un 0 ou un 1 par ligne de X")
        require(theta.shape[:1] == (1 + X.shape[1],), "theta : la constante, puis un par colonne")
        require(0 <= ridge < np.inf, "ridge doit être un nombre fini, positif ou nul")
        if theta.ndim == 1:
            return function(theta, X, y, ridge)
        return np.apply_along_axis(function, 0, theta, X, y, ridge)

    return wrapper


# Résultats et statuts : "converged", "diverged", ou à défaut "maxiter"

BLOW_UP = 1e6  # ce qui a été multiplié par plus que cela a explosé


@dataclass
class Descent:
    """Résultat d'une descente, à déballer ainsi : `iterates, values = ...`."""

    iterates: Array  # le départ, puis un itéré par pas
    values: Array  # l'objectif en chaque itéré
    status: str
    n_steps: int

    def __iter__(self) -> Iterator[Array]:
        return iter((self.iterates, self.values))


@dataclass
class Minimax:
    """Résultat d'une descente-montée, à déballer ainsi : `xs, ys = ...`."""

    xs: Array
    ys: Array
    status: str

    def __iter__(self) -> Iterator[Array]:
        return iter((self.xs, self.ys))


def finite_part(result: Any) -> tuple[Array, Array, bool]:
    """Les deux suites d'une boucle, coupées avant le premier inf ou NaN, et s'il y en avait un."""
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    require(is_pair, "la fonction doit renvoyer deux suites")
    first, second = (np.asarray(sequence, dtype=float) for sequence in result)
    same_length = first.ndim and first.shape[:1] == second.shape[:1]
    require(same_length and len(first), "il faut deux suites de même longueur, départ compris")
    finite = np.isfinite(np.hstack([a.reshape(len(a), -1) for a in (first, second)])).all(axis=1)
    end = len(finite) if finite.all() else max(1, int(finite.argmin()))
    return first[:end], second[:end], not finite.all()


def with_status(loop: Callable) -> Callable[..., Descent]:
    """Décorateur des descentes : contrôle les entrées, et dit comment la boucle a fini."""

    @checked
    @wraps(loop)
    def wrapper(f: Callable, grad: Callable, x_init: Array, **options: Any) -> Descent:
        data = options.get("data", ())
        if data:
            n = len(data[0])
            require(options["n_batches"] <= n, f"n_batches dépasse le nombre de lignes, {n}")
        value = f(x_init, *data)
        one_value = value is not None and np.size(value) == 1
        require(one_value, "f doit renvoyer un seul nombre ; pour plusieurs départs : end_points")
        grad = shaped(grad, x_init.shape)
        iterates, values, overflowed = finite_part(loop(f, grad, x_init, **options))
        values, slope = values.ravel(), np.linalg.norm(grad(iterates[-1], *data))
        growth = values[-1] / (1 + abs(values[0]))
        # Une chute de f n'est une explosion que si la pente explose aussi.
        fell = growth < -BLOW_UP and slope / BLOW_UP > 1 + np.linalg.norm(grad(iterates[0], *data))
        if not overflowed and slope <= options["eps"]:
            status = "converged"
        else:
            status = "diverged" if overflowed or growth > BLOW_UP or fell else "maxiter"
        return Descent(iterates, values, status, len(iterates) - 1)

    return wrapper


def with_minimax_status(loop: Callable) -> Callable[..., Minimax]:
    """Le même décorateur, pour les descentes-montées."""

    @checked
    @wraps(loop)
    def wrapper(
        grad_x: Callable, grad_y: Callable, x_init: Array, y_init: Array, lr: float, **options: Any
    ) -> Minimax:
        require(lr > 0, "lr doit être strictement positif")
        grad_x, grad_y = shaped(grad_x, x_init.shape), shaped(grad_y, y_init.shape)
        xs, ys, overflowed = finite_part(loop(grad_x, grad_y, x_init, y_init, lr, **options))
        x, y, project, eps = xs[-1], ys[-1], options["project"], options["eps"]

        def distance(x_other: Array, y_other: Array) -> float:
            return np.maximum(np.linalg.norm(x_other - x), np.linalg.norm(y_other - y))

        stopped = len(xs) <= options["maxiter"] or (len(xs) > 1 and distance(xs[-2], ys[-2]) <= eps)
        # Ne plus bouger ne suffit pas : le pas peut être minuscule, ou deux effets se compenser.
        residual = distance(project(x - lr * grad_x(x, y)), project(y + lr * grad_y(x, y)))
        size = 1 + max(abs(xs[:2]).max(), abs(ys[:2]).max())
        if not overflowed and stopped and residual <= eps * min(10, 1e4 * lr):
            return Minimax(xs, ys, "converged")
        exploded = overflowed or not residual <= BLOW_UP * size
        return Minimax(xs, ys, "diverged" if exploded else "maxiter")

    return wrapper


# Objectifs et gradients : les coordonnées sont sur le premier axe


def rastrigin(point: ArrayLike, A: float = 1.0) -> Array:
    """Fonction de Rastrigin en point = (x, y) ; x et y peuvent être des tableaux de même forme."""
    x, y = np.asarray(point, dtype=float)
    return 2 * A + x**2 - A * np.cos(2 * np.pi * x) + y**2 - A * np.cos(2 * np.pi * y)


def rastrigin_grad(point: ArrayLike, A: float = 1.0) -> Array:
    """Gradient de la fonction de Rastrigin en point = (x, y)."""
    point = np.asarray(point, dtype=float)
    return 2 * point + 2 * np.pi * A * np.sin(2 * np.pi * point)


def beale(theta: ArrayLike) -> Array:
    """Fonction de Beale en theta = (x, y) ; x et y peuvent être des tableaux de même forme."""
    x, y = np.asarray(theta, dtype=float)
    return (1.5 - x + x * y) ** 2 + (2.25 - x + x * y**2) ** 2 + (2.625 - x + x * y**3) ** 2


def beale_grad(theta: ArrayLike) -> Array:
    """Gradient de la fonction de Beale en theta = (x, y)."""
    x, y = np.asarray(theta, dtype=float)
    u1, u2, u3 = y - 1, y * y - 1, y * y * y - 1
    r1, r2, r3 = 1.5 + x * u1, 2.25 + x * u2, 2.625 + x * u3
    return 2 * np.array([r1 * u1 + r2 * u2 + r3 * u3, x * (r1 + 2 * y * r2 + 3 * y * y * r3)])


@np.errstate(over="ignore")  # exp(800) vaut inf, et 1/inf vaut 0 : c'est la bonne réponse
def probability(score: Array) -> Array:
    """Probabilité que y = 1 pour chaque score, avec le signe du sujet."""
    return 1 / (1 + np.exp(score))


@checked_data
def logistic_loss(theta: Array, X: Array, y: Array, ridge: float = 0.0) -> float:
    """Opposé de la log-vraisemblance moyenne, plus ridge/2 ‖θ[1:]‖² ; θ[0] est la constante."""
    margins = (2.0 * y - 1) * (theta[0] + X @ theta[1:])  # le score si y = 1, son opposé sinon
    losses = np.maximum(margins, 0) + np.log1p(np.exp(-abs(margins)))  # log(1 + eᵐ) sans déborder
    return losses.mean() + ridge / 2 * theta[1:] @ theta[1:]


@checked_data
def logistic_grad(theta: Array, X: Array, y: Array, ridge: float = 0.0) -> Array:
    """Gradient de `logistic_loss` en θ. X n'a pas de colonne de 1."""
    residuals = (y - probability(theta[0] + X @ theta[1:])) / len(y)
    return np.append(residuals.sum(), X.T @ residuals + ridge * theta[1:])


def logistic_hessian(theta: Array, X: Array, ridge: float = 0.0) -> Array:
    """Hessienne de `logistic_loss` : la moyenne des p(1 − p)·x xᵀ, où x est précédé d'un 1."""
    theta, X = as_numbers("theta", theta), as_numbers("X", X)
    hessian = np.diag([0.0] + [ridge] * X.shape[1])
    for start in range(0, len(X), 1000):  # par tranches, qui tiennent dans le cache du processeur
        part = X[start : start + 1000]
        p = probability(theta[0] + part @ theta[1:])
        weighted = np.column_stack([np.ones(len(part)), part])
        weighted *= np.sqrt(p * (1 - p) / len(X))[:, None]
        hessian += weighted.T @ weighted
    return hessian


# Descentes


@with_status
def gradient_descent(
    f: Callable, grad: Callable, x_init: ArrayLike, lr_scheduler_values: Array, *, eps: float = 1e-6
) -> Pair:
    """Un pas par valeur de la liste. Renvoie les itérés, départ compris, et leurs images par f."""
    x = np.array(x_init, dtype=float)
    iterates = [x]
    for lr in lr_scheduler_values:
        g = grad(x)
        if np.vdot(g, g) <= eps**2:  # ‖g‖² est le produit scalaire de g par lui-même
            break
        x = x - lr * g
        iterates.append(x)
    return np.array(iterates), np.array([f(x) for x in iterates])


@with_status
def nesterov(
    f: Callable, grad: Callable, x_init: ArrayLike, lr_scheduler_values: Array,
    *, momentum: float = 0.9, eps: float = 1e-6,
) -> Pair:  # fmt: skip
    """Descente accélérée. Elle s'arrête et rend son résultat comme `gradient_descent`."""
    x = np.array(x_init, dtype=float)
    iterates, velocity = [x], np.zeros_like(x)
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(x)) <= eps:
            break
        look_ahead = x - momentum * velocity
        velocity = momentum * velocity + lr * grad(look_ahead)
        x = x - velocity
        iterates.append(x)
    return np.array(iterates), np.array([f(x) for x in iterates])


def rows(array: Array, block: Array) -> Array:
    """Les lignes de numéros `block`, dans un ordre quelconque et sans copier le tableau entier."""
    if len(block) == len(array):
        return array
    # `take` est plus rapide, mais commence par copier un tableau qui n'est pas rangé par lignes.
    return array.take(block, axis=0) if array.flags.c_contiguous else array[block]


def blocks(data: tuple, n_batches: int, rng: np.random.Generator) -> Iterator:
    """Les blocs d'une époque ; chacun réunit les mêmes lignes de tous les tableaux de `data`."""
    order = rng.permutation(len(data[0]))
    for block in np.array_split(order, n_batches):
        yield (rows(array, block) for array in data)  # rows(a, block) : a[block], en plus rapide


@with_status
def sgd(
    f: Callable, grad: Callable, x_init: ArrayLike, lr_scheduler_values: Array,
    *, data: tuple, n_batches: int, rng: np.random.Generator, eps: float = 1e-6,
) -> Pair:  # fmt: skip
    """Un pas de la liste et un itéré par époque. On appelle grad(x, *bloc) et f(x, *data)."""
    x = np.array(x_init, dtype=float)
    iterates = [x]
    for lr in lr_scheduler_values:
        for batch in blocks(data, n_batches, rng):
            x = x - lr * grad(x, *batch)
        iterates.append(x)
        settled = np.linalg.norm(x - iterates[-2]) <= np.sqrt(eps)
        if settled and np.linalg.norm(grad(x, *data)) <= eps:
            break
    return np.array(iterates), np.array([f(x, *data) for x in iterates])


@with_status
def rmsprop(
    f: Callable, grad: Callable, x_init: ArrayLike, lr_scheduler_values: Array,
    *, data: tuple, n_batches: int, rng: np.random.Generator,
    eps: float = 1e-6, decay: float = 0.9, smoothing: float = 1e-4,
) -> Pair:  # fmt: skip
    """Comme `sgd`, mais chaque coordonnée du gradient est divisée par sa taille récente."""
    x = np.array(x_init, dtype=float)
    iterates, mean_square = [x], np.zeros_like(x)
    for lr in lr_scheduler_values:
        for batch in blocks(data, n_batches, rng):
            g = grad(x, *batch)
            mean_square = decay * mean_square + (1 - decay) * g**2
            x = x - lr * g / np.sqrt(mean_square + smoothing)
        iterates.append(x)
        settled = np.linalg.norm(x - iterates[-2]) <= np.sqrt(eps)
        if settled and np.linalg.norm(grad(x, *data)) <= eps:
            break
    return np.array(iterates), np.array([f(x, *data) for x in iterates])


@checked
def end_points(
    grad: Callable, starts: Array, lr_scheduler_values: Array, *, momentum: float = 0.0
) -> Array:
    """Arrivée de chaque colonne de `starts` après tous les pas ; Nesterov si `momentum` > 0."""
    require(starts.ndim == 2, "starts doit avoir la forme (d, n), avec un départ par colonne")
    x, velocity, grad = starts, np.zeros_like(starts), shaped(grad, starts.shape)
    for lr in lr_scheduler_values:
        if momentum:
            velocity = momentum * velocity + lr * grad(x - momentum * velocity)
        else:
            velocity = lr * grad(x)
        x = x - velocity
    return x


@checked
def fit_logistic(X: Array, y: Array, ridge: float, theta: Array | None = None) -> Array:
    """Minimise `logistic_loss` par la méthode de Newton amortie, depuis `theta` ou depuis 0."""
    X, y = as_numbers("X", X), as_numbers("y", y)
    theta = np.zeros(1 + X[:1].size) if theta is None else as_numbers("theta", theta)
    loss = logistic_loss(theta, X, y, ridge)
    require(np.isfinite(loss), "X ou theta contient un nombre infini ou NaN")
    require(0 < y.mean() < 1, "il faut des 0 et des 1 dans y")
    for _ in range(200):
        g, hessian = logistic_grad(theta, X, y, ridge), logistic_hessian(theta, X, ridge)
        jitter = np.diag(1e-12 * (1 + hessian.diagonal()))  # garde la hessienne inversible
        step = np.linalg.solve(hessian + jitter, g)
        if g @ step <= 1e-10:  # il ne reste presque rien à gagner : ce pas est le dernier
            return theta - step
        if g @ step > 1e-2:  # de loin, la courbure baisse en chemin : le pas de Newton est court
            step = 1.5 * step
        while (new_loss := logistic_loss(theta - step, X, y, ridge)) > loss:
            step = step / 2
        theta, loss = theta - step, new_loss
        require(ridge or loss > np.log(2) / len(y) / 2, "classes séparables : il faut ridge > 0")
    raise ValueError("la méthode de Newton ne converge pas : X est-il standardisé ?")


# Listes de pas


@checked
def constant_schedule(n_iter: int, lr: float) -> Array:
    """La liste de pas d'une descente de `n_iter` itérations à pas fixe `lr`."""
    return np.array([lr] * n_iter)


@checked
def multistep_schedule(n_iter: int, lr_max: float, factor: float, milestones: Array) -> Array:
    """Part de `lr_max` et divise le pas par `factor` à chaque itération de `milestones`."""
    steps = np.full(n_iter, float(lr_max))
    for milestone in milestones:
        steps[milestone:] /= factor
    return steps


@checked
def cosine_schedule(n_iter: int, lr_min: float, lr_max: float) -> Array:
    """Descend de `lr_max` vers `lr_min` en `n_iter` pas, le long d'un cosinus."""
    angles = np.arange(n_iter) * np.pi / n_iter
    return lr_min + (lr_max - lr_min) / 2 * (1 + np.cos(angles))


@checked
def cosine_restart_schedule(n_iter: int, lr_min: float, lr_max: float, period: int) -> Array:
    """Recommence `cosine_schedule` à `lr_max` toutes les `period` itérations."""
    cycle = cosine_schedule(period, lr_min, lr_max)
    return cycle[np.arange(n_iter) % period]


# Problèmes minimax : x minimise, y maximise


@with_minimax_status
def sim_gda(
    grad_x: Callable, grad_y: Callable, x_init: ArrayLike, y_init: ArrayLike, lr: float,
    *, project: Callable = lambda z: z, maxiter: int = 1000, eps: float = 1e-6,
) -> Pair:  # fmt: skip
    """Descente-montée simultanée. Renvoie les suites des x et des y, départ compris."""
    xs, ys = [np.array(x_init, dtype=float)], [np.array(y_init, dtype=float)]
    for _ in range(maxiter):
        x, y = xs[-1], ys[-1]
        x_next = project(x - lr * grad_x(x, y))
        y_next = project(y + lr * grad_y(x, y))
        xs.append(x_next)
        ys.append(y_next)
        if np.linalg.norm(x_next - x) <= eps and np.linalg.norm(y_next - y) <= eps:
            break
    return np.array(xs), np.array(ys)


@with_minimax_status
def alt_gda(
    grad_x: Callable, grad_y: Callable, x_init: ArrayLike, y_init: ArrayLike, lr: float,
    *, project: Callable = lambda z: z, maxiter: int = 1000, eps: float = 1e-6,
) -> Pair:  # fmt: skip
    """Descente-montée alternée. Renvoie les suites des x et des y, départ compris."""
    xs, ys = [np.array(x_init, dtype=float)], [np.array(y_init, dtype=float)]
    for _ in range(maxiter):
        x, y = xs[-1], ys[-1]
        x_next = project(x - lr * grad_x(x, y))
        y_next = project(y + lr * grad_y(x_next, y))  # la seule différence : x_next
        xs.append(x_next)
        ys.append(y_next)
        if np.linalg.norm(x_next - x) <= eps and np.linalg.norm(y_next - y) <= eps:
            break
    return np.array(xs), np.array(ys)


@with_minimax_status
def extragradient(
    grad_x: Callable, grad_y: Callable, x_init: ArrayLike, y_init: ArrayLike, lr: float,
    *, project: Callable = lambda z: z, maxiter: int = 1000, eps: float = 1e-6,
) -> Pair:  # fmt: skip
    """Fait un pas d'essai, puis repart de (x, y) avec les gradients du point d'essai."""
    xs, ys = [np.array(x_init, dtype=float)], [np.array(y_init, dtype=float)]
    for _ in range(maxiter):
        x, y = xs[-1], ys[-1]
        x_trial = project(x - lr * grad_x(x, y))
        y_trial = project(y + lr * grad_y(x, y))
        if np.linalg.norm(x_trial - x) <= eps and np.linalg.norm(y_trial - y) <= eps:
            break
        xs.append(project(x - lr * grad_x(x_trial, y_trial)))
        ys.append(project(y + lr * grad_y(x_trial, y_trial)))
    return np.array(xs), np.array(ys)


def softmax(p: ArrayLike) -> Array:
    """L'application Π du sujet, qui envoie le vecteur p dans le simplexe."""
    p = np.asarray(p, dtype=float)
    weights = np.exp(p - p.max(axis=0))  # retrancher le maximum ne change pas Π, et évite un inf
    return weights / weights.sum(axis=0)


@checked
def project_simplex(p: ArrayLike) -> Array:
    """Point du simplexe le plus proche de p : max(p − seuil, 0), le seuil réglant la somme à 1."""
    p = np.asarray(p, dtype=float) - np.max(p)  # un décalage ne change pas la projection
    # Le seuil qu'il faudrait si seules les k plus grandes coordonnées restaient, pour chaque k.
    thresholds = (np.sort(p)[::-1].cumsum() - 1) / np.arange(1, len(p) + 1)
    return np.maximum(p - thresholds.max(), 0)
