import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import helpers as h
from hax606x.grades import read_grades

linear_model = pytest.importorskip("sklearn.linear_model")
statsmodels = pytest.importorskip("statsmodels.api")


def sklearn_fit(X, y, ridge):
    model = linear_model.LogisticRegression(
        C=1 / (ridge * len(y)), solver="newton-cholesky", tol=1e-12
    ).fit(X, y)
    return -np.append(model.intercept_, model.coef_)


def test_fit_matches_sklearn(rng):
    n, d = int(10 ** rng.uniform(1.5, 4.7)), rng.integers(1, 8)
    X = rng.normal(size=(n, d)) * rng.uniform(0.1, 10, d) + rng.normal(size=d)
    X[:, 0] = np.arange(n) % 29 == 1  # a rare column, which a sample of rows can miss
    y, ridge = (
        1 * (X @ rng.normal(size=d) + rng.logistic(size=n) > 0),
        10 ** rng.uniform(-4, 0),
    )
    assert_allclose(h.fit_logistic(X, y, ridge), sklearn_fit(X, y, ridge), atol=1e-4)


def test_fit_with_a_very_rare_column(rng):
    X = np.column_stack([rng.normal(size=(50_000, 2)), rng.random(50_000) < 0.0005])
    Z, y = (X - X.mean(0)) / X.std(0), 1 * (X[:, 0] + rng.logistic(size=50_000) > 0)
    reference = statsmodels.Logit(y, statsmodels.add_constant(Z)).fit(disp=0)
    assert_allclose(h.fit_logistic(Z, y, 0), -reference.params, atol=1e-7)


@pytest.mark.parametrize("convert", [np.ndarray.tolist, pd.DataFrame])
@pytest.mark.parametrize("start", [None, [30, -40]])
def test_fit_takes_lists_and_tables_and_far_starts(convert, start):
    X, y = (
        np.array([[0], [0], [0], [1], [1], [1]]),
        pd.Series([True, False, False, True, True, False]),
    )
    assert_allclose(h.fit_logistic(convert(X), y, 0, start), np.log([2, 1 / 4]))


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[0], [1]], [0, 1], "séparables"),
        ([[0], [np.nan]], [0, 1], "NaN"),
        ([[0], [1]], [1, 1], "des 0 et des 1"),
        ([0, 1], [0, 1], "matrice"),
    ],
)
def test_fit_names_what_it_cannot_do(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        h.fit_logistic(X, y, 0)


def test_fit_refuses_just_the_data_that_a_linear_programme_separates(rng):
    """Few rows of small integers give ties, and both verdicts."""
    verdicts = set()
    for _ in range(40):
        n, d = rng.integers(6, 25), rng.integers(1, 4)
        X = rng.integers(4, size=(n, d))
        y = X.sum(axis=1) + rng.logistic(size=n) / 2 > 1.5 * d
        y[:2] = True, False
        signed = np.c_[np.ones(n), X] * np.where(y, 1, -1)[:, np.newaxis]
        sides = np.vstack([signed, signed.sum(axis=0)])
        plane = linprog(np.zeros(d + 1), sides, [0] * n + [-1], bounds=(None, None))
        verdicts.add(plane.success)
        X = X * 10 ** rng.uniform(-2, 3, d)
        if plane.success:
            with pytest.raises(h.SeparableError):
                h.fit_logistic(X, y, 0)
        else:
            assert_allclose(
                h.logistic_grad(h.fit_logistic(X, y, 0), X, y), 0, atol=1e-4
            )
    assert verdicts == {True, False}


def test_a_rare_column_that_separates_its_few_rows_is_refused(rng):
    X = np.column_stack([rng.normal(size=30_000), np.arange(30_000) % 9973 == 1])
    y = (X[:, 0] + rng.logistic(size=30_000) > 0) | (X[:, 1] == 1)
    with pytest.raises(h.SeparableError):
        h.fit_logistic(X, y, 0)


def test_a_rare_event_in_a_large_table_is_not_a_separation():
    x = np.arange(400_000) % 2
    y = np.isin(np.arange(400_000), [0, 1, 3])
    odds = 199_999, 199_998 / 2
    expected = np.log([odds[0], odds[1] / odds[0]])
    assert_allclose(h.fit_logistic(np.c_[x], y, 0), expected, atol=0.01)


def test_a_repeated_column_on_a_large_scale_shares_its_coefficient():
    x = 1e4 * np.array([0, 0, 0, 1, 1, 1])
    theta = h.fit_logistic(np.column_stack([x, x]), [1, 0, 0, 1, 1, 0], 0)
    assert_allclose([theta[0], 1e4 * theta[1:].sum()], np.log([2, 1 / 4]))


def test_the_units_of_a_column_only_rescale_its_coefficient(rng):
    x = np.array([0, 0, 0, 1, 1, 1])
    unit = 10 ** rng.uniform(-15, 9)
    theta = h.fit_logistic(unit * x[:, np.newaxis], [1, 0, 0, 1, 1, 0], 0)
    assert_allclose(theta * [1, unit], np.log([2, 1 / 4]), rtol=1e-6)


def test_shipped_grades_match_statsmodels():
    grades = read_grades(
        ROOT / "data/notes.csv", columns=["examen_1", "examen_2"], outcome="valide"
    )
    reference = statsmodels.Logit(grades.y, statsmodels.add_constant(grades.X)).fit(
        disp=0
    )
    theta = h.fit_logistic(grades.X, grades.y, 0)
    assert (len(grades.y), grades.y.sum(), len(grades.left_out)) == (232, 138, 1)
    assert_allclose(theta, -reference.params, rtol=1e-6)
    covariance = np.linalg.inv(232 * h.logistic_hessian(theta, grades.X))
    assert_allclose(covariance, reference.cov_params(), rtol=1e-5)
