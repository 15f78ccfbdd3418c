"""Détache un notebook de son éditeur et de sa machine."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4

from hax606x.notebooks.files import tags

KEPT_METADATA = {"nbgrader", "editable", "deletable", "jupyter"}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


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
