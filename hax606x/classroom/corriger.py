"""`hax606x corriger` : de l'archive de Moodle à des copies prêtes à noter."""

import multiprocessing
import os
import re
import sys
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress

from nbformat import NotebookNode

from hax606x.classroom import grader
from hax606x.classroom.archive import Deposit, deposits, open_archive
from hax606x.classroom.boxes import marking_cells, sheet
from hax606x.classroom.course import ASSIGNMENTS, Copy, Course
from hax606x.classroom.preprocessors import SKIPPED
from hax606x.classroom.reading import student_cells
from hax606x.classroom.rebuild import rebuild
from hax606x.exercises.check_code import checks_module
from hax606x.notebooks.console import say
from hax606x.notebooks.files import read, write

REMEDIES = {
    SKIPPED: "Notez la copie sans cette cellule, ou placez-en une réparée dans {fix}.",
    "CellTimeoutError": "Si le calcul n'est que long, augmentez le délai dans "
    "{config}, supprimez {run} et relancez.",
    "ModuleNotFoundError": "Installez ce module ({python} -m pip install …), supprimez "
    "{run} et relancez ; ou placez une copie qui s'en passe dans {fix}.",
}


def sheet_of(contents: list[bytes]) -> str | None:
    """Le devoir dont ces fichiers définissent le plus de fonctions, s'il y en a un."""
    defined = set(re.findall(rb"def (\w+)\(", b"".join(contents)))
    counts = {
        name: sum(f.name.encode() in defined for f in sheet(name).functions)
        for name in ASSIGNMENTS
    }
    best, *tied = (name for name in counts if counts[name] == max(counts.values()))
    return None if tied else best


def require_folder(course: Course) -> None:
    """Refuse un dossier qui sert à autre chose."""
    root = course.root
    if re.search(r"[][*?%]", str(root.resolve())):
        raise ValueError(f"nbgrader n'admet ni [ ] * ? ni % dans {root.resolve()}")
    if (root / "depots").is_dir():
        if any(other != course.source for other in root.glob("source/[!.]*")):
            raise ValueError(
                f"{root} sert à l'autre devoir : il faut un dossier par devoir, et "
                "--tp pour le TP seulement"
            )
    elif any(not re.search(r"\.(zip|csv|DS_Store)$", p.name) for p in root.glob("*")):
        raise ValueError(f"{root} contient d'autres fichiers : prenez un dossier neuf")


def require_archive(course: Course, received: list[Deposit]) -> None:
    """Refuse l'archive d'un autre devoir, avant d'avoir rien écrit."""
    found = []
    for deposit in received:
        with suppress(ValueError):
            found.append(sheet_of([*deposit.files().values()]))
    if len([*filter(None, found)]) > 2 * found.count(course.assignment):
        advice = "retirez --tp" if course.assignment == "tp" else "ajoutez --tp"
        raise ValueError(
            f"ces copies sont celles de l'autre sujet : {advice}, et donnez-leur un "
            "dossier à elles"
        )
    known = {copy.id: copy.name for copy in course.copies()}
    same_names = any(deposit.name in known.values() for deposit in received)
    if same_names and not any(deposit.id in known for deposit in received):
        raise ValueError(
            f"ces étudiants ont d'autres numéros dans {course.root} : pour un autre "
            "devoir de Moodle, prenez un autre dossier, et sinon l'archive complète"
        )


def receive(course: Course, received: list[Deposit]) -> list[str]:
    """Range les dépôts, et signale ceux que l'on garde d'une autre archive."""
    known = {copy.id: copy for copy in course.copies()}
    remarks = []
    for deposit in received:
        copy = known.pop(deposit.id, Copy(course, deposit.id, deposit.name))
        if copy.is_newer_than(deposit):
            remarks.append(f"{copy} : on garde son dépôt d'une archive plus récente.")
        else:
            copy.receive(deposit)
    if known:
        names = ", ".join(map(str, known.values()))
        remarks.append(f"Absents de cette archive, mais conservés : {names}.")
    return remarks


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
    """Ce que le correcteur doit savoir d'une copie qui vient d'être exécutée."""
    facts = read(copy.course.notebook("autograded", copy.id)).metadata.hax606x
    lines = []
    if not facts.from_handout:
        lines.append(
            "la copie ne part pas du notebook distribué. Notez à la main ses "
            "fonctions qui n'ont pas de ✓."
        )
    for name, remedy in REMEDIES.items():
        failures = [failure for failure in facts.failures if f"{name}: " in failure]
        advice = remedy.format(
            fix=copy.folder / "remplacement",
            config=copy.course.root / "nbgrader_config.py",
            run=copy.course.root / "autograded" / copy.id,
            python=sys.executable,
        )
        lines += [f"{failure.rstrip(': ')}. {advice}" for failure in failures[:1]]
    return lines


def run(copy: Copy) -> None:
    """Exécute une copie dans un processus à elle, dont la mort ne gêne aucune autre."""
    start = "forkserver" if sys.platform == "linux" else "spawn"
    context = multiprocessing.get_context(start)
    if start == "forkserver":
        context.set_forkserver_preload([__name__])  # nbgrader n'est chargé qu'une fois
    log = copy.folder / "journal.txt"
    with ProcessPoolExecutor(1, context) as process:
        if process.submit(grader.autograde, copy.course, copy.id, log).exception():
            raise ValueError(f"nbgrader n'a pas pu l'exécuter (voyez {log})")


def run_all(copies: list[Copy]) -> dict[str, Exception]:
    """Exécute ces copies sur tous les cœurs, et donne la cause de chaque échec."""
    failures: dict[str, Exception] = {}
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        runs = {pool.submit(run, copy): copy for copy in copies}
        for count, done in enumerate(as_completed(runs), start=1):
            copy = runs[done]
            is_changed = copy.last_work not in ("", copy.work())
            remark = " : la copie a changé, ses points sont à confirmer" * is_changed
            try:
                done.result()
                grader.record_run(copy)
                say(f"{count}/{len(copies)} {copy}{remark}")
            except ValueError as error:
                failures[copy.id] = error
                say(f"{count}/{len(copies)} {copy} : échec")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in multiprocessing.active_children():
            process.kill()
    return failures


def main(args: Namespace) -> None:
    """Crée ou met à jour le dossier de correction d'un devoir."""
    course = Course(args.dossier, "tp" if args.tp else "controle")
    boxes = marking_cells(course.assignment)
    with open_archive(args.archive) as archive:
        received, strays = deposits(archive)
        require_folder(course)
        require_archive(course, received)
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
    print(f"Pour ouvrir Formgrader : {course.command('formgrader')}")
    if failures:
        sys.exit(1)
