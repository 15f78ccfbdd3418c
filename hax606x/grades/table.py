"""Trouve, dans un fichier, le tableau qui porte les colonnes demandées."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from hax606x.grades import columns
from hax606x.grades.cells import Row, Rows, fold, meaning, number
from hax606x.grades.header import Header, find_header, header_at, line_pairs
from hax606x.grades.text import read_text
from hax606x.grades.workbooks import XLS, ZIP, Sheet, read_sheets


@dataclass
class Table:
    """Les lignes sous l'en-tête, puis les positions des colonnes demandées."""

    rows: Rows
    names: Row  # le nom complet de chaque colonne
    grades: list[int]
    outcome: int
    cohort: int = -1  # une position que nulle ligne ne remplit


def no_header(sheets: list[Sheet], settings: dict[str, str]) -> ValueError:
    """Dit quelles colonnes manquent, sans citer une ligne qui n'est pas l'en-tête."""
    names = list(settings)
    attempts = [find_header(sheet.rows, names) for sheet in sheets or [Sheet()]]
    best = min(attempts, key=lambda header: len(header.missing(names)))
    cells = best.full_names()
    found = {j for name in names for j in best.find(name)}
    # Une première cellule peut précéder des noms, et « Validé » en suivre un.
    is_header = any(j > min(cells) and not meaning(cells[j]) for j in found)
    offered = {fold(cells[j]): cells[j] for j in cells if is_header and j not in found}
    message = "colonne introuvable ; ce qui ressemble le plus à un en-tête n'a pas :"
    for name in best.missing(names):
        message += f"\n- « {name} », dans {settings[name]}"
        for nearest in get_close_matches(fold(name), offered, 1, 0.5):
            message += f" : le plus proche est « {offered[nearest]} »"
    return ValueError(
        f"{message}\nRecopiez les noms de l'en-tête (sans promotions, COHORT = None). "
        "Il faut un en-tête d'une ou deux lignes, puis un étudiant par ligne. "
        "Si tout est juste, enregistrez en CSV UTF-8."
    )


def find_body(rows: Rows, header: Header, names: list[str]) -> Rows:
    """Les lignes sous l'en-tête, sans ses répétitions."""

    def layout(header: Header) -> list:
        found = [header.find(name) for name in names]
        split = [j for columns in found if len(columns) > 1 for j in columns]
        return [found, [fold(header.full_name(j)) for j in split]]

    body, end, first_grade = {}, header.lines[-1], header.find(names[0])[0]
    for line, below in line_pairs(rows):
        if line <= end:
            continue
        is_graded = number(rows[line].get(first_grade, "")) >= 0
        if is_graded or not (again := header_at(rows, line, below, names)):
            body[line] = rows[line]
        elif layout(again) == layout(header):
            end = again.lines[-1]
        else:
            remedy = "remettez les mêmes colonnes qu'en haut, dans le même ordre"
            raise ValueError(f"ligne {line} : {remedy}")
    return body


def find_table(
    sheet: Sheet, settings: dict[str, str], has_results: bool
) -> Table | None:
    """Le tableau d'une feuille, si elle a toutes les colonnes demandées."""
    names, rows, copies = list(settings), sheet.rows, sheet.spread_merged()
    header = find_header(rows, names)
    if header.missing(names):
        return None
    body = find_body(rows, header, names)
    kinds: dict[str, columns.Kind] = {
        "COLUMNS": columns.are_grades,
        "OUTCOME": columns.are_results if has_results else columns.are_grades,
        "COHORT": bool,
    }
    chosen = [
        columns.locate(header, body, name, setting, kinds[setting])
        for name, setting in settings.items()
    ]
    n = list(settings.values()).count("COLUMNS")
    for line, j in copies:  # une note fusionnée n'est pas celle de l'étudiant suivant
        is_heading = rows[line][j] == rows[header.lines[0]].get(j)
        if line in body and (j in chosen[: n + 1] or is_heading):
            del body[line][j]
    body = {line: row for line, row in body.items() if row}
    columns.check_distinct(header, chosen)
    columns.check_depth(header, body, chosen)
    return Table(body, header.full_names(), chosen[:n], *chosen[n:])


def read_table(path: Path, settings: dict[str, str], has_results: bool) -> Table:
    """Le seul tableau qui ait ces colonnes ; en dernier recours, un tableau masqué."""
    if not 0 < path.stat().st_size <= 20e6:
        raise ValueError("le fichier est vide, ou dépasse 20 Mo")
    content, searched = path.read_bytes(), []
    for hidden in (False, True):
        if content.startswith((XLS, ZIP)):
            sheets = read_sheets(content, hidden)
        else:
            sheets = [] if hidden else [Sheet(read_text(content, list(settings)))]
        found = [find_table(sheet, settings, has_results) for sheet in sheets]
        tables = [table for table in found if table]
        if len(tables) > 1:
            raise ValueError(f"{len(tables)} feuilles ont ces colonnes : réunissez-les")
        if tables:
            return tables[0]
        searched += sheets
    raise no_header(searched, settings)
