"""Lit les feuilles d'un xlsx, xls ou ods, sans réserver de place aux cases vides."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, product
from typing import Any
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hax606x.grades.cells import UNCOMPUTED, Rows

XLS, ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"  # les premiers octets d'un classeur
MAX_CELLS = 3_000_000
NEEDS_SURVEY = re.compile(
    rb""" r=["'][A-Z]([A-Z]|[2-9]\d{5}|\d{7})"""  # une cellule lointaine
    rb"""|[<:]f[ >/]|numFmtId=["'](9|10)\b|formatCode=[^>]*%"""  # une formule, un %
)
ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
TABLE, OFFICE, STYLE = ODS % "table", ODS % "office", ODS % "style"


@dataclass
class Sheet:
    """Une feuille, et ses cellules fusionnées : ligne du haut, du bas, position."""

    rows: Rows = field(default_factory=lambda: defaultdict(dict))
    merged: list[tuple[int, int, int]] = field(default_factory=list)

    def put(self, line: int, position: int, value: Any, percent: bool) -> None:
        """Écrit une valeur comme elle le serait dans un CSV."""
        text = str(value).strip()
        if type(value) in (int, float):
            text = f"{100 * value:.15g} %" if percent else f"{value:.15g}"
        if text:
            self.rows[line][position] = text

    def spread_merged(self) -> set[tuple[int, int]]:
        """Recopie vers le bas les cellules fusionnées, et dit où sont les copies."""
        places, last = set(), max(self.rows, default=0)
        for top, bottom, j in self.merged:
            for line in range(top + 1, min(bottom, last) + 1):
                if line in self.rows and j in self.rows.get(top, {}):
                    self.rows[line][j] = self.rows[top][j]
                    places.add((line, j))
        return places


def is_percentage(number_format: str) -> bool:
    """Un % entre guillemets ou échappé n'est qu'un dessin."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def survey(source: Any, sheet: Sheet) -> set[tuple[int, int]]:
    """Marque les formules d'un xlsx, borne son étendue et situe ses pourcentages."""
    percentages, width = set(), 0
    source.reset_dimensions()  # l'étendue déclarée compte les cases seulement colorées
    for cell in chain.from_iterable(source.rows):
        if cell.value is None:
            continue
        width = max(width, cell.column)
        if cell.row * width > MAX_CELLS:  # calamine réserverait tout le rectangle
            raise MemoryError(f"une feuille s'étend jusqu'à {cell.coordinate}")
        if is_percentage(cell.number_format):
            percentages.add((cell.row, cell.column - 1))
        if cell.data_type == "f":
            sheet.rows[cell.row][cell.column - 1] = UNCOMPUTED
    return percentages


def xlsx_sheets(content: bytes, hidden: bool) -> Iterator[Sheet]:
    """Les valeurs viennent de calamine ; ce qu'il ne voit pas, d'openpyxl."""
    archive = ZipFile(io.BytesIO(content))
    parts = (name for name in archive.namelist() if name.endswith(".xml"))
    sources = None
    if any(NEEDS_SURVEY.search(archive.read(name)) for name in parts):
        import openpyxl  # lent à importer, et à lire

        sources = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for entry in book.sheets_metadata:
        is_visible = entry.visible == SheetVisibleEnum.Visible
        if is_visible == hidden or entry.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = Sheet()
        percentages = survey(sources[entry.name], sheet) if sources else set()
        values = book.get_sheet_by_name(entry.name, load_merged_cells=True)
        grid = values.to_python(False, preserve_errors=True, empty_as_none=True)
        for line, row in enumerate(grid, 1):
            for j, value in enumerate(row):
                if value is not None:
                    sheet.rows[line].pop(j, None)
                    shown = getattr(value, "value", value)  # le texte d'un #REF!
                    sheet.put(line, j, shown, (line, j) in percentages)
        for (top, j), (bottom, _) in values.merged_cell_ranges:
            sheet.merged.append((top + 1, bottom + 1, j))
        yield sheet


