"""Détache un notebook de son éditeur et de sa machine."""

import base64
import mimetypes
import re
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode, v4

from hax606x.notebooks.files import digest, tags

KEPT_METADATA = {"nbgrader", "editable", "deletable", "jupyter"}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
IMAGE = re.compile(
    r"""(`+).*?\1 | <!--.*?-->  # du code ou un commentaire, laissés tels quels
    | !\[[^\]]*\]\(\s*(<[^>]+>|(?:[^()\n]|\([^()]*\))+?)(?=(?:\s+["'][^)]*)?\s*\))
    | <img\s[^>]*?src=("[^"]+"|'[^']+'|[^\s>]+)
    | ^\[[^\]]+\]:\ *(\S+\.(?:png|jpe?g|gif|svg|webp))  # [nom]: a.png
    """,
    re.DOTALL | re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)


def clean_copy(notebook: NotebookNode) -> NotebookNode:
    """Les mêmes cellules, sans leurs sorties ni ce que les éditeurs y ajoutent."""
    copy = v4.new_notebook(metadata={"kernelspec": KERNEL})
    makers = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell}
    for cell in notebook.cells:
        new = makers.get(cell.cell_type, v4.new_raw_cell)(cell.source)
        new.metadata = {k: v for k, v in cell.metadata.items() if k in KEPT_METADATA}
        new.metadata.tags = sorted(tags(cell))
        if cell.cell_type == "markdown" and cell.get("attachments"):
            new.attachments = cell.attachments
        copy.cells.append(new)
    return copy


def embed_images(cell: NotebookNode, folder: Path) -> list[str]:
    """Joint à une cellule de texte ses images de `folder` ; signale les manquantes."""
    missing = []

    def embed(match: re.Match[str]) -> str:
        written = match[2] or match[3] or match[4] or ""
        address = unquote(written.strip("<>\"'"))
        attached = [f"attachment:{unquote(n)}" for n in cell.get("attachments", {})]
        if address in ["", *attached] or re.match("https?:|data:", address):
            return match[0]
        kind = mimetypes.guess_type(address)[0] or ""
        if not (kind.startswith("image/") and (folder / address).is_file()):
            missing.append(f"l'image {address} est introuvable")
            return match[0]
        name = digest(address) + Path(address).suffix.lower()
        content = base64.b64encode((folder / address).read_bytes()).decode()
        cell.setdefault("attachments", {})[name] = {kind: content}
        quote = '"' if match[3] else ""
        return f"{match[0].removesuffix(written)}{quote}attachment:{name}{quote}"

    if cell.cell_type == "markdown":
        cell.source = IMAGE.sub(embed, cell.source)
    return missing


def local_paths(*folders: Path) -> re.Pattern[str]:
    """Motif de ces dossiers et de ceux de la machine, dans un chemin absolu."""
    system = [sys.prefix, sys.base_prefix, tempfile.gettempdir()]
    paths = {*folders, Path.cwd(), Path.home(), *map(Path, system)}
    paths = {form for path in paths for form in (path.absolute(), path.resolve())}
    texts = {form for p in paths if p.name for form in (str(p), p.as_posix())}
    texts |= {text.replace("\\", "\\\\") for text in texts}
    longest_first = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    return re.compile(rf"(?:(?<![\w.])|(?<=\dm))({longest_first})(?![\w-])")


def mask(value: Any, pattern: re.Pattern[str]) -> Any:
    """Remplace `pattern` par « … » dans les textes d'une sortie, images exceptées."""
    if isinstance(value, dict):
        for key in value:
            if not key.startswith("image/"):
                value[key] = mask(value[key], pattern)
    elif isinstance(value, list):
        value[:] = [mask(item, pattern) for item in value]
    return pattern.sub("…", value) if isinstance(value, str) else value
