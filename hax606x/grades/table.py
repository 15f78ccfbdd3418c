"""Trouve, dans un fichier, le tableau qui porte les colonnes demandées."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from hax606x.grades.cells import Row, Rows, fold, meaning, missing_names, number
from hax606x.grades.text import read_text
from hax606x.grades.workbooks import XLS, ZIP, Sheet, read_sheets

TOP = range(1, 101)  # les lignes où l'on cherche l'en-tête


@dataclass
class Table:
    """Les lignes sous l'en-tête, et la position des colonnes demandées."""

    rows: Rows
    names: dict[int, str]  # leur nom complet, par position
    grades: list[int]
    outcome: int
    cohort: int = -1  # une position que nulle ligne ne remplit


def no_header(sheets: list[Sheet], settings: dict[str, str]) -> ValueError:
    """Dit quelles colonnes manquent, sans citer une ligne qui n'est pas l'en-tête."""
    names = list(settings)
    rows = [sheet.rows.get(line, {}) for sheet in sheets for line in TOP]
    best = min(rows, key=lambda row: len(missing_names(row, names)), default={})
    # Une première cellule peut précéder des noms, et « Validé » en suivre un.
    proofs = {fold(best[j]) for j in best if j > min(best) and not meaning(best[j])}
    asked = set(map(fold, names))
    offered = {fold(cell): cell for cell in best.values() if proofs & asked}
    message = "colonne introuvable ; la ligne la plus proche d'un en-tête n'a pas :"
    for name in missing_names(best, names):
        message += f"\n- « {name} », dans {settings[name]}"
        for nearest in get_close_matches(fold(name), offered.keys() - asked, 1, 0.5):
            message += f" : le plus proche est « {offered[nearest]} »"
    return ValueError(
        f"{message}\nRecopiez les noms de l'en-tête (sans promotions, COHORT = None). "
        "Il faut un étudiant par ligne. Si tout est juste, enregistrez en CSV UTF-8."
    )


def locate(header: Row, line: int, name: str) -> int:
    """La position d'un nom dans un en-tête qui le porte."""
    first, *others = (j for j in header if fold(header[j]) == fold(name))
    if others:
        raise ValueError(f"ligne {line} : deux colonnes « {name} » ; renommez-en une")
    return first


def find_table(sheet: Sheet, settings: dict[str, str]) -> Table | None:
    """Le tableau d'une feuille, sans les répétitions de son en-tête."""
    names, rows, copies = list(settings), sheet.rows, sheet.spread_merged()
    start = next((i for i in TOP if not missing_names(rows.get(i, {}), names)), None)
    if start is None:
        return None
    positions = [locate(rows[start], start, name) for name in names]
    n = list(settings.values()).count("COLUMNS")
    for line, j in copies:  # une note fusionnée n'est pas celle de l'étudiant suivant
        is_heading = rows[line][j] == rows[start].get(j)
        if line > start and (j in positions[: n + 1] or is_heading):
            del rows[line][j]
    body = {}
    for line in sorted(line for line in rows if line > start and rows[line]):
        row = rows[line]
        if number(row.get(positions[0], "")) >= 0 or missing_names(row, names):
            body[line] = row
        elif [locate(row, line, name) for name in names] != positions:
            raise ValueError(f"ligne {line} : remettez les colonnes dans le même ordre")
    return Table(body, dict(zip(positions, names)), positions[:n], *positions[n:])


def read_table(path: Path, settings: dict[str, str]) -> Table:
    """Le seul tableau qui ait ces colonnes ; en dernier recours, un tableau masqué."""
    if not 0 < path.stat().st_size <= 20e6:
        raise ValueError("le fichier est vide, ou dépasse 20 Mo")
    content, searched = path.read_bytes(), []
    for hidden in (False, True):
        if content.startswith((XLS, ZIP)):
            sheets = read_sheets(content, hidden)
        else:
            sheets = [] if hidden else [Sheet(read_text(content, list(settings)))]
        tables = [table for sheet in sheets if (table := find_table(sheet, settings))]
        if len(tables) > 1:
            raise ValueError(f"{len(tables)} feuilles ont ces colonnes : réunissez-les")
        if tables:
            return tables[0]
        searched += sheets
    raise no_header(searched, settings)
