"""A model-written solution of the exam: lists and loops, for two coordinates."""

import math

import numpy as np
import scipy.optimize
import torch


def rastrigin(point, A=1.0):
    total = 0
    for t in point:
        total = total + A + t * t - A * np.cos(2 * math.pi * t)
    return total


def rastrigin_grad(point, A=1.0):
    return np.array([2 * t + math.tau * A * math.sin(math.tau * t) for t in point])


def run_scipy(start, method):
    return scipy.optimize.minimize(rastrigin, list(start), args=(1,), method=method)


def run_torch(optimizer_class, start, lr, n_iter, dtype):
    x = torch.tensor(start[0], dtype=dtype, requires_grad=True)
    y = torch.tensor(start[1], dtype=dtype, requires_grad=True)
    optimizer = optimizer_class([x, y], lr=lr)
    points = [start]
    for _ in range(n_iter):
        value = 2 + x**2 - torch.cos(2 * math.pi * x)
        value = value + y**2 - torch.cos(2 * math.pi * y)
        value.backward()
        optimizer.step()
        optimizer.zero_grad()
        points.append((x.item(), y.item()))
    return points


def gradient_descent(f, grad, x_init, lr_scheduler_values, *, eps=1e-6):
    x, y = x_init
    points, values = [[x, y]], [f([x, y])]
    for i in range(len(lr_scheduler_values)):
        g = grad([x, y])
        if g[0] ** 2 + g[1] ** 2 <= eps**2:
            return points, values
        x -= lr_scheduler_values[i] * g[0]
        y -= lr_scheduler_values[i] * g[1]
        print(i, x, y)
        points.append([x, y])
        values.append(f([x, y]))
    return points, values


def constant_schedule(n_iter, lr):
    return [lr for _ in range(n_iter)]


def multistep_schedule(n_iter, lr_max, factor, milestones):
    steps = []
    for i in range(n_iter):
        if i in milestones:
            lr_max /= factor
        steps.append(lr_max)
    return steps


def cosine_schedule(n_iter, lr_min, lr_max):
    steps = []
    for i in range(n_iter):
        weight = math.cos(i * math.pi / n_iter / 2) ** 2
        steps.append(weight * lr_max + (1 - weight) * lr_min)
    return steps


def cosine_restart_schedule(n_iter, lr_min, lr_max, period):
    steps = []
    while len(steps) < n_iter:
        steps += cosine_schedule(period, lr_min, lr_max)
    return steps[:n_iter]


def name_length(first_name, last_name):
    count = 0
    for letter in first_name + last_name:
        if letter != " ":
            count += 1
    return count


def random_start(seed):
    np.random.seed(seed)
    return [10.24 * np.random.rand() - 5.12 for _ in range(2)]


def moved(point, step, direction):
    return np.array([a + step * b for a, b in zip(point, direction)])


def sim_gda(
    grad_x, grad_y, x_init, y_init, lr, *, project=lambda z: z, maxiter=1000, eps=1e-6
):
    xs, ys = [np.atleast_1d(x_init)], [np.atleast_1d(y_init)]
    for k in range(maxiter):
        xs.append(project(moved(xs[k], -lr, grad_x(xs[k], ys[k]))))
        ys.append(project(moved(ys[k], lr, grad_y(xs[k], ys[k]))))
        if math.dist(xs[k], xs[k + 1]) + math.dist(ys[k], ys[k + 1]) < eps:
            break
    return xs, ys


def alt_gda(
    grad_x, grad_y, x_init, y_init, lr, *, project=lambda z: z, maxiter=1000, eps=1e-6
):
    xs, ys = [np.atleast_1d(x_init)], [np.atleast_1d(y_init)]
    for k in range(maxiter):
        xs.append(project(moved(xs[k], -lr, grad_x(xs[k], ys[k]))))
        ys.append(project(moved(ys[k], lr, grad_y(xs[k + 1], ys[k]))))
        if math.dist(xs[k], xs[k + 1]) + math.dist(ys[k], ys[k + 1]) < eps:
            break
    return xs, ys


def grad_p(p, q, R):
    return np.array([sum(R[i][j] * q[j] for j in range(3)) for i in range(3)])


def grad_q(p, q, R):
    return np.array([sum(p[i] * R[i][j] for i in range(3)) for j in range(3)])


def softmax(p):
    total = sum(math.exp(a) for a in p)
    return np.array([math.exp(a) / total for a in p])


def play(gda, R, p_init, q_init, lr, project):
    result = gda(
        lambda x, y: grad_q(y, x, R),
        lambda x, y: grad_p(y, x, R),
        list(q_init),
        list(p_init),
        lr,
        project=project,
        maxiter=500,
    )
    return [result[1], result[0]]
