import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

from hax606x.grades import read_grades

CLEAN = """Nom;Analyse;Géométrie;Décision
Élève A;11,5;13;ADM
Élève B;7,25;9;AJ
Élève C;16;10,75;ADM
Élève E;9;8,5;AJ
"""
FINAL_GRADES = CLEAN.replace("ADM", "10").replace("AJ", "9,99")
NAMES = {"columns": ["Analyse", "Géométrie"], "outcome": "Décision"}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="notes.csv", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_grades(tmp_path / name, **NAMES | options)

    return read


def assert_clean(grades, left_out=()):
    assert grades.X.tolist() == [[11.5, 13], [7.25, 9], [16, 10.75], [9, 8.5]]
    assert grades.y.tolist() == [1, 0, 1, 0]
    assert [line for line, _ in grades.left_out] == list(left_out)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(";", "\t"),
        CLEAN.replace(";", " ; "),
        CLEAN.replace(",", ".").replace(";", ","),
        re.sub(r"[^;\n]+", r'"\g<0>"', CLEAN).replace(";", ","),
        CLEAN.replace("ADM\n", "ADM;\n"),
        CLEAN.replace("Nom;Analyse;Géométrie", "Nom, prénom; ANALYSE ;geometrie"),
        CLEAN.replace("11,5", "11,5/20"),
        CLEAN.replace("11,5", "1,15E+01"),
        "sep=;\nNotes d'Analyse;;;\n;;;\n" + CLEAN.replace("Élève C", "\n;;;\nÉlève C"),
        CLEAN.replace("Élève C", "Nom;Analyse;Géométrie;Décision\nÉlève C"),
        CLEAN.replace("Élève A", "Max").replace("Élève B", "Moy Jean").replace("Élève C", "Coeffe"),
    ],
)
def test_files_as_people_save_them(read, text, encoding):
    assert_clean(read(text, encoding))


