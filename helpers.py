"""Objectifs, gradients et algorithmes des deux TP.

Chaque algorithme est une simple boucle, que les notebooks recopient telle quelle. Ici,
un décorateur de `hax606x.guards` contrôle ses entrées et dit comment elle a fini.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hax606x import guards
from hax606x.guards import SeparableError as SeparableError
from hax606x.guards import with_checked_data, with_minimax_status, with_status

Array = np.ndarray
Pair = tuple[Array, Array]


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
    """Fonction de Beale en theta = (θ₁, θ₂) ; θ₁ et θ₂ peuvent être des tableaux."""
    t1, t2 = np.asarray(theta, dtype=float)
    r1 = 1.5 - t1 + t1 * t2
    r2 = 2.25 - t1 + t1 * t2**2
    r3 = 2.625 - t1 + t1 * t2**3
    return r1**2 + r2**2 + r3**2


def beale_grad(theta: ArrayLike) -> Array:
    """Gradient de la fonction de Beale en theta = (θ₁, θ₂)."""
    t1, t2 = np.asarray(theta, dtype=float)
    r1 = 1.5 - t1 + t1 * t2
    r2 = 2.25 - t1 + t1 * t2**2
    r3 = 2.625 - t1 + t1 * t2**3
    df_dt1 = 2 * (r1 * (t2 - 1) + r2 * (t2**2 - 1) + r3 * (t2**3 - 1))
    df_dt2 = 2 * t1 * (r1 + 2 * r2 * t2 + 3 * r3 * t2**2)
    return np.array([df_dt1, df_dt2])


# Descentes


@with_status
def gradient_descent(
    f: Callable,
    grad: Callable,
    x_init: ArrayLike,
    lr_scheduler_values: Array,
    *,
    eps: float = 1e-6,
) -> Pair:
    """Fait un pas par valeur de la liste, et s'arrête dès que ‖grad(x)‖ ≤ eps.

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
    theta = np.array(x_init, dtype=float)
    velocity = np.zeros_like(theta)
    iterates = [theta]
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(theta)) <= eps:
            break
        look_ahead = theta - momentum * velocity
        velocity = momentum * velocity + lr * grad(look_ahead)
        theta = theta - velocity
        iterates.append(theta)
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
    f(theta, *data) est alors f(theta, X, y) ; grad reçoit de même un bloc de lignes.
    """
    assert n_batches <= len(data[0]), "il y a plus de blocs que d'observations"
    theta = np.array(x_init, dtype=float)
    iterates = [theta]
    for lr in lr_scheduler_values:
        shuffled_rows = rng.permutation(len(data[0]))
        for block in np.array_split(shuffled_rows, n_batches):
            batch = [array.take(block, axis=0) for array in data]
            theta = theta - lr * grad(theta, *batch)
        barely_moved = np.linalg.norm(theta - iterates[-1]) <= eps
        iterates.append(theta)
        if barely_moved and np.linalg.norm(grad(theta, *data)) <= eps:
            break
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
    assert n_batches <= len(data[0]), "il y a plus de blocs que d'observations"
    theta = np.array(x_init, dtype=float)
    mean_square = np.zeros_like(theta)
    iterates = [theta]
    for lr in lr_scheduler_values:
        shuffled_rows = rng.permutation(len(data[0]))
        for block in np.array_split(shuffled_rows, n_batches):
            batch = [array.take(block, axis=0) for array in data]
            g = grad(theta, *batch)
            mean_square = decay * mean_square + (1 - decay) * g**2
            theta = theta - lr * g / np.sqrt(mean_square + smoothing)
        barely_moved = np.linalg.norm(theta - iterates[-1]) <= eps
        iterates.append(theta)
        if barely_moved and np.linalg.norm(grad(theta, *data)) <= eps:
            break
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
    x = guards.finite("starts", starts).copy()
    guards.require(
        x.ndim == 2, "starts doit être de forme (d, n) : un départ par colonne"
    )
    grad = guards.shaped(grad, x)
    velocity = np.zeros_like(x)
    for lr in guards.step_sizes(lr_scheduler_values):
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


def bfgs_update(hessian: Array, step: Array, change: Array) -> Array:
    """Corrige une hessienne approchée pour que hessian @ step vaille `change`."""
    expected = hessian @ step
    gained = np.outer(change, change) / (step @ change)
    lost = np.outer(expected, expected) / (step @ expected)
    return hessian + gained - lost


@np.errstate(all="ignore")
def fit_logistic(X: Array, y: Array, ridge: float, theta: Array | None = None) -> Array:
    """Minimise `logistic_loss` par la méthode de Newton amortie, depuis theta ou 0.

    Sur un grand tableau, la hessienne vient d'une ligne sur `stride`, puis de BFGS,
    tant que cela converge vite. Sans minimum, lève `SeparableError`.
    """
    X, y = guards.as_data(X, y)
    guards.require(0 < y.mean() < 1, "il faut des 0 et des 1 dans y")
    guards.require(ridge >= 0, "ridge doit être positif ou nul")
    size = 1 + X.shape[1]
    theta = np.zeros(size) if theta is None else guards.finite("theta", theta)
    loss = logistic_loss(theta, X, y, ridge)
    g = logistic_grad(theta, X, y, ridge)
    stride = 1 + len(X) // max(5000, 100 * size)
    units = np.append(1, np.abs(X[::stride]).max(axis=0))
    floor = np.where(units > 0, np.minimum(units, 1), 1) ** 2
    gap = np.inf  # g·H⁻¹g, soit à peu près deux fois ℓ − min ℓ
    for _ in range(200):
        if stride == 1 or gap > 1e-3:
            hessian = logistic_hessian(theta, X[::stride], ridge)
            # Ce petit ajout, à l'échelle de chaque colonne, la garde inversible.
            hessian += np.diag(1e-12 * (floor + hessian.diagonal()))
            step = np.linalg.solve(hessian, g)
        if g @ step > 0.1:  # de loin, la courbure baisse en chemin : on allonge le pas
            step = 1.5 * step
        while (new_loss := logistic_loss(theta - step, X, y, ridge)) > loss:
            step = step / 2
            stride = 1
        theta, loss = theta - step, new_loss
        previous_g, g = g, logistic_grad(theta, X, y, ridge)
        if stride > 1:
            hessian = bfgs_update(hessian, step, previous_g - g)
        step = np.linalg.solve(hessian, g)
        previous_gap, gap = gap, g @ step
        if not gap < previous_gap / 5:
            stride = 1
        if gap <= 1e-10:
            if ridge == 0:
                guards.require_maximum(X, probability(theta[0] + X @ theta[1:]))
            return theta - step
    raise ValueError("la méthode de Newton ne converge pas : X est-il standardisé ?")


# Problèmes minimax : x minimise, y maximise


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
