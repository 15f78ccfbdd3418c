import tracemalloc

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import helpers as h

pytestmark = pytest.mark.filterwarnings("error")
PARABOLA = (lambda t: 1 + t**2, lambda t: 2 * t)
BEALE = (h.beale, h.beale_grad)
LOGISTIC = (h.logistic_loss, h.logistic_grad)
both = pytest.mark.parametrize("method", [h.gradient_descent, h.nesterov])


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_closed_form_on_a_quadratic(rng):
    curvatures, start, steps = rng.uniform(0.1, 2, 3), rng.normal(size=3), rng.uniform(0, 0.9, 20)
    iterates, values = h.gradient_descent(
        lambda x: curvatures @ x**2 / 2, lambda x: curvatures * x, start, steps, eps=0
    )
    expected = start * np.cumprod(1 - np.outer([0, *steps], curvatures), axis=0)
    assert_allclose(iterates, expected)
    assert_allclose(values, expected**2 @ curvatures / 2)


@pytest.mark.parametrize(
    ("start", "lr", "budget", "status", "n_steps"),
    [
        (5, 0.01, 1000, "converged", 798),
        (5, 0.01, 798, "converged", 798),
        (5, 0.01, 797, "maxiter", 797),
        ([5], 0.5, 10, "converged", 1),
        (0, 0.5, 10, "converged", 0),
        (5, 0.5, 0, "maxiter", 0),
        (5, 1, 100, "maxiter", 100),
        (5, 1.01, 1000, "diverged", 1000),
        (5, 1e308, 10, "diverged", 0),
        (1e7, 0.01, 10, "maxiter", 10),
        (1e100, 0.5, 10, "converged", 1),
    ],
)
def test_status(start, lr, budget, status, n_steps):
    run = h.gradient_descent(*PARABOLA, start, [lr] * budget)
    assert (run.status, run.n_steps, run.values.shape) == (status, n_steps, (n_steps + 1,))


@both
def test_a_blow_up_keeps_finite_iterates(method, rng):
    run = method(*BEALE, rng.uniform(3, 4.5, 2), [rng.uniform(0.01, 1)] * 100)
    assert run.status == "diverged"
    assert np.isfinite(run.iterates).all() and np.isfinite(run.values).all()


@both
def test_nan_is_a_divergence(method):
    run = method(np.sqrt, lambda x: 0.5 / np.sqrt(x), 1, [0.3] * 100)
    assert run.status == "diverged" and np.isfinite(run.iterates).all()


@both
@pytest.mark.parametrize("keep_path", [True, False])
def test_stacked_starts_run_as_if_alone(method, keep_path, rng):
    starts = np.column_stack([rng.uniform(-3, 3, (2, 6)), (3, 0.5), (2.9, 0.5), (4, 4)])
    before, steps = starts.copy(), [0.01] * 400
    stacked = method(*BEALE, starts, steps, eps=1e-2, keep_path=keep_path)
    assert_array_equal(starts, before)
    for i, start in enumerate(starts.T):
        alone = method(*BEALE, start, steps, eps=1e-2, keep_path=keep_path)
        assert (stacked.status[i], stacked.n_steps[i]) == (alone.status, alone.n_steps)
        assert_array_equal(stacked.iterates[: len(alone.iterates), :, i], alone.iterates)
        assert_array_equal(stacked.iterates[-1, :, i], alone.iterates[-1])
        if alone.status == "converged":
            assert np.linalg.norm(h.beale_grad(alone.iterates[-1])) <= 1e-2


def test_nesterov_visits_torchs_look_ahead_points(rng):
    start, asked = rng.uniform(0, 1, 2), []
    iterates, _ = h.nesterov(
        h.beale, lambda x: asked.append(x) or h.beale_grad(x), start, [0.002] * 50
    )
    assert len(asked) <= 52, "one gradient a step"
    point = torch.tensor(start)
    optimizer = torch.optim.SGD([point], lr=0.002, momentum=0.9, nesterov=True)
    for previous, current in zip(iterates, iterates[1:]):
        point.grad = torch.tensor(h.beale_grad(point.numpy()))
        optimizer.step()
        assert_allclose(current + 0.9 * (current - previous), point.numpy(), atol=1e-12)


