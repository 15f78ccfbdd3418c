"""The imports that docs/notebooks.md allows."""

import re

import pytest
from conftest import ROOT

PACKAGE = ROOT / "hax606x"
MAY_IMPORT = {
    "notebooks": [],
    "grades": [],
    "exercises": ["notebooks"],
    "classroom": ["notebooks", "exercises", "init"],
}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    code = "\n".join(p.read_text("utf-8") for p in (PACKAGE / folder).rglob("*.py"))
    imported = re.findall(
        r"(?m)^ *(?:from|import) (?:hax606x\.|(?=helpers))(\w+)", code
    )
    assert set(imported) <= {folder, *MAY_IMPORT[folder]}


def test_helpers_takes_the_guards_alone():
    code = (ROOT / "helpers.py").read_text("utf-8")
    assert set(re.findall(r"(?m)^from hax606x(?:\.| import )(\w+)", code)) == {"guards"}
