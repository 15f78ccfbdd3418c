import zipfile

import openpyxl
import pytest
from conftest import ROOT

from hax606x.grades import read_grades

NAMES = {"columns": ["Analyse", "Géométrie"], "outcome": "Décision"}
GRADES = [[11.5, 13], [7.25, 9], [16, 10.75], [9, 8.5]]


@pytest.fixture
def sheet():
    """The second sheet of a workbook, with its table in B1:E5."""
    sheet = openpyxl.Workbook().create_sheet("Notes")
    sheet.append([None, "Nom", "Analyse", "Géométrie", "Décision"])
    for name, grades in zip("ABCD", GRADES):
        sheet.append([None, name, *grades, name in "AC"])
    return sheet


@pytest.fixture
def read(sheet, tmp_path):
    def read(**options):
        sheet.parent.save(tmp_path / "notes.xlsx")
        return read_grades(tmp_path / "notes.xlsx", **NAMES | options)

    return read


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_workbooks_saved_by_libreoffice(suffix):
    grades = read_grades(ROOT / f"tests/fixtures/grades.{suffix}", **NAMES)
    assert grades.X.tolist() == GRADES and grades.y.tolist() == [1, 0, 1, 0]
    assert grades.left_out == [(7, "absence ou case vide"), (9, "ligne de synthèse")]


def test_a_hidden_sheet_counts_only_when_no_visible_one_has_the_table(sheet, read):
    copy = sheet.parent.copy_worksheet(sheet)
    copy["C2"] = 1
    with pytest.raises(ValueError, match="2 feuilles"):
        read()
    copy.sheet_state = "hidden"
    assert read().X.tolist() == GRADES
    sheet["C1"] = "Autre"
    assert read().X[0].tolist() == [1, 13]


def test_merged_headers_and_cohorts(sheet, read):
    sheet.insert_rows(1)
    cells = {"A1": "Année", "C1": "S1", "E1": "Décision", "A3": 2021, "A5": 2022, "A7": "Signé"}
    for place, value in cells.items():
        sheet[place] = value
    for area in ["A1:A2", "C1:D1", "E1:E2", "A3:A4", "A5:A6", "A7:E7"]:
        sheet.merge_cells(area)
    grades = read(cohort="Année")
    assert grades.X.tolist() == GRADES
    assert grades.cohorts.tolist() == ["2021", "2021", "2022", "2022"]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("C3", "#REF!", "ligne 3, colonne « Analyse » : « #REF! »"),
        ("E3", "#DIV/0!", "ligne 3, colonne « Décision » : « #DIV/0! »"),
        ("D3", "=C3+1", "ligne 3, colonne « Géométrie » : la formule n'a pas de valeur"),
        ("C6", "=C3+1", "ligne 6, colonne « Analyse » : la formule n'a pas de valeur"),
        ("XFD1000", "x", "« Notes » s'étend jusqu'à la cellule XFD1000"),
    ],
)
def test_a_faulty_cell_is_refused_and_located(sheet, read, place, value, message):
    sheet[place] = value
    with pytest.raises(ValueError, match=message):
        read()


def test_cells_outside_the_named_columns_do_no_harm(sheet, read):
    sheet["F2"], sheet["G3"] = "#REF!", "=C3"
    sheet["XFD1000"].number_format = "0.0"
    assert read().X.tolist() == GRADES


def test_percentages_are_read_as_shown(sheet, read):
    for cell, value in zip(sheet["C"][1:], [0.575, 0.07, 1, 0]):
        cell.value, cell.number_format = value, "0.00%"
    assert read().X[:, 0].tolist() == [57.5, 7, 100, 0]


def test_broken_and_oversized_workbooks(tmp_path):
    path = tmp_path / "notes.xlsx"
    path.write_text("Nom;Analyse")
    with pytest.raises(ValueError, match="illisible"):
        read_grades(path, **NAMES)
    for size, message in [(10, "illisible"), (100_000_001, "décompressé")]:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("[Content_Types].xml", bytes(size))
        with pytest.raises(ValueError, match=message):
            read_grades(path, **NAMES)
