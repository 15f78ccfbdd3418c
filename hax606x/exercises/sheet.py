"""Un sujet, le contrôle ou le TP : son corrigé, rapproché de exam.toml ou lab.toml."""

import ast
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path

from nbformat import NotebookNode

from hax606x.notebooks.files import tags

LEFT_OUT = {"solution", "extra"}
ROLES = {"name", "setup", "to-write", "plot", "answer"}
FULL_MARK = 20
FILE_NAME = "nom-du-fichier"  # sa case n'apporte rien : ce qui y manque est retiré


@dataclass
class Function:
    """Une fonction à écrire, dont le test donne les points."""

    name: str
    purpose: str  # la première ligne de sa docstring
    points: float
    is_bonus: bool
    check: str  # le nom de son test, dans checks/


@dataclass
class Question:
    """Un bloc du fichier, dont exam.toml décrit les clés, et ses cellules."""

    id: str
    heading: str = ""
    functions: dict[str, float] = field(default_factory=dict)
    checks: dict[str, str] = field(default_factory=dict)
    guide: list[tuple[float, str]] = field(default_factory=list)
    bonus: list[tuple[float, str]] = field(default_factory=list)
    mistake: str = ""
    tasks: dict[str, str] = field(default_factory=dict)
    cells: list[NotebookNode] = field(default_factory=list, init=False)
    to_write: list[Function] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.functions = {name: float(p) for name, p in self.functions.items()}
        self.guide = [(float(points), text) for points, text in self.guide]
        self.bonus = [(float(points), text) for points, text in self.bonus]
        self.tasks = {cell: task.strip() for cell, task in self.tasks.items()}

    def total(self, bonus: bool = False) -> float:
        """Ses points hors bonus, ou bien ceux du bonus."""
        by_hand = sum(points for points, _ in (self.bonus if bonus else self.guide))
        return by_hand + sum(f.points for f in self.to_write if f.is_bonus == bonus)


@dataclass
class Sheet:
    """Un sujet. Tant qu'il a des `problems`, on n'en tire ni édition ni barème."""

    path: Path
    foreword: str
    questions: list[Question] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def functions(self) -> list[Function]:
        """Les fonctions à écrire, dans l'ordre."""
        return [f for question in self.questions for f in question.to_write]


def in_words(points: float) -> str:
    """« 0,25 point », « 2 points »."""
    return f"{points:g} point{'s' if points >= 2 else ''}".replace(".", ",")


def role(cell: NotebookNode) -> str:
    """Ce qu'est une cellule du corrigé, d'après ses étiquettes."""
    if tags(cell) & LEFT_OUT or not cell.source.strip():
        return "left-out"
    if len(found := tags(cell) & ROLES) == 1:
        return found.pop()
    return "question" if cell.cell_type == "markdown" and not found else "unknown"


def functions_in(cell: NotebookNode) -> list[ast.FunctionDef]:
    """Les fonctions que définit une cellule."""
    return [n for n in ast.parse(cell.source).body if isinstance(n, ast.FunctionDef)]


def named(cell: NotebookNode) -> str:
    """De quoi retrouver une cellule à l'écran."""
    return "la cellule « " + cell.source.strip().partition("\n")[0][:50] + " »"


def read_functions(question: Question, cell: NotebookNode) -> Iterator[str]:
    """Ajoute à une question les fonctions d'une cellule, et dit ce qui leur manque."""
    try:
        nodes = functions_in(cell)
    except SyntaxError as error:
        nodes = []
        yield f"{named(cell)} a une erreur de syntaxe, à sa ligne {error.lineno}"
    for node in nodes:
        name = node.name
        purpose = (ast.get_docstring(node) or "").partition("\n")[0]
        points = question.functions.get(name, 0)
        check = question.checks.get(name, f"check_{name}")
        is_bonus = "bonus" in tags(cell)
        question.to_write.append(Function(name, purpose, points, is_bonus, check))
        if not purpose:
            yield f"dans le notebook, donnez à {name} une docstring : c'est son énoncé"
        if not points > 0:
            yield f"donnez ses points à la fonction : functions.{name} = …"


