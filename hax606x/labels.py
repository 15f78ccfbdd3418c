"""Lit ce qui entoure les notes d'une ligne : un nom, un numéro, une remarque ou un intitulé."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from anyascii import anyascii

from hax606x.cells import NO_GRADE, Row, code, fold

# Un intitulé n'est le nom de personne, mais avec une suite ce peut être une remarque.
TITLE = re.compile(
    r"(notes? |overall |group )?"
    r"(moyennes?( generale| de (la )?classe)?|moy(?=\.)(. classe)?|medianes?|ecarts?.types?"
    r"|variance|effectif|m(in|ax)im(um|ale?)|average|bareme|ects|coef(f|ficient)?s?"
    r"|note m(in|ax)i?|taux de .*|nombre d.*|totaux)\b(?P<rest>.*)"
)
# Ce sont aussi des noms ou des remarques : ils ne comptent qu'avec leur statistique.
HOMONYMS = {
    "max": "max scale", "maxi": "max scale", "min": "min", "mini": "min", "sur": "scale",
    "moy": "mean", "moyenne": "mean", "mean": "mean", "median": "median",
    "total": "sum scale", "somme": "sum", "nombre": "count",
}  # fmt: skip
GRADE = re.compile(r"(\d\d?|\d*[.,]\d+)( ?%|/20)?")
Texts = dict[int, str]  # les cellules d'une ligne qui ne sont pas des notes, par colonne


@dataclass(slots=True)
class Label:
    """Ce qu'une ligne a, ou n'a pas, d'un étudiant."""

    names: int  # 1 par nom ou prénom, 2 pour un numéro
    titled: bool  # un intitulé sans suite, et pas de nom
    displaced: bool  # un intitulé à la place du nom
    lacking: bool  # rien là où les étudiants ont quelque chose
    announces: list[str]  # les statistiques que promet un homonyme

    @property
    def apart(self) -> bool:
        """Vrai si la ligne ne ressemble pas aux autres."""
        return self.titled or self.displaced or self.lacking


@lru_cache(maxsize=4096)
def after_title(cell: str) -> str | None:
    """Les lettres qui suivent l'intitulé d'une cellule, ou None si elle n'en a pas."""
    found = TITLE.match(anyascii(cell).lower())
    return re.sub("[^a-z]", "", found["rest"]) if found else None


def texts_of(cells: list[str], marks: set[int], cohort: int) -> Texts:
    """Écarte les notes des autres matières ; en première colonne, un nombre est un numéro."""
    return {
        j: cell
        for j, cell in enumerate(cells)
        if cell and j not in marks
        if j in (0, cohort) or not (GRADE.fullmatch(cell) or code(cell) in NO_GRADE)
    }


def has_hole(j: int, rows: list[Texts], cohort: int) -> bool:
    """Vrai si la colonne est vide entre deux lignes d'une même promotion qui la remplissent."""
    filled: dict[str | None, list[str]] = defaultdict(list)
    for texts in rows:
        filled[texts.get(cohort)].append("x" if j in texts else " ")
    return any(" " in "".join(marks).strip() for marks in filled.values())


def identity_columns(rows: list[Texts], cohort: int) -> tuple[set[int], set[int], set[int]]:
    """Les colonnes qui distinguent les étudiants ; celles de numéros ; celles que tous ont."""
    columns = defaultdict(list)
    for texts in rows:
        for j, cell in texts.items():
            columns[j].append(cell)
    personal, numeric, required = set(), set(), {cohort} - {-1}
    for j, cells in columns.items():
        varied = len(set(cells)) > min(len(rows) / 2, 15)  # plus qu'un groupe ou une mention
        if j == cohort or not varied or len(cells) <= len(rows) / 2:
            continue
        if not has_hole(j, rows, cohort):
            required.add(j)
        if j in required or len(cells) > 0.8 * len(rows):
            personal.add(j)
        if sum(map(str.isdigit, cells)) > len(cells) / 2:
            numeric.add(j)
    return personal, numeric, required


def read_labels(rows: list[Row], marks: set[int], cohort: int) -> list[Label]:
    """Compare chaque ligne aux autres, hors des colonnes `marks` (les notes et le résultat).

    `cohort` est la position de la colonne des promotions, ou -1.
    """
    table = [texts_of(cells, marks, cohort) for _, cells in rows]
    untitled = [texts for texts in table if all(after_title(c) is None for c in texts.values())]
    personal, numeric, required = identity_columns(untitled, cohort)
    remarks = {j for texts in table for j in texts if after_title(texts[j]) != ""}
    remarks -= {cohort, *personal}
    labels = []
    for texts in table:
        titles = [j for j in texts if after_title(texts[j]) is not None]
        titles = [j for j in titles if j not in remarks or fold(texts[j]) != "moyenne"]
        own = [j for j in texts if j in personal and j not in titles]
        names = sum(2 * texts[j].isdigit() if j in numeric else 1 for j in own)
        words = (fold(cell).rstrip(".:") for cell in texts.values() if names < 2)
        labels.append(
            Label(
                names=names,
                titled=not names and any(after_title(texts[j]) == "" for j in titles),
                displaced=not names and any(j in personal or j == cohort for j in titles),
                lacking=not required <= texts.keys() or bool(personal and not names),
                announces=[name for word in words for name in HOMONYMS.get(word, "").split()],
            )
        )
    return labels
