from itertools import permutations

import numpy as np
import pytest
from conftest import ROOT

from hax606x.cohorts import last_cohort
from hax606x.grades import read_grades


@pytest.mark.parametrize(
    "labels",
    [
        ["2021"],
        ["2021-2022", "22-23"],
        ["20/21", "2021-22", "2022 – 2023"],
        ["98-99", "1999-2000", "00-01"],
        ["2019-2021", "2020-2022"],
        ["2020-21", "2023"],
        ["Automne 2021", "Printemps 2022", "Été 2022", "Automne 2022"],
        ["Automne 2021-2022", "Printemps 2021-2022"],
        ["P9", "P10"],
        ["9", "10"],
        ["S2 2020", "S1 2021"],
        ["2021-22 S1", "2021-22 S2"],
        ["2002-2", "2003-1", "2003-2"],
        ["2021 groupe A", "2021 groupe B", "2022"],
        ["M2 2021", "M1 2022"],
    ],
)
def test_the_last_label_is_found_in_any_order(labels):
    assert {last_cohort(order) for order in permutations(labels)} == {labels[-1]}


@pytest.mark.parametrize(
    "labels",
    [
        [],
        ["Groupe A", "Groupe B"],
        ["Groupe 1", "Groupe 2"],
        ["M1", "M2"],
        ["2021", "2022 A", "2022 B"],
        ["2021-2022", "2022"],
        ["2021-2022", "21-22"],
        ["2021", "Redoublants"],
        ["Printemps", "Automne"],
        ["Hiver 2022", "Automne 2022"],
        ["P9 S2", "P10 S1"],
        ["01/09/2022", "09/01/2022"],
    ],
)
def test_no_last_cohort_is_claimed_in_doubt(labels):
    assert last_cohort(labels) is None


def test_shipped_cohorts():
    path = ROOT / "data/notes.csv"
    cohorts = read_grades(path, columns=["examen_1"], outcome="valide", cohort="promotion").cohorts
    assert isinstance(cohorts, np.ndarray) and last_cohort(cohorts) == "2003-1"
