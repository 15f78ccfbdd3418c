"""Distingue les versions de l'examen : laquelle rendre, et laquelle on peut remplacer."""

import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hax606x.notebooks.files import fingerprint, read

EDITED, HANDED_IN, AS_SHIPPED = range(3)  # du plus sûrement personnel au moins personnel


class Version(NamedTuple):
    """Un fichier de l'examen."""

    path: Path
    content: str  # son empreinte
    state: int


def version(path: Path) -> Version:
    """Compare un fichier aux empreintes qu'il a reçues de `rendu`, ou avant d'être distribué."""
    try:
        notebook = read(path)
    except ValueError:
        return Version(path, str(path), EDITED)  # illisible, il ne ressemble à aucun autre
    marks, content = notebook.metadata, fingerprint(notebook)
    states = {marks.get("handed_in"): HANDED_IN, marks.get("as_shipped"): AS_SHIPPED}
    return Version(path, content, states.get(content, EDITED))


def is_exam(path: Path) -> bool:
    """L'examen se reconnaît à son nom ou, s'il a été renommé, à sa ligne `PRENOM = ...`."""
    named = path.name.lower().startswith("tp_final")
    return named or bool(re.search(rb'("|\\n)PRENOM *=', path.read_bytes()))


def find_exam(folder: Path, target: Path) -> tuple[Path, list[Path]]:
    """L'examen à rendre dans `target`, et les autres versions qui contiennent du travail.

    Parmi les versions les plus personnelles, c'est la dernière enregistrée, à condition qu'elle
    soit la seule ou qu'elle porte le nom de l'étudiant.
    """
    paths = [*folder.glob("*.ipynb"), *folder.glob("exercices/*.ipynb")]
    exams = [version(path) for path in paths if path.is_file() and is_exam(path)]
    exams = [e for e in exams if e.state != HANDED_IN or e.path.resolve() != target.resolve()]
    if not exams:
        raise ValueError(
            "l'examen n'est pas dans ce dossier : placez-vous dans celui des notebooks, "
            "ou créez-le avec « hax606x init DOSSIER »"
        )
    exams.sort(key=lambda exam: (exam.state, -exam.path.stat().st_mtime))
    others = [exam for exam in exams if exam.content != exams[0].content]
    named = [e for e in exams if e not in others and e.path.name.lower() == target.name.lower()]
    if not named and any(exam.state == exams[0].state for exam in others):
        choices = "".join(f'\n  --notebook "{exam.path}"' for exam in exams)
        raise ValueError(f"lequel rendre ? Ajoutez à la commande l'un de ces choix :{choices}")
    return (named or exams)[0].path, [exam.path for exam in others if exam.state != AS_SHIPPED]


def set_aside(path: Path) -> Path:
    """Met à l'abri, sous un nom libre, un fichier qu'on va remplacer."""
    names = (path.with_name(f"ancienne_copie_{number}.ipynb") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
