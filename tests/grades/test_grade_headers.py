"""Under a header of two lines, a name gives the column meant, or the choice."""

import re

import numpy as np
import openpyxl
import pytest
from grade_samples import CLEAN, GRADES, NAMES, assert_clean, read

from hax606x.grades import read_grades

STUDENTS = [line.split(";") for line in CLEAN.splitlines()[1:]]
PARTS = "Nom;Analyse;;;Géométrie;Décision\n;CC;CT;Note;;", "{n};3;4;{a};{g};{d}"
SESSIONS = "Nom;Analyse;Géométrie;Décision;\n;;;Session 1;Session 2"


def table(header, row):
    """The clean students: name, Analyse, Géométrie and Décision fill `row`."""
    rows = [row.format(n=n, a=a, g=g, d=d) for n, a, g, d in STUDENTS]
    return "\n".join([header, *rows, ""])


def offered(text, **options):
    with pytest.raises(ValueError, match="plusieurs colonnes") as error:
        read(text, **options)
    return re.findall("« (.*?) »", str(error.value).partition("écrivez")[2])


@pytest.mark.parametrize("separator", [";", "\t", "|"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Nom;Semestre 1;;Décision\n;Analyse;Géométrie;", "{n};{a};{g};{d}"),
        ("Nom;Semestre 1;;Décision\n\n;Analyse;Géométrie", "{n};{a};{g};{d}"),
        (";Semestre 1;;Année\nNom;Analyse;Géométrie;Décision", "{n};{a};{g};{d}"),
        ("Analyse\nNom;Analyse;Géométrie;Décision", "{n};{a};{g};{d}"),
        ("Nom;Analyse;;Géométrie;Décision\n;Rés.;Note;;", "{n};AJ;{a};{g};{d}"),
        ("Nom;Analyse;;Géométrie;Décision\n;Note;Validé;;", "{n};{a};1;{g};{d}"),
        ("Nom;Analyse;Géométrie;Décision\n;;;Note;Jury", "{n};{a};{g};12;{d}"),
        ("Nom;UE;;;Décision\n;Analyse;Géométrie;Décision;", "{n};{a};{g};AJ;{d}"),
    ],
)
def test_a_name_that_leaves_no_doubt(header, row, separator):
    assert_clean(read(table(header, row).replace(";", separator)))


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        (PARTS[0], ["CC", "CT", "Note"]),
        (";Analyse;;;Géométrie;Décision\nNom;CC;CT;Note;;", ["CC", "CT", "Note"]),
        ("Nom;Analyse;Analyse;Analyse;Géométrie;Décision\n;a;b;c;;", ["a", "b", "c"]),
        ("Nom;Analyse;;;Géométrie;Décision\n;1;2;3;;", ["1", "2", "3"]),
        ("Nom;Analyse;;;Géométrie;Décision\n;30%;70%;/20;;", ["30%", "70%", "/20"]),
    ],
)
def test_a_heading_over_several_grades(header, parts):
    text = table(header, PARTS[1])
    names = offered(text)
    assert names == [f"Analyse {part}" for part in parts]
    history = read(text, columns=[names[-1], "Géométrie"])
    assert_clean(history)
    assert f"« {names[-1]} » : de 7.25 à 16" in history.summary()


@pytest.mark.parametrize("header", [SESSIONS, SESSIONS.replace("Session ", "")])
def test_a_heading_over_two_sessions(header):
    text = table(header, "{n};{a};{g};AJ;{d}")
    _, last = offered(text)
    assert_clean(read(text, outcome=last))


@pytest.mark.parametrize(
    ("header", "outcome"),
    [
        (SESSIONS, "Session 2"),
        ("Nom;Analyse;Géométrie;Juin;Septembre\n;;;Rés.;Rés.", "Septembre Rés."),
        ("Notes\nNom;Analyse;Géométrie;Décision;Rattrapage", "Rattrapage"),
    ],
)
@pytest.mark.parametrize(("passed", "failed"), [("ADM", "AJ"), ("13", "7")])
def test_a_second_session_filled_only_for_those_who_sat_it(
    header, outcome, passed, failed
):
    options = {"outcome": outcome, "pass_mark": 10 if passed == "13" else None}
    text = table(header, "{n};{a};{g};{d};{d}").replace("ADM;ADM", "ADM;")
    text += "Élève F;9;11;AJ;ADM"
    text = text.replace("ADM", passed).replace("AJ", failed)
    with pytest.raises(ValueError, match="2 lignes, dont la ligne 3. Recopiez-y"):
        read(text, **options)
    mended = text.replace(f"{passed};\n", f"{passed};{passed}\n")
    assert read(mended, **options).y.tolist() == [1, 0, 1, 0, 1]


