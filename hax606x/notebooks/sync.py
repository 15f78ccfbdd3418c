"""Recopie dans les notebooks les définitions du projet, sans jamais effacer une modification."""

import ast
import re
from pathlib import Path

from nbformat import NotebookNode

from hax606x.notebooks.files import digest, question_at

LINE_LENGTH = 100


def plain_signature(function: ast.FunctionDef, lines: list[str]) -> str:
    """La signature sans ses annotations, qui serviraient peu à un étudiant."""
    text = "\n".join(lines[function.lineno - 1 : function.body[0].lineno - 1])
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg) and argument.annotation:
            typed = f"{argument.arg}: {ast.unparse(argument.annotation)}"
            text = text.replace(f"{typed} = ", f"{argument.arg}=").replace(typed, argument.arg)
    text = re.sub(r" -> .*?:", ":", text)
    one_line = re.sub(r",?\n\):.*", "):", text).replace("(\n    ", "(").replace("\n    ", " ")
    return one_line if len(one_line) <= LINE_LENGTH else text


def definitions(path: Path, bare: bool) -> dict[str, str]:
    """Texte de chaque définition d'un module ; avec `bare`, sans les décorateurs."""
    text = path.read_text(encoding="utf-8")
    lines, found = text.splitlines(), {}
    for node in ast.parse(text, path.name).body:
        if isinstance(node, ast.FunctionDef):
            decorators = [] if bare else [lines[d.lineno - 1] for d in node.decorator_list]
            body = lines[node.body[0].lineno - 1 : node.end_lineno]
            found[node.name] = "\n".join([*decorators, plain_signature(node, lines), *body])
        elif isinstance(node, ast.Assign):
            first = node.lineno - 1 - lines[node.lineno - 2].startswith("#")
            found[ast.unparse(node.targets[0])] = "\n".join(lines[first : node.end_lineno])
    return found


def expected_source(origin: dict, root: Path) -> str:
    """Le texte que doit avoir une cellule, d'après sa métadonnée `source_of`."""
    found, source = definitions(root / origin["file"], origin.get("bare", False)), ""
    for name in origin["names"]:
        if name not in found:
            raise ValueError(f"{origin['file']} ne définit plus {name}")
        source += ("\n\n\n" if found[name].startswith(("def ", "@")) else "\n") + found[name]
    return source.strip()


def sync(notebook: NotebookNode, root: Path) -> int:
    """Met à jour les cellules dont la source a changé, et les compte ; refuse les autres écarts."""
    changed = 0
    for index, cell in enumerate(notebook.cells):
        if not (origin := cell.metadata.get("source_of")):
            continue
        if cell.source.strip() and "digest" not in origin:
            raise ValueError(
                "ce notebook date de la version 1.0.0 : il reste tel quel, et `rendu` l'accepte"
            )
        source = expected_source(origin, root)
        if cell.source.strip() not in (source, "") and digest(cell.source) != origin.get("digest"):
            raise ValueError(
                f"{question_at(notebook, index)} : la cellule de {', '.join(origin['names'])} a "
                f"été modifiée dans le notebook, et rien n'a été écrit. Reportez la modification "
                f"dans {origin['file']}, ou videz la cellule pour qu'elle reprenne ce fichier."
            )
        changed += (cell.source, origin.get("digest")) != (source, digest(source))
        cell.source, origin["digest"] = source, digest(source)
    return changed
