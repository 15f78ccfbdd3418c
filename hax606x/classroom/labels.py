"""Où commence chaque question d'une copie, d'après les titres qu'elle lui donne."""

import re
from collections.abc import Iterator
from math import ceil, floor
from typing import NamedTuple

from nbformat import NotebookNode

# « Question 4 », « Q8a » et « Exercice 2 », ou un numéro seul : « 4. », « 10-11-12) ».
NUMBER = (
    r"(?:ex[a-z]*\W*\d\W+(?=q))?"  # « Exo 2 - Q18 » est le titre de Q18
    r"(?P<word>(?:q|questions?|exercice)[ .:_n°]*)?(?P<number>\d+(?:\.?[ab])?)\b"
    r"(?(word)|(?= *(?:[)/:-]|\.(?!\d)|$)))"
)
IN_CODE = re.compile(rf"""(?im)^(?:#|print\(f?["'](?:\\n)*)[ #%*=_-]*{NUMBER}""")
IN_TEXT = re.compile(rf"(?im)(?:\A\s*|^[#*_]+ *)[*_]*{NUMBER}")


class Label(NamedTuple):
    """Un titre. Sa place est le rang de sa cellule, plus ½ s'il est en son milieu."""

    number: str  # vide pour un exercice
    style: str
    place: float
    text: str


def number_of(heading: str) -> str:
    """Le numéro qui ouvre un de nos titres (« 6 », « 8a »), s'il en a un."""
    match = re.match(r"(?:Q|Question )?(\d+[a-z]?)\b", heading)
    return match[1] if match else ""


def labels(cells: list[NotebookNode]) -> Iterator[Label]:
    """Tout ce qui, dans un texte ou un commentaire, a la forme d'un titre numéroté."""
    for index, cell in enumerate(cells):
        pattern = IN_CODE if cell.cell_type == "code" else IN_TEXT
        for match in pattern.finditer(cell.source):
            word = (match["word"] or "").lower()
            number = match["number"].replace(".", "").lower()
            follows_work = re.search(r"(?m)^\s*[^#\s]", cell.source[: match.start()])
            yield Label(
                number="" if word.startswith("exercice") else number,
                style="word" if word else cell.cell_type,
                place=index + 0.5 * bool(follows_work),
                text=cell.source[match.start() :].lstrip("# "),
            )


def starts(found: list[Label], headings: list[str]) -> dict[str, float]:
    """La place de notre titre, sinon du titre qui porte son numéro, dans l'ordre."""
    styles = ["word", "markdown", "code"]
    usual = max(styles, key=lambda s: len({x.number for x in found if x.style == s}))
    places: dict[str, float] = {}
    for heading in filter(number_of, dict.fromkeys(headings)):
        previous = max(places.values(), default=0)
        ranked = [
            (not label.text.startswith(heading), label.place < previous, label.place)
            for label in found
            if label.number == number_of(heading)
            and (label.style in ("word", usual) or label.text.startswith(heading))
        ]
        if ranked:
            places[heading] = min(ranked)[-1]
    return places


def sections(cells: list[NotebookNode], headings: list[str]) -> Iterator[range]:
    """Les cellules de chaque question. Sans titre, elle se fond dans la précédente."""
    found = list(labels(cells))
    places = starts(found, headings)
    exercises = [label.place for label in found if not label.number]
    start = 0.0
    for heading in headings:
        start = places.get(heading, start)
        ends = [*places.values(), *(exercises if heading in places else [])]
        stop = min((end for end in ends if end > start), default=len(cells))
        # Une case sans numéro, comme la qualité du code, juge toute la copie.
        yield (
            range(floor(start), ceil(stop)) if number_of(heading) else range(len(cells))
        )
