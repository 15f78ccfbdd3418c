"""L'explorateur du TP : des réglages, une trajectoire et la pente à chaque pas."""

import io
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from hax606x.figures import COLORS, draw_levels, draw_path, visible

N_ITER = 500
EPS = 1e-6
BOUND = 5.5
MARGINS = {"left": 0.07, "right": 0.97, "bottom": 0.13, "wspace": 0.25}


class Problem(NamedTuple):
    """Une fonction à explorer ; avec `has_A`, f et grad ont un paramètre A."""

    f: Callable
    grad: Callable
    dimension: int = 2
    has_A: bool = False


def ending(iterates: np.ndarray, values: np.ndarray, slope: float) -> str:
    """Où en est une descente, d'après ses derniers itérés et sa dernière pente."""
    if np.isnan(visible(values[-1])):
        return "diverge"
    moves = np.diff(iterates[-10:], axis=0)
    if slope <= EPS:
        state = "gradient nul"
    elif values[-1] > values[0] and np.all(np.diff(values) > 0):
        state = "s'éloigne"
    elif np.any(moves[:-1] * moves[1:] < 0):
        state = "oscille"
    else:
        state = "avance encore"
    return f"{state} après {len(values) - 1} pas, f = {values[-1]:.3f}"


def controls(problems: dict, methods: dict, schedules: dict) -> dict:
    """Les menus et les curseurs, par nom de réglage."""
    slider = partial(widgets.FloatSlider, 1, continuous_update=False)
    log_slider = partial(widgets.FloatLogSlider, continuous_update=False, step=0.005)
    return {
        "problem": widgets.Dropdown(options=list(problems), description="fonction"),
        "method": widgets.Dropdown(options=list(methods), description="méthode"),
        "schedule": widgets.Dropdown(options=list(schedules), description="stratégie"),
        "lr": log_slider(0.01, min=-4, max=0.3, description="pas"),
        "x": slider(min=-5, max=5, description="départ θ₁"),
        "y": slider(min=-5, max=5, description="départ θ₂"),
        "A": slider(min=0, max=10, description="A"),
    }


class Explorer:
    """Tient `figure` à jour d'après les réglages ; `panel` réunit les deux."""

    def __init__(self, problems: dict, methods: dict, schedules: dict) -> None:
        self.problems = problems
        self.methods = methods
        self.schedules = schedules
        self.controls = controls(problems, methods, schedules)
        self.figure = Figure(figsize=(9, 3.8))
        self.figure.set_layout_engine("none")  # des marges fixes, pour redessiner vite
        self.image = widgets.Image(format="png", layout={"max_width": "810px"})
        wrapping = {"flex_flow": "row wrap"}
        row = widgets.HBox(list(self.controls.values()), layout=wrapping)
        self.panel = widgets.VBox([row, self.image])
        for control in self.controls.values():
            control.observe(self.redraw, names="value")
        self.redraw()

    def redraw(self, _change: object = None) -> None:
        """Remplace l'image, au besoin par l'erreur qu'a levée une fonction du TP."""
        chosen = {name: control.value for name, control in self.controls.items()}
        self.figure.clear()
        try:
            caption = self.draw(chosen)
        except Exception as error:  # un widget la tairait, sous l'ancienne image
            self.figure.clear()
            caption = f"{type(error).__name__}, {error}"
        title = f"{chosen['method']} sur {chosen['problem']} : {caption}"
        self.figure.suptitle(title, parse_math=False)
        png = io.BytesIO()
        self.figure.savefig(png, format="png")
        self.image.value = png.getvalue()

    def draw(self, chosen: dict) -> str:
        """Lance la descente choisie, la trace, et dit comment elle a fini."""
        f, grad, dimension, has_A = self.problems[chosen["problem"]]
        self.controls["y"].disabled = dimension < 2
        self.controls["A"].disabled = not has_A
        if has_A:
            f = partial(f, A=chosen["A"])
            grad = partial(grad, A=chosen["A"])
        start = (chosen["x"], chosen["y"]) if dimension == 2 else chosen["x"]
        steps = self.schedules[chosen["schedule"]](N_ITER, chosen["lr"])
        iterates, values = self.methods[chosen["method"]](f, grad, start, steps)
        slopes = np.array([np.linalg.norm(grad(point)) for point in iterates])

        left, right = self.figure.subplots(1, 2, gridspec_kw=MARGINS)
        color = COLORS.get(chosen["method"], "black")
        if dimension == 2:
            draw_levels(left, f, (0, 0), BOUND)
            draw_path(left, iterates, color)
            left.set(xlabel="θ₁", ylabel="θ₂")
        else:
            t = np.linspace(-BOUND, BOUND)
            left.plot(t, f(t), color="grey")
            left.set(xlabel="θ", ylabel="f", xlim=left.get_xlim(), ylim=left.get_ylim())
            draw_path(left, np.column_stack([iterates, values]), color)
        right.axhline(EPS, color="grey", linestyle=":")
        right.semilogy(visible(slopes), color=color)
        right.set(xlabel="itération", ylabel="‖∇f‖ (ε en pointillés)")
        right.minorticks_off()
        return ending(iterates, values, slopes[-1])
