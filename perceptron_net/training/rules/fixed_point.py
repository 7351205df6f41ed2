"""Weights as a loop holds them: an array of floats, or of integers in fixed units."""

from fractions import Fraction

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.training_set import Sums, TrainingSet


class NeedsFloats(Exception):
    """The run cannot be made exactly, for the reason given."""

    def __init__(self, reason: str = "the sums do not fit 64-bit integers") -> None:
        super().__init__(reason)


class FixedPoint:
    """`start` is (gates, features + 1), with the bias last. A row's sum is in the bias's unit.

    Adding η·x and η is adding `step` times one of `rows`, and `bias_step`.
    """

    def __init__(self, examples: TrainingSet, exact: bool) -> None:
        options, matrix = examples.options, examples.seen
        self.unscaled = examples.unscaled
        self.step: float
        self.start: Array
        self.unit: Number = 1
        self.bias_unit: Number = 1
        if not exact:
            self.rows = matrix.values if matrix.values.dtype.kind == "f" else matrix.floats
            self.start = np.array(examples.start, np.float64)
            self.step = self.bias_step = float(options.rate)
        elif matrix.whole is None:
            raise NeedsFloats
        else:
            self.rows, scale, _ = matrix.whole
            per_rate = simplest(Fraction(scale) / options.rate)
            terms = ((*weights, bias * scale) for *weights, bias in examples.start)
            start = [w and w * per_rate for gate in terms for w in gate]
            self.step = step = common_denominator(start)
            self.bias_step = step * scale**2
            whole = scaled(start, step)
            if max(self.bias_step, *map(abs, whole)) > SUM_LIMIT:
                raise NeedsFloats
            self.start = np.array(whole, np.int64).reshape(examples.gates, -1)
            unit = Fraction(options.rate) / (step * scale)
            self.unit, self.bias_unit = simplest(unit), simplest(unit / scale)
        if options.fixed_bias:
            self.bias_step *= 0

    def sums(self, weights: Array) -> Sums:
        """The model that an array such as `start` stands for."""
        return tuple(self._linear(*map(to_number, gate)) for gate in weights.tolist())

    def _linear(self, *values: Number) -> Linear:
        weights = values[:-1] if self.unit == 1 else (simplest(w * self.unit) for w in values[:-1])
        return self.unscaled(Linear(tuple(weights), simplest(values[-1] * self.bias_unit)))
