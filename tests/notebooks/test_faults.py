"""nbval must notice a wrong algorithm from the outputs that the notebooks store."""

import subprocess
import sys

import pytest

from hax606x.notebooks.files import EXAM, LAB

pytestmark = pytest.mark.acceptance
FAULTS = {
    "gradient sign": (EXAM, "2 * point + 2 * np.pi", "2 * point - 2 * np.pi"),
    "logistic sign": (LAB, "residuals = y - ", "residuals = -y + "),
    "swapped players": (
        EXAM,
        "qs, ps = gda(grad_x, grad_y, q_init, p_init,",
        "ps, qs = gda(lambda p, q: R @ q, lambda p, q: R.T @ p, p_init, q_init,",
    ),
    "old x in Alt-GDA": (EXAM, "grad_y(x_next, y)", "grad_y(x, y)"),
    "heavy ball": (LAB, "grad(look_ahead)", "grad(theta)"),
    "epsilon outside the root": (
        LAB,
        "np.sqrt(mean_square + smoothing)",
        "(np.sqrt(mean_square) + smoothing)",
    ),
}


@pytest.mark.parametrize(("name", "right", "wrong"), FAULTS.values(), ids=FAULTS)
def test_nbval_catches(project, name, right, wrong):
    text = (project / name).read_text(encoding="utf-8")
    assert text.count(right) == 1
    (project / name).write_text(text.replace(right, wrong), encoding="utf-8")
    nbval = [sys.executable, "-m", "pytest", "-x", "--nbval", "--nbval-current-env"]
    result = subprocess.run([*nbval, name], cwd=project, capture_output=True, text=True)
    # With the gradient's sign reversed, Newton's method fails before any output.
    sign = "LinAlgError" if "residuals" in right else "Cell outputs differ"
    assert result.returncode == 1 and sign in result.stdout
