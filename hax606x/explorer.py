"""L'explorateur : des réglages, une trajectoire et sa courbe d'erreur."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from hax606x.figures import COLORS, STAR, draw_levels, draw_path

N_ITER = 500
OUTCOMES = {
    "converged": "Convergence (gradient presque nul) en {} pas",
    "maxiter": "Pas de convergence en {} pas",
    "diverged": "Divergence en {} pas : réduisez le pas",
}


class Problem(NamedTuple):
    """Une fonction à explorer ; avec `has_A`, f et grad prennent A en second argument."""

    f: Callable
    grad: Callable
    minimizer: tuple[float, ...]
    bound: float
    has_A: bool = False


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
            "lr": widgets.FloatLogSlider(0.01, min=-4, max=0.3, description="pas", **slider),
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

        steps = self.schedules[chosen["schedule"]](N_ITER, chosen["lr"])
        start = [chosen["x"], chosen["y"]][:dimension]
        run = self.methods[chosen["method"]](f, lambda t: problem.grad(t, *extra), start, steps)
        self.draw(f, problem, run, color)
        self.figure.suptitle(OUTCOMES[run.status].format(run.n_steps))
        png = io.BytesIO()
        self.figure.savefig(png, format="png", pil_kwargs={"compress_level": 1})
        self.image.value = png.getvalue()

    def draw(self, f: Callable, problem: Problem, run: Any, color: str) -> None:
        """À gauche la trajectoire, à droite l'écart au minimum global."""
        left, right, bound = self.left, self.right, problem.bound
        for artist in [*left.lines, *left.collections, *right.lines]:
            artist.remove()  # bien plus rapide que de refaire les axes
        points, best = run.iterates, problem.minimizer
        if len(best) == 2:
            names = r"\theta_1", r"\theta_2"
            draw_levels(left, lambda theta: np.log1p(f(theta)), bound, names=names)
        else:
            axis = np.linspace(-bound, bound)
            left.plot(axis, f(axis), color="grey")
            left.set(xlabel=r"$\theta$", ylabel="$f$", aspect="auto", ylim=(0, f(bound)))
            points, best = np.column_stack([points, run.values]), (best[0], float(f(best[0])))
        shrink = np.maximum(1, abs(points).max(axis=1, keepdims=True) / 1e4)  # en cas d'explosion
        draw_path(left, points / shrink, color)
        left.plot(*best, **STAR)
        left.set_xlim(-bound, bound)
        gaps = np.clip(run.values - f(problem.minimizer), 1e-16, 1e100)
        right.semilogy(gaps, ".-", color=color, linewidth=1, markersize=2)
        right.set(xlabel="itération", ylabel="écart au minimum global")
        right.minorticks_off()
        right.relim()
        right.autoscale_view()
