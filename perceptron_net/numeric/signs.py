"""The one function that decides the signs of weighted sums over arrays, exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_net.numeric.exact import Number, common_denominator, scaled, to_number

Array = NDArray[Any]

_EPSILON = float(np.finfo(np.float64).eps)
_TINY = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True, eq=False)
class Planes:
    """Sums `row @ weights + biases`, each scaled by a positive factor to whole numbers.

    `weights` is (inputs, planes) and `biases` is (planes,); both hold Python integers.
    """

    weights: Array
    biases: Array

    @staticmethod
    def of(weights: Sequence[Sequence[Number]], biases: Sequence[Number]) -> "Planes":
        """Planes from one sequence of exact weights, and one bias, for each."""
        table = []
        for plane, bias in zip(weights, biases, strict=True):
            terms = [*plane, bias]
            table.append(scaled(terms, common_denominator(terms)))
        columns = np.array(table, dtype=object).T
        return Planes(columns[:-1], columns[-1])

    @cached_property
    def reach(self) -> Array:
        """Each plane's largest partial sum, on inputs no larger than 1."""
        return np.asarray(np.abs(self.weights).sum(axis=0) + np.abs(self.biases))

    @cached_property
    def whole(self) -> tuple[Array, Array] | None:
        """Weights and biases in the narrowest float that adds them up without rounding."""
        for dtype, mantissa in ((np.float32, 24), (np.float64, 53)):
            if self.reach.max() <= 1 << mantissa:
                return self.weights.astype(dtype, order="C"), self.biases.astype(dtype)
        return None

    @cached_property
    def rounded(self) -> tuple[Array, Array]:
        """Weights and biases in float64, divided by their reach so that none overflows."""
        reach = np.maximum(self.reach, 1)
        weights, biases = self.weights / reach, self.biases / reach
        return weights.astype(np.float64, order="C"), biases.astype(np.float64)


def signs(rows: Array, planes: Planes, *, bits: bool = False) -> Array:
    """An (n, planes) array with exactly the signs of the sums for (n, inputs) `rows`.

    Compare the result with 0; its magnitudes mean nothing. Rows may be integers, floats (each
    standing for its shortest decimal) or exact numbers in an object array. `bits` promises that
    they hold only -1, 0 and 1.

    The product is taken in floats. A sum nearer to 0 than its error bound is redone exactly.
    """
    if bits and planes.whole is not None:
        weights, biases = planes.whole
        sums: Array = rows.astype(weights.dtype, copy=False) @ weights
        sums += biases
        return sums

    weights, biases = planes.rounded
    floats = _as_floats(rows)
    # Rounding each weight, each input and each addition costs at most this share of the terms.
    error = (len(weights) + 4) * _EPSILON
    with np.errstate(all="ignore"):
        sums = floats @ weights
        sums += biases
        bound: Array | float = error
        if not bits:
            precision = np.finfo(rows.dtype if rows.dtype.kind == "f" else np.float64)
            sizes = np.abs(floats) + max(float(precision.tiny), _TINY)
            bound = (sizes @ (np.abs(weights) + _TINY) + np.abs(biases)) * (error + precision.eps)
            bound += _TINY
        certain = np.abs(sums) > bound  # False where a sum overflowed.
    if not certain.all():
        _settle(rows, planes, sums, ~certain)
    return sums


def _as_floats(rows: Array) -> Array:
    try:
        return rows.astype(np.float64, copy=False)
    except OverflowError:
        return np.where(np.abs(rows) < 10**300, rows, np.inf).astype(np.float64)


def _settle(rows: Array, planes: Planes, sums: Array, doubtful: Array) -> None:
    """Overwrite the doubtful sums with their exact signs."""
    for plane in np.flatnonzero(doubtful.any(axis=0)):
        used = np.flatnonzero(planes.weights[:, plane])
        weights, bias = planes.weights[used, plane].tolist(), planes.biases[plane]
        chosen = np.flatnonzero(doubtful[:, plane])
        values = rows[np.ix_(chosen, used)]
        floats = _as_floats(values)
        if rows.dtype.kind != "O" and (np.abs(floats) <= 2048).all() and not (floats % 1).any():
            # Small whole numbers, such as bits, are their own shortest decimals in every float.
            totals = floats.astype(np.int64).astype(object) @ np.array(weights, object) + bias
        else:
            totals = [sum(map(mul, weights, map(to_number, row)), bias) for row in values]
        sums[chosen, plane] = [(total > 0) - (total < 0) for total in totals]
