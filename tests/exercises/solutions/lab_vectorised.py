"""A model-written solution of the lab: whole arrays, often updated in place."""

import numpy as np
from scipy.special import expit, log_expit


def gradient_descent(f, grad, x_init, lr_scheduler_values, *, eps=1e-6):
    return nesterov_loop(f, grad, x_init, lr_scheduler_values, 0, eps)


def nesterov_loop(f, grad, x_init, steps, momentum, eps):
    path = np.tile(np.asarray(x_init, dtype=float), (len(steps) + 1, 1))
    v, t = np.zeros(path.shape[1]), 0
    while t < len(steps) and np.sum(grad(path[t]) ** 2) > eps**2:
        v *= momentum
        v += steps[t] * grad(path[t] - v)
        path[t + 1] = path[t] - v
        t += 1
    return path[: t + 1], np.apply_along_axis(f, 1, path[: t + 1])


def beale(theta):
    a, b = theta
    residuals = np.array([1.5 + a * b, 2.25 + a * b**2, 2.625 + a * b**3]) - a
    return np.sum(residuals**2, axis=0)


def beale_grad(theta):
    a, b = theta
    k = np.arange(1, 4)
    jacobian = np.array([b**k - 1, k * a * b ** (k - 1)])
    return 2 * jacobian @ (np.array([1.5, 2.25, 2.625]) + a * (b**k - 1))


def nesterov(f, grad, x_init, lr_scheduler_values, *, momentum=0.9, eps=1e-6):
    return nesterov_loop(f, grad, x_init, lr_scheduler_values, momentum, eps)


def sgd(f, grad, x_init, lr_scheduler_values, *, data, n_batches, rng, eps=1e-6):
    x = np.array(x_init, dtype=float)
    path = [x.copy()]
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(x, *data)) <= eps:
            break
        labels = rng.permuted(np.arange(len(data[0])) % n_batches)
        for label in np.unique(labels):
            x -= lr * grad(x, *(array[labels == label] for array in data))
        path.append(x.copy())
    return np.stack(path), np.array([f(x, *data) for x in path])


def rmsprop(
    f,
    grad,
    x_init,
    lr_scheduler_values,
    *,
    data,
    n_batches,
    rng,
    eps=1e-6,
    decay=0.9,
    smoothing=1e-4,
):
    x = np.array(x_init, dtype=float)
    path, squares = [x.copy()], np.zeros(x.shape)
    for lr in lr_scheduler_values:
        if np.linalg.norm(grad(x, *data)) <= eps:
            break
        labels = rng.permutation(len(data[0])) % n_batches
        for label in range(n_batches):
            g = grad(x, *(array[labels == label] for array in data))
            squares *= decay
            squares += (1 - decay) * g * g
            x -= lr * g * (squares + smoothing) ** -0.5
        path.append(x.copy())
    return np.stack(path), np.array([f(x, *data) for x in path])


def probability(score):
    return expit(-score)


def logistic_loss(theta, X, y, ridge=0.0):
    margins = (1 - 2 * y) * (np.c_[np.ones(len(X)), X] @ theta)
    return -log_expit(margins).mean() + 0.5 * ridge * np.linalg.norm(theta[1:]) ** 2


def logistic_grad(theta, X, y, ridge=0.0):
    g = np.zeros_like(theta)
    errors = y - probability(theta[0] + X @ theta[1:])
    g[0] = errors.mean()
    g[1:] = errors @ X / len(y) + ridge * theta[1:]
    return g
