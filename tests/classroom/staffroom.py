"""What the tests share: imitations of Moodle's files, students' copies, a teacher."""

import csv
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import nbformat

from hax606x.exercises.edition import as_exercises
from hax606x.notebooks.definitions import definitions
from hax606x.notebooks.files import read, tags

ROOT = Path(__file__).parents[2]
MARKING = Path(sys.prefix, "correction/bin")  # made by `make correction`
COMMAND = [MARKING / "python", "-m", "hax606x"]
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


def filled(sheet, version=4):
    """The handout, with every function right."""
    worked = read(ROOT / sheet)
    written = [cell.source for cell in worked.cells if "to-write" in tags(cell)]
    solutions = definitions("\n".join(written))
    notebook = as_exercises(worked)
    if version == 3:
        with zipfile.ZipFile(Path(__file__).with_name("handout-3.zip")) as archive:
            notebook = nbformat.reads(archive.read(sheet).decode(), 4)
    for cell in notebook.cells:
        if "name" in tags(cell):
            cell.source = cell.source.replace('""', '"Aa"')
        if "to-write" in tags(cell):
            (name,) = definitions(cell.source)
            cell.source = solutions[name]
    return notebook


def index_of(notebook, text):
    return next(i for i, cell in enumerate(notebook.cells) if text in cell.source)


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


def full_points(folder):
    """The maximum of each box that is marked by hand."""
    sql = "SELECT name, max_score FROM task_cells JOIN base_cell USING (id)"
    return dict(query(folder, sql))
