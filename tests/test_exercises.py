"""The edition to fill in: what it shows, and what its checks accept and say."""

import re

import pytest
from conftest import ROOT
from nbclient import NotebookClient
from session import Session
from test_handin import cli

from hax606x.notebooks.execution import execute
from hax606x.exercises.edition import PROMPT, as_exercises, blank_questions, functions
from hax606x.notebooks.identity import file_name
from hax606x.notebooks.files import EXAM, LAB, read, tags, write

both = pytest.mark.parametrize("name", [EXAM, LAB])


def bodies(source):
    """The lines of each function of `source`, after its signature."""
    lines = source.splitlines()
    return {
        f.name: "\n".join(lines[f.body[0].lineno - 1 : f.end_lineno]) for f in functions(source)
    }


def ours(name):
    cells = read(ROOT / name).cells
    return bodies("\n".join(cell.source for cell in cells if "to-write" in tags(cell)))


def filled(name, solution):
    """The exercises, with each stub that `solution` has replaced by its body."""
    notebook = as_exercises(read(ROOT / name))
    stub = r' +raise NotImplementedError\("(\w+) : à compléter"\)'
    for cell in notebook.cells:
        cell.source = re.sub(stub, lambda line: solution.get(line[1], line[0]), cell.source)
    return notebook


def run(notebook, only=None):
    """Runs the cells, or those that have one of the tags `only`, and returns what they show."""
    session = Session(notebook)
    session.run("import math")
    cells = [cell for cell in session.cells if only is None or tags(cell) & only]
    sources = [re.sub(r"(?m)^get_ipython.*", "", cell.source) for cell in cells]
    return "\n".join(session.run(source).text for source in sources)


@both
def test_no_answer_is_left(name):
    worked, exercises = read(ROOT / name), as_exercises(read(ROOT / name))
    text = "\n".join(cell.source for cell in exercises.cells)
    for body in ours(name).values():
        docstring, *lines = body.splitlines()
        assert docstring in text and "\n".join(lines) not in text
    answers = [cell for cell in worked.cells if "answer" in tags(cell)]
    assert text.count(PROMPT) == text.count("**Réponse") == len(answers)
    assert not re.search(r"claim\(|Pour aller plus loin|extragradient|Rq|X\^\\top", text)
    assert not [c for c in exercises.cells if c.get("outputs") or "source_of" in c.metadata]
    assert text.count("plt.show()") >= 8


@both
@pytest.mark.parametrize("style", ["ours", "another"])
def test_a_correct_solution_passes_and_draws(after_run_all, name, style):
    other = bodies((ROOT / "tests/fixtures/other_solution.py").read_text(encoding="utf-8"))
    shown = run(filled(name, ours(name) if style == "ours" else other))
    assert re.findall(r"✓ (\w+)", shown) == [f for f in ours(name) if f != "blocks"]
    assert ("366 pas" if name == EXAM else "converge (798 pas)") in shown


