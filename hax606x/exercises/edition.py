"""Tire d'un notebook corrigé son édition à compléter."""

import ast
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hax606x.exercises.check_code import CAPTION, PROGRESS, checks_module
from hax606x.exercises.sheet import (
    Question,
    functions_in,
    in_words,
    read_sheet,
    require_sound,
    role,
)
from hax606x.notebooks.files import TASK, tags

KERNEL = ["kernelspec", "language_info"]
# Sous cette étiquette, Jupyter affiche l'erreur et passe à la cellule suivante.
GO_ON = "raises-exception"
PROMPT = "**Réponse.** *À compléter.*"
NAME = """\
PRENOM = ""
NOM = ""
if not (PRENOM.strip() and NOM.strip()):
    print("✗ Écrivez votre prénom et votre nom ci-dessus, entre les guillemets.")\
"""
INSTRUCTIONS = """\
**Mode d'emploi.** Gardez le sujet sous les yeux, et exécutez les cellules dans \
l'ordre, avec Maj+Entrée.

- **Une fonction** : écrivez son corps à la place de la ligne `raise`, sans changer \
la ligne `def`. Exécutez-la, puis exécutez la cellule qui la suit : ce test \
répond ✓, ou ✗ avec la raison. À l'appel, les paramètres placés après `*` se \
donnent par leur nom : `eps=0.01`.
- **Une cellule vide** : écrivez-y ce que demande la ligne « À faire » qui la précède.
- **Une réponse** : double-cliquez sur « Réponse », et rédigez.

Vous pouvez ajouter des cellules, mais gardez les titres des questions. En rouvrant \
le notebook, ou après un redémarrage du noyau, commencez par *Run ▸ Run All Cells* : \
la dernière cellule dit alors où vous en êtes. Si une erreur survit à sa correction, \
faites *Kernel ▸ Restart Kernel and Run All Cells*."""


def text(cell_id: str, source: str, tags: list[str]) -> NotebookNode:
    """Une cellule de texte."""
    return new_markdown_cell(source, id=cell_id, metadata={"tags": tags})


def code(cell_id: str, source: str, tags: list[str]) -> NotebookNode:
    """Une cellule de code, sans sortie."""
    return new_code_cell(source, id=cell_id, metadata={"tags": tags})


def locked(cell: NotebookNode) -> NotebookNode:
    """Une cellule que JupyterLab ne laisse ni modifier ni supprimer."""
    cell.metadata.update(editable=False, deletable=False)
    return cell


def with_points(source: str, question: Question) -> str:
    """L'énoncé d'une question, avec ses points sous le titre."""
    heading, _, statement = source.partition("\n")
    points = in_words(question.total())
    if bonus := question.total(bonus=True):
        points += f", et {in_words(bonus)} de bonus"
    return f"{heading}\n\n*Sur {points}.*\n{statement}"


def stub(function: ast.FunctionDef, source: str) -> str:
    """La signature et la docstring d'une fonction de `source`, sans son corps."""
    lines = source.splitlines()[function.lineno - 1 : function.body[0].end_lineno]
    lines.append(f'    raise NotImplementedError("{function.name} : à compléter")')
    return "\n".join(lines)


def to_write(cell: NotebookNode, bonus: list[str]) -> list[NotebookNode]:
    """Chaque fonction, dans sa propre cellule, suivie de son test."""
    functions = functions_in(cell)
    made = []
    for function in functions:
        name = function.name
        cell_id = f"{cell.id}-{name}" if len(functions) > 1 else cell.id
        made.append(code(cell_id, stub(function, cell.source), ["to-write", *bonus]))
        call = f'{CAPTION}\ncheck_function("{name}", globals())'
        check = code(f"test-{name}", call, ["check-function", *bonus, GO_ON])
        made.append(locked(check))
    return made


def convert(cell: NotebookNode) -> list[NotebookNode]:
    """Ce que devient une cellule du corrigé. Seuls passent son texte et son rôle."""
    kind = role(cell)
    bonus = sorted(tags(cell) & {"bonus"})
    if kind == "left-out":
        return []
    if kind == "to-write":
        return to_write(cell, bonus)
    if kind == "name":
        return [code(cell.id, NAME, ["name"])]
    if kind == "plot":
        return [code(cell.id, "", ["plot", *bonus])]
    if kind == "answer":
        return [text(cell.id, PROMPT, ["answer", *bonus])]
    if cell.cell_type == "markdown":
        return [text(cell.id, cell.source, sorted(tags(cell)))]
    return [code(cell.id, cell.source, ["setup", *tags(cell) & {GO_ON}])]


def as_exercises(worked: NotebookNode) -> NotebookNode:
    """Les questions de `worked`, sans ses réponses ni ses sorties, avec des tests."""
    sheet = read_sheet(worked)
    require_sound(sheet)
    tasks = {cell: task for q in sheet.questions for cell, task in q.tasks.items()}
    made = []
    for cell in worked.cells:
        if task := tasks.get(cell.id):
            made.append(text(f"{cell.id}-task", f"{TASK} {task}", []))
        made += convert(cell)

    by_id = {cell.id: cell for cell in made}
    for question in sheet.questions:
        if heading := by_id.get(question.id):
            heading.source = with_points(heading.source, question)

    instructions = f"{sheet.foreword}\n\n{INSTRUCTIONS}"
    made.insert(1, text("instructions", instructions, ["instructions"]))
    toolkit = locked(code("toolkit", checks_module(sheet), ["setup"]))
    toolkit.metadata.jupyter = {"source_hidden": True}
    made.insert(next(i for i, c in enumerate(made) if "setup" in tags(c)), toolkit)
    # Run All finit sur la dernière cellule : c'est là qu'il faut dire quoi faire.
    made.append(locked(code("progress", PROGRESS, ["check-progress"])))
    metadata = {key: worked.metadata[key] for key in KERNEL if key in worked.metadata}
    return new_notebook(cells=made, metadata=deepcopy(metadata))


def is_worked(notebook: NotebookNode) -> bool:
    """Vrai d'un corrigé, de quelque version que ce soit.

    Une édition où l'on a collé une cellule du corrigé garde son mode d'emploi.
    """
    all_tags = {tag for cell in notebook.cells for tag in tags(cell)}
    is_synced = any("source_of" in cell.metadata for cell in notebook.cells)
    has_solutions = is_synced or bool(all_tags & {"solution", "grade-file"})
    return has_solutions and "instructions" not in all_tags
