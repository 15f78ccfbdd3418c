"""Doing what a message says leads to the right result."""

import re

import pytest
from grade_samples import CLEAN, FINALS, assert_clean, on_scales, read, with_column

YEARS = ["Année", 2021, 2021, 2022, 2022]


def follow(text, options, truth):
    """Gives each setting that a message asks for its true value, until none does."""
    for _ in range(5):
        try:
            history = read(text, **options)
            return history, history.convert([12, 15])
        except ValueError as error:
            example = re.search(r'(\w+) = ("\d+/\d+"|\[|\d+,|10$)', str(error))
            setting, form = example[1].lower(), example[2]
            options = options | {setting: 10 if form == "10" else truth[setting]}
    pytest.fail("the remedies go round in circles")


@pytest.mark.parametrize("pass_mark", [None, 10, 12])
@pytest.mark.parametrize("max_grade", [None, 20, 100])
@pytest.mark.parametrize("final", [10, 20, 40, 100])
@pytest.mark.parametrize("scales", [(20, 20), (100, 100), (5, 5), (20, 10), (40, 20)])
def test_remedies_find_the_scales(scales, final, max_grade, pass_mark):
    truth = {"max_grade": list(scales), "pass_mark": f"{final / 2}/{final}"}
    options = {"max_grade": max_grade, "pass_mark": pass_mark}
    history, mine = follow(on_scales(*scales, final), options, truth)
    assert history.y.tolist() == [1, 0, 1, 0]
    assert mine == [12 * scales[0] / 20, 15 * scales[1] / 20]


@pytest.mark.parametrize("options", [{}, {"max_grade": 100}])
def test_a_total_out_of_100_never_keeps_the_pass_mark_at_10(options):
    """One total is under 10, so that both classes would exist."""
    text = on_scales(20, 20, 100)
    with pytest.raises(ValueError, match='PASS_MARK = "50/100"'):
        read(text, pass_mark=10, **options)
    assert_clean(read(text, pass_mark="50/100", **options))


def test_a_fraction_typed_without_its_quotes():
    text = FINALS.replace("9,99", "0", 1)
    with pytest.raises(ValueError, match=r'PASS_MARK = 0.5 .* guillemets .* "10/20"'):
        read(text, pass_mark=10 / 20)
    assert_clean(read(text, pass_mark="10/20"))


def test_one_scale_for_the_whole_file():
    history = read(on_scales(100, 100, 100), max_grade=100, pass_mark=50)
    assert history.y.tolist() == [1, 0, 1, 0]
    assert history.convert([12, 15]) == [60, 75]


def test_a_final_grade_in_percent():
    text = CLEAN.replace("ADM", "50 %").replace("7,25;9;AJ", "7,25;9;5 %")
    text = text.replace("AJ", "49 %")
    with pytest.raises(ValueError, match='PASS_MARK = "50/100" ou "10/20"'):
        read(text, pass_mark=10)
    assert_clean(read(text, pass_mark="50/100"))
    assert_clean(read(text, pass_mark="10/20"))


def test_a_hard_exam_is_confirmed_out_of_20():
    text = CLEAN.replace("11,5", "8").replace("16", "9,5")
    with pytest.raises(ValueError, match=r"7.25 à 9.5, sur 20.*MAX_GRADE = \[20, 20\]"):
        read(text).convert([12, 15])
    assert read(text, max_grade=[20, 20]).convert([12, 15]) == [12, 15]
    assert read(text.replace("9,5", "9,5/20")).convert([12, 15]) == [12, 15]


@pytest.mark.parametrize(
    ("fault", "remedy", "mended"),
    [
        ("Élève C;l6;10,75;ADM", "corrigez-la", "Élève C;16;10,75;ADM"),
        ("Élève C;160;10,75;ADM", "corrigez-la", "Élève C;16;10,75;ADM"),
        ("Élève C;16;10,75;Passe", "écrivez .* ADM/AJ", "Élève C;16;10,75;ADM"),
        ('"Élève C;16;10,75;ADM', "guillemets à refermer", '"Élève C";16;10,75;ADM'),
        ("Aa;Bb;16;10,75;ADM", "mettez entre guillemets", '"Aa;Bb";16;10,75;ADM'),
        (";16;10,75;ADM", "comme les autres", "Élève C;16;10,75;ADM"),
        ("Élève A;16;10,75;ADM", "ajoutez une lettre", "Élève A b;16;10,75;ADM"),
        (
            "Élève C;16;10,75;AJ\nÉlève C (rattrapage);16;10,75;ADM",
            "une ligne par étudiant, avec son résultat définitif",
            "Élève C (rattrapage);16;10,75;ADM",
        ),
    ],
)
def test_mending_a_row(fault, remedy, mended):
    row = "Élève C;16;10,75;ADM"
    with pytest.raises(ValueError, match=remedy):
        read(CLEAN.replace(row, fault))
    assert_clean(read(CLEAN.replace(row, mended)))


@pytest.mark.parametrize(
    ("text", "wrong", "remedy", "right"),
    [
        (CLEAN, {"pass_mark": 10}, "PASS_MARK = None", {"pass_mark": None}),
        (FINALS, {}, "PASS_MARK = 10", {"pass_mark": 10}),
        (FINALS, {"pass_mark": "10"}, "sans guillemets", {"pass_mark": 10}),
        (CLEAN, {"cohort": "promotion"}, "COHORT = None", {"cohort": None}),
        (CLEAN, {"cohort": "Nom"}, "COHORT = None", {"cohort": None}),
    ],
)
def test_mending_a_setting(text, wrong, remedy, right):
    with pytest.raises(ValueError, match=remedy):
        read(text, **wrong)
    assert_clean(read(text, **right))


def test_zeros_among_words():
    text = CLEAN.replace("AJ", "0")
    with pytest.raises(ValueError, match="ligne 3, .* « 0 » se mêle .* écrivez AJ"):
        read(text)
    assert_clean(read(text.replace(";0\n", ";AJ\n")))


def test_bringing_a_cohort_back_to_20():
    text = with_column(CLEAN, *YEARS)
    with pytest.raises(ValueError, match="ramenez tout sur 20"):
        read(text.replace("11,5", "57,5").replace("7,25", "36,25"))
    assert_clean(read(text))
