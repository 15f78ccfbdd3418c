import pytest

PARABOLA, RASTRIGIN = {"problem": "1 + θ²"}, {"problem": "Rastrigin"}


def caption(lab, settings, *edit):
    lab.run("explorer", *edit)
    explorer = lab.EXPLORER
    before = explorer.image.value
    for control, value in settings.items():
        explorer.controls[control].unobserve(explorer.redraw, names="value")
        explorer.controls[control].value = value
    explorer.redraw()
    assert explorer.image.value != before
    return explorer.figure.get_suptitle()


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (PARABOLA | {"lr": "0,99"}, "pas 0.99 (constant)\naprès 500 pas, f = 1 et"),
        (PARABOLA | {"lr": "0.99"}, f"‖∇f‖ = {2 * 0.98**500:.2g}"),
        (PARABOLA | {"lr": "1"}, "f = 2 et ‖∇f‖ = 2"),
        (PARABOLA | {"lr": "1.01"}, f"f = {1 + 1.02**1000:.4g}"),
        (RASTRIGIN | {"lr": "1e-1", "schedule": "cosine"}, "pas 0.1 (cosine), A = 1"),
        (RASTRIGIN | {"A": 0, "method": "RMSprop"}, "f = 0 et"),
        ({"x": -1, "method": "Nesterov"}, "après 352 pas, f = 0 et"),
        ({"x": 0}, "depuis [0.0, 1.0], pas 0.01 (constant)\naprès 0 pas, f = 14.2"),
        ({"x": 5, "y": 5}, "(constant)\nexplose à l'itéré 1"),
        ({"lr": "-1"}, "« -1 » n'est pas un nombre strictement positif"),
        ({"lr": "0;1"}, "« 0;1 » n'est pas un nombre"),
    ],
)
def test_caption(lab, settings, expected):
    assert expected in caption(lab, settings)


def test_the_panel_on_screen_follows_a_rerun_of_the_definitions(lab):
    on_screen = lab.run("explorer-panel").value
    lab.run("explorer", "Problem(beale, beale_grad)", "Problem(sum, np.zeros_like)")
    assert on_screen.children[-1] is lab.EXPLORER.image


def test_the_slider_and_the_typed_step_follow_each_other(lab):
    lab.run("explorer")
    *_, typed, slider = lab.EXPLORER.panel.children[0].children
    typed.value = "0,9876"
    assert (typed.value, slider.value) == ("0,9876", 0.9876)
    slider.value = 0.1
    assert "pas 0.1 " in lab.EXPLORER.figure.get_suptitle()


@pytest.mark.parametrize(
    ("method", "expected"),
    [("partial(nesterov, momentum=0.5)", "après 500 pas"), ("sgd", "TypeError")],
)
def test_a_students_method_is_drawn_or_its_error_shown(lab, method, expected):
    edit = "methods={", f"methods={{'classique': nesterov, 'mienne': {method},"
    assert expected in caption(lab, {"method": "mienne"}, *edit)
