"""Ce que veut dire une cellule : une note, un résultat, une absence, un intitulé."""

import math
import re
from difflib import get_close_matches
from functools import lru_cache

from anyascii import anyascii

Row = tuple[int, list[str]]  # numéro de ligne, cellules

# Tous ces mots sont sous la forme que donne `code`.
ABSENT = {"", "-", "--", "abi", "abj", "abs", "absent", "absente", "n/a", "#n/a", "nan"}
DEFAULTED = {"def", "defaillant", "defaillante"}
EXEMPTED = {"dis", "disp", "dispense", "dispensee"}
NO_GRADE = ABSENT | DEFAULTED | EXEMPTED | {"na"}
ADMITTED = {"adm", "admis", "admise", "acquis", "valide", "validee", "recu", "recue"}
PASSED = ADMITTED | {"1", "oui", "o", "vrai", "true", "yes", "admc", "admj", "val", "reussi"}
FAILED = {
    "0", "non", "n", "faux", "false", "no", "aj", "ajac", "ajourne", "ajournee",
    *DEFAULTED, "echec", "refuse", "refusee",
    *(prefix + word for prefix in ("non", "non-") for word in ADMITTED),
}  # fmt: skip
RESULTS = PASSED | FAILED | {"a", "na"}

# Un intitulé n'est le nom de personne, mais avec une suite ce peut être une remarque.
TITLE = re.compile(
    r"(notes? |overall |group )?"
    r"(moyennes?( generale| de (la )?classe)?|moy(?=\.)(. classe)?|medianes?|ecarts?.types?"
    r"|variance|effectif|m(in|ax)im(um|ale?)|average|bareme|ects|coef(f|ficient)?s?"
    r"|note m(in|ax)i?|taux de .*|nombre d.*|totaux)\b[^a-z]*"
)
# Ce sont aussi des noms ou des remarques : ils ne comptent qu'avec leur statistique.
HOMONYMS = {
    "max": "max scale", "maxi": "max scale", "min": "min", "mini": "min",
    "moy": "mean", "moyenne": "mean", "mean": "mean", "median": "median",
    "total": "sum scale", "somme": "sum", "nombre": "count", "sur": "scale",
}  # fmt: skip

NUMBER = re.compile(r"([+-]?(?:\d+|\d*[.,]\d+)(?:[eE][+-]\d\d?)?)\s*(?:%|/\s*20)?")
NUANCE = re.compile(r"\(e\)|[.*-]e\b|[.,]0+$|(?<=[a-z)])[-(]?(session[12]|parcompensation)\)?$")
MISTYPED_GRADE = re.compile(r"(?=.*\d)-?[\dOoIl]{1,3}([.,;/' ]{1,2}[\dOoIl]{1,2})?[^\w\s]?")
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
UNCOMPUTED = "\0formule"  # tient la place d'une formule dont le classeur n'a pas gardé la valeur


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Forme de comparaison d'un texte : sans casse, accents, espaces ni tirets bas."""
    return re.sub(r"[\s_]", "", anyascii(text)).lower()


@lru_cache(maxsize=4096)
def code(cell: str) -> str:
    """Le mot d'un résultat, sans ce qui le nuance : « Admis(e) session 2 » donne « admis »."""
    return NUANCE.sub("", fold(cell))


@lru_cache(maxsize=4096)
def number(cell: str) -> float:
    """La valeur d'une cellule, ou NaN. L'arrondi rend son 10 à un 9,999999999999998 calculé."""
    found = NUMBER.fullmatch(cell)
    return round(float(found[1].replace(",", ".")), 9) if found else math.nan


def phrase(cell: str) -> str:
    """La forme sous laquelle on compare une cellule à TITLE et à HOMONYMS."""
    return anyascii(cell).lower().rstrip(" .:")


def is_grade(cell: str) -> bool:
    """Vrai pour ce que l'on trouve dans une colonne de notes."""
    return number(cell) <= 100 or cell.lower() in NO_GRADE


def is_broken(cell: str) -> bool:
    """Vrai pour une formule en erreur, ou sans valeur."""
    return cell in (UNCOMPUTED, "#N/A") or bool(SPREADSHEET_ERROR.fullmatch(cell))


def refusal(line: int, column: str, cell: str, problem: str) -> ValueError:
    """Situe une cellule douteuse, et ne la cite que si elle ne peut désigner personne."""
    shown = "la valeur"
    if cell == UNCOMPUTED:
        shown, problem = "la formule", "n'a pas de valeur : enregistrez le fichier dans un tableur"
    elif is_broken(cell):
        shown, problem = f"« {cell} »", "est une erreur de formule : corrigez ou videz la cellule"
    elif MISTYPED_GRADE.fullmatch(cell) or get_close_matches(code(cell), RESULTS, cutoff=0.88):
        shown = f"« {cell} »"
    return ValueError(f"ligne {line}, colonne « {column} » : {shown} {problem}")
