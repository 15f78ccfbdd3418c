"""Each figure and each claim of the exam's answers, against the notebook's results."""

import re

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, brentq
from scipy.stats import binom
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
    assert f"les {count**2} minima locaux du carré" in exam.outputs["q1-run"].text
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
    by_hand = np.round([0.5 + 10 * np.pi, -0.8 - 10 * np.pi * np.sin(0.8 * np.pi)], 3)
    assert exam.outputs["q3-check"].text.count(str(by_hand.tolist())) == 2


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
    output = exam.outputs["q9-run"]
    runs = [curves(ax)[0] for ax in output.axes]
    for values in runs:
        assert len(values) < 500 and np.diff(values).max() < 1e-14
        assert exam.quotes("q9-answer", f"{values[-1]:.3f}", f"{2 / L:.3f}")
    assert exam.quotes("q9-answer", *[len(values) - 1 for values in runs[1:]])
    bottom = brentq(lambda t: t + np.pi * np.sin(2 * np.pi * t), 0.8, 1)
    curvature = approx_fprime([bottom], exam.rastrigin_grad).item()
    under, over = (f"{1 - lr * curvature:.2f}" for lr in (0.01, 0.04))
    assert under in output.text and over in output.text
    assert exam.quotes(
        "q9-answer", under, over.replace("-", "−"), f"{1 / curvature:.3f}"
    )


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


def first_below(exam, path):
    slopes = np.linalg.norm(exam.rastrigin_grad(path), axis=1)
    return np.append(slopes <= 1e-6, True).argmax()


@seeds
def test_q15_and_q16_hold_for_any_name(exam, seed, capsys):
    runs = exam.run_schedules(start_of(seed), A=1)
    small, large, *varying = (iterates for iterates, _ in runs.values())
    trapped = abs(runs["cosine"][0][-1]) > 1
    for path in varying:
        assert_allclose(path[-1], TRAP * trapped * np.sign(large[-1]), atol=1e-6)
        assert_allclose(path[1], large[1])
    assert np.diff(runs["constant 0.001"][1]).max() < 1e-13
    assert np.all(np.diff(small, axis=0) * (small[-1] - small[0]) >= 0)
    assert_allclose(abs(large[-1][trapped]), TRAP)
    for path in large.T[~trapped]:
        assert abs(path[100:]).max() < 0.45 < np.ptp(path[-50:])
    assert_allclose(varying[2][100], varying[2][-1], atol=1e-9)
    *others, restart = (first_below(exam, path) for path in [small, large, *varying])
    assert restart < min(100, *others) and others[0] > 200
    for path in varying:  # no coordinate changes wells after the first leaps
        assert abs(path[50:] - path[-1]).max() < 0.45

    exam.show_result(runs, A=1)
    sentence = capsys.readouterr().out
    height = ["0.00", "8.53", "17.05"][trapped.sum()]
    assert f"par {0 if trapped.any() else 3} des 5" in sentence
    assert f"f = {height}," in sentence and exam.quotes(
        "q15-explanation", f"{float(height):g}"
    )
    share = int(re.search(r"(\d+)%", sentence)[1])
    assert share == pytest.approx(100 * binom.pmf(trapped.sum(), 2, 0.151), abs=3)


def test_q15_wells(exam):
    texts = exam.outputs["q15-wells"].axes[0].texts
    thresholds = [float(text.get_text().split()[-1]) for text in texts]
    flattest = 2 / (2 + 4 * np.pi**2 * np.cos(2 * np.pi * TRAP))
    assert max(thresholds[:3]) < 0.1 < thresholds[3] == round(flattest, 3)
    assert exam.quotes("q15-explanation", thresholds[0], thresholds[3], f"{TRAP:.2f}")
    assert thresholds[0] == round(2 / L, 3) and exam.quotes("q16-answer", f"{TRAP:.2f}")


def test_the_trap_is_where_q15_and_q16_say(exam):
    starts = np.linspace(2.7, 2.9, 21)
    for start in zip(starts, -starts):
        path, _ = exam.run_schedules(start, A=1)["constant 0.1"]
        assert_allclose(path[-1], [TRAP, -TRAP])
    assert exam.quotes("q16-answer", 2.7, 2.9)


def test_q15_is_explained_by_a_figure_that_is_the_same_for_every_name(exam):
    exam.names["X_INIT"] = start_of(13)
    output = exam.run("q15-coordinates")
    assert output == exam.outputs["q15-coordinates"]
    stairs, cloud, multistep, cosine, restart, *ys = (curves(a)[0] for a in output.axes)
    speeds = -np.diff(stairs)
    assert speeds.min() > 0 and np.count_nonzero(np.diff(np.diff(speeds) > 0)) >= 4
    assert stairs[-1] == pytest.approx(TRAP, abs=0.02)
    assert abs(cloud[50:]).max() < 0.45 < np.ptp(cloud[-50:])
    assert np.ptp(multistep[70:100]) > 0.5 and abs(multistep[115:]).max() < 0.01
    crossing = np.argmax(exam.SCHEDULES["cosine"] < 2 / L)
    assert exam.quotes("q15-explanation", round(crossing, -1))
    assert abs(cosine[crossing - 20]) > 0.05 and abs(cosine[crossing + 30]) < 0.001
    cycles = abs(restart[1:]).reshape(5, 100)
    assert cycles[:, -1].max() < 1e-9 and cycles.max(axis=1).min() > 0.1
    for y in ys[1:]:
        assert (
            np.all(np.diff(np.sign(y[:20] - TRAP))) and abs(y[100:] - TRAP).max() < 1e-4
        )


