import shutil
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from session import Session

from hax606x.init import lay_out
from hax606x.notebooks.files import EXAM, LAB, read

ROOT = Path(__file__).parent.parent


@pytest.fixture(params=range(10))
def rng(request):
    """Makes a test a seeded property test: it runs once per seed."""
    return np.random.default_rng(request.param)


@pytest.fixture
def project(tmp_path):
    """A scratch copy of what a student has."""
    folder = tmp_path / "project"
    list(lay_out(folder, exercises=False))
    return folder


@pytest.fixture
def clone(project):
    """The same with the package, which `python -m hax606x` then takes from there."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "hax606x", project / "hax606x", ignore=ignored)
    return project


@cache
def finished(name):
    session = Session(read(ROOT / name))
    session.run_all()
    return session, dict(session.names)


@pytest.fixture
def after_run_all(monkeypatch):
    """Gives a notebook's state after Run All: computed once, restored for each test."""
    monkeypatch.chdir(ROOT)

    def restore(name):
        session, names = finished(name)
        session.names.clear()
        session.names.update(names)
        session.run("style")
        return session

    with plt.rc_context():
        yield restore


@pytest.fixture
def exam(after_run_all):
    return after_run_all(EXAM)


@pytest.fixture
def lab(after_run_all):
    return after_run_all(LAB)
