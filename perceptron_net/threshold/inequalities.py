"""A point that meets linear inequalities, some strict and some not, or a proof that none does.

With a scale t > 0 as one more coordinate, each inequality is a column z, and `separability` finds
a v with every v·z > 0, or amounts of the columns that add up to zero. If a strict inequality is
among those, there is no point. If not, they all hold with equality, which removes a coordinate.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import gcd
from operator import mul
from typing import NamedTuple, cast

import numpy as np

from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest
from perceptron_net.threshold.pivoting import pivot_to_answer

_NARROW = 10  # Up to so many coordinates, pivoting in integers is quicker than a float LP.
_MOST_PLACES = 40

Point = list[Number]
Amounts = dict[int, Number]
"""A positive factor for some inequalities, by index. Added up so, their weights cancel, and what
is left is false."""


class Inequality(NamedTuple):
    """`weights · point + constant >= 0`, or `> 0` if `strict`."""

    weights: Sequence[int]
    constant: Number
    strict: bool

    def holds(self, point: Point) -> bool:
        total = sum(map(mul, self.weights, point)) + self.constant
        return total > 0 if self.strict else total >= 0


@dataclass(frozen=True)
class _Column:
    """An inequality on (point · t, t), and the amounts of the given ones that add up to it."""

    terms: list[int]
    strict: bool
    amounts: Amounts


def find_point(system: Sequence[Inequality], width: int) -> Point | Amounts | None:
    """A point with `width` coordinates, or amounts that rule one out. None if past the limits."""
    columns = [_Column([0] * width + [1], True, {})]
    for number, (weights, constant, strict) in enumerate(system):
        scale = constant.denominator
        columns.append(_Column(scaled([*weights, constant], scale), strict, {number: scale}))
    equalities: list[tuple[int, list[int]]] = []
    while True:
        columns = [column for column in columns if column.strict or any(column.terms)]
        found = _all_positive([column.terms for column in columns])
        if not isinstance(found, dict):
            break
        factors = zip(
            found, scaled(found.values(), common_denominator(found.values())), strict=True
        )
        (first, _), *others = used = [(columns[n], factor) for n, factor in factors if factor]
        if any(column.strict for column, _ in used):
            return _added(used).amounts
        place, opposite = next(n for n, term in enumerate(first.terms) if term), _added(others)
        equalities.append((place, first.terms))
        columns = [_without(place, column, first, opposite) for column in columns]
    if found is None:
        return None
    for place, terms in reversed(equalities):
        found[place] -= Fraction(sum(map(mul, terms, found)), terms[place])
    return [simplest(Fraction(value, found[-1])) for value in found[:-1]]


def _all_positive(columns: list[list[int]]) -> Point | Amounts | None:
    """A v with v·z > 0 for every column z, or amounts of the columns that add up to zero."""

    def worst(vector: Sequence[int]) -> int | None:
        sums = [sum(map(mul, column, vector)) for column in columns]
        return sums.index(least) if (least := min(sums)) <= 0 else None

    if (width := len(columns[0])) <= _NARROW:
        found = pivot_to_answer(width, columns.__getitem__, worst, width * len(columns))
        return cast(Point | Amounts | None, found)
    from perceptron_net.threshold.separability import separate  # HiGHS is slow to load.

    sizes = [max(map(abs, column)) or 1 for column in columns]  # Floats must hold the terms.
    rows = [[Fraction(term, size) for term in z] for z, size in zip(columns, sizes, strict=True)]
    answer = separate(np.array(rows, object), np.ones(len(rows), bool), through_origin=True)
    if answer.separable is False:
        return {n: Fraction(share, sizes[n]) for n, share in answer.witness.items()}
    return list(answer.weights) if answer.separable else None


def _added(parts: Iterable[tuple[_Column, int]]) -> _Column:
    """The sum of positive multiples of some columns, in lowest terms."""
    columns, factors = zip(*parts, strict=True)
    terms = [sum(map(mul, row, factors)) for row in zip(*(c.terms for c in columns), strict=True)]
    divisor = gcd(*terms) or 1
    amounts: Amounts = {}
    for column, factor in zip(columns, factors, strict=True):
        for number, amount in column.amounts.items():
            amounts[number] = amounts.get(number, 0) + Fraction(amount * factor, divisor)
    return _Column([term // divisor for term in terms], any(c.strict for c in columns), amounts)


def _without(place: int, column: _Column, equality: _Column, opposite: _Column) -> _Column:
    """The column with its term at `place` cancelled by one or the other side of an equality."""
    if not (term := column.terms[place]):
        return column
    other = equality if term * equality.terms[place] < 0 else opposite
    return _added([(column, abs(other.terms[place])), (other, abs(term))])


def simplest_point(system: Sequence[Inequality], point: Point) -> Point:
    """A point of the same system that is easy to read and to type.

    Each coordinate in turn gets the fewest decimal places that it can, and then the least size.
    That takes many linear programs, so a wide point is only rounded.
    """
    if len(point) >= _NARROW:
        rounded = (
            [simplest(round(Fraction(x), places)) for x in point] for places in range(_MOST_PLACES)
        )
        return next((each for each in rounded if all(i.holds(each) for i in system)), point)
    point = list(point)

    def fits(place: int, value: Number) -> bool:
        """Whether the later coordinates can make up for this value. If so, `point` moves there."""
        known = [*point[:place], value]
        rest = [
            Inequality(weights[len(known) :], constant + sum(map(mul, weights, known)), strict)
            for weights, constant, strict in system
        ]
        if isinstance(found := find_point(rest, len(point) - len(known)), list):
            point[:] = known + found
        return isinstance(found, list)

    for place in range(len(point)):
        _try_simpler(point[place], partial(fits, place))
    return point


def _try_simpler(value: Number, fits: Callable[[Number], bool]) -> None:
    """Try numbers so that the last to fit is the simplest. Those that fit are an interval."""
    if fits(0):
        return
    for places in range(_MOST_PLACES):
        step = Fraction(1 if value > 0 else -1, 10**places)
        below = value // step
        if far := next((n for n in (below, below + 1) if n and fits(simplest(n * step))), 0):
            near = 0
            while far - near > 1:
                middle = (near + far) // 2
                near, far = (near, middle) if fits(simplest(middle * step)) else (middle, far)
            return
