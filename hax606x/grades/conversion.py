"""Convertit les colonnes des étudiants : notes, résultats, promotions."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from hax606x.grades.cells import TYPO, UNCOMPUTED, fold, meaning, number
from hax606x.grades.history import Reading
from hax606x.grades.scales import BONUS, STATE_PASS_MARK, Scale

ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
UNCLEAR = re.compile(r"admi|admissible|att|rat|rattrapage|n?a")  # on peut les citer
YES_NO = re.compile(r"[01]([.,]0+)?|true|false|vrai|faux|oui|non")
# Que faire d'une colonne qui n'a pas de notes, puis d'une note hors du barème.
GRADE_REMEDIES = (
    "changez COLUMNS",
    "donnez le barème des colonnes de COLUMNS, comme MAX_GRADE = 100, ou [100, 20] "
    "s'il change de l'une à l'autre",
)
FINAL_REMEDIES = ("écrivez PASS_MARK = None", STATE_PASS_MARK)


@dataclass
class Column:
    """Une colonne, cases vides comprises."""

    name: str
    lines: list[int]
    cells: list[str]

    def refusal(self, cell: str, problem: str, quote: bool = False) -> ValueError:
        """Situe une cellule. `quote` dit qu'elle ne peut désigner personne."""
        message = f"« {cell} » {problem}" if quote else f"la valeur {problem}"
        if cell == UNCOMPUTED:
            message = "la formule n'a pas de valeur ; réenregistrez-la dans un tableur"
        elif ERROR.fullmatch(cell):
            message = f"« {cell} » est une erreur de formule ; corrigez-la ou videz-la"
        line = self.lines[self.cells.index(cell)]
        return ValueError(f"ligne {line}, colonne « {self.name} » : {message}")


def parse_grades(column: Column, scale: Scale, remedies: tuple[str, str]) -> Reading:
    """Les notes, sur le barème `scale` à moins qu'elles ne soient des pourcentages."""
    if_no_grade, if_off_scale = remedies
    grades = np.array([number(cell) for cell in column.cells])
    percent = 2 * sum(cell.endswith("%") for cell in column.cells) > np.sum(grades > 0)
    if percent:
        highest = scale.highest if scale.out_of >= 100 else BONUS * 100
        scale = Scale(100, highest, is_own=True)
    elif any("/" in cell and number(cell) >= 0 for cell in column.cells):
        scale = replace(scale, is_own=True)  # « 8/20 » le confirme, ou sera refusé
    out_of, highest = scale.out_of, scale.highest
    are_grades = np.sum(grades <= highest) > np.sum(grades > highest)  # pas des numéros
    for cell in dict.fromkeys(column.cells):
        if np.isnan(number(cell)):
            if meaning(cell) in ("absent", "defaulted", "NA"):
                continue
            remedy = "corrigez-la, ou supprimez la ligne si ce n'est pas un étudiant"
            problem = f"n'est pas une note ; {remedy if are_grades else if_no_grade}"
        elif number(cell) and cell.endswith("%") != percent:
            problem = "détonne ; écrivez % partout ou nulle part"
        elif "/" in cell and float(cell.partition("/")[2]) != out_of:
            problem = f"n'est pas sur {out_of:g} ; corrigez-la, ou {if_off_scale}"
        elif not 0 <= number(cell) <= highest:
            problem = (
                f"n'est pas entre 0 et {highest:g} ; corrigez-la, ou {if_off_scale}"
            )
        else:
            continue
        raise column.refusal(cell, problem, bool(are_grades and TYPO.fullmatch(cell)))
    return Reading(column.name, grades, scale)


def check_zeros(column: Column) -> None:
    """Des 0 parmi des mots, et pas un 1 : ces 0 ont pu remplacer n'importe quel mot."""
    zeros = [cell for cell in column.cells if number(cell) == 0]
    passes = {c for c in column.cells if meaning(c) in ("admitted", "passed")}
    if zeros and passes and not any(number(cell) == 1 for cell in passes):
        problem = (
            "se mêle à des mots, or LibreOffice met 0 pour toute formule de texte dans "
            "un xls ; enregistrez l'original en CSV UTF-8, ou écrivez AJ pour un échec"
        )
        raise column.refusal(zeros[0], problem, quote=True)


