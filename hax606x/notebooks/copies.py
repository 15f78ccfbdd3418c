"""Trouve l'examen à rendre parmi les fichiers de l'étudiant, ou demande lequel."""

import math
import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, run

from nbformat import NotebookNode, v4

from hax606x.notebooks import signature
from hax606x.notebooks.files import EXAM, digest, read
from hax606x.notebooks.signature import letters

SET_ASIDE = "ancienne_copie_"


def fingerprint(notebook: NotebookNode) -> str:
    """Empreinte du texte : ouvrir, relancer et enregistrer ne la changent pas."""
    written = [cell for cell in notebook.cells if cell.source.strip()]
    return digest(repr([(cell.cell_type, cell.source) for cell in written]))


def stamp(copy: NotebookNode, name: str, source_saved: float | None) -> None:
    """Marque un rendu. Sans source qui lui survive, il reste un examen à lui seul."""
    copy.metadata.handed_in = {
        "name": name,
        "text": fingerprint(copy) if source_saved else "",
        "source_saved": source_saved or time.time(),
    }


class Exam:
    """Un fichier de l'examen : de qui il est, et de quand date son travail."""

    def __init__(self, path: Path) -> None:
        try:
            notebook = read(path)
        except ValueError:  # abîmé, il est peut-être quand même le bon
            notebook = v4.new_notebook()
        self.path = path
        self.saved = path.stat().st_mtime
        self.text = fingerprint(notebook)
        self.owner = signature.owner(notebook)
        self.is_set_aside = path.name.startswith(SET_ASIDE)
        self.is_untouched_copy = False
        self.forked = math.inf  # pour un rendu retouché, la date de sa source
        mark = notebook.metadata.get("handed_in", {})
        # Avant la version 4, la marque ne disait pas si le rendu a été retouché.
        self.is_unknown_copy = not isinstance(mark, dict)
        if self.is_unknown_copy or not mark:
            return
        if mark["text"] != self.text:
            self.forked = mark["source_saved"]
        elif self.is_set_aside or mark["name"] == path.name:
            self.is_untouched_copy = True
            self.saved = mark["source_saved"]

    def has_diverged_from(self, other: "Exam") -> bool:
        """Vrai si l'un est un rendu retouché, et l'autre enregistré depuis ce rendu."""
        return other.saved > self.forked or self.saved > other.forked

    def may_be_backup_of(self, other: "Exam", top: Path) -> bool:
        """Vrai d'un homonyme dans un sous-dossier, qu'une copie a pu rajeunir."""
        is_apart = self.path.parent != top and self.forked == math.inf
        is_namesake = letters(self.path.name) == letters(other.path.name)
        return is_apart and is_namesake and self.text != other.text

    def is_named_for(self, student: str) -> bool:
        """Vrai du nom de fichier que le sujet demande, aux accents près."""
        return letters(self.path.name) == letters(EXAM.replace("Prenom_Nom", student))


def notebooks_below(top: Path) -> Iterator[Path]:
    """Les notebooks de `top` et en dessous, hors fichiers cachés et environnements."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if "pyvenv.cfg" in names:
            subfolders.clear()
        for name in names:
            path = Path(folder, name)
            if name.endswith(".ipynb") and not name.startswith(".") and path.is_file():
                yield path


def exams_below(top: Path, after: float = -1) -> Iterator[Exam]:
    """Un examen se reconnaît à son nom de fichier, ou à sa ligne PRENOM."""
    for path in notebooks_below(top):
        if path.stat().st_mtime <= after or not os.access(path, os.R_OK):
            continue
        has_name_line = re.search(rb'("|\\n)PRENOM *=', path.read_bytes())
        if has_name_line or path.name.lower().startswith("tp_final"):
            yield Exam(path)


def age(saved: float) -> str:
    """Le temps écoulé depuis un enregistrement, et sa date."""
    seconds = max(0, int(time.time() - saved))
    units = {"j": 86400, "h": 3600, "min": 60}
    unit = next((unit for unit in units if seconds >= 2 * units[unit]), "s")
    date = time.strftime("%d/%m, %H:%M:%S", time.localtime(saved))
    return f"il y a {seconds // units.get(unit, 1)} {unit} ({date})"


def option(path: Path) -> str:
    """L'option qui désigne ce fichier, à coller dans un terminal."""
    expanded = os.name != "nt" and re.search(r'[$`!"\\]', str(path))
    return "--notebook " + (shlex.quote(str(path)) if expanded else f'"{path}"')


