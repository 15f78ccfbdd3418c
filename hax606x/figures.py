"""Le style et les outils d'affichage, que les deux notebooks recopient."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet
from numpy.typing import ArrayLike

PALETTE = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"]
COLORS = {"classique": "C0", "Nesterov": "C1", "SGD": "C2", "RMSprop": "C4"}
STYLE = {
    "axes.prop_cycle": plt.cycler(color=PALETTE),  # lisible par les daltoniens
    "axes.titlesize": 10,
    "figure.dpi": 90,
    "lines.linewidth": 1.2,
}


def rounded(numbers: Any) -> Any:
    """Un nombre ou un vecteur, arrondi au millième pour l'affichage."""
    is_tiny = np.abs(numbers) < 0.0005  # -1e-9 s'arrondirait en « -0.0 »
    return np.where(is_tiny, 0, np.round(numbers, 3)).tolist()


def visible(numbers: ArrayLike) -> np.ndarray:
    """Au-delà de 10¹², un nombre a explosé : il devient NaN, qui ne se trace pas."""
    return np.where(np.abs(numbers) < 1e12, numbers, np.nan)


def outcome(values: ArrayLike, result: str) -> str:
    """Le texte `result`, sauf si la suite `values` a explosé : on dit alors quand."""
    has_exploded = np.isnan(visible(values))
    if has_exploded[-1]:
        return f"explose à l'itéré {has_exploded.argmax()}"
    return result


def panels(
    title: str, n_rows: int, n_columns: int, height: float = 3, **options: Any
) -> np.ndarray:
    """Une figure titrée, et ses graphiques, ligne après ligne."""
    fig, axes = plt.subplots(n_rows, n_columns, figsize=(12, height), **options)
    fig.suptitle(title)
    fig.subplots_adjust(top=1 - 0.6 / height, wspace=0.4, hspace=0.35)
    return np.ravel(axes)


def side_legend(ax: Axes) -> None:
    """Place la légende à droite du graphique, où elle ne cache rien."""
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def draw_levels(
    ax: Axes, f: Callable, points: ArrayLike, margin: float = 0.15
) -> ContourSet:
    """Trace les niveaux de f, les plus bas en blanc, tout autour de `points`."""
    x_min, y_min = np.nanmin(visible(points), axis=0) - margin
    x_max, y_max = np.nanmax(visible(points), axis=0) + margin
    x, y = np.meshgrid(np.linspace(x_min, x_max, 120), np.linspace(y_min, y_max, 120))
    grid = np.array([x, y])
    try:
        heights = np.reshape(f(grid), x.shape)
    except (TypeError, ValueError):  # f ne sait calculer qu'un point à la fois
        heights = np.apply_along_axis(f, 0, grid)
    ax.set(xlim=(x_min, x_max), ylim=(y_min, y_max))
    return ax.contourf(x, y, heights, levels=20, cmap="Greys", alpha=0.6)


def draw_path(
    ax: Axes, points: ArrayLike, color: str, label: str | None = None
) -> None:
    """Trace une trajectoire, avec un rond au départ et une croix à l'arrivée."""
    x, y = visible(points).T
    ax.plot(x, y, ".-", color=color, linewidth=0.8, markersize=2, label=label)
    ax.scatter(x[0], y[0], s=70, color="white", edgecolor="black", zorder=4)
    ax.scatter(x[-1], y[-1], marker="x", color="black", zorder=4)


def draw_star(ax: Axes, x: float, y: float) -> None:
    """Marque d'une étoile le point cherché."""
    ax.scatter(x, y, s=250, marker="*", color="gold", edgecolor="black", zorder=3)
