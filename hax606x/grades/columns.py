"""Choisit, sous un en-tête, la colonne que désigne un nom, ou demande laquelle."""

from collections.abc import Callable

from hax606x.grades.cells import Rows, fold, meaning, number
from hax606x.grades.header import Header

Kind = Callable[[list[str]], bool]  # dit si des cellules sont du genre demandé


def is_grade(cell: str) -> bool:
    """0 et 1 ne prouvent rien : ce sont aussi des résultats."""
    return number(cell) > 0 and number(cell) != 1


def are_grades(cells: list[str]) -> bool:
    return any(map(is_grade, cells))


def are_results(cells: list[str]) -> bool:
    results = sum(meaning(c) in ("admitted", "passed", "failed", "A") for c in cells)
    return results >= max(1, sum(map(is_grade, cells)))


def of_kind(kind: Kind, candidates: list[int], body: Rows) -> list[int]:
    return [j for j in candidates if kind([r[j] for r in body.values() if j in r])]


def locate(header: Header, body: Rows, name: str, setting: str, kind: Kind) -> int:
    """La seule colonne de ce nom ou, sous un titre, la seule du genre demandé."""
    found = header.find(name)
    if len(found) == 1:
        return found[0]
    place = f"ligne {header.lines[0]}"
    if len({fold(header.full_name(j)) for j in found}) == 1:
        raise ValueError(f"{place} : deux colonnes « {name} » ; renommez-en une")
    suitable = of_kind(kind, found, body)
    if len(suitable) == 1:
        return suitable[0]
    # Sans notes ni résultats en dessous, un sous-titre pourrait être un étudiant.
    other_kind = of_kind(are_grades, found, body) or of_kind(are_results, found, body)
    offered = suitable or other_kind
    choice = " ou ".join(f"« {header.full_name(j)} »" for j in offered)
    raise ValueError(
        f"{place} : « {name} » désigne plusieurs colonnes ; dans {setting}, écrivez "
        f"{choice or 'le titre et le sous-titre de celle que vous voulez'}"
    )


def check_distinct(header: Header, chosen: list[int]) -> None:
    for j in chosen:
        if chosen.count(j) > 1:
            name = header.full_name(j)
            raise ValueError(f"« {name} » est demandée sous deux noms : retirez-en un")


def check_depth(header: Header, body: Rows, chosen: list[int]) -> None:
    """Refuse une troisième ligne d'en-tête qui partage une colonne choisie."""
    named = header.full_names()
    wide = [j for j in chosen if j + 1 not in named]
    for line in list(body)[:2]:
        row = body[line]
        words = {j for j in row if not (number(row[j]) >= 0 or meaning(row[j]))}
        is_student = min(row) == min(named) and min(row) not in chosen
        if not is_student and any({j, j + 1} <= words for j in wide):
            raise ValueError(
                f"ligne {line} : l'en-tête dépasse deux lignes ; remplacez-le par une "
                "seule, qui donne à chaque colonne son propre nom"
            )
