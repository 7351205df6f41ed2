"""The rows and labels that a rule learns from, and how well a model does on them."""

from dataclasses import dataclass
from functools import cached_property
from math import ulp
from operator import mul

import numpy as np

from perceptron_net.datasets.matrix import Matrix, checked_floats
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear
from perceptron_net.training.options import Options
from perceptron_net.training.rules.history import History
from perceptron_net.training.scaling import Standardised, standardised
from perceptron_net.training.separability import Verdict, by_lp, decide, novikoff_bound
from perceptron_net.training.starts import Weights

Sums = tuple[DecisionFunction, ...]
"""A model: the sum of each gate that is trained on one training set."""

_EXACT_MARGINS = 1000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`labels` is an int8 array of ±1, for one gate. `ManyClasses` trains several together.

    `start` has each gate's first weights, and `order` the rows of a pass, if it was given.
    `error` is what t − o comes to on a mistake, under `update="error"`.
    """

    matrix: Matrix
    labels: Array
    options: Options
    start: tuple[Weights, ...] = ()
    order: Array | None = None
    error: Number = 1

    @property
    def gates(self) -> int:
        return max(len(self.start), 1)

    @property
    def step(self) -> Number:
        """How much of a row an update adds."""
        return simplest(self.options.rate * self.error)

    @property
    def tie(self) -> int:
        """The label that a sum of 0 answers."""
        return 1 if self.options.on_tie == "high" else -1

    @cached_property
    def _standardised(self) -> Standardised:
        return standardised(self.matrix)

    @property
    def seen(self) -> Matrix:
        """The rows as the rule sees them."""
        return self._standardised.matrix if self.options.scale else self.matrix

    def unscaled(self, gate: Linear) -> Linear:
        """The sum that reads the raw rows as `gate` reads the `seen` ones."""
        if not self.options.scale:
            return gate
        _, means, deviations = self._standardised
        weights = np.array(gate.weights, np.float64) / deviations
        bias = float(gate.bias) - float(weights @ means)
        return Linear(tuple(map(to_number, weights.tolist())), to_number(bias))

    def side(self, gate: int) -> Array:
        """+1 for each row of the gate's class, and −1 for the others."""
        return self.labels

    def moves(self, history: History, gate: int) -> Array:
        """For each update: +1 if it added its row to the gate, −1 if it subtracted it, or 0."""
        return np.asarray(self.labels[history.rows])

    def signed(self, counts: Array) -> Array:
        """From `History.counts`, the (gates, rows) totals of those moves."""
        return np.asarray(counts * self.labels)

    @cached_property
    def verdict(self) -> Verdict:
        """Reached when it is first wanted, since that can cost more than training."""
        return decide(self.matrix, self.labels, self.options.kernel, self._by_lp)

    def _by_lp(self, features: Array) -> Verdict:
        bias = self.start[0][-1] if self.options.fixed_bias else None
        return by_lp(features, self.labels > 0, bias)

    def novikoff_bound(self) -> int | float | None:
        if any(map(any, self.start)) or self.options.penalty or self.options.batch:
            return None
        return novikoff_bound(self.seen, self.options.kernel, self.options.fixed_bias, self._cone)

    def _cone(self, rows: Array) -> Array | None:
        return np.asarray(rows * self.labels[:, None])

    def mistakes(self, sums: Sums, by: str = "prediction") -> Array:
        """The rows with a wrong answer, and by "margin" also those with a sum of 0."""
        signs = sums[0].signs(self.matrix.values)
        if by != "margin":
            signs[signs == 0] = self.tie
        return np.flatnonzero(signs != self.labels)

    def rivals(self, sums: Sums, wrong: Array) -> Array:
        """The gate that each of the `wrong` rows counts against."""
        return np.zeros_like(wrong)

    def loss(self, sums: Sums, wrong: Array) -> Number | float:
        """−Σ y(w·x + b) over the `wrong` rows; for many classes, how far their class trails."""
        counts = np.zeros((self.gates, len(self.labels)), np.int64)
        counts[self.rivals(sums, wrong), wrong] = 1
        total: Number | float = 0
        for gate, signed in zip(sums, self.signed(counts), strict=True):
            if isinstance(gate, Linear) and self.matrix.whole:
                rows = map(to_number, self.matrix.combination(signed))
                total -= sum(map(mul, gate.weights, rows), gate.bias * int(signed.sum()))
            else:
                total -= float(gate.sums(self.matrix.values[wrong]) @ signed[wrong])
        return abs(total) if isinstance(total, float) else simplest(total)

    def margin(self, sums: Sums) -> float | None:
        """The least y(w·x + b)/‖w‖, or None if w is 0."""
        gate, rows = sums[0], self.matrix.values
        if not (length := gate.length):
            return None
        margins = gate.sums(rows) * self.labels
        if isinstance(gate, Linear):
            size = checked_floats(rows)[1] * length * rows.shape[1] + abs(float(gate.bias))
            if abs(margins.min()) <= 1e-8 * size:  # Large terms have cancelled.
                nearest = np.argsort(margins)[:_EXACT_MARGINS]
                least = min(gate.exact_sum(rows[row]) * int(self.labels[row]) for row in nearest)
                return float(least) / length or ulp(0) * (least > 0)
        return float(margins.min()) / length
