"""The delta rule (Adaline): at every row, with e = y − (w·x + b), w += η·e·x and b += η·e."""

from fractions import Fraction
from functools import partial
from math import ceil, log10
from typing import Any

import numpy as np

from perceptron_net.errors import option
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.exact import format_number
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import walk
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.fixed_point import FixedPoint, NeedsFloats
from perceptron_net.training.rules.rule import PLAIN_WEIGHTS, Rule
from perceptron_net.training.rules.run import Caveat, Run, Stop
from perceptron_net.training.training_set import TrainingSet

SETTLED = 1e-6  # The most that a pass may move a weight, as a share of the largest.
_EXACT_BITS = 128
_EXACT_CELLS = 20_000  # Of the rows, and of the visits, since fractions are slow.
_BLOW_UP = 1e6  # An error this many times the largest at the start ends the run.


class DeltaRun(Run):
    """Each update makes the numbers longer, so an exact run holds fractions."""

    mistake_driven = False

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options, rows = examples.options, examples.seen.floats
        if self.exact and rows.size > _EXACT_CELLS:
            raise NeedsFloats("exact numbers would grow longer at every row")
        self.form = FixedPoint(examples, exact=False)
        # No update overshoots its row's target while η·‖(x, 1)‖² is 1 or less.
        self.radius2 = float(np.einsum("ij,ij->i", rows, rows).max()) + (not options.fixed_bias)
        self.safe_rate = Fraction(1, 10 ** ceil(log10(max(2 * self.radius2, 10))))
        self.rate = options.rate if "rate" in options.given else self.safe_rate
        self.first_error = max(float(np.abs(self._errors()).max()), 1.0)
        if self.exact:
            self.weights = np.array(examples.start, object)
            self.fractions = as_objects(examples.matrix.values.ravel()).reshape(rows.shape)
        self.before_pass = self.weights[0].copy()
        self.blown_up = False
        self.cap_epochs()
        reason = "the delta rule seeks the least squared error, not the fewest mistakes"
        self.caveat = Caveat(reason, f"try {option('rule', 'primal')}")

    def _errors(self) -> Array:
        weights = self.weights[0].astype(np.float64)
        sums = self.examples.seen.floats @ weights[:-1] + weights[-1]
        return np.asarray(self.examples.labels - sums)

    def safe_updates(self) -> float:
        bits = max(weight.denominator.bit_length() for weight in self.weights[0])
        if bits > _EXACT_BITS or self.visits * self.weights.size > _EXACT_CELLS:
            raise NeedsFloats("exact numbers would grow longer at every row")
        return 1

    def loop(self, log: tuple[Array, ...], work: int) -> None:
        labels, free = self.examples.labels, int(not self.examples.options.fixed_bias)
        state = (self.weights[0], self.before_pass, free, _BLOW_UP * self.first_error)
        place = (self.order, self.cursor, log)
        if self.exact:
            self.blown_up = _delta(self.fractions, labels.tolist(), self.rate, *state, *place)
        else:
            arguments = (self.examples.seen.floats, labels, float(self.rate), *state, *place)
            self.blown_up = run_loop(_delta, 2 * work, *arguments)

    def finished(self) -> Stop | None:
        return "done" if self.blown_up else "settled" if self.cursor[walk.CLEAN] else None

    @property
    def failure(self) -> str | None:
        overshoots = not self.cursor[walk.CLEAN] and self.rate * self.radius2 > 2
        if not (
            self.blown_up or (overshoots and np.abs(self._errors()).max() > 4 * self.first_error)
        ):
            return None
        safe = option("rate", format_number(self.safe_rate))
        return f"The run diverged, because the rate is too large. On these rows, {safe} is safe."

    def figures(self) -> dict[str, float]:
        history = self.history
        if not 0 < history.recorded == history.updates:
            return {}
        return {
            "Σe² in the last pass": float(
                history.losses[history.epochs == history.epochs[-1]].sum()
            )
        }


def _delta(
    rows: Any, labels: Any, rate: Any, weights: Any, before_pass: Any, free_bias: int,
    largest_error: float, order: Any, cursor: Any, log: Any,
) -> bool:  # fmt: skip
    """Returns True, and stops, at an error past `largest_error`."""
    count, width = rows.shape
    while walk.goes_on(cursor, log):
        place = cursor[walk.PLACE]
        row = place if order is None else walk.draw(order, place, cursor)
        error = labels[row] - weights[width]
        for column in range(width):
            error -= weights[column] * rows[row, column]
        if abs(error) > largest_error:
            return True
        for column in range(width):
            weights[column] += rate * error * rows[row, column]
        weights[width] += rate * error * free_bias
        walk.log_update(log, cursor, row, place, float(error * error))
        if place + 1 == count:  # A pass that hardly moves the weights counts as clean.
            change = size = 0.0
            for column in range(width + 1):
                change = max(change, float(abs(weights[column] - before_pass[column])))
                size = max(size, float(abs(weights[column])))
                before_pass[column] = weights[column]
            cursor[walk.DIRTY] = int(change > SETTLED * size)
        walk.close_pass(cursor, count)
    return False


_EVERY_ROW = dict.fromkeys(["mistake", "order=restart", "order=random"], "it updates at every row")
_NO_SUM = {"keep=averaged": "its weights settle without an average"}
RULE = Rule(partial(drive, DeltaRun), refuses=PLAIN_WEIGHTS | _EVERY_ROW | _NO_SUM)
