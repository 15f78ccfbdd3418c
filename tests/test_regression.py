import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose
from scipy.optimize import OptimizeResult

import helpers as h
from hax606x import evaluation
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
    y, ridge = 1 * (X @ rng.normal(size=d) + rng.logistic(size=n) > 0), 10 ** rng.uniform(-4, 0)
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


def test_a_repeated_column_on_a_large_scale_shares_its_coefficient():
    x = 1e4 * np.array([0, 0, 0, 1, 1, 1])
    theta = h.fit_logistic(np.column_stack([x, x]), [1, 0, 0, 1, 1, 0], 0)
    assert_allclose([theta[0], 1e4 * theta[1:].sum()], np.log([2, 1 / 4]))


def test_a_solver_failure_is_not_called_separable(monkeypatch):
    failure = OptimizeResult(status=4, message="difficulty", x=None)
    monkeypatch.setattr(evaluation, "linprog", lambda *_, **__: failure)
    with pytest.raises(ValueError, match="n'a pas abouti"):
        evaluation.cautious_ridge(np.arange(40.0)[:, None], np.arange(40) % 2)


def test_shipped_grades_match_statsmodels():
    grades = read_grades(
        ROOT / "data/notes.csv", columns=["examen_1", "examen_2"], outcome="valide"
    )
    reference = statsmodels.Logit(grades.y, statsmodels.add_constant(grades.X)).fit(disp=0)
    theta = h.fit_logistic(grades.X, grades.y, 0)
    assert (len(grades.y), grades.y.sum(), len(grades.left_out)) == (232, 138, 1)
    assert_allclose(theta, -reference.params, rtol=1e-6)
    covariance = np.linalg.inv(232 * h.logistic_hessian(theta, grades.X))
    assert_allclose(covariance, reference.cov_params(), rtol=1e-5)


def test_sonar_cross_validation_matches_a_sklearn_pipeline():
    from sklearn.preprocessing import StandardScaler

    sonar = pd.read_csv(ROOT / "data/sonar.csv")
    X, y = sonar.iloc[:, :60].to_numpy(), (sonar["Class"] == "M").to_numpy(int)
    assert (X.shape, y.sum(), round(X.sum(), 4)) == ((208, 60), 111, 3510.8897)
    folds, ridges = evaluation.random_folds(208, 4, np.random.default_rng(0)), [1e-4, 1, 0.01]
    scores = evaluation.held_out_scores(h.fit_logistic, X, y, ridges, folds)
    for fold in folds:
        train = np.setdiff1d(range(208), fold)
        Z = StandardScaler().fit(X[train]).transform(X)
        for ridge, ours in zip(ridges, scores):
            theta = sklearn_fit(Z[train], y[train], ridge)
            assert_allclose(ours[fold], theta[0] + Z[fold] @ theta[1:], atol=1e-2)


def test_scores_match_sklearn(rng):
    from sklearn import metrics

    scores, y = rng.normal(size=30), rng.integers(2, size=30)
    p = 1 / (1 + np.exp(scores))
    assert evaluation.accuracy(scores, y) == metrics.accuracy_score(y, p > 0.5)
    assert evaluation.log_loss(scores, y) == pytest.approx(metrics.log_loss(y, p))


def test_a_constant_column_becomes_zero():
    scale = evaluation.standardizer(np.array([[0.1, 1], [0.1, 3], [0.1, 2]]))
    assert_allclose(scale(np.array([7, 3])), [0, 1.5**0.5])


@pytest.mark.parametrize(
    ("x", "y", "ridge"),
    [
        ([0, 1, 2, 3] * 10, [0, 1, 0, 1] * 10, 0),
        ([0, 1, 2, 3] * 10, [0, 0, 1, 1] * 10, 1 / 40),  # separable
        ([0, 1, 1, 2] * 10, [0, 0, 1, 1] * 10, 1 / 40),  # separable but for ties
        ([0, 0, 0, 0] * 10, [0, 1, 0, 1] * 10, 1 / 40),  # constant
        ([0, 1, 2, 3], [0, 1, 0, 1], 1 / 4),  # tiny
    ],
)
def test_ridge_only_where_the_likelihood_cannot_be_trusted(x, y, ridge):
    assert evaluation.cautious_ridge(np.array(x)[:, None], np.array(y))[0] == ridge


@pytest.mark.parametrize(
    ("last", "earlier"), [("P10", "P9"), ("S1 2021", "S2 2020"), ("2003-2", "2003-1")]
)
def test_the_last_cohort_is_held_out(last, earlier):
    test, _ = evaluation.hold_out(np.array([1, 0, 1]), np.array([last, earlier, earlier]), None)
    assert test.tolist() == [True, False, False]


def test_a_tiny_earlier_cohort_is_not_enough_to_learn_from():
    cohorts = np.array(["2020"] * 4 + ["2021"] * 36)
    assert evaluation.hold_out(np.arange(40) % 2, cohorts, np.random.default_rng(0))[0].sum() == 10


def test_a_random_split_leaves_both_classes_to_learn_from(rng):
    y = np.array([0, 1, *rng.integers(2, size=rng.integers(1, 9))])
    test, _ = evaluation.hold_out(y, np.full(len(y), "2020"), rng)
    assert test.any() and set(y[~test]) == {0, 1}
