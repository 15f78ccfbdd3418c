"""Le style et les outils de tracé, que les deux notebooks recopient."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

PALETTE = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"]
COLORS = {"classique": "C0", "Nesterov": "C1", "SGD": "C2", "RMSprop": "C4"}
STYLE = {
    "axes.prop_cycle": plt.cycler(color=PALETTE),  # lisible par les daltoniens
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "figure.dpi": 90,
    "lines.linewidth": 1.2,
}


def panels(n: int, title: str, height: float = 3.2) -> list[Axes]:
    """Une rangée de n graphiques, chacun à sa propre échelle."""
    fig = plt.figure(figsize=(11, height))
    fig.suptitle(title)
    return [fig.add_subplot(1, n, k + 1) for k in range(n)]


def visible(numbers: ArrayLike) -> np.ndarray:
    """Remplace les nombres qui ont explosé par NaN, que matplotlib ne trace pas."""
    return np.where(np.abs(numbers) < 1e12, numbers, np.nan)


def draw_levels(ax: Axes, f: Callable, center: tuple, radius: float) -> None:
    """Trace des lignes de niveau de f, sur le carré de demi-côté `radius`."""
    offsets = np.linspace(-radius, radius, 150)
    x, y = np.meshgrid(center[0] + offsets, center[1] + offsets)
    z = f((x, y))
    # Des niveaux réguliers manqueraient les creux. On prend donc le niveau sous lequel
    # se trouvent 1 % des points de la grille, puis 6 %, et ainsi de suite.
    shares = np.arange(0.01, 1, 0.05)
    levels = np.quantile(z, shares)
    viridis = plt.get_cmap("viridis")  # une fonction : 0 donne violet, 1 donne jaune
    colors = viridis(shares)
    ax.contour(x, y, z, levels=levels, colors=colors, linewidths=0.6, alpha=0.6)
    ax.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), aspect="equal")


def draw_path(ax: Axes, points: ArrayLike, color: str) -> None:
    """Trace une trajectoire, avec un rond au départ et une croix à l'arrivée."""
    x, y = visible(points).T
    ax.plot(x, y, ".-", color=color, linewidth=0.8, markersize=2)
    ax.scatter(x[0], y[0], s=70, color="white", edgecolor="black", zorder=4)
    ax.scatter(x[-1], y[-1], marker="x", color="black", zorder=4)


def draw_star(ax: Axes, x: float, y: float) -> None:
    """Marque d'une étoile le point cherché."""
    ax.scatter(x, y, s=250, marker="*", color="gold", edgecolor="black", zorder=3)
