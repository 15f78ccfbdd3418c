"""Fabrique les cellules propres à l'édition, avec leurs métadonnées pour nbgrader."""

import ast
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

HERE = Path(__file__).parent
PROMPT = "**Réponse.** *À compléter.*"
NAME = """\
PRENOM = ""
NOM = ""
assert PRENOM.strip() and NOM.strip(), "Écrivez votre prénom et votre nom ci-dessus."\
"""
CHECK = """\
# Test de {name} : exécutez cette cellule ; inutile de la lire.
assert "FunctionCheck" in globals(), "Lancez d'abord Run ▸ Run All Above Selected Cell."


{definitions}


FunctionCheck("{name}", globals()).run({arguments})"""
# Sous cette étiquette, Jupyter affiche l'erreur et passe à la cellule suivante.
GO_ON = "raises-exception"


def functions(source: str) -> dict[str, str]:
    """Le texte de chaque fonction que définit un module ou une cellule."""
    lines = source.splitlines()
    return {
        node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }


def with_helpers(name: str, module: dict[str, str]) -> list[str]:
    """Les noms des fonctions de `module` dont `name` a besoin, puis `name`."""
    nodes = ast.walk(ast.parse(module[name]))
    used = [node.id for node in nodes if isinstance(node, ast.Name)]
    needed = []
    for helper in module:
        if helper in used:
            needed += with_helpers(helper, module)
    return list(dict.fromkeys([*needed, name]))


def for_nbgrader(
    cell: NotebookNode, *, by_student: bool, points: float | None = None
) -> NotebookNode:
    """Déclare une cellule que l'étudiant écrit, ou que nbgrader rétablit."""
    cell.metadata.deletable = False
    cell.metadata.nbgrader = {
        "schema_version": 3,
        "grade_id": cell.id,
        "solution": by_student,
        "locked": not by_student,
        "grade": points is not None,
        "task": False,
    }
    if points is not None:
        cell.metadata.nbgrader.points = points
    if not by_student:
        cell.metadata.editable = False
        cell.metadata.jupyter = {"source_hidden": True}
    return cell


def text(cell_id: str, source: str, tags: list[str]) -> NotebookNode:
    """Une cellule de texte."""
    return new_markdown_cell(source, id=cell_id, metadata={"tags": tags})


def code(cell_id: str, source: str, tags: list[str]) -> NotebookNode:
    """Une cellule de code, sans sortie."""
    return new_code_cell(source, id=cell_id, metadata={"tags": tags})


def toolkit(asked: list[str]) -> NotebookNode:
    """L'outil des tests. Noté sur 0, pour que nbgrader le rétablisse s'il manque."""
    source = (HERE / "toolkit.py").read_text(encoding="utf-8")
    names = "".join(f'    "{name}",\n' for name in asked)
    source += f"\n\nFunctionCheck.asked = [\n{names}]"
    cell = code("toolkit", source, ["setup"])
    return for_nbgrader(cell, by_student=False, points=0)


def stub(cell_id: str, definition: str, tags: list[str]) -> NotebookNode:
    """La signature et la docstring d'une fonction, sans son corps."""
    function = ast.parse(definition).body[0]
    assert isinstance(function, ast.FunctionDef)
    if not ast.get_docstring(function):
        raise ValueError(f"{function.name} n'a pas de docstring à montrer")
    lines = definition.splitlines()[: function.body[0].end_lineno]
    lines.append(f'    raise NotImplementedError("{function.name} : à compléter")')
    return for_nbgrader(code(cell_id, "\n".join(lines), tags), by_student=True)


def check(name: str, check_name: str, points: float, tags: list[str]) -> NotebookNode:
    """La cellule qui teste la fonction `name`, par la fonction `check_name`."""
    paths = sorted((HERE / "checks").glob("*.py"))
    modules = (functions(path.read_text(encoding="utf-8")) for path in paths)
    module = next(module for module in modules if check_name in module)
    arguments = f"\n    {check_name}, bonus=True\n" if "bonus" in tags else check_name
    source = CHECK.format(
        name=name,
        definitions="\n\n\n".join(module[f] for f in with_helpers(check_name, module)),
        arguments=arguments,
    )
    cell = code(f"test-{name}", source, [*tags, GO_ON])
    return for_nbgrader(cell, by_student=False, points=points)
