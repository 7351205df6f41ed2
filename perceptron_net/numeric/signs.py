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
    def swing(self) -> int:
        """The largest partial sum of any plane's weights, on inputs from 0 to 1."""
        sizes = self.reach - np.abs(self.biases)
        return int((sizes + np.abs(self.weights.sum(axis=0))).max()) // 2

    @cached_property
    def in_float32(self) -> tuple[Array, Array]:
        return self._whole(np.float32)

    @cached_property
    def in_float64(self) -> tuple[Array, Array]:
        return self._whole(np.float64)

    def _whole(self, dtype: type) -> tuple[Array, Array]:
        # A bias too large for the float outweighs every sum, so rounding it changes no sign.
        biases = np.clip(self.biases, -(1 << 60), 1 << 60)
        return self.weights.astype(dtype, order="C"), biases.astype(dtype)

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
    if (whole := _whole_sums(rows, planes, bits)) is not None:
        return whole
    return _rounded_signs(rows, planes, bits)


def _whole_sums(rows: Array, planes: Planes, bits: bool) -> Array | None:
    """The sums in the narrowest float that rounds no product of these rows, if any."""
    if planes.swing >> 53 or not (bits or (rows.size and rows.dtype.kind in "biuf")):
        return None
    if bits:
        span: int | None = 1 if rows.dtype.kind in "bu" else 2
    else:
        rows, span = _small_wholes(rows)
    if span is None or (largest := span * max(planes.swing, 1)) >> 53:
        return None
    weights, biases = planes.in_float64 if largest >> 24 else planes.in_float32
    sums: Array = rows.astype(weights.dtype, copy=False) @ weights
    sums += biases
    return sums


@np.errstate(all="ignore")
def _small_wholes(rows: Array) -> tuple[Array, int | None]:
    """The rows in float32, and how far they range with 0; None unless all are small and whole."""
    floating = rows.dtype.kind == "f"
    if floating and (rows[0] % 1).any():  # The first row tells most floats apart.
        return rows, None
    single = np.rint(rows, dtype=np.float32) if floating else rows.astype(np.float32)
    narrow = rows if rows.itemsize < 4 and not floating else single
    span = max(float(narrow.max()), 1) - min(float(narrow.min()), 0)
    # Past this, a whole float need not be its own shortest decimal.
    small = span < 2 << (10 if rows.dtype == np.float16 else 23)
    return single, int(span) if small and (not floating or (single == rows).all()) else None


def _rounded_signs(rows: Array, planes: Planes, bits: bool) -> Array:
    weights, biases = planes.rounded
    floats = as_floats(rows)
    # Rounding each weight, each input and each addition costs at most this share of the terms.
    error = (len(weights) + 4) * _EPSILON
    with np.errstate(all="ignore"):
        sums: Array = floats @ weights
        sums += biases
        if bits:
            certain = np.abs(sums) > error
        else:
            precision = np.finfo(rows.dtype if rows.dtype.kind == "f" else np.float64)
            error += float(precision.eps)
            sizes = np.abs(floats) + max(float(precision.tiny), _TINY)
            # The terms add up to no more than the largest input. That spares most rows a second
            # product for a closer bound. Either test fails where a sum overflowed.
            certain = np.abs(sums) > 2 * error * sizes.max(axis=1, keepdims=True, initial=1)
            if len(near := np.flatnonzero(~certain.all(axis=1))):
                terms = sizes[near] @ (np.abs(weights) + _TINY) + np.abs(biases)
                certain[near] = np.abs(sums[near]) > terms * error + _TINY
    if not certain.all():
        _settle(rows, planes, sums, ~certain)
    return sums


def as_floats(rows: Array) -> Array:
    """The nearest float64s. A number too large for one, of either sign, becomes infinity."""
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
        floats = as_floats(values)
        if rows.dtype.kind != "O" and (np.abs(floats) <= 2048).all() and not (floats % 1).any():
            # Small whole numbers, such as bits, are their own shortest decimals in every float.
            totals = floats.astype(np.int64).astype(object) @ np.array(weights, object) + bias
        else:
            totals = [sum(map(mul, weights, map(to_number, row)), bias) for row in values]
        sums[chosen, plane] = [(total > 0) - (total < 0) for total in totals]
