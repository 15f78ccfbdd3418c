"""Dit en quelques mots comment une descente a fini."""

from typing import Any

import numpy as np


def outcome(run: Any) -> str:
    """L'issue d'une descente. Si son budget est épuisé, c'est la fin du trajet qui tranche."""
    if run.status != "maxiter":
        return "converge" if run.status == "converged" else "diverge"
    if run.n_steps < 4:
        return "budget épuisé"
    last_move, two_moves = (np.linalg.norm(run.iterates[-1] - run.iterates[-k]) for k in (2, 3))
    if last_move == 0:
        return "n'avance plus"
    if two_moves <= 1e-6 * last_move:
        return "cycle de période 2"
    head, tail = run.values[: run.n_steps // 2], run.values[-2 - run.n_steps // 10 :]
    if tail.min() > head.max():
        return "s'éloigne"
    rounding = 1e-14 * abs(tail).max()
    return "descend encore" if np.diff(tail).max() <= rounding else "oscille"
