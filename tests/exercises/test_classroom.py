"""The edition in real kernels: on a student's Python, then under nbgrader."""

import csv
import os
import re
import shutil
import site
import subprocess
import sys
import zipfile

import nbformat
import pytest
from desk import ROOT, SHEETS, edited, edition, filled, worked
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from hax606x.notebooks.files import EXAM, LAB, tags, write

pytestmark = pytest.mark.acceptance

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["hax606x", "helpers", "anyascii", "torch"]))
"""


def errors_of_run_all(notebook, folder):
    """Runs to the end, with neither the project nor torch, and returns the errors."""
    notebook.cells.insert(0, new_code_cell(WITHOUT_EXTRAS))
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [(c.id, o) for c in notebook.cells for o in c.get("outputs", [])]
    return {cell_id: o.traceback for cell_id, o in outputs if "traceback" in o}


def test_the_exam_runs_as_one_file_and_only_q6_needs_torch(tmp_path):
    errors = errors_of_run_all(filled("exam", worked("exam")), tmp_path)
    assert list(errors) == ["q6-import", "test-run_torch"]


def test_a_blank_lab_runs_beside_its_data_with_one_line_per_check(tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    errors = errors_of_run_all(filled("lab", {}), tmp_path)
    assert list(errors) == [f"test-{name}" for name in worked("lab")]
    assert all(len(lines) == 1 for lines in errors.values())


@pytest.fixture(scope="module")
def nbgrader_path(tmp_path_factory):
    """A PATH with nbgrader, kept apart because it adds panels to JupyterLab."""
    folder = tmp_path_factory.mktemp("marking-env")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text("\n".join(site.getsitepackages()))
    subprocess.run([folder / "bin/pip", "install", "-q", "nbgrader"], check=True)
    return f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def mark(sheet, copies, folder, path):
    """Follows docs/teaching.md on a Moodle archive, and returns each student's row."""
    page = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    config, commands = re.findall(r"(?s)```\w+\n(.*?)```", page)[-2:]
    (folder / "nbgrader_config.py").write_text(config)
    write(edition(sheet), folder / "exercices" / SHEETS[sheet])
    if sheet == "lab":
        commands = commands.replace(EXAM, LAB).replace("exam", "lab")
        shutil.copytree(ROOT / "data", folder / "source/lab/data")
    with zipfile.ZipFile(folder / "moodle.zip", "w") as archive:
        for number, (student, notebook) in enumerate(copies.items()):
            name = f"{student}_{number}_assignsubmission_file_/copie {number}.ipynb"
            archive.writestr(name, nbformat.writes(notebook))
    environment = {**os.environ, "PATH": path}
    subprocess.run(["sh", "-ec", commands], cwd=folder, env=environment, check=True)
    with open(folder / "marks.csv", encoding="utf-8") as table:
        return {row["student_id"].split("_")[0]: row for row in csv.DictReader(table)}


def test_nbgrader_marks_a_moodle_archive_of_exams(tmp_path, nbgrader_path):
    right = worked("exam")
    up_to_q8 = dict(list(right.items())[:6])
    no_bonus = {f: right[f] for f in right if f != "cosine_restart_schedule"}
    bugs = right | {
        "gradient_descent": edited("exam", "gradient_descent", ("x = x -", "x -=")),
        "sim_gda": edited("exam", "sim_gda", ("x, y = x_next, y_next", "x = x_next")),
        "grad_q": edited("exam", "grad_q", ("R.T", "R")),
    }
    copies = {
        "full": filled("exam", right),
        "no bonus": filled("exam", no_bonus),
        "blank": edition("exam"),
        "à moitié": filled("exam", up_to_q8),
        "three bugs": filled("exam", bugs),
        "checks deleted": filled("exam", bugs),
        "checks emptied": filled("exam", bugs),
    }
    for cell in copies["no bonus"].cells:
        if "name" in tags(cell):  # a forgotten name costs no automatic point
            cell.source = cell.source.replace("Abc", "")
    deleted = copies["checks deleted"]
    deleted.cells = [c for c in deleted.cells if "FunctionCheck" not in c.source]
    for cell in copies["checks emptied"].cells:
        if "check-function" in tags(cell):
            cell.source = ""

    rows = mark("exam", copies, tmp_path, nbgrader_path)

    assert {student: float(row["score"]) for student, row in rows.items()} == {
        "full": 6.25 + 0.5,
        "no bonus": 6.25,
        "blank": 0,
        "à moitié": 0.25 + 0.5 + 0.25 + 0.5 + 1 + 0.25,
        "three bugs": 6.75 - 1 - 0.5 - 0.25,
        "checks deleted": 6.75 - 1 - 0.5 - 0.25,
        "checks emptied": 6.75 - 1 - 0.5 - 0.25,
    }
    assert float(rows["full"]["max_score"]) == 18.5


def test_nbgrader_marks_the_lab(tmp_path, nbgrader_path):
    copies = {"full": filled("lab", worked("lab")), "blank": edition("lab")}
    rows = mark("lab", copies, tmp_path, nbgrader_path)
    assert [float(rows[student]["score"]) for student in copies] == [9.5, 0]
