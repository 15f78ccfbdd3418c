"""Exécute les copies, chacune dans son processus, sur tous les cœurs."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from math import ceil
from pathlib import Path

from hax606x.classroom import grader
from hax606x.classroom.course import Copy
from hax606x.notebooks.console import say
from hax606x.notebooks.files import read


def cores() -> int:
    """Les cœurs que ce processus a le droit d'occuper, dans un conteneur aussi."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    with suppress(OSError, ValueError):  # pas de quota
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(count or 1, ceil(quota / period))
    return count or 1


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
    boxes = read(copy.course.notebook("autograded", copy.id)).metadata.hax606x.work
    # Une fiche de la version 4 ne connaît que l'empreinte du fichier entier.
    before = copy.last_boxes or (boxes if copy.last_work in ("", work) else {})
    changed = {name for name in boxes if boxes[name] != before.get(name)}
    to_review = grader.enrol(copy, changed)
    copy.last_work, copy.last_run, copy.last_boxes = work, inputs, boxes
    copy.save()
    return f"à revoir : {', '.join(to_review)}" if to_review else "exécutée"


def run_all(copies: list[Copy]) -> dict[str, Exception]:
    """Exécute ces copies sur tous les cœurs, et donne la cause de chaque échec."""
    failures: dict[str, Exception] = {}
    pool = ThreadPoolExecutor(cores())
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
