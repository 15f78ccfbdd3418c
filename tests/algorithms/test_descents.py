import tracemalloc

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import helpers as h

pytestmark = pytest.mark.filterwarnings("error")
PARABOLA = (lambda t: 1 + t**2, lambda t: 2 * t)
BEALE = (h.beale, h.beale_grad)
LOGISTIC = (h.logistic_loss, h.logistic_grad)
MEAN = (lambda t, x: np.mean((t - x) ** 2), lambda t, x: 2 * np.mean(t - x))
both = pytest.mark.parametrize("method", [h.gradient_descent, h.nesterov])


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_closed_form_on_a_quadratic(rng):
    curvatures, start, steps = (
        rng.uniform(0.1, 2, 3),
        rng.normal(size=3),
        rng.uniform(0, 0.9, 20),
    )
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
    assert (run.status, run.n_steps, run.values.shape) == (
        status,
        n_steps,
        (n_steps + 1,),
    )


@both
def test_a_blow_up_keeps_finite_iterates(method, rng):
    run = method(*BEALE, rng.uniform(3, 4.5, 2), [rng.uniform(0.01, 1)] * 100)
    assert run.status == "diverged"
    assert np.isfinite(run.iterates).all() and np.isfinite(run.values).all()


@both
def test_nan_is_a_divergence(method):
    run = method(np.sqrt, lambda x: 0.5 / np.sqrt(x), 1, [0.3] * 100)
    assert run.status == "diverged" and np.isfinite(run.iterates).all()


def test_a_random_gradient_is_not_a_divergence(rng):
    A = rng.normal(size=(20, 3))
    for noise in (
        0,
        0.1,
    ):  # without noise, one sample's gradient can vanish before the others'
        b = A @ [1, 2, 3] + noise * rng.normal(size=20)

        def grad(w, b=b):
            i = rng.integers(20)
            return (A[i] @ w - b[i]) * A[i]

        run = h.gradient_descent(
            lambda w, b=b: np.mean((A @ w - b) ** 2), grad, [0] * 3, [0.05] * 2000
        )
        assert run.status != "diverged" and np.allclose(
            run.iterates[-1], [1, 2, 3], atol=0.2
        )


@pytest.mark.parametrize(("rise", "status"), [(1.9e6, "maxiter"), (2.1e6, "diverged")])
def test_divergence_is_a_millionfold_rise_of_one_plus_f(rise, status):
    assert h.gradient_descent(lambda t: t, lambda t: -1, 1, [rise]).status == status


def test_a_run_that_only_falls_has_not_diverged():
    well = lambda x: x**4 - 2e4 * x**2, lambda x: 4 * x**3 - 4e4 * x
    run = h.gradient_descent(*well, 1e-6, [1e-6] * 440)
    assert run.status == "maxiter" and run.values[-1] < -1e6


def test_a_result_displays_its_status_on_one_line():
    run = h.gradient_descent(*PARABOLA, 5, [0.01] * 1000)
    assert repr(run) == "Descent(status='converged', n_steps=798)"


def test_a_loop_may_rename_its_first_parameters_but_not_eps():
    @h.with_status
    def renamed(objective, slope, theta_0, alphas, eps=1e-6):
        theta = theta_0 - alphas[0] * slope(theta_0)
        return [theta_0, theta], [objective(theta_0), objective(theta)]

    assert renamed(*PARABOLA, alphas=[0.5], theta_0=5).status == "converged"
    with pytest.raises(ValueError, match="paramètre nommé eps"):
        h.with_status(lambda f, grad, x, steps, tol=0: None)(*PARABOLA, 5, [0.5])


def test_a_nan_in_the_data_is_named():
    X, y = [[1], [np.nan]], [0, 1]
    with pytest.raises(ValueError, match="X contient un NaN"):
        h.sgd(*LOGISTIC, [0, 0], [1], data=(X, y), n_batches=1, rng=0)
    with pytest.raises(ValueError, match="données.*NaN"):
        h.sgd(*MEAN, 0, [1], data=(X,), n_batches=1, rng=0)


