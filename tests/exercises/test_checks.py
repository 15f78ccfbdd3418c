"""What the checks accept, and what they say of a wrong function."""

import re
import sys

import numpy as np
import pytest
from desk import SHEETS, STYLES, Desk, desk_before, edited, edition, solution, worked

from hax606x.notebooks.files import tags

both = pytest.mark.parametrize("sheet", SHEETS)


def verdict(sheet, name, *edits):
    desk = desk_before(sheet, name)
    desk.run(edited(sheet, name, *edits))
    return desk.check(name)


def blank_desk(sheet):
    stubs = [cell.source for cell in edition(sheet).cells if "to-write" in tags(cell)]
    return Desk(sheet, *stubs)


@both
@pytest.mark.parametrize("style", ["worked", *STYLES])
def test_a_right_solution_passes_and_shows_nothing_else(sheet, style):
    sources = worked(sheet).values() if style == "worked" else [solution(sheet, style)]
    desk = Desk(sheet, *sources)
    for name in worked(sheet):
        assert desk.check(name) == f"✓ {name} : test réussi"


@both
def test_a_blank_function_is_refused(sheet):
    desk = blank_desk(sheet)
    for name in worked(sheet):
        assert re.search(f"{name} : (à compléter|bonus.*non traité)", desk.check(name))


