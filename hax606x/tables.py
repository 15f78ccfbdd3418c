"""Trouve, dans un fichier texte ou un classeur, le tableau qui porte des colonnes données."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import charset_normalizer
from anyascii import anyascii
from python_calamine import CalamineError, CalamineWorkbook

MAX_MEGABYTES = 20  # et cinq fois plus pour un classeur, une fois décompressé
MAX_HEADER_LINE = 100
Row = tuple[int, list[str]]  # numéro de ligne, cellules


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Forme de comparaison d'un texte : sans casse, accents, espaces ni tirets bas."""
    return re.sub(r"[\s_]", "", anyascii(text)).lower()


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


def readings(path: Path) -> dict[str, Iterator[Row]]:
    """Les lectures possibles du fichier : une par feuille, ou une par séparateur."""
    if path.suffix.lower() not in (".xlsx", ".xlsm", ".xls", ".ods"):
        encodings = ["utf_8", "utf_16", "cp1252"]
        text = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=encodings).best()
        if text is None:
            raise ValueError("ce n'est ni un fichier texte (CSV, TSV), ni un xlsx, xls ou ods")
        if not str(text).strip():
            raise ValueError("le fichier est vide")
        return {separator: text_rows(str(text), separator) for separator in ";,\t|"}
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(item.file_size for item in archive.infolist()) > 5e6 * MAX_MEGABYTES:
                    raise ValueError(f"il dépasse {5 * MAX_MEGABYTES} Mo une fois décompressé")
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile):
        raise ValueError("classeur illisible : abîmé, protégé ou d'un autre format") from None
    return {
        name: enumerate(([str(c).strip().removesuffix(".0") for c in row] for row in sheet), 1)
        for name, sheet in sheets.items()
    }


def read_table(path: Path, names: list[str]) -> tuple[list[int], list[Row]]:
    """Renvoie la position des colonnes `names`, et les lignes non vides sous leur en-tête."""
    if not path.is_file():
        raise ValueError("fichier introuvable")
    if not 0 < (size := path.stat().st_size) <= 1e6 * MAX_MEGABYTES:
        raise ValueError(
            f"le fichier dépasse {MAX_MEGABYTES} Mo" if size else "le fichier est vide"
        )
    wanted, found, errors = [fold(name) for name in names], {}, []
    closest = names, 0  # les colonnes qui manquent à la meilleure ligne, et son numéro
    for reading, rows in readings(path).items():
        try:
            for line, cells in islice(rows, MAX_HEADER_LINE):
                header = [fold(cell) for cell in cells]
                missing = [name for name in names if fold(name) not in header]
                closest = min(closest, (missing, line), key=lambda pair: len(pair[0]))
                if not missing:
                    found[reading] = line, header, rows
                    break
        except ValueError as error:  # avec un mauvais séparateur, les guillemets tombent mal
            errors.append(f" ; {error}")
    if not found:
        missing, line = closest
        where = f"ligne {line}" if line else f"dans les {MAX_HEADER_LINE} premières lignes"
        cause = errors[0] if errors and not line else ""
        raise ValueError(f"{where} : colonne introuvable : « {' », « '.join(missing)} »{cause}")
    if len(found) > 1:
        raise ValueError(f"{len(found)} feuilles ont ces colonnes : réunissez-les en une seule")

    ((line, header, rows),) = found.values()
    for name in names:
        if header.count(fold(name)) > 1:
            raise ValueError(f"ligne {line} : la colonne « {name} » est en double")
    positions, body = [header.index(name) for name in wanted], []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise ValueError(
                f"ligne {line} : plus de champs que de colonnes dans l'en-tête "
                "(la virgule sert-elle à la fois de séparateur et de virgule décimale ?)"
            )
        cells += [""] * (len(header) - len(cells))
        if any(cells) and [fold(cells[i]) for i in positions] != wanted:  # en-tête répété
            body.append((line, cells))
    return positions, body
