"""Littlestone's Winnow, on n inputs of 0 and 1. Weights start at 1, and the threshold is n.

A missed high row doubles the weights of its ones, and a false high halves them.
"""

from fractions import Fraction

import numpy as np

from perceptron_net.errors import OptionError, option
from perceptron_net.numeric.exact import common_denominator, scaled
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.fixed_point import FixedPoint, NeedsFloats, Rows, weighted_sum
from perceptron_net.training.rules.run import Caveat, Run
from perceptron_net.training.rules.walk import Walk, goes_on, is_mistake, next_row, record
from perceptron_net.training.training_set import TrainingSet

_TOO_FINE = "the weights differ too widely for exact sums"


def winnow(walk: Walk, rows: Rows, weights: Array, top: float, bottom: float) -> bool:
    """The factor is `top / bottom`. Returns whether every division was exact."""
    exact = True
    while goes_on(walk):
        row = next_row(walk)
        y, total = rows.y[row], weighted_sum(weights, 0, rows, row)
        if is_mistake(walk, row, y, total):
            times, over = (top, bottom) if y > 0 else (bottom, top)
            for column in range(rows.x.shape[1]):
                if rows.x[row, column]:
                    exact = exact and weights[0, column] * times % over == 0
                    weights[0, column] = weights[0, column] * times / over
            record(walk, row, -y * total, 0)
    return exact


class WinnowRun(Run):
    """The rate is the factor. An exact run holds floats that are whole numbers of a small unit."""

    most_epochs = 10_000

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options, width = examples.options, examples.matrix.values.shape[1]
        self.rate = options.rate if "rate" in options.given else 2
        start = examples.start[0]
        if examples.matrix.signals != "binary":
            raise OptionError(f"{option('rule', 'winnow')} needs inputs that are all 0 or 1.")
        if self.rate <= 1:
            raise OptionError(f"Winnow multiplies by {option('rate')}, so it must be above 1.")
        self.form = FixedPoint(examples, exact=False)
        if self.exact:
            # A weight rises only while it is under the threshold, which bounds every sum.
            factors = self.rate.numerator * self.rate.denominator
            reach = max(1, max(start), -min(start)) * factors**2 * (width + 1)
            per_one = common_denominator(start)
            if reach * per_one >= 2**53:
                raise NeedsFloats(_TOO_FINE)
            while reach * per_one * factors < 2**53:
                per_one *= factors
            self.form.start = np.array([scaled(start, per_one)], np.float64)
            self.form.unit = self.form.bias_unit = Fraction(1, per_one)
        self.cursor.right_at_zero = examples.tie
        reason = "Winnow has only positive weights and a fixed threshold, and may never find them"
        self.caveat = Caveat(reason, f"try {option('rule', 'primal')}")

    def loop(self, walk: Walk, work: int) -> None:
        factor = map(float, self.rate.as_integer_ratio())
        if not run_loop(winnow, work, walk, self.form.rows, self.weights, *factor) and self.exact:
            raise NeedsFloats(_TOO_FINE)
