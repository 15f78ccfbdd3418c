"""Trouve l'examen à rendre, ou demande lequel. Une date ne décide jamais."""

import os
import re
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, run

from nbformat import NotebookNode, v4

from hax606x.notebooks import signature
from hax606x.notebooks.console import quoted
from hax606x.notebooks.files import digest, question_at, read

SET_ASIDE = "ancienne_copie_"
# Les empreintes de notre corrigé et de son édition vierge, en 4.0.0 puis aujourd'hui.
UNTOUCHED = {"affa0b003bab", "1df488fcbd5d", "cdbe62c81d8f", "754d3cf9a502"}


def fingerprint(notebook: NotebookNode) -> str:
    """Empreinte du texte : ouvrir, relancer et enregistrer ne la changent pas."""
    written = [cell for cell in notebook.cells if cell.source.strip()]
    return digest(repr([(cell.cell_type, cell.source) for cell in written]))


class Exam:
    """Un fichier de l'examen."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.notebook = read(path)
        except ValueError:  # il est peut-être quand même le bon
            self.notebook = v4.new_notebook(cells=[v4.new_markdown_cell("## Abîmé")])
        self.text = fingerprint(self.notebook)

    def counts(self, *student: str) -> bool:
        """Vrai s'il peut contenir un travail de l'étudiant qui n'est pas ailleurs."""
        is_unedited_copy = self.text in str(self.notebook.metadata.get("handed_in"))
        return not (
            is_unedited_copy
            or self.text in UNTOUCHED
            or self.path.name.startswith(SET_ASIDE)
            or signature.is_anothers(self.notebook, *student)
        )

    def questions(self) -> dict[str, str]:
        """Le texte de chaque question."""
        texts: dict[str, str] = defaultdict(str)
        for index, cell in enumerate(self.notebook.cells):
            texts[question_at(self.notebook, index).partition(".")[0]] += cell.source
        return texts


def exams_below(top: Path) -> Iterator[Path]:
    """Un examen se reconnaît à son nom de fichier, ou à sa ligne PRENOM."""
    for folder, subfolders, names in os.walk(top.resolve()):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if "pyvenv.cfg" in names:
            subfolders.clear()
        for name in names:
            path = Path(folder, name)
            if re.fullmatch(r"[^.].*\.ipynb", name) and os.access(path, os.R_OK):
                has_name_line = re.search(rb'("|\\n)PRENOM *=', path.read_bytes())
                if has_name_line or name.lower().startswith("tp_final"):
                    yield path


def age(saved: float) -> str:
    """Le temps écoulé depuis un enregistrement, et sa date."""
    seconds = max(0, int(time.time() - saved))
    units = {"j": 86400, "h": 3600, "min": 60}
    unit = next((unit for unit in units if seconds >= 2 * units[unit]), "s")
    date = time.strftime("%d/%m, %H:%M:%S", time.localtime(saved))
    return f"il y a {seconds // units.get(unit, 1)} {unit} ({date})"


def ask(exams: list[Exam]) -> Exam:
    """Montre en quoi ces examens diffèrent, et attend un numéro dans un terminal."""
    texts = [exam.questions() for exam in exams]
    titles = dict.fromkeys(title for text in texts for title in text)
    differing = [title for title in titles if len({t[title] for t in texts}) > 1]
    lines = ["ces examens diffèrent ; lequel rendre ?"]
    for number, (exam, text) in enumerate(zip(exams, texts), start=1):
        sizes = ", ".join(f"{title} ({len(text[title])})" for title in differing)
        lines += [
            f"{number}. --notebook {quoted(exam.path)}",
            f"   enregistré {age(exam.path.stat().st_mtime)}",
            f"   diffère en (nombre de caractères) : {sizes}",
        ]
    if not sys.stdin.isatty():
        lines.append("Ajoutez à la commande le --notebook qui convient.")
        raise ValueError("\n  ".join(lines))
    print("Attention,", "\n  ".join(lines))
    choices = {str(number): exam for number, exam in enumerate(exams, start=1)}
    while (answer := input("Son numéro (Ctrl+C pour renoncer) : ")) not in choices:
        print(f"Tapez un numéro, de 1 à {len(exams)}.")
    return choices[answer]


def refuse_if_stashed(path: Path) -> None:
    """Après « git stash », le fichier d'un clone est redevenu celui du projet."""
    git = partial(run, cwd=path.parent, stdout=PIPE, stderr=DEVNULL, text=True)
    log = ["git", "log", "-g", "--first-parent", "--format=%gd", "stash", "--"]
    if stash := git([*log, path.name]).stdout.partition("\n")[0]:
        raise ValueError(
            "git stash a mis de côté votre version de l'examen. Retrouvez-la ainsi, "
            f'puis recommencez :\n  git worktree add mon-travail "{stash}"\n'
            f"Ou, pour rendre la nôtre :\n  --notebook {quoted(path)}"
        )


def find_exam(here: Path, *student: str) -> Path:
    """L'examen d'ici ou de JupyterLab, s'ils n'ont tous qu'un texte. Sinon, demande."""
    root = Path(os.environ.get("JUPYTER_SERVER_ROOT") or here).expanduser()
    found = [Exam(path) for top in {here, root} for path in exams_below(top)]
    if not found:
        raise ValueError(
            "aucun examen dans ce dossier ni en dessous : placez-vous dans celui "
            "des notebooks, ou ajoutez --notebook FICHIER"
        )
    exams = [exam for exam in found if exam.counts(*student)] or found
    versions: dict[str, Exam] = {}
    name = signature.file_name(*student)
    for exam in sorted(exams, key=lambda exam: (exam.path.name != name, exam.path)):
        versions.setdefault(exam.text, exam)
    first, *others = versions.values()
    if others:
        return ask([first, *others]).path
    if first.text in UNTOUCHED and shutil.which("git"):
        refuse_if_stashed(first.path)
    return first.path
