"""L'archive « Télécharger tous les travaux remis » de Moodle."""

import re
import unicodedata
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from hax606x.notebooks.files import digest

MAX_MEGABYTES = 50  # par étudiant, une fois décompressé
# Selon la version et les réglages, le nom du fichier suit « / », « _/ » ou « _ ».
ENTRY = re.compile(
    r"(?:.*?/)??(?P<name>[^/_]+)(?:_(?P<id>[0-9]{1,18}))?"
    r"_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
DEFAULT_GROUP = "0"  # Moodle ne le numérote pas
ANONYMOUS = "Participant"


@dataclass
class Deposit:
    """Ce qu'a déposé un étudiant, ou un groupe."""

    id: str
    name: str
    archive: ZipFile
    entries: dict[str, ZipInfo] = field(default_factory=dict)

    @property
    def date(self) -> list[int]:
        """La date de son dernier fichier, qui croît d'une archive à la suivante."""
        return list(max(entry.date_time for entry in self.entries.values()))

    @property
    def version(self) -> str:
        """Une empreinte des fichiers et de leurs noms."""
        files = [(name, e.file_size, e.CRC) for name, e in self.entries.items()]
        return digest(repr(sorted(files)))

    def files(self) -> dict[str, bytes]:
        """Le contenu de chaque fichier, par chemin."""
        size = sum(entry.file_size for entry in self.entries.values())
        if size > MAX_MEGABYTES * 10**6:
            raise ValueError(f"son dépôt dépasse {MAX_MEGABYTES} Mo")
        try:
            return {name: self.archive.read(e) for name, e in self.entries.items()}
        except Exception as error:  # chaque compression a les siennes
            raise ValueError(f"son dépôt est abîmé dans l'archive ({error})") from None


def open_archive(path: Path) -> ZipFile:
    """Ouvre l'archive, même recompressée par un système qui n'annonce pas l'UTF-8."""
    try:
        return ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return ZipFile(path)
    except (BadZipFile, OSError):
        raise ValueError(
            f"{path} n'est pas une archive .zip lisible : donnez celle de Moodle, "
            "sans la décompresser"
        ) from None


def deposits(archive: ZipFile) -> tuple[list[Deposit], list[str]]:
    """Les dépôts, et les fichiers que l'archive n'attribue à personne."""
    found: dict[str, Deposit] = {}
    strays = []
    for entry in archive.infolist():
        if entry.is_dir() or re.search(r"(^|/)(__MACOSX|\.DS_Store)", entry.filename):
            continue
        if match := ENTRY.fullmatch(entry.filename):
            number = match["id"] or DEFAULT_GROUP
            name = match["name"].replace("amp;", "&")  # ce que Moodle laisse de &amp;
            found.setdefault(number, Deposit(number, name, archive))
            # Réduit à de simples noms, un chemin ne sort pas du dossier du dépôt.
            parts = re.split(r"[/\\:]", match["file"])
            path = "/".join(part if part.strip(".") else "_" for part in parts)
            found[number].entries[path] = entry
        else:
            strays.append(entry.filename)
    if not found:
        raise ValueError(
            f"{archive.filename} ne contient aucun dépôt de Moodle : prenez l'archive "
            "de « Télécharger tous les travaux remis »"
        )
    return list(found.values()), strays


def folder_name(name: str) -> str:
    """Ce qui reste d'un nom dans celui d'un dossier de Moodle."""
    spaced = unicodedata.normalize("NFC", unescape(name)).replace("_", " ")
    return " ".join(re.sub(r"""[<>"`|':\\/]""", "", spaced).split())


def feedback_path(number: str, name: str) -> str:
    """Où Moodle cherche la page que l'on rend à l'auteur d'un dépôt."""
    return f"{name}_{number}_assignsubmission_file_/copie-corrigee.html"
