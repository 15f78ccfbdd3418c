"""Le fichier d'évaluation de Moodle, en français ou en anglais."""

import csv
import re
from dataclasses import dataclass
from datetime import datetime
from io import StringIO
from pathlib import Path

from bs4 import UnicodeDammit

from hax606x.classroom.archive import ANONYMOUS, folder_name
from hax606x.classroom.course import Copy
from hax606x.notebooks.signature import letters

HEADINGS = {
    "id": ("identifiant", "identifier"),
    "name": ("nom complet", "full name"),
    "group": ("groupe", "group"),
    "grade": ("note", "grade"),
    "maximum": ("note maximale", "maximum grade"),
    "open": ("la note peut être modifiée", "grade can be changed"),
    "date": ("dernière modification (note)", "last modified (grade)"),
}
# Ce qu'exige Moodle. Avec plus de colonnes, il effacerait ses propres commentaires.
WRITTEN = ["id", "grade", "date"]


def number(text: str) -> float:
    """Une note, avec un point ou une virgule."""
    return float(text.replace(",", "."))


@dataclass
class Row:
    """La ligne d'un étudiant, par champ de HEADINGS."""

    fields: dict[str, str]

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    def __str__(self) -> str:
        return f"{self['name'] or ANONYMOUS} (n° {self.id})"

    @property
    def id(self) -> str:
        """Le numéro de l'étudiant dans ce devoir."""
        return re.sub(r"\D", "", self["id"])

    def scaled(self, share: float) -> str:
        """Cette part de la note maximale, avec la même marque décimale."""
        grade = f"{share * number(self['maximum']):.2f}"
        return grade.replace(".", ",") if "," in self["maximum"] else grade

    def is_named_as(self, copy: Copy) -> bool:
        """Vrai d'une copie anonyme ou à son nom, parfois précédé de son groupe."""
        groups, names = ["", self["group"]], [ANONYMOUS, self["name"] or ANONYMOUS]
        return any(letters(copy.name) == letters(g + n) for g in groups for n in names)

    def find(self, copies: list[Copy]) -> Copy | None:
        """La copie de cet étudiant, ou celle de son groupe."""
        own = [copy for copy in copies if copy.id == self.id]
        group = folder_name(self["group"])
        shared = [copy for copy in copies if folder_name(copy.name) == group != ""]
        found = shared or [copy for copy in own if self.is_named_as(copy)]
        if len(found) > 1:
            raise ValueError(f"plusieurs groupes s'appellent {self['group']}")
        if own and not found and "group" not in self.fields:
            raise ValueError(
                f"la feuille dit {self}, et l'archive {own[0]}. Prenez la feuille de "
                "ce devoir, ou relancez « corriger » sur une archive du jour"
            )
        return found[0] if found else None


class Worksheet:
    """Une feuille, même réenregistrée par un tableur, et la date de son fichier."""

    def __init__(self, path: Path, required: list[str]) -> None:
        self.date = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
        csv.field_size_limit(10**9)  # un « texte en ligne » peut contenir des images
        for delimiter in ",;\t":
            stream = StringIO(decoded.unicode_markup, newline="")
            header = next(
                csv.reader([stream.readline(10_000)], delimiter=delimiter), []
            )
            columns = {
                field: index
                for index, heading in enumerate(header)
                for field, names in HEADINGS.items()
                if heading.casefold() in names
            }
            if columns.keys() >= set(required):
                break
        else:
            wanted = ", ".join(HEADINGS[field][0] for field in required)
            raise ValueError(
                f"{path} n'a pas les colonnes {wanted} : prenez le fichier "
                "d'évaluation (.csv) d'un devoir de Moodle noté en points"
            )
        self.headings = {field: header[index] for field, index in columns.items()}
        self.rows = []
        for cells in filter(any, csv.reader(stream, delimiter=delimiter)):
            row = Row({f: cells[i] for f, i in columns.items() if i < len(cells)})
            numbers = f"{row['grade'] or 0} {row.fields.get('maximum', 1)}"
            is_whole = len(cells) == len(header)
            if not (is_whole and re.fullmatch(r"\d+([.,]\d+)? \d+([.,]\d+)?", numbers)):
                raise ValueError(
                    f"la ligne de « {cells[0]} » est abîmée dans {path} : "
                    "téléchargez de nouveau ce fichier"
                )
            self.rows.append(row)
        groups = {row["group"] for row in self.rows}
        if len({folder_name(group) for group in groups}) < len(groups):
            raise ValueError(
                "deux groupes ont le même nom dans l'archive, qui en ôte des signes : "
                "renommez-en un dans Moodle, puis reprenez l'archive et la feuille"
            )

    def write(self, grades: dict[str, str], path: Path) -> None:
        """Écrit ces notes, par numéro, et rien d'autre.

        Moodle ignore une ligne qu'il a modifiée après sa date. Or il ne sait pas
        relire les siennes en français : on met celle du téléchargement, en ISO 8601.
        """
        date = self.date.isoformat(timespec="seconds")
        lines = [[self.headings[field] for field in WRITTEN]]
        lines += [[r["id"], grades[r.id], date] for r in self.rows if r.id in grades]
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            csv.writer(stream).writerows(lines)
