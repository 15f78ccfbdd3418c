"""What the tests share: imitations of Moodle's files, students' copies, a teacher."""

import csv
import json
import os
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from hax606x.exercises.edition import as_exercises
from hax606x.exercises.sheet import read_sheet
from hax606x.notebooks.definitions import definitions
from hax606x.notebooks.files import read, tags

ROOT = Path(__file__).parents[2]
MARKING = Path(sys.prefix, "correction/bin")  # made by `make correction`
COMMAND = [MARKING / "python", "-m", "hax606x"]
BLANK = "def {}(*args, **options):\n    raise NotImplementedError"
FRENCH = (
    "Identifiant,Nom complet,Statut,Note,Note maximale,Dernière modification (note)"
)
ENGLISH = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade)"


def entry(name, number, file="copie.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"


def write_archive(path, files, day=1):
    """`files` maps each path to a notebook, a text or bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            if isinstance(content, dict):
                content = json.dumps(content, ensure_ascii=False)
            info = zipfile.ZipInfo(name, (2027, 1, day, 12, 0, 0))
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return path


def write_worksheet(path, names, header=FRENCH, maximum="20,00", grades=None):
    """`names` maps each participant's number to a full name."""
    participant = "Participant{}" if header == FRENCH else "Participant {}"
    with open(path, "w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(header.split(","))
        for number, name in names.items():
            grade = (grades or {}).get(number, "")
            status = 'Remis,\n"pour évaluation"'
            row = [participant.format(number), name, status, grade, maximum, "-"]
            writer.writerow(row)
    return path


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def stored(archive, name):
    with zipfile.ZipFile(ROOT / f"tests/fixtures/{archive}.zip") as files:
        return nbformat.reads(files.read(name).decode(), 4)


def filled(sheet, version=5):
    """The handout, with every function right."""
    if version == 4:
        return stored("format-4", f"exercices/{sheet}")
    worked = read(ROOT / sheet)
    written = [cell.source for cell in worked.cells if "to-write" in tags(cell)]
    solutions = definitions("\n".join(written))
    notebook = stored("handout-3", sheet) if version == 3 else as_exercises(worked)
    for cell in notebook.cells:
        if "name" in tags(cell):
            cell.source = cell.source.replace('""', '"Aa"')
        if "to-write" in tags(cell):
            (name,) = definitions(cell.source)
            cell.source = solutions[name]
    return notebook


def index_of(notebook, text):
    return next(i for i, cell in enumerate(notebook.cells) if text in cell.source)


def rewritten(notebook, **sources):
    for name, source in sources.items():
        notebook.cells[index_of(notebook, f"def {name}(")].source = source
    return notebook


def function_points(sheet):
    return {f.name: f.points for f in read_sheet(read(ROOT / sheet)).functions}


def archive_of(students, path, day=1):
    """`students` maps each number to a name and files."""
    files = {
        entry(name, number, file): content
        for number, (name, deposit) in students.items()
        for file, content in deposit.items()
    }
    return write_archive(path, files, day)


def worksheet_of(students, folder, **options):
    names = {number: name for number, (name, _) in students.items()}
    return write_worksheet(
        folder.with_name("f.csv"), names | {"99": "Ab Sent"}, **options
    )


def grades(folder):
    rows = table(folder / "moodle/notes.csv")[1:]
    return {re.sub(r"\D", "", participant): grade for participant, grade, _ in rows}


def pages(folder):
    with zipfile.ZipFile(folder / "moodle/retours.zip") as archive:
        return {
            name.split("_")[1]: BeautifulSoup(archive.read(name), "html.parser").body
            for name in archive.namelist()
        }


def shown(folder, student):
    """The copy as the marker gets it."""
    return read(*folder.glob(f"autograded/{student}/*/copie.ipynb"))


def hax606x(*arguments, status=0):
    """Runs a command as the teacher, and gives all that it printed."""
    result = subprocess.run(
        [*COMMAND, *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    assert result.returncode == status, result.stdout
    assert "Traceback" not in result.stdout, result.stdout
    return result.stdout


GRADES = """
    FROM grade JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment s ON s.id = submitted_notebook.assignment_id
    WHERE s.student_id = :student"""


def query(folder, sql, **values):
    with closing(sqlite3.connect(folder / "gradebook.db")) as database, database:
        return database.execute(sql, values).fetchall()


def boxes(folder, student, column):
    """A column of nbgrader's grades, by box."""
    return dict(query(folder, f"SELECT name, {column} {GRADES}", student=student))


def waiting(folder, student):
    flags = boxes(folder, student, "needs_manual_grade")
    return {name for name, flag in flags.items() if flag}


def mark(folder, student, points):
    """Stores what Formgrader stores when these points are typed."""
    for name, score in points.items():
        sql = f"""UPDATE grade SET manual_score = :score, needs_manual_grade = 0
            WHERE id IN (SELECT grade.id {GRADES} AND name = :name)"""
        query(folder, sql, student=student, name=name, score=score)


def comments(folder):
    sql = """SELECT student_id, manual_comment FROM comment
        JOIN submitted_notebook n ON n.id = comment.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id
        WHERE manual_comment != ''"""
    return dict(query(folder, sql))


def full_points(folder):
    """The maximum of each box that is marked by hand."""
    sql = "SELECT name, max_score FROM task_cells JOIN base_cell USING (id)"
    return dict(query(folder, sql))
