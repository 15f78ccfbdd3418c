"""Four students, and a way to read them from any text."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hax606x.grades import read_grades

CLEAN = """Nom;Analyse;Géométrie;Décision
Élève A;11,5;13;ADM
Élève B;7,25;9;AJ
Élève C;16;10,75;ADM
Élève E;9;8,5;AJ
"""
FINALS = CLEAN.replace("ADM", "10").replace("AJ", "9,99")
GRADES = [[11.5, 13], [7.25, 9], [16, 10.75], [9, 8.5]]
NAMES = {"columns": ["Analyse", "Géométrie"], "outcome": "Décision"}


def read(text, encoding="utf-8", **options):
    with TemporaryDirectory() as folder:
        path = Path(folder, "notes.csv")
        path.write_bytes(text.encode(encoding))
        return read_grades(path, **NAMES | options)


def on_scales(*scales):
    """The students' two grades and a final one, each on its own scale."""
    out_of_20 = np.column_stack([GRADES, [12, 8, 14, 1.5]])
    lines = ["Nom;Numéro;Analyse;Géométrie;Décision"]
    for i, grades in enumerate(out_of_20 * scales / 20):
        lines.append(f"Élève {i};2200010{i};" + ";".join(f"{g:g}" for g in grades))
    return "\n".join(lines)


def with_column(text, *cells):
    """The text with one more column on its left."""
    return "".join(f"{c};{line}\n" for c, line in zip(cells, text.splitlines()))


def assert_clean(grades, left_out=()):
    assert grades.X.tolist() == GRADES
    assert grades.y.tolist() == [1, 0, 1, 0]
    assert [line for line, _ in grades.left_out] == list(left_out)
