"""Une classe par `corriger`, face à `nbgrader autograde` seul sur les mêmes copies.

Lancé par `make bench`. Seul : .venv/correction/bin/python -m benchmarks.classroom [N]
"""

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import nbformat
from nbgrader.api import Grade, Gradebook

from hax606x.classroom.running import cores
from hax606x.init import ORIGIN
from hax606x.notebooks.files import EXAM, read, tags

HAX606X = [sys.executable, "-m", "hax606x"]
NBGRADER = [sys.executable, "-m", "nbgrader"]


def seconds(*command: object, folder: Path | None = None) -> float:
    """La durée d'une commande, qui doit réussir."""
    start = time.perf_counter()
    subprocess.run([*map(str, command)], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def write_archive(path: Path, size: int, changed: bool) -> None:
    """Autant d'exemplaires du corrigé, sans ce qui dépasse le sujet."""
    exam = read(ORIGIN / EXAM)
    exam.cells = [cell for cell in exam.cells if "extra" not in tags(cell)]
    with ZipFile(path, "w") as archive:
        for number in range(1, size + 1):
            if changed and number == size:
                exam.cells.append(nbformat.v4.new_markdown_cell("Un mot de plus."))
            name = f"Aa Bb_{number}_assignsubmission_file/tp_final_HAX606X_Aa_Bb.ipynb"
            archive.writestr(name, nbformat.writes(exam))


def plain_autograde(folder: Path, plain: Path) -> float:
    """La durée de nbgrader seul, avec ses réglages, sur les copies déjà refaites."""
    shutil.copytree(folder, plain, ignore=shutil.ignore_patterns("autograded"))
    (plain / "nbgrader_config.py").unlink()
    return seconds(*NBGRADER, "autograde", "controle", folder=plain)


def give_full_marks(folder: Path) -> None:
    """Remplit toutes les cases, après avoir vérifié que chaque test est passé."""
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
        for grade in gradebook.db.query(Grade).all():
            assert grade.cell_type != "code" or grade.score == grade.max_score
            grade.manual_score = grade.max_score
            grade.needs_manual_grade = False
        gradebook.db.commit()


def main(size: int, top: Path) -> None:
    """Affiche un tableau de durées, et leur rapport à celle de nbgrader."""
    archive, folder, worksheet = top / "a.zip", top / "controle", top / "f.csv"
    write_archive(archive, size, changed=False)
    times = {"corriger": seconds(*HAX606X, "corriger", archive, folder)}
    reference = times["nbgrader autograde"] = plain_autograde(folder, top / "plain")
    write_archive(archive, size, changed=True)
    times["corriger, une copie changée"] = seconds(
        *HAX606X, "corriger", archive, folder
    )
    times["corriger, rien de changé"] = seconds(*HAX606X, "corriger", archive, folder)
    give_full_marks(folder)
    rows = [f"Participant {number},Aa Bb,,20,-" for number in range(1, size + 1)]
    header = "Identifier,Full name,Grade,Maximum grade,Last modified (grade)"
    worksheet.write_text("\n".join([header, *rows]))
    times["notes"] = seconds(*HAX606X, "notes", folder, worksheet)

    print(f"| {size} contrôles, {cores()} cœurs | durée | nbgrader / durée |")
    print("|---|---|---|")
    for name, duration in times.items():
        print(f"| {name} | {duration:.1f} s | {reference / duration:.2f}× |")
    megabytes = (folder / "moodle/retours.zip").stat().st_size / 1e6
    print(f"retours.zip : {megabytes / size:.2f} Mo par copie")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(
            int(sys.argv[1]) if sys.argv[1:] else random.randint(16, 24), Path(scratch)
        )
