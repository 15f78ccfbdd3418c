import shutil
from pathlib import Path

import numpy as np
import pytest

from hax606x.__main__ import COURSE_FILES

ROOT = Path(__file__).parent.parent


@pytest.fixture(params=range(10))
def rng(request):
    """Makes a test a seeded property test: it runs once per seed."""
    return np.random.default_rng(request.param)


@pytest.fixture
def project(tmp_path):
    """A scratch copy of what a student has."""
    folder = tmp_path / "project"
    (folder / "data").mkdir(parents=True)
    for name in COURSE_FILES:
        shutil.copy(ROOT / name, folder / name)
    shutil.copytree(ROOT / "hax606x", folder / "hax606x")
    return folder
