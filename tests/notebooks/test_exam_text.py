"""Each figure and each claim of the exam's answers, against the notebook's results."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from session import curves

L = 2 + 4 * np.pi**2
TRAP = brentq(lambda t: t + np.pi * np.sin(2 * np.pi * t), 2.75, 3)
VARYING = ["multistep", "cosine", "cosine redémarré"]
seeds = pytest.mark.parametrize("seed", range(2, 41))


def start_of(seed):
    return np.random.RandomState(seed).uniform(-5.12, 5.12, 2)


def test_q1_counts_the_minima(exam):
    t = np.linspace(-10, 10, 20_000)
    count = np.sum(np.diff(np.sign(t + np.pi * np.sin(2 * np.pi * t))) > 0)
    assert f"ses {count**2} minima" in exam.outputs["q1-run"].text
    assert exam.quotes("q1-answer", count, count**2)


def test_q2_and_q3(exam):
    limit = 1 / (2 * np.pi**2)
    chord = (exam.rastrigin((0, 0)) + exam.rastrigin((1, 0))) / 2
    assert exam.quotes("q2-answer", exam.rastrigin((0.5, 0)), chord, f"{limit:.4f}")
    t = np.linspace(-2, 2, 1001)
    for ratio in (-1.02, -0.98, 0.98, 1.02):
        bends = np.diff(exam.rastrigin((t, 0 * t), ratio * limit), n=2)
        assert (bends.min() > 0) == (abs(ratio) < 1)
    steepest = np.max(np.diff(exam.rastrigin_grad(t)) / np.diff(t))
    assert exam.quotes("q3-answer", f"{steepest:.1f}")


def test_q4_and_q5(exam):
    table = exam.outputs["q4-run"].value
    first, second, third, fourth = table["f(x, y)"]
    assert first == second and third != fourth and table["f(x, y)"].min() > 1
    assert exam.quotes("q4-answer", first) and exam.quotes("q5-answer", first)
    bfgs, simplex = (exam.run_scipy((-1, 1), m) for m in ("BFGS", "Nelder-Mead"))
    assert bfgs.success and simplex.nfev > 5 * bfgs.nfev
    assert all(f"`{key}`" in exam.sources["q5-answer"] for key in [*bfgs, *simplex])
    inverse = 1 / (2 + 4 * np.pi**2 * np.cos(2 * np.pi * bfgs.x[1]))
    assert exam.quotes("q5-answer", f"{bfgs.x[1]:.3f}", f"{inverse:.3f}")
    assert_allclose(bfgs.hess_inv @ [1, 1], [1, 1], rtol=0.01)
    assert_allclose(bfgs.hess_inv @ [-1, 1], [-inverse, inverse], rtol=0.02)


def test_q6(exam):
    sgd, rms_32, rms_64 = (curves(ax)[0] for ax in exam.outputs["q6-run"].axes)
    assert abs(sgd[3:]).max() < 0.45 and np.ptp(sgd[-30:]) > 0.5
    assert not rms_32[1:].any()
    assert 0 < abs(rms_64[1]) < 1e-7
    assert np.all(np.diff(np.sign(rms_64[-20:] + 0.951)))
    end = exam.run_torch(torch.optim.RMSprop, (-1, 1), 0.1, 100, torch.float64)[-1]
    figures = f"{1 - 0.1 * L:.2f}", f"{2 / L:.3f}", f"{exam.rastrigin(end):.3f}", 0.45
    assert exam.quotes("q6-answer", *figures)


def test_q9(exam):
    for ax in exam.outputs["q9-run"].axes:
        (values,) = curves(ax)
        assert len(values) < 500 and np.diff(values).max() < 1e-14
        assert exam.quotes("q9-answer", f"{values[-1]:.3f}", f"{2 / L:.3f}")


def test_q10_to_q12(exam):
    multistep, cosine, restart = (exam.SCHEDULES[name] for name in VARYING)
    assert exam.quotes("q10-answer", np.argmax(multistep < 0.00099))
    assert multistep[-1] == pytest.approx(1e-5)
    assert cosine[-1] == pytest.approx(0.001, rel=0.01)
    assert np.flatnonzero(restart == restart[0]).tolist() == [0, 100, 200, 300, 400]
    literal = restart[99] + 0.099 / 2 * (1 - np.cos(np.pi / 100))
    assert literal == pytest.approx(0.001, rel=0.05)


@pytest.mark.parametrize(
    ("first", "last", "seed"),
    [("Zoé", "Ab", 5), ("Zoe\u0301", "Ab", 5), (" Aa Bb", "d'Ee\u00a0Ff", 10)],
)
def test_q13_and_q14(exam, first, last, seed):
    exam.names.update(PRENOM=first, NOM=last)
    exam.run("q13-run")
    exam.run("q14-run")
    assert exam.X_INIT.tolist() == start_of(seed).tolist()


@seeds
def test_q15_and_q16_hold_for_any_name(exam, seed):
    runs = exam.run_schedules(start_of(seed), A=1)
    said = {name: exam.outcome(iterates, 1) for name, (iterates, _) in runs.items()}
    small, large, multistep, cosine, restart = (values for _, values in runs.values())
    x_trapped, y_trapped = trapped = abs(runs["cosine"][0][-1]) > 1
    fates = [["minimum global", "y piégée"], ["x piégée", "x et y piégées"]]
    fate = fates[int(x_trapped)][int(y_trapped)]

    for name in VARYING:
        assert said[name] == fate
        assert_allclose(abs(runs[name][0][-1]), TRAP * trapped, atol=1e-6)
    assert cosine[-1] == pytest.approx(8.5266 * trapped.sum(), abs=1e-3)
    assert min(small[-1], large[-1]) > cosine[-1] - 1e-9

    assert np.diff(small).max() < 1e-13 and said["constant 0.001"] != "oscille"
    assert (len(small) == 501) >= (said["constant 0.001"] == "descend encore")
    assert said["constant 0.1"] == (fate if trapped.all() else "oscille")
    assert_allclose(multistep[:101], large[:101])
    assert 110 < len(multistep) < 170
    if trapped.all():
        assert_allclose([small[-1], large[10]], cosine[-1], atol=0.02)
    else:
        assert 260 < len(cosine) < 320
        free = runs["cosine"][0].T[~trapped][0]
        assert np.all(free[200:260] * free[201:261] < 0)
    assert_allclose(restart[100::100], restart[-1], atol=1e-9)
    bumps = restart[101:].reshape(4, 100).max(axis=1) - restart[-1]
    assert np.all(bumps < 1e-9) if trapped.all() else np.all(bumps > 0.1)

    steps = exam.SCHEDULES["cosine redémarré"]
    problem = exam.rastrigin, exam.rastrigin_grad, start_of(seed), steps
    first_cycle = exam.gradient_descent(*problem)[1]
    assert len(first_cycle) < min(100, *map(len, [small, large, multistep, cosine]))
    for path in runs["constant 0.1"][0].T[~trapped]:
        assert abs(path[np.argmax(abs(path) < 0.45) :]).max() < 0.45


def test_q15_and_q16_figures(exam):
    crossing = np.argmax(exam.SCHEDULES["cosine"] < 2 / L)
    height = exam.rastrigin((TRAP, 0))
    quoted = round(crossing, -1), f"{height:.2f}", f"{2 / L:.3f}"
    assert exam.quotes("q15-answer", *quoted, f"{2 * height:.2f}")
    threshold = 2 / (2 + 4 * np.pi**2 * np.cos(2 * np.pi * TRAP))
    assert exam.quotes("q15-answer", f"{1 - 0.2 / threshold:.2f}")
    assert exam.quotes("q16-answer", f"{TRAP:.2f}", f"{threshold:.3f}")
    output = exam.outputs["q16-trap"]
    thresholds = [float(text.get_text().split()[-1]) for text in output.axes[0].texts]
    assert max(thresholds[:3]) < 0.1 < thresholds[3] == round(threshold, 3)
    x, y = curves(output.axes[1])
    assert_allclose([x[-1], y[-1]], [0, TRAP], atol=1e-6)


@pytest.mark.parametrize("seed", [9, 10, 11, 13])
def test_q16_shows_every_path(exam, seed):
    exam.names["X_INIT"] = start_of(seed)
    for ax in exam.run("q16-run").axes:
        extent = np.ptp(ax.lines[0].get_xydata(), axis=0).max()
        assert 0.15 < extent / np.ptp(ax.get_xlim()) < 1


@seeds
def test_q17_holds_for_any_name(exam, seed):
    runs = exam.run_schedules(start_of(seed), A=5)
    small, large, multistep, _, _ = (iterates for iterates, _ in runs.values())
    assert len(small) <= 500 and abs(small[-1] - small[0]).max() < 0.6
    assert exam.outcome(large, 5) == "oscille" and 5.12 < abs(large).max() < 5 * np.pi
    assert len(multistep) <= 500 and abs(multistep[-1] - multistep[100]).max() < 0.8


def test_q17_statistics(exam):
    table = exam.outputs["q17-many"].value.pivot(index="stratégie", columns="A")
    easy, hard, easy_means, means = (table[column] for column in table)
    assert easy[VARYING].between(65, 75).all()
    assert means["cosine"] < 1 < easy_means["cosine"]
    assert 40 <= hard["cosine"] <= 56 and hard.drop("cosine").max() < 12
    assert means["multistep"] > means["constant 0.001"] > 3 * means["cosine redémarré"]
    assert exam.quotes("q17-answer", f"{2 / (2 + 20 * np.pi**2):.5f}")


def test_q19(exam):
    paths = [ax.lines[0].get_xydata() for ax in exam.outputs["q19-run"].axes]
    sim_1, sim_2, alt_1, alt_2 = (np.linalg.norm(path, axis=1) for path in paths)
    assert_allclose(sim_1, 0.5**0.5 * (1 + 0.01**2) ** (np.arange(5001) / 2))
    assert exam.quotes("q19-answer", f"{sim_1[0]:.3f}", f"{sim_1[-1]:.3f}")
    assert_allclose(alt_1, 0.709, atol=0.003)
    assert len(sim_2) / len(alt_2) == pytest.approx(2, abs=0.05)
    rates = [(run[-1] / run[0]) ** (1 / len(run)) for run in (sim_2, alt_2)]
    assert exam.quotes("q19-answer", *np.round(rates, 3))


def test_q21_to_q23(exam):
    assert exam.quotes("q21-answer", *exam.softmax([1, 0, 0]).round(2))
    game = exam.R, exam.P_INIT, exam.Q_INIT, exam.LR_GAME, exam.softmax
    sim, alt = (np.hstack(exam.play(m, *game)) for m in (exam.sim_gda, exam.alt_gda))
    assert_allclose(sim, alt, atol=0.005)
    assert_allclose(sim[-1], 1 / 3, atol=1e-5)
    table = exam.outputs["q23-run"].value
    assert table["itérations"].nunique() == table["p"].nunique() == 1
    assert exam.quotes("q22-answer", table["itérations"][0])
    assert not table[["gain de A", "gain à dévier"]].any(axis=None)
    assert exam.quotes("q23-answer", (exam.R @ exam.Q_INIT)[2])


def test_q24(exam):
    quarters = np.array([1, 2, 1]) / 4
    assert not np.any(exam.WEIGHTED @ quarters)
    p, q = np.array([[3, 5, 4], [4, 5, 3]]) / 12
    assert_allclose([exam.UNFAIR @ q, exam.UNFAIR.T @ p], 1 / 12)
    assert exam.outputs["q24-run"].value["gain à dévier"].min() > 0.3
    for game in (exam.WEIGHTED, exam.UNFAIR):
        ps, qs = exam.play(exam.alt_gda, game, p, q, 0.01, exam.softmax)
        first_order = 1 / 3 + 0.01 / 2 * (game.mean(axis=1) - game.mean())
        assert_allclose(ps[-1], first_order, atol=2e-5)

    sim, alt, _ = curves(exam.outputs["extragradient-run"].axes[0])
    assert min(sim.min(), alt.min()) > 0.1
    assert f"extragradient : p = {p}, q = {q}" in exam.outputs["extragradient-run"].text
