"""Installe les fichiers des TP dans un dossier de travail, sans rien écraser."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from shutil import copyfile, copytree, ignore_patterns

import nbformat

from hax606x.exercises.edition import as_exercises, is_worked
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


def contents(exercises: bool) -> dict[str, Path | str]:
    """D'où vient chaque fichier à écrire : un chemin, ou son texte."""
    files: dict[str, Path | str] = {name: ORIGIN / name for name in (EXAM, LAB, *DATA)}
    if exercises:
        return files | {"requirements.txt": PACKAGE / "exercises/requirements.txt"}
    files |= {name: ORIGIN / name for name in ("helpers.py", "requirements.txt")}
    files["data/perso/.gitignore"] = IGNORE_ALL
    if IN_CLONE:  # le TP importe le paquet, qui n'est peut-être pas installé
        files["hax606x"] = PACKAGE
    return files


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


def prepare(source: Path | str, exercises: bool) -> Path | str:
    """Ce qu'il faut copier ou écrire, une fois sûr que la source est là."""
    if isinstance(source, str):
        return source
    if not source.exists():
        raise ValueError(
            f"{source} est introuvable. Si vous l'avez renommé ou déplacé, remettez-en "
            "une copie sous ce nom, puis relancez la commande"
        )
    if source.suffix != ".ipynb":
        return source
    worked = read(source)
    return nbformat.writes(as_exercises(worked) if exercises else worked) + "\n"


def lay_out(folder: Path, exercises: bool) -> Iterator[str]:
    """Écrit les fichiers qui manquent, en disant ce qu'il advient de chacun."""
    if exercises:
        refuse_worked(folder / EXAM)
        refuse_worked(folder / LAB)
    sources = contents(exercises)
    missing = [name for name in sources if not os.path.lexists(folder / name)]
    prepared = {name: prepare(sources[name], exercises) for name in missing}
    for name in sources:
        target = folder / name
        if name not in prepared:
            yield f"déjà là, conservé : {target}"
            continue
        content = prepared[name]
        with whole(target) as draft:
            if isinstance(content, str):
                draft.write_text(content, encoding="utf-8")
            elif content.is_dir():
                copytree(content, draft, ignore=ignore_patterns("__pycache__"))
            else:
                copyfile(content, draft)
        yield f"créé : {target}"


def main(args: Namespace) -> None:
    """Copie les notebooks et leurs données dans un dossier, sans rien écraser."""
    for line in lay_out(args.dossier, args.exercices):
        say(line)