ACCUMULATE = "            mean_square = decay * mean_square + (1 - decay) * g**2\n"
STEP = "            x = x - lr * g / np.sqrt(mean_square + smoothing)\n"
PAIR = "np.array(iterates), np.array(values)"
NORM = "np.linalg.norm(g) <= eps"
SPLIT = "np.array_split(shuffled_rows, n_batches)"
BY_SIZE = "np.array_split(shuffled_rows, range(n_batches, 41, n_batches))"
# For each function: what is right, what replaces it, and what the check then says.
MISTAKES = {
    ("exam", "rastrigin"): [
        ("y**2", "y", "attendu 7.203472, obtenu 4.529372"),
        ("2 * A + ", "", "le terme 2A manque"),
        ("2 * np.pi * ", "", "2π manque"),
        ("point, A", "x, y, A", "ses paramètres ont changé"),
        ("return ", "", "renvoie None"),
        ("x**2", "float(x) ** 2", "comme pour un tracé"),
        ("np.cos", "cos", "NameError .* à la ligne « return 2 .* faute de frappe"),
    ],
    ("exam", "rastrigin_grad"): [
        ("point + 2", "point - 2", "dérivée de −cos"),
        ("2 * np.pi * A", "A", "un facteur"),
        (" * A", "", "celui de A = 1"),
        ("point = np.asarray", "point *= 2 #", "modifie sur place"),
    ],
    ("exam", "run_scipy"): [
        ("method=method", 'method="BFGS"', "ne vient pas de Nelder-Mead"),
        ("rastrigin_grad)", "rastrigin_grad).x", "tout le résultat"),
    ],
    ("exam", "run_torch"): [
        ("optimizer.step()", "pass", "backward et step"),
        ("loss.backward()", "pass", "backward et step"),
        ("optimizer.zero_grad()", "pass", "s'additionnent"),
        ("point.tolist()", "point.detach().numpy()", "partagent la mémoire"),
        ("point.tolist()", "point", "RuntimeError"),
        ("dtype=dtype", "dtype=torch.float32", "pas en torch.float64"),
        ("dtype=dtype", "dtype=torch.float64", "pas en torch.float32"),
        ("optimizer.step()", "optimizer_class([point], lr).step()", "sa mémoire"),
    ],
    ("exam", "gradient_descent"): [
        (PAIR, "x", "deux suites"),
        (PAIR, "map(np.array, [[x, 1], values])", "résultat inattendu"),
        (PAIR, "values, iterates", "les itérés d'abord"),
        (PAIR, "iterates, values[1:]", "4 et 3 termes"),
        (", *,", ", maxiter, *,", "ses paramètres ont changé"),
        ("x = x - lr", "x -= lr", "un même tableau"),
        ("x - lr", "x + lr", "f monte"),
        ("iterates = [x]", "iterates = []", "le départ manque"),
        (NORM, "g @ g <= eps", "les 6 pas"),
        (NORM, "abs(g).max() <= eps", "les 6 pas"),
        (NORM, "False", "elle continue"),
        ("for lr in lr_scheduler_values", "while (lr := 0) == 0", "sans fin"),
    ],
    ("exam", "multistep_schedule"): [
        (">=", ">", "trop tard"),
        ("i >= ", "i + 1 >= ", "trop tôt"),
        ("/=", "*=", "multiplié"),
        ("/= factor", "= lr_max / factor", "se cumuler"),
    ],
    ("exam", "cosine_schedule"): [
        (" / 2", "", "½ manque"),
        (" * np.pi", "", "π manque"),
        ("/ n_iter", "/ (n_iter - 1)", "N − 1, et non N"),
        ("arange(n_iter)", "arange(1, n_iter + 1)", "et non de 1 à N"),
        ("arange(n_iter)", "arange(n_iter + 1)", "un pas de trop"),
    ],
    ("exam", "name_length"): [("last_name.split()", "[last_name]", "espaces du nom")],
    ("exam", "random_start"): [
        ("np.random.seed(seed)", "pass", "redonner son point"),
        ("-5.12, 5.12, ", "", r"dans \[0, 1\]"),
    ],
    ("exam", "sim_gda"): [
        ("grad_y(x, y)", "grad_y(x_next, y)", "le nouveau x"),
        ("x, y = x_next, y_next", "x = x_next", "rang 2 : attendu"),
        ("eps and", "eps or", "1 pas au lieu de 6"),
        ("project(", "(", "project doit s'appliquer"),
    ],
    ("exam", "alt_gda"): [
        ("grad_y(x_next, y)", "grad_y(x, y)", "l'ancien x"),
        ("x, y = x_next, y_next", "y = y_next", "rang 2 : attendu"),
        ("grad_y(x_next,", "grad_y(x - lr * grad_x(x, y),", "déjà projeté"),
    ],
    ("exam", "grad_p"): [("R @", "R.T @", "mauvais indice")],
    ("exam", "grad_q"): [("R.T", "R", "mauvais indice"), ("R.T", "-R", "antisym")],
    ("exam", "play"): [
        (", project=project", "", "recevoir project"),
        ("return grad_q", "return -grad_q", "qui maximise"),
        ("return ps, qs", "return qs, ps", "les p d'abord"),
        ("= gda(", "= [[q_init], [p_init]]  # ", "n'appelle pas"),
    ],
    ("lab", "beale"): [("y**3", "y", "attendu 3.795486")],
    ("lab", "beale_grad"): [("(y**2 - 1)", "(1 - y**2)", "attendu")],
    ("lab", "nesterov"): [
        ("grad(look_ahead)", "grad(x)", "point anticipé"),
        ("momentum * ", "0.9 * ", "quel que soit momentum"),
    ],
    ("lab", "sgd"): [
        ("f(point, *data)", "f(point, *batch)", "valeurs de f : attendu"),
        ("*batch", "*data", "jamais un bloc"),
        (SPLIT, BY_SIZE, "et non leur taille"),
        ("rng.permutation", "np.arange", "les mêmes à chaque époque"),
        ("rng.permutation", "np.random.permutation", "venir de rng"),
        ("rng.permutation(", "rng.integers(41, size=", "une fois, et une seule"),
        ("array[block]", "rng.permutation(array)[block]", "les mêmes lignes"),
    ],
    ("lab", "rmsprop"): [
        (ACCUMULATE + STEP, STEP + ACCUMULATE, "l'ordre du sujet"),
        ("np.sqrt(mean_square + ", "(np.sqrt(mean_square) + ", "sous la racine"),
        ("g**2", "g @ g", "chaque coordonnée"),
        ("iterates.append(x)", "iterates.append(x); mean_square *= 0", "de zéro"),
    ],
    ("lab", "probability"): [("exp(score)", "exp(-score)", "signe du sujet")],
    ("lab", "logistic_loss"): [
        ("(1 - y)", "y", "échangés"),
        (".mean()", ".sum()", "la somme"),
        ("w @ w", "theta @ theta", "la constante"),
    ],
    ("lab", "logistic_grad"): [
        ("y - probability(b + X @ w)", "probability(b + X @ w) - y", "p décroît"),
        ("y - probability(b + X @ w)", "probability(-b - X @ w) - y", "échangés"),
        (" / len(y)", "", "la somme"),
    ],
}


