"""Objectifs, gradients et algorithmes des deux TP, écrits avec numpy seul.

Chaque algorithme est une simple boucle, que les notebooks recopient telle quelle. Ici,
un décorateur contrôle en plus ses entrées et dit comment elle a fini.
"""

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


# Objectifs et gradients : les coordonnées sont sur le premier axe


def rastrigin(point: ArrayLike, A: float = 1.0) -> Array:
    """Fonction de Rastrigin en point = (x, y) ; x et y peuvent être des tableaux."""
    x, y = np.asarray(point, dtype=float)
    return 2 * A + x**2 - A * np.cos(2 * np.pi * x) + y**2 - A * np.cos(2 * np.pi * y)


def rastrigin_grad(point: ArrayLike, A: float = 1.0) -> Array:
    """Gradient de la fonction de Rastrigin en point = (x, y)."""
    point = np.asarray(point, dtype=float)
    return 2 * point + 2 * np.pi * A * np.sin(2 * np.pi * point)


def beale(theta: ArrayLike) -> Array:
    """Fonction de Beale en theta = (x, y) ; x et y peuvent être des tableaux."""
    x, y = np.asarray(theta, dtype=float)
    r1 = 1.5 - x + x * y
    r2 = 2.25 - x + x * y**2
    r3 = 2.625 - x + x * y**3
    return r1**2 + r2**2 + r3**2


def beale_grad(theta: ArrayLike) -> Array:
    """Gradient de la fonction de Beale en theta = (x, y)."""
    x, y = np.asarray(theta, dtype=float)
    r1 = 1.5 - x + x * y
    r2 = 2.25 - x + x * y**2
    r3 = 2.625 - x + x * y**3
    df_dx = 2 * (r1 * (y - 1) + r2 * (y**2 - 1) + r3 * (y**3 - 1))
    df_dy = 2 * x * (r1 + 2 * r2 * y + 3 * r3 * y**2)
    return np.array([df_dx, df_dy])


# Descentes


@dataclass
class Descent:
    """Résultat d'une descente, à déballer ainsi : `iterates, values = ...`."""

    status: str  # "converged", "diverged", ou à défaut "maxiter"
    n_steps: int
    iterates: Array = field(repr=False)
    values: Array = field(repr=False)

    def __iter__(self) -> Iterator[Array]:
        return iter((self.iterates, self.values))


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


@with_status
def gradient_descent(
    f: Callable,
    grad: Callable,
    x_init: ArrayLike,
    lr_scheduler_values: Array,
    *,
    eps: float = 1e-6,
) -> Pair:
    """Fait un pas par valeur de la liste, et s'arrête plus tôt si ‖grad(x)‖ ≤ eps.

    Renvoie le tableau des itérés, départ compris, et celui de leurs images par f.
    """
    x = np.array(x_init, dtype=float)
    iterates = [x]
    for lr in lr_scheduler_values:
        g = grad(x)
        if np.linalg.norm(g) <= eps:
            break
        x = x - lr * g
        iterates.append(x)
    values = [f(point) for point in iterates]
    return np.array(iterates), np.array(values)


@with_status
def nesterov(
    f: Callable,
    grad: Callable,
    x_init: ArrayLike,
    lr_scheduler_values: Array,
    *,
    momentum: float = 0.9,
    eps: float = 1e-6,
) -> Pair:
    """Descente accélérée ; l'arrêt et les sorties sont ceux de `gradient_descent`."""
    x = np.array(x_init, dtype=float)
    velocity = np.zeros_like(x)
    iterates = [x]
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(x)) <= eps:
            break
        look_ahead = x - momentum * velocity
        velocity = momentum * velocity + lr * grad(look_ahead)
        x = x - velocity
        iterates.append(x)
    values = [f(point) for point in iterates]
    return np.array(iterates), np.array(values)


