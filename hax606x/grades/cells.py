"""Ce que veut dire une cellule : une note, un résultat, une absence, un intitulé."""

import math
import re
from functools import lru_cache

from anyascii import anyascii

Row = dict[int, str]  # les cellules remplies d'une ligne, par position
Rows = dict[int, Row]  # les lignes, par numéro

ADMITTED = "adm|admise?|acquis|validee?|recue?"
MEANINGS = {
    "absent": "-{0,2}|ab[ijs]|absente?|#?n/a|nan|disp?|dispensee?",
    "defaulted": "def|defaillante?",
    "admitted": ADMITTED,
    "passed": "1|o|oui|vrai|true|yes|adm[cj]|adj|cmp|compensee?|v|val|reussi",
    "failed": f"0|n|no|non|faux|false|aj|ajac|nv|echec|non-?({ADMITTED})"
    "|ajournee?|refusee?",
    "NA": "na",
    "A": "a",
}
NUANCE = re.compile(
    r"\(e\)|[.*-]e\b|[.,]0*$|(?<=.)[-(]?(session[12]|parcompensation)\)?$"
)
HONOURS = re.compile(r"(?<=^admis)e?(mention)?(p|[at]?b|passable|(assez|tres)?bien)$")
NUMBER = re.compile(r"([+-]?(?:\d+|\d*[.,]\d+)(?:[eE][+-]\d\d?)?)\s*(%|/\s*\d+)?")
TYPO = re.compile(r"(?=.*\d)-?[\dOoIl]{1,3}([.,;/' ]{1,2}[\dOoIl]{1,2})?[^\w\s]?")
TITLE = re.compile(
    r"(notes? |overall |group )?(moyennes?|moy(?=\.)|medianes?|ecarts?.types?|variance"
    r"|effectif|m(in|ax)im(um|ale?)|average|bareme|ects|coef(f|ficient)?s?|totaux"
    r"|note m(in|ax)i?|taux de|nombre d\w*|poids|ponderations?|credits?)\b"
)
UNCOMPUTED = "#FORMULE!"  # une formule dont le classeur n'a pas gardé la valeur


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Forme de comparaison d'un texte : sans casse, accents, espaces ni tirets bas."""
    return "".join(anyascii(text).lower().replace("_", "").split())


@lru_cache(maxsize=4096)
def meaning(cell: str) -> str | None:
    """La clé de MEANINGS : « Admis(e) session 2 » et « Admis AB » valent « admis »."""
    word = HONOURS.sub("", NUANCE.sub("", fold(cell)))
    return next((key for key in MEANINGS if re.fullmatch(MEANINGS[key], word)), None)


@lru_cache(maxsize=4096)
def number(cell: str) -> float:
    """La valeur, ou NaN. L'arrondi rend son 10 à un 9,999999999999998 calculé."""
    found = NUMBER.fullmatch(cell)
    return round(float(found[1].replace(",", ".")), 9) if found else math.nan


def is_title(cell: str) -> bool:
    """Vrai pour ce qui commence par Moyenne, Coeff., ECTS ou un mot de ce genre."""
    return bool(TITLE.match(anyascii(cell).lower()))


def has_grade(row: Row, positions: list[int]) -> bool:
    """Vrai s'il y a là une note, même mal tapée ou en erreur (#REF!)."""
    cells = (row[j] for j in positions if j in row)
    return any(number(c) >= 0 or TYPO.fullmatch(c) or c[0] == "#" for c in cells)
