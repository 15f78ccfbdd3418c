"""The lab, edited as a student would edit it."""

import re
import shutil

import numpy as np
import pytest
from conftest import ROOT

from hax606x.claims import OUTDATED
from hax606x.notebooks.execution import execute
from hax606x.notebooks.files import LAB, read

STARTS = "(-1, 1), (2, 2.5)]"
# The edit, what must then be shown, and what must no longer be.
EDITS = [
    ("LR_Q2 = 5, 0.01", "LR_Q2 = 3, 0.5", "θ₀ = 3, α = 0.5 : converge (1 pas)", "798"),
    ("LR_Q2 = 5, 0.01", "LR_Q2 = 5, 30", "α = 30 : diverge", "converge"),
    ("LR_Q2 = 5, 0.01", "LR_Q2 = 0, 0.01", "converge (0 pas)", "798"),
    ("[1, 0.5, 0.99, 1.005]", "[0.0001, 0.1, 0.9999, 1, 1.0005, 9]", "α = 9 : diverge", "0.5 "),
    ("[1, 0.5, 0.99, 1.005]", "[1.0005]", "α = 1.0005 : s'éloigne", "cycle"),
    ("START_Q3 = 5", "START_Q3 = -2", "θ₀ = -2", "θ₀ = 5"),
    (STARTS, STARTS[:-1] + ", (1, 1)]", "(1, 1) : converge (3845 pas)", None),
    ("N_ITER_Q4 = 0.01,", "N_ITER_Q4 = 0.5,", "(-2, -1) : diverge", "α = 0.01"),
    ("= (1, 1), 0.01, 0.9, 5000", "= (-2, -1), 0.01, 0.9, 500", "Nesterov : diverge", "(1, 1)"),
    ("= (1, 1), 0.01, 0.9, 5000", "= (1, 1), 0.02, 0.5, 500", "α = 0.02 et γ = 0.5", "γ = 0.9"),
    ("0.1)]  #", "0.1), (4, 0.2), (50, 2)]  #", "B = 50, α = 2 → diverge", None),
    ("N_EPOCHS_Q6 = 5, 100", "N_EPOCHS_Q6 = -1, 10", "θ₀ = -1", "θ₀ = 5"),
    ("= (5, -2), 0.9, 30", "= (1, 4), 0.5, 10", "depuis (1, 4), γ = 0.5", "30 époques"),
    ("[0.002, 0.004, 0.006, 0.008, 0.009, 0.02, 0.05, 0.1, 0.2, 0.5]", "[1]", "diverge", "0.05"),
    ("N_FOLDS = 0.01, 13", "N_FOLDS = 1, 4", "λ = 1, 4 plis", "λ = 0.01"),
    ("KAPPA = 100", "KAPPA = 9", "facteur 0.800", "κ = 100"),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "shown", "gone"), EDITS)
def test_an_edit_gives_the_new_result_with_true_labels(after_run_all, old, new, shown, gone):
    output = after_run_all(LAB).edit(old, new)
    assert shown in output.text
    assert gone is None or gone not in output.text
    assert all(line.startswith(OUTDATED) for line in output.stderr.splitlines())


def test_later_cells_use_the_edited_definition(after_run_all):
    output = after_run_all(LAB).edit("values, *, eps=1e-6", "values, *, eps=1e-3", through="2.")
    assert "converge (456 pas)" in output.text and "798 pas" in output.stderr


def write_history(path, X, y):
    """Writes a grade file, and returns the settings cell that describes it."""
    columns = [f"UE {i}" for i in range(X.shape[1])]
    rows = [";".join(["Secret", *map(str, x), "ADM" if ok else "AJ"]) for x, ok in zip(X, y)]
    text = "\n".join([";".join(["Nom", *columns, "Résultat"]), *rows]).replace(".", ",")
    path.write_text(text, encoding="cp1252")
    return (
        f"GRADE_FILE, COLUMNS, OUTCOME = {str(path)!r}, {columns}, 'resultat'\n"
        "PASS_MARK = COHORT = MAX_GRADE = None"
    )