@with_status
def sgd(
    f: Callable,
    grad: Callable,
    x_init: ArrayLike,
    lr_scheduler_values: Array,
    *,
    data: tuple,
    n_batches: int,
    rng: np.random.Generator,
    eps: float = 1e-6,
) -> Pair:
    """Gradient stochastique, avec une valeur de la liste et un itéré par époque.

    `data` réunit des tableaux, (X, y) par exemple, d'une ligne par observation.
    Alors f(x, *data) veut dire f(x, X, y), et grad reçoit de même un bloc de lignes.
    """
    x = np.array(x_init, dtype=float)
    iterates = [x]
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(x, *data)) <= eps:
            break
        shuffled_rows = rng.permutation(len(data[0]))
        for block in np.array_split(shuffled_rows, n_batches):
            batch = [array[block] for array in data]
            x = x - lr * grad(x, *batch)
        iterates.append(x)
    values = [f(point, *data) for point in iterates]
    return np.array(iterates), np.array(values)


@with_status
def rmsprop(
    f: Callable,
    grad: Callable,
    x_init: ArrayLike,
    lr_scheduler_values: Array,
    *,
    data: tuple,
    n_batches: int,
    rng: np.random.Generator,
    eps: float = 1e-6,
    decay: float = 0.9,
    smoothing: float = 1e-4,
) -> Pair:
    """Comme `sgd`, en divisant chaque coordonnée du gradient par sa taille récente."""
    x = np.array(x_init, dtype=float)
    mean_square = np.zeros_like(x)
    iterates = [x]
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(x, *data)) <= eps:
            break
        shuffled_rows = rng.permutation(len(data[0]))
        for block in np.array_split(shuffled_rows, n_batches):
            batch = [array[block] for array in data]
            g = grad(x, *batch)
            mean_square = decay * mean_square + (1 - decay) * g**2
            x = x - lr * g / np.sqrt(mean_square + smoothing)
        iterates.append(x)
    values = [f(point, *data) for point in iterates]
    return np.array(iterates), np.array(values)


@np.errstate(all="ignore")
def end_points(
    grad: Callable,
    starts: ArrayLike,
    lr_scheduler_values: ArrayLike,
    *,
    momentum: float = 0.0,
) -> Array:
    """Arrivée de chaque colonne de `starts` ; Nesterov si `momentum` > 0."""
    x = finite("starts", starts).copy()
    require(x.ndim == 2, "starts doit être de forme (d, n) : un départ par colonne")
    grad = shaped(grad, x)
    velocity = np.zeros_like(x)
    for lr in step_sizes(lr_scheduler_values):
        if momentum:
            velocity = momentum * velocity + lr * grad(x - momentum * velocity)
        else:
            velocity = lr * grad(x)
        x -= velocity
    return x


# Listes de pas


def constant_schedule(n_iter: int, lr: float) -> Array:
    """La liste de pas d'une descente de `n_iter` itérations à pas fixe `lr`."""
    return np.array([lr] * n_iter)


def multistep_schedule(
    n_iter: int, lr_max: float, factor: float, milestones: Array
) -> Array:
    """Part de `lr_max` ; divise le pas par `factor` aux itérations de `milestones`."""
    i = np.arange(n_iter)
    steps = np.full(n_iter, lr_max, dtype=float)
    for milestone in milestones:
        steps[i >= milestone] /= factor
    return steps


def cosine_schedule(n_iter: int, lr_min: float, lr_max: float) -> Array:
    """Descend de `lr_max` vers `lr_min` en `n_iter` pas, le long d'un cosinus."""
    i = np.arange(n_iter)
    return lr_min + (lr_max - lr_min) / 2 * (1 + np.cos(i * np.pi / n_iter))


def cosine_restart_schedule(
    n_iter: int, lr_min: float, lr_max: float, period: int
) -> Array:
    """Recommence `cosine_schedule` à `lr_max` toutes les `period` itérations."""
    cycle = cosine_schedule(period, lr_min, lr_max)
    return np.array([cycle[i % period] for i in range(n_iter)])


# Régression logistique, avec le signe du sujet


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