def test_the_current_year_needs_no_result():
    text = table("Année;Nom;Analyse;Géométrie;Décision", "2025;{n};{a};{g};{d}")
    text += "".join(f"2026;Élève {letter};9;11;\n" for letter in "FGH")
    assert_clean(read(text), left_out=[6, 7, 8])


def test_a_subheading_under_two_headings():
    header = ";S1;;S2;\nNom;Analyse;Géométrie;Analyse;Décision"
    text = table(header, "{n};{a};{g};3;{d}")
    assert offered(text) == ["S1 Analyse", "S2 Analyse"]
    assert_clean(read(text, columns=["S1 Analyse", "Géométrie"]))


def test_a_final_grade_beside_its_result():
    header = "Nom;Analyse;Géométrie;Décision;\n;;;Rés.;Note"
    history = read(table(header, "{n};{a};{g};AJ;{a}"), pass_mark=10)
    assert_clean(history)
    assert "finale « Décision Note »" in history.summary()


def test_a_mistyped_name_gets_the_nearest_full_name():
    text = table("Nom;S1;;Décision\n;Analyse;Géométrie;", "{n};{a};{g};{d}")
    with pytest.raises(ValueError, match="le plus proche est « S1 Analyse »"):
        read(text, columns=["Analise", "Géométrie"])
    assert_clean(read(text, columns=["S1 Analyse", "Géométrie"]))


def test_one_column_under_two_names():
    with pytest.raises(ValueError, match="« Analyse Note » est demandée sous deux"):
        read(table(*PARTS), columns=["Analyse Note", "Note"])


def test_a_repeated_header():
    text = table(*PARTS).replace("Élève C", PARTS[0] + "\nÉlève C")
    assert_clean(read(text, columns=["Analyse Note", "Géométrie"]))
    swapped = "Note;CT;CC".join(text.rsplit("CC;CT;Note", 1))
    with pytest.raises(ValueError, match="ligne 5 : .* même ordre"):
        read(swapped, columns=["Analyse Note", "Géométrie"])


def test_a_third_line_is_refused_until_the_header_is_flattened():
    row = "{n};3;{a};{g};{d}"
    header = "Nom;Analyse;;Géométrie;Décision\n;Session 1;;;\n;CC;Note;;"
    with pytest.raises(ValueError, match="ligne 3 : l'en-tête dépasse deux lignes"):
        read(table(header, row))
    assert_clean(read(table("Nom;Analyse CC;Analyse;Géométrie;Décision", row)))


@pytest.mark.parametrize("first", ["Ff;ABI;ABI;DEF;malade", "Ff;;;;parti", "Ff;;;AJ;x"])
def test_a_first_student_without_grades_is_no_second_line(first):
    text = table(f"Nom;Analyse;Géométrie;Décision;\n{first}", "{n};{a};{g};{d};")
    assert_clean(read(text), left_out=[2])


def test_merged_headings_in_a_workbook(tmp_path):
    sheet = openpyxl.Workbook().active
    for line in table(*PARTS).splitlines():
        sheet.append([cell or None for cell in line.split(";")])
    for cells in ["A1:A2", "B1:D1", "E1:E2", "F1:F2"]:
        sheet.merge_cells(cells)
    path = tmp_path / "notes.xlsx"
    sheet.parent.save(path)
    with pytest.raises(ValueError, match="« Analyse CT » ou « Analyse Note »"):
        read_grades(path, **NAMES)
    history = read_grades(path, columns=["Note", "Géométrie"], outcome="Décision")
    assert history.X.tolist() == GRADES and not history.left_out


def test_every_full_name_gives_its_own_column(rng):
    widths = rng.integers(1, 4, 4)
    places = [(f"UE{i}", k) for i, width in enumerate(widths) for k in range(width)]
    X = rng.integers(8, 80, (12, len(places))) / 4
    upper = ["Nom", *(unit if k == 0 else "" for unit, k in places), "Décision"]
    lower = ["", *(f"P{k}" for _, k in places), ""]
    rows = [[f"Élève {i}", *map(str, X[i]), str(i % 2)] for i in range(len(X))]
    text = "\n".join(map(";".join, [upper, lower, *rows]))
    order = rng.permutation(len(places))
    names = ["{} P{}".format(*places[j]) for j in order]
    assert np.array_equal(read(text, columns=names).X, X[:, order])
