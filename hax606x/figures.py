"""Le style et les tracés que les notebooks ont en commun."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

# Palette d'Okabe et Ito, lisible par les daltoniens : ce sont les couleurs "C0", "C1", etc.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000"]
BLUE, RED, GREEN, ORANGE, PINK = PALETTE[:5]
COLORS = {"classique": BLUE, "Nesterov": RED, "SGD": GREEN, "RMSprop": PINK}
STYLE = {
    "figure.dpi": 90, "figure.figsize": (10, 3.6), "figure.constrained_layout.use": True,
    "axes.prop_cycle": plt.cycler(color=PALETTE), "axes.titlesize": 10.5, "lines.linewidth": 1.2,
    "figure.subplot.left": 0.07, "figure.subplot.right": 0.98, "figure.subplot.top": 0.87,
    "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "axes.titley": 1,
}  # fmt: skip
STAR = {"marker": "*", "linestyle": "", "color": "gold", "markeredgecolor": "k", "markersize": 14}


def visible(numbers: np.ndarray) -> np.ndarray:
    """Remplace par NaN, que matplotlib ne trace pas, les nombres d'une suite qui a explosé."""
    return np.where(np.abs(numbers) < 1e12, numbers, np.nan)


def draw_levels(
    ax: Axes, f: Callable, radius: float, center: tuple = (0, 0), names: tuple = ("x", "y")
) -> None:
    """Trace en gris les niveaux de f sur un carré (plus sombre : plus haut)."""
    grid = np.array(np.meshgrid(*(np.linspace(c - radius, c + radius, 241) for c in center)))
    heights, box = f(grid), (grid[0].min(), grid[0].max(), grid[1].min(), grid[1].max())
    shades = np.sqrt(heights - heights.min())  # la racine resserre les niveaux près du fond
    ax.imshow(shades, plt.get_cmap("Greys", 14), alpha=0.6, origin="lower", extent=box)
    ax.set(xlabel=names[0], ylabel=names[1], xlim=box[:2], ylim=box[2:])


def draw_path(ax: Axes, points: np.ndarray, color: str, label: str | None = None) -> None:
    """Trace une trajectoire du plan, avec un rond au départ et une croix à l'arrivée."""
    points, style = visible(points), ".-" if len(points) < 1000 else "-"
    ax.plot(*points.T, style, color=color, linewidth=0.8, markersize=3, label=label)
    ax.plot(*points[0], "o", color="white", markeredgecolor="black", markersize=8, zorder=4)
    ax.plot(*points[-1], "x", color="black", markeredgewidth=1.8, markersize=6, zorder=5)


def draw_errors(ax: Axes, errors: np.ndarray, color: str | None, label: str | None = None) -> None:
    """Trace une erreur en échelle logarithmique ; sous 1e-16, elle est nulle aux arrondis près."""
    ax.semilogy(visible(np.maximum(errors, 1e-16)), color=color, label=label)
    ax.minorticks_off()
    low, high = ax.dataLim.intervaly
    ax.set_ylim(low / 4, high * 4)  # au moins une puissance de 10, donc une graduation