ACCUMULATE = "            mean_square = decay * mean_square + (1 - decay) * g**2\n"
SCALED_STEP = "            x = x - lr * g / np.sqrt(mean_square + smoothing)\n"
NAIVE_LOSS = "-np.mean(np.log(probability(margins)) + 0 * np.log(1 - probability(margins)))"
MISTAKES = [
    (EXAM, "rastrigin", "2 * np.pi * x", "x", "2π des cosinus"),
    (EXAM, "rastrigin_grad", "2 * np.pi * A", "A", "un facteur s'est perdu"),
    (EXAM, "rastrigin_grad", "point + 2", "point - 2", "dérivée de −cos"),
    (EXAM, "run_torch", "        optimizer.zero_grad()\n", "", "additionne"),
    (EXAM, "run_torch", "dtype=dtype", "dtype=torch.float32", "`dtype`"),
    (EXAM, "gradient_descent", "eps**2", "eps", "carré de la norme"),
    (EXAM, "gradient_descent", "np.vdot(g, g)", "np.max(g**2)", "norme 2"),
    (EXAM, "gradient_descent", "x = x - lr", "x -= lr", "sur place"),
    (EXAM, "gradient_descent", "x - lr", "x + lr", "f monte"),
    (EXAM, "multistep_schedule", "[milestone:]", "[milestone + 1 :]", "dès l'itération"),
    (EXAM, "multistep_schedule", "/=", "*=", "diminuent"),
    (EXAM, "sim_gda", "grad_y(x, y)", "grad_y(x_next, y)", "l'ancien x, ou le nouveau"),
    (EXAM, "alt_gda", "grad_y(x_next, y)", "grad_y(x, y)", "l'ancien x, ou le nouveau"),
    (EXAM, "alt_gda", "grad_y(x_next,", "grad_y(x - lr * grad_x(x, y),", "déjà projeté"),
    (EXAM, "alt_gda", "eps and", "eps or", "une seule des deux"),
    (EXAM, "sim_gda", "y + lr", "y - lr", "qui monte"),
    (EXAM, "sim_gda", "norm(x_next - x)", "norm(grad_x(x, y) * 9)", "déplacement des itérés"),
    (EXAM, "grad_q", "R.T", "R", "bon indice"),
    (EXAM, "play", "project=project, ", "", "transmettez `project`"),
    (EXAM, "play", "grad_q(p, q, R)", "-grad_q(p, q, R)", "qui maximise"),
    (LAB, "gradient_descent", "eps**2", "eps", "carré de la norme"),
    (LAB, "gradient_descent", "x = x - lr", "x -= lr", "sur place"),
    (LAB, "nesterov", "grad(look_ahead)", "grad(x)", "boule pesante"),
    (LAB, "nesterov", "break", "pass", "test d'arrêt"),
    (LAB, "blocks", "order, n_batches", "order, len(order) // n_batches", "leur taille"),
    (LAB, "blocks", "order, n_batches", "order, range(n_batches, 13, n_batches)", "leur taille"),
    (LAB, "blocks", "rng.permutation", "np.arange", "mélanger"),
    (LAB, "blocks", "rng.permutation", "np.random.permutation", "reproductible"),
    (LAB, "sgd", "*batch", "*data", "gradient d'un bloc"),
    (LAB, "sgd", "settled and np.linalg.norm(grad(x, *data)) <= eps", "settled", "complet"),
    (LAB, "rmsprop", ACCUMULATE + SCALED_STEP, SCALED_STEP + ACCUMULATE, "dans quel ordre"),
    (LAB, "rmsprop", "np.sqrt(mean_square + s", "(np.sqrt(mean_square) + s", "sous la racine"),
    (LAB, "rmsprop", "+ smoothing", "+ eps", "`smoothing`"),
    (LAB, "rmsprop", "g**2", "g @ g", "chaque coordonnée"),
    (LAB, "probability", "exp(score)", "exp(-score)", "signe du sujet"),
    (LAB, "logistic_loss", "2.0 * y - 1", "1 - 2.0 * y", "signe du sujet"),
    (LAB, "logistic_loss", "losses.mean()", NAIVE_LOSS, "NaN"),
    (LAB, "logistic_grad", "residuals = (", "residuals = -(", "p décroît"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "function", "right", "wrong", "hint"), MISTAKES)
def test_each_mistake_gets_its_own_hint(after_run_all, name, function, right, wrong, hint):
    solution = ours(name)
    assert solution[function].count(right) == 1
    solution[function] = solution[function].replace(right, wrong)
    culprit = "sgd" if function == "blocks" else function
    with pytest.raises(AssertionError, match=f"^✗ {culprit} : .*{hint}"):
        run(filled(name, solution), only={"setup", "to-write", "check-function"})


@both
def test_a_blank_edition_only_ever_says_to_fill_it_in(tmp_path, monkeypatch, name):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    assert cli(ROOT, "init", tmp_path, "--exercices").returncode == 0
    notebook = read(tmp_path / name)
    cells = list(notebook.cells)
    assert len(execute(notebook, tmp_path, print)) >= 8
    tracebacks = [o.traceback for c in cells for o in c.get("outputs", []) if "traceback" in o]
    assert tracebacks and all(len(lines) == 1 and "à compléter" in lines[0] for lines in tracebacks)


@pytest.mark.acceptance
def test_a_nearly_finished_exam_is_handed_in_and_its_blanks_are_named(tmp_path):
    solution = ours(EXAM)
    del solution["cosine_restart_schedule"], solution["softmax"]
    exam = filled(EXAM, solution)
    for cell in [cell for cell in exam.cells if cell.source == PROMPT][1:]:
        cell.source += " Ma réponse."
    assert [title.split()[0] for title in blank_questions(exam)] == ["Q1.", "Q10,", "Q21."]
    write(exam, tmp_path / EXAM)
    said = cli(tmp_path, "rendu", "Aa", "Bb").stdout
    assert "Reste à compléter : Q21. Les versions projetées [softmax]" in said
    assert "il manque des résultats : Q22 ; Q23 ; Q24\n" in said
    copy = read(tmp_path / "rendu" / file_name("Aa", "Bb"))
    assert "Mode d'emploi" not in str(copy)
    assert [cell.source for cell in copy.cells[3:]] == [cell.source for cell in exam.cells[4:]]
    NotebookClient(copy).execute()  # as the grader would: it raises if the run stops
    assert str(copy).count("image/png") >= 8
