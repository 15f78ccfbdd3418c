"""Tire d'un notebook corrigé son édition à compléter, d'après les étiquettes des cellules."""

import ast
import copy
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hax606x.notebooks.files import STUB, fingerprint, question_at, tags
from hax606x.notebooks.sync import definitions

LEFT_OUT = {"solution", "extra", "check-text", "check-function"}
PROMPT = "**Réponse.** *À compléter.*"
INSTRUCTIONS = """\
**Mode d'emploi.** Gardez le sujet sous les yeux et avancez dans l'ordre, avec Maj+Entrée. \
Écrivez le corps de chaque fonction à la place de sa ligne `raise`, en suivant sa docstring : la \
cellule repliée qui la suit la teste, et répond par ✓ ou par un indice. Double-cliquez sur chaque \
« À compléter » pour rédiger la réponse. Les tracés sont fournis. N'ouvrez `helpers.py` qu'à la \
fin : il contient le corrigé."""
BRIEF_ERRORS = (
    "get_ipython().set_custom_exc((NotImplementedError, NameError, AssertionError), show_briefly)"
)
OPTIONAL = r"try:\n    \1\nexcept NotImplementedError:\n    pass  # le bonus est facultatif"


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


def folded(title: str, blocks: list[str], tag: str) -> NotebookNode:
    """Une cellule de code repliée, dont on ne voit que le titre et la sortie."""
    metadata = {"tags": [tag], "jupyter": {"source_hidden": True}}
    return new_code_cell(f"# {title}\n" + "\n\n\n".join(blocks), metadata=metadata)


def with_helpers(name: str, hints: dict[str, str]) -> list[str]:
    """Le texte d'un test, précédé de celui des fonctions de `hints` qu'il appelle."""
    called = [
        word for word in re.findall(r"(\w+)\(", hints[name]) if word in hints and word != name
    ]
    return [text for word in called for text in with_helpers(word, hints)] + [hints[name]]


def check_cell(source: str, hints: dict[str, str]) -> NotebookNode:
    """La cellule qui teste les fonctions de `source`."""
    names = [f.name for f in functions(source) if f"check_{f.name}" in hints]
    blocks, calls = [], []
    for name in names:
        blocks += with_helpers(f"check_{name}", hints)
        arguments = ", ".join(argument.arg for argument in functions(blocks[-1])[0].args.args)
        calls.append(f'run_check("{name}", check_{name}, {arguments})')
    blocks = [*dict.fromkeys(blocks), "\n".join(calls)]
    return folded(f"Test de {', '.join(names)}", blocks, "check-function")


def as_exercises(worked: NotebookNode) -> NotebookNode:
    """Les questions et les tracés de `worked`, sans ses réponses ni ses sorties, et des tests."""
    notebook = copy.deepcopy(worked)
    hints = definitions(Path(__file__).with_name("hints.py"), bare=True)
    title, *cells = (cell for cell in notebook.cells if not tags(cell) & LEFT_OUT)
    tools = [hints["show_briefly"], hints["run_check"], BRIEF_ERRORS]
    instructions = new_markdown_cell(INSTRUCTIONS, metadata={"tags": ["instructions"]})
    notebook.cells = [title, instructions, folded("Outils des tests", tools, "setup")]
    for cell in cells:
        notebook.cells.append(cell)
        cell.metadata.pop("source_of", None)  # `sync` n'y remettra pas le corrigé
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
            cell.source = re.sub(r"(?m)^(.*)  # bonus$", OPTIONAL, cell.source)
        if "answer" in tags(cell):
            cell.source = PROMPT
        elif "to-write" in tags(cell):
            cell.source = without_bodies(cell.source)
            notebook.cells.append(check_cell(cell.source, hints))
    notebook.metadata["as_shipped"] = fingerprint(notebook)
    return notebook


def blank_questions(notebook: NotebookNode) -> list[str]:
    """Les questions où il reste une réponse à écrire, ou des fonctions, nommées entre crochets."""
    blank: dict[str, list[str]] = {}
    for index, cell in enumerate(notebook.cells):
        stubs = STUB.findall(cell.source)
        is_prompt = re.fullmatch(r"\W*(Réponse)?\W*(À compléter)?\W*", cell.source)
        if stubs or (is_prompt and "answer" in tags(cell)):
            blank.setdefault(question_at(notebook, index), []).extend(stubs)
    return [f"{title} [{', '.join(stubs)}]" if stubs else title for title, stubs in blank.items()]
