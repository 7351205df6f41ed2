"""Units that each read one real input, as a single comparison of arrays.

They are the first layer of a network that binarises its pixels, or that was made from trees.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.numeric.exact import Number, to_number
from perceptron_net.numeric.signs import Array, as_floats


class Cutoff(NamedTuple):
    """The numbers above `value`, and `value` itself unless `strict`."""

    value: Fraction
    strict: bool

    def admits(self, number: Number) -> bool:
        return number > self.value if self.strict else number >= self.value


@dataclass(frozen=True, eq=False)
class CutoffLayer:
    """A unit fires where its cutoff admits its column of the rows, or elsewhere if `inverted`."""

    columns: slice | Array
    writes: slice
    cutoffs: Sequence[Cutoff]
    inverted: Array
    _rounded: dict[np.dtype[Any], tuple[Array, Array]] = field(default_factory=dict)

    def fired(self, rows: Array) -> Array:
        """Boolean (n, units), for rows of integers, floats or exact numbers."""
        numbers = rows[:, self.columns]
        if rows.dtype == object or rows.itemsize > 8:
            return np.asarray(self._admitted_exactly(numbers) ^ self.inverted)
        if rows.dtype not in self._rounded:
            self._rounded[rows.dtype] = self._in_type(rows.dtype)
        least, inverted = self._rounded[rows.dtype]
        fired: Array = numbers >= least
        return np.not_equal(fired, inverted, out=fired) if inverted.any() else fired

    def _in_type(self, dtype: np.dtype[Any]) -> tuple[Array, Array]:
        """The least number of a type that each cutoff admits, and `inverted` to go with them."""
        if dtype.kind == "f":
            floats = {cutoff: _least_float(cutoff, dtype) for cutoff in set(self.cutoffs)}
            return np.array([floats[cutoff] for cutoff in self.cutoffs], dtype), self.inverted
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        wholes = [math.floor(c) + 1 if strict else math.ceil(c) for c, strict in self.cutoffs]
        # A cutoff above the type's range admits nothing, which is `>= low` inverted.
        least = np.array([n if low <= n <= high else low for n in wholes], dtype)
        return least, self.inverted ^ np.array([n > high for n in wholes])

    def _admitted_exactly(self, numbers: Array) -> Array:
        """Rounding keeps order, so only numbers that round as their cutoff does are in doubt."""
        floats, edges = as_floats(numbers), as_floats(np.array([c.value for c in self.cutoffs]))
        admitted: Array = floats > edges
        for row, unit in np.argwhere((floats == edges) | np.isinf(floats) | np.isinf(edges)):
            admitted[row, unit] = self.cutoffs[unit].admits(to_number(numbers[row, unit]))
        return admitted


def cutoff_layer(units: Sequence[ExactUnit], columns: slice | Array, first: int) -> CutoffLayer:
    """The layer whose units write from column `first` on."""
    negative = [unit.weights[0] < 0 for unit in units]
    cutoffs = [
        Cutoff(Fraction(unit.threshold, unit.weights[0]), unit.strict != inverted)
        for unit, inverted in zip(units, negative, strict=True)
    ]
    return CutoffLayer(columns, slice(first, first + len(units)), cutoffs, np.array(negative))


@np.errstate(over="ignore")
def _least_float(cutoff: Cutoff, dtype: np.dtype[Any]) -> Any:
    """The least float whose shortest decimal is admitted, or infinity if there is none."""
    largest = np.finfo(dtype).max
    bound = Fraction(float(largest))
    nearest = dtype.type(float(min(max(cutoff.value, -bound), bound)))
    for number in (np.nextafter(nearest, -largest), nearest, np.nextafter(nearest, largest)):
        if cutoff.admits(to_number(number)):
            return number
    return np.inf
