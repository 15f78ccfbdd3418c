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
        (PARABOLA | {"lr": 0.99}, "oscille après 500 pas, f = 1.000"),
        (PARABOLA | {"lr": 1}, "oscille après 500 pas, f = 2.000"),
        (PARABOLA | {"lr": 1.01}, "s'éloigne"),
        (RASTRIGIN | {"lr": 0.1}, "oscille"),
        (RASTRIGIN | {"lr": 0.1, "schedule": "cosine"}, "gradient nul"),
        (RASTRIGIN | {"A": 0, "method": "RMSprop"}, "f = 0.000"),
        ({"x": -1}, "oscille"),
        ({"x": -1, "method": "Nesterov"}, "gradient nul après 352 pas, f = 0.000"),
        ({"x": 0}, "gradient nul après 0 pas, f = 14.203"),
        ({"x": 5, "y": 5}, "diverge"),
    ],
)
def test_caption(lab, settings, expected):
    assert expected in caption(lab, settings)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("partial(nesterov, momentum=0.5)", "avance encore"), ("sgd", "TypeError")],
)
def test_a_students_method_is_drawn_or_its_error_shown(lab, method, expected):
    edit = "methods={", f"methods={{'classique': nesterov, 'mienne': {method},"
    assert expected in caption(lab, {"method": "mienne"}, *edit)
