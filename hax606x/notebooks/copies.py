"""Trouve l'examen à rendre parmi les fichiers de l'étudiant."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hax606x.notebooks.signature import letters


def notebooks_below(top: Path) -> Iterator[Path]:
    """Les notebooks de `top` et en dessous, hors fichiers cachés et environnements."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if "pyvenv.cfg" in names:
            subfolders.clear()
        for name in names:
            if name.endswith(".ipynb") and not name.startswith("."):
                yield Path(folder, name)


def is_exam(path: Path, output_dir: Path) -> bool:
    """Un examen a son nom ou sa ligne PRENOM ; un rendu resté en place est exclu."""
    content = path.read_bytes()
    folder = path.parent.resolve()
    in_place = folder.name == "rendu" or folder == output_dir.resolve()
    if in_place and b'"handed_in":' in content:
        return False
    has_name_line = re.search(rb'("|\\n)PRENOM *=', content)
    return bool(has_name_line) or path.name.lower().startswith("tp_final")


def find_exam(top: Path, target: Path) -> Path:
    """Le seul examen, ou le dernier enregistré s'il porte le même nom que `target`."""
    paths = filter(Path.is_file, notebooks_below(top))
    exams = [path for path in paths if is_exam(path, target.parent)]
    if not exams:
        raise ValueError(
            "aucun examen dans ce dossier ni en dessous : placez-vous dans celui "
            "des notebooks, ou ajoutez --notebook FICHIER"
        )
    last_save = max(path.stat().st_mtime for path in exams)
    latest, *tied = (path for path in exams if path.stat().st_mtime == last_save)
    if len(exams) == 1 or (letters(latest.name) == letters(target.name) and not tied):
        return latest
    exams.sort(key=os.path.getmtime, reverse=True)
    choices = "".join(f'\n  --notebook "{path}"' for path in exams)
    raise ValueError(
        "lequel rendre ? Ajoutez l'un de ces choix, du plus récent au plus ancien :"
        + choices
    )
