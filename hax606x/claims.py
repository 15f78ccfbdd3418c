"""Confronte une phrase d'un notebook à ses résultats."""

import sys

OUTDATED = "Avec ces valeurs, cette phrase ne vaut plus :"


def claim(holds: bool, sentence: str) -> None:
    """Signale, sans interrompre le notebook, une phrase que les résultats démentent."""
    if not holds:
        print(OUTDATED, f"« {sentence} »", file=sys.stderr)
