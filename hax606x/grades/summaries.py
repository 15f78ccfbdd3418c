"""Distingue les étudiants des lignes de synthèse : moyennes, barème, coefficients.

1. Un résultat valide, un numéro ou deux noms font un étudiant.
2. Un intitulé à la place du nom fait une synthèse.
3. Au bord d'un groupe, une ligne sans nom ou nommée Max en est une, si le calcul le confirme.
4. Une ligne restée au bord est douteuse s'il lui manque une case ou si elle égale une statistique.
"""

from collections.abc import Iterator
from itertools import groupby, product, takewhile

import numpy as np

from hax606x.grades.cells import HOMONYMS, RESULTS, TITLE, Row, code, fold, is_grade, number, phrase

STUDENT, PLAIN, HOMONYM, NAMELESS, DOUBTFUL, SUMMARY = range(6)  # ce que paraît une ligne
ANY = "mean median min max count sum spread scale weights"
Label = tuple[int, str]  # ce que paraît une ligne, et les statistiques qui l'écarteraient


def holes(cells: list[str]) -> int:
    """Combien de cases sont vides entre la première et la dernière remplies."""
    return "".join("x" if cell else " " for cell in cells).strip().count(" ")


def holds_names(cells: list[str], is_first: bool) -> bool:
    """Vrai pour une colonne de noms, de numéros ou de rangs : remplie, variée, et sans notes."""
    filled, distinct = len(cells) - cells.count(""), set(cells) - {""}
    varied = len(distinct) > min(len(cells) / 2, 15)  # plus qu'un groupe ou une mention
    ranks = is_first and len(distinct) == filled and all(map(str.isdigit, distinct))
    grades = not ranks and 2 * sum(map(is_grade, distinct)) > len(distinct)
    return varied and not grades and filled > max(len(cells) / 2, 4 * holes(cells))


def read_labels(columns: dict[int, list[str]], cohort: int, results: list[str]) -> Iterator[Label]:
    """Règles 1 et 2, d'après les colonnes qui entourent les notes."""
    phrases = {cell: phrase(cell) for cell in set().union(*columns.values())}
    titles = {cell for cell, text in phrases.items() if TITLE.match(text)}
    words = titles | {cell for cell, text in phrases.items() if text in HOMONYMS}
    marked = {i for cells in columns.values() for i, cell in enumerate(cells) if cell in words}
    usual = {j: [c for i, c in enumerate(columns[j]) if i not in marked] for j in columns}
    names = [j for j in columns if j != cohort and holds_names(usual[j], j == 0)]
    numbers = [j for j in names if 2 * sum(map(str.isdigit, usual[j])) > len(usual[j])]
    required = {j for j in columns if j == cohort or (j in names and not holes(usual[j]))}
    bare = {cell for cell in words if phrases[cell] in HOMONYMS or TITLE.fullmatch(phrases[cell])}
    remarks = {j for j in columns if set(columns[j]) - bare - {""}} - {cohort, *names}
    for i, result in enumerate(results):
        row = {j: cells[i] for j, cells in columns.items() if cells[i]}
        own = [j for j in names if j in row and row[j] not in titles]
        own = [j for j in own if j not in numbers or row[j].isdigit()]
        texts = {j: phrases[row[j]] for j in own or row if row[j] in words}
        loose = [j for j in texts if j in remarks and texts[j] == "moyenne"]  # une appréciation ?
        titled = any(TITLE.fullmatch(texts[j]) for j in texts if j not in loose)
        announced = " ".join(HOMONYMS.get(text, "") for text in texts.values()).strip()
        if len(own) > 1 or (own and row[own[0]].isdigit()):
            yield STUDENT, ""
        elif titled or any(row[j] in titles and j in (cohort, *names) for j in texts):
            yield SUMMARY if titled and not result else DOUBTFUL, ANY
        elif result:  # sauf le Min ou le Max d'une colonne de 0 et de 1
            yield (HOMONYM, announced) if announced and result.isdigit() else (STUDENT, "")
        elif names and not own:
            yield NAMELESS, ANY
        elif not required <= row.keys():
            yield DOUBTFUL, announced if own else ANY
        else:
            yield HOMONYM if announced and not loose else PLAIN, announced


