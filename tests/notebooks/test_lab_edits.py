"""The lab, edited as a student would edit it, and run on other grade files."""

import re

import numpy as np
import pytest
from session import curves

# The cell, the edit, what must then be shown, and what must no longer be.
EDITS = [
    ("q2-run", "start = 5", "start = -2", "θ₀ = -2", "798"),
    ("q3-run", "[1, 0.5, 0.99, 1.02]", "[9]", "α = 9 : explose à l'itéré 5", "0.99"),
    ("q4-run", "lr = 0.01", "lr = 0.5", "(-2, -1) : explose", "α = 0.01"),
    ("q5-run", "momentum = 0.9", "momentum = 0", "Nesterov : 3845 pas", "γ = 0.9"),
    ("q6-run", "lr = 0.01", "lr = 0.5", "après 2 époques", "erreur 0.7"),
    (
        "q7-run",
        "step_sizes = [",
        "step_sizes = [0.02, 0.05]  # ",
        "vaut 5.5",
        "meilleur",
    ),
    ("q7-run", "n_batches = 5", "n_batches = 1", "de 1 blocs", "erreur 0.48"),
    ("q8a-run", "ridge = 0", "ridge = 9", "Validation : 59%", "λ = 0"),
    ("q8b-ridge", "ridge = 0.01", "ridge = 1", "λ = 1", "296"),
]


@pytest.mark.parametrize(("cell", "old", "new", "shown", "gone"), EDITS)
def test_an_edit_gives_its_result_and_labels(lab, cell, old, new, shown, gone):
    text = lab.run(cell, old, new).text
    assert shown in text and gone not in text


def test_another_function_redraws_question_2(lab):
    lab.run("q2-tools", "theta**2", "(theta - 2) ** 2", "2 * theta", "2 * (theta - 2)")
    output = lab.run("q2-run")
    t, heights = output.axes[0].lines[0].get_data()
    assert "θ = 2.0\n" in output.text and np.allclose(heights, 1 + (t - 2) ** 2)


@pytest.mark.parametrize("cell", ["q4-run", "q4-valley", "q5-run"])
@pytest.mark.parametrize("start", [(-3, 1), (5, 0.8)])
def test_any_start_is_inside_its_map(lab, cell, start):
    assert lab.run(cell, "(-1, 1)", str(start)).axes[0].viewLim.contains(*start)


def test_a_diverging_run_leaves_the_valley_in_view(lab):
    frame = lab.run("q4-valley", "2.5), 0.001", "2.5), 0.01").axes[0].viewLim
    assert frame.contains(-3.4, 1.26) and frame.width < 10


@pytest.mark.parametrize("steps", ["[1]", "[0.1]", "[0.02]", "[0.012]"])
@pytest.mark.parametrize("n_batches", [5, 20])
def test_rmsprop_stays_in_view_when_sgd_explodes(lab, steps, n_batches):
    edit = "step_sizes = [", f"step_sizes = {steps}  # ", "es = 5", f"es = {n_batches}"
    output = lab.run("q7-run", *edit)
    assert re.search(r"SGD.*: explose à l'itéré \d+\nRMSprop.*: erreur \d", output.text)
    errors, paths = output.axes
    assert errors.viewLim.containsy(*curves(errors)[1])
    assert max(paths.viewLim.size) < 10


@pytest.mark.parametrize(
    ("cell", "old", "new"),
    [("q6-run", "(10, False)", "(101, False)"), ("q7-run", "es = 5", "es = 101")],
)
def test_more_blocks_than_rows_are_refused(lab, cell, old, new):
    with pytest.raises(AssertionError, match="plus de blocs"):
        lab.run(cell, old, new)


@pytest.mark.parametrize("f", ["x @ np.diag([1, 3]) @ x", "np.sum([1, 3] * x**2)"])
def test_levels_of_a_function_that_takes_one_point_at_a_time(lab, f):
    cell = f"draw_levels(plt.gca(), lambda x: {f}, [(-1, -1), (1, 2)], margin=0)"
    assert lab.execute(cell).value.zmax == 1 + 3 * 2**2


def test_an_exact_run_reports_no_error(lab):
    text = lab.run("q6-run", "lr = 0.01", "lr = 0.5").text
    assert float(re.search(r"erreur (\S+)", text)[1]) < 1e-15