@pytest.mark.parametrize(
    "pair",
    ["1/0", "1,0/0,0", "Oui/non", "VRAI/FAUX", "Admise/Ajourné", "validé/non validé", "A/NA",
     "ADM/NA", "ADM/AJAC", "ADM/DEF", "Validé(e)/Non validé(e)", "ADMC/Défaillant(e)",
     "Admis session 2/Ajourné·e"],
)  # fmt: skip
def test_outcome_words(read, pair):
    words = dict(zip(["ADM", "AJ"], pair.split("/")))
    assert_clean(read(re.sub("ADM|AJ", lambda word: words[word[0]], CLEAN)))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        *((f"Élève F;{mark};10;10", "absence") for mark in ["", "-", "ABI", "abj", "DEF", "DIS"]),
        ("Élève F;Dispensé(e);10;10", "absence"),
        ("Élève F;10;10;", "absence"),
        ("Moyenne générale;10,9;10,3;10", "synthèse"),
        ("Écart-type;3,8;2;0", "synthèse"),
        ("Total;43,75;41,25;40", "synthèse"),
        ("Max;16;13;10", "synthèse"),
        ("Mini;7,25;8,5;9,99", "synthèse"),
        (";10,94;10,31;10", "synthèse"),
    ],
)
def test_rows_left_out(read, row, reason):
    grades = read(FINAL_GRADES + row, pass_mark=10)
    assert_clean(grades, left_out=[6])
    assert reason in grades.left_out[0][1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "F;1O,5;9;AJ", "ligne 6, colonne « Analyse » : « 1O,5 »"),
        (CLEAN + "F;9;125;AJ", "ligne 6, colonne « Géométrie » : « 125 »"),
        (CLEAN + "F;-3;9;AJ", "ligne 6, colonne « Analyse »"),
        (CLEAN + "F;inf;9;AJ", "ligne 6, colonne « Analyse »"),
        (CLEAN + "F;9;9;ADMI", "ligne 6, colonne « Décision » : « ADMI »"),
        (CLEAN + "F;9;9;NA", "ligne 6, colonne « Décision »"),
        (CLEAN + '"F;9;9;AJ\nG;9;9;AJ', "ligne 6 : guillemets"),
        (CLEAN.replace(";", ","), "ligne 2 : plus de champs"),
        (CLEAN.replace("Géométrie", "Algèbre"), "ligne 1 : colonne introuvable\n- « Géométrie »"),
        (CLEAN.replace("Nom", "analyse"), "ligne 1 : la colonne « Analyse » est en double"),
        (CLEAN.replace("AJ", "ADM"), "une seule classe"),
        (CLEAN.splitlines()[0], "aucune ligne"),
        (FINAL_GRADES, "PASS_MARK = 10"),
        (CLEAN + "F;9;38;AJ", "MAX_GRADE"),
        (CLEAN + "F;15 %;9;AJ", "ligne 6, colonne « Analyse » : .* % partout"),
        (CLEAN + "F;9;9;Admis au rattrapage", "ligne 6, colonne « Décision »"),
        ("", "vide"),
        (" \n\n", "vide"),
    ],
)
def test_doubt_is_refused_and_located(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("secret", ["Secret", "22000123", "abcd12", "e123", "4821"])
@pytest.mark.parametrize("row", ["F;{};9;AJ", "F;9;9;{}", "{};9;9;AJ;9"])
def test_errors_name_no_student(read, row, secret):
    with pytest.raises(ValueError, match="ligne 6") as error:
        read(CLEAN + row.format(secret))
    assert secret not in str(error.value)


def test_defaulting_is_failing_also_in_place_of_a_final_grade(read):
    assert_clean(read(FINAL_GRADES.replace("9,99", "DEF"), pass_mark=10))


def test_an_unlabelled_student_may_have_the_mean_grade(read):
    grades = read("Remarque;Analyse;Décision\n;10;1\nboursier;10;0\n;12;1", columns=["Analyse"])
    assert grades.y.tolist() == [1, 0, 1]


def test_cohorts(read):
    text = "\n".join(map(";".join, zip(["Promo", "m1", "M1", "M2", "M2"], CLEAN.splitlines())))
    assert read(text, cohort="promo").cohorts.tolist() == ["m1", "m1", "M2", "M2"]
    with pytest.raises(ValueError, match="trop de valeurs"):
        read(text, cohort="Nom")


def test_another_scale(read):
    assert read(CLEAN + "F;9;38;AJ", max_grade=40).X[-1].tolist() == [9, 38]


def test_size_limit(read):
    with pytest.raises(ValueError, match="20 Mo"):
        read(" " * 20_000_001)


def test_round_trip(read, rng):
    X, y = rng.integers(0, 2001, (30, 5)) / 100, np.arange(30) % 2
    separator, order = rng.choice([";", "\t"]), rng.permutation(6)
    rows = [[*"abcde", "Décision"], *np.column_stack([X, y]).astype(str)]
    text = "\n".join(separator.join(row[i] for i in order) for row in rows)
    grades = read(text.replace(".", rng.choice([".", ","])), columns=list("abcde"))
    assert np.array_equal(grades.X, X) and np.array_equal(grades.y, y)


def test_git_ignores_a_users_data(tmp_path):
    shutil.copy(ROOT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    private = ["data/m1.xlsx", "data/2020/notes.csv", "rendu/copy.ipynb"]
    command = ["git", "check-ignore", "data/notes.csv", *private]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == private


def test_each_column_has_its_own_highest_grade(read):
    text = "Analyse;Géométrie;Décision\n12;65;1\n8;40;0"
    assert read(text).highest.tolist() == [24, 120]
    assert read(text, max_grade=80).highest.tolist() == [80, 80]
    assert read(text).columns == ["Analyse", "Géométrie"]


def test_a_computed_mark_passes_despite_rounding_error(read):
    assert_clean(read(FINAL_GRADES.replace(";10\n", ";9,999999999999998\n"), pass_mark=10))


def test_percentages_are_out_of_100_however_low(read):
    grades = read("Analyse;Géométrie;Décision\n12,5 %;5%;50\u202f%\n8 %;0;49 %", pass_mark=50)
    assert grades.X.tolist() == [[12.5, 5], [8, 0]] and grades.y.tolist() == [1, 0]
    assert grades.highest.tolist() == [120, 120]


def test_a_windows_file_made_mostly_of_signs(read):
    text = CLEAN.replace(";", "|") + "É|-|-|-\n" * 40
    assert_clean(read(text, "cp1252"), left_out=range(6, 46))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["Analise"]}, "« Analise », dans COLUMNS, .* est « Analyse »"),
        ({"columns": "geo", "outcome": "décis."}, "(?s)« Géométrie ».*OUTCOME, .*« Décision »"),
        ({"cohort": "promotion"}, "dans COHORT, .*COHORT = None"),
        ({"cohort": "Nom"}, "COHORT = None"),
        ({"pass_mark": 10}, "PASS_MARK = None"),
        ({"pass_mark": "10"}, "PASS_MARK = '10' : .* sans guillemets"),
        ({"pass_mark": (9, 5)}, "PASS_MARK .* point décimal"),
        ({"max_grade": 0}, "MAX_GRADE = 0"),
        ({"columns": [1, 2]}, "COLUMNS contient 1"),
        ({"columns": None}, "COLUMNS contient None"),
        ({"columns": []}, "COLUMNS doit nommer"),
        ({"outcome": ["Décision"]}, "OUTCOME contient"),
        ({"outcome": "analyse"}, "en double, dans COLUMNS puis OUTCOME"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    "text",
    [
        "Analys;11,5;13;ADM\nB;7;9;AJ",
        "Analys;ABI;ABI;DEF\nB;7;9;AJ",
        "Nom;a;b;c\nAnalys;;;\nB;7;9;AJ",
        "Matière;Analys;B;C\nGéométrie;7;9;12",
    ],
)
def test_no_student_is_offered_as_a_column_name(read, text):
    with pytest.raises(ValueError, match="introuvable") as error:
        read(text)
    assert "« Analys »" not in str(error.value)


def test_a_wrong_path_lists_the_tables_nearby(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["data/m1.xlsx", "data/README.md", "other/m2.csv"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with pytest.raises(ValueError, match=r'(?s)GRADE_FILE.*"other/m2.csv".*: "data/m1.xlsx"$'):
        read_grades("other/m1.csv", **NAMES)
    with pytest.raises(ValueError, match="GRADE_FILE doit être un chemin"):
        read_grades(None, **NAMES)


def test_the_import_is_light():
    program = "import sys, hax606x.grades; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert not {"pandas", "openpyxl", "python_calamine"} & set(modules.split())
