"""Separability by the simplex method in integers, for the cases that floats cannot decide.

By Gordan's theorem, either some v has v·z > 0 for every column z, or some amounts of the columns,
none negative and 1 in all, add up to zero. Phase one of the simplex method looks for the amounts,
and while it has not found them its prices are a candidate for v.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd

import numpy as np

from perceptron_net.numeric.signs import Array

PIVOTING_WORK = 1 << 27  # Roughly, operations on small Python integers.


def pivot_to_answer(
    width: int,
    column: Callable[[int], list[int]],
    worst: Callable[[Sequence[int]], int | None],
    cells: int,
) -> list[int] | dict[int, Fraction] | None:
    """v as a list, the amounts as a dict, or None past `PIVOTING_WORK`.

    `worst(v)` names a column with v·z ≤ 0, if there is one, by looking at `cells` numbers.
    """
    size, work = width + 1, 0
    if size**3 > PIVOTING_WORK:
        return None
    # The inverse of the basis times `divisor`. Its last column holds the amounts.
    inverse, divisor = np.eye(size, dtype=object), 1
    basis: list[int | None] = [None] * size  # None is an artificial column, to be driven out.
    while work < PIVOTING_WORK:
        prices = inverse[[member is None for member in basis]].sum(axis=0)
        if prices[-1] == 0:
            amounts = zip(basis, inverse[:, -1], strict=True)
            return {member: Fraction(top, divisor) for member, top in amounts if member is not None}
        factor = gcd(*prices[:-1]) or 1
        vector = [-price // factor for price in prices[:-1]]
        if (entering := worst(vector)) is None:
            return vector
        direction = inverse @ np.array([*column(entering), 1], object)
        leaving = _leaving(inverse, direction)
        pivot_row = inverse[leaving]
        inverse = (inverse * direction[leaving] - np.outer(direction, pivot_row)) // divisor
        inverse[leaving], divisor, basis[leaving] = pivot_row, direction[leaving], entering
        work += size**2 * (1 + divisor.bit_length() // 300) ** 2 + cells // 16 + 1000
    return None


def _leaving(inverse: Array, direction: Array) -> int:
    """The lexicographic ratio test, under which the method cannot go round in a circle."""
    rows = np.flatnonzero(direction > 0).tolist()
    for column in range(-1, len(inverse) - 1):
        ratios = [Fraction(inverse[row, column], direction[row]) for row in rows]
        least = min(ratios)
        rows = [row for row, ratio in zip(rows, ratios, strict=True) if ratio == least]
        if len(rows) == 1:
            break
    return int(rows[0])
