"""The rows and labels that a rule learns from, and how well a model does on them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ulp
from operator import mul
from random import Random

import numpy as np

from perceptron_net.datasets.matrix import Matrix, checked_floats
from perceptron_net.errors import OptionError, option, plural
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear
from perceptron_net.training.options import Options
from perceptron_net.training.separability import Verdict, decide, novikoff_bound

Sums = tuple[DecisionFunction, ...]
"""A model: the sum of each gate that is trained on one training set."""

_EXACT_MARGINS = 1000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`labels` is an int8 array of ±1."""

    matrix: Matrix
    labels: Array
    options: Options

    @cached_property
    def start(self) -> tuple[Number, ...]:
        """The first weights, then the first bias."""
        start, width = self.options.start, self.matrix.values.shape[1]
        if start == "random":
            random = Random(self.options.seed)
            return tuple(simplest(Fraction(random.randint(-99, 99), 100)) for _ in range(width + 1))
        if isinstance(start, str):
            return (0,) * int(width + 1)
        if len(start) != width + 1:
            raise OptionError(
                f"{option('start')} has {plural(len(start), 'number')}, but needs {width + 1}: "
                f"{plural(width, 'weight')}, then the bias."
            )
        return start

    @cached_property
    def verdict(self) -> Verdict:
        """Reached when it is first wanted, since that can cost more than training."""
        bias = self.start[-1] if self.options.fixed_bias else None
        return decide(self.matrix, self.labels > 0, self.options.kernel, bias)

    def novikoff_bound(self) -> int | float | None:
        if any(self.start) or self.options.penalty:
            return None
        return novikoff_bound(
            self.matrix, self.labels, self.options.kernel, self.options.fixed_bias
        )

    def mistakes(self, sums: Sums, by: str = "prediction") -> Array:
        """The rows with a wrong answer, and by "margin" also those with a sum of 0."""
        signs = sums[0].signs(self.matrix.values)
        wrong = signs != self.labels if by == "margin" else (signs >= 0) != (self.labels > 0)
        return np.flatnonzero(wrong)

    def loss(self, sums: Sums, wrong: Array) -> Number | float:
        """−Σ y(w·x + b) over the `wrong` rows."""
        if not (isinstance(gate := sums[0], Linear) and self.matrix.whole):
            return float(np.abs(gate.sums(self.matrix.values[wrong])).sum())
        counts = np.zeros(len(self.labels), np.int64)
        counts[wrong] = -self.labels[wrong]
        total = sum(map(mul, gate.weights, map(to_number, self.matrix.combination(counts))))
        return simplest(total + gate.bias * int(counts.sum()))

    def margin(self, sums: Sums) -> float | None:
        """The least y(w·x + b)/‖w‖, or None if w is 0."""
        gate, rows = sums[0], self.matrix.values
        if not (length := gate.length):
            return None
        margins = gate.sums(rows) * self.labels
        if isinstance(gate, Linear):
            size = checked_floats(rows)[1] * length * rows.shape[1] + abs(float(gate.bias))
            if abs(margins.min()) <= 1e-8 * size:  # Large terms have cancelled.
                least = min(
                    sum(map(mul, gate.weights, map(to_number, rows[row])), gate.bias)
                    * int(self.labels[row])
                    for row in np.argsort(margins)[:_EXACT_MARGINS]
                )
                return float(least) / length or ulp(0) * (least > 0)
        return float(margins.min()) / length
