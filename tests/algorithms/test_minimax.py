import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

import helpers as h

pytestmark = pytest.mark.filterwarnings("error")
BILINEAR = (lambda x, y: y, lambda x, y: x)
every = pytest.mark.parametrize("method", [h.sim_gda, h.alt_gda, h.extragradient])


@every
def test_closed_form_on_a_quadratic_game(method, rng):
    a, b, lr, start = rng.uniform(0, 1), rng.uniform(1, 10), 0.01, rng.normal(size=2)
    c, s = 1 - lr * a, lr * b
    field = lr * np.array([[a, b], [-b, a]])
    matrix = {
        h.sim_gda: np.eye(2) - field,
        h.alt_gda: np.array([[c, -s], [s * c, c - s * s]]),
        h.extragradient: np.eye(2) - field + field @ field,
    }[method]
    xs, ys = method(
        lambda x, y: a * x + b * y, lambda x, y: b * x - a * y, *start, lr, maxiter=50
    )
    expected = [np.linalg.matrix_power(matrix, k) @ start for k in range(51)]
    assert_allclose(np.column_stack([xs, ys]), expected, atol=1e-12)


def test_both_players_must_be_still():
    assert h.sim_gda(*BILINEAR, 0.5, -0.5, 0.01, eps=1e-4).status == "maxiter"


@every
@pytest.mark.parametrize("lr", [1e-17, 1e-9, 0.1, 0.5, 1])
def test_converged_is_true_of_the_point_returned(method, lr):
    run = method(lambda x, y: 2 * x, lambda x, y: -2 * y, 5, 5, lr)
    assert (run.status == "converged") == (np.hypot(run.xs[-1], run.ys[-1]) < 1e-4)


@every
def test_a_run_that_settles_says_so(method, rng):
    b, lr = rng.uniform(0, 5), 10 ** rng.uniform(-2.5, -1.7)
    gradients = lambda x, y: x + b * y, lambda x, y: b * x - y
    assert (
        method(*gradients, *rng.normal(size=2), lr, maxiter=10_000).status
        == "converged"
    )


@pytest.mark.parametrize(("maxiter", "status"), [(39, "maxiter"), (44, "diverged")])
def test_divergence_is_a_millionfold_growth(maxiter, status):
    assert h.sim_gda(*BILINEAR, 1, 0, 1, maxiter=maxiter).status == status  # √2 a step


@pytest.mark.parametrize(("lr", "maxiter"), [(1, 100), (10, 1000)])
def test_blow_up(lr, maxiter):
    run = h.sim_gda(*BILINEAR, 1, 1, lr, maxiter=maxiter)
    assert run.status == "diverged" and np.isfinite([run.xs, run.ys]).all()


@every
def test_x_minimises_and_y_maximises(method):
    R, start = np.array([[1, 2], [-1, 0], [-1, -1]]), np.array([0.0, 1.0])
    run = method(
        lambda q, p: R.T @ p,
        lambda q, p: R @ q,
        start,
        [0, 0, 1],
        0.1,
        project=h.project_simplex,
    )
    assert run.status == "converged" and start.tolist() == [0, 1]
    assert_allclose([*run.xs[-1], *run.ys[-1]], [1, 0, 1, 0, 0], atol=1e-9)


@every
@pytest.mark.parametrize(
    ("x", "y", "lr", "cause"),
    [
        (1, 1, -1, "pas"),
        (1, 1, np.nan, "pas"),
        (np.nan, 1, 1, "départ"),
        ([1, 2], 1, 1, "forme"),
    ],
)
def test_nonsense_is_named(method, x, y, lr, cause):
    with pytest.raises(ValueError, match=cause):
        method(*BILINEAR, x, y, lr)


def test_softmax(rng):
    p = rng.normal(size=4) * 10.0 ** rng.integers(4)
    assert_allclose(h.softmax(p), special.softmax(p))


def test_projection_meets_the_optimality_condition(rng):
    p = rng.normal(size=rng.integers(1, 8)) * 10.0 ** rng.integers(-1, 2)
    nearest = h.project_simplex(p)
    assert nearest.min() >= 0 and nearest.sum() == pytest.approx(1)
    assert np.all((np.eye(len(p)) - nearest) @ (p - nearest) < 1e-12)
