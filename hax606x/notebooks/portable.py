"""Ce qu'il faut à un notebook pour tourner et s'afficher chez quelqu'un d'autre."""

import ast
import base64
import mimetypes
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from hax606x.notebooks.files import digest, question_at

LIBRARIES = ["numpy", "scipy", "matplotlib", "pandas", "torch"]
AVAILABLE = {*LIBRARIES, "mpl_toolkits", "pylab", "IPython", *sys.stdlib_module_names}
# Du code, qu'on laisse tel quel, ou l'adresse d'une image : ![](a), <img src="a"> ou [nom]: a.png
IMAGE = re.compile(
    r"(`+).*?\1"
    r"|!\[[^\]]*\]\(\s*(<[^>]+>|(?:[^()\n]|\([^()]*\))+?)(?=(?:\s+[\"'][^)]*)?\s*\))"
    r"|<img\s[^>]*?src=(\"[^\"]+\"|'[^']+'|[^\s>]+)"
    r"|^\[[^\]]+\]: *(\S+\.(?:png|jpe?g|gif|svg|webp))",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def local_paths(*folders: Path | str) -> re.Pattern[str]:
    """Motif des chemins absolus qui commencent par l'un de ces dossiers."""
    paths = {path for folder in folders for path in (Path(folder), Path(folder).resolve())}
    roots = {form for path in paths if path.name for form in (str(path), path.as_posix())}
    roots |= {root.replace("\\", "\\\\") for root in roots}
    longest_first = sorted(roots, key=len, reverse=True)
    return re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, longest_first))})(?![\w-])")


def mask(value: Any, pattern: re.Pattern[str]) -> Any:
    """Remplace `pattern` par « … » dans tous les textes d'une sortie, images exceptées."""
    if isinstance(value, dict):
        masked = {k: v if k.startswith("image/") else mask(v, pattern) for k, v in value.items()}
        return NotebookNode(masked)
    if isinstance(value, list):
        return [mask(item, pattern) for item in value]
    return pattern.sub("…", value) if isinstance(value, str) else value


def embed_images(cell: NotebookNode, folder: Path) -> None:
    """Joint à une cellule de texte les images qu'elle prend dans `folder`."""

    def embed(match: re.Match[str]) -> str:
        written = match[2] or match[3] or match[4] or ""
        address = unquote(written.strip("<>\"'"))
        attached = address.removeprefix("attachment:") in map(unquote, cell.get("attachments", {}))
        if not address or attached or address.startswith(("http:", "https:", "data:")):
            return match[0]
        kind, file = mimetypes.guess_type(address)[0] or "", folder / address
        if not (kind.startswith("image/") and file.is_file()):
            raise ValueError(f"l'image {address} est introuvable")
        name = digest(address) + file.suffix.lower()
        content = base64.b64encode(file.read_bytes()).decode()
        cell.setdefault("attachments", {})[name] = {kind: content}
        quote = '"' if match[3] else ""
        return f"{match[0].removesuffix(written)}{quote}attachment:{name}{quote}"

    cell.source = IMAGE.sub(embed, cell.source)


def check_imports(source: str) -> None:
    """Refuse un module que le correcteur peut ne pas avoir."""
    try:
        nodes = list(ast.walk(ast.parse(TransformerManager().transform_cell(source))))
    except SyntaxError:
        return  # l'exécution le dira mieux
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "." for node in nodes if isinstance(node, ast.ImportFrom)]
    for module in (name.partition(".")[0] for name in modules):
        if module in ("helpers", "hax606x"):
            raise ValueError(
                f"le correcteur ne reçoit que le notebook, sans {module} : "
                "recopiez dans une cellule les fonctions que vous en importez"
            )
        if module == "ipywidgets":
            raise ValueError(
                "un widget (ipywidgets, @interact) meurt avec son noyau, et ses figures avec lui : "
                "appelez directement la fonction qui trace"
            )
        if module not in AVAILABLE:
            raise ValueError(
                f"le correcteur n'a peut-être pas {module} : tenez-vous-en à {', '.join(LIBRARIES)}"
            )


def make_portable(notebook: NotebookNode, folder: Path, local: re.Pattern[str]) -> None:
    """Incorpore les images, et nomme d'un coup tout ce qui manquerait au correcteur."""
    problems = []
    for index, cell in enumerate(notebook.cells):
        try:
            if cell.cell_type == "markdown":
                embed_images(cell, folder)
            elif cell.cell_type == "code":
                check_imports(cell.source)
            if found := local.search(cell.source):
                raise ValueError(f"le chemin {found[0]} n'existe pas chez le correcteur")
        except ValueError as error:
            problems.append(f"{question_at(notebook, index)} : {error}")
    if problems:
        raise ValueError("\n".join(problems))
