import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from conftest import ROOT
from IPython.core.interactiveshell import InteractiveShell

from hax606x.notebooks import EXAM, LAB, execute, question_at, read
from hax606x.sync import sync

pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


def tags(cell):
    return cell.metadata.get("tags", [])


def code_cells(name, *questions):
    """Code of the header, then of the questions whose title starts with one of `questions`."""
    notebook = read(ROOT / name)
    return [
        cell
        for i, cell in enumerate(notebook.cells)
        if cell.cell_type == "code" and question_at(notebook, i).startswith(questions)
    ]


@pytest.fixture
def run(monkeypatch):
    """Runs cells in this process, which is far quicker than a kernel; returns their variables."""
    monkeypatch.chdir(ROOT)
    plt.switch_backend("agg")
    shell = InteractiveShell.instance()

    def run(cells):
        for cell in cells:
            shell.run_cell(re.sub(r"(?m)^%.*", "", getattr(cell, "source", cell))).raise_error()
            plt.close("all")
        return shell.user_ns

    with plt.rc_context():
        yield run
    shell.reset()


def test_exam_definitions_equal_their_source():
    exam = read(ROOT / EXAM)
    assert any("source_of" in cell.metadata for cell in exam.cells)
    assert sync(exam, ROOT) == 0, "run `make notebooks`"


def test_sync_carries_an_edit_over(project):
    source, exam = project / "helpers.py", read(ROOT / EXAM)
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace("x - lr * g\n", "x - g * lr\n"), encoding="utf-8")
    assert sync(exam, project) == 1
    assert any("x - g * lr" in cell.source for cell in exam.cells)


@pytest.mark.parametrize("name", [EXAM, LAB])
def test_every_cell_was_run_in_order_and_cleanly(name):
    notebook = read(ROOT / name)
    cells = [c for c in code_cells(name, "") if "skip-execution" not in tags(c)]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert "widgets" not in notebook.metadata


def test_exam_claims_hold_for_every_seed(run):
    run(code_cells(EXAM, "En-tête", "Q1.", "Q3.", "Q7.", "Q10,"))
    personal = [cell for cell in code_cells(EXAM, "") if "personal" in tags(cell)]
    for seed in range(2, 41):
        names = run([f"PRENOM, NOM = 'A', 'b' * {seed - 1}", *personal])
        expected = np.random.RandomState(seed).uniform(-5.12, 5.12, 2)
        assert names["x_init"].tolist() == expected.tolist()
        for name in ("multistep", "cosine", "cosine redémarré"):  # what the diagnosis says
            end = abs(names["runs"][name].iterates[-1])
            assert np.allclose(end[names["trapped"]], 2.822369, atol=1e-4)
            assert name == "cosine redémarré" or np.all(end[~names["trapped"]] < 1e-4)


@pytest.mark.parametrize(
    ("first", "last", "seed"),
    [("Zoé", "Ab", 5), ("Zoe\u0301", "Ab", 5), (" Aa Bb", "d'Ee\u00a0Ff", 10), ("ẹ\u0300", "A", 2)],
)
def test_seed_counts_letters(run, first, last, seed):
    cells = [*code_cells(EXAM, "En-tête"), f"PRENOM, NOM = {first!r}, {last!r}"]
    assert run([*cells, *code_cells(EXAM, "Q13.")])["seed"] == seed


def write_history(path, X, y):
    columns = [f"UE {i}" for i in range(X.shape[1])]
    rows = [";".join(["Secret", *map(str, x), "ADM" if ok else "AJ"]) for x, ok in zip(X, y)]
    text = "\n".join([";".join(["Nom", *columns, "Résultat"]), *rows]).replace(".", ",")
    path.write_text(text, encoding="cp1252")
    return (
        f"GRADE_FILE, COLUMNS, OUTCOME = {str(path)!r}, {columns}, 'resultat'\n"
        "PASS_MARK = COHORT = MAX_GRADE = None"
    )


def test_lab_runs_on_five_columns_after_one_cell_changes(project):
    rng, lab = np.random.default_rng(0), read(ROOT / LAB)
    X = rng.uniform(4, 18, (150, 5)).round(2)
    (cell,) = (cell for cell in lab.cells if "grade-file" in tags(cell))
    cell.source = write_history(project / "data/m1.csv", X, X.mean(1) + rng.normal(size=150) > 11)
    execute(lab, project, print)
    outputs = str([cell.get("outputs") for cell in lab.cells])
    assert "150 étudiants" in outputs and "Probabilité de valider" in outputs
    assert "Secret" not in outputs and "stderr" not in outputs


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "X",
    [[[5], [12], [15]], [[6, 9], [8, 9], [12, 9], [15, 9]], np.linspace([2, 3], [18, 17], 80)],
    ids=["three students", "constant column", "separable"],
)
def test_poor_histories_get_an_honest_answer(run, tmp_path, capsys, X):
    X = np.array(X)
    settings = write_history(tmp_path / "m1.csv", X, X[:, 0] > 10)
    swaps = {"grade-file": settings, "my-grades": f"MY_GRADES = {[17] * X.shape[1]}"}
    cells = code_cells(LAB, "En-tête", "8. ", "8a", "8c")
    names = run([swaps.get("".join(tags(cell)), cell) for cell in cells])
    printed = capsys.readouterr().out
    assert "indicatif" in printed and "valider : 100" not in printed
    assert 0.5 < names["margin"] < 10


def test_interval_matches_statsmodels(run):
    statsmodels = pytest.importorskip("statsmodels.api")
    cells = code_cells(LAB, "En-tête", "8. ", "8a", "8c")
    names = run(["MY_GRADES = [14, 13]" if "my-grades" in tags(c) else c for c in cells])
    model = statsmodels.Logit(names["grades"].y, statsmodels.add_constant(names["grades"].X))
    prediction = model.fit(disp=0).get_prediction([[1, 14, 13]])
    expected = [*prediction.predicted, *prediction.conf_int()[0]]
    assert [names["estimate"], names["low"], names["high"]] == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_explorer(run):
    explorer = run(code_cells(LAB, "En-tête", "2.", "7.", "Explorateur"))["explorer"]
    for control, value, title in [
        ("lr", 1, "Divergence"),
        ("problem", "1 + θ²", "Divergence"),
        ("method", "classique", "Pas de convergence en 500 pas"),
        ("lr", 0.5, "en 1 pas"),
        ("lr", 0.1, "Convergence"),
        ("problem", "Rastrigin", "Pas de convergence"),
        ("schedule", "cosine", "Convergence"),
        ("A", 0, "Convergence"),
        ("method", "RMSprop", "Convergence"),
    ]:
        before = explorer.image.value
        explorer.controls[control].value = value
        assert explorer.image.value != before and title in explorer.figure.get_suptitle()