@both
def test_a_matrix_is_one_point(method, rng):
    target, start = rng.normal(size=(4, 3)), np.zeros((4, 3))
    run = method(
        lambda W: np.sum((W - target) ** 2),
        lambda W: 2 * (W - target),
        start,
        [0.2] * 500,
    )
    assert run.status == "converged" and run.values.ndim == 1 and not start.any()
    assert_allclose(run.iterates[-1], target, atol=1e-6)


@both
def test_lists_and_pandas_objects_work_as_arrays(method):
    run = method(sum, lambda x: [1, 2], pd.Series([0, 0]), pd.Series([1], index=[7]))
    assert run.iterates.tolist() == [[0, 0], [-1, -2]]


@pytest.mark.parametrize("momentum", [0, 0.6])
def test_end_points_follow_the_closed_form(momentum, rng):
    starts, lr = rng.normal(size=(2, 5)), rng.uniform(0.01, 0.4)
    before, shrink = starts.copy(), 1 - 2 * lr
    step = [[shrink, -momentum * shrink], [2 * lr, momentum * shrink]]  # acts on (θ, v)
    ends = h.end_points(lambda x: 2 * x, starts, [lr] * 20, momentum=momentum)
    assert_allclose(ends, np.linalg.matrix_power(step, 20)[0, 0] * before)
    assert_array_equal(starts, before)


def test_end_points_are_not_finite_where_a_start_blew_up():
    ends = h.end_points(h.beale_grad, [[1, 4], [1, 4]], [0.01] * 5000)
    assert np.allclose(ends[:, 0], [3, 0.5]) and not np.isfinite(ends[:, 1]).any()
    with pytest.raises(ValueError, match="starts"):
        h.end_points(h.beale_grad, [1, 1], [0.01])


def test_nesterov_visits_torchs_look_ahead_points(rng):
    start = rng.uniform(0, 1, 2)
    iterates, _ = h.nesterov(*BEALE, start, [0.002] * 50)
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
        ({"lr_scheduler_values": 0.01}, "un pas par itération"),
        ({"x_init": [np.nan, 0]}, "départ"),
        ({"grad": lambda x: 1.0}, "forme"),
        ({"x_init": np.ones((2, 3))}, "end_points"),
    ],
)
def test_nonsense_is_named(method, change, cause):
    good = {
        "f": h.beale,
        "grad": h.beale_grad,
        "x_init": [1, 1],
        "lr_scheduler_values": [0.01],
    }
    with pytest.raises(ValueError, match=cause):
        method(**good | change)


def test_a_momentum_of_one_is_an_experiment():
    run = h.nesterov(lambda t: t, lambda t: 1, 0, [1] * 3, momentum=1)
    assert run.iterates.tolist() == [0, -1, -3, -6]


def test_memory_does_not_grow_with_the_steps():
    starts = np.linspace(1, 2, 2000).reshape(2, -1)
    short, long = (
        peak_bytes(lambda s=steps: h.end_points(h.beale_grad, starts, s))
        for steps in (np.full(20, 1e-6), np.full(1000, 1e-6))
    )
    assert long < 1.2 * short


@pytest.mark.parametrize("method", [h.sgd, h.rmsprop])
def test_a_seed_stands_for_its_generator(method):
    problem, data = (*MEAN, 5, [0.1] * 3), (np.arange(9),)
    seeded = method(*problem, data=data, n_batches=3.0, rng=0)
    expected = method(*problem, data=data, n_batches=3, rng=np.random.default_rng(0))
    assert_array_equal(seeded.iterates, expected.iterates)


def test_a_standstill_is_not_a_convergence():
    run = h.sgd(*MEAN, 5, [0, 0, 0.5, 0.5], data=([1, 3],), n_batches=1, rng=0)
    assert run.status == "converged" and run.iterates[-1] == 2
    assert h.sgd(*MEAN, 5, [0], data=([1, 3],), n_batches=1, rng=0).status == "maxiter"


def test_one_batch_is_gradient_descent(rng):
    X, y = rng.normal(size=(40, 3)), rng.integers(2, size=40)
    run = h.sgd(*LOGISTIC, np.zeros(4), [1] * 300, data=(X, y), n_batches=1, rng=rng)
    full = h.gradient_descent(
        *(lambda t, f=f: f(t, X, y) for f in LOGISTIC), [0] * 4, [1] * 300
    )
    assert run.status == full.status == "converged"
    assert_allclose(run.iterates[: full.n_steps + 1], full.iterates)


