import pytest

from hax606x.notebooks.files import LAB

PARABOLA, RASTRIGIN = {"problem": "1 + θ²"}, {"problem": "Rastrigin"}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("settings", "caption"),
    [
        (PARABOLA | {"lr": 0.5}, "après 1 pas : converge, au minimum global"),
        (PARABOLA | {"lr": 0.99}, "descend encore"),
        (PARABOLA | {"lr": 1}, "cycle de période 2"),
        (PARABOLA | {"lr": 1.01}, "diverge ; réduisez le pas"),
        (PARABOLA | {"lr": 1.002}, "s'éloigne"),
        (PARABOLA | {"x": 0}, "après 0 pas : converge"),
        (RASTRIGIN, "converge, dans un minimum local"),
        (RASTRIGIN | {"lr": 1e-4}, "descend encore, dans un minimum local"),
        (RASTRIGIN | {"lr": 0.1}, "oscille"),
        (RASTRIGIN | {"lr": 0.1, "schedule": "cosine"}, "converge, au minimum global"),
        (RASTRIGIN | {"A": 0, "method": "RMSprop"}, "minimum global"),
        ({"x": -1}, "cycle de période 2"),
        ({"x": -1, "method": "Nesterov"}, "converge, au minimum global"),
        ({"x": 0}, "point-selle"),
        ({"x": 5, "y": 5, "lr": 1e-4}, "diverge ; partez plus près"),
    ],
)
def test_caption_and_numbered_axis(after_run_all, settings, caption):
    session = after_run_all(LAB)
    session.run(session.find("explorer = Explorer("))
    explorer = session.names["explorer"]
    before = explorer.image.value
    for control, value in settings.items():
        explorer.controls[control].value = value
    assert caption in explorer.figure.get_suptitle() and explorer.image.value != before
    low, high = explorer.right.get_ylim()
    assert sum(low <= tick <= high for tick in explorer.right.get_yticks()) >= 2
