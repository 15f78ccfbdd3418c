"""A model-written solution of the exam that follows the sheet to the letter."""

import numpy as np
import torch
from numpy import cos, exp, pi, sin
from numpy.linalg import norm
from scipy.optimize import minimize


def rastrigin(point, A=1.0):
    x, y = point[0], point[1]
    return 2 * A + x**2 - A * cos(2 * pi * x) + y**2 - A * cos(2 * pi * y)


def rastrigin_grad(point, A=1.0):
    x, y = point
    df_dx = 2 * x + 2 * pi * A * sin(2 * pi * x)
    df_dy = 2 * y + 2 * pi * A * sin(2 * pi * y)
    return np.array((df_dx, df_dy))


def run_scipy(start, method):
    return minimize(fun=lambda z: rastrigin(z, 1), x0=start, method=method)


def run_torch(optimizer_class, start, lr, n_iter, dtype):
    z = torch.tensor(start).to(dtype).requires_grad_()
    optimizer = optimizer_class([z], lr=lr)
    points = [z.detach().clone()]
    for _ in range(1, n_iter + 1):
        x, y = z
        f = 2 + x**2 - torch.cos(2 * pi * x) + y**2 - torch.cos(2 * pi * y)
        optimizer.zero_grad()
        f.backward()
        optimizer.step()
        points.append(z.detach().clone())
    return points


def gradient_descent(f, grad, x_0, gamma, *, eps=1e-6, maxiter=10_000):
    x = x_0
    xs, fs = [x], [f(x)]
    for i in range(1, min(maxiter, len(gamma)) + 1):
        g = grad(x)
        if norm(g) ** 2 <= eps**2:
            break
        else:
            x = x - gamma[i - 1] * g
            xs.append(x)
            fs.append(f(x))
    return xs, fs


def constant_schedule(n_iter, gamma):
    return [gamma] * n_iter


def multistep_schedule(n_iter, gamma_0, alpha, t):
    return [gamma_0 / alpha ** sum(t_k <= i for t_k in t) for i in range(n_iter)]


def cosine_schedule(N, g_min, g_max):
    return [g_min + 1 / 2 * (g_max - g_min) * (1 + cos(i * pi / N)) for i in range(N)]


def cosine_restart_schedule(n_iter, g_min, g_max, N):
    gamma = []
    for i in range(n_iter):
        if i not in range(N, n_iter, N):
            gamma.append(g_min + 1 / 2 * (g_max - g_min) * (1 + cos(i % N * pi / N)))
        else:
            gamma.append(gamma[i - 1] + 1 / 2 * (g_max - g_min) * (1 - cos(pi / N)))
    return gamma


def name_length(prenom, nom):
    return len((prenom + nom).replace(" ", ""))


def random_start(seed):
    np.random.seed(seed)
    return np.random.uniform(-5.12, 5.12), np.random.uniform(-5.12, 5.12)


def sim_gda(
    grad_x, grad_y, x_init, y_init, lr, *, project=lambda z: z, maxiter=1000, eps=1e-6
):
    x, y, k = [x_init], [y_init], 0
    while k < maxiter and (
        k == 0 or norm(x[k] - x[k - 1]) > eps or norm(y[k] - y[k - 1]) > eps
    ):
        x.append(project(x[k] - lr * grad_x(x[k], y[k])))
        y.append(project(y[k] + lr * grad_y(x[k], y[k])))
        k += 1
    return x, y


def alt_gda(
    grad_x, grad_y, x_init, y_init, lr, *, project=lambda z: z, maxiter=1000, eps=1e-6
):
    x, y, k = [x_init], [y_init], 0
    while k < maxiter and (
        k == 0 or norm(x[k] - x[k - 1]) > eps or norm(y[k] - y[k - 1]) > eps
    ):
        x.append(project(x[k] - lr * grad_x(x[k], y[k])))
        y.append(project(y[k] + lr * grad_y(x[k + 1], y[k])))
        k += 1
    return x, y


def grad_p(p, q, R):
    return np.dot(R, q)


def grad_q(p, q, R):
    return np.dot(np.transpose(R), p)


def softmax(p):
    return exp(p) / sum(exp(p))


def play(gda, R, p_init, q_init, lr, project):
    q, p = gda(
        grad_x=lambda q, p: grad_q(p=p, q=q, R=R),
        grad_y=lambda q, p: grad_p(p=p, q=q, R=R),
        x_init=q_init,
        y_init=p_init,
        lr=lr,
        project=project,
        eps=1e-9,
    )
    return p, q
