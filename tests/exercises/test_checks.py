"""What the checks accept, and what they say of a wrong function."""

import re
import sys

import numpy as np
import pytest
from desk import SHEETS, STYLES, Desk, desk_with, edited, edition, solution, worked
from variants import MISTAKES, RIGHT, TRAPS, cases

from hax606x.notebooks.files import tags

both = pytest.mark.parametrize("sheet", SHEETS)


def blank_desk(sheet):
    stubs = [cell.source for cell in edition(sheet).cells if "to-write" in tags(cell)]
    return Desk(sheet, *stubs)


@both
@pytest.mark.parametrize("style", ["worked", *STYLES])
def test_a_right_solution_passes_and_shows_nothing_else(sheet, style):
    sources = worked(sheet).values() if style == "worked" else [solution(sheet, style)]
    desk = Desk(sheet, *sources)
    for name in worked(sheet):
        assert re.fullmatch(f"✓ {name} : test réussi.*", desk.check(name))


@both
def test_a_blank_function_is_refused(sheet):
    desk = blank_desk(sheet)
    for name in worked(sheet):
        assert re.search(f"{name} : (à compléter|bonus.*non traité)", desk.check(name))


@pytest.mark.parametrize(
    ("sheet", "name", "right", "wrong", "said"), cases(MISTAKES) + cases(TRAPS)
)
def test_a_mistake_is_told_in_one_line(sheet, name, right, wrong, said):
    shown = desk_with(sheet, name, (right, wrong)).check(name)
    assert re.fullmatch(f"✗ {name} : .*{said}.*", shown)


@pytest.mark.parametrize(("sheet", "name", "old", "new"), cases(RIGHT))
def test_a_right_variant_passes(sheet, name, old, new):
    shown = desk_with(sheet, name, (old, new)).check(name)
    assert shown.startswith(f"✓ {name} : test réussi")
    assert ("sans la pénalité" in shown) == name.startswith("logistic")


def test_a_descent_that_returns_lists_is_told_how_to_use_them():
    as_lists = "np.array(iterates),", "iterates,"
    shown = desk_with("exam", "gradient_descent", as_lists).check("gradient_descent")
    assert re.fullmatch("✓ .*liste.*np.array.*", shown)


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


def test_play_must_run_with_the_student_s_own_gda():
    renamed = edited("exam", "alt_gda", ("lr", "gamma"))
    by_name = edited("exam", "play", ("lr, project=", "lr=lr, project="))
    desk = Desk("exam", *worked("exam").values(), renamed, by_name)
    *others, play = map(desk.check, ["sim_gda", "alt_gda", "grad_p", "grad_q", "play"])
    assert all(shown.startswith("✓") for shown in others)
    assert "unexpected keyword argument 'lr'" in play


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
    assert "NameError, lancez d'abord Run ▸ Run All" in desk.cells["test-softmax"]


def test_without_torch_the_check_of_q6_says_so(monkeypatch):
    desk = blank_desk("exam")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "torch n'est pas installé" in desk.check("run_torch")


@both
def test_the_checks_survive_a_student_s_variables_and_leave_them_alone(sheet):
    desk = Desk(sheet, *worked(sheet).values())
    usual = "f grad x y test sum min max abs all list sorted re sys inspect CHECKS"
    mine = dict.fromkeys(usual.split(), "mine")
    desk.names.update(mine)
    np.random.seed(3)
    for name in worked(sheet):
        assert desk.check(name).startswith("✓")
    assert mine.items() <= desk.names.items()
    assert np.random.rand() == np.random.RandomState(3).rand()


def test_the_last_cell_says_what_is_left(capsys):
    desk = blank_desk("exam")
    desk.run(desk.cells["name"], worked("exam")["grad_p"])
    desk.run(edited("exam", "grad_q", ("R.T", "R")))
    capsys.readouterr()
    desk.run(desk.cells["progress"])
    name, _, failing, blank, _ = capsys.readouterr().out.splitlines()
    assert "votre prénom et votre nom" in name
    assert failing == "Fonctions dont le test échoue : grad_q."
    assert blank.endswith("sim_gda, alt_gda, softmax, play.")
    assert "restart" not in blank

    desk.run('PRENOM, NOM = "Aa", "Bb"', *worked("exam").values())
    desk.run(desk.cells["progress"])
    assert capsys.readouterr().out.startswith("✓ Toutes les fonctions")
