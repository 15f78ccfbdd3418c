"""Installe les fichiers des TP dans un dossier de travail, sans rien écraser."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from hax606x.exercises.edition import as_exercises
from hax606x.notebooks.files import EXAM, LAB, read, write

COURSE_FILES = [
    EXAM, LAB, "helpers.py", "requirements.txt",
    "data/README.md", "data/notes.csv", "data/sonar.csv",
]  # fmt: skip


def copy(source: Path, target: Path, exercises: bool) -> None:
    """Copie un fichier ; avec `exercises`, un notebook devient son édition à compléter."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if exercises and source.suffix == ".ipynb":
        write(as_exercises(read(source)), target)
    else:
        shutil.copyfile(source, target)


def lay_out(folder: Path, exercises: bool) -> Iterator[str]:
    """Copie les fichiers un à un, en disant ce qu'il advient de chacun."""
    package = Path(__file__).parent.parent
    origin, names = package / "course-files", COURSE_FILES
    if not origin.is_dir():  # dans un clone, le paquet n'est pas installé : on le copie aussi
        origin = package.parent
        names = [*COURSE_FILES, *(str(f.relative_to(origin)) for f in package.rglob("*.py"))]
    if missing := [name for name in names if not (origin / name).is_file()]:
        raise ValueError(f"{missing[0]} manque dans {origin} : « git restore » le rétablit")
    if b"source_of" not in (origin / EXAM).read_bytes():
        raise ValueError(f"{origin} contient les exercices : lancez init depuis le clone du projet")
    for name in names:
        target = folder / name
        exists = target.exists() or target.is_symlink()
        if not exists:
            copy(origin / name, target, exercises)
        if name in COURSE_FILES:
            yield f"{'déjà là, conservé' if exists else 'créé'} : {target}"
