"""Installe les fichiers des TP dans un dossier de travail, sans rien écraser."""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from shutil import copyfile, copytree, ignore_patterns

import nbformat
from nbformat import NotebookNode

from hax606x.notebooks.console import say
from hax606x.notebooks.files import EXAM, LAB, read, whole

PACKAGE = Path(__file__).parent
IN_CLONE = not (PACKAGE / "course-files").is_dir()
ORIGIN = PACKAGE.parent if IN_CLONE else PACKAGE / "course-files"
DATA = ["data/README.md", "data/notes.csv", "data/sonar.csv"]


def contents(exercises: bool) -> dict[str, Path | NotebookNode]:
    """Ce qu'il faut écrire, par nom : un notebook, ou un chemin à copier."""
    notebooks = {name: read(ORIGIN / name) for name in (EXAM, LAB)}
    files = {name: ORIGIN / name for name in DATA}
    if exercises:
        from hax606x.exercises.edition import as_exercises

        notebooks = {name: as_exercises(worked) for name, worked in notebooks.items()}
        files["requirements.txt"] = PACKAGE / "exercises/requirements.txt"
    else:
        files |= {name: ORIGIN / name for name in ("helpers.py", "requirements.txt")}
        if IN_CLONE:  # le TP importe le paquet, qui n'est peut-être pas installé
            files["hax606x"] = PACKAGE
    return {**notebooks, **files}


def lay_out(folder: Path, exercises: bool) -> Iterator[str]:
    """Écrit les fichiers un à un, en disant ce qu'il advient de chacun."""
    for name, source in contents(exercises).items():
        target = folder / name
        if os.path.lexists(target):
            yield f"déjà là, conservé : {target}"
            continue
        with whole(target) as draft:
            if isinstance(source, NotebookNode):
                nbformat.write(source, draft)
            elif source.is_dir():
                copytree(source, draft, ignore=ignore_patterns("__pycache__"))
            else:
                copyfile(source, draft)
        yield f"créé : {target}"


def main(args: Namespace) -> None:
    """Copie les notebooks et leurs données dans un dossier, sans rien écraser."""
    for line in lay_out(args.dossier, args.exercices):
        say(line)
