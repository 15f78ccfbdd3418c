"""Installe les fichiers des TP dans un dossier de travail, sans rien écraser."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import nbformat

from hax606x.exercises.edition import as_exercises, is_worked
from hax606x.exercises.proof import stale_checks
from hax606x.exercises.sheet import read_sheet, require_sound
from hax606x.notebooks.console import say
from hax606x.notebooks.files import EXAM, LAB, read, whole

PACKAGE = Path(__file__).parent
IN_CLONE = not (PACKAGE / "course-files").is_dir()
ORIGIN = PACKAGE.parent if IN_CLONE else PACKAGE / "course-files"
DATA = ["data/README.md", "data/notes.csv", "data/sonar.csv"]
IGNORE_ALL = """\
# Vos fichiers de notes vont dans ce dossier, dont git ignore tout le contenu.
*
"""


def original(name: str) -> Path:
    """Un fichier du projet, qu'un étudiant a pu renommer."""
    if not (ORIGIN / name).exists():
        raise ValueError(
            f"{ORIGIN / name} est introuvable. Si vous l'avez renommé, gardez votre "
            f"fichier, et reprenez le nôtre dans le clone : git restore {name}"
            + ("" if IN_CLONE else ", puis réinstallez le projet")
        )
    return ORIGIN / name


def refuse_worked(path: Path) -> None:
    """Un corrigé ne doit pas rester sous le nom d'un fichier à distribuer."""
    try:
        notebook = read(path)
    except ValueError:
        return  # absent ou abîmé : ce n'est pas un corrigé que l'on puisse ouvrir
    if is_worked(notebook):
        raise ValueError(
            f"{path} est un corrigé, et l'édition à compléter porte le même nom. Rien "
            "n'a été écrit. Relancez la commande avec un dossier à part, "
            f"{path.parent / 'exercices'} par exemple"
        )


def editions(names: list[str]) -> dict[str, bytes]:
    """L'édition à compléter de ces notebooks, si rien n'y cloche."""
    worked = {name: read(original(name)) for name in names}
    sheets = [read_sheet(notebook) for notebook in worked.values()]
    for notebook, sheet in zip(worked.values(), sheets):
        sheet.problems += stale_checks(notebook, sheet, ORIGIN)
    require_sound(*sheets)
    return {
        n: (nbformat.writes(as_exercises(worked[n])) + "\n").encode() for n in names
    }


def lay_out(folder: Path, exercises: bool) -> Iterator[str]:
    """Écrit les fichiers qui manquent, en disant ce qu'il advient de chacun."""
    names = [EXAM, LAB, *DATA, "requirements.txt"]
    if exercises:
        refuse_worked(folder / EXAM)
        refuse_worked(folder / LAB)
        made = editions([n for n in (EXAM, LAB) if not os.path.lexists(folder / n)])
        made["requirements.txt"] = (PACKAGE / "exercises/requirements.txt").read_bytes()
    else:
        made = {"data/perso/.gitignore": IGNORE_ALL.encode()}
        names += ["helpers.py", *made]
    missing = [name for name in names if not os.path.lexists(folder / name)]
    contents = {name: made.get(name) or original(name).read_bytes() for name in missing}
    for name in names:
        if name in contents:
            with whole(folder / name) as draft:
                draft.write_bytes(contents[name])
        yield f"{'créé' if name in contents else 'déjà là, conservé'} : {folder / name}"


def main(args: Namespace) -> None:
    """Copie les notebooks et leurs données dans un dossier, sans rien écraser."""
    for line in lay_out(args.dossier, args.exercices):
        say(line)
