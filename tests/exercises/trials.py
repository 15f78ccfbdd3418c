"""Random uses of each function, which share nothing with the checks.

They tell whether a mutant that a check accepts gives the same results as the original.
"""

import numpy as np
import torch


def objective(rng, size):
    """A convex quartic. With data, its gradient depends on the size of the block.

    So two runs that differ only by the random partition drawn give the same results.
    """
    weights, centre = rng.uniform(0.5, 1.5, size), rng.normal(size=size)

    def f(x, *data):
        return np.sum(weights * (x - centre) ** 2 + x**4 / 40) + sum(map(np.sum, data))

    def grad(x, *data):
        noise = sum(map(len, data)) / 2000
        return 2 * weights * (x - centre) + x**3 / 10 + noise

    return f, grad, rng.normal(size=size), list(rng.uniform(0.05, 0.2, 60))


def descent(function, rng, size=2, **options):
    return function(*objective(rng, size), eps=rng.uniform(0.01, 0.1), **options)


def stochastic(function, rng, **options):
    n = rng.integers(8, 30)
    data = rng.normal(size=(n, 4)), rng.normal(size=n)
    options |= {"data": data, "n_batches": rng.integers(2, 6), "rng": rng}
    f, grad, start, steps = objective(rng, 4)
    eps = rng.uniform(0.01, 0.1)
    seen = []

    def watched(x, X, y):
        if len(y) < n:
            seen.extend(X[:, 0] * y)
        return grad(x, X, y)

    path, values = function(f, watched, start, steps, eps=eps, **options)
    # Once the full gradient is below eps, any epoch is a right one to stop at.
    is_below = [np.linalg.norm(grad(x, *data)) <= eps for x in path]
    assert is_below[-1] or len(path) == len(steps) + 1
    end = [*is_below, True].index(True) + 1
    rows, counts = np.unique(seen, return_counts=True)
    return path[:end], values[:end], rows, counts / (len(path) - 1)


def minimax(function, rng):
    R = rng.normal(size=(3, 3)) / 2
    gradients = (lambda x, y: x + R @ y), (lambda x, y: x @ R - y)
    options = {"maxiter": rng.integers(5, 60), "eps": rng.uniform(0.001, 0.05)}
    starts = rng.normal(size=(2, 3))
    lr = rng.uniform(0.1, 0.3)
    return function(
        *gradients, *starts, lr, project=lambda z: np.tanh(z + 0.1), **options
    )


def game(rng):
    return *rng.dirichlet(np.ones(3), 2), rng.normal(size=(3, 3))


def play(function, rng):
    def gda(grad_x, grad_y, x, y, lr, *, project=np.array, maxiter=0, eps=0):
        x_next, y_next = project(x - lr * grad_x(x, y)), project(y + lr * grad_y(x, y))
        x_last = x_next - lr * grad_x(x_next, y_next)
        y_last = y_next + lr * grad_y(x_next, y_next)
        return np.array([x, x_next, x_last]), np.array([y, y_next, y_last])

    p, q, R = game(rng)
    return function(gda, R, p, q, rng.random(), np.tanh)


def logistic(function, rng, max_ridge=1):
    n, d = rng.integers(2, 9, size=2)
    X, y = rng.normal(size=(n, d)), rng.integers(2, size=n)
    return function(rng.normal(size=d + 1), X, y, max_ridge * rng.random())


def on_points(function, rng):
    point, grid = rng.normal(size=2), rng.normal(size=(2, 4, 5))
    return function(point), function(tuple(grid))


def run_scipy(function, rng):
    """The minimum found, whether or not scipy was given the gradient."""
    method = str(rng.choice(["BFGS", "Nelder-Mead", "L-BFGS-B"]))
    start = rng.choice([-1.897, -0.951, 0.951, 2.822], 2) + rng.normal(size=2) / 500
    result = function(start, method)
    return result.x.round(2), "final_simplex" in result, "hess_inv" in result


def run_torch(function, rng):
    optimizer = [torch.optim.SGD, torch.optim.RMSprop][rng.integers(2)]
    dtype = [torch.float32, torch.float64][rng.integers(2)]
    start, lr = tuple(rng.normal(size=2)), rng.uniform(0.001, 0.02)
    return function(optimizer, start, lr, rng.integers(2, 6), dtype)


def name_length(function, rng):
    return function(*("".join(rng.choice(list("abé -"), n)) for n in (7, 9)))


def multistep(function, rng):
    milestones = sorted(rng.choice(np.arange(1, 20), 4, replace=False).tolist())
    return function(rng.integers(20, 30), rng.random(), rng.uniform(2, 9), milestones)


def cosine(function, rng, *period):
    return function(rng.integers(10, 30), *sorted(rng.random(2)), *period)


TRIALS = {
    "rastrigin": lambda f, rng: on_points(lambda z: f(z, rng.normal()), rng),
    "rastrigin_grad": lambda f, rng: f(rng.normal(size=2), rng.normal()),
    "run_scipy": run_scipy,
    "run_torch": run_torch,
    "gradient_descent": descent,
    "constant_schedule": lambda f, rng: f(rng.integers(2, 9), rng.random()),
    "multistep_schedule": multistep,
    "cosine_schedule": cosine,
    "cosine_restart_schedule": lambda f, rng: cosine(f, rng, rng.integers(2, 9)),
    "name_length": name_length,
    "random_start": lambda f, rng: f(rng.integers(4, 40)),
    "sim_gda": minimax,
    "alt_gda": minimax,
    "grad_p": lambda f, rng: f(*game(rng)),
    "grad_q": lambda f, rng: f(*game(rng)),
    "softmax": lambda f, rng: f(rng.normal(size=rng.integers(2, 6))),
    "play": play,
    "beale": on_points,
    "beale_grad": lambda f, rng: f(rng.normal(size=2)),
    "nesterov": lambda f, rng: descent(f, rng, 4, momentum=rng.uniform(0.1, 0.7)),
    "sgd": stochastic,
    "rmsprop": lambda f, rng: stochastic(
        f, rng, decay=rng.random(), smoothing=rng.random()
    ),
    "probability": lambda f, rng: f(rng.normal(size=5)),
    "logistic_loss": logistic,
    "logistic_grad": logistic,
    "unpenalised": lambda f, rng: logistic(f, rng, max_ridge=0),
}


def results(name, function):
    """All the numbers that `function` gives in 20 trials, or None if it raises."""
    numbers = []
    for seed in range(20):
        try:
            result = TRIALS[name](function, np.random.default_rng(seed))
        except Exception:
            return None
        parts = result if isinstance(result, tuple) else [result]
        numbers += [np.ravel(part) for part in parts]
    return np.concatenate(numbers)
