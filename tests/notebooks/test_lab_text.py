"""Each figure and each claim of the lab's answers, against the notebook's results."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, linprog, minimize
from session import curves

statsmodels = pytest.importorskip("statsmodels.api")


def percentages(output):
    return [int(number) for number in re.findall(r"(\d+)%", output.text)]


def test_q2_and_q3(lab):
    (slopes,) = curves(lab.outputs["q2-run"].axes[1])
    n_steps = int(np.ceil(np.log(1e-7) / np.log(0.98)))
    assert_allclose(slopes, 10 * 0.98 ** np.arange(n_steps + 1))
    assert lab.quotes("q2-answer", n_steps)
    output = lab.outputs["q3-run"]
    assert_allclose(curves(output.axes[0])[0], 5 * (-1) ** np.arange(31))
    for line in [
        "f = 26\n",
        "0.5 : 1 pas",
        f"0.99 : {n_steps} pas",
        f"explose à l'itéré {np.ceil(np.log(1e12 / 25) / np.log(1.04**2)):.0f}",
    ]:
        assert line in output.text


def test_q4(lab):
    lines = lab.outputs["q4-run"].axes[0].lines
    good, valley, saddle, lost = (lab.beale(line.get_data()) for line in lines)
    assert 3800 < len(good) < 4000 and good[-1] < 1e-10
    assert len(saddle) == 1 and np.isnan(lost[-1])
    assert valley[-1] == pytest.approx(valley[-3]) != valley[-2]
    hessian = approx_fprime((0, 1), lab.beale_grad)
    assert_allclose(hessian, [[0, 27.75], [27.75, 0]], atol=1e-4)
    t = np.geomspace(1, 1e6)
    floor = lab.beale((-t, 1 + 1 / t))
    formula = 1 / 4 + (1 / 4 - 1 / t) ** 2 + (3 / 8 + 3 / t + 1 / t**2) ** 2
    assert np.allclose(floor, formula) and np.diff(floor).max() < 0
    assert lab.quotes("q4-answer", f"{saddle[0]:.1f}", 27.75, f"{floor[-1]:.2f}")
    rows = re.findall(r"θ = \[(\S+),.* (\S+)", lab.outputs["q4-valley"].text)
    ends, slopes = np.array(rows, dtype=float).T
    assert abs(ends[3] - 3) < 0.1 and ends[0] < ends[1] < ends[2] < -1
    assert slopes[:3].min() > 10


def test_q5(lab):
    first, second, third = (curves(ax) for ax in lab.outputs["q5-run"].axes[3:])
    assert lab.quotes("q5-answer", len(first[0]) - 1, len(first[1]) - 1)
    assert np.diff(first[1]).max() > 0
    assert max(first[0][-1], first[1][-1], second[1][-1], third[0][-1]) < 1e-10
    assert second[0][-1] > 1 and np.isnan(third[1][-1])


def test_q6(lab):
    whole, *blocks = curves(lab.outputs["q6-run"].axes[0])
    assert_allclose(whole, 5 * 0.98 ** np.arange(101))
    assert whole[1] > blocks[0][1] > blocks[1][1]
    floors = [errors[-30:].mean() for errors in blocks]
    assert floors[2] < floors[0] < floors[1] / 5
    assert lab.quotes("q6-answer", f"{blocks[2][-1]:.1g}")


def test_q7(lab):
    panel = lab.outputs["q7-run"].axes[0]
    sgd, rmsprop = curves(panel)
    assert np.nanmin(sgd) > 5 * rmsprop.min() and rmsprop[-1] < 1
    blocks = curves(lab.outputs["q7-run"].axes[1])[0]
    whole = curves(lab.run("q7-run", "n_batches = 5", "n_batches = 1").axes[1])[0]
    assert 10 * np.ptp(whole[-10:]) < np.ptp(blocks[-10:])
    assert np.array_equal(np.isnan(sgd), np.array(panel.lines[0].get_xdata()) > 0.01)


def logit(X, y):
    return statsmodels.Logit(y, statsmodels.add_constant(X)).fit(disp=0)


def standardized(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def test_q8a(lab):
    output, Z = lab.outputs["q8a-run"], standardized(lab.X_NOTES)
    model = logit(Z, lab.Y_NOTES)
    assert_allclose(lab.newton(Z, lab.Y_NOTES, 0), -model.params, atol=1e-8)
    thetas = [np.fromstring(t, sep=",") for t in re.findall(r"\[(.*)\]", output.text)]
    assert_allclose(thetas, [-model.params] * 4, atol=0.03)
    assert np.max(thetas) < 0
    L = np.linalg.norm(model.model.exog, 2) ** 2 / 4
    ratio = L * np.linalg.eigvalsh(model.cov_params()).max()
    rate = (1 - 1 / ratio) ** 2
    assert lab.quotes("q8a-answer", f"{ratio:.1f}", f"{rate:.2f}")
    assert f"L/μ = {ratio:.1f}" in output.text and output.text.count(f"{rate:.4f}") == 2
    rmsprop, sgd, nesterov, plain, predicted = curves(output.axes[0])
    assert_allclose(plain[30:], predicted[30:], rtol=0.05)
    assert lab.quotes("q8a-answer", len(plain) - 1, len(nesterov) - 1)
    assert len(plain) < len(nesterov) and np.diff(nesterov).max() > 0
    assert min(sgd[-30:].mean(), rmsprop[-30:].mean()) > 1e-6


def test_q8a_predicts_each_cohort_from_the_others(lab):
    X, y, right = lab.X_NOTES, lab.Y_NOTES, []
    for cohort in sorted(set(lab.NOTES["promotion"])):
        test = (lab.NOTES["promotion"] == cohort).to_numpy()
        p = logit(X[~test], y[~test]).predict(statsmodels.add_constant(X[test]))
        right.append((p > 0.5) == y[test])
    overall, *rates = (round(100 * r.mean()) for r in [np.hstack(right), *right])
    assert percentages(lab.outputs["q8a-run"]) == [overall, *rates]
    majority = y.sum(), len(y), round(100 * y.mean())
    assert lab.quotes("q8a-answer", overall, min(rates), max(rates), *majority)


def test_q8a_less_momentum_would_beat_the_plain_descent(lab):
    lab.run("q5-function", "momentum=0.9", "momentum=0.45")
    _, _, nesterov, plain, _ = curves(lab.run("q8a-run").axes[0])
    assert len(nesterov) < len(plain) / 2


def test_q8a_probability(lab):
    model = logit(lab.X_NOTES, lab.Y_NOTES)
    (expected,) = 100 * model.predict([[1, 15, 14]])
    assert_allclose(percentages(lab.outputs["q8a-chances"]), [expected] * 4, atol=1.5)
    assert 35 < expected < 40
    assert lab.quotes("q8a-chances-answer", *lab.X_NOTES.mean(axis=0).round(1))
    boundary, student = lab.outputs["q8a-chances"].axes[0].lines
    on_the_line = np.c_[[1, 1], [boundary.get_xy1(), boundary.get_xy2()]]
    assert_allclose(model.predict(on_the_line), 0.5, atol=1e-4)
    assert student.get_xydata().tolist() == [[15, 14]]


def test_q8b_has_no_maximum_likelihood(lab):
    X, y = lab.X_SONAR, lab.Y_SONAR
    assert (X.shape, y.sum(), round(X.sum(), 4)) == ((208, 60), 111, 3510.8897)
    signed = np.c_[np.ones(208), X] * (2 * y[:, np.newaxis] - 1)
    assert linprog(np.zeros(61), signed, -np.ones(208), bounds=(None, None)).success
    output = lab.outputs["q8b-run"]
    *seen, _, lowest, highest, _ = percentages(output)
    assert lab.quotes("q8b-answer", lowest, highest, round(100 * y.mean()), 61, 208)
    assert min(seen) > 90 and np.argmax(seen) == 1
    newton = re.findall(r"(\d+) pas : ‖θ‖ = (\d+).*: 0\n", output.text)
    steps, lengths = np.array(newton, dtype=int).T
    assert steps.tolist() == [7, 8, 9, 10]
    assert_allclose(np.diff(lengths), 63, atol=5)
    losses, norms = output.axes
    assert losses.get_xscale() == losses.get_yscale() == "log"
    for curve in [*curves(losses), *curves(norms)]:  # no levelling off on that scale
        early, late = np.diff(np.log(curve[[1, 19, 199]]))
        assert late / early > 0.4


def test_q8b_with_a_penalty(lab):
    output = lab.outputs["q8b-ridge"]
    rmsprop, sgd, nesterov, plain, _ = curves(*output.axes)
    assert len(nesterov) < 200 and len(plain) == len(sgd) == len(rmsprop) == 1601
    assert max(sgd[50], rmsprop[50]) < plain[50]
    assert plain[-1] < 1e-7 < 1e-5 < min(sgd.min(), rmsprop.min())
    Z, y = standardized(lab.X_SONAR), lab.Y_SONAR
    problem = lab.logistic_loss, np.zeros(61), (Z, y, 0.01)
    optimum = minimize(*problem, jac=lab.logistic_grad, tol=1e-10).x
    assert_allclose(lab.newton(Z, y, 0.01), optimum, atol=1e-6)
    L, mu = (
        np.linalg.eigvalsh(approx_fprime(theta, lab.logistic_grad, 1e-7, Z, y, 0.01))
        for theta in (np.zeros(61), optimum)
    )
    ratio = L.max() / mu.min()
    rates = f"{(1 - 1 / ratio) ** 2:.4f}", f"{plain[-1] / plain[-2]:.4f}"
    assert lab.quotes("q8b-ridge-answer", round(ratio), *rates)
    assert all(rate in output.text for rate in rates)


def test_q8b_rates_are_those_of_other_splits_too(lab, rng):
    X, y, rows = lab.X_SONAR, lab.Y_SONAR, np.arange(208)
    *_, mean, _, _, together = percentages(lab.outputs["q8b-run"])

    def rate(folds):
        return 100 * lab.cross_validate(X, y, folds, 0, 200).mean()

    shuffled = np.mean([rate(rng.permutation(rows) % 5) for _ in range(3)])
    assert_allclose([mean, shuffled], 76.5, atol=3)
    in_runs = rate((rows + rng.integers(20)) // 20 % 5)
    assert max(together, in_runs) < 72 and lab.quotes("q8b-answer", together)


def test_cross_validation_matches_a_sklearn_pipeline(lab):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y, folds = lab.X_SONAR, lab.Y_SONAR, np.arange(208) % 4
    model = make_pipeline(StandardScaler(), LogisticRegression(C=10 / 156, tol=1e-8))
    expected = cross_val_predict(model, X, y, cv=PredefinedSplit(folds)) == y
    assert np.array_equal(lab.cross_validate(X, y, folds, 0.1, 1000), expected)
