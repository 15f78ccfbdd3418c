"""Les mêmes travaux, confiés à torch, optax et scikit-learn."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import torch
from sklearn.linear_model import LogisticRegression, SGDClassifier

from helpers import Array

jax.config.update("jax_enable_x64", True)
Peers = dict[str, Callable]
SOLVERS = ["lbfgs", "newton-cg", "newton-cholesky"]  # liblinear pénalise la constante
ACCURACY = {"tol": 1e-8, "max_iter": 10_000}


def descents(start: Array, steps: Array) -> Peers:
    """La descente sur Rastrigin ; le chemin n'est gardé que pour un départ seul."""

    def with_torch(autograd: bool) -> Array:
        x, path = torch.tensor(start, requires_grad=autograd), []
        optimizer = torch.optim.SGD([x])
        for lr in steps.tolist():
            optimizer.param_groups[0]["lr"] = lr
            if autograd:
                optimizer.zero_grad()
                (1 + x * x - torch.cos(2 * np.pi * x)).sum().backward()
            else:
                x.grad = 2 * x + 2 * np.pi * torch.sin(2 * np.pi * x)
            optimizer.step()
            if start.ndim == 1:
                path.append(x.detach().clone())
        return x.detach().numpy()

    def build() -> Callable:
        optimizer = optax.sgd(lambda i: jnp.asarray(steps)[i])
        value_and_grad = jax.value_and_grad(
            lambda x: (1 + x * x - jnp.cos(2 * np.pi * x)).sum()
        )

        def step(carry: tuple, _: None) -> tuple:
            value, g = value_and_grad(carry[0])
            updates, state = optimizer.update(g, carry[1])
            return (carry[0] + updates, state), (
                carry[0],
                value,
            ) if start.ndim == 1 else None

        return jax.jit(
            lambda x: jax.lax.scan(step, (x, optimizer.init(x)), length=len(steps))
        )

    compiled = build()
    return {
        "torch": partial(with_torch, True),
        "optax": lambda: np.asarray(build()(start)[0][0]),
        "torch sans autograd": partial(with_torch, False),
        "optax déjà compilé": lambda: np.asarray(compiled(start)[0][0]),
    }


def fits(X: Array, y: Array, ridge: float) -> Peers:
    """Une régression logistique pénalisée, rendue avec le signe du sujet."""

    def fit(solver: str) -> Array:
        model = LogisticRegression(
            C=1 / (ridge * len(y)), solver=solver, **ACCURACY
        ).fit(X, y)
        return -np.append(model.intercept_, model.coef_)

    return {solver: partial(fit, solver) for solver in SOLVERS}


def epochs(X: Array, y: Array, seed: int) -> Peers:
    """Dix époques de SGD ; SGDClassifier fait 1000 pas, 1000 fois plus petits."""

    def with_torch() -> Array:
        theta = torch.zeros(61, dtype=torch.float64, requires_grad=True)
        optimizer = torch.optim.SGD([theta], lr=0.1)
        rows, labels = torch.from_numpy(X), torch.from_numpy(y)
        rng = np.random.default_rng(seed)
        orders = (torch.from_numpy(rng.permutation(len(y))) for _ in range(10))
        for block in (block for order in orders for block in order.split(1000)):
            optimizer.zero_grad()
            scores = theta[0] + rows.index_select(0, block) @ theta[1:]
            torch.nn.functional.binary_cross_entropy_with_logits(
                -scores, labels[block]
            ).backward()
            optimizer.step()
        return theta.detach().numpy()

    def with_sklearn() -> Array:
        options = {
            "penalty": None,
            "learning_rate": "constant",
            "eta0": 1e-4,
            "tol": None,
        }
        model = SGDClassifier("log_loss", max_iter=10, **options).fit(X, y)
        return -np.append(model.intercept_, model.coef_)

    return {"torch": with_torch, "SGDClassifier": with_sklearn}
