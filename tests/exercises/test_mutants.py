"""A check refuses every mutant of the worked function whose results differ,
on random inputs or in the worked runs.

`pytest -m acceptance -s tests/exercises/test_mutants.py` prints the counts.
"""

import numpy as np
import pytest
from desk import SHEETS, desk_with, worked
from mutation import mutants
from replay import worked_runs
from trials import results

pytestmark = [pytest.mark.acceptance, pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize(
    ("sheet", "name"), [(sheet, name) for sheet in SHEETS for name in worked(sheet)]
)
def test_only_mutants_with_the_same_results_pass(sheet, name):
    desk = desk_with(sheet, name)
    original = desk.names[name]
    all_mutants = mutants(worked(sheet)[name])
    n_refused = 0
    for mutant in all_mutants:
        desk.run(mutant)
        verdict = desk.check(name)
        assert "\n" not in verdict, mutant
        if verdict.startswith("✗"):
            n_refused += 1
            continue
        desk.run(mutant)
        # A function may leave out the penalty, and its check then says so.
        trial = "unpenalised" if "sans la pénalité" in verdict else name
        found, expected = results(trial, desk.names[name]), results(trial, original)
        assert found is not None, mutant
        np.testing.assert_allclose(found, expected, 1e-6, 1e-9, err_msg=mutant)
        desk.run(mutant)
        worked_runs(sheet).assert_true_results(desk.names, [name])
    print(f"{sheet} {name}: {len(all_mutants)} mutants, {n_refused} refused")
    assert n_refused > len(all_mutants) / 2
