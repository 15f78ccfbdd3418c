"""Ce que les commandes écrivent dans le terminal."""

import sys


def say(line: str) -> None:
    """Affiche aussitôt une ligne d'avancement."""
    print(f"  {line}", flush=True)


def report(title: str, problems: list[str]) -> None:
    """S'il y a des problèmes, les liste tous et termine en échec."""
    if problems:
        sys.exit("\n  ".join([title, *problems]))
