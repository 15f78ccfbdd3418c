"""Lit un CSV ou un TSV, dont l'en-tête donne le séparateur."""

import csv
import io
from collections.abc import Iterator
from functools import partial

from bs4 import UnicodeDammit

from hax606x.grades.cells import Rows, missing_names

split = partial(csv.reader, skipinitialspace=True)


def headers(lines: list[str], names: list[str]) -> Iterator[tuple[int, int, int, str]]:
    """Chaque en-tête possible : noms manquants, dernière ligne, largeur, séparateur."""
    for separator in ";,\t|":
        reader = split(lines[:100], delimiter=separator)
        for fields in reader:
            missing = missing_names(dict(enumerate(fields)), names)
            yield len(missing), reader.line_num, len(fields), separator


def read_text(content: bytes, names: list[str]) -> Rows:
    """Les lignes non vides, numérotées comme dans un éditeur."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    lines = io.StringIO(text, newline=None).readlines() or [""]
    rows, widths, line = {}, {}, 1
    try:
        n_missing, header_end, width, separator = min(headers(lines, names))
        reader = split(lines, delimiter=separator, strict=not n_missing)
        for fields in reader:
            if row := {
                j: cell.strip() for j, cell in enumerate(fields) if cell.strip()
            }:
                rows[line] = row
                if line > header_end and not n_missing:
                    widths[line] = len(fields)
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"ligne {line} : guillemets à refermer ou à retirer") from None
    # Une virgule décimale peut ne pousser hors de l'en-tête qu'un champ vide.
    uneven = separator == "," and len(set(widths.values())) > 1
    for line in widths:
        if max(rows[line]) >= width or (uneven and widths[line] > width):
            remedy = 'mettez entre guillemets ce qui contient le séparateur ("12,5")'
            raise ValueError(f"ligne {line} : plus de champs que l'en-tête ; {remedy}")
    return rows
