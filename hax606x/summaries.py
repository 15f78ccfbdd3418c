"""Distingue les étudiants des lignes de synthèse : moyennes, barème, coefficients.

Il faut deux indices pour écarter une ligne : un intitulé, une case qui manque, une statistique.
Avec un seul, au bord du tableau ou d'une promotion, la ligne est douteuse.
"""

from itertools import groupby

import numpy as np

from hax606x.aggregates import aggregates
from hax606x.cells import RESULTS, Row, code, fold, number
from hax606x.labels import Label, read_labels

STUDENT, DOUBTFUL, SUMMARY = range(3)
COMPUTED = {"mean", "spread", "sum"}  # un étudiant ne les égale que par grand hasard


def at_edges(suspects: list[bool], labels: list[Label], cohorts: list[str]) -> set[int]:
    """Les suspects qui touchent un bout du tableau, une autre promotion ou un intitulé."""
    edges = set()
    for suspect, group in groupby(range(len(suspects)), key=suspects.__getitem__):
        run = list(group)
        before, after = run[0] - 1, run[-1] + 1
        inside = before >= 0 and after < len(suspects) and cohorts[before] == cohorts[after]
        if suspect and (not inside or any(labels[i].titled or labels[i].displaced for i in run)):
            edges.update(run)
    return edges


def weight_of(equals: set[str], values: np.ndarray, label: Label) -> int:
    """Combien d'indices vaut une égalité : d'autant moins que le hasard l'explique mieux."""
    if not equals:
        return 0
    distinct = set(values[~np.isnan(values)].tolist())
    hundredths = [value for value in distinct if round(20 * value, 6) % 1]  # 10,63 mais pas 10,25
    if equals.intersection(label.announces) or (equals & COMPUTED and len(hundredths) >= 2):
        return 2
    if equals & {"scale", "weights"} or (not label.names and (label.apart or "mean" in equals)):
        return 1
    return int(len(distinct) >= (2 if equals & COMPUTED else 3))  # pas des zéros ex æquo


def verdict(label: Label, equals: set[str], values: np.ndarray, edge: bool, result: str) -> int:
    """Le sort d'une ligne. `result` est son résultat, s'il est valide."""
    if result:  # c'est un étudiant, sauf si la formule du résultat a été tirée une ligne trop bas
        nameless = label.displaced and label.titled
        if (nameless and equals) or (result.isdigit() and equals.intersection(label.announces)):
            return SUMMARY
        return DOUBTFUL if nameless or (label.displaced and equals) else STUDENT
    weight = weight_of(equals, values, label)
    clues = label.titled + (label.lacking or label.displaced) + weight
    if label.names and weight < 2:  # un nom ne s'écarte pas sur de simples coïncidences
        clues = min(clues, 1)
    if clues >= 2:
        return SUMMARY
    return DOUBTFUL if clues and edge else STUDENT


def find_summaries(
    rows: list[Row], marks: list[int], cohort: int, has_results: bool
) -> tuple[set[int], list[int]]:
    """Les numéros des lignes de synthèse, puis ceux des lignes douteuses.

    `marks` donne la position des notes puis du résultat, et `cohort` celle des promotions, ou -1.
    """
    labels = read_labels(rows, set(marks), cohort)
    cohorts = [fold(cells[cohort]) if cohort >= 0 else "" for _, cells in rows]
    values = np.array([[number(cells[j]) for j in marks] for _, cells in rows])
    codes = [code(cells[marks[-1]]) for _, cells in rows]
    results = [word if has_results and word in RESULTS else "" for word in codes]
    sure = [
        label.names >= 2 or bool(result) and not (label.apart or label.announces)
        for label, result in zip(labels, results)
    ]
    equals = aggregates(values, labels, cohorts, sure)
    if confirmed := [i for i in equals if equals[i].intersection(labels[i].announces)]:
        for i in confirmed:  # sinon, le meilleur étudiant semblerait résumer la ligne Max
            labels[i].lacking = True
        equals = aggregates(values, labels, cohorts, sure)
    suspects = [not sure[i] and bool(x.apart or equals.get(i)) for i, x in enumerate(labels)]
    edges = at_edges(suspects, labels, cohorts)
    verdicts = {
        line: verdict(labels[i], equals[i], values[i], i in edges, results[i])
        for i, (line, _) in enumerate(rows)
        if suspects[i]
    }
    summaries = {line for line, kind in verdicts.items() if kind == SUMMARY}
    return summaries, [line for line, kind in verdicts.items() if kind == DOUBTFUL]