@both
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lr_scheduler_values": [0.1, -0.1]}, "négatif"),
        ({"lr_scheduler_values": [np.nan]}, "NaN"),
        ({"lr_scheduler_values": 0.1}, "liste"),
        ({"x_init": [np.nan, 0]}, "x_init"),
        ({"grad": lambda x: 1.0}, "forme"),
        ({"f": lambda x: x}, "une valeur par point"),
        ({"eps": -1}, "eps"),
    ],
)
def test_nonsense_is_named(method, change, cause):
    good = {"f": h.beale, "grad": h.beale_grad, "x_init": [1, 1], "lr_scheduler_values": [0.01]}
    with pytest.raises(ValueError, match=cause):
        method(**good | change)


@both
def test_memory_does_not_grow_with_the_steps(method):
    starts = np.linspace(1, 2, 2000).reshape(2, -1)
    short, long = (
        peak_bytes(lambda s=steps: method(*BEALE, starts, s, keep_path=False))
        for steps in (np.full(20, 1e-6), np.full(1000, 1e-6))
    )
    assert long < 1.2 * short


def test_one_batch_is_gradient_descent(rng):
    X, y = rng.normal(size=(40, 3)), rng.integers(2, size=40)
    run = h.sgd(*LOGISTIC, np.zeros(4), [1] * 300, data=(X, y), n_batches=1, rng=rng)
    full = h.gradient_descent(*(lambda t, f=f: f(t, X, y) for f in LOGISTIC), [0] * 4, [1] * 300)
    assert run.status == full.status == "converged"
    assert_allclose(run.iterates, full.iterates)


def test_each_epoch_is_a_new_partition(rng):
    n_batches, blocks = int(rng.integers(2, 24)), []

    def grad(theta, rows, doubles):
        assert_array_equal(2 * rows, doubles)
        blocks.extend([rows] if len(rows) < 23 else [])
        return 1.0

    data = np.arange(23), 2 * np.arange(23)
    run = h.sgd(lambda t, *_: t, grad, 0, [1, 2], data=data, n_batches=n_batches, rng=rng)
    first, second = np.concatenate(blocks).reshape(2, 23).tolist()
    assert sorted(first) == sorted(second) == list(range(23)) and first != second
    assert np.ptp([len(block) for block in blocks]) <= 1
    assert run.iterates.tolist() == [0, -n_batches, -3 * n_batches]


def test_rmsprop_follows_its_formula(rng):
    slope, decay, smoothing = rng.normal(size=3), rng.uniform(0.5, 0.99), rng.uniform(1e-4, 0.1)
    iterates, _ = h.rmsprop(
        lambda t, _: slope @ t, lambda t, _: slope, np.zeros(3), [0.1] * 5,
        data=([0, 0],), n_batches=2, rng=rng, decay=decay, smoothing=smoothing,
    )  # fmt: skip
    mean_squares = np.outer(1 - decay ** np.arange(1, 11), slope**2)  # for a constant gradient
    expected = -np.cumsum(0.1 * slope / np.sqrt(mean_squares + smoothing), axis=0)
    assert_allclose(iterates[1:], expected[1::2])


def test_sgd_blow_up(rng):
    run = h.sgd(
        lambda t, x: np.mean((t - x) ** 2), lambda t, x: 2 * np.mean(t - x), 5, [50] * 9,
        data=(rng.normal(size=200),), n_batches=int(rng.integers(1, 200)), rng=rng,
    )  # fmt: skip
    assert run.status == "diverged" and np.isfinite(run.values).all()


@pytest.mark.parametrize("method", [h.sgd, h.rmsprop])
@pytest.mark.parametrize(
    ("n_batches", "data", "cause"),
    [
        (4, ([1, 2, 3],), "n_batches"),
        (0, ([1, 2, 3],), "n_batches"),
        (1.5, ([1, 2, 3],), "n_batches"),
        (1, ([1, 2, 3], [1]), "longueurs"),
        (1, np.ones((3, 2)), "tuple"),
    ],
)
def test_bad_batches_are_named(method, n_batches, data, cause):
    with pytest.raises(ValueError, match=cause):
        method(None, None, 0, [1], data=data, n_batches=n_batches, rng=np.random.default_rng(0))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_batches", [1, 2, 50])
def test_an_epoch_never_copies_the_data_whole(order, n_batches):
    X, y, rng = np.ones((20_000, 60), order=order), np.ones(20_000), np.random.default_rng(0)
    peak = peak_bytes(
        lambda: h.sgd(*LOGISTIC, np.zeros(61), [0.1], data=(X, y), n_batches=n_batches, rng=rng)
    )
    assert peak < 0.7 * X.nbytes