def parse_results(column: Column) -> np.ndarray:
    """1 (validé), 0, ou NaN (pas de résultat)."""
    values = {"admitted": 1, "passed": 1, "failed": 0, "defaulted": 0, "absent": np.nan}
    said = {cell for cell in column.cells if meaning(cell) not in ("absent", "NA")}
    if all(meaning(cell) in ("admitted", "A") for cell in said):
        values |= {"A": 1, "NA": 0}  # face à « admis », NA dit « non admis »
    elif all(YES_NO.fullmatch(fold(cell)) for cell in said):
        values["NA"] = np.nan
    for cell in dict.fromkeys(column.cells):
        if meaning(cell) not in values:
            problem = "n'est pas un résultat connu ; écrivez 1/0, oui/non ou ADM/AJ"
            if number(cell) >= 0:
                problem += " ou, pour une note finale, son seuil, comme PASS_MARK = 10"
            elif not cell.isascii():
                problem += " ou, si elle est juste, enregistrez en CSV UTF-8"
            raise column.refusal(cell, problem, bool(UNCLEAR.fullmatch(fold(cell))))
    check_zeros(column)
    return np.array([values[str(meaning(cell))] for cell in column.cells], dtype=float)


def parse_cohorts(column: Column) -> np.ndarray:
    """Les promotions, chacune sous la première graphie rencontrée."""
    spellings: dict[str, str] = {}
    for cell in dict.fromkeys(column.cells):
        if not fold(cell) or ERROR.fullmatch(cell):
            raise column.refusal(cell, "manque ; écrivez-la, ou bien COHORT = None")
        spellings.setdefault(fold(cell), cell)
    if len(spellings) > max(2, len(column.cells) / 2):  # sans doute des noms
        raise ValueError("COHORT a trop de valeurs : changez-le, ou COHORT = None")
    return np.array([spellings[fold(cell)] for cell in column.cells])


def check_one_scale(column: Column, years: list[str]) -> None:
    """Refuse une promotion qui reste sous 24 quand une autre est surtout au-dessus."""
    above = defaultdict(list)
    for cell, year in zip(column.cells, years):
        if year and number(cell) >= 0 and not cell.endswith("%"):
            above[year].append(number(cell) > 20 * BONUS)
    low = [year for year in above if not any(above[year])]
    high = [year for year in above if np.mean(above[year]) > 0.5]
    if low and high:
        a, b = sorted(column.lines[years.index(year)] for year in (low[0], high[0]))
        raise ValueError(
            f"colonne « {column.name} » : les promotions des lignes {a} et {b} ne "
            "semblent pas avoir le même barème ; ramenez tout sur 20"
        )


def check_final(
    column: Column, y: np.ndarray, is_graded: np.ndarray, years: list[str]
) -> None:
    """Refuse un résultat souvent vide : une seconde session omet les meilleurs."""
    finished = set(compress(years, ~np.isnan(y)))  # l'année en cours n'en a aucun
    expected = is_graded & np.isin(years, list(finished))
    gaps = list(compress(column.lines, expected & np.isnan(y)))
    if len(gaps) > expected.sum() / 5:
        raise ValueError(
            f"« {column.name} » manque sur {len(gaps)} lignes, dont la ligne "
            f"{gaps[0]}. Recopiez-y le résultat définitif de chacun, même obtenu dès "
            "la première session ; ne supprimez que les étudiants qui n'en ont aucun."
        )


def check_edges(lines: list[int], readings: list[Reading]) -> None:
    """Refuse une première ou une dernière ligne égale aux moyennes ou au barème."""
    marks = np.column_stack([reading.grades for reading in readings])
    scales = [reading.scale.out_of for reading in readings]
    if np.sum(~np.isnan(marks).any(axis=1)) > 2:
        for i in (0, -1):
            gaps = np.abs([np.nanmean(marks, axis=0), scales] - marks[i])
            if (gaps < 0.0501).all(axis=1).any():  # arrondies au dixième
                raise ValueError(
                    f"ligne {lines[i]} : elle égale les moyennes ou le barème. "
                    "Supprimez une synthèse ; mettez un étudiant au milieu du tableau."
                )
