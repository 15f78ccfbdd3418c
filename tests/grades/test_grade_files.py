"""A file gives its table, however it was saved, in bounded memory."""

import re
import shutil
import subprocess
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from grade_samples import CLEAN, GRADES, NAMES, assert_clean, read

from hax606x.grades import read_grades

ROOT = Path(__file__).parents[2]
HEADER = CLEAN.splitlines()[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert_clean(read(CLEAN, encoding))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(";", "\t"),
        CLEAN.replace(";", " | "),
        CLEAN.replace(",", ".").replace(";", ","),
        re.sub(r"[^;\n]+", r'"\g<0>"', CLEAN).replace(";", ","),
        CLEAN.replace("ADM\n", "ADM;\n"),
        CLEAN.replace("Nom;Analyse;Géométrie", "Nom, prénom; ANALYSE ;geometrie"),
        "sep=;\nNotes d'Analyse;;;\n;;;\n" + CLEAN.replace("Élève C", ";;;\nÉlève C"),
        CLEAN.replace("Élève C", HEADER + "\nÉlève C"),
    ],
)
def test_text_as_people_save_it(text):
    assert_clean(read(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + '"F;9;9;AJ\nG;9;9;AJ', "ligne 6 : guillemets"),
        (CLEAN.replace(";", ","), "ligne 2 : plus de champs"),
        ("Analyse,Géométrie,Décision,Avis\n9,9,0,\n12,0,1,1,", "ligne 3 : plus de"),
        (CLEAN.replace("Nom", "analyse"), "ligne 1 : deux colonnes « Analyse »"),
        (CLEAN + "Nom;Géométrie;Analyse;Décision\nF;9;8;AJ", "ligne 6 : .* même ordre"),
        (CLEAN.replace("Géométrie", "GŽomŽtrie"), "CSV UTF-8"),  # from Mac Roman
        (HEADER, "un admis et un ajourné"),
        ("\ufeff", "introuvable"),
        ("", "vide"),
    ],
)
def test_a_faulty_text_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_round_trip(rng):
    X, y = rng.integers(0, 2001, (30, 5)) / 100, np.arange(30) % 2
    separator, order = rng.choice([";", "\t"]), rng.permutation(6)
    rows = [[*"abcde", "Décision"], *np.column_stack([X, y]).astype(str)]
    text = "\n".join(separator.join(row[i] for i in order) for row in rows)
    grades = read(text.replace(".", rng.choice([".", ","])), columns=list("abcde"))
    assert np.array_equal(grades.X, X) and np.array_equal(grades.y, y)


@pytest.mark.parametrize("cohort", [None, "promotion"])
def test_the_shipped_file(cohort):
    names = {"columns": ["examen_1", "examen_2"], "outcome": "valide"}
    grades = read_grades(ROOT / "data/notes.csv", **names, cohort=cohort)
    assert (len(grades.y), grades.y.sum(), len(grades.left_out)) == (232, 138, 1)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_workbooks_saved_by_libreoffice(suffix):
    """They have a hidden draft, merged years, and a grade merged over lines 6 and 7."""
    path = ROOT / f"tests/fixtures/grades.{suffix}"
    grades = read_grades(path, **NAMES, cohort="Année")
    assert_clean(grades, left_out=[7, 9])
    assert grades.cohorts.tolist() == ["2021", "2021", "2022", "2022"]
    percents = read_grades(path, columns=["Projet"], outcome="Décision")
    assert percents.X[:, 0].tolist() == [57.5, 7, 100, 50, 0]
    with pytest.raises(ValueError, match="ligne 5, colonne « Oral » : « #DIV/0! »"):
        read_grades(path, columns=["Oral"], outcome="Décision")


@pytest.fixture
def sheet():
    """The second sheet of a workbook, with its table in B1:E5."""
    sheet = openpyxl.Workbook().create_sheet("Secret")
    sheet.append([None, *HEADER.split(";")])
    for name, grades in zip("ABCD", GRADES):
        sheet.append([None, name, *grades, name in "AC"])
    return sheet


