"""Exact arithmetic on weighted sums of signals, with the square root of a batch normalisation."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import compress
from math import floor, gcd, isqrt, lcm
from operator import mul
from typing import NamedTuple

import numpy as np

from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest

_PLACES = 10**30
_ROOT_BITS = 200
_VALUES_TRIED = 1 << 14


class Sum(NamedTuple):
    """The value `(scale · Σ weight · source + shift) · √root + offset`, where bits are 0 and 1.

    Sources are distinct. Weights are never 0 and have no common factor, so a ±1 layer keeps ±1
    whatever scales it. `root` is 1 or has no rational square root.
    """

    sources: tuple[int, ...] = ()
    weights: tuple[int, ...] = ()
    scale: Number = 1
    shift: Number = 0
    root: Number = 1
    offset: Number = 0

    @property
    def plain(self) -> bool:
        """Whether this is just one source."""
        return self == Sum(self.sources, (1,))

    def affine(self, factor: Number, addend: Number = 0) -> "Sum":
        """This value times `factor`, plus `addend`."""
        sources, weights, scale, shift, root, offset = self
        if factor == 1:
            return Sum(sources, weights, scale, shift, root, offset + addend)
        if not factor:
            return Sum(offset=addend)
        return Sum(sources, weights, scale * factor, shift * factor, root, offset * factor + addend)

    def times_root(self, root: Number) -> "Sum":
        """This value times `√root`."""
        top, bottom = isqrt(root.numerator), isqrt(root.denominator)
        if top * top == root.numerator and bottom * bottom == root.denominator:
            return self.affine(Fraction(top, bottom))
        plain = self.rational()
        return Sum(plain.sources, plain.weights, plain.scale, plain.offset, root)

    def rational(self) -> "Sum":
        """The same with only a `scale` and an `offset`, for which a root has to be rounded."""
        sources, weights, scale, shift, root, offset = self
        if root == 1:
            return self
        bottom = root.denominator << _ROOT_BITS
        near = Fraction(isqrt(root.numerator * bottom << _ROOT_BITS), bottom)
        return Sum(sources, weights, scale * near, offset=shift * near + offset)

    def of(self, inner: "Sum") -> "Sum":
        """This function of one source, with the value `inner` in that source's place."""
        inner = inner.affine(self.scale * self.weights[0], self.shift)
        return inner.times_root(self.root).affine(1, self.offset)

    def crossing(self) -> tuple[Number, bool]:
        """The `Σ weight · source` at which the value is 0, and whether that is rational.

        If it is not, the number given lies between the same two decimals of 30 places. So it
        compares with any whole number, or any such decimal, exactly as the true one does.
        """
        start = Fraction(-self.shift) / self.scale
        if self.root == 1 or not self.offset:
            return simplest(start - Fraction(self.offset) / self.scale), True
        # The crossing is start − rest / √root, which is irrational.
        start, rest = start * _PLACES, Fraction(self.offset) / self.scale * _PLACES
        whole = isqrt(floor((rest * start.denominator) ** 2 / self.root))
        below = (start.numerator + (whole if rest < 0 else -whole - 1)) // start.denominator
        return Fraction(2 * below + 1, 2 * _PLACES), False

    def rounds(self, precision: int) -> bool:
        """Whether floats of this many bits may round the sum, on bits or whole numbers."""
        scale, offset = Fraction(self.scale), Fraction(self.offset)
        bottom = common_denominator([scale, offset])
        size = (abs(scale) * sum(map(abs, self.weights)) + abs(offset)) * bottom
        return self.root != 1 or bottom.bit_count() > 1 or size > 1 << precision

    def span(self) -> range:
        """The whole numbers that `Σ weight · source` stays within, on bits."""
        total, size = sum(self.weights), sum(map(abs, self.weights))
        return range((total - size) // 2, (total + size) // 2 + 1)


class Column(NamedTuple):
    """Coefficients, as a `scale` times whole numbers with no common factor."""

    whole: list[int]
    scale: Number = 1

    @staticmethod
    def of(values: Iterable[Number | float]) -> "Column":
        ratios = [value.as_integer_ratio() for value in values]
        bottom = lcm(*{denominator for _, denominator in ratios})
        whole = [top * (bottom // each) for top, each in ratios]
        if (factor := gcd(*whole) or 1) > 1:
            whole = [number // factor for number in whole]
        return Column(whole, simplest(Fraction(factor, bottom)))


def combinations_of(values: Sequence[Sum], columns: Iterable[Column]) -> Iterator[Sum]:
    """For each column, the sum of its coefficients times the values."""
    values = [value.rational() for value in values]
    scales = Column.of(value.scale if value.sources else 0 for value in values)
    offsets = [value.offset for value in values]
    bottom = common_denominator(offsets)
    tops = scaled(offsets, bottom)
    owners = [position for position, value in enumerate(values) for _ in value.sources]
    sources = [source for value in values for source in value.sources]
    factors = [
        w * each for value, each in zip(values, scales.whole, strict=True) for w in value.weights
    ]
    distinct = tuple(dict.fromkeys(sources))
    for column in columns:
        weights = list(map(mul, map(column.whole.__getitem__, owners), factors))
        if len(distinct) < len(sources):
            merged = dict.fromkeys(distinct, 0)
            for source, weight in zip(sources, weights, strict=True):
                merged[source] += weight
            weights = list(merged.values())
        factor = gcd(*weights) or 1
        yield Sum(
            distinct if all(weights) else tuple(compress(distinct, weights)),
            tuple([weight // factor for weight in weights if weight]),
            column.scale * scales.scale * factor,
            offset=column.scale * Fraction(sum(map(mul, column.whole, tops)), bottom),
        )


def combination(values: Sequence[Sum], coefficients: Iterable[Number]) -> Sum:
    return next(combinations_of(values, [Column.of(coefficients)]))


def difference(first: Sum, second: Sum) -> Sum:
    """`first − second`, quickly for two rows of one dense layer."""
    if first.sources != second.sources or first.root != 1 or second.root != 1:
        return combination([first, second], [1, -1])
    (a, b), scale = Column.of([first.scale, second.scale])
    weights = [a * x - b * y for x, y in zip(first.weights, second.weights, strict=True)]
    factor = gcd(*weights) or 1
    return Sum(
        tuple(compress(first.sources, weights)),
        tuple([weight // factor for weight in weights if weight]),
        scale * factor,
        offset=first.offset - second.offset,
    )


def lead(first: Sum, second: Sum) -> Sum:
    """A sum that is 0 or more just where `first >= second`, for two sums of bits.

    Unequal scales would give long weights. The two `Σ` take few values, so short ones are sought
    that separate the same pairs of them.
    """
    first, second = first.rational(), second.rational()
    if abs(first.scale) == abs(second.scale):
        return difference(first, second)
    ours, theirs = first.span(), second.span()
    few = max(span.stop - span.start for span in (ours, theirs)) <= _VALUES_TRIED
    if few and first.sources and second.sources:
        a, b, c = Column.of([first.scale, -second.scale, first.offset - second.offset]).whole
        # Beside each value of the first Σ, the values of the second on either side of the line.
        edges = [min(max((-c - a * s) // b, theirs.start), theirs[-1]) for s in ours]
        near = [(s, t) for s, e in zip(ours, edges, strict=True) for t in (e - 1, e, e + 1)]
        points = np.array([point for point in near if point[1] in theirs])
        ahead = np.array([a * s + b * t + c >= 0 for s, t in points.tolist()])
        if ahead.all() or not ahead.any():
            return Sum(offset=0 if ahead.all() else -1)
        for bits in range(40):
            short = [round(Fraction(each << bits, max(abs(a), abs(b)))) for each in (a, b)]
            totals = points @ short
            if (least := int(totals[ahead].min())) > totals[~ahead].max():
                bare = [Sum(each.sources, each.weights) for each in (first, second)]
                return combination(bare, short).affine(1, -least)
    return difference(first, second)
