"""What a check accepts gives true results in the worked runs."""

import pytest
from desk import SHEETS, STYLES, Desk, desk_with, solution, worked
from replay import worked_runs
from variants import RIGHT, TRAPS, cases

pytestmark = [pytest.mark.acceptance, pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize("sheet", SHEETS)
def test_the_worked_runs_reach_every_function(sheet):
    reached = set().union(*(call.reached for call in worked_runs(sheet).calls))
    assert reached == worked(sheet).keys()


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("style", STYLES)
def test_a_whole_solution_in_another_style(sheet, style):
    desk = Desk(sheet, solution(sheet, style))
    worked_runs(sheet).assert_true_results(desk.names, worked(sheet))


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("style", STYLES)
def test_each_function_of_another_style_among_the_worked_ones(sheet, style):
    other = Desk(sheet, solution(sheet, style))
    for name in worked(sheet):
        desk = Desk(sheet, *worked(sheet).values())
        desk.names[name] = other.names[name]
        worked_runs(sheet).assert_true_results(desk.names, [name])


@pytest.mark.parametrize(("sheet", "name", "old", "new"), cases(RIGHT))
def test_a_right_variant(sheet, name, old, new):
    desk = desk_with(sheet, name, (old, new))
    worked_runs(sheet).assert_true_results(desk.names, [name])


@pytest.mark.parametrize(("sheet", "name", "old", "new", "_"), cases(TRAPS))
def test_the_replay_finds_what_a_refused_variant_would_break(sheet, name, old, new, _):
    desk = desk_with(sheet, name, (old, new))
    with pytest.raises(AssertionError, match=r"\w+ in q"):
        worked_runs(sheet).assert_true_results(desk.names, [name])
