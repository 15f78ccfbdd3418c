"""The exam, edited as a student would edit it."""

import numpy as np
import pytest

from hax606x.claims import OUTDATED
from hax606x.notebooks.files import EXAM

R = "R = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])"
# The edit, the last question to rerun, what must then be shown, and what must no longer be.
EDITS = [
    ("A_Q1, BOUND = 1,", "A_Q1, BOUND = 5,", None, "A = 5 : 121 minima", "A = 1"),
    ("A_Q1, BOUND = 1,", "A_Q1, BOUND = 0,", None, "A = 0 : 1 minima", "49"),
    ("[(-1, 1), (2.5, -3.5)]", "[(0.2, 0), (3, -4), (1, 2)]", "Q5", "depuis (0.2, 0)", "(-1, 1)"),
    ('["BFGS", "Nelder-Mead"]', '["Powell", "Newton-CG", "TNC"]', "Q5", "TNC, depuis", "Nelder"),
    ("= (-1, 1), 0.1, 100", "= (-1, 1), 0.01, 100", None, "[-0.951  0.951], f = 1.903", "γ = 0.1"),
    ("= (-1, 1), 0.1, 100", "= (2, 3), 5, 100", None, "(2, 3) avec γ = 5", "(-1, 1)"),
    ("[0.001, 0.004, 0.04]", "[0.001, 0.004, 0.04, 0.1]", None, "γ = 0.1 : n'a pas convergé", None),
    ("[0.001, 0.004, 0.04]", "[3]", None, "γ = 3 : diverge", "minimum"),
    ("500, 0.001, 0.1", "500, 0.001, 0.02", "Q17", "constant 0.02 : minimum local", "constant 0.1"),
    ("500, 0.001, 0.1", "500, 0.001, 4", "Q17", "constant 4 : diverge", "constant 0.1"),
    ("500, 0.001, 0.1", "30, 0.002, 0.1", "Pour aller plus loin : tous", "constant 0.002", "0.001"),
    ("A_Q15 = 1", "A_Q15 = 3", "Q16", "A = 3, départ", "A = 1"),
    ("A_Q15 = 1", "A_Q15 = -1", "Q16", "A = -1, départ", "A = 1"),
    ("A_Q17 = 5", "A_Q17 = -1", None, "cosine : minimum global", "A = 5"),
    ('{"f₁": (0, 1), "f₂"', '{"f₂"', None, "Alt-GDA sur f₂", "f₁"),
    ("A_Q17 = 5", "A_Q17 = 0", None, "constant 0.1 : minimum global", "A = 5"),
    ("(0.5, -0.5), 0.01, 5000", "(1, 2), 0.5, 5000", None, "explose", "γ = 0.01"),
    ('"f₂": (1, 10)}', '"f₂": (2, 1), "f₃": (1, 1)}', None, "Alt-GDA sur f₃", None),
    (R, "R = np.array([[1, 1, 1], [-1, -1, -1], [-1, -1, -1]])", "Q24", "-0.32", None),
    ("LR_GAME = 0.01", "LR_GAME = 2", "Q24", "Sim-GDA : 1200 pas", "γ = 0.01"),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "through", "shown", "gone"), EDITS)
def test_an_edit_gives_the_new_result_with_true_labels(
    after_run_all, old, new, through, shown, gone
):
    output = after_run_all(EXAM).edit(old, new, through)
    assert shown in output.text
    assert gone is None or gone not in output.text
    assert output.stderr and all(line.startswith(OUTDATED) for line in output.stderr.splitlines())


@pytest.mark.parametrize(
    ("old", "new", "through", "shown"),
    [
        ("BOUND = 1, 5.12", "BOUND = 1, 50", "Q2.", "49 minima"),
        ('"200 R": 200 * R,', '"200 R": 200 * R, "mien": np.eye(3),', None, "mien"),
    ],
)
def test_an_edit_that_leaves_the_text_true_is_not_flagged(after_run_all, old, new, through, shown):
    output = after_run_all(EXAM).edit(old, new, through)
    assert shown in output.text and not output.stderr


def test_a_new_name_reaches_q16_without_rerunning_q15(after_run_all):
    session = after_run_all(EXAM)
    session.run("PRENOM, NOM = 'Abcde', 'Fghij'")
    for text in ("seed = name_length", "x_init = random_start"):
        session.run(session.find(text))
    assert "départ (2.78, -4.91)" in session.run(session.find("show_iterates(x_init, A_Q15)")).text


def test_an_edited_definition_reaches_the_figure(after_run_all):
    session = after_run_all(EXAM)
    session.run("alt_gda = sim_gda")
    assert "Alt-GDA sur f₂\n2199 pas" in session.run(session.find("START_Q19, LR_Q19, M")).text


def test_q15s_text_holds_for_every_name(after_run_all):
    session = after_run_all(EXAM)
    cells = [session.find(text) for text in ("seed = name_l", "x_init = random", "own = ")]
    for seed in range(2, 61):
        session.run(f"PRENOM, NOM = 'A', 'b' * {seed - 1}")
        assert not any(session.run(cell).stderr for cell in cells), seed
        start = np.random.RandomState(seed).uniform(-5.12, 5.12, 2)
        assert session.names["x_init"].tolist() == start.tolist()
        restarts = session.names["schedules"]["cosine redémarré"]
        assert len(session.names["descend"](start, restarts, 1)[1]) <= 100


@pytest.mark.parametrize(
    ("first", "last", "seed"),
    [("Zoé", "Ab", 5), ("Zoe\u0301", "Ab", 5), (" Aa Bb", "d'Ee\u00a0Ff", 10), ("ẹ\u0300", "A", 2)],
)
def test_seed_counts_letters(after_run_all, first, last, seed):
    assert after_run_all(EXAM).names["name_length"](first, last) == seed
