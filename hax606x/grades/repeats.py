"""Refuse un étudiant qui a deux lignes dans une promotion : rattrapage ou doublon."""

import re

from hax606x.grades.cells import Row, Rows, fold
from hax606x.grades.identity import CODE, Identity

SESSION = re.compile(r"\W{0,3}\b(rattrapage|session ?\d)\b\W*", re.IGNORECASE)
LAST_REMARK = re.compile(r"[(\[][^(\[]*$|\s[-–—]\s[^-–—(]*$|\*$")
REPEATED = (
    "la même identité. Gardez une ligne par étudiant, avec son résultat définitif. "
    "Pour un redoublant, nommez la colonne des années dans COHORT ; pour des "
    "homonymes, ajoutez une lettre à l'un des noms."
)


def name_of(row: Row, identity: Identity) -> list[str]:
    """Les cellules du nom, sans la session qu'elles préciseraient."""
    columns = [j for j in identity.columns if j != identity.code]
    return [SESSION.sub("", row.get(j, "")) for j in columns]


def code_of(row: Row, identity: Identity) -> str | None:
    """Le code, sans la remarque qui le suivrait."""
    cell = SESSION.sub("", row.get(identity.code, ""))
    return next(filter(CODE.search, [LAST_REMARK.sub("", cell), cell]), None)


def check_repeats(students: Rows, cohort: int, identity: Identity) -> None:
    """Refuse deux fois un code, ou deux fois un nom sans codes distincts."""

    def key(line: int, cells: list[str]) -> tuple[str, ...]:
        return fold(students[line].get(cohort, "")), *map(fold, cells)

    names = {line: name_of(row, identity) for line, row in students.items()}
    codes = {line: code_of(row, identity) for line, row in students.items()}
    keys = {line: key(line, name) for line, name in names.items()}
    first_by_name = {keys[line]: line for line in reversed(students)}
    first_by_code: dict[tuple, int] = {}
    for line, name in names.items():
        other = first_by_name[keys[line]] if any(name) else line
        # « Aa (bis) » répète « Aa », mais « Aa (Bb) » ne répète pas « Aa (Cc) ».
        bare = [LAST_REMARK.sub("", cell) for cell in name]
        if bare != name:
            other = first_by_name.get(key(line, bare), other)
        if code := codes[line]:
            same_code = first_by_code.setdefault(key(line, [code]), line)
            if same_code != line or codes[other]:
                other = same_code
        if other != line:
            raise identity.refusal(sorted([other, line]), REPEATED)
