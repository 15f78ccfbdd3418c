"""Grades, results and scales; each refusal has a remedy and names nobody."""

import re

import pytest
from grade_samples import CLEAN, FINALS, NAMES, assert_clean, read, with_column

from hax606x.grades import read_grades

PAIRS = (
    "1/0|1,0/0,0|Oui/non|VRAI/FAUX|Admise/Ajourné|A/NA|ADM/NA|ADJ/AJAC|CMP/DEF|V/NV|"
    "Validé(e)/Non validé(e)|Compensé/Défaillant(e)|Admis session 2/Ajourné·e|"
    "Admis AB/Refusé|Admise mention très bien/non admis"
)
OUT_OF_100 = "Analyse;Géométrie;Décision\n62,5;70;1\n41;12/100;0"


@pytest.mark.parametrize("grade", ["11.5", "11,5/20", "1,15E+01", "11,499999999999998"])
def test_ways_to_write_a_grade(grade):
    assert_clean(read(CLEAN.replace("11,5", grade)))


@pytest.mark.parametrize("pair", PAIRS.split("|"))
def test_ways_to_write_a_result(pair):
    words = dict(zip(["ADM", "AJ"], pair.split("/")))
    assert_clean(read(re.sub("ADM|AJ", lambda word: words[word[0]], CLEAN)))


@pytest.mark.parametrize("mark", ["", "-", "Abs.", "abj", "DEF", "Dispensé(e)", "#N/A"])
def test_an_absence_is_left_out(mark):
    assert_clean(read(CLEAN + f"Élève F;{mark};10;AJ"), left_out=[6])


def test_na_is_missing_among_yes_and_no():
    text = CLEAN.replace("ADM", "oui").replace("AJ", "non")
    assert_clean(read(text + "Élève F;9;9;NA"), left_out=[6])


def test_digits_and_words_may_share_a_column_of_results():
    assert_clean(read(CLEAN.replace("ADM", "1", 1).replace("AJ", "0", 1)))


def test_defaulting_is_failing_in_place_of_a_final_grade():
    assert_clean(read(FINALS.replace("9,99", "DEF"), pass_mark=10))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("F;1O,5;9;AJ", "« Analyse » : « 1O,5 » n'est pas une note"),
        ("F;9;125;AJ", "« Géométrie » : « 125 » .*MAX_GRADE"),
        ("F;-3;9;AJ", "« Analyse » .* entre 0 et 24"),
        ("F;8/10;9;AJ", "« Analyse » .* pas sur 20"),
        ("F;15 %;9;AJ", "« Analyse » .* % partout"),
        ("F;9;9;ADMI", "« Décision » : « ADMI »"),
        ("F;9;9;NA", "« Décision »"),
        ("F;9;9;Admis au rattrapage", "« Décision »"),
        ("Visa;Le secrétariat;;", "« Analyse » .* supprimez la ligne"),
    ],
)
def test_a_doubtful_cell_is_refused(row, message):
    with pytest.raises(ValueError, match=f"ligne 6, colonne {message}"):
        read(CLEAN + row)


def test_a_scale_is_declared():
    with pytest.raises(ValueError, match="MAX_GRADE"):
        read(OUT_OF_100)
    grades = read(OUT_OF_100, max_grade=100)
    assert grades.X.tolist() == [[62.5, 70], [41, 12]]
    assert grades.highest.tolist() == [100, 100]


def test_percentages_are_out_of_100_however_low():
    grades = read(
        "Analyse;Géométrie;Décision\n12,5 %;5;50\u202f%\n8%;0;49 %", pass_mark=50
    )
    assert grades.X.tolist() == [[12.5, 5], [8, 0]] and grades.y.tolist() == [1, 0]
    assert grades.highest.tolist() == [120, 24]


@pytest.mark.parametrize("cohort", [None, "Année"])
@pytest.mark.parametrize("max_grade", [None, 100])
def test_two_cohorts_on_two_scales(cohort, max_grade):
    text = CLEAN.replace("11,5", "57,5").replace("7,25", "36")
    text = with_column(text, "Année", 2021, 2021, 2022, 2022)
    with pytest.raises(ValueError, match="« Analyse » .* lignes 2 et 4 .* barème"):
        read(text, cohort=cohort, max_grade=max_grade)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN, {"columns": ["Analise"]}, "« Analise », dans COLUMNS .* « Analyse »"),
        (CLEAN, {"cohort": "promotion"}, "(?s)dans COHORT.*COHORT = None"),
        (CLEAN, {"columns": ["Nom"]}, "COLUMNS"),
        (CLEAN, {"pass_mark": 10}, "PASS_MARK = None"),
        (FINALS, {}, "PASS_MARK = 10"),
        (FINALS, {"pass_mark": 15}, "un admis et un ajourné .*PASS_MARK"),
        (CLEAN, {"pass_mark": "10"}, "PASS_MARK = '10' : .* sans guillemets"),
        (CLEAN, {"pass_mark": (9, 5)}, "virgule décimale"),
        (CLEAN, {"pass_mark": "20/10"}, "PASS_MARK = '20/10'"),
        (CLEAN, {"max_grade": 0}, "MAX_GRADE = 0"),
        (CLEAN, {"max_grade": [20]}, r"MAX_GRADE = \[20\] : .* comme \[20, 20\]"),
        (CLEAN, {"max_grade": [20, "10"]}, "MAX_GRADE .* sans guillemets"),
        (CLEAN, {"columns": [1, 2]}, "COLUMNS contient 1"),
        (CLEAN, {"columns": []}, "COLUMNS doit nommer"),
        (CLEAN, {"outcome": "analyse"}, "en double, dans COLUMNS puis OUTCOME"),
    ],
)
def test_a_wrong_setting_is_named(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@pytest.mark.parametrize("path", [None, "nowhere/notes.csv", "."])
def test_a_wrong_path_is_named(path):
    with pytest.raises(ValueError, match="GRADE_FILE"):
        read_grades(path, **NAMES)


@pytest.mark.parametrize("secret", ["Analys", "Validet", "22000123", "e123", "4821"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "F;{0};9;AJ",
        CLEAN + "F;9;9;{0}",
        CLEAN + "{0};9;9;AJ;9",
        CLEAN + "{0};9;9;AJ\n{0};9;9;AJ",
        "{0};11,5;13;ADM\nB;7;9;AJ",
        "Nom;B;{0};C\nGéométrie;7;9;12\nDécision;0;0;1",
        "Géométrie;B;{0};C\nÉcrit;7;9;12",
    ],
)
def test_no_message_names_a_student(text, secret):
    with pytest.raises(ValueError) as error:
        read(text.format(secret))
    assert not re.search(rf"\b{secret}\b", str(error.value))


def test_a_result_is_not_taken_for_the_heading_of_the_same_name():
    with pytest.raises(ValueError) as error:
        read("Nom;a;b\nAnalys;12;Validé", outcome="valide")
    assert "« Analys »" not in str(error.value)


@pytest.mark.parametrize("options", [{"columns": ["N°"]}, {"outcome": "N°"}])
def test_short_student_numbers_named_by_mistake_are_not_quoted(options):
    with pytest.raises(ValueError) as error:
        read(with_column(CLEAN, "N°", 731, 732, 733, 734), **options)
    assert "73" not in str(error.value)
