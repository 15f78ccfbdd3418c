"""Le fichier d'évaluation de Moodle, en français ou en anglais."""

import csv
import re
from dataclasses import dataclass
from html import unescape
from io import StringIO
from pathlib import Path

from bs4 import UnicodeDammit

from hax606x.classroom.course import Copy
from hax606x.notebooks.signature import letters

HEADINGS = {
    "id": ("identifiant", "identifier"),
    "name": ("nom complet", "full name"),
    "group": ("groupe", "group"),
    "grade": ("note", "grade"),
    "maximum": ("note maximale", "maximum grade"),
}
REQUIRED = {"id", "grade", "maximum"}
ANONYMOUS = "participant"


@dataclass
class Row:
    """La ligne d'un étudiant. `columns` dit où sont les champs de HEADINGS."""

    cells: list[str]
    columns: dict[str, int]

    def __getitem__(self, field: str) -> str:
        return self.cells[self.columns[field]] if field in self.columns else ""

    def __str__(self) -> str:
        return f"{self['name'] or 'Participant'} (n° {self.id})"

    @property
    def id(self) -> str:
        """Le numéro de l'étudiant dans ce devoir."""
        return re.sub(r"\D", "", self["id"])

    def fill(self, share: float | None) -> None:
        """Inscrit cette part de la note maximale, avec la même marque décimale."""
        grade = ""
        if share is not None:
            grade = f"{share * float(self['maximum'].replace(',', '.')):.2f}"
        if "," in self["maximum"]:
            grade = grade.replace(".", ",")
        self.cells[self.columns["grade"]] = grade

    def is_named_as(self, copy: Copy) -> bool:
        """Vrai d'une copie anonyme ou à son nom, parfois précédé d'un groupe."""
        on_copy, on_row = letters(copy.name), letters(self["name"])
        if on_copy.endswith(ANONYMOUS):
            return True
        return on_row != "" and on_copy.endswith(on_row)

    def find(self, copies: list[Copy]) -> Copy | None:
        """La copie de cet étudiant, ou celle de son groupe."""
        own = [copy for copy in copies if copy.id == self.id]
        group = letters(unescape(self["group"]))
        shared = [copy for copy in copies if letters(copy.name) == group != ""]
        found = shared or [copy for copy in own if self.is_named_as(copy)]
        if len(found) > 1:
            raise ValueError(f"plusieurs groupes s'appellent {self['group']}")
        if own and not found and "group" not in self.columns:
            raise ValueError(
                f"la feuille dit {self}, et l'archive {own[0]}. Prenez la feuille de "
                "ce devoir, ou relancez « corriger » sur une archive du jour"
            )
        return found[0] if found else None


def read_worksheet(path: Path) -> tuple[list[str], list[Row]]:
    """L'en-tête et les lignes, même si un tableur a réenregistré le fichier."""
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    csv.field_size_limit(10**9)  # un « texte en ligne » peut contenir des images
    for delimiter in ",;\t":
        stream = StringIO(decoded.unicode_markup, newline="")
        header = next(csv.reader([stream.readline(10_000)], delimiter=delimiter), [])
        columns = {
            field: index
            for index, heading in enumerate(header)
            for field, names in HEADINGS.items()
            if heading.casefold() in names
        }
        if columns.keys() >= REQUIRED:
            break
    else:
        raise ValueError(
            f"{path} n'a pas les colonnes Identifiant, Note et Note maximale : prenez "
            "le fichier d'évaluation (.csv) d'un devoir de Moodle noté en points"
        )
    lines = csv.reader(stream, delimiter=delimiter)
    rows = [Row(cells, columns) for cells in lines if any(cells)]
    for row in rows:
        is_whole = len(row.cells) == len(header)
        if not (is_whole and re.fullmatch(r"[1-9]\d*([.,]\d+)?", row["maximum"])):
            raise ValueError(
                f"la ligne de « {row.cells[0]} » est abîmée dans {path} : "
                "téléchargez de nouveau ce fichier"
            )
    return header, rows


def write_worksheet(header: list[str], rows: list[Row], path: Path) -> None:
    """Écrit la feuille comme Moodle la lit par défaut : en UTF-8, avec des virgules."""
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows([header, *(row.cells for row in rows)])
