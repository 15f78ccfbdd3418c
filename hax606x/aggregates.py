"""Reconnaît par le calcul une ligne qui résume les notes d'un groupe d'étudiants."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product, takewhile

import numpy as np

from hax606x.labels import Label

MAX_STACKED = 5  # lignes de synthèse à la suite, que rien d'autre ne signale
SCALES = (20, 100)


def statistics(students: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Ce qu'un tableur calculerait sous chaque colonne, sans puis avec les lignes incomplètes."""
    complete = students[~np.isnan(students).any(axis=1)]
    for rows in [complete] if len(complete) == len(students) else [complete, students]:
        yield "mean", np.nanmean(rows, axis=0)
        yield "median", np.array([np.nanmedian(column) for column in rows.T])
        yield "min", np.nanmin(rows, axis=0)
        yield "max", np.nanmax(rows, axis=0)
        yield "count", np.sum(~np.isnan(rows), axis=0)
        yield "sum", np.nansum(rows, axis=0)
        yield "spread", np.nanstd(rows, axis=0)
        yield "spread", np.nanstd(rows, axis=0, ddof=1)


def are_weights(rows: np.ndarray, students: np.ndarray) -> np.ndarray:
    """Des coefficients : leur somme tient lieu de note finale, contrairement aux étudiants."""
    both = np.vstack([rows, students])
    adds_up = np.isclose(both[:, :-1].sum(axis=1), both[:, -1])
    lead = both[:, -1] - both[:, :-1].max(axis=1)  # de la note finale sur la meilleure note
    n = len(rows)
    return adds_up[:n] & (adds_up[n:].mean() < 0.5) & (lead[:n] > max(np.nanmax(lead[n:]), 0))


def compare(rows: np.ndarray, students: np.ndarray) -> list[set[str]]:
    """Pour chaque ligne, ce qu'elle égale dans toutes ses cases remplies, à l'arrondi près."""
    if np.isnan(students[:, -1]).all():  # des résultats en toutes lettres
        rows, students = rows[:, :-1], students[:, :-1]
    if np.sum(~np.isnan(students).any(axis=1)) < 2:
        return [set() for _ in rows]
    empty = np.isnan(rows)
    tolerance = np.where(np.isclose(rows, rows.round(1)), 0.0501, 0.00501)
    tests = [(name, abs(rows - value) < tolerance) for name, value in statistics(students)]
    tests.append(("scale", np.isin(rows, SCALES) & (rows > np.nanmean(students, axis=0))))
    equal = [(name, (test | empty).all(axis=1) & ~empty.all(axis=1)) for name, test in tests]
    if rows.shape[1] > 2:
        equal.append(("weights", are_weights(rows, students)))
    return [{name for name, test in equal if test[i]} for i in range(len(rows))]


def groups(labels: list[Label], cohorts: list[str]) -> set[range]:
    """Ce qu'une ligne peut résumer : le tableau, une promotion, ou la série qu'elle interrompt."""
    plain = [i for i, label in enumerate(labels) if not (label.apart or label.announces)]
    last = {cohorts[i]: i for i in plain}
    cohort_ends, series_ends = [-1], [-1]
    for k, (i, following) in enumerate(pairwise([*plain, len(labels)])):
        if last[cohorts[i]] == i:
            cohort_ends.append(k)
        if last[cohorts[i]] == i or any(x.apart or x.names for x in labels[i + 1 : following]):
            series_ends.append(k)
    bounds = [-1, *plain, len(labels)]  # un groupe s'étend jusqu'aux lignes ordinaires voisines
    spans = [*pairwise(cohort_ends), *pairwise(series_ends)]
    return {range(len(labels)), *(range(bounds[a + 1] + 1, bounds[b + 2]) for a, b in spans)}


def depths(rows: list[int], labels: list[Label], sure: list[bool]) -> range:
    """Combien de lignes peuvent être des synthèses, au début de `rows`."""
    open_rows = list(takewhile(lambda i: not sure[i], rows[: 2 * MAX_STACKED]))
    homonyms = sum(bool(labels[i].announces) for i in open_rows)
    return range(1 + min(len(open_rows), MAX_STACKED + homonyms))


def aggregates(
    values: np.ndarray, labels: list[Label], cohorts: list[str], sure: list[bool]
) -> dict[int, set[str]]:
    """Les statistiques qu'égale chaque ligne à part, ou au bord d'un groupe.

    On retire quelques lignes aux deux bouts du groupe : si chacune résume le reste, ou porte
    un homonyme, l'hypothèse tient. Une ligne `sure` d'être un étudiant n'est jamais retirée.
    """
    found: dict[int, set[str]] = defaultdict(set)
    for group in groups(labels, cohorts):
        apart = [i for i in group if labels[i].apart]
        body = [i for i in group if not labels[i].apart]
        students = values[body]
        for top, bottom in product(depths(body, labels, sure), depths(body[::-1], labels, sure)):
            end = len(body) - bottom
            peeled = body[:top] + body[end:]
            if end - top < 2 or not (tested := peeled + apart):
                continue
            equal = compare(values[tested], students[top:end])
            if all(names or labels[i].announces for i, names in zip(peeled, equal)):
                for i, names in zip(tested, equal):
                    found[i] |= names
    return found
