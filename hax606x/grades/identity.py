"""Trouve les colonnes d'identité : remplies presque partout, de valeurs variées."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import mode

from hax606x.grades.cells import has_grade, is_title, number
from hax606x.grades.table import Table

CODE = re.compile(
    r"@|(?<!\d)\d{6,9}(?!\d)"  # une adresse, un numéro d'étudiant
    r"|\b(?!\d{11})\d[\dA-Za-z]{9} ?[\dA-Za-z]\b"  # un INE, ancien ou récent
)
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)|^\d\d[-/]\d\d$")
DECIMAL_OR_DATE = re.compile(r"\d+[.,]\d+( ?%)?$|\d+[-/.]\d+[-/.]\d+|\d+:\d\d")
DIGITS, WORDS = re.compile(r"\d+"), re.compile(r"[^\W\d]+(\W+[^\W\d]+)*")


@dataclass
class Identity:
    """Les positions où les étudiants ont leur année et leur identité (-1 : aucune)."""

    year: int
    columns: list[int] = field(default_factory=list)
    code: int = -1  # celle qui suffit à reconnaître un étudiant
    forms: dict[int, str] = field(default_factory=dict)  # leur allure habituelle

    def refusal(self, lines: list[int], problem: str) -> ValueError:
        """Situe des lignes, et les colonnes de l'identité, sans rien en citer."""
        *firsts, last = map(str, lines[:10])
        place = f"lignes {', '.join(firsts)} et {last}" if firsts else f"ligne {last}"
        if read := ", ".join(str(j + 1) for j in self.columns):
            problem += f"\nColonnes lues comme une identité : n° {read}. "
            problem += "Supprimez celle qui n'en serait pas une."
        return ValueError(f"{place} : {problem}")


def form(cell: str) -> str:
    """L'allure d'une cellule : « a » pour tout nom, « a9 » pour Q1, « 9 » pour 2021."""
    if "@" in cell:
        return "@"
    if not DIGITS.search(cell):
        return "a"
    return " ".join(DIGITS.sub("9", WORDS.sub("a", cell)).split())


def mostly(answers: list) -> bool:
    return 2 * sum(map(bool, answers)) > len(answers)


def is_varied(cells: list[str], n_rows: int) -> bool:
    """Plus de valeurs qu'un groupe ou une année ; des prénoms y suffisent."""
    return len(set(cells)) >= max(3, min(n_rows / 2, 2 * n_rows**0.5))


def other_columns(table: Table) -> tuple[dict[int, list[str]], int]:
    """Les cellules hors notes des lignes ordinaires, et le nombre de ces lignes."""
    # Une formule tirée trop loin donne des lignes identiques : elles comptent pour une.
    distinct = {tuple(row.values()): row for row in table.rows.values()}
    columns, n_rows = defaultdict(list), 0
    for row in distinct.values():
        if has_grade(row, table.grades) and not is_title(row[min(row)]):
            n_rows += 1
            for j in row.keys() - {*table.grades, table.outcome}:
                columns[j].append(row[j])
    return columns, n_rows


def find_identity(table: Table) -> Identity:
    """Une autre note, un rang, une date ou une remarque ne désignent personne."""
    columns, n = other_columns(table)
    found = Identity(year=table.cohort)
    for j, cells in sorted(columns.items()):
        if len(cells) < (0.8 if found.columns else 0.5) * n:
            continue
        sample = cells[:: 1 + len(cells) // 500]
        forms = [form(cell) for cell in sample]
        if forms.count(mode(forms)) >= 2 / 3 * len(forms):
            found.forms[j] = mode(forms)
        if j == table.cohort or not is_varied(cells, n):
            if found.year < 0 and mostly([YEAR.search(cell) for cell in sample]):
                found.year = j
            continue
        small = max(100, n)
        is_measure = [DECIMAL_OR_DATE.match(c) or number(c) <= small for c in sample]
        is_remark = found.columns and found.columns[0] < min(table.grades) < j
        is_code = mostly([CODE.search(cell) for cell in sample])
        if not mostly(is_measure) and (is_code or not is_remark):
            found.columns.append(j)
            if is_code and found.code < 0:
                found.code = j
    is_numbered = list(dict.fromkeys(columns[0]))[:3] == ["1", "2", "3"]
    if is_numbered and is_varied(columns[0], n) and table.cohort != 0:
        found.columns = found.columns or [0]  # faute de mieux
    return found
