import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from session import Session

from hax606x.notebooks.course import lay_out
from hax606x.notebooks.files import read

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
def format_1(tmp_path):
    """The two notebooks and helpers.py of format version 1 (pictures removed), in a folder."""
    shutil.unpack_archive(ROOT / "tests/fixtures/format-1.zip", tmp_path / "old")
    shutil.copytree(ROOT / "data", tmp_path / "old/data")
    return tmp_path / "old"


@pytest.fixture(scope="session")
def finished_sessions():
    return {}


@pytest.fixture
def after_run_all(finished_sessions, monkeypatch):
    """Gives a notebook's state after Run All, which is computed once and restored for each test."""
    monkeypatch.chdir(ROOT)

    def session(name):
        if name not in finished_sessions:
            first = Session(read(ROOT / name))
            first.first_outputs = [first.run(cell) for cell in first.cells]
            finished_sessions[name] = first, dict(first.names), dict(plt.rcParams), np.geterr()
        first, names, style, errors = finished_sessions[name]
        first.names.clear()
        first.names.update(names)
        plt.rcParams.update(style)
        np.seterr(**errors)
        np.set_printoptions(precision=4, suppress=True)
        return first

    with plt.rc_context(), np.errstate(), np.printoptions():
        yield session
