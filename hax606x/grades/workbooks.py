"""Lit les feuilles d'un xlsx, xls ou ods comme des lignes de texte, telles qu'on les y voit."""

import io
import warnings
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from hax606x.grades.cells import UNCOMPUTED, Row

MAX_UNZIPPED_MEGABYTES = 100
MAX_CELLS = 3_000_000  # calamine réserve tout le rectangle d'une feuille, cases vides comprises
Places = set[tuple[int, int]]  # des cellules : ligne et colonne, comptées depuis 0


class TooLarge(ValueError):
    """Un classeur qui prendrait trop de mémoire."""


def check_extent(sheet: str, height: int, width: int, far_cell: str) -> None:
    """Refuse une feuille qu'une cellule égarée rend immense."""
    if height * width > MAX_CELLS:
        raise TooLarge(
            f"la feuille « {sheet} » s'étend jusqu'à la cellule {far_cell} : "
            "effacez ce qui est loin du tableau, ou copiez celui-ci dans un nouveau classeur"
        )


def survey(sheet: Any) -> tuple[Places, Places]:
    """Les formules et les pourcentages d'une feuille de xlsx, que calamine ne signale pas."""
    formulas, percentages, width = set(), set(), 0
    sheet.reset_dimensions()  # l'étendue déclarée compte aussi les cellules seulement colorées
    for i, row in enumerate(sheet.iter_rows()):
        for j, cell in enumerate(row):
            if cell.value is None:
                continue
            width = max(width, j + 1)
            check_extent(sheet.title, i + 1, width, cell.coordinate)
            if cell.data_type == "f":
                formulas.add((i, j))
            if cell.number_format.endswith("%"):
                percentages.add((i, j))
    return formulas, percentages


def cell_text(value: Any, is_percentage: bool) -> str:
    """Le texte qu'aurait cette cellule dans un CSV."""
    if isinstance(value, float):
        return f"{100 * value:.15g} %" if is_percentage else f"{value:.15g}"
    return str(getattr(value, "value", value)).strip()  # une erreur comme #REF! a un champ value


def sheet_rows(sheet: CalamineSheet, formulas: Places, percentages: Places) -> dict[int, list[str]]:
    """Les lignes non vides d'une feuille, toutes de même longueur."""
    (_, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (0, 0)
    check_extent(sheet.name, bottom + 1, right + 1, f"{get_column_letter(right + 1)}{bottom + 1}")
    width = 1 + max([right, *(j for _, j in formulas)])
    rows: dict[int, list[str]] = defaultdict(lambda: [""] * width)
    for i, j in formulas:
        rows[i][j] = UNCOMPUTED
    for i, row in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
        for j, value in enumerate(row, left):
            if value is not None:
                rows[i][j] = cell_text(value, (i, j) in percentages)
    return dict(rows)


def spread_merged(rows: dict[int, list[str]], sheet: CalamineSheet) -> None:
    """Recopie une cellule fusionnée sur chacune des lignes qu'elle couvre."""
    for (top, j), (bottom, _) in sheet.merged_cell_ranges:
        if top in rows and j < len(rows[top]):
            for i in filter(rows.__contains__, range(top + 1, bottom + 1)):
                rows[i][j] = rows[top][j]


def load_sheets(content: io.BytesIO, hidden: bool) -> list[list[Row]]:
    """Lit les valeurs avec calamine, une fois qu'openpyxl a parcouru la feuille d'un xlsx."""
    parts = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
    if sum(part.file_size for part in parts) > 1e6 * MAX_UNZIPPED_MEGABYTES:
        raise TooLarge(f"le classeur dépasse {MAX_UNZIPPED_MEGABYTES} Mo une fois décompressé")
    names = {part.filename for part in parts}
    is_xlsx, is_ods = "[Content_Types].xml" in names, "content.xml" in names
    xlsx = openpyxl.load_workbook(content, read_only=True).worksheets if is_xlsx else []
    streams = {sheet.title: sheet for sheet in xlsx}
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content.getvalue())), []
    for entry in book.sheets_metadata:
        if hidden == (entry.visible == SheetVisibleEnum.Visible):
            continue
        places = survey(streams[entry.name]) if entry.name in streams else (set(), set())
        sheet = book.get_sheet_by_name(entry.name, load_merged_cells=not is_ods)
        rows = sheet_rows(sheet, *places)
        if not is_ods:  # calamine n'en connaît pas les cellules fusionnées
            spread_merged(rows, sheet)
        sheets.append([(i + 1, rows[i]) for i in sorted(rows)])
    return sheets


def read_sheets(path: Path, hidden: bool) -> list[list[Row]]:
    """Les feuilles masquées d'un classeur, ou les autres."""
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl commente styles et extensions
            return load_sheets(io.BytesIO(path.read_bytes()), hidden)
    except (TooLarge, PermissionError):
        raise
    except Exception as error:  # sur un fichier abîmé, openpyxl lève des erreurs de toute sorte
        raise ValueError(
            "classeur illisible (abîmé, protégé ou d'un autre format) : enregistrez-le en CSV"
        ) from error
