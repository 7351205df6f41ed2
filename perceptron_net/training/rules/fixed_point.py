"""Weights as a loop holds them: an array of floats, or of integers in fixed units."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.loops import inlined
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.training_set import Sums, TrainingSet


class Rows(NamedTuple):
    """The inputs and labels as a loop reads them, and the rate η in the units of the weights."""

    x: Array
    y: Array
    step: float
    bias_step: float


@inlined
def weighted_sum(weights: Array, gate: int, rows: Rows, row: int) -> float:
    """w·x + b. A gate's bias comes after its weights."""
    width = rows.x.shape[1]
    total: float = weights[gate, width]
    for column in range(width):
        total += weights[gate, column] * rows.x[row, column]
    return total


@inlined
def add_row(weights: Array, gate: int, rows: Rows, row: int, y: float) -> None:
    """w += η·y·x and b += η·y."""
    width, amount = rows.x.shape[1], rows.step * y
    for column in range(width):
        weights[gate, column] += amount * rows.x[row, column]
    weights[gate, width] += rows.bias_step * y


class NeedsFloats(Exception):
    """The run cannot be made exactly, for the reason given."""

    def __init__(self, reason: str = "the sums do not fit 64-bit integers") -> None:
        super().__init__(reason)


class FixedPoint:
    """`start` is (gates, features + 1), with the bias last. A row's sum is in the bias's unit."""

    def __init__(self, examples: TrainingSet, exact: bool) -> None:
        options, matrix = examples.options, examples.seen
        self.unscaled = examples.unscaled
        step: float
        self.start: Array
        self.unit: Number = 1
        self.bias_unit: Number = 1
        if not exact:
            x = matrix.values if matrix.values.dtype.kind == "f" else matrix.floats
            self.start = np.array(examples.start, np.float64)
            step = bias_step = float(examples.step)
        elif matrix.whole is None:
            raise NeedsFloats
        else:
            x, scale, self.radius2 = matrix.whole  # R², the largest squared length of (x, 1).
            per_rate = simplest(Fraction(scale) / examples.step)
            terms = ((*weights, bias * scale) for *weights, bias in examples.start)
            start = [w and w * per_rate for gate in terms for w in gate]
            step = common_denominator(start)
            bias_step = step * scale**2
            whole = scaled(start, step)
            if max(bias_step, *map(abs, whole)) > SUM_LIMIT:
                raise NeedsFloats
            self.start = np.array(whole, np.int64).reshape(examples.gates, -1)
            unit = Fraction(examples.step) / (step * scale)
            self.unit, self.bias_unit = simplest(unit), simplest(unit / scale)
        self.rows = Rows(x, examples.labels, step, bias_step * (not options.fixed_bias))

    def length2(self, weights: Array) -> float:
        """In an exact run, ‖ŵ‖² in such units that no sum is larger than ‖ŵ‖·R."""
        floats = weights.astype(np.float64)
        floats[:, -1] *= float(Fraction(self.bias_unit) / self.unit)
        return float(np.square(floats).sum())

    def sums(self, weights: Array) -> Sums:
        """The model that an array such as `start` stands for."""
        return tuple(self._linear(*map(to_number, gate)) for gate in weights.tolist())

    def _linear(self, *values: Number) -> Linear:
        weights = values[:-1] if self.unit == 1 else (simplest(w * self.unit) for w in values[:-1])
        return self.unscaled(Linear(tuple(weights), simplest(values[-1] * self.bias_unit)))
