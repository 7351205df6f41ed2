"""Real inputs as floats that the learners can work with, and the exact way back.

A circuit reads exact numbers. In floats, 2^53 + 1 is 2^53, and the square of 1e-200 is 0.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Unit
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.numeric.signs import Array

# The least range of a column that is learned as it stands.
_LEAST_RANGE = Fraction(1, 10**20)
_LEAST_SHARE_OF_SIZE = Fraction(1, 10**9)  # It leaves a float seven digits to tell rows apart.


@dataclass(frozen=True, eq=False)
class Recoding:
    """`values` are the exact training rows, and `points` the same rows as the learners see them.

    `restored` turns a unit that reads points into one that reads values. Bits are 0 and 1 in both.
    Unless `shifted`, the points are the values, as near as floats can give them.
    """

    values: Array
    points: Array
    restored: Callable[[Unit], Unit]
    shifted: bool = True


def rescaled(values: Array, reals: Array, whole_weights: bool) -> Recoding:
    """A narrow column counts from its least value, and a tiny one in steps of a power of ten.

    If a unit's inputs differ in their steps, some weights grow, or without `whole_weights` shrink.
    """
    origins: dict[int, Number] = {}
    steps: dict[int, Fraction] = {}
    lows, highs = values.min(axis=0), values.max(axis=0)
    for column in np.flatnonzero(reals).tolist():
        low = to_number(lows[column])
        span = to_number(highs[column]) - low
        if 0 < span < max(_LEAST_RANGE, _LEAST_SHARE_OF_SIZE * max(low, -low)):
            power = math.floor(math.log10(span.numerator) - math.log10(span.denominator))
            origins[column] = low
            steps[column] = Fraction(10) ** (power if span < _LEAST_RANGE else 0)
    points = values.astype(np.float64) if origins or values.dtype == object else values
    for column, origin in origins.items():
        points[:, column] = [(to_number(x) - origin) / steps[column] for x in values[:, column]]

    def restored(unit: Unit) -> Unit:
        columns = [source - FIRST_INPUT for source in unit.sources]
        if origins.keys().isdisjoint(columns):
            return unit
        sizes = [steps.get(column, Fraction(1)) for column in columns]
        factor = max(sizes) if whole_weights else min(sizes)
        weights = [w * factor / size for w, size in zip(unit.weights, sizes, strict=True)]
        shift = sum(w * origins.get(c, 0) for w, c in zip(weights, columns, strict=True))
        bias = simplest(unit.bias * factor - shift)
        return replace(unit, weights=tuple(map(simplest, weights)), bias=bias)

    return Recoding(values, points, restored, bool(origins))


def ranked(values: Array, reals: Array) -> Recoding:
    """Each real value as its rank in its column, which keeps any two apart.

    Only a unit that compares one input with a level can be restored.
    """
    points, in_order = values.astype(np.float64), {}
    for column in np.flatnonzero(reals).tolist():
        distinct, points[:, column] = np.unique(values[:, column], return_inverse=True)
        in_order[FIRST_INPUT + column] = list(map(to_number, distinct))

    def restored(unit: Unit) -> Unit:
        if in_order.keys().isdisjoint(unit.sources):
            return unit
        (source,), rank = unit.sources, math.ceil(-unit.bias)
        below, above = in_order[source][rank - 1 : rank + 1]
        return replace(unit, bias=simplest(-Fraction(below + above, 2)))

    return Recoding(values, points, restored)
