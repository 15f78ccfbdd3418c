"""Exécute les copies, chacune dans son processus, sur tous les cœurs."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed

from hax606x.classroom import grader
from hax606x.classroom.course import Copy
from hax606x.notebooks.console import say


def run(copy: Copy) -> None:
    """Exécute une copie dans un processus à elle, dont la mort ne gêne aucune autre."""
    start = "forkserver" if sys.platform == "linux" else "spawn"
    context = multiprocessing.get_context(start)
    if start == "forkserver":
        context.set_forkserver_preload([grader.__name__])  # chargé une seule fois
    log = copy.folder / "journal.txt"
    with ProcessPoolExecutor(1, context) as process:
        if process.submit(grader.autograde, copy.course, copy.id, log).exception():
            raise ValueError(f"nbgrader n'a pas pu l'exécuter (voyez {log})")


def record(copy: Copy, work: str, inputs: str) -> str:
    """Note qu'une copie est exécutée, et dit ce qu'il en est."""
    is_changed = copy.last_work not in ("", work)
    grader.enrol(copy, is_changed)
    copy.last_work, copy.last_run = work, inputs
    copy.save()
    return "elle a changé, ses points sont à confirmer" if is_changed else "prête"


def run_all(copies: list[Copy]) -> dict[str, Exception]:
    """Exécute ces copies sur tous les cœurs, et donne la cause de chaque échec."""
    failures: dict[str, Exception] = {}
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        # Les empreintes d'abord : un fichier peut changer pendant l'exécution.
        prints = {copy.id: (copy.work(), copy.inputs()) for copy in copies}
        runs = {pool.submit(run, copy): copy for copy in copies}
        for count, done in enumerate(as_completed(runs), start=1):
            copy = runs[done]
            try:
                done.result()
                outcome = record(copy, *prints[copy.id])
            except ValueError as error:
                failures[copy.id], outcome = error, "échec"
            say(f"{count}/{len(copies)} {copy} : {outcome}")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in multiprocessing.active_children():
            process.kill()
    return failures
