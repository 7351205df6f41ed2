"""Decision functions: a sum over a row, whose sign is a gate's answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import mul, sub

import numpy as np

from perceptron_net.datasets.matrix import Signals, are_bits, blocks, checked_floats
from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.numeric.signs import Array, Planes, signs
from perceptron_net.training.models.kernels import Kernel, KernelRows, values_on_bits

_EPSILON = float(np.finfo(np.float64).eps)
_TINY = 1e-37  # Below this a float32 loses digits, so relative error bounds need a floor.


@dataclass(frozen=True)
class Linear:
    """The sum w·x + b."""

    weights: tuple[Number, ...]
    bias: Number

    @cached_property
    def _floats(self) -> Array:
        return np.array([*self.weights, self.bias], np.float64)

    @cached_property
    def _planes(self) -> Planes:
        return Planes.of([self.weights], [self.bias])

    @property
    def length(self) -> float:
        """‖w‖, by which a sum is divided to give a distance."""
        return float(np.hypot.reduce(self._floats[:-1], initial=0))

    def sums(self, rows: Array) -> Array:
        """Each row's sum, as a float."""
        return np.asarray(checked_floats(rows)[0] @ self._floats[:-1] + self._floats[-1])

    def exact_sum(self, row: Array) -> Number:
        return simplest(sum(map(mul, self.weights, map(to_number, row)), self.bias))

    def signs(self, rows: Array) -> Array:
        """The exact sign of each row's sum, in one pass that also refuses what is not finite.

        Sums are taken in floats, with one bound on the rounding error for each block of rows.
        Only the rows whose sum is within that bound of 0 go to the slower `numeric.signs`.
        """
        weights, bias = self._floats[:-1], self._floats[-1]
        rounding = float(np.finfo(rows.dtype).eps) if rows.dtype.kind == "f" else 0
        error, reach = (len(weights) + 4) * _EPSILON + rounding, np.abs(weights).sum() + _TINY
        result = np.empty(len(rows), np.int8)
        for part in blocks(*rows.shape):
            floats, largest = checked_floats(rows[part], part.start)
            sums = floats @ weights
            bound = error * ((largest + _TINY) * reach + abs(bias))
            found = result[part]
            np.subtract(sums > bound - bias, sums < -bound - bias, out=found, dtype=np.int8)
            if not found.all():
                doubtful = np.flatnonzero(found == 0)
                found[doubtful] = np.sign(signs(rows[part][doubtful], self._planes)[:, 0])
        return result

    def minus(self, other: "DecisionFunction") -> "Linear":
        assert isinstance(other, Linear)
        return Linear(tuple(map(sub, self.weights, other.weights)), self.bias - other.bias)


@dataclass(frozen=True, eq=False)
class KernelSum:
    """The sum Σ cᵢ K(x, zᵢ) + b over the `support` rows zᵢ, where cᵢ = αᵢyᵢ.

    `signals` is set if it was trained on bits. On those, the RBF and sigmoid kernels take the
    rounded `values_on_bits`, so that the model and its circuit agree exactly.
    """

    kernel: Kernel
    support: Array
    coefficients: tuple[Number, ...]
    bias: Number
    signals: Signals | None

    @cached_property
    def _floats(self) -> Array:
        return checked_floats(self.support)[0]

    @cached_property
    def _kernel_rows(self) -> KernelRows:
        return KernelRows(self.kernel, self._floats)

    @cached_property
    def _outer(self) -> Linear:
        """The sum as a function of the kernel's values."""
        return Linear(self.coefficients, self.bias)

    @cached_property
    def _longest(self) -> float:
        """The length of the longest support row."""
        return float(np.linalg.norm(self._floats, axis=1).max(initial=0))

    @cached_property
    def _exact_support(self) -> list[list[Number]]:
        return [list(map(to_number, row)) for row in self.support]

    @property
    def length(self) -> float:
        """‖w‖ in the kernel's space of features."""
        own = self.sums(self.support) - float(self.bias)
        return float(np.sqrt(max(float(own @ self._outer._floats[:-1]), 0)))

    def sums(self, rows: Array) -> Array:
        """Each row's sum, as a float."""
        sums, outer = np.empty(len(rows)), self._outer._floats
        for part, values in self._values(rows):
            sums[part] = values @ outer[:-1] + outer[-1]
        return sums

    def exact_sum(self, row: Array) -> Number:
        total, point = self.bias, list(map(to_number, row))
        for coefficient, other in zip(self.coefficients, self._exact_support, strict=True):
            pairs = zip(point, other, strict=True)
            argument = sum((x - z) ** 2 if self.kernel.name == "rbf" else x * z for x, z in pairs)
            total += coefficient * self.kernel.exact(argument)
        return simplest(total)

    def signs(self, rows: Array) -> Array:
        """The exact sign of each row's sum. RBF and sigmoid values on real inputs are floats."""
        result = np.empty(len(rows), np.int8)
        if not self.kernel.rational:
            for part, values in self._values(rows):
                result[part] = self._outer.signs(values)
            return result
        # A float sum settles the sign, unless it is within its rounding error of 0.
        sums, sizes = self.sums(rows), np.abs(self._outer._floats)
        rounding = sum(np.finfo(a.dtype).eps for a in (rows, self.support) if a.dtype.kind == "f")
        error = self.kernel.degree * ((rows.shape[1] + 6) * _EPSILON + float(rounding))
        largest = self.kernel.upper_bounds(checked_floats(rows)[0], self._longest)
        bounds = (error + len(sizes) * _EPSILON) * (largest * sizes[:-1].sum() + sizes[-1])
        result[:] = np.sign(sums)
        for row in np.flatnonzero(~(np.abs(sums) > bounds + _TINY)):
            total = self.exact_sum(rows[row])
            result[row] = (total > 0) - (total < 0)
        return result

    def _values(self, rows: Array) -> Iterator[tuple[slice, Array]]:
        """Blocks of the (rows, support) array of kernel values."""
        floats, width = checked_floats(rows)[0], rows.shape[1]
        self.kernel.refuse_overflow(floats, self._longest)
        signals = None if self.kernel.rational else self.signals
        # Each of these floats has the table's value as its shortest decimal.
        listed = np.array(
            values_on_bits(self.kernel, width, signals) if signals else (), np.float64
        )
        for part in blocks(len(rows), len(self.support)):
            arguments = self._kernel_rows.arguments(floats[part])
            values = self.kernel.floats(arguments)
            if signals:
                bits = are_bits(floats[part], signals).all(axis=1)
                values[bits] = listed[self.kernel.levels(arguments[bits], width, signals)]
            yield part, values

    def minus(self, other: "DecisionFunction") -> "KernelSum":
        assert isinstance(other, KernelSum)
        support = np.vstack([self.support, other.support])
        coefficients = (*self.coefficients, *(-c for c in other.coefficients))
        return KernelSum(self.kernel, support, coefficients, self.bias - other.bias, self.signals)


DecisionFunction = Linear | KernelSum


def largest_sum(functions: tuple[DecisionFunction, ...], rows: Array) -> Array:
    """The argmax for each row, exactly; the first of those that tie."""
    leaders = np.zeros(len(rows), np.intp)
    for number, challenger in enumerate(functions[1:], 1):
        for leader in np.unique(leaders):
            led = np.flatnonzero(leaders == leader)
            leaders[led[challenger.minus(functions[leader]).signs(rows[led]) > 0]] = number
    return leaders
