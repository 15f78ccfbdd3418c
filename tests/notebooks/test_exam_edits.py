"""The exam, edited as a student would edit it."""

import numpy as np
import pytest
from session import curves

# The cell, the edit, what must then be shown, and what must no longer be.
EDITS = [
    ("q1-run", "A = 1", "A = 5", "les 121 minima locaux du carré", "49"),
    ("q4-run", '"Nelder-Mead"', '"CG"', "CG", "Nelder"),
    ("q6-run", "lr = 0.1", "lr = 0.01", "[-0.951, 0.951], f = 1.903", "γ = 0.1"),
    ("q9-run", "[0.001, 0.01, 0.025, 0.04]", "[0.05]", "γ = 0.05 : 500 pas", "0.04"),
    ("q15-run", "A = 1", "A = -1", "par 0 des 5", "A = 1"),
    ("q15-wells", "A = 1", "A = 5", "0.00 : h = 0.00, stable pour γ < 0.010", "0.048"),
    ("q16-run", "A = 1", "A = 0", "constant 0.1 : f = 0\n", "A = 1"),
    ("q16-run", "A = 1", "A = -1", "constant 0.001 finit en", "A = 1"),
    ("q19-run", "lr = 0.01", "lr = 0.5", "γ = 0.5", "γ = 0.01"),
    ("q22-run", "[1, 0, 0]", "[0.2, 0.3, 0.5]", "p = [0.333, 0.333, 0.333]", "14 pas"),
]


@pytest.mark.parametrize(("cell", "old", "new", "shown", "gone"), EDITS)
def test_an_edit_gives_its_result_and_labels(exam, cell, old, new, shown, gone):
    text = exam.run(cell, old, new).text
    assert shown in text and gone not in text


def fills_its_panel(ax):
    return np.ptp(curves(ax)[0]) > 0.4 * np.ptp(ax.get_ylim())


def test_a_diverging_run_flattens_no_other(exam):
    assert fills_its_panel(exam.run("q6-run", "lr = 0.1", "lr = 5").axes[2])
    assert fills_its_panel(exam.run("q9-run", "0.04]", "3]").axes[0])
    sim_1, _, alt_1, alt_2 = exam.run("q19-run", "lr = 0.01", "lr = 0.03").axes
    assert all(map(fills_its_panel, [sim_1, alt_1, alt_2]))

    exam.run("q10-run", "LR_MAX = 0.1", "LR_MAX = 4")
    convergence = exam.execute(exam.sources["q15-run"], render=True)
    assert fills_its_panel(convergence.axes[0])
    assert exam.run("q16-run").axes[0].viewLim.width < 100


def test_a_sixth_schedule_gets_panels_of_its_own(exam):
    exam.run(
        "q10-run", '    "multistep":', '    "mien": [0.02] * 500,\n    "multistep":'
    )
    *objectives, gradients = (ax for ax in exam.run("q15-run").axes if ax.lines)
    assert [len(ax.lines) for ax in objectives] == [1] * 6
    assert gradients.get_ylabel() == "‖∇f‖"
    assert [ax.axison for ax in exam.run("q16-run").axes if ax.lines] == [True] * 6


def test_another_largest_step_reaches_the_statistics(exam):
    exam.run("q10-run", "LR_MAX = 0.1", "LR_MAX = 0.2")
    assert exam.run("q17-many").value.iloc[3, 0].startswith(("99%", "100%"))


def test_an_edited_definition_reaches_the_later_questions(exam):
    exam.run("q18-alt-function", "grad_y(x_next, y)", "grad_y(x, y)")
    assert "alt_gda sur f₂ : 2199 pas" in exam.run("q19-run").text
    exam.run("q18-alt-function", "maxiter=1000", "maxiter=3")
    assert "alt_gda : 3 pas" in exam.run("q22-run").text
    assert exam.run("q24-run").value["itérations"][1] == 3
