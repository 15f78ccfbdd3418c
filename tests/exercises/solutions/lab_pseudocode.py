"""A model-written solution of the lab that follows the sheet to the letter.

It has no penalty. It departs from the sheet in the order of RMSprop's two lines, and in
keeping p away from 0 and 1.
"""

import numpy as np
from numpy import exp, log, sqrt
from numpy.linalg import norm


def gradient_descent(f, grad, theta_0, alpha, *, eps=1e-6):
    theta, t = [theta_0], 0
    while t < len(alpha) and norm(grad(theta[t])) > eps:
        theta.append(theta[t] - alpha[t] * grad(theta[t]))
        t = t + 1
    return theta, list(map(f, theta))


def beale(theta):
    t1, t2 = theta
    first = (1.5 - t1 + t1 * t2) ** 2
    return first + (2.25 - t1 + t1 * t2**2) ** 2 + (2.625 - t1 + t1 * t2**3) ** 2


def beale_grad(theta):
    t1, t2 = theta
    return (
        2 * (1.5 - t1 + t1 * t2) * np.array([t2 - 1, t1])
        + 2 * (2.25 - t1 + t1 * t2**2) * np.array([t2**2 - 1, 2 * t1 * t2])
        + 2 * (2.625 - t1 + t1 * t2**3) * np.array([t2**3 - 1, 3 * t1 * t2**2])
    )


def nesterov(f, grad, theta_0, alpha, *, momentum=0.9, eps=1e-6):
    theta, v = [np.array(theta_0)], [0]
    for t in range(len(alpha)):
        theta_tilde = theta[t] - momentum * v[t]
        v.append(momentum * v[t] + alpha[t] * grad(theta_tilde))
        theta.append(theta[t] - v[t + 1])
        if norm(grad(theta_tilde)) <= eps:
            break
    return theta, list(map(f, theta))


def partition(n, B, rng):
    order = rng.choice(n, n, replace=False)
    return [order[b * n // B : (b + 1) * n // B] for b in range(B)]


def sgd(f, grad, theta_0, alpha, *, data, n_batches, rng, eps=1e-6):
    theta, t, kept = theta_0, 0, [theta_0]
    while t < len(alpha) and norm(grad(theta, *data)) > eps:
        for I_b in partition(len(data[0]), n_batches, rng):
            batch = [column[I_b] for column in data]
            theta = theta - alpha[t] * grad(theta, *batch)
        kept.append(theta)
        t = t + 1
    return kept, [f(theta, *data) for theta in kept]


def rmsprop(
    f,
    grad,
    theta_0,
    alpha,
    *,
    data,
    n_batches,
    rng,
    eps=1e-6,
    decay=0.9,
    smoothing=1e-4,
):
    theta, g2, t, kept = theta_0, 0, 0, [theta_0]
    while t < len(alpha) and norm(grad(theta, *data)) > eps:
        for I_b in partition(len(data[0]), n_batches, rng):
            batch = [column[I_b] for column in data]
            g2 = decay * g2 + (1 - decay) * grad(theta, *batch) ** 2
            step = alpha[t] / sqrt(g2 + smoothing)
            theta = theta - step * grad(theta, *batch)
        kept.append(theta)
        t = t + 1
    return kept, [f(theta, *data) for theta in kept]


def probability(score):
    return 1 / (1 + exp(score))


def logistic_loss(theta, X, y, ridge=0.0):
    p = probability(theta[0] + X.dot(theta[1:])).clip(1e-15, 1 - 1e-15)
    likelihood = sum(y * log(p) + (1 - y) * log(1 - p))
    return -likelihood / len(y)


def logistic_grad(theta, X, y, ridge=0.0):
    X = np.insert(X, 0, 1, axis=1)
    p = probability(X.dot(theta))
    return X.T.dot(y - p) / len(y)
