"""Le style et les deux tracés que les notebooks ont en commun."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

# Palette d'Okabe et Ito, lisible par les daltoniens : une méthode garde partout sa couleur.
BLUE, ORANGE, GREEN, RED, PINK = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
COLORS = {
    "classique": BLUE, "Nesterov": RED, "SGD": GREEN, "RMSprop": PINK,
    "Sim-GDA": RED, "Alt-GDA": BLUE, "extragradient": GREEN,
    "constant 0.001": BLUE, "constant 0.1": RED,
    "multistep": GREEN, "cosine": ORANGE, "cosine redémarré": PINK,
}  # fmt: skip
STYLE = {
    "figure.dpi": 90, "figure.figsize": (10, 3.8), "figure.constrained_layout.use": True,
    "axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 11,
    "legend.frameon": False,
}  # fmt: skip
STAR = {"marker": "*", "linestyle": "", "color": "gold", "markeredgecolor": "k", "markersize": 17}


def draw_levels(
    ax: Axes, f: Callable, radius: float, center: tuple = (0, 0), names: tuple = ("x", "y")
) -> None:
    """Trace en gris les niveaux de f ≥ 0 sur un carré (plus sombre : plus haut)."""
    grid = np.array(np.meshgrid(*(np.linspace(c - radius, c + radius, 121) for c in center)))
    heights = np.sqrt(f(grid))  # la racine resserre les niveaux près du fond, là où sont les creux
    levels = ax.contourf(*grid, heights, 14, cmap="Greys", vmax=heights.max() + np.ptp(heights))
    levels.set(edgecolor="darkgrey", linewidth=0.3, antialiased=True)
    ax.set(xlabel=f"${names[0]}$", ylabel=f"${names[1]}$", aspect="equal")
    ax.axis((grid[0].min(), grid[0].max(), grid[1].min(), grid[1].max()))


def draw_path(ax: Axes, points: np.ndarray, color: str, label: str | None = None) -> None:
    """Trace une trajectoire du plan, avec un rond au départ et une croix à l'arrivée."""
    style = ".-" if len(points) < 1000 else "-"
    ax.plot(*points.T, style, color=color, linewidth=1, markersize=3.5, label=label)
    ax.plot(*points[0], "o", color="white", markeredgecolor="black", markersize=9, zorder=4)
    ax.plot(*points[-1], "x", color="black", markeredgewidth=1.8, markersize=6, zorder=5)
