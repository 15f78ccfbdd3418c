"""docs/helpers.md, run as it is written."""

import doctest
import inspect
import re

from conftest import ROOT

import helpers

MANUAL = ROOT / "docs/helpers.md"


def test_the_examples_give_the_output_shown(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_the_signatures_are_the_real_ones():
    shown = re.findall(r"(?m)^([a-z_]+)(\(.*\))$", MANUAL.read_text("utf-8"))
    assert "end_points" in dict(shown)
    for name, arguments in shown:
        parameters = inspect.signature(getattr(helpers, name)).parameters.values()
        bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
        assert re.sub("<function.*?\\w>(?=,)", "<identity>", str(bare)) == arguments