@pytest.mark.parametrize(
    ("sheet", "name", "right", "wrong", "said"),
    [(*key, *mistake) for key, mistakes in MISTAKES.items() for mistake in mistakes],
)
def test_a_mistake_is_told_in_one_line(sheet, name, right, wrong, said):
    shown = verdict(sheet, name, (right, wrong))
    assert re.fullmatch(f"✗ {name} : .*{said}.*", shown)


@pytest.mark.parametrize(
    ("culprit", "edit", "name"),
    [
        ("sim_gda", ("y + lr", "y - lr"), "play"),
        ("grad_q", ("R.T", "R"), "play"),
        ("grad_p", ("R @ q", "list(R @ q)"), "play"),
        ("rastrigin", ("y**2", "y"), "gradient_descent"),
    ],
)
def test_a_right_function_passes_beside_a_wrong_one(culprit, edit, name):
    desk = Desk("exam", *worked("exam").values(), edited("exam", culprit, edit))
    assert desk.check(name).startswith("✓")


@pytest.mark.parametrize(
    ("sheet", "culprit", "edit", "name"),
    [
        ("exam", "rastrigin", ("y**2", "y"), "run_scipy"),
        ("exam", "cosine_schedule", (" / 2", ""), "cosine_restart_schedule"),
        ("exam", "grad_q", ("return R.T @ p", "raise NotImplementedError"), "play"),
        ("lab", "probability", ("(score))", "(-score))"), "logistic_grad"),
    ],
)
def test_a_function_that_calls_a_wrong_one_is_not_blamed(sheet, culprit, edit, name):
    desk = Desk(sheet, *worked(sheet).values())
    for other in worked(sheet):
        if other in worked(sheet)[name]:
            desk.check(other)
    desk.run(edited(sheet, culprit, edit))
    assert desk.check(name).startswith(f"✗ {name} : elle appelle {culprit} ;")


def test_an_untouched_bonus_is_skipped_but_a_wrong_one_is_refused(capsys):
    desk = blank_desk("exam")
    check = desk.cells["test-cosine_restart_schedule"]
    desk.run(check)
    shown = capsys.readouterr()
    assert not shown.out and "bonus facultatif, non traité" in shown.err
    desk.run("def cosine_restart_schedule(n, low, high, period): return [high] * n")
    with pytest.raises(AssertionError, match="attendu"):
        desk.run(check)


def test_after_a_restart_a_check_says_what_to_run():
    desk = Desk("exam")
    assert "exécutez la cellule du dessus" in desk.check("softmax")
    with pytest.raises(AssertionError, match="Run All Above"):
        exec(desk.cells["test-softmax"], {})


def test_without_torch_the_check_of_q6_says_so(monkeypatch):
    desk = blank_desk("exam")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "torch n'est pas installé" in desk.check("run_torch")


@both
def test_the_checks_survive_a_student_s_variables_and_leave_them_alone(sheet):
    desk = Desk(sheet, *worked(sheet).values())
    usual = "f grad x y test start copy sum min max abs list iter input id eps time"
    mine = dict.fromkeys(usual.split(), "mine")
    desk.names.update(mine)
    np.random.seed(3)
    for name in worked(sheet):
        assert desk.check(name).startswith("✓")
    assert mine.items() <= desk.names.items()
    assert np.random.rand() == np.random.RandomState(3).rand()
