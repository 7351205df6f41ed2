"""One gate to learn, and its weights in the form that the loops work on."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from random import Random

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT, Matrix
from perceptron_net.errors import OptionError, plural
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training import compiling, loops
from perceptron_net.training.models.decision_functions import Decider, KernelSum, Linear
from perceptron_net.training.settings import Settings

VISIT_WORK = 16  # What a visit costs beyond its multiplications. Work is counted in those.
SLICE_WORK = 1 << 28  # Ctrl-C is seen between slices.


class TooLargeForIntegers(Exception):
    """The sums may pass 64 bits, so the run must be made in floats."""


@dataclass(frozen=True, eq=False)
class Problem:
    """One gate to learn. `labels` is an int8 array of ±1."""

    matrix: Matrix
    labels: Array
    settings: Settings

    @cached_property
    def start(self) -> tuple[Number, ...]:
        """The first weights, then the first bias."""
        start, width = self.settings.start, self.matrix.values.shape[1]
        if start == "random":
            random = Random(self.settings.seed)
            return tuple(simplest(Fraction(random.randint(-99, 99), 100)) for _ in range(width + 1))
        if isinstance(start, str):
            return (0,) * int(width + 1)
        if len(start) != width + 1:
            raise OptionError(
                f"--start has {plural(len(start), 'number')}, but needs {width + 1}: "
                f"{plural(width, 'weight')}, then the bias."
            )
        return start

    @property
    def holds_a_bias(self) -> bool:
        """Whether the bias is fixed, and not at 0. Steps too coarse for it can then go round."""
        return self.settings.fixed_bias and self.start[-1] != 0

    def decider(self, counts: Array, share: Number = 1) -> Decider:
        """The model after `counts[i] * share` updates on each row i."""
        settings, signed = self.settings, counts * self.labels
        rate = simplest(settings.rate * share)
        *weights, bias = self.start
        bias = simplest(bias + (0 if settings.fixed_bias else rate * sum(signed.tolist())))
        if settings.kernel:
            used = np.flatnonzero(counts)
            coefficients = tuple(simplest(rate * count) for count in signed[used].tolist())
            support = self.matrix.values[used]
            return KernelSum(settings.kernel, support, coefficients, bias, self.matrix.signals)
        totals = zip(weights, self.matrix.combination(signed), strict=True)
        return Linear(tuple(to_number(start + rate * total) for start, total in totals), bias)


class Weights:
    """A linear run's weights and bias as one array: floats, or integers in fixed units."""

    def __init__(self, problem: Problem, exact: bool) -> None:
        settings, matrix = problem.settings, problem.matrix
        self.labels, self.exact = problem.labels, exact
        self.step: float
        self.units: tuple[Number, Number] = (1, 1)  # Of a weight, and of the bias or a sum.
        if not exact:
            self.rows = matrix.values if matrix.values.dtype.kind == "f" else matrix.floats
            self.first = np.array(problem.start, np.float64)
            self.step = self.bias_step = float(settings.rate)
        else:
            if matrix.whole is None or settings.penalty:
                raise TooLargeForIntegers
            self.rows, scale, _ = matrix.whole
            per_rate = simplest(Fraction(scale) / settings.rate)
            start = [w and w * per_rate for w in problem.start]
            start[-1] *= scale
            self.step = step = common_denominator(start)
            self.bias_step = step * scale**2
            first = scaled(start, step)
            if max(self.bias_step, *map(abs, first)) > SUM_LIMIT:
                raise TooLargeForIntegers
            self.first = np.array(first, np.int64)
            unit = Fraction(settings.rate) / (step * scale)
            self.units = (simplest(unit), simplest(unit / scale))
        if settings.fixed_bias:
            self.bias_step *= 0

    def decider(self, weights: Array) -> Linear:
        *values, bias = map(to_number, weights.tolist())
        if (units := self.units) == (1, 1):
            return Linear(tuple(values), bias)
        unit, bias_unit = units
        return Linear(tuple(simplest(w * unit) for w in values), simplest(bias * bias_unit))

    def replay(self, mistakes: Array, stops: Array) -> Array:
        """The weights after each of an ascending array of numbers of updates."""
        weights, each = self.first.copy(), len(self.first) + VISIT_WORK
        size, history = SLICE_WORK // each + 1, []
        for start in range(0, int(stops[-1]) + 1, size):
            part = mistakes[start : min(start + size, stops[-1])]
            # One more stop carries the weights to the end of this slice.
            local = np.append(stops[(stops >= start) & (stops < start + size)] - start, len(part))
            found = np.empty((len(local), len(weights)), weights.dtype)
            state = (self.rows, self.labels, weights, self.step, self.bias_step)
            compiling.run(loops.replay, (len(part) + len(local)) * each, *state, part, local, found)
            history.append(found[:-1])
        return np.vstack(history)