def equalled(row: np.ndarray, students: np.ndarray) -> set[str]:
    """Ce que la ligne égale dans toutes ses cases remplies, à l'arrondi près."""
    found: list[set[str]] = []
    for value, column in zip(row, students.T):
        grades = column[~np.isnan(column)]
        if len(grades) > 1 and not np.isnan(value) and all(found):
            statistics = [
                ("min", grades.min()), ("max", grades.max()), ("count", len(grades)),
                ("mean", grades.mean()), ("median", np.median(grades)), ("sum", grades.sum()),
                ("spread", grades.std()), ("spread", grades.std(ddof=1)),
                ("scale", 20 if grades.mean() < 20 else 100),
            ]  # fmt: skip
            tolerance = 0.0501 if round(value, 1) == value else 0.00501
            found.append({name for name, x in statistics if abs(value - x) < tolerance})
    equal = set.intersection(*found) if found else set()
    # Des coefficients : leur somme est la note finale, qui pour les étudiants est une moyenne.
    adds_up = abs(row[:-1].sum() - row[-1]) < 1e-6 and row[-1] > row[:-1].max()
    if adds_up and not (students[:, -1] > students[:, :-1].max(axis=1)).any():
        equal.add("weights")
    complete = students[~np.isnan(students).any(axis=1)]  # le calcul a pu écarter les absents
    return equal | equalled(row, complete) if len(complete) < len(students) else equal


def peel(labels: list[Label], cohorts: list[str], values: np.ndarray) -> Iterator[int]:
    """Règle 3, par série, par promotion, puis en tout. Efface de `values` chaque synthèse."""
    kinds = np.array([kind for kind, _ in labels])
    plain = np.flatnonzero([not suspected for _, suspected in labels])
    starts = np.isin(np.arange(len(labels)) - 1, list({cohorts[i]: i for i in plain}.values()))
    for cuts in (starts | (kinds >= HOMONYM), starts | (kinds == SUMMARY), starts, 0 * starts):
        for group in np.split(plain, 1 + np.flatnonzero(np.diff(cuts.cumsum()[plain]))):
            first, end = group[0], group[-1] + 1
            above = list(takewhile(lambda i: labels[i][1], range(first)[::-1][:20]))
            below = list(takewhile(lambda i: labels[i][1], range(end, len(labels))[:20]))
            # À chaque bord, les trois suspects les plus proches peuvent être des étudiants.
            for top, bottom in product(range(len(above) + 1)[:4], range(len(below) + 1)[:4]):
                for i in above[top:] + below[bottom:]:
                    equal = equalled(values[i], values[first - top : end + bottom])
                    if equal.intersection(labels[i][1].split()):
                        values[i] = np.nan
                        yield i


def doubts(rows: list[int], labels: list[Label], values: np.ndarray) -> list[int]:
    """Règle 4, au début de `rows`, où jusqu'à cinq synthèses peuvent se suivre."""
    present = (i for i in rows if not np.isnan(values[i]).any())
    found = list(takewhile(lambda i: labels[i][0] >= NAMELESS, present))
    edge = list(takewhile(lambda i: labels[i][0] != STUDENT, rows[:-2][:5]))
    grades = values[rows]
    for depth in range(1, len(edge) + 1):  # des zéros ex æquo ne font pas douter, 20;20;20 si
        if all(equalled(row, grades[depth:]) for row in grades[:depth]):
            found += [i for i in edge[:depth] if len(set(values[i])) > 1 or min(values[i]) >= 20]
    return found


def find_summaries(
    rows: list[Row], marks: list[int], cohort: int, has_results: bool
) -> tuple[set[int], list[int]]:
    """Les numéros des lignes de synthèse, puis ceux des lignes douteuses.

    `marks` donne la position des notes puis du résultat, et `cohort` celle des promotions, ou -1.
    """
    columns = {j: [cells[j] for _, cells in rows] for j in range(len(rows[0][1]))}
    values = np.column_stack([list(map(number, columns[j])) for j in marks])
    results = [w if has_results and w in RESULTS else "" for w in map(code, columns[marks[-1]])]
    cohorts = list(map(fold, columns.get(cohort, [""] * len(rows))))
    labels = list(read_labels({j: columns[j] for j in columns if j not in marks}, cohort, results))
    summaries = {i for i, (kind, _) in enumerate(labels) if kind == SUMMARY}
    values[list(summaries)] = np.nan
    if not all(suspected for _, suspected in labels):
        summaries.update(peel(labels, cohorts, values))
    left = [i for i in range(len(rows)) if i not in summaries]
    doubtful = [i for i in left if labels[i][0] == DOUBTFUL]
    by_cohort = groupby(sorted(left, key=cohorts.__getitem__), key=cohorts.__getitem__)
    for group in [] if has_results else [left, *(list(group) for _, group in by_cohort)]:
        doubtful += doubts(group, labels, values) + doubts(group[::-1], labels, values)
    return {rows[i][0] for i in summaries}, [rows[i][0] for i in doubtful]