def read_sheet(sheet, folder):
    sheet.parent.save(folder / "notes.xlsx")
    return read_grades(folder / "notes.xlsx", **NAMES)


def test_a_hidden_sheet_counts_only_when_no_visible_one_does(sheet, tmp_path):
    copy = sheet.parent.copy_worksheet(sheet)
    copy["C2"] = 1
    with pytest.raises(ValueError, match="2 feuilles"):
        read_sheet(sheet, tmp_path)
    copy.sheet_state = "hidden"
    assert_clean(read_sheet(sheet, tmp_path))
    sheet["C1"] = "Autre"
    assert read_sheet(sheet, tmp_path).X[0].tolist() == [1, 13]


def test_headings_merged_over_a_sub_header(sheet, tmp_path):
    sheet.insert_rows(2)
    sheet["C2"] = sheet["D2"] = "/20"
    sheet.merge_cells("B1:B2")
    sheet.merge_cells("E1:E2")
    assert_clean(read_sheet(sheet, tmp_path), left_out=[2])


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("C3", "#REF!", "ligne 3, colonne « Analyse » : « #REF! »"),
        ("D3", "=C3+1", "ligne 3, colonne « Géométrie » : la formule n'a pas de"),
        ("XFD1000", "x", "s'étend jusqu'à XFD1000"),
        ("Z200000", "x", "s'étend jusqu'à Z200000"),
    ],
)
def test_a_faulty_cell_is_refused(sheet, tmp_path, place, value, message):
    sheet[place] = value
    with pytest.raises(ValueError, match=message) as error:
        read_sheet(sheet, tmp_path)
    assert "Secret" not in str(error.value)


def test_cells_outside_the_table_do_no_harm(sheet, tmp_path):
    sheet["F2"], sheet["G3"] = "#REF!", "=C3"
    sheet["XFD1000"].number_format = "0.0"
    assert_clean(read_sheet(sheet, tmp_path))


def test_a_percentage_in_a_sheet_without_formulas(sheet, tmp_path):
    for cell, value in zip(sheet["C"][1:], [0.575, 0.07, 1, 0]):
        cell.value, cell.number_format = value, "0%"
    assert read_sheet(sheet, tmp_path).X[:, 0].tolist() == [57.5, 7, 100, 0]


def test_a_far_cell_in_an_ods(tmp_path):
    xml = zipfile.ZipFile(ROOT / "tests/fixtures/grades.ods").read("content.xml")
    table, end, rest = xml.decode().rpartition("</table:table>")
    far = """<table:table-row table:number-rows-repeated="1000000"/><table:table-row>
    <table:table-cell table:number-columns-repeated="16000"/>
    <table:table-cell><text:p>x</text:p></table:table-cell></table:table-row>"""
    with zipfile.ZipFile(tmp_path / "notes.ods", "w") as archive:
        archive.writestr("content.xml", table + far + end + rest)
    assert read_grades(tmp_path / "notes.ods", **NAMES).X.tolist() == GRADES


def test_a_header_that_ends_in_thousands_of_separators():
    text = "Analyse;Géométrie;Décision" + ";" * 16_000 + "\n1;2;0\n9;8;1" * 200
    tracemalloc.start()
    grades = read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(grades.y) == 400 and peak < 10e6  # padding the rows takes 50 MB


def test_broken_and_oversized_files(tmp_path):
    path = tmp_path / "notes.xlsx"
    for size, message in [(10, "abîmé"), (100_000_001, "décompressé")]:
        with zipfile.ZipFile(
            path, "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as zipped:
            zipped.writestr("[Content_Types].xml", bytes(size))
        with pytest.raises(ValueError, match=message):
            read_grades(path, **NAMES)
    with pytest.raises(ValueError, match="20 Mo"):
        read(" " * 20_000_001)


def test_git_ignores_a_users_data(tmp_path):
    shutil.copy(ROOT / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    private = ["data/m1.xlsx", "data/perso/notes.csv", "rendu/copy.ipynb"]
    command = ["git", "check-ignore", "data/notes.csv", *private]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == private
