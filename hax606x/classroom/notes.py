"""`hax606x notes` : des cases de nbgrader aux deux fichiers que reprend Moodle."""

from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from nbformat import NotebookNode
from nbgrader.api import Gradebook

from hax606x.classroom.archive import DEFAULT_GROUP, feedback_path
from hax606x.classroom.boxes import FULL_MARK, marking_cells, maxima
from hax606x.classroom.course import NOTEBOOK, Copy, Course
from hax606x.classroom.feedback import french, page
from hax606x.classroom.grader import database
from hax606x.classroom.marks import Marks, marks_of
from hax606x.classroom.worksheet import Row, read_worksheet, write_worksheet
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


def fill(row: Row, copy: Copy | None, marks: dict[str, Marks]) -> None:
    """Inscrit la note d'un étudiant. Moodle ignore une case vide."""
    if copy is None:
        say(f"{row} : pas de copie, sa ligne reste telle quelle")
    elif copy.id in marks:
        row.fill(marks[copy.id].mark / FULL_MARK)
        say(f"{row} : {french(marks[copy.id].mark)} / {FULL_MARK}")
    else:
        if row["grade"]:
            say(f"{row} : d'ici à sa nouvelle note, Moodle garde {row['grade']}")
        row.fill(None)


def write_pages(
    copies: list[Copy], boxes: list[NotebookNode], marks: dict[str, Marks], path: Path
) -> None:
    """Écrit l'archive des pages, que tous les cœurs composent."""
    own_marks = [marks[copy.id] for copy in copies]
    with ProcessPoolExecutor() as pool, ZipFile(path, "w", ZIP_DEFLATED) as archive:
        pages = pool.map(page, copies, repeat(boxes), own_marks)
        for copy, text in zip(copies, pages):
            archive.writestr(feedback_path(copy.id, copy.name), text)


def main(args: Namespace) -> None:
    """Remplit le fichier d'évaluation, et écrit une page par copie notée."""
    course = Course.find(args.dossier)
    header, rows = read_worksheet(args.feuille)
    copies = course.copies()
    found = [row.find(copies) for row in rows]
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
    for row, copy in zip(rows, found):
        fill(row, copy, marks)

    sheet, pages = course.root / "moodle/notes.csv", course.root / "moodle/retours.zip"
    with whole(sheet) as sheet_draft, whole(pages) as pages_draft:
        write_worksheet(header, rows, sheet_draft)
        write_pages([c for c in copies if c.id in marks], boxes, marks, pages_draft)
    print(f"Copies notées : {len(marks)} sur {len(copies)}.")
    print(f"À déposer sur Moodle : {sheet}, puis {pages}", flush=True)
    report("À voir :", problems)
