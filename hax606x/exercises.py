"""Tire d'un notebook corrigé son édition à compléter, d'après les étiquettes des cellules."""

import ast
import copy
import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.hints import EXTRA_CHECKS, SHORT_ERRORS
from hax606x.notebooks import question_at, tags

LEFT_OUT = {"solution", "extra", "check-text"}
PROMPT = "**Réponse.** *À compléter.*"
INSTRUCTIONS = """\
**Mode d'emploi.** Gardez le sujet sous les yeux et avancez dans l'ordre, avec Maj+Entrée. \
Écrivez le corps de chaque fonction à la place de sa ligne `raise`, en suivant sa docstring : la \
cellule repliée qui la suit la teste, et répond par ✓ ou par un indice. Double-cliquez sur chaque \
« À compléter » pour rédiger la réponse. Les tracés sont fournis. Si vous sautez un bonus, supprimez ses \
cellules et la ligne marquée « le bonus ». N'ouvrez `helpers.py` qu'à la \
fin : il contient le corrigé."""


def functions(source: str) -> list[ast.FunctionDef]:
    """Les fonctions que définit une cellule."""
    return [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]


def without_bodies(source: str) -> str:
    """La même cellule, où chaque fonction ne garde que sa signature et sa docstring."""
    lines = source.splitlines()
    for function in reversed(functions(source)):
        stub = f'    raise NotImplementedError("{function.name} : à compléter")'
        lines[function.body[0].end_lineno : function.end_lineno] = [stub]
    return "\n".join(lines)


def folded(source: str, tag: str) -> NotebookNode:
    """Une cellule de code repliée, dont on ne voit que la sortie."""
    return new_code_cell(source, metadata={"tags": [tag], "jupyter": {"source_hidden": True}})


def check_cell(source: str, names: list[str]) -> NotebookNode:
    """Le test des fonctions `names`, qui annonce sa réussite."""
    listed = ", ".join(names)
    return folded(
        f'# Test de {listed}\n{source}\nprint("✓ {listed} : test réussi")', "check-function"
    )


def as_exercises(worked: NotebookNode) -> NotebookNode:
    """Les questions, les tests et les tracés de `worked`, sans ses réponses ni ses sorties."""
    notebook = copy.deepcopy(worked)
    title, *cells = (cell for cell in notebook.cells if not tags(cell) & LEFT_OUT)
    instructions = new_markdown_cell(INSTRUCTIONS, metadata={"tags": ["instructions"]})
    notebook.cells, untested = [title, instructions, folded(SHORT_ERRORS, "setup")], []
    for cell in cells:
        cell.metadata.pop("source_of", None)  # `sync` n'y remettra pas le corrigé
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if "answer" in tags(cell):
            cell.source = PROMPT
        elif "to-write" in tags(cell):
            untested += [function.name for function in functions(cell.source)]
            cell.source = without_bodies(cell.source)
        elif "check-function" in tags(cell):
            cell, untested = check_cell(cell.source, untested), []
        notebook.cells.append(cell)
        if untested and untested[0] in EXTRA_CHECKS:
            notebook.cells.append(check_cell(EXTRA_CHECKS[untested[0]], untested))
            untested = []
    return notebook


def blank_questions(notebook: NotebookNode) -> list[str]:
    """Les questions où il reste une fonction ou une réponse à écrire."""
    blank = []
    for index, cell in enumerate(notebook.cells):
        unanswered = "answer" in tags(cell) and re.fullmatch(
            r"\W*(Réponse)?\W*(À compléter)?\W*", cell.source
        )
        unwritten = re.search(r'(""".*|:)\s+raise NotImplementedError\(.*à compléter', cell.source)
        if unanswered or unwritten:
            blank.append(question_at(notebook, index))
    return list(dict.fromkeys(blank))
