"""Reçoit les dépôts d'une archive, si elle est bien celle de ce dossier."""

import re
from contextlib import suppress

from hax606x.classroom.archive import ANONYMOUS, DEFAULT_GROUP, Deposit
from hax606x.classroom.boxes import sheet
from hax606x.classroom.course import ASSIGNMENTS, Copy, Course
from hax606x.notebooks.signature import letters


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
    """Refuse l'archive de l'autre sujet."""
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


def require_class(course: Course, received: list[Deposit]) -> None:
    """Refuse une archive qui donnerait à quelqu'un les points d'un autre."""
    known = {copy.id: copy for copy in course.copies() if copy.id != DEFAULT_GROUP}
    pairs = [(known[new.id], new.name) for new in received if new.id in known]
    if known and not pairs:
        raise ValueError(
            f"aucun de ces numéros n'est déjà dans {course.root}. Pour un autre devoir "
            "de Moodle, prenez un autre dossier, et sinon l'archive de tous les dépôts"
        )
    renamed = [
        f"\n  {copy} s'y appelle « {name} » ; sa fiche est {copy.record}"
        for copy, name in pairs
        if letters(name) != letters(copy.name)
        and not (name.endswith(ANONYMOUS) or copy.name.endswith(ANONYMOUS))
    ]
    if renamed:
        raise ValueError(
            "cette archive donne des numéros connus à d'autres noms, et rien n'a été "
            "écrit. Pour une autre classe, prenez un autre dossier. Si c'est bien la "
            'même personne, écrivez son nouveau nom après "name", dans sa fiche.'
            + "".join(renamed)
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
