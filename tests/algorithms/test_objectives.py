import pytest
import torch
from numpy.testing import assert_allclose

import helpers as h


def agrees_with_autograd(f, grad, torch_f, point):
    tensor = torch.tensor(point, requires_grad=True)
    value = torch_f(tensor)
    value.backward()
    assert_allclose(f(point), value.item(), rtol=1e-12)
    assert_allclose(grad(point), tensor.grad.numpy(), rtol=1e-10, atol=1e-12)


def test_rastrigin(rng):
    A = rng.uniform(-5, 5)
    agrees_with_autograd(
        lambda p: h.rastrigin(p, A),
        lambda p: h.rastrigin_grad(p, A),
        lambda p: (A + p**2 - A * torch.cos(2 * torch.pi * p)).sum(),
        rng.uniform(-5, 5, 2),
    )


def test_beale(rng):
    def beale(t):
        return sum(
            (c - t[0] + t[0] * t[1] ** k) ** 2
            for k, c in enumerate([1.5, 2.25, 2.625], 1)
        )

    agrees_with_autograd(h.beale, h.beale_grad, beale, rng.uniform(-4.5, 4.5, 2))


@pytest.mark.parametrize("f", [h.rastrigin, h.beale])
def test_a_third_coordinate_is_not_silently_dropped(f):
    with pytest.raises(ValueError):
        f([1, 2, 3])


def test_logistic(rng):
    X, y, theta = rng.normal(size=(30, 4)), rng.integers(2, size=30), rng.normal(size=5)

    def loss(t):
        scores = t[0] + torch.tensor(X) @ t[1:]
        fit = torch.nn.functional.binary_cross_entropy_with_logits(
            -scores, torch.tensor(y * 1.0)
        )
        return fit + 0.15 * (t[1:] ** 2).sum()

    agrees_with_autograd(
        lambda t: h.logistic_loss(t, X, y, 0.3),
        lambda t: h.logistic_grad(t, X, y, 0.3),
        loss,
        theta,
    )
    hessian = torch.autograd.functional.hessian(loss, torch.tensor(theta))
    assert_allclose(h.logistic_hessian(theta, X, 0.3), hessian.numpy(), atol=1e-12)


@pytest.mark.parametrize("function", [h.logistic_loss, h.logistic_grad])
def test_logistic_takes_stacked_parameters(function, rng):
    X, y, thetas = (
        rng.normal(size=(4, 3)),
        rng.integers(2, size=4),
        rng.normal(size=(4, 4)),
    )
    assert_allclose(
        function(thetas, X, y, 0.1).T, [function(t, X, y, 0.1) for t in thetas.T]
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("score", "y", "loss", "slope"),
    [(800, 1, 800, 1), (800, 0, 0, 0), (-800, 1, 0, 0), (-800, 0, 800, -1)],
)
def test_extreme_scores(score, y, loss, slope):
    assert h.logistic_loss([0, score], [[1]], [y]) == loss
    assert h.logistic_grad([0, score], [[1]], [y]).tolist() == [slope, slope]


@pytest.mark.parametrize("y", [[-1, 1], [[0], [1]], [1], [1, 2], [0.5, 1]])
@pytest.mark.parametrize("function", [h.logistic_loss, h.logistic_grad])
def test_labels_must_be_one_bit_per_row(function, y):
    with pytest.raises(ValueError, match="y"):
        function([0, 1], [[1], [2]], y)
