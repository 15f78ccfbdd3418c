"""A history says what was read, and puts a student's grades on its own scales."""

import numpy as np
import pytest
from grade_samples import CLEAN, on_scales, read


def test_summary_of_results():
    text = CLEAN + "Élève F;ABI;10;AJ\nÉlève G;;10;AJ\nMoyenne;11;10;"
    assert read(text).summary().splitlines() == [
        "4 étudiants, dont 2 ont validé.",
        "Note « Analyse » : de 7.25 à 16, sur 20.",
        "Note « Géométrie » : de 8.5 à 13, sur 20.",
        "Résultat « Décision » : validé ou non.",
        "Lignes 6, 7 écartées : absence ou case vide.",
        "Ligne 8 écartée : ligne de synthèse.",
    ]


def test_summary_of_a_final_grade():
    summary = read(on_scales(20, 20, 100), pass_mark="50/100").summary()
    assert "« Décision » : de 7.5 à 70, sur 100 ; on valide à partir de 50." in summary


def test_declared_scales_are_converted(rng):
    a, b, final = rng.choice([5, 10, 20, 40, 100], 3).tolist()
    options = {"max_grade": [a, b], "pass_mark": f"{final / 2}/{final}"}
    history = read(on_scales(a, b, final), **options)
    assert history.y.tolist() == [1, 0, 1, 0]
    assert history.convert([10, 15]) == [a / 2, 3 * b / 4]


@pytest.mark.parametrize("mine", [[0, 0], [20, 20], (17, 6), np.array([21.5, 14])])
def test_a_student_may_be_above_or_below_everyone(mine):
    assert read(CLEAN).convert(mine) == list(mine)


@pytest.mark.parametrize(
    "mine",
    [[12], [12, 5, 13], ["12", 13], [125, 13], [-1, 3], [np.nan, 3], [None, 3]]
    + [[True, 3], [(12, 5), 3], 0, "12", None, {12, 13}],
)
def test_mistyped_grades_are_refused(mine):
    with pytest.raises(ValueError, match="MY_GRADES"):
        read(CLEAN).convert(mine)
