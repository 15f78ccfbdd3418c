"""L'explorateur du TP : des réglages, une trajectoire et la pente à chaque pas."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.figure import Figure

from hax606x.figures import COLORS, draw_levels, draw_path, outcome, rounded, visible

N_ITER = 500
EPS = 1e-6
BOUND = 5.5
MARGINS = {"left": 0.07, "right": 0.97, "bottom": 0.13, "top": 0.84, "wspace": 0.25}
# La valeur d'un curseur se lit dans le titre : son propre champ lirait 0,99 comme 0.
SLIDER = {"continuous_update": False, "readout": False}


class Problem(NamedTuple):
    """Une fonction à explorer ; avec `has_A`, f et grad ont un paramètre A."""

    f: Callable
    grad: Callable
    dimension: int = 2
    has_A: bool = False


def read_step(text: str) -> float:
    """Le pas tapé, avec un point ou une virgule."""
    with suppress(ValueError):
        lr = float(text.replace(",", "."))
        if 0 < lr < np.inf:
            return lr
    raise ValueError(f"le pas « {text} » n'est pas un nombre strictement positif")


def step_slider(typed: widgets.Text) -> widgets.FloatLogSlider:
    """Un curseur qui écrit le pas dans `typed`, et suit ce qu'on y tape."""
    slider = widgets.FloatLogSlider(0.01, min=-4, max=0.3, step=0.005, **SLIDER)

    def write(_change: object) -> None:
        typed.value = f"{slider.value:.3g}"

    def follow(_change: object) -> None:
        slider.unobserve(write, names="value")
        with suppress(ValueError):  # la figure dira ce qui ne va pas
            slider.value = read_step(typed.value)
        slider.observe(write, names="value")

    slider.observe(write, names="value")
    typed.observe(follow, names="value")
    return slider


def controls(problems: dict, methods: dict, schedules: dict) -> dict:
    """Les menus et les curseurs, par nom de réglage."""
    slider = partial(widgets.FloatSlider, 1, **SLIDER)
    return {
        "problem": widgets.Dropdown(options=list(problems), description="fonction"),
        "method": widgets.Dropdown(options=list(methods), description="méthode"),
        "schedule": widgets.Dropdown(options=list(schedules), description="stratégie"),
        "x": slider(min=-5, max=5, description="départ θ₁"),
        "y": slider(min=-5, max=5, description="départ θ₂"),
        "A": slider(min=0, max=10, description="A"),
        "lr": widgets.Text("0.01", description="pas", continuous_update=False),
    }


class Explorer:
    """Tient `figure` à jour d'après les réglages ; `panel` réunit les deux."""

    panel = widgets.VBox()  # un seul : déjà affiché, il passe au dernier explorateur

    def __init__(self, problems: dict, methods: dict, schedules: dict) -> None:
        self.problems = problems
        self.methods = methods
        self.schedules = schedules
        self.controls = controls(problems, methods, schedules)
        self.figure = Figure(figsize=(9, 3.8))
        self.figure.set_layout_engine("none")  # des marges fixes, pour redessiner vite
        self.image = widgets.Image(format="png", layout={"max_width": "810px"})
        wrapping = {"flex_flow": "row wrap"}
        shown = [*self.controls.values(), step_slider(self.controls["lr"])]
        row = widgets.HBox(shown, layout=wrapping)
        self.panel.children = [row, self.image]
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
            caption = f"{type(error).__name__} :\n{error}"
        title = f"{chosen['method']} sur {chosen['problem']}, {caption}"
        self.figure.suptitle(title, parse_math=False)
        png = io.BytesIO()
        self.figure.savefig(png, format="png")
        self.image.value = png.getvalue()

    @np.errstate(all="ignore")  # une divergence se lit dans le titre
    def draw(self, chosen: dict) -> str:
        """Trace la descente choisie, et en donne les réglages et l'arrivée."""
        f, grad, dimension, has_A = self.problems[chosen["problem"]]
        self.controls["y"].disabled = dimension < 2
        self.controls["A"].disabled = not has_A
        lr = read_step(chosen["lr"])
        start = (chosen["x"], chosen["y"]) if dimension == 2 else chosen["x"]
        settings = f"depuis {rounded(start)}, pas {lr} ({chosen['schedule']})"
        if has_A:
            settings += f", A = {chosen['A']:g}"
            f = partial(f, A=chosen["A"])
            grad = partial(grad, A=chosen["A"])
        steps = self.schedules[chosen["schedule"]](N_ITER, lr)
        iterates, values = self.methods[chosen["method"]](f, grad, start, steps)
        slopes = np.array([np.linalg.norm(grad(point)) for point in iterates])

        left, right = self.figure.subplots(1, 2, gridspec_kw=MARGINS)
        color = COLORS.get(chosen["method"], "black")
        if dimension == 2:
            corners = [(-BOUND, -BOUND), (BOUND, BOUND)]
            draw_levels(left, lambda point: np.arcsinh(f(point)), corners, margin=0)
            draw_path(left, iterates, color)
            left.set(xlabel="θ₁", ylabel="θ₂", aspect="equal")
        else:
            t = np.linspace(-BOUND, BOUND)
            left.plot(t, f(t), color="grey")
            left.set(xlabel="θ", ylabel="f", xlim=left.get_xlim(), ylim=left.get_ylim())
            draw_path(left, np.column_stack([iterates, values]), color)
        right.axhline(EPS, color="grey", linestyle=":")
        right.semilogy(visible(slopes), color=color)
        right.set(xlabel="itération", ylabel="‖∇f‖ (ε en pointillés)")
        right.minorticks_off()
        end = f"f = {rounded(values[-1]):.4g} et ‖∇f‖ = {slopes[-1]:.2g}"
        return f"{settings}\n" + outcome(values, f"après {len(values) - 1} pas, {end}")
