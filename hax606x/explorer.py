"""L'explorateur : des réglages, une trajectoire et sa courbe d'erreur."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import approx_fprime

from hax606x.figures import COLORS, STAR, draw_levels, draw_path, visible
from hax606x.outcome import outcome

N_ITER = 500


class Problem(NamedTuple):
    """Une fonction à explorer ; avec `has_A`, f et grad prennent A en second argument."""

    f: Callable
    grad: Callable
    minimizer: tuple[float, ...]
    bound: float
    has_A: bool = False


def resting_place(grad: Callable, end: np.ndarray, minimizer: tuple[float, ...]) -> str:
    """Nomme le point critique tout proche de `end`, s'il y en a un, d'après la hessienne."""
    if np.linalg.norm(end - minimizer) < 0.05:
        return ", au minimum global"
    curvatures = np.linalg.eigvalsh(approx_fprime(end, grad).reshape(len(end), len(end)))
    if np.linalg.norm(grad(end)) > 0.05 * abs(curvatures).min():
        return ""
    if curvatures.min() > 0:
        return ", dans un minimum local"
    return ", sur un point-selle ou un maximum"


class Explorer:
    """Tient à jour `figure` d'après les réglages ; `panel` réunit les deux à l'écran."""

    def __init__(
        self,
        problems: dict[str, Problem],
        methods: dict[str, Callable],
        schedules: dict[str, Callable],
    ) -> None:
        self.problems, self.methods, self.schedules = problems, methods, schedules
        slider = {"continuous_update": False}
        self.controls = {
            "problem": widgets.Dropdown(options=list(problems), description="fonction"),
            "method": widgets.Dropdown(options=list(methods), description="méthode"),
            "schedule": widgets.Dropdown(options=list(schedules), description="stratégie"),
            "lr": widgets.FloatLogSlider(
                0.01, min=-4, max=0.3, step=0.005, description="pas", **slider
            ),
            "x": widgets.FloatSlider(1, min=-5, max=5, description="départ θ₁", **slider),
            "y": widgets.FloatSlider(1, min=-5, max=5, description="départ θ₂", **slider),
            "A": widgets.FloatSlider(1, min=0, max=10, description="A", **slider),
        }
        self.figure = Figure(figsize=(9, 3.8))
        self.figure.set_layout_engine("none")  # des marges fixes, pour redessiner vite
        margins = {"left": 0.07, "right": 0.97, "bottom": 0.13, "top": 0.88, "wspace": 0.25}
        self.left, self.right = self.figure.subplots(1, 2, gridspec_kw=margins)
        self.image = widgets.Image(format="png", layout={"max_width": "810px"})
        rows = widgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self.panel = widgets.VBox([rows, self.image])
        for control in self.controls.values():
            control.observe(self.redraw, names="value")
        self.redraw()

    def redraw(self, _change: Any = None) -> None:
        """Relance la descente avec les réglages du moment et redessine."""
        chosen = {name: control.value for name, control in self.controls.items()}
        problem, color = self.problems[chosen["problem"]], COLORS[chosen["method"]]
        dimension, extra = len(problem.minimizer), [chosen["A"]] if problem.has_A else []
        self.controls["y"].disabled, self.controls["A"].disabled = dimension < 2, not extra

        def f(theta: Any) -> np.ndarray:
            return problem.f(np.asarray(theta), *extra)

        def grad(theta: np.ndarray) -> np.ndarray:
            return problem.grad(theta, *extra)

        steps = self.schedules[chosen["schedule"]](N_ITER, chosen["lr"])
        start = [chosen["x"], chosen["y"]][:dimension]
        run = self.methods[chosen["method"]](f, grad, start, steps)
        self.draw(f, problem, run, color)
        caption = outcome(run)
        if caption in ("converge", "descend encore", "n'avance plus"):
            caption += resting_place(grad, run.iterates[-1], problem.minimizer)
        elif caption == "diverge" and chosen["lr"] > 1.01e-4:
            caption += " ; réduisez le pas"
        elif caption == "diverge":
            caption += " ; partez plus près du centre"
        self.figure.suptitle(f"{chosen['method']}, après {run.n_steps} pas : {caption}")
        png = io.BytesIO()
        self.figure.savefig(png, format="png", pil_kwargs={"compress_level": 1})
        self.image.value = png.getvalue()

    def draw(self, f: Callable, problem: Problem, run: Any, color: str) -> None:
        """À gauche la trajectoire, à droite l'écart au minimum global."""
        left, right, bound = self.left, self.right, problem.bound
        for artist in [*left.lines, *left.images, *right.lines]:
            artist.remove()  # bien plus rapide que de refaire les axes
        points, best = run.iterates, problem.minimizer
        if len(best) == 2:
            draw_levels(left, lambda theta: np.log1p(f(theta)), bound, names=("θ₁", "θ₂"))
        else:
            axis = np.linspace(-bound, bound)
            left.plot(axis, f(axis), color="grey")
            left.set(xlabel="θ", ylabel="f", aspect="auto", ylim=(0, f(bound)))
            points, best = np.column_stack([points, run.values]), (best[0], float(f(best[0])))
        draw_path(left, points, color)
        left.plot(*best, **STAR)
        left.set_xlim(-bound, bound)
        gaps = visible(np.maximum(run.values - f(problem.minimizer), 1e-16))
        right.plot(gaps, ".-", color=color, linewidth=1, markersize=2)
        # Sur une plage étroite, un axe logarithmique n'aurait aucune graduation.
        scale = "log" if np.nanmax(gaps) > 100 * np.nanmin(gaps) else "linear"
        right.set(xlabel="itération", ylabel="écart au minimum global", yscale=scale)
        right.minorticks_off()
        right.relim()
        right.autoscale()
        if scale == "linear":
            right.set_ylim(0, 1.1 * np.nanmax(gaps))