def test_an_edited_definition_reaches_question_5(lab):
    lab.run("q5-function", "grad(look_ahead)", "grad(theta)")
    assert len(curves(lab.run("q5-run").axes[3])[1]) != 266


@pytest.fixture
def chances(lab, tmp_path):
    """Saves a history, then runs the optional cell alone on it."""

    def chances(X, y, typed):
        columns = [f"UE {i}" for i in range(len(X[0]))]
        rows = [["Nom", *columns, "Résultat"]]
        for i, (grades, passed) in enumerate(zip(X, y)):
            rows.append([f"Secret{i}", *map(str, grades), "ADM" if passed else "AJ"])
        text = "\n".join(map(";".join, rows)).replace(".", ",")
        (tmp_path / "m1.csv").write_text(text, encoding="cp1252")
        settings = {
            "GRADE_FILE": repr(str(tmp_path / "m1.csv")),
            "COLUMNS": columns,
            "OUTCOME": "'Résultat'",
            "COHORT": None,
            "MY_GRADES": typed,
        }
        lines = lab.sources["own-file"].splitlines()
        for i, line in enumerate(lines):
            if (name := line.partition(" = ")[0]) in settings:
                lines[i] = f"{name} = {settings[name]}"
        return lab.execute("\n".join(lines)).text

    return chances


def test_a_small_class_gets_the_maximum_likelihood(chances, rng):
    statsmodels = pytest.importorskip("statsmodels.api")
    X = rng.uniform(4, 18, (rng.integers(40, 90), rng.integers(1, 6))).round(2)
    y = X.mean(axis=1) + rng.logistic(size=len(X)) > 11
    mine = rng.integers(10, 13, X.shape[1]).tolist()
    text = chances(X, y, mine)
    model = statsmodels.Logit(y, statsmodels.add_constant(X)).fit(disp=0)
    expected = model.get_prediction([[1, *mine]])
    found = [int(number) for number in re.findall(r"(\d+)%", text)]
    wanted = 100 * np.append(expected.predicted, expected.conf_int())
    assert np.allclose(found, wanted, atol=0.51)
    assert not re.search("démonstration|Secret|indicatif", text)


@pytest.mark.parametrize(
    ("grades", "y", "penalised"),
    [
        ([5, 8, 12, 15], [0, 0, 1, 1], True),
        ([5, 10, 10, 15], [0, 0, 1, 1], True),  # separable but for a tie
        ([5, 8, 12, 15], [0, 1, 0, 1], False),
    ],
)
def test_a_penalty_only_where_there_is_no_maximum(chances, grades, y, penalised):
    assert ("indicatif" in chances(np.c_[grades], y, [11])) == penalised


def test_the_probability_comes_from_the_notebooks_descents(lab):
    lab.run("q5-function", "theta = theta - velocity", "break")
    assert "Nesterov : 50%" in lab.run("q8a-chances").text


def test_the_appendix_does_not_depend_on_the_descents(lab):
    lab.run("q5-function", "eps=1e-6", "eps=1e-2")
    assert lab.run("own-file") == lab.outputs["own-file"]
    assert "démonstration" in lab.outputs["own-file"].text


@pytest.mark.parametrize("unit", [0.01, 0.5, 1])
def test_a_rounded_mean_of_the_other_columns_is_refused(chances, rng, unit):
    X = rng.uniform(4, 18, (80, rng.integers(2, 5))).round(2)
    y = X.mean(axis=1) + rng.logistic(size=80) > 11
    X = np.c_[X, (X.mean(axis=1) / unit).round() * unit]
    with pytest.raises(ValueError, match="se déduit des autres"):
        chances(X.round(2), y, [10] * X.shape[1])


def test_a_constant_column_is_named(chances):
    with pytest.raises(ValueError, match="constante"):
        chances([[6, 13], [8, 13], [12, 13], [15, 13]], [0, 1, 0, 1], [10, 10])


@pytest.mark.parametrize(
    "typed",
    ["[12]", "[12,5, 13]", "['12', 13]", "[125, 13]", "[-1, 3]", "0", "[np.nan, 3]"],
)
def test_mistyped_grades_are_refused(lab, typed):
    with pytest.raises(ValueError, match="MY_GRADES"):
        lab.run("own-file", "[17, 15.5]", typed)


def test_a_decimal_comma_is_named(lab):
    with pytest.raises(ValueError, match="virgule décimale"):
        lab.run("own-file", "[17, 15.5]", "[9,5, 11]")