@np.errstate(over="ignore")  # exp(800) vaut inf, et 1/inf vaut 0 : la bonne réponse
def probability(score: Array) -> Array:
    """Probabilité que y = 1 pour chaque score, avec le signe du sujet."""
    return 1 / (1 + np.exp(score))


@with_checked_data
def logistic_loss(theta: Array, X: Array, y: Array, ridge: float = 0.0) -> float:
    """L'objectif ℓ en theta = (b, w), pour λ = ridge. X n'a pas de colonne de 1."""
    b, w = theta[0], theta[1:]
    scores = b + X @ w
    # logaddexp(0, s) calcule log(1 + exp(s)) sans déborder.
    losses = np.logaddexp(0, scores) - (1 - y) * scores
    return losses.mean() + ridge / 2 * (w @ w)


@with_checked_data
def logistic_grad(theta: Array, X: Array, y: Array, ridge: float = 0.0) -> Array:
    """Gradient de `logistic_loss` en theta = (b, w)."""
    b, w = theta[0], theta[1:]
    residuals = y - probability(b + X @ w)
    grad_b = residuals.sum() / len(y)
    grad_w = X.T @ residuals / len(y) + ridge * w
    return np.append(grad_b, grad_w)


def logistic_hessian(theta: Array, X: Array, ridge: float = 0.0) -> Array:
    """Hessienne de `logistic_loss` : la moyenne des p(1 − p)·x xᵀ, x précédé d'un 1."""
    p = probability(theta[0] + X @ theta[1:])
    roots = np.sqrt(p * (1 - p) / len(X))
    hessian = np.diag([roots @ roots] + [ridge] * X.shape[1])
    for start in range(0, len(X), 4000):  # par tranches, pour ne pas copier X
        part = slice(start, start + 4000)
        weighted = roots[part, np.newaxis] * X[part]
        hessian[1:, 1:] += weighted.T @ weighted
        hessian[0, 1:] += roots[part] @ weighted
    hessian[1:, 0] = hessian[0, 1:]
    return hessian


@np.errstate(all="ignore")
def fit_logistic(X: Array, y: Array, ridge: float, theta: Array | None = None) -> Array:
    """Minimise `logistic_loss` par la méthode de Newton amortie, depuis theta ou 0."""
    X, y = as_data(X, y)
    require(0 < y.mean() < 1, "il faut des 0 et des 1 dans y")
    require(ridge >= 0, "ridge doit être positif ou nul")
    theta = np.zeros(1 + X.shape[1]) if theta is None else finite("theta", theta)
    loss = logistic_loss(theta, X, y, ridge)
    g = logistic_grad(theta, X, y, ridge)
    for _ in range(200):
        hessian = logistic_hessian(theta, X, ridge)
        hessian += np.diag(1e-12 * (1 + hessian.diagonal()))  # la garde inversible
        step = np.linalg.solve(hessian, g)
        if g @ step > 1e-2:  # de loin, la courbure baisse en chemin : on allonge le pas
            step = 1.5 * step
        while (new_loss := logistic_loss(theta - step, X, y, ridge)) > loss:
            step = step / 2
        theta, loss = theta - step, new_loss
        separated = loss < np.log(2) / len(y) / 2  # un seul point mal classé coûte plus
        require(ridge or not separated, "classes séparables : il faut ridge > 0")
        g = logistic_grad(theta, X, y, ridge)
        step = np.linalg.solve(hessian, g)  # la même hessienne suffit pour s'arrêter
        if g @ step <= 1e-10:
            return theta - step
    raise ValueError("la méthode de Newton ne converge pas : X est-il standardisé ?")


# Problèmes minimax : x minimise, y maximise


@dataclass
class Minimax:
    """Résultat d'une descente-montée, à déballer ainsi : `xs, ys = ...`."""

    status: str
    xs: Array = field(repr=False)
    ys: Array = field(repr=False)

    def __iter__(self) -> Iterator[Array]:
        return iter((self.xs, self.ys))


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


