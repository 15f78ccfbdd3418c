"""`hax606x notes` : des cases de nbgrader aux deux fichiers que reprend Moodle."""

import shutil
from argparse import Namespace
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from itertools import repeat
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from nbformat import NotebookNode
from nbgrader.api import Gradebook

from hax606x.classroom.archive import DEFAULT_GROUP, feedback_path
from hax606x.classroom.boxes import marking_cells, maxima
from hax606x.classroom.course import NOTEBOOK, Copy, Course
from hax606x.classroom.feedback import page
from hax606x.classroom.grader import database
from hax606x.classroom.marks import Marks, marks_of
from hax606x.classroom.running import cores
from hax606x.classroom.worksheet import WRITTEN, Row, Worksheet, number
from hax606x.exercises.sheet import FULL_MARK
from hax606x.notebooks.console import report, say
from hax606x.notebooks.files import read, whole

NO_ROW = (
    "la feuille n'a pas de ligne pour cette copie : reprenez-la sans filtre de groupe "
    "ou d'état, ou saisissez cette note dans Moodle"
)
NO_GROUP = (
    "Les étudiants sans groupe partagent une copie, donc une note : vérifiez-la. "
    "Moodle ne leur remettra pas sa page : envoyez-la vous-même, depuis retours.zip."
)
TOO_OLD = (
    "sa note a changé depuis un notes.csv plus récent que cette feuille. S'il a été "
    "déposé, Moodle ignorera ce changement : téléchargez de nouveau la feuille, et "
    "relancez avant de rien déposer"
)
History = dict[str, list[tuple[float, datetime]]]


def all_marks(course: Course, listed: set[str]) -> tuple[dict[str, Marks], list[str]]:
    """Les notes des copies de la feuille, et pourquoi les autres n'en ont pas."""
    marks, problems = {}, []
    with Gradebook(database(course)) as gradebook:
        for copy in course.copies():
            try:
                if copy.id not in listed:
                    raise ValueError(NO_ROW)
                marks[copy.id] = marks_of(copy, gradebook)
            except ValueError as error:
                problems.append(f"{copy} : PAS DE NOTE, car {error}.")
    return marks, problems


def earlier_grades(folder: Path) -> History:
    """Par numéro, les notes que `notes` a déjà écrites, et quand."""
    history: History = defaultdict(list)
    for path in [*folder.glob("notes.csv"), *folder.glob("anciennes/*.csv")]:
        written = Worksheet(path, ["id", "grade"])
        for row in written.rows:
            if row["grade"]:
                history[row.id].append((number(row["grade"]), written.date))
    return history


def obstacle(row: Row, grade: str, history: History) -> str:
    """Pourquoi il ne faut pas écrire cette note sur cette ligne."""
    shown = number(row["grade"]) if row["grade"] else None
    if shown == number(grade):
        return ""
    if row["open"] in ("Non", "No"):
        return "sa note est verrouillée dans Moodle : déverrouillez-la"
    if shown is not None and shown not in dict(history[row.id]):
        return (
            f"on laisse sa note de {row['grade']}, saisie dans Moodle. Effacez-la "
            "là-bas, ou donnez la même dans Formgrader"
        )
    return ""


def to_return(
    sheet: Worksheet, found: list[Copy | None], marks: dict[str, Marks], folder: Path
) -> tuple[dict[str, str], list[str]]:
    """Les notes à écrire, par numéro, et ce qui en empêche d'autres d'arriver."""
    history = earlier_grades(folder)
    grades, problems = {}, []
    for row, copy in zip(sheet.rows, found):
        if not copy or copy.id not in marks:
            kept = f", Moodle garde {row['grade']}" if row["grade"] else ""
            say(f"{row} : pas de {'note' if copy else 'copie'}{kept}")
            continue
        grade = row.scaled(marks[copy.id].mark / FULL_MARK)
        if cause := obstacle(row, grade, history):
            problems.append(f"{row} : ni {grade} ni sa page ne partent, car {cause}.")
            continue
        grades[row.id] = grade
        say(f"{row} : {grade} / {row['maximum']}")
        if any(old != number(grade) and on > sheet.date for old, on in history[row.id]):
            problems.append(f"{row} : {TOO_OLD}.")
    return grades, problems


def write_pages(
    copies: list[Copy], boxes: list[NotebookNode], marks: dict[str, Marks], path: Path
) -> None:
    """Écrit l'archive des pages, que tous les cœurs composent."""
    own_marks = [marks[copy.id] for copy in copies]
    with (
        ProcessPoolExecutor(cores()) as pool,
        ZipFile(path, "w", ZIP_DEFLATED) as archive,
    ):
        pages = pool.map(page, copies, repeat(boxes), own_marks)
        for copy, text in zip(copies, pages):
            archive.writestr(feedback_path(copy.id, copy.name), text)


def main(args: Namespace) -> None:
    """Remplit le fichier d'évaluation, et écrit une page par copie notée."""
    course = Course.find(args.dossier)
    sheet = Worksheet(args.feuille, [*WRITTEN, "maximum"])
    copies = course.copies()
    found = [row.find(copies) for row in sheet.rows]
    if not any(found):
        raise ValueError(
            f"{args.feuille} vient d'un autre devoir : aucun de ses identifiants n'a "
            f"de copie dans {course.root}"
        )

    marks, problems = all_marks(course, {copy.id for copy in found if copy})
    boxes = read(course.source / f"{NOTEBOOK}.ipynb").cells
    if maxima(boxes) != maxima(marking_cells(course.assignment)):
        problems.append(
            "Le barème du projet a changé, et ces notes suivent l'ancien. Pour "
            "appliquer le nouveau, relancez « corriger »."
        )
    if DEFAULT_GROUP in marks:
        problems.append(NO_GROUP)
    folder = course.root / "moodle"
    grades, held_back = to_return(sheet, found, marks, folder)
    served = {c.id: c for row, c in zip(sheet.rows, found) if c and row.id in grades}

    table, pages = folder / "notes.csv", folder / "retours.zip"
    with whole(table) as table_draft, whole(pages) as pages_draft:
        sheet.write(grades, table_draft)
        write_pages([*served.values()], boxes, marks, pages_draft)
        if table.exists():  # ses notes sont peut-être dans Moodle : on s'en souviendra
            with whole(folder / f"anciennes/{table.stat().st_mtime_ns}.csv") as kept:
                shutil.copy2(table, kept)
    print(f"Copies à rendre : {len(served)} sur {len(copies)}.")
    print(
        f"Moodle gardera ce qui a changé chez lui après le {sheet.date:%d/%m à %H:%M}."
    )
    print(f"À déposer sur Moodle : {table}, puis {pages}", flush=True)
    report("À voir :", problems + held_back)
