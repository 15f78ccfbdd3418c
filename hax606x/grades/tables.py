"""Trouve, dans un fichier texte ou un classeur, le tableau qui porte des colonnes données."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path

from charset_normalizer import from_bytes

from hax606x.grades.cells import NO_GRADE, Row, code, fold, number

MAX_MEGABYTES = 20
MAX_HEADER_LINE = 100
TEXTS, WORKBOOKS = (".csv", ".tsv", ".txt"), (".xlsx", ".xlsm", ".xls", ".ods")


def text_rows(text: str, separator: str) -> Iterator[Row]:
    """Les lignes d'un CSV, numérotées comme dans un éditeur."""
    stream = io.StringIO(text, newline=None)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"ligne {line} : guillemets mal placés ou jamais refermés") from None


def readings(path: Path) -> Iterator[list[Iterator[Row]]]:
    """Où chercher le tableau : par séparateur, ou par feuille, les masquées en dernier."""
    if path.suffix.lower() in WORKBOOKS:
        from hax606x.grades.workbooks import read_sheets  # lent à importer, et inutile pour un CSV

        for hidden in (False, True):
            yield [iter(sheet) for sheet in read_sheets(path, hidden)]
        return
    encodings = ["utf_8", "utf_16", "cp1252"]
    # threshold : un tableau plein de tirets et de séparateurs passerait pour du charabia
    text = from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=10).best()
    if text is None:
        raise ValueError("GRADE_FILE n'est ni un fichier texte (CSV, TSV), ni un xlsx, xls ou ods")
    if not str(text).strip():
        raise ValueError("le fichier est vide")
    yield [text_rows(str(text), separator) for separator in ";,\t|"]


def missing_from(cells: list[str], names: Iterable[str]) -> list[str]:
    """Ceux des noms que la ligne ne porte pas."""
    present = set(map(fold, cells))
    return [name for name in names if fold(name) not in present]


def headings(top: list[Row], n_columns: int) -> list[Row]:
    """Les lignes assez larges situées avant la première note : aucune n'est un étudiant."""
    wide = [(line, cells) for line, cells in top if sum(map(bool, cells)) >= n_columns]
    for i, (_, cells) in enumerate(wide):
        if any(not math.isnan(number(c)) or code(c) in NO_GRADE for c in cells if c):
            return wide[:i]
    return []


def no_header(tops: list[list[Row]], settings: dict[str, str]) -> str:
    """Dit quels réglages nomment une colonne absente, et ce que l'en-tête a de plus proche."""
    safe = [row for top in tops for row in headings(top, min(len(settings), 3))]
    safe.sort(key=lambda row: -sum(map(bool, row[1])))
    rows = chain(safe, [(0, [])], *tops)
    line, cells = min(rows, key=lambda row: len(missing_from(row[1], settings)))
    offered = {fold(cell): cell for cell in cells if cell} if (line, cells) in safe else {}
    unclaimed = offered.keys() - set(map(fold, settings))
    message = f"ligne {line}" if line else f"dans les {MAX_HEADER_LINE} premières lignes"
    message += " : colonne introuvable"
    for name in missing_from(cells, settings):
        nearest = get_close_matches(fold(name), unclaimed, n=1, cutoff=0.5)
        remedy = f"le plus proche est « {offered[nearest[0]]} »" if nearest else "recopiez-le"
        message += (
            f"\n- « {name} », dans {settings[name]}, n'est pas un nom de l'en-tête : {remedy}"
        )
        if settings[name] == "COHORT":
            message += " (s'il n'y a pas de promotions, écrivez COHORT = None)"
    return message


def find_header(path: Path, settings: dict[str, str]) -> tuple[Row, Iterator[Row]]:
    """La première ligne qui porte toutes les colonnes, et les lignes qui la suivent."""
    tops: list[list[Row]] = []
    found, errors = [], []
    for alternatives in readings(path):
        for rows in alternatives:
            tops.append([])
            try:
                for line, cells in islice(rows, MAX_HEADER_LINE):
                    if not missing_from(cells, settings):
                        found.append(((line, cells), rows))
                        break
                    tops[-1].append((line, cells))
            except ValueError as error:  # avec un mauvais séparateur, les guillemets tombent mal
                errors.append(error)
        if len(found) > 1:
            raise ValueError(f"{len(found)} feuilles ont ces colonnes : réunissez-les en une seule")
        if found:
            return found[0]
    raise errors[0] if len(errors) == len(tops) > 0 else ValueError(no_header(tops, settings))


def read_table(path: Path, settings: dict[str, str]) -> tuple[list[int], list[Row]]:
    """La position des colonnes de `settings` {nom: réglage}, et les lignes sous leur en-tête."""
    if path.stat().st_size > 1e6 * MAX_MEGABYTES:
        raise ValueError(f"le fichier dépasse {MAX_MEGABYTES} Mo")
    (line, cells), rows = find_header(path, settings)
    header, wanted = [fold(cell) for cell in cells], [fold(name) for name in settings]
    for name in settings:
        if header.count(fold(name)) > 1:
            remedy = f"renommez celle que {settings[name]} ne désigne pas"
            raise ValueError(f"ligne {line} : la colonne « {name} » est en double ; {remedy}")
    positions, body = [header.index(name) for name in wanted], []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise ValueError(
                f"ligne {line} : plus de champs que de colonnes dans l'en-tête "
                "(la virgule sert-elle à la fois de séparateur et de virgule décimale ?)"
            )
        if any(cells):
            cells = cells[: len(header)] + [""] * (len(header) - len(cells))
            if any(fold(cells[i]) != name for i, name in zip(positions, wanted)):  # en-tête répété
                body.append((line, cells))
    if not body:
        raise ValueError("aucune ligne complète : vérifiez COLUMNS et OUTCOME")
    return positions, body
