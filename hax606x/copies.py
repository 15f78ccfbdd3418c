"""Distingue les versions de l'examen : laquelle rendre, et laquelle on peut remplacer."""

import json
import re
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from hax606x.notebooks import digest, read


def fingerprint(notebook: NotebookNode) -> str:
    """Empreinte de ce qu'un étudiant peut écrire ; relancer les cellules ne la change pas."""
    return digest(json.dumps([(cell.source, cell.get("attachments")) for cell in notebook.cells]))


def fingerprints(path: Path) -> tuple[str, str | None]:
    """L'empreinte d'un fichier, et celle qu'il avait si c'est `rendu` qui l'a écrit."""
    try:
        notebook = read(path)
    except ValueError:
        return str(path), None  # illisible, il ne ressemble à aucun autre
    return fingerprint(notebook), notebook.metadata.get("handed_in")


def is_untouched_copy(path: Path) -> bool:
    """Ce fichier a-t-il été écrit par `rendu`, et jamais modifié depuis ?"""
    now, when_written = fingerprints(path)
    return now == when_written


def is_exam(path: Path) -> bool:
    """L'examen se reconnaît à son nom ou, s'il a été renommé, à sa ligne `PRENOM = ...`."""
    named = path.name.lower().startswith("tp_final")
    return named or bool(re.search(rb'("|\\n)PRENOM *=', path.read_bytes()))


def find_exam(folder: Path, own_name: str) -> Path:
    """La dernière version enregistrée, si elle est la seule ou si elle porte le bon nom."""
    exams = [path for path in folder.glob("*.ipynb") if path.is_file() and is_exam(path)]
    exams = [path for path in exams if not is_untouched_copy(path)] or exams
    exams.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    if not exams:
        raise ValueError(
            "l'examen n'est pas dans ce dossier : placez-vous dans celui des notebooks, "
            "ou créez-le avec « hax606x init DOSSIER »"
        )
    latest = [path for path in exams if fingerprints(path)[0] == fingerprints(exams[0])[0]]
    named = [path for path in latest if path.name.lower() == own_name.lower()]
    if not named and len(latest) < len(exams):
        choices = "".join(f'\n  --notebook "{path.name}"' for path in exams)
        raise ValueError(
            f"lequel rendre ? Ajoutez l'un de ces choix (le plus récent d'abord) :{choices}"
        )
    return (named or latest)[0]


def set_aside(path: Path) -> Path:
    """Met à l'abri, sous un nom libre, un fichier qu'on va remplacer."""
    names = (path.with_name(f"ancienne_copie_{number}.ipynb") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
