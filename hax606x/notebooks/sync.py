"""Recopie dans les notebooks les définitions du projet, sans effacer une retouche."""

import ast
import subprocess
import sys
from pathlib import Path

from nbformat import NotebookNode

from hax606x.notebooks.files import digest, question_at


def bare_signature(function: ast.FunctionDef, text: str) -> str:
    """La ligne `def`, sans décorateur ni annotations."""
    for defaults in (function.args.defaults, function.args.kw_defaults):
        for i, default in enumerate(defaults):
            if default:  # tel qu'il est écrit : 1e-4, et non 0.0001
                defaults[i] = ast.Name(ast.get_source_segment(text, default) or "")
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"def {function.name}({ast.unparse(function.args)}):"


def definitions(path: Path) -> dict[str, str]:
    """Le texte de chaque fonction et de chaque constante d'un module."""
    text = path.read_text(encoding="utf-8")
    lines = text.splitlines()
    found = {}
    for node in ast.parse(text, path.name).body:
        if isinstance(node, ast.FunctionDef):
            body = lines[node.body[0].lineno - 1 : node.end_lineno]
            found[node.name] = "\n".join([bare_signature(node, text), *body])
        elif isinstance(node, ast.Assign):
            name = ast.unparse(node.targets[0])
            found[name] = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    return found


def expected_source(origin: dict, root: Path) -> str:
    """Le texte que doit avoir une cellule, d'après sa métadonnée `source_of`."""
    file = root / origin["file"]
    found = definitions(file) if file.is_file() else {}
    for name in origin["names"]:
        if name not in found:
            raise ValueError(
                f"{origin['file']} ne définit pas {name}, et rien n'a été écrit. "
                "Ce notebook vient-il d'une autre version ? Voyez CHANGELOG.md."
            )
    source = "\n".join(found[name] for name in origin["names"])
    ruff = [sys.executable, "-m", "ruff", "format", "--isolated", "-"]
    return subprocess.check_output(ruff, input=source, encoding="utf-8").strip()


def sync(notebook: NotebookNode, root: Path) -> int:
    """Met à jour les cellules dont la source a changé, et les compte."""
    changed = 0
    for index, cell in enumerate(notebook.cells):
        origin = cell.metadata.get("source_of")
        if not origin:
            continue
        source = expected_source(origin, root)
        is_last_copy = digest(cell.source) == origin.get("digest")
        if not is_last_copy and cell.source.strip() not in (source, ""):
            raise ValueError(
                f"{question_at(notebook, index)} : la cellule de "
                f"{', '.join(origin['names'])} a été modifiée dans le notebook, et "
                f"rien n'a été écrit. Reportez la modification dans {origin['file']}, "
                "ou videz la cellule pour qu'elle reprenne ce fichier."
            )
        changed += not (is_last_copy and cell.source == source)
        cell.source = source
        origin["digest"] = digest(source)
    return changed
