"""Runs a notebook's cells in this process, which is far quicker than a kernel."""

import ast
import io
import re
import warnings
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from matplotlib.lines import Line2D
from matplotlib.text import Text

from hax606x.notebooks.files import question_at

plt.switch_backend("agg")


@dataclass
class Output:
    text: str  # what is printed, the table shown, and every label of the figures
    stderr: str
    curves: list


def as_text(value):
    if isinstance(value, pd.DataFrame):
        return value.to_string()
    return value.data if isinstance(value, Markdown) else ""


class Session:
    def __init__(self, notebook):
        self.notebook, self.names = notebook, {}
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]

    def question(self, cell):
        return question_at(self.notebook, self.notebook.cells.index(cell))

    def find(self, text):
        (cell,) = (cell for cell in self.cells if text in cell.source)
        return cell

    def run(self, cell, draw=False):
        """Runs a cell or a string; any warning is an error. `draw` also renders the figures."""
        tree = ast.parse(re.sub(r"(?m)^%.*", "", getattr(cell, "source", cell)))
        last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
        last = ast.fix_missing_locations(ast.Expression(last))
        out, err = io.StringIO(), io.StringIO()
        self.names["display"] = lambda *shown: print(*map(as_text, shown))
        with redirect_stdout(out), redirect_stderr(err), warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", DeprecationWarning)
            try:
                with patch.object(plt, "show"):
                    exec(compile(tree, "cell", "exec"), self.names)
                    value = eval(compile(last, "cell", "eval"), self.names)
                figures = [plt.figure(number) for number in plt.get_fignums()]
                for figure in figures if draw else ():
                    figure.canvas.draw()
            finally:
                plt.close("all")
        texts = [out.getvalue(), as_text(value)]
        texts += [text.get_text() for figure in figures for text in figure.findobj(Text)]
        lines = [line for figure in figures for line in figure.findobj(Line2D)]
        curves = [np.asarray(line.get_xydata()).tobytes() for line in lines]
        return Output("\n".join(texts), err.getvalue(), curves)

    def edit(self, old, new, through=None):
        """Edits a cell, then reruns it and the rest of its question (or up to `through`)."""
        cell = self.find(old)
        outputs = [self.run(cell.source.replace(old, new), draw=True)]
        later = self.cells[self.cells.index(cell) + 1 :]
        last = through or self.question(cell)
        while later and not self.question(later[-1]).startswith(last):
            later.pop()
        outputs += [self.run(cell) for cell in later]
        return Output("\n".join(o.text for o in outputs), "".join(o.stderr for o in outputs), [])