def question(exams: list[Exam]) -> str:
    """Demande lequel de ces examens rendre."""
    lines = ["lequel rendre ? Ajoutez à la commande le --notebook qui convient."]
    for exam in sorted(exams, key=lambda exam: -exam.saved):
        unsigned = ", sans votre nom" if exam.owner in ("", signature.NOBODY) else ""
        lines += [f"Enregistré {age(exam.saved)}{unsigned} :", f"  {option(exam.path)}"]
    return "\n  ".join(lines)


def refuse_if_stashed(path: Path) -> None:
    """Après « git stash », le fichier d'un clone est redevenu celui du projet."""
    if not shutil.which("git"):
        return
    git = partial(run, cwd=path.parent, stdout=PIPE, stderr=DEVNULL, text=True)
    log = ["git", "log", "-g", "--first-parent", "--format=%gd", "stash", "--"]
    stash = git([*log, path.name]).stdout.partition("\n")[0]
    is_checked_out = ["git", "merge-base", "--is-ancestor", stash, "HEAD"]
    if stash and git(is_checked_out).returncode != 0:
        raise ValueError(
            "git stash a mis de côté votre version de l'examen. Retrouvez-la ainsi, "
            f'puis recommencez :\n  git worktree add mon-travail "{stash}"\n'
            f"Ou, pour rendre celle qui ne porte pas votre nom :\n  {option(path)}"
        )


def later_work(latest: Exam, here: list[Exam], student: str) -> Iterator[Exam]:
    """Son travail plus récent : resté dans un rendu, ou ailleurs dans JupyterLab."""
    root = os.environ.get("JUPYTER_SERVER_ROOT")
    around = exams_below(Path(root), after=latest.saved) if root else []
    for exam in {exam.path.resolve(): exam for exam in [*here, *around]}.values():
        is_theirs = exam.is_named_for(student) or exam.owner in (student, latest.owner)
        if is_theirs and exam.saved > latest.saved:
            yield exam


def find_exam(top: Path, first_name: str, last_name: str) -> Path:
    """Le seul examen, ou le dernier enregistré si son nom de fichier est le bon."""
    student = letters(first_name + last_name)
    here = sorted(exams_below(top), key=lambda exam: -exam.saved)
    if not here:
        raise ValueError(
            "aucun examen dans ce dossier ni en dessous : placez-vous dans celui "
            "des notebooks, ou ajoutez --notebook FICHIER"
        )
    exams = [exam for exam in here if not exam.is_untouched_copy]
    if not exams:
        raise ValueError(
            "il n'y a ici que des rendus, et votre notebook a pu changer depuis : "
            "placez-vous dans son dossier. Sinon, "
            + question([*here, *later_work(here[0], [], student)])
        )

    latest, *others = exams
    if latest.is_named_for(student) and not latest.is_unknown_copy:
        others = [
            exam
            for exam in others
            if exam.saved == latest.saved
            or exam.has_diverged_from(latest)
            or latest.may_be_backup_of(exam, top)
        ]
    rivals = [exam for exam in others if not exam.is_set_aside]
    rivals += later_work(latest, here, student)
    if rivals:
        raise ValueError(question([latest, *rivals]))
    if latest.owner == signature.NOBODY:
        refuse_if_stashed(latest.path)
    return latest.path