def chances(session, typed):
    """Runs the probability cell alone."""
    cell = session.find("MY_GRADES = []")
    return session.run(cell.source.replace("MY_GRADES = []", f"MY_GRADES = {typed}")).text


def test_new_settings_then_the_probability_cell_alone(after_run_all, tmp_path, rng):
    statsmodels = pytest.importorskip("statsmodels.api")
    X = rng.uniform(4, 18, (200, rng.integers(1, 5))).round(2)
    y, mine = X.mean(1) + rng.logistic(size=200) > 11, rng.integers(10, 13, X.shape[1]).tolist()
    session = after_run_all(LAB)
    session.run(write_history(tmp_path / "m1.csv", X, y))
    text = chances(session, mine)
    model = statsmodels.Logit(y, statsmodels.add_constant(X)).fit(disp=0)
    expected = model.get_prediction([[1, *mine]])
    found = re.search(r"valider : (\d+) % .*: (\d+) % à (\d+) %", text).groups()
    assert list(map(int, found)) == [
        round(100 * p) for p in [*expected.predicted, *expected.conf_int()[0]]
    ]
    assert "m1.csv : 200 étudiants" in text and f"UE 0 = {mine[0]}" in text
    assert "démonstration" not in text and "Secret" not in text


def test_the_demonstration_file_is_known_under_any_name(after_run_all, tmp_path):
    session = after_run_all(LAB)
    session.run(f"GRADE_FILE = {str(shutil.copy(ROOT / 'data/notes.csv', tmp_path / 'm.csv'))!r}")
    text = chances(session, "[12,5]")
    assert "démonstration" in text and "examen_1 = 12, examen_2 = 5." in text
    assert "extrapole : dans l'historique, « examen_2 »" in text


@pytest.mark.parametrize(
    "typed",
    ["[12]", "[12,5, 13]", "['12', 13]", "[125, 13]", "[-1, 3]", "0", "[np.nan, 3]", "None"],
)
def test_bad_grades_are_refused_in_the_cell_that_would_print(after_run_all, typed):
    with pytest.raises(ValueError, match="MY_GRADES"):
        chances(after_run_all(LAB), typed)


def test_each_column_has_its_own_scale(after_run_all, tmp_path):
    X = np.linspace([5, 95], [18, 20], 30).round()
    session = after_run_all(LAB)
    session.run(write_history(tmp_path / "m1.csv", X, np.arange(30) % 2))
    assert "UE 1 = 90" in chances(session, [12, 90])
    with pytest.raises(ValueError, match="100 sort du barème de « UE 0 »"):
        chances(session, [100, 90])


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ("GRADE_FILE = 'data/note.csv'", r"(?s)GRADE_FILE.*notes\.csv"),
        ("COLUMNS = ['exam_1']", "(?s)(?=.*COLUMNS).*examen_1"),
        ("COHORT = 'année'", "COHORT = None"),
    ],
)
def test_a_wrong_setting_gets_its_remedy(after_run_all, setting, remedy):
    session = after_run_all(LAB)
    session.run(setting)
    with pytest.raises(ValueError, match=remedy):
        chances(session, [])


@pytest.mark.parametrize(
    "X",
    [[[5], [12], [15]], [[6, 9], [8, 9], [12, 9], [15, 9]], np.linspace([2, 3], [18, 17], 80)],
    ids=["three students", "constant column", "separable"],
)
def test_poor_histories_get_an_honest_answer(after_run_all, tmp_path, X):
    X, session = np.array(X), after_run_all(LAB)
    settings = session.find('GRADE_FILE = "').source
    text = session.edit(settings, write_history(tmp_path / "m1.csv", X, X[:, 0] > 10)).text
    assert f"{len(X)} étudiants" in text and "Secret" not in text
    text = chances(session, [17] * X.shape[1])
    assert "indicatif" in text and "valider : 100" not in text


@pytest.mark.acceptance
def test_a_lab_saved_in_format_1_runs_beside_its_own_helpers(format_1, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{format_1}:{ROOT}")
    lab = read(format_1 / LAB)
    execute(lab, format_1, print)
    assert "Probabilité de valider : 73 %" in str(lab.cells)
