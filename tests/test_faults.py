"""The notebooks' own checks must catch a wrong algorithm, whatever outputs they have stored."""

import subprocess
import sys

import pytest

from hax606x.notebooks.files import EXAM, LAB

pytestmark = pytest.mark.acceptance
FAULTS = {
    "gradient sign": (EXAM, "helpers.py", "2 * point + 2 * np.pi", "2 * point - 2 * np.pi"),
    "logistic sign": (LAB, "helpers.py", "residuals = (y - ", "residuals = -(y - "),
    "swapped players": (
        EXAM, EXAM,
        "qs, ps = gda(grad_x, grad_y, q_init, p_init,",
        "ps, qs = gda(lambda p, q: grad_y(q, p), lambda p, q: grad_x(q, p), p_init, q_init,",
    ),
    "old x in Alt-GDA": (EXAM, "helpers.py", "grad_y(x_next, y)", "grad_y(x, y)"),
    "epsilon outside the root": (
        LAB, "helpers.py", "np.sqrt(mean_square + smoothing)", "(np.sqrt(mean_square) + smoothing)"
    ),
}  # fmt: skip


@pytest.mark.parametrize(("notebook", "file", "right", "wrong"), FAULTS.values(), ids=FAULTS)
def test_nbval_catches(project, notebook, file, right, wrong):
    text = (project / file).read_text(encoding="utf-8")
    assert text.count(right) == 1
    (project / file).write_text(text.replace(right, wrong), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "hax606x", "sync"], cwd=project, check=True)
    command = [sys.executable, "-m", "pytest", "-x", "--nbval-lax", "--nbval-current-env", notebook]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert result.returncode == 1 and "AssertionError" in result.stdout


def test_nbval_catches_a_sentence_that_no_longer_holds(project):
    text = (project / EXAM).read_text(encoding="utf-8")
    (project / EXAM).write_text(text.replace("BOUND = 1,", "BOUND = 2,"), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-x", "--nbval", "--nbval-current-env", EXAM]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert result.returncode == 1 and "stderr" in result.stdout
