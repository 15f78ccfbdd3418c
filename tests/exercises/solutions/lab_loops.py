"""A model-written solution of the lab: lists and loops."""

import math

import numpy as np


def gradient_descent(f, grad, x_init, lr_scheduler_values, *, eps=1e-6):
    points = [np.atleast_1d(x_init)]
    for lr in lr_scheduler_values:
        g = grad(points[-1])
        points.append(np.array([a - lr * b for a, b in zip(points[-1], g)]))
        if math.hypot(*grad(points[-1])) < eps:
            break
    return points, [f(point) for point in points]


def beale(theta):
    total = 0
    for k, constant in [(1, 1.5), (2, 2.25), (3, 2.625)]:
        total += (constant - theta[0] + theta[0] * theta[1] ** k) ** 2
    return total


def beale_grad(theta):
    a, b = theta
    g = [0, 0]
    for k, constant in [(1, 1.5), (2, 2.25), (3, 2.625)]:
        residual = constant - a + a * b**k
        g[0] += 2 * residual * (b**k - 1)
        g[1] += 2 * residual * k * a * b ** (k - 1)
    return np.array(g)


def nesterov(f, grad, x_init, lr_scheduler_values, *, momentum=0.9, eps=1e-6):
    x, v = np.array(x_init, float, ndmin=1), [0] * np.size(x_init)
    points = [x.copy()]
    for lr in lr_scheduler_values:
        g = grad(np.array([a - momentum * b for a, b in zip(x, v)]))
        if math.hypot(*g) <= eps:
            break
        for j in range(len(x)):
            v[j] = momentum * v[j] + lr * g[j]
            x[j] -= v[j]
        points.append(x.copy())
    return points, [f(point) for point in points]


def deal(data, n_batches, rng):
    order = list(range(len(data[0])))
    rng.shuffle(order)
    for b in range(n_batches):
        yield [np.array([array[i] for i in order[b::n_batches]]) for array in data]


def sgd(f, grad, x_init, lr_scheduler_values, *, data, n_batches, rng, eps=1e-6):
    x = np.atleast_1d(x_init)
    points = [x]
    for lr in lr_scheduler_values:
        for batch in deal(data, n_batches, rng):
            rows = [[a[i : i + 1] for a in batch] for i in range(len(batch[0]))]
            x = x - lr / len(rows) * sum(grad(x, *row) for row in rows)
        points.append(x)
        if math.hypot(*grad(x, *data)) <= eps:
            break
    return points, [f(point, *data) for point in points]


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
    x, squares = np.array(x_init, float, ndmin=1), [0] * np.size(x_init)
    points = [x.copy()]
    for lr in lr_scheduler_values:
        for batch in deal(data, n_batches, rng):
            g = grad(x, *batch)
            for j in range(len(x)):
                squares[j] += (1 - decay) * (g[j] ** 2 - squares[j])
                x[j] -= lr * g[j] / math.sqrt(squares[j] + smoothing)
        points.append(x.copy())
        if math.hypot(*grad(x, *data)) <= eps:
            break
    return points, [f(point, *data) for point in points]


def probability(score):
    return np.vectorize(lambda s: 1 / (1 + math.exp(s)))(score)


def scores(theta, X):
    return [theta[0] + sum(a * b for a, b in zip(row, theta[1:])) for row in X]


def logistic_loss(theta, X, y, ridge=0.0):
    total = 0
    for p, label in zip(probability(scores(theta, X)), y):
        total -= math.log(p if label == 1 else 1 - p)
    return total / len(y) + ridge * sum(w * w for w in theta[1:]) / 2


def logistic_grad(theta, X, y, ridge=0.0):
    g = [0] + [ridge * w for w in theta[1:]]
    for p, row, label in zip(probability(scores(theta, X)), X, y):
        for j, value in enumerate([1, *row]):
            g[j] += (label - p) * value / len(y)
    return np.array(g)
