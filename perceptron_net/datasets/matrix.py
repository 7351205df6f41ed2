"""The rows that a gate is trained on, in the forms that the rules need."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, Literal, NamedTuple

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, Location, quoted
from perceptron_net.numeric.exact import Number, scaled, simplest
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array

SUM_LIMIT = 0.99 * 2**63  # Bounds on sums are themselves floats, hence the allowance.
_LARGEST_WHOLE = 3_000_000_000  # The square of anything larger is past 64 bits.
_BLOCK_CELLS = 1 << 16

Signals = Literal["binary", "bipolar"]


class CellError(DataError):
    """A value that cannot be used, by its place in an array, counted from 0."""

    def __init__(self, row: int, column: int, reason: str) -> None:
        super().__init__(f"row {row + 1}, column {column + 1}: {reason}")
        self.row, self.column, self.reason = int(row), int(column), reason

    def named(self, row: int, column: str, at: Location | None = None) -> DataError:
        """The same error, by the user's row number and column name."""
        return DataError(f"row {row}, column {quoted(column)}: {self.reason}", at)

    def __reduce__(self) -> tuple[type, tuple[int, int, str]]:
        return CellError, (self.row, self.column, self.reason)


class Whole(NamedTuple):
    """Rows times `scale`, as integers. `radius2` bounds the squared length of (row, scale)."""

    rows: Array
    scale: int
    radius2: float


@dataclass(frozen=True, eq=False)
class Matrix:
    """(n, features) integers, floats that stand for their shortest decimals, or exact numbers."""

    values: Array

    @cached_property
    def whole(self) -> Whole | None:
        """The rows as narrow integers, unless one row times another would be past 64 bits."""
        values, kind = self.values, self.values.dtype.kind
        found = _from_floats(values) if kind == "f" else _from_exact(values)
        if found is None:
            return None
        rows, scale = found
        largest = _largest(rows)
        if largest > _LARGEST_WHOLE:
            return None
        if rows.itemsize > 1:  # A pass over the rows is as quick as they are small.
            rows = rows.astype(_narrowest(largest), copy=False)
        radius2 = float(rows.shape[1] * largest**2)
        if radius2 > 2**48:  # Near the limit, a rough bound would give up on integers too soon.
            radius2 = float(np.einsum("ij,ij->i", rows, rows, dtype=np.float64).max())
        return Whole(rows, scale, radius2 + scale**2)

    @cached_property
    def floats(self) -> Array:
        """The rows in float64, all of them finite."""
        return checked_floats(self.values)[0]

    @cached_property
    def signals(self) -> Signals | None:
        """Whether every value is 0 or 1, or every value is −1 or +1."""
        kinds: tuple[Signals, ...] = ("binary", "bipolar")
        return next((kind for kind in kinds if are_bits(self.values, kind).all()), None)

    def combination(self, counts: Array) -> list[Number] | list[float]:
        """The sum of the rows, each taken `counts` times; exact if the rows are `whole`."""
        used = np.flatnonzero(counts)
        if self.whole is None:
            return list((counts[used] @ self.floats[used]).tolist())
        rows, scale, radius2 = self.whole
        fits = np.abs(counts).sum(dtype=np.float64) * radius2**0.5 < SUM_LIMIT
        totals = counts[used].astype(np.int64 if fits else object) @ rows[used]
        return [
            total if scale == 1 else simplest(Fraction(total, scale)) for total in totals.tolist()
        ]


def are_bits(values: Array, signals: Signals) -> Array:
    return np.asarray((values == 1) | (values == (-1 if signals == "bipolar" else 0)))


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Runs of rows that stay in the cache while they are worked on."""
    size = max(_BLOCK_CELLS // max(width, 1), 16)
    return (slice(start, start + size) for start in range(0, rows, size))


def checked_floats(values: Array, first_row: int = 0) -> tuple[Array, float]:
    """The values in float64, and the largest of their magnitudes."""
    if values.dtype == object:
        values = np.clip(values, -(10**300), 10**300)
    floats = values.astype(np.float64, copy=False)
    largest = max(float(floats.max(initial=0)), -float(floats.min(initial=0)))
    if largest <= limits.MAGNITUDE:
        return floats, largest
    row, column = np.argwhere(~(np.abs(floats) <= limits.MAGNITUDE))[0]
    reason = f"{floats[row, column]} is not a finite number. Mend or remove the row."
    if np.isnan(floats[row, column]):
        reason = "NaN is not a number. Fill in the value or remove the row."
    elif np.isfinite(floats[row, column]):
        reason = f"a value past {limits.MAGNITUDE:g} would overflow. Scale the column down."
    raise CellError(first_row + row, column, reason)


def _largest(rows: Array) -> int:
    return max(int(rows.max(initial=0)), -int(rows.min(initial=0)))


def _narrowest(largest: float) -> type[np.integer]:
    return next(t for t in (np.int8, np.int16, np.int32, np.int64) if largest <= np.iinfo(t).max)


def _from_exact(values: Array) -> tuple[Array, int] | None:
    if values.dtype != object:
        return values, 1
    scale = 1
    for denominator in {value.denominator for value in values.flat}:
        if (scale := lcm(scale, denominator)) > _LARGEST_WHOLE:
            return None
    return np.array(scaled(values.flat, scale), object).reshape(values.shape), scale


def _from_floats(values: Array) -> tuple[Array, int] | None:
    """Guess the scale from a sample, and add to the sample whatever proves the guess wrong."""
    flat = values.reshape(-1)
    single = values.dtype == np.float32
    sample = flat[:: len(flat) // 500 + 1].copy()
    while (scale := _decimal_scale(sample)) is not None:
        largest = float(np.abs(sample).max(initial=0)) * scale
        wholes = np.empty(len(flat), _narrowest(largest + 0.5))
        limit = min(float(np.iinfo(wholes.dtype).max), _most_digits(values, scale))
        for start in range(0, len(flat), 4 * _BLOCK_CELLS):
            part = slice(start, start + 4 * _BLOCK_CELLS)
            arguments = (flat[part], float(scale), limit, single, wholes[part])
            if run_loop(_scale_up, 16 * len(flat[part]), *arguments):
                sample = np.concatenate([sample, flat[part]])
                break
        else:
            return wholes.reshape(values.shape), scale
    return None


def _scale_up(values: Any, scale: float, largest: float, single: bool, wholes: Any) -> int:
    """Fill `wholes` with the floats times `scale`; count those not whole, or past `largest`."""
    misfits = 0
    for position in range(len(values)):
        whole = np.rint(values[position] * scale)
        back = float(np.float32(whole / scale)) if single else whole / scale
        fits = (back == values[position]) & (abs(whole) <= largest)
        wholes[position] = int(whole if fits else 0.0)
        misfits += not fits
    return misfits


def _most_digits(values: Array, scale: int) -> float:
    """The largest whole number that is sure to be the shortest decimal of its float."""
    if values.dtype == np.float32:
        return 2.0**24 if scale == 1 else 1e6
    return float(_LARGEST_WHOLE)


def _decimal_scale(sample: Array) -> int | None:
    """The least power of ten that makes every value a whole number of a useful size."""
    for scale in (10**places for places in range(10)):
        with np.errstate(all="ignore"):
            wholes = np.rint(sample.astype(np.float64) * scale)
        if not np.abs(wholes).max(initial=0) <= _most_digits(sample, scale):
            return None
        if ((wholes / scale).astype(sample.dtype) == sample).all():
            return int(scale)
    return None
