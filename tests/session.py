"""Runs a notebook's cells in this process, which is far quicker than a kernel."""

import ast
import io
import re
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.text import Text

plt.switch_backend("agg")


@dataclass
class Output:
    text: str  # what is printed, the table shown, and every label of the figures
    drawn: list  # the bytes of each curve, to compare two runs
    axes: list = field(compare=False)
    value: object = field(compare=False)  # the cell's last expression


def curves(ax):
    """The y values of each curve of a panel."""
    return [np.asarray(line.get_ydata(), dtype=float) for line in ax.lines]


class Session:
    def __init__(self, notebook):
        self.sources = {cell.id: cell.source for cell in notebook.cells}
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.names = {}
        self.outputs = {}

    def __getattr__(self, name):
        """A function or a constant of the notebook."""
        return self.names[name]

    def run_all(self):
        self.outputs = {cell.id: self.run(cell.id) for cell in self.cells}

    def run(self, id, *edit):
        """Runs a cell, after replacing each (old, new) pair of `edit` in its text."""
        source = self.sources[id]
        for old, new in zip(edit[::2], edit[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        return self.execute(source, render=bool(edit))

    def execute(self, source, render=False):
        """Runs code as a cell would, with warnings as errors."""
        tree = ast.parse(re.sub(r"(?m)^%.*", "", source))
        if isinstance(tree.body[-1], ast.Expr):
            target = ast.Name("_value", ast.Store())
            tree.body[-1] = ast.Assign([target], tree.body[-1].value)
        self.names["display"] = lambda shown: print(getattr(shown, "data", shown))
        code = compile(ast.fix_missing_locations(tree), "cell", "exec")
        with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", DeprecationWarning)
            try:
                with patch.object(plt, "show"):
                    exec(code, self.names)
                figures = [plt.figure(number) for number in plt.get_fignums()]
                for figure in figures if render else ():
                    figure.canvas.draw()
            finally:
                plt.close("all")
        value = self.names.pop("_value", None)
        texts = [printed.getvalue()]
        texts += [value.to_string()] if isinstance(value, pd.DataFrame) else []
        texts += [t.get_text() for figure in figures for t in figure.findobj(Text)]
        axes = [ax for figure in figures for ax in figure.axes]
        drawn = [curve.tobytes() for ax in axes for curve in curves(ax)]
        return Output("\n".join(texts), drawn, axes, value)

    def quotes(self, id, *figures):
        """Whether a Markdown cell gives each of these figures, digit for digit."""
        patterns = [rf"(?<![\d.]){re.escape(str(f))}(?!\.?\d)" for f in figures]
        return all(re.search(pattern, self.sources[id]) for pattern in patterns)
