"""Which weights a run hands back: its last, its best or their average."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from perceptron_net.datasets.matrix import blocks
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import Decider, Linear
from perceptron_net.training.running import Run

# The work spent on counting the errors of past weights: at the least, and with `keep="pocket"`.
BEST_WORK = 1 << 26
POCKET_WORK = 1 << 34
_CANDIDATE_CELLS = 1 << 24


class Kept(NamedTuple):
    """A model. Its α is the rate times `share` times the counts, which are made when wanted."""

    how: str
    decider: Decider
    counts: Callable[[], Array]
    share: Number = 1


def kept_model(run: Run) -> Kept:
    keep, record, problem = run.problem.settings.keep, run.record, run.problem
    if keep == "averaged":
        counts, share = record.lifetimes(run.visits), Fraction(1, run.visits)
        return Kept("averaged", problem.decider(counts, share), counts.copy, share)
    if keep == "last" or run.stop == "clean":
        return Kept("last", run.last, record.counts)
    if problem.settings.kernel:
        counts = record.counts(run.best)
        return Kept("best", problem.decider(counts), counts.copy)

    stops = _candidates(run, POCKET_WORK if keep == "pocket" else BEST_WORK)
    form, history = run.history(stops)
    assert isinstance(run.last, Linear)
    last = [*map(Fraction, run.last.weights), run.last.bias]
    units = [form.units[0]] * (len(last) - 1) + [form.units[1]]
    final = np.array([value / unit for value, unit in zip(last, units, strict=True)], np.float64)
    errors = _errors(form.rows, problem.labels, np.vstack([history, final]))
    best = int(errors.argmin())
    # Under a penalty the later weights are the smaller, so they win a tie.
    if best == len(stops) or (problem.settings.penalty and errors[-1] == errors[best]):
        return Kept("best", run.last, record.counts)
    return Kept("best", form.decider(history[best]), partial(record.counts, int(stops[best])))


def _candidates(run: Run, work: int) -> Array:
    """The updates whose weights are tried: all, or those that lasted longest without a mistake."""
    record, (count, width) = run.record, run.problem.matrix.values.shape
    most = max(work, run.visits * width // 8) // (count * (width + 8))
    most = max(min(most, _CANDIDATE_CELLS // (width + 1)), 3)
    if record.kept <= most:
        return np.arange(record.kept + 1)
    lives = np.diff(record.visits)
    return np.sort(np.argpartition(lives, -most)[-most:]) + 1


def _errors(rows: Array, labels: Array, history: Array) -> Array:
    """How many rows each set of weights gets wrong."""
    errors = np.zeros(len(history), np.int64)
    for sets in blocks(len(history), 256):
        weights, thresholds = history[sets, :-1], -history[sets, -1:]
        for part in blocks(len(rows), max(len(weights), rows.shape[1])):
            sums = weights @ rows[part].astype(np.float64, copy=False).T
            wrong = (sums >= thresholds) != (labels[part] > 0)
            errors[sets] += wrong.view(np.uint8).sum(axis=1, dtype=np.int32)
    return errors
