"""Ce que l'on demande à nbgrader : enregistrer le barème, et exécuter les copies."""

import logging
import os
import shutil
from pathlib import Path
from sysconfig import get_path

from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.api import Grade, Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from hax606x.classroom.boxes import maxima
from hax606x.classroom.course import NOTEBOOK, Copy, Course, files_below, fingerprint
from hax606x.classroom.marks import send_back
from hax606x.init import DATA, original
from hax606x.notebooks.execution import CELL_TIMEOUT
from hax606x.notebooks.files import scratch_folder, whole, write
from hax606x.notebooks.portable import KERNEL

CONFIG = f"""\
c = get_config()
c.Execute.timeout = {CELL_TIMEOUT}  # secondes avant d'interrompre une cellule
c.Execute.iopub_timeout = 30  # puis avant de la sauter, si elle résiste
c.LimitOutput.max_lines = -1  # Execute abrège déjà, en gardant la fin
c.Exchange.root = "."  # inutilisé, mais Formgrader le cherche
c.Autograde.autograde_preprocessors = [
    "hax606x.classroom.preprocessors.Execute",
    "nbgrader.preprocessors.LimitOutput",
    "hax606x.classroom.preprocessors.Review",
]
"""
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # chaque cœur a déjà sa copie
    "OPENBLAS_NUM_THREADS": "1",
    "PIP_NO_INDEX": "1",  # un « %pip install » changerait le Python de toute la classe
    "MPLBACKEND": "",
    "PYTHONSTARTUP": "",
}


def database(course: Course) -> str:
    """L'adresse de la base, où plusieurs processus attendent leur tour."""
    return f"sqlite:///{course.root.resolve()}/gradebook.db?timeout=120"


def convert(converter: type, course: Course, student: str = "*") -> None:
    """Lance une commande de nbgrader, avec les réglages du dossier."""
    root = str(course.root.resolve())
    config = PyFileConfigLoader("nbgrader_config.py", root).load_config()
    config.CourseDirectory.update(
        root=root,
        db_url=database(course),
        assignment_id=course.assignment,
        student_id=student,
    )
    converter(CourseDirectory(config=config), config=config, force=True).start()


def set_up(course: Course, boxes: list[NotebookNode], checks: str) -> None:
    """Crée le dossier de nbgrader, ou le met à jour si le barème a changé."""
    (course.root / "depots").mkdir(parents=True, exist_ok=True)
    course.source.mkdir(parents=True, exist_ok=True)
    for name, text in {".gitignore": "*\n", "nbgrader_config.py": CONFIG}.items():
        if not (course.root / name).exists():
            with whole(course.root / name) as draft:
                draft.write_text(text, encoding="utf-8")

    # Pour créer sa base, nbgrader cherche dans PATH le programme alembic.
    os.environ["PATH"] = os.pathsep.join([get_path("scripts"), *os.get_exec_path()])
    points = maxima(boxes)
    with Gradebook(database(course)) as gradebook:
        grades = gradebook.db.query(Grade).all()
        if grades and {grade.name for grade in grades} != points.keys():
            raise ValueError(
                f"les questions ont changé depuis la création de {course.root} : "
                "rétablissez-les, ou prenez un nouveau dossier"
            )
        send_back(grade for grade in grades if grade.max_score != points[grade.name])
        gradebook.db.commit()

    before = fingerprint(files_below(course.source))
    (course.source / "checks.py").write_text(checks, encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("kernel.py"), course.source / "marking.py")
    if course.assignment == "tp":
        (course.source / "data").mkdir(exist_ok=True)
        for name in DATA:
            shutil.copyfile(original(name), course.source / name)
    source = new_notebook(cells=boxes, metadata={"kernelspec": KERNEL})
    write(source, course.source / f"{NOTEBOOK}.ipynb")
    if grades and before != fingerprint(files_below(course.source)):
        print("Le barème, ses guides ou les tests ont changé : tout est réexécuté.")
    try:
        convert(GenerateAssignment, course)
    except NbGraderException as error:
        raise ValueError(f"nbgrader refuse le barème : {error}") from None


def autograde(course: Course, student: str, log: Path) -> None:
    """Exécute une copie. À appeler dans un processus à part, qu'elle réaménage."""
    with log.open("w") as stream, scratch_folder() as profile:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
        logging.basicConfig()
        os.environ.update(ENVIRONMENT, IPYTHONDIR=str(profile))
        convert(Autograde, course, student)


def enrol(copy: Copy, changed: set[str]) -> list[str]:
    """Nomme l'étudiant, rouvre les cases `changed`, et dit lesquelles revoir."""
    with Gradebook(database(copy.course)) as gradebook:
        # Moodle ne dit pas où finit le prénom, et Formgrader n'échappe pas « < ».
        name = copy.name.replace("<", "‹")
        gradebook.update_or_create_student(
            copy.id, last_name=name, first_name=f"n° {copy.id}"
        )
        grades = gradebook.find_submission_notebook(*copy.place).grades
        send_back(grade for grade in grades if grade.name in changed)
        gradebook.db.commit()
        return [
            grade.name + " (test réussi)" * bool(grade.auto_score)
            for grade in grades
            if grade.needs_manual_grade
            and (grade.manual_score is not None or grade.name in changed)
        ]
