"""Une seule règle : un étudiant est une ligne qui a une identité à elle."""

import re
from collections import defaultdict

from hax606x.grades.cells import Row, Rows, fold, has_grade, is_title, meaning
from hax606x.grades.identity import CODE, Identity, form
from hax606x.grades.repeats import check_repeats
from hax606x.grades.table import Table

SURNAME_OR_TITLE = re.compile(
    r"(m(in|ax)i?|moy|total|somme|nombre|sur|me(di)?an)"
    r"\W*(dela|du)?(classe|promo\w*|groupe|generale?)?"
)
STUDENT, SUMMARY = "étudiant", "ligne de synthèse"


def has_form(cell: str, usual: str | None, has_result: bool) -> bool:
    """Tout code passe ; avec un résultat, un simple nom parmi des « Élève 12 »."""
    if usual is None or form(cell) == usual or CODE.search(cell):
        return True
    return has_result and form(cell) == "a" and "a" in usual


def judge(labels: Row, identity: Identity, has_result: bool) -> str:
    """STUDENT, SUMMARY ou la raison de douter, d'après les cellules hors notes."""
    titles = {j for j in labels if is_title(labels[j])}
    years = [identity.year] if identity.year >= 0 else []
    places = identity.columns or years  # sans identité, l'année en tient lieu
    own = {j: labels[j] for j in places if j in labels and j not in titles}
    if places and not own:
        return SUMMARY if titles else "des notes sans identité, ou sans année"
    if titles & {*places, *years}:
        return "un intitulé de synthèse à côté d'un nom"
    if titles and not identity.columns:
        return "un intitulé de synthèse (si c'est une remarque, effacez-la)"
    names = [fold(cell) for cell in (own or labels).values()]
    if names and all(map(SURNAME_OR_TITLE.fullmatch, names)):
        return "un mot comme Min, Max ou Total pour seul nom"
    usual = [j for j in own if has_form(own[j], identity.forms.get(j), has_result)]
    if len(usual) < min(1 if has_result else 2, len(own)):
        return "une identité ou une année d'une autre forme que les autres"
    if len(own) == 1 < len(places) and not has_result:
        return "une identité incomplète"
    return STUDENT


def find_students(
    table: Table, identity: Identity, has_results: bool
) -> tuple[Rows, dict[int, str]]:
    """Les lignes des étudiants, puis le motif de chaque ligne écartée."""
    students, left_out, doubts = {}, {}, defaultdict(list)
    marks = {*table.grades, table.outcome}
    for line, row in table.rows.items():
        labels = {j: row[j] for j in row if j not in marks}
        is_result = meaning(row.get(table.outcome, "")) not in (None, "absent")
        verdict = judge(labels, identity, has_results and is_result)
        is_named = verdict == STUDENT and identity.columns and labels != row
        if verdict == SUMMARY:
            left_out[line] = SUMMARY
        elif not is_named and not has_grade(row, table.grades):
            left_out[line] = "ligne sans note"
        elif verdict == STUDENT:
            students[line] = row
        else:
            doubts[verdict].append(line)
    for reason, lines in doubts.items():
        remedy = "Supprimez une synthèse ; écrivez un étudiant comme les autres."
        raise identity.refusal(lines, f"{reason}. {remedy}")
    check_repeats(students, table.cohort, identity)
    return students, left_out
