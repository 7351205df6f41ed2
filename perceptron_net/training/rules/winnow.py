"""Littlestone's Winnow, on n inputs of 0 and 1. Weights start at 1, and the gate fires at n.

A missed high row doubles the weights of its ones, and a false high halves them.
"""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from perceptron_net.errors import OptionError, option
from perceptron_net.numeric.exact import common_denominator, scaled
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import walk
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.fixed_point import FixedPoint, NeedsFloats
from perceptron_net.training.rules.rule import PLAIN_WEIGHTS, Rule
from perceptron_net.training.rules.run import Caveat, Run
from perceptron_net.training.training_set import TrainingSet

_TOO_FINE = "the weights differ too widely for exact sums"


class WinnowRun(Run):
    """The rate is the factor. An exact run holds floats that are whole numbers of a small unit."""

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options, width = examples.options, examples.matrix.values.shape[1]
        self.rate = options.rate if "rate" in options.given else 2
        start = examples.start[0] if "start" in options.given else (*[1] * width, -width)
        if examples.matrix.signals != "binary":
            raise OptionError(f"{option('rule', 'winnow')} needs inputs that are all 0 or 1.")
        if self.rate <= 1:
            raise OptionError(f"Winnow multiplies by {option('rate')}, so it must be above 1.")
        if min(start[:-1]) <= 0 or start[-1] >= 0:
            raise OptionError(
                f"Winnow's {option('start')} is weights above 0, then a bias below 0."
            )
        self.form = FixedPoint(examples, exact=False)
        self.form.start = np.array([start], np.float64)
        if self.exact:
            # A weight rises only while it is under the threshold, which bounds every sum.
            factors = self.rate.numerator * self.rate.denominator
            reach = max(map(abs, map(Fraction, start))) * factors**2 * (width + 1)
            per_one = common_denominator(start)
            if reach * per_one >= 2**53:
                raise NeedsFloats(_TOO_FINE)
            while reach * per_one * factors < 2**53:
                per_one *= factors
            self.form.start = np.array([scaled(start, per_one)], np.float64)
            self.form.unit = self.form.bias_unit = Fraction(1, per_one)
        self.cursor[walk.TIE_IS_HIGH] = True
        self.cap_epochs()
        reason = "Winnow has only positive weights and a fixed threshold, and may never find them"
        self.caveat = Caveat(reason, f"try {option('rule', 'primal')}")

    def loop(self, log: tuple[Array, ...], work: int) -> None:
        state = (self.form.rows, self.examples.labels, self.weights[0])
        factor = map(float, self.rate.as_integer_ratio())
        whole = run_loop(_winnow, work, *state, *factor, self.order, self.cursor, log)
        if self.exact and not whole:
            raise NeedsFloats(_TOO_FINE)


def _winnow(
    rows: Any, labels: Any, weights: Any, top: float, bottom: float,
    order: Any, cursor: Any, log: Any,
) -> bool:  # fmt: skip
    """The factor is `top / bottom`. Returns whether every division was exact."""
    count, width = rows.shape
    whole = True
    while walk.goes_on(cursor, log):
        end = walk.pass_end(cursor, count)
        for place in range(cursor[walk.PLACE], end):
            row = place if order is None else walk.draw(order, place, cursor)
            total = weights[width]
            for column in range(width):
                total += weights[column] * rows[row, column]
            if walk.is_mistake(total, labels[row], cursor) or row == cursor[walk.FORCED]:
                times, over = (top, bottom) if labels[row] > 0 else (bottom, top)
                for column in range(width):
                    if rows[row, column]:
                        whole = whole and weights[column] * times % over == 0
                        weights[column] = weights[column] * times / over
                if walk.log_update(log, cursor, row, place, total):
                    break
        else:
            cursor[walk.PLACE] = end
        walk.close_pass(cursor, count)
    return whole


_OWN = {
    "mistake": "it updates on a wrong answer",
    "keep=averaged": "its weights are products, which it does not average",
    "scale": "it needs inputs of 0 and 1",
}
RULE = Rule(partial(drive, WinnowRun), refuses=PLAIN_WEIGHTS | _OWN)
