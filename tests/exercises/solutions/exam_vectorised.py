"""A model-written solution of the exam: whole arrays, often filled in place."""

import numpy as np
import torch
from scipy import special
from scipy.optimize import minimize


def rastrigin(point, A=1.0):
    z = np.asarray(point)
    return np.sum(z**2 + 2 * A * np.sin(np.pi * z) ** 2, axis=0)


def rastrigin_grad(point, A=1.0):
    z = np.asarray(point)
    return 2 * (z + np.pi * A * np.sin(2 * np.pi * z))


def run_scipy(start, method):
    # scipy warns that Nelder-Mead has no use for the gradient.
    return minimize(rastrigin, start, method=method, jac=rastrigin_grad, tol=1e-8)


def run_torch(optimizer_class, start, lr, n_iter, dtype):
    z = torch.nn.Parameter(torch.tensor(start, dtype=dtype))
    optimizer = optimizer_class([z], lr)
    path = z.detach().repeat(n_iter + 1, 1)
    for i in range(n_iter):
        z.grad = None
        (z**2 - torch.cos(2 * np.pi * z)).sum().backward()
        optimizer.step()
        path[i + 1] = z.detach()
    return path


def gradient_descent(f, grad, x_init, lr_scheduler_values, *, eps=1e-6):
    path = np.zeros((len(lr_scheduler_values) + 1, 2))
    path[0] = x_init
    for i, lr in enumerate(lr_scheduler_values):
        g = grad(path[i])
        if g @ g <= eps**2:
            path = path[: i + 1]
            break
        path[i + 1] = path[i] - lr * g
    return path, f(path.T)


def constant_schedule(n_iter, lr):
    return lr * np.ones(n_iter)


def multistep_schedule(n_iter, lr_max, factor, milestones):
    steps = np.full(n_iter, lr_max)
    for milestone in milestones:
        steps[milestone:] /= factor
    return steps


def cosine_schedule(n_iter, lr_min, lr_max):
    angles = np.linspace(0, np.pi, n_iter, endpoint=False)
    return np.interp(np.cos(angles), [-1, 1], [lr_min, lr_max])


def cosine_restart_schedule(n_iter, lr_min, lr_max, period):
    return np.resize(cosine_schedule(period, lr_min, lr_max), n_iter)


def name_length(first_name, last_name):
    return np.sum(np.array(list(first_name + last_name)) != " ")


def random_start(seed):
    return np.random.default_rng(seed).uniform(-5.12, 5.12, 2)


def descend_ascend(update, x_init, y_init, maxiter, eps):
    path = np.empty((maxiter + 1, 2, np.size(x_init)))
    path[0] = np.atleast_1d(x_init, y_init)
    for k in range(maxiter):
        path[k + 1] = update(*path[k])
        if np.linalg.norm(path[k + 1] - path[k]) <= eps:
            return path[: k + 1].swapaxes(0, 1)
    return path.swapaxes(0, 1)


def sim_gda(
    grad_x, grad_y, x_init, y_init, lr, *, project=lambda z: z, maxiter=1000, eps=1e-6
):
    def update(x, y):
        return project(x - lr * grad_x(x, y)), project(y + lr * grad_y(x, y))

    return descend_ascend(update, x_init, y_init, maxiter, eps)


def alt_gda(
    grad_x, grad_y, x_init, y_init, lr, *, project=lambda z: z, maxiter=1000, eps=1e-6
):
    def update(x, y):
        x = project(x - lr * grad_x(x, y))
        return x, project(y + lr * grad_y(x, y))

    return descend_ascend(update, x_init, y_init, maxiter, eps)


def grad_p(p, q, R):
    return np.einsum("ij,j", R, q)


def grad_q(p, q, R):
    return p @ R


def softmax(p):
    return special.softmax(p)


def play(gda, R, p_init, q_init, lr, project):
    # A minimises her loss, and B maximises it.
    return gda(
        lambda p, q: -R @ q, lambda p, q: -p @ R, p_init, q_init, lr, project=project
    )
