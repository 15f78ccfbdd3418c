"""Un sujet, le contrôle ou le TP : ses questions, leurs points et leurs fonctions.

`exam.toml` et `lab.toml` déclarent, par identifiant, chaque cellule du corrigé à
reprendre. Aucune autre cellule de code ne passe dans l'édition à compléter.
"""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from hax606x.notebooks.definitions import definitions
from hax606x.notebooks.files import tags

LEFT_OUT = {"solution", "extra"}
ROLES = {"name", "setup", "to-write", "plot", "answer"}


@dataclass
class Function:
    """Une fonction à écrire, dont le test donne les points."""

    name: str
    points: float
    is_bonus: bool
    check: str  # le nom de son test, dans checks/


@dataclass
class Question:
    """Une question. `points` et `bonus` sont ceux que l'on donne à la main."""

    id: str
    heading: str
    points: float
    bonus: float = 0
    functions: list[Function] = field(default_factory=list)

    @property
    def total(self) -> float:
        """Tous ses points, hors bonus."""
        return self.points + sum(f.points for f in self.functions if not f.is_bonus)

    @property
    def total_bonus(self) -> float:
        """Tous ses points de bonus."""
        return self.bonus + sum(f.points for f in self.functions if f.is_bonus)


@dataclass
class Sheet:
    """Un sujet. `cells` donne le rôle et la consigne de chaque cellule reprise."""

    foreword: str
    questions: list[Question]
    cells: dict[str, dict]

    @property
    def functions(self) -> list[Function]:
        """Les fonctions à écrire, dans l'ordre."""
        return [f for question in self.questions for f in question.functions]


def role(cell: NotebookNode) -> str:
    """Ce qu'est une cellule du corrigé, d'après ses étiquettes."""
    if tags(cell) & LEFT_OUT or not cell.source.strip():
        return "left-out"
    if found := tags(cell) & ROLES:
        return " et ".join(sorted(found))
    return "question" if cell.cell_type == "markdown" else "unknown"


def require_match(worked: NotebookNode, declared: dict[str, str], path: Path) -> None:
    """Refuse un corrigé dont les cellules n'ont pas les rôles déclarés."""
    roles = {cell.get("id"): role(cell) for cell in worked.cells}
    for cell_id, wanted in declared.items():
        if roles.get(cell_id) != wanted:
            raise ValueError(
                "ce notebook n'est pas un corrigé de cette version, et on ne peut pas "
                f"en tirer d'exercices : il n'a pas de cellule « {cell_id} » "
                f"étiquetée « {wanted} »"
            )
    for number, cell in enumerate(worked.cells, start=1):
        is_prose = cell.cell_type == "markdown" and role(cell) in ("question", "setup")
        if not (is_prose or cell.get("id") in declared or role(cell) == "left-out"):
            raise ValueError(
                f"la cellule n° {number} (« {cell.get('id')} ») pourrait donner une "
                f"réponse : étiquetez-la « solution », ou déclarez-la dans {path.name}"
            )


def functions_of(cell: NotebookNode, entry: dict) -> list[Function]:
    """Les fonctions d'une cellule à écrire, qui doivent être celles de `entry`."""
    if list(definitions(cell.source)) != list(entry["points"]):
        wanted = ", ".join(entry["points"])
        raise ValueError(f"la cellule « {cell.id} » doit définir {wanted}, sans plus")
    is_bonus = "bonus" in tags(cell)
    return [
        Function(name, points, is_bonus, entry.get("check", f"check_{name}"))
        for name, points in entry["points"].items()
    ]


def read_sheet(worked: NotebookNode) -> Sheet:
    """Le sujet dont `worked` est le corrigé."""
    is_exam = any("name" in tags(cell) for cell in worked.cells)
    path = Path(__file__).with_name("exam.toml" if is_exam else "lab.toml")
    declared = tomllib.loads(path.read_text(encoding="utf-8"))
    marked, cells = declared["questions"], declared["cells"]
    roles = {cell_id: entry["role"] for cell_id, entry in cells.items()}
    require_match(worked, roles | dict.fromkeys(marked, "question"), path)

    questions: list[Question] = []
    for cell in worked.cells:
        if cell.get("id") in marked:
            heading = cell.source.splitlines()[0].lstrip("# ")
            questions.append(Question(cell.id, heading, **marked[cell.id]))
        elif role(cell) == "to-write":
            questions[-1].functions += functions_of(cell, cells[cell.id])
    return Sheet(declared["foreword"], questions, cells)
