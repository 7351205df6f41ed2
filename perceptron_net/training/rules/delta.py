"""The delta rule (Adaline): at every row, with e = y − (w·x + b), w += η·e·x and b += η·e."""

from fractions import Fraction
from math import ceil, log10
from typing import cast

import numpy as np

from perceptron_net.errors import option
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.exact import format_number
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.fixed_point import (
    FixedPoint,
    NeedsFloats,
    Rows,
    add_row,
    weighted_sum,
)
from perceptron_net.training.rules.run import Caveat, Run, Stop
from perceptron_net.training.rules.walk import Walk, goes_on, in_use, next_row, record
from perceptron_net.training.training_set import TrainingSet

SETTLED = 1e-6  # The most that a pass may move a weight, as a share of the largest.
_EXACT_BITS = 128
_EXACT_CELLS = 20_000  # Of the rows, and of the visits, since fractions are slow.
_BLOW_UP = 1e6  # An error this many times the largest at the start ends the run.


def delta(walk: Walk, rows: Rows, weights: Array, before_pass: Array, largest_error: float) -> bool:
    """Returns True, and stops, at an error past `largest_error`."""
    while goes_on(walk):
        row = next_row(walk)
        error = rows.y[row] - weighted_sum(in_use(weights, walk.held, walk), 0, rows, row)
        if abs(error) > largest_error:
            walk.cursor.place -= 1
            return True
        add_row(weights, 0, rows, row, error)
        record(walk, row, float(error * error), 0)
        if walk.cursor.place == walk.cursor.rows:  # A pass that hardly moves the weights is clean.
            change = size = 0.0
            for column in range(len(before_pass)):
                change = max(change, float(abs(weights[0, column] - before_pass[column])))
                size = max(size, float(abs(weights[0, column])))
                before_pass[column] = weights[0, column]
            walk.cursor.updated = int(change > SETTLED * size)
    return False


class DeltaRun(Run):
    """Each update makes the numbers longer, so an exact run holds fractions."""

    mistake_driven, most_epochs = False, 10_000

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options, rows = examples.options, examples.seen.floats
        if self.exact and rows.size > _EXACT_CELLS:
            raise NeedsFloats("exact numbers would grow longer at every row")
        self.form = FixedPoint(examples, exact=False)
        # No update overshoots its row's target while η·‖(x, 1)‖² is 1 or less.
        lengths2 = np.einsum("ij,ij->i", rows, rows) + (not options.fixed_bias)
        self.radius2 = float(lengths2.sum() if options.batch else lengths2.max())
        self.safe_rate = Fraction(1, 10 ** ceil(log10(max(2 * self.radius2, 10))))
        self.rate = options.rate if "rate" in options.given else self.safe_rate
        self.first_error = max(float(np.abs(self._errors()).max()), 1.0)
        x, y = rows, examples.labels
        step = cast(float, self.rate if self.exact else float(self.rate))
        if self.exact:
            self.weights, y = np.array(examples.start, object), y.astype(object)
            x = as_objects(examples.matrix.values.ravel()).reshape(rows.shape)
        self.rows = Rows(x, y, step, step * (not options.fixed_bias))
        self.before_pass = self.weights[0].copy()
        self.blown_up = False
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

    def loop(self, walk: Walk, work: int) -> None:
        state = (walk, self.rows, self.weights, self.before_pass, _BLOW_UP * self.first_error)
        self.blown_up = delta(*state) if self.exact else run_loop(delta, 2 * work, *state)

    def finished(self) -> Stop | None:
        return "done" if self.blown_up else "settled" if self.cursor.clean else None

    @property
    def failure(self) -> str | None:
        overshoots = not self.cursor.clean and self.rate * self.radius2 > 2
        if not (
            self.blown_up or (overshoots and np.abs(self._errors()).max() > 4 * self.first_error)
        ):
            return None
        safe = option("rate", format_number(self.safe_rate))
        return f"The run diverged, because the rate is too large. On these rows, {safe} is safe."

    def figures(self) -> dict[str, float]:
        history = self.history
        if not (history.complete and history.updates):
            return {}
        last_pass = history.epochs == history.epochs[-1]
        return {"Σe² in the last pass": float(history.losses[last_pass].sum())}
