"""Lit un CSV ou un TSV, dont l'en-tête donne le séparateur."""

import csv
import io

from bs4 import UnicodeDammit

from hax606x.grades.cells import Rows
from hax606x.grades.header import TOP, find_header


def split(
    lines: list[str], separator: str, strict: bool = False
) -> tuple[Rows, dict[int, int]]:
    """Les lignes non vides, numérotées comme dans un éditeur, et leur largeur."""
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, widths, line = {}, {}, 1
    try:
        for fields in reader:
            if row := {j: c.strip() for j, c in enumerate(fields) if c.strip()}:
                rows[line], widths[line] = row, len(fields)
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"ligne {line} : guillemets à refermer ou à retirer") from None
    return rows, widths


def read_text(content: bytes, names: list[str]) -> Rows:
    """Les lignes, découpées au séparateur qui fait apparaître le plus de `names`."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    lines = io.StringIO(text, newline=None).readlines()
    headers = {s: find_header(split(lines[: TOP + 1], s)[0], names) for s in ";,\t|"}
    separator = min(headers, key=lambda s: len(headers[s].missing(names)))
    header = headers[separator]
    if header.missing(names):
        return split(lines, separator)[0]

    rows, widths = split(lines, separator, strict=True)
    width = max(widths[line] for line in header.lines)
    below = {line: widths[line] for line in widths if line > header.lines[-1]}
    # Une virgule décimale peut ne pousser hors de l'en-tête qu'un champ vide.
    uneven = separator == "," and len(set(below.values())) > 1
    for line in below:
        if max(rows[line]) >= width or (uneven and below[line] > width):
            remedy = 'mettez entre guillemets ce qui contient le séparateur ("12,5")'
            raise ValueError(f"ligne {line} : plus de champs que l'en-tête ; {remedy}")
    return rows