def match_cells(question: Question) -> Iterator[str]:
    """Rapproche une question de ses cellules. Aucune ne passe sans être déclarée."""
    for cell in question.cells:
        if role(cell) == "to-write":
            yield from read_functions(question, cell)
        if cell.get("id") not in question.tasks and role(cell) != "question":
            yield (
                f"{named(cell)} pourrait donner une réponse : étiquetez-la "
                f'« solution », ou ajoutez tasks.{cell.get("id")} = "sa consigne"'
            )
        elif cell.get("id") in question.tasks and role(cell) not in ROLES:
            yield f"{named(cell)} doit avoir une étiquette parmi {sorted(ROLES)}"
    for name in question.tasks.keys() - {cell.get("id") for cell in question.cells}:
        yield f"tasks.{name} n'est pas une cellule de cette question"
    for name in question.functions.keys() - {f.name for f in question.to_write}:
        yield f"functions.{name} n'est dans aucune de ses cellules « to-write »"
    is_read = any(role(cell) in ("plot", "answer") for cell in question.cells)
    is_marked = question.guide or question.bonus or (question.to_write and not is_read)
    if question.heading and not is_marked:
        yield 'donnez ses points à la question : guide = [[0.5, "ce qui les vaut"]]'


def sections(worked: NotebookNode) -> list[list[NotebookNode]]:
    """Les cellules qui passent dans l'édition, coupées avant chaque titre."""
    found = [worked.cells[:1]]
    for cell in worked.cells[1:]:
        if role(cell) == "question" and cell.source.startswith("#"):
            found.append([cell])
        elif role(cell) != "left-out":
            found[-1].append(cell)
    return found


def read_blocks(sheet: Sheet, declared: dict) -> dict[str, Question]:
    """Les blocs du fichier, par identifiant."""
    blocks = {}
    for name, block in declared.items():
        try:
            blocks[name] = Question(name, **block)
        except (TypeError, ValueError, AttributeError) as error:
            blocks[name] = Question(name)
            sheet.problems.append(f"[{name}] : une clé est mal écrite ({error})")
    return blocks


def read_sheet(worked: NotebookNode) -> Sheet:
    """Le sujet dont `worked` est le corrigé, avec tout ce qui y cloche."""
    is_exam = any("name" in tags(cell) for cell in worked.cells)
    path = Path(__file__).with_name("exam.toml" if is_exam else "lab.toml")
    try:
        declared = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        return Sheet(path, "", problems=[f"ce n'est plus du TOML ({error})"])
    sheet = Sheet(path, declared.pop("foreword", ""))
    opening = Question("opening", tasks=dict.fromkeys(declared.pop("opening", []), ""))
    blocks = read_blocks(sheet, declared)

    for heading, *cells in sections(worked):
        name = heading.get("id", "")
        is_asked = any(role(cell) != "question" for cell in cells)
        if heading is worked.cells[0]:
            opening.cells = [heading, *cells]
        elif name in blocks or is_asked or re.match(r"#+ *Q?\d", heading.source):
            if name not in blocks:
                sheet.problems.append(f"ajoutez un bloc [{name}] pour {named(heading)}")
            question = blocks.pop(name, Question(name))
            question.heading = heading.source.partition("\n")[0].lstrip("# ")
            question.cells = cells
            sheet.questions.append(question)
    for name, block in blocks.items():
        if block.heading:
            sheet.questions.append(block)
        else:
            sheet.problems.append(f"[{name}] : le notebook n'a pas cette question")

    for question in opening, *sheet.questions:
        sheet.problems += [f"[{question.id}] : {p}" for p in match_cells(question)]
    total = sum(q.total() for q in sheet.questions if q.id != FILE_NAME)
    if not isclose(total, FULL_MARK):
        sheet.problems.append(
            f"hors bonus, le barème fait {in_words(total)} et non {FULL_MARK} : "
            "reprenez les points sous functions et guide"
        )
    return sheet


def require_sound(*sheets: Sheet) -> None:
    """Refuse ces sujets s'ils ont des problèmes, en les donnant tous."""
    lines = []
    for sheet in sheets:
        if sheet.problems:
            lines += [f"À reprendre dans {sheet.path}, ou dans son notebook :"]
            lines += [f"  - {problem}" for problem in sheet.problems]
    if lines:
        raise ValueError("\n".join(["rien n'a été écrit.", *lines]))