def test_no_answer_of_q15_to_q17_is_conditional(exam):
    for cell in ("q15-answer", "q15-explanation", "q16-answer", "q17-answer"):
        assert not re.search(r"(?i)\b(si|s'il)\b", exam.sources[cell])


@pytest.mark.parametrize(("seed", "n_trapped"), [(9, 0), (10, 2), (11, 1), (13, 2)])
def test_q16_shows_every_path_and_its_well(exam, seed, n_trapped):
    exam.names["X_INIT"] = start_of(seed)
    output = exam.run("q16-run")
    for ax in output.axes[:5]:
        path = ax.lines[0].get_xydata()
        assert all(ax.viewLim.contains(*point) for point in path)
    first = "Aucune de nos" if n_trapped else "minimum global avec multistep, cosine, "
    assert first in output.text.splitlines()[0]
    assert len(re.findall(r"2\.822", output.text)) >= 3 * n_trapped
    cosine = output.axes[3]
    path, wells = cosine.lines[0].get_xydata(), cosine.collections[1].get_offsets()
    assert (np.ptp(path, axis=0) / cosine.viewLim.size).max() > 0.3
    assert abs(wells - path[-1]).max(axis=1).min() < 0.001


@seeds
def test_q17_holds_for_any_name(exam, seed):
    runs = exam.run_schedules(start_of(seed), A=5)
    small, large, multistep, _, _ = (iterates for iterates, _ in runs.values())
    assert abs(small[-1] - small[0]).max() < 0.6
    assert np.ptp(large[-50:]) > 1 and abs(large).max() < 5 * np.pi
    assert abs(multistep[-1] - multistep[100]).max() < 0.8
    assert abs(exam.rastrigin_grad([small[-1], multistep[-1]], 5)).max() < 1e-6


def test_q17_statistics(exam):
    table = exam.outputs["q17-many"].value
    easy, hard, best = (table[c].str.extract(r"(\d+)%")[0].astype(int) for c in table)
    easy_means, means, _ = (
        table[c].str.extract(r"= (.*)\)")[0].astype(float) for c in table
    )
    assert easy[VARYING].between(65, 75).all()
    assert means["cosine"] < 1 < easy_means["cosine"]
    assert 40 <= hard["cosine"] <= 56 and hard.drop("cosine").max() < 10
    assert 27 <= best["cosine redémarré"] <= 38
    assert means["multistep"] > means["constant 0.001"]
    assert exam.quotes("q17-answer", f"{2 / (2 + 20 * np.pi**2):.5f}")


def test_q17_cosine_relapses_then_meets_the_steps_that_only_the_centre_bears(exam):
    steps = exam.SCHEDULES["cosine"]
    values = exam.rastrigin(np.swapaxes(exam.run_many(steps, A=5), 0, 1), A=5)
    before, during = values[230:250].mean(axis=0), values[270:290].mean(axis=0)
    assert np.mean(during > before) > 0.7
    assert exam.quotes("q17-answer", 280, 0.022, 345) and round(steps[345], 3) == 0.023
    assert abs(exam.run_many([0.0225] * 400, A=5)[-1]).max() < 1
    assert np.mean(abs(exam.run_many([0.015] * 400, A=5)[-1]) < 0.5) < 0.2
    assert (
        len([ax for ax in exam.outputs["q17-run"].axes if ax.get_ylabel() == "y"]) == 5
    )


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
    assert table["itérations"].nunique() == table["p"].map(str).nunique() == 1
    assert exam.quotes("q22-answer", table["itérations"][0])
    assert not table[["gain de A", "gain à dévier"]].any(axis=None)
    assert exam.quotes("q23-answer", (exam.R @ exam.Q_INIT)[2])


def test_q24(exam):
    quarters = np.array([1, 2, 1]) / 4
    assert not np.any(exam.WEIGHTED @ quarters)
    p, q = np.array([[3, 5, 4], [4, 5, 3]]) / 12
    assert_allclose([exam.UNFAIR @ q, exam.UNFAIR.T @ p], 1 / 12)
    assert exam.quotes("q24-answer", f"{exam.UNFAIR.mean():.3f}")
    assert exam.outputs["q24-run"].value["gain à dévier"].min() > 0.3
    for game in (exam.WEIGHTED, exam.UNFAIR):
        ps, qs = exam.play(exam.alt_gda, game, p, q, 0.01, exam.softmax)
        first_order = 1 / 3 + 0.01 / 2 * (game.mean(axis=1) - game.mean())
        assert_allclose(ps[-1], first_order, atol=2e-5)

    closest = re.findall(r"dévier : (.*)", exam.outputs["extragradient-run"].text)
    sim, alt, extra = map(float, closest)
    assert min(sim, alt) > 0.1 and extra == 0
    p, q = p.round(3).tolist(), q.round(3).tolist()
    assert f"extragradient : p = {p}, q = {q}" in exam.outputs["extragradient-run"].text
