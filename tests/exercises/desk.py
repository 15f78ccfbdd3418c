"""A student's desk: the edition, filled in and run without a kernel."""

import contextlib
import io
import linecache
from functools import cache
from pathlib import Path

from hax606x.exercises.edition import as_exercises
from hax606x.notebooks.definitions import definitions
from hax606x.notebooks.files import EXAM, LAB, read, tags

ROOT = Path(__file__).parents[2]
SHEETS = {"exam": EXAM, "lab": LAB}
STYLES = ["loops", "vectorised", "pseudocode"]
BODY = object()  # in an edit: all that follows the docstring
RESULT = object()  # in an edit: the last value returned, which is the new text's {}
IMPORTS = """
import unicodedata
import numpy as np
from scipy.optimize import minimize
"""


@cache
def edition(sheet):
    return as_exercises(read(ROOT / SHEETS[sheet]))


@cache
def worked(sheet):
    """The source of each function to write, as the worked notebook has it."""
    cells = read(ROOT / SHEETS[sheet]).cells
    return definitions("\n".join(c.source for c in cells if "to-write" in tags(c)))


def solution(sheet, style):
    path = Path(__file__).with_name("solutions") / f"{sheet}_{style}.py"
    return path.read_text(encoding="utf-8")


@cache
def compiled(source):
    """Compiles a cell as Jupyter does, so that a traceback can quote its lines."""
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = len(source), None, source.splitlines(True), name
    return compile(source, name, "exec")


class Desk:
    """The names of a kernel that has run the toolkit, then `sources`."""

    def __init__(self, sheet, *sources):
        self.cells = {cell.id: cell.source for cell in edition(sheet).cells}
        self.names = {}
        self.run(IMPORTS, self.cells["toolkit"], *sources)

    def run(self, *sources):
        for source in sources:
            if "torch." in source:
                exec("import torch", self.names)
            exec(compiled(source), self.names)

    def check(self, name):
        """What the check of `name` shows."""
        shown = io.StringIO()
        try:
            with contextlib.redirect_stdout(shown), contextlib.redirect_stderr(shown):
                exec(compiled(self.cells[f"test-{name}"]), self.names)
        except AssertionError as refusal:
            return "\n".join(refusal._render_traceback_())
        return shown.getvalue().strip()


def edited(sheet, name, *edits):
    """The worked function, after each (old, new) replacement."""
    source = worked(sheet)[name]
    for old, new in edits:
        if old is BODY:
            old, new = source.rpartition('"""')[2], f"\n{new}"
        elif old is RESULT:
            old = source.rpartition("return ")[2]
            new = new.format(old)
        assert old in source, f"{name} no longer contains {old!r}"
        source = source.replace(old, new)
    return source


def desk_with(sheet, name, *edits):
    """The worked functions, with `name` edited. Those that it calls have passed."""
    source = edited(sheet, name, *edits)
    desk = Desk(sheet, *worked(sheet).values(), source)
    for other in worked(sheet):
        if other != name and other in source:
            assert desk.check(other).startswith("✓")
    return desk


def filled(sheet, sources):
    """A new copy of the edition, with these functions and a name."""
    notebook = as_exercises(read(ROOT / SHEETS[sheet]))
    for cell in notebook.cells:
        if "name" in tags(cell):
            cell.source = cell.source.replace('""', '"Abc"')
        if "to-write" in tags(cell):
            (name,) = definitions(cell.source)
            cell.source = sources.get(name, cell.source)
    return notebook