@pytest.mark.parametrize("method", [h.sgd, h.rmsprop])
def test_moving_epochs_compute_no_full_gradient(method, rng):
    sizes = []

    def grad(theta, rows):
        sizes.append(len(rows))
        return theta - rows.mean()

    options = {"data": (rng.normal(size=40),), "n_batches": 4, "rng": rng}
    method.__wrapped__(MEAN[0], grad, 5, [0.01] * 20, **options)
    assert sizes == [10] * 80


@pytest.mark.parametrize("method", [h.sgd, h.rmsprop])
def test_a_table_keeps_its_columns_and_rows_pair_by_rank(method, rng):
    x, y = rng.normal(size=(2, 12))
    table = pd.DataFrame({"x": x}, index=rng.permutation(12))

    def run(column, data):
        def grad(t, X, y):
            return np.mean((t * column(X) - y) * column(X))

        return method(lambda *_: 0, grad, 1, [0.1] * 3, data=data, n_batches=3, rng=0)

    named = run(lambda X: X["x"], (table, pd.Series(y)))
    assert_allclose(named.iterates, run(lambda X: X, (x, y)).iterates)


def test_a_result_is_indexed_as_the_notebooks_pair():
    run = h.gradient_descent(*PARABOLA, 5, [0.5])
    assert (run[0].tolist(), run[-1].tolist(), len(run)) == ([5, 0], [26, 1], 2)
    game = h.sim_gda(lambda x, y: y, lambda x, y: x, 1, 2, 0.5, maxiter=1)
    assert (game[0].tolist(), game[1].tolist()) == ([1, 0], [2, 2.5])


def test_each_epoch_is_a_new_partition(rng):
    n_batches, blocks = int(rng.integers(2, 24)), []

    def grad(theta, rows, doubles):
        assert_array_equal(2 * rows, doubles)
        blocks.extend([rows] if len(rows) < 23 else [])
        return 1.0

    data = np.arange(23), 2 * np.arange(23)
    run = h.sgd(
        lambda t, *_: t, grad, 0, [1, 2], data=data, n_batches=n_batches, rng=rng
    )
    first, second = np.concatenate(blocks).reshape(2, 23).tolist()
    assert sorted(first) == sorted(second) == list(range(23)) and first != second
    assert np.ptp([len(block) for block in blocks]) <= 1
    assert run.iterates.tolist() == [0, -n_batches, -3 * n_batches]


def test_rmsprop_follows_its_formula(rng):
    slope, decay, smoothing = (
        rng.normal(size=3),
        rng.uniform(0.5, 0.99),
        rng.uniform(1e-4, 0.1),
    )
    iterates, _ = h.rmsprop(
        lambda t, _: slope @ t,
        lambda t, _: slope,
        np.zeros(3),
        [0.1] * 5,
        data=([0, 0],),
        n_batches=2,
        rng=rng,
        decay=decay,
        smoothing=smoothing,
    )
    mean_squares = np.outer(
        1 - decay ** np.arange(1, 11), slope**2
    )  # for a constant gradient
    expected = -np.cumsum(0.1 * slope / np.sqrt(mean_squares + smoothing), axis=0)
    assert_allclose(iterates[1:], expected[1::2])


def test_sgd_blow_up(rng):
    data, n_batches = (rng.normal(size=200),), rng.integers(1, 200)
    run = h.sgd(*MEAN, 5, [50] * 9, data=data, n_batches=n_batches, rng=rng)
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
        method(
            *MEAN, 0, [1], data=data, n_batches=n_batches, rng=np.random.default_rng(0)
        )


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_batches", [5, 50])
def test_the_data_are_copied_only_if_stored_by_column(order, n_batches):
    X, y, rng = (
        np.ones((20_000, 60), order=order),
        np.ones(20_000),
        np.random.default_rng(0),
    )
    peak = peak_bytes(
        lambda: h.sgd(
            *LOGISTIC, np.zeros(61), [0.1], data=(X, y), n_batches=n_batches, rng=rng
        )
    )
    assert peak < (0.7 + (order == "F")) * X.nbytes
