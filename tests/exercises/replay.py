"""Replays, with a student's functions, the calls that the worked runs make.

The worked notebook is run once, and its calls are noted in the cells that the edition
turns into tasks. Drawing is left out: students draw their own way.
"""

import contextlib
import inspect
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, wraps

import matplotlib.pyplot as plt
import numpy as np
from desk import ROOT, SHEETS, worked
from session import Session

from hax606x.exercises.sheet import role
from hax606x.notebooks.files import read, tags

DESCENTS = {"gradient_descent", "nesterov", "sgd", "rmsprop"}
GAMES = {"sim_gda", "alt_gda", "play"}
CALLS_KEPT = 6  # of one function in one cell


@dataclass(eq=False)
class Call:
    cell: str
    name: str
    arguments: inspect.BoundArguments
    reached: set  # the asked functions that ran during the call


def is_past_the_task(name, args):
    """The worked exam also descends from many starts at once, which no task asks."""
    return name == "rastrigin_grad" and np.ndim(args[0]) > 1


class Runs:
    def __init__(self, sheet):
        self.functions = {}  # what each asked name stands for at present
        self.cell = None
        self.current = None
        self.noted = defaultdict(list)
        notebook = read(ROOT / SHEETS[sheet])
        session = Session(notebook)
        with contextlib.chdir(ROOT), plt.rc_context(), np.errstate(), np.printoptions():
            for cell in session.cells:
                self.cell = cell.id if role(cell) == "plot" else None
                if "extra" not in tags(cell):
                    session.run(cell.id)
                for name in worked(sheet).keys() & session.names.keys():
                    if name not in self.functions:
                        self.functions[name] = session.names[name]
                        session.names[name] = self.stand_in(name)
        self.cell = None
        self.originals = self.functions
        self.calls = [
            call
            for calls in self.noted.values()
            for call in calls[:: -(-len(calls) // CALLS_KEPT)]
        ]
        self.references = {}

    def stand_in(self, name):
        """Notes its calls. Passed on as an argument, it follows `self.functions`."""

        @wraps(self.functions[name])
        def function(*args, **options):
            if self.current:
                self.current.reached.add(name)
            if self.current or not self.cell or is_past_the_task(name, args):
                return self.functions[name](*args, **options)
            arguments = inspect.signature(function).bind(*args, **options)
            self.current = Call(self.cell, name, deepcopy(arguments), {name})
            self.noted[self.cell, name].append(self.current)
            result = self.functions[name](*args, **options)
            self.current = None
            return result

        return function

    def replay(self, call, functions, seed=None):
        """The call's result. With a seed, from a nudged start and with other blocks."""
        self.functions = functions
        bound = deepcopy(call.arguments)
        if seed is not None:
            rng = np.random.default_rng(seed)
            for key in bound.arguments.keys() & {"x_init", "start"}:
                start = bound.arguments[key]
                bound.arguments[key] = start + rng.normal(0, 1e-6, np.shape(start))
            if "rng" in bound.arguments:
                bound.arguments["rng"] = rng
        with np.errstate(all="ignore"):
            return functions[call.name](*bound.args, **bound.kwargs)

    def assert_true_results(self, functions, names):
        """Replays every call that reaches one of `names`, and compares its result."""
        for call in self.calls:
            if not call.reached & set(names):
                continue
            if call not in self.references:
                seeds = range(5) if call.name in {*DESCENTS, "run_torch"} else []
                self.references[call] = [
                    self.replay(call, self.originals, seed) for seed in (None, *seeds)
                ]
            try:
                compare(call, self.replay(call, functions), *self.references[call])
            except Exception as error:
                raise AssertionError(f"{call.name} in {call.cell}: {error}") from error


def as_path(name, result):
    """One row per iteration, which holds all that the function returns for it."""
    parts = result if name in DESCENTS | GAMES else [result]
    parts = [np.array(part, dtype=float) for part in parts]
    return np.hstack([part.reshape(len(part), -1) for part in parts])


def compare_paths(found, expected, *nudged):
    """Equal, but for what chaos or another partition changes in the worked run."""
    is_bounded = (np.abs(expected) < 1e6).all(axis=1)
    if not is_bounded.all():  # a run that blows up is compared up to then
        expected = expected[: np.argmin(is_bounded)]
    spread = np.zeros(len(expected))
    for other in nudged:
        rows = np.minimum(np.arange(len(expected)), len(other) - 1)
        spread = np.fmax(spread, np.abs(other[rows] - expected).max(axis=1))
    noise = 10 * np.maximum.accumulate(spread)
    for i, (row, expected_row) in enumerate(zip(found, expected)):
        gap = np.abs(row - expected_row).max()
        assert gap <= 1e-4 + noise[i], f"iterate {i} is {row}, not {expected_row}"
    if is_bounded.all():  # the stopping rules allowed end a few steps apart
        gap = np.abs(found[-1] - expected[-1]).max()
        assert gap <= 1e-3 + noise[-1], f"it ends at {found[-1]}, not {expected[-1]}"


def compare(call, found, expected, *nudged):
    """Allows the choices that the sheets leave open, and no other difference."""
    if call.name == "play":  # either player may move first in Alt-GDA
        compare_paths(*(as_path("play", r)[[0, -1]] for r in (found, expected)))
    elif call.name in {*DESCENTS, *GAMES, "run_torch"}:
        compare_paths(*(as_path(call.name, r) for r in (found, expected, *nudged)))
    elif call.name == "run_scipy":
        np.testing.assert_allclose(found.x, expected.x, atol=1e-3)
    elif call.name == "random_start":  # either of numpy's generators
        assert np.shape(found) == (2,) and np.abs(found).max() <= 5.12
    elif call.name == "cosine_restart_schedule":  # either step at a restart
        between = np.arange(len(expected)) % call.arguments.arguments["period"] > 0
        np.testing.assert_allclose(np.array(found)[between], expected[between])
    else:
        np.testing.assert_allclose(found, expected, 1e-6, 1e-9)


@cache
def worked_runs(sheet):
    return Runs(sheet)