def xls_sheets(content: bytes, hidden: bool) -> Iterator[Sheet]:
    """Les feuilles d'un classeur Excel 97-2003."""
    options = {"formatting_info": True, "ragged_rows": True, "logfile": io.StringIO()}
    book = xlrd.open_workbook(file_contents=content, **options)
    formats = [book.format_map[style.format_key].format_str for style in book.xf_list]
    percent = list(map(is_percentage, formats))
    for source in book.sheets():
        sheet = Sheet()
        for line, row in enumerate(source.get_rows(), 1):
            for j, cell in enumerate(row):
                value = cell.value
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code[value]
                elif cell.ctype == xlrd.XL_CELL_DATE:
                    value = xlrd.xldate_as_datetime(value, book.datemode)
                sheet.put(line, j, value, percent[cell.xf_index])
        sheet.merged = [(top + 1, end, j) for top, end, j, _ in source.merged_cells]
        if hidden == bool(source.visibility):
            yield sheet


def ods_value(cell: Element) -> float | str:
    """Le nombre que garde une cellule d'ods, ou bien le texte qu'elle montre."""
    shown = " ".join("".join(p.itertext()) for p in cell if p.tag.endswith("}p"))
    stored = cell.get(OFFICE + "value")
    if stored and not shown.startswith(("#", "Err")):
        return float(stored)
    return cell.get(OFFICE + "boolean-value", cell.get(OFFICE + "date-value", shown))


def ods_sheets(content: bytes, hidden: bool) -> Iterator[Sheet]:
    """Un ods répète ses cases vides par un compteur, que l'on ne déplie pas."""
    hidden_styles = set()
    sheet, line, size = Sheet(), 1, 0
    xml = ZipFile(io.BytesIO(content)).read("content.xml")
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag == STYLE + "style":
            if any(child.get(TABLE + "display") == "false" for child in element):
                hidden_styles.add(element.get(STYLE + "name"))
        elif element.tag == TABLE + "table-row":
            height, j = int(element.get(TABLE + "number-rows-repeated", 1)), 0
            for cell in element:
                width = int(cell.get(TABLE + "number-columns-repeated", 1))
                if (value := ods_value(cell)) != "":
                    size += height * width
                    if size > MAX_CELLS:
                        raise MemoryError(f"ligne {line} : trop de cellules remplies")
                    percent = cell.get(OFFICE + "value-type") == "percentage"
                    for i, k in product(range(height), range(width)):
                        sheet.put(line + i, j + k, value, percent)
                if span := cell.get(TABLE + "number-rows-spanned"):
                    sheet.merged.append((line, line + int(span) - 1, j))
                j += width
            line += height
            element.clear()
        elif element.tag == TABLE + "table":
            if hidden == (element.get(TABLE + "style-name") in hidden_styles):
                yield sheet
            sheet, line = Sheet(), 1


def read_sheets(content: bytes, hidden: bool) -> list[Sheet]:
    """Les feuilles masquées d'un classeur, ou bien les autres."""
    try:
        sheets = xls_sheets
        if content.startswith(ZIP):
            archive = ZipFile(io.BytesIO(content))
            if sum(part.file_size for part in archive.infolist()) > 100e6:
                raise MemoryError("le classeur dépasse 100 Mo une fois décompressé")
            sheets = ods_sheets if "content.xml" in archive.namelist() else xlsx_sheets
        with warnings.catch_warnings(action="ignore"):  # openpyxl commente les styles
            return list(sheets(content, hidden))
    except MemoryError as error:
        raise ValueError(f"{error} ; copiez le tableau seul dans un classeur") from None
    except Exception:  # un fichier abîmé en lève de toute sorte, qui citent son contenu
        remedy = "ouvrez-le dans un tableur et enregistrez-le en CSV UTF-8"
        raise ValueError(f"classeur abîmé ou protégé : {remedy}") from None
