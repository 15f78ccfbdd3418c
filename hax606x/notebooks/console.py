"""Ce que les commandes écrivent dans le terminal."""

import os
import re
import shlex
import sys
from pathlib import Path


def say(line: str) -> None:
    """Affiche aussitôt une ligne d'avancement."""
    print(f"  {line}", flush=True)


def quoted(path: Path) -> str:
    """Un chemin à coller dans un terminal, sous Windows comme ailleurs."""
    is_expanded = os.name != "nt" and re.search(r'[$`!"\\]', str(path))
    return shlex.quote(str(path)) if is_expanded else f'"{path}"'


def report(title: str, problems: list[str]) -> None:
    """S'il y a des problèmes, les liste tous et termine en échec."""
    if problems:
        sys.exit("\n  ".join([title, *problems]))
