"""`hax606x corriger` : de l'archive de Moodle à des copies prêtes à noter."""

import sys
from argparse import Namespace

from nbformat import NotebookNode

from hax606x.classroom import grader
from hax606x.classroom.archive import deposits, open_archive
from hax606x.classroom.boxes import marking_cells, sheet
from hax606x.classroom.course import Copy, Course
from hax606x.classroom.intake import (
    receive,
    require_archive,
    require_class,
    require_folder,
    sheet_of,
)
from hax606x.classroom.reading import student_cells
from hax606x.classroom.rebuild import rebuild
from hax606x.classroom.running import run_all
from hax606x.exercises.check_code import checks_module
from hax606x.notebooks.console import quoted
from hax606x.notebooks.files import read, write

REMEDIES = {
    "CellTimeoutError": "Si le calcul n'est que long, augmentez le délai dans "
    "{config}, supprimez {run} et relancez.",
    "ModuleNotFoundError": "Vous pouvez installer ce module (python -m pip install …), "
    "supprimer {run} et relancer.",
}
REPAIR = "Notez-la telle quelle, ou placez une copie réparée dans {fix} et relancez."


def submit(copy: Copy, boxes: list[NotebookNode]) -> None:
    """Écrit pour nbgrader la copie refaite."""
    path = copy.file()
    if sheet_of([path.read_bytes()]) not in (None, copy.course.assignment):
        raise ValueError(f"{path.name} répond à l'autre sujet")
    notebook = rebuild(copy, student_cells(path), boxes)
    copy.last_run = ""
    copy.save()
    write(notebook, copy.course.notebook("submitted", copy.id))


def notices(copy: Copy) -> list[str]:
    """Ce que le correcteur doit savoir d'une copie exécutée."""
    facts = read(copy.course.notebook("autograded", copy.id)).metadata.hax606x
    lines = []
    for cause, failure in facts.get("new_failures", {}).items():
        remedy = REMEDIES.get(cause, REPAIR).format(
            fix=copy.folder / "remplacement",
            config=copy.course.root / "nbgrader_config.py",
            run=copy.course.root / "autograded" / copy.id,
        )
        lines.append(
            f"erreur que son fichier ne montrait pas, dans {failure}. {remedy}"
        )
    return lines


def main(args: Namespace) -> None:
    """Crée ou met à jour le dossier de correction d'un devoir."""
    course = Course(args.dossier, "tp" if args.tp else "controle")
    boxes = marking_cells(course.assignment)
    with open_archive(args.archive) as archive:
        received, strays = deposits(archive)
        require_folder(course)
        require_archive(course, received)
        require_class(course, received)
        grader.set_up(course, boxes, checks_module(sheet(course.assignment)))
        remarks = receive(course, received)
    remarks += [f"{name} : ce fichier n'est le dépôt de personne." for name in strays]

    copies = course.copies()
    pending, failures = [], {}
    for copy in copies:
        try:
            if not copy.is_run():
                submit(copy, boxes)
                pending.append(copy)
        except Exception as error:  # un fichier abîmé peut en lever de toute sorte
            failures[copy.id] = error
    print(f"Copies à exécuter : {len(pending)} sur {len(copies)}.", flush=True)
    failures |= run_all(pending)

    for copy in copies:
        if copy.id in failures:
            remarks.append(
                f"{copy} : PAS DE NOTE, car {failures[copy.id]}. Placez le fichier à "
                f"corriger, seul, dans {copy.folder / 'remplacement'}, et relancez."
            )
        else:
            remarks += [f"{copy} : {notice}" for notice in notices(copy)]
    if remarks:
        print("À voir :", *remarks, sep="\n  ")
    print(f"Copies prêtes à noter : {len(copies) - len(failures)} sur {len(copies)}.")
    print(f"Pour ouvrir Formgrader : hax606x formgrader {quoted(course.root)}")
    if failures:
        sys.exit(1)
