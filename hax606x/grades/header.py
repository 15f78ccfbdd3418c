"""Reconnaît un en-tête, sur une ou deux lignes, et les noms de ses colonnes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from hax606x.grades.cells import Row, Rows, fold, meaning, number

TOP = 100  # le nombre de lignes où l'on cherche l'en-tête


@dataclass
class Header:
    """Les numéros de ses lignes ; le titre et le sous-titre de chaque colonne."""

    lines: list[int]
    headings: Row
    subheadings: Row

    def full_name(self, j: int) -> str:
        heading, subheading = self.headings.get(j, ""), self.subheadings.get(j, "")
        return heading if heading == subheading else f"{heading} {subheading}".strip()

    def full_names(self) -> Row:
        return {j: self.full_name(j) for j in sorted(self.headings | self.subheadings)}

    def find(self, name: str) -> list[int]:
        """Les colonnes de ce nom complet ; à défaut, de ce titre ou sous-titre."""
        whole = positions(self.full_names(), name)
        partial = positions(self.headings, name) + positions(self.subheadings, name)
        return whole or sorted(partial)

    def missing(self, names: list[str]) -> list[str]:
        return [name for name in names if not self.find(name)]


def positions(row: Row, name: str) -> list[int]:
    return [j for j in row if fold(row[j]) == fold(name)]


def one_line(rows: Rows, line: int) -> Header:
    return Header([line], rows[line], {})


def are_subheadings(upper: Row, lower: Row) -> bool:
    """Vrai sans note ni absence, ou sans rien sous les titres d'une seule colonne."""
    narrow = {j for j in upper if j + 1 in upper}
    if narrow and not narrow & lower.keys():
        return True  # même « 1 » et « 2 » sont alors des sous-titres
    setbacks = ("absent", "defaulted", "failed")
    return not any(number(c) >= 0 or meaning(c) in setbacks for c in lower.values())


def two_lines(rows: Rows, line: int, below: int) -> Header:
    """Chaque titre couvre les sous-titres, s'il y en a, jusqu'au titre suivant."""
    upper = rows[line]
    lower = {j: cell for j, cell in rows[below].items() if cell != upper.get(j)}
    if below == line or not are_subheadings(upper, lower):
        return one_line(rows, line)
    headings, heading = {}, ""
    for j in sorted(upper | lower):
        headings[j] = heading = upper.get(j, heading)
    return Header([line, below], headings, lower)


def header_at(rows: Rows, line: int, below: int, names: list[str]) -> Header | None:
    """L'en-tête qui commence à cette ligne. Il n'en prend deux que s'il le faut."""
    upper, both = one_line(rows, line), two_lines(rows, line, below)
    found = [both.find(name) for name in names]
    if not all(found):
        return None
    is_clear = all(len(columns) == 1 for columns in found)
    if is_clear and found == [upper.find(name) for name in names]:
        return upper
    if is_clear and found == [one_line(rows, below).find(name) for name in names]:
        return None  # `line` n'est qu'un titre : l'en-tête commence en dessous
    return both


def line_pairs(rows: Rows) -> Iterator[tuple[int, int]]:
    """Chaque ligne remplie avec la suivante, et la dernière avec elle-même."""
    lines = sorted(line for line in rows if rows[line])
    return pairwise(lines + lines[-1:])


def find_header(rows: Rows, names: list[str]) -> Header:
    """Le premier en-tête qui a tous ces noms, ou bien ce qui en approche le plus."""
    pairs = [pair for pair in line_pairs(rows) if pair[0] <= TOP]
    for line, below in pairs:
        if header := header_at(rows, line, below, names):
            return header
    attempts = [one_line(rows, line) for line, _ in pairs]
    attempts += [two_lines(rows, line, below) for line, below in pairs]
    nothing = Header([0], {}, {})
    return min(attempts, key=lambda header: len(header.missing(names)), default=nothing)