@with_minimax_status
def sim_gda(
    grad_x: Callable,
    grad_y: Callable,
    x_init: ArrayLike,
    y_init: ArrayLike,
    lr: float,
    *,
    project: Callable = lambda z: z,
    maxiter: int = 1000,
    eps: float = 1e-6,
) -> Pair:
    """Descente-montée simultanée. Renvoie les x, puis les y, départ compris."""
    x = np.array(x_init, dtype=float)
    y = np.array(y_init, dtype=float)
    xs, ys = [x], [y]
    for _ in range(maxiter):
        x_next = project(x - lr * grad_x(x, y))
        y_next = project(y + lr * grad_y(x, y))
        xs.append(x_next)
        ys.append(y_next)
        if np.linalg.norm(x_next - x) <= eps and np.linalg.norm(y_next - y) <= eps:
            break
        x, y = x_next, y_next
    return np.array(xs), np.array(ys)


@with_minimax_status
def alt_gda(
    grad_x: Callable,
    grad_y: Callable,
    x_init: ArrayLike,
    y_init: ArrayLike,
    lr: float,
    *,
    project: Callable = lambda z: z,
    maxiter: int = 1000,
    eps: float = 1e-6,
) -> Pair:
    """Descente-montée alternée. Renvoie les x, puis les y, départ compris."""
    x = np.array(x_init, dtype=float)
    y = np.array(y_init, dtype=float)
    xs, ys = [x], [y]
    for _ in range(maxiter):
        x_next = project(x - lr * grad_x(x, y))
        y_next = project(y + lr * grad_y(x_next, y))  # la seule différence : x_next
        xs.append(x_next)
        ys.append(y_next)
        if np.linalg.norm(x_next - x) <= eps and np.linalg.norm(y_next - y) <= eps:
            break
        x, y = x_next, y_next
    return np.array(xs), np.array(ys)


@with_minimax_status
def extragradient(
    grad_x: Callable,
    grad_y: Callable,
    x_init: ArrayLike,
    y_init: ArrayLike,
    lr: float,
    *,
    project: Callable = lambda z: z,
    maxiter: int = 1000,
    eps: float = 1e-6,
) -> Pair:
    """Fait un pas d'essai, puis repart de (x, y) avec les gradients de l'essai."""
    x = np.array(x_init, dtype=float)
    y = np.array(y_init, dtype=float)
    xs, ys = [x], [y]
    for _ in range(maxiter):
        x_trial = project(x - lr * grad_x(x, y))
        y_trial = project(y + lr * grad_y(x, y))
        if np.linalg.norm(x_trial - x) <= eps and np.linalg.norm(y_trial - y) <= eps:
            break
        x = project(x - lr * grad_x(x_trial, y_trial))
        y = project(y + lr * grad_y(x_trial, y_trial))
        xs.append(x)
        ys.append(y)
    return np.array(xs), np.array(ys)


def softmax(p: Array) -> Array:
    """L'application Π du sujet, qui envoie le vecteur p dans le simplexe."""
    p = np.asarray(p, dtype=float)
    # Retrancher le maximum ne change pas Π, et empêche l'exponentielle de déborder.
    weights = np.exp(p - p.max())
    return weights / weights.sum()


def project_simplex(p: Array) -> Array:
    """Point du simplexe le plus proche de p : max(p − shift, 0), de somme 1."""
    p = np.asarray(p, dtype=float)
    p = p - p.max()  # la projection reste la même, avec moins d'arrondis
    kept = p
    shift = (kept.sum() - 1) / kept.size
    while kept.min() < shift:
        kept = kept[kept >= shift]  # les autres coordonnées finiront à 0
        shift = (kept.sum() - 1) / kept.size
    return np.maximum(p - shift, 0)


# Contrôles, qu'on peut sauter en première lecture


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
    """Des pas finis et positifs ou nuls."""
    steps = finite("un pas", steps)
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


def checked_batches(data: tuple, n_batches: int, rng: Any, **_: Any) -> dict:
    """Les trois options d'une méthode stochastique, contrôlées."""
    require(isinstance(data, tuple | list), "data doit être un tuple de tableaux")
    data = tuple(np.asarray(array) for array in data)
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
