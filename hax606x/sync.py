"""Recopie dans le notebook d'examen les définitions dont il a besoin pour tourner seul."""

import ast
from pathlib import Path

from nbformat import NotebookNode


def definitions(path: Path) -> dict[str, str]:
    """Texte de chaque définition d'un module, avec ses décorateurs et le commentaire au-dessus."""
    text = path.read_text(encoding="utf-8")
    lines, found = text.splitlines(), {}
    for node in ast.parse(text, path.name).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            name, first = node.name, min(n.lineno for n in [node, *node.decorator_list]) - 1
        elif isinstance(node, ast.Assign):
            name, first = ast.unparse(node.targets[0]).strip("()"), node.lineno - 1
        else:
            continue
        while first and lines[first - 1].startswith("#"):
            first -= 1
        found[name] = "\n".join(lines[first : node.end_lineno])
    return found


def sync(notebook: NotebookNode, root: Path) -> int:
    """Réécrit les cellules qui portent une métadonnée `source_of` ; compte celles qui changent."""
    changed = 0
    for cell in notebook.cells:
        if origin := cell.metadata.get("source_of"):
            found = definitions(root / origin["file"])
            if missing := set(origin["names"]) - set(found):
                raise ValueError(f"{origin['file']} ne définit plus {', '.join(sorted(missing))}")
            source = ""
            for name in origin["names"]:
                is_block = found[name].startswith(("def ", "class ", "@"))
                source += ("\n\n\n" if is_block else "\n") + found[name]
            changed += cell.source != source.strip()
            cell.source = source.strip()
    return changed
