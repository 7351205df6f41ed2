"""Trying every point of a line at once: half-spaces cut it into a few intervals and points.

In the plane, every region, edge and corner touches one of the half-spaces' own boundaries, so
those lines and their two sides stand for all inputs. In more dimensions, lines are only samples.
"""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from operator import mul
from typing import NamedTuple

from perceptron_net.logic.small_cones import evaluate_cone, support_of
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.miter import Miter

_RANDOM_LINES = 48
_ROWS_TOGETHER, _MOST_BITS = 1 << 14, 1 << 30  # Rows in one pass, and its rows times cells.
_SECONDS_A_CROSSING, _SECONDS_A_CELL_ROW = 3e-6, 7e-11
_MOST_FREE_BITS = 40


class _Plane(NamedTuple):
    """A half-space with its bits filled in. `terms` are the reals' weights and the constant."""

    terms: list[int]
    strict: bool


class _Rows(NamedTuple):
    """So many rows, and for each input of the search an integer with a bit for each row."""

    size: int
    columns: list[int]


class Arrangement:
    """The half-spaces that a goal depends on."""

    def __init__(self, cells: Miter, goal: int) -> None:
        self._cells, self._goal = cells, goal
        support, self._cone = support_of(cells, [goal])
        self._nodes = [node for node in support if node in cells.half_spaces]
        self._spaces = [cells.half_spaces[node] for node in self._nodes]
        self._reals = sorted({real for space in self._spaces for real, _ in space.reals})
        read = {bit for space in self._spaces for bit, _ in space.bits}
        self._bits = sorted(read.union(support).difference(self._nodes))
        # A half-space that reads a unit would move along a line, so lines cannot try it.
        self._fixed = bool(self._nodes) and all(bit <= cells.ports for bit in read)

    @property
    def seconds_to_exhaust(self) -> float:
        if not self._fixed or len(self._reals) > 2 or len(self._bits) > _MOST_FREE_BITS:
            return math.inf
        each = _SECONDS_A_CROSSING + 6 * _SECONDS_A_CELL_ROW * len(self._cone)
        return float((1 << len(self._bits)) * (len(self._nodes) + 1) ** 2 * each)

    def exhaust(self, deadline: Deadline) -> list[int] | None:
        """A bit for every input of the cells that meets the goal, if any point can."""

        def pieces() -> Iterator[_Rows]:
            for bits in product((0, 1), repeat=len(self._bits)):
                planes = self._planes(bits, 2)
                for a, b, c in dict.fromkeys(tuple(plane.terms) for plane in planes):
                    yield _along(planes, (-c, 0, a) if a else (0, -c, b), (-b, a), bits, sides=True)

        return self._first_met(pieces(), deadline)

    def sample(self, deadline: Deadline) -> list[int] | None:
        """The same on some random lines, where None proves nothing."""
        rng, width = random.Random(0), len(self._reals)

        def piece() -> _Rows:
            bits = [rng.getrandbits(1) for _ in self._bits]
            through, direction = ([rng.randint(-99, 99) for _ in self._reals] for _ in range(2))
            scale = rng.choice((1, 10, 100))
            return _along(self._planes(bits, width), [*through, scale], direction, bits)

        lines = _RANDOM_LINES if self._fixed else 0
        return self._first_met((piece() for _ in range(lines)), deadline)

    def _planes(self, bits: Sequence[int], width: int) -> list[_Plane]:
        values, planes = dict(zip(self._bits, bits, strict=True)), []
        for space in self._spaces:
            weights = dict(space.reals)
            terms = [weights.get(real, 0) for real in self._reals] + [0] * width
            constant = space.constant + sum(weight * values[bit] for bit, weight in space.bits)
            planes.append(_Plane([*terms[:width], constant], space.strict))
        return planes

    def _first_met(self, pieces: Iterator[_Rows], deadline: Deadline) -> list[int] | None:
        inputs = [*self._nodes, *self._bits]
        rows = min(_ROWS_TOGETHER, _MOST_BITS // (len(self._cone) + 1))
        lines = max(1, rows // (6 * len(self._nodes) + 3))
        while (joined := _joined(islice(pieces, lines), len(inputs))).size:
            deadline.check()
            ones = (1 << joined.size) - 1
            values = {0: 0, **dict(zip(inputs, joined.columns, strict=True))}
            evaluate_cone(self._cells, self._cone, values, ones)
            if met := values[self._goal >> 1] ^ ones * (self._goal & 1):
                row = (met & -met).bit_length() - 1
                return [values.get(node, 0) >> row & 1 for node in range(1, self._cells.first)]
        return None


def _along(
    planes: Sequence[_Plane],
    through: Sequence[int],
    direction: Sequence[int],
    bits: Sequence[int],
    *,
    sides: bool = False,
) -> _Rows:
    """The line's intervals, as the even rows, and the points between them, as the odd ones.

    `through` is a point's numerators and then their positive denominator. With `sides`, the rows
    come twice more, with the intervals moved just off the line to either side.
    """
    heights = [sum(map(mul, plane.terms, through)) for plane in planes]
    slopes = [sum(map(mul, plane.terms, direction)) for plane in planes]
    # Two fractions that differ do so within this many binary places.
    places = 2 * max(map(int.bit_length, slopes))
    pairs = zip(heights, slopes, strict=True)
    crossings = [slope and (-height << places) // slope for height, slope in pairs]
    crossed = {crossing for crossing, slope in zip(crossings, slopes, strict=True) if slope}
    points = {crossing: 2 * n + 1 for n, crossing in enumerate(sorted(crossed))}
    size = 2 * len(points) + 1
    ones = (1 << size) - 1
    intervals, copies = (2 * ones + 1) // 3, (1 << size | 1) << size | 1 if sides else 1
    columns = []
    for plane, height, slope, crossing in zip(planes, heights, slopes, crossings, strict=True):
        if slope:
            before = (1 << points[crossing] + (plane.strict == (slope > 0))) - 1
            column = before ^ ones if slope > 0 else before
        else:
            column = ones if height > 0 or not (height or plane.strict) else 0
        if sides and not (slope or height):  # All that lie on the line face the same way.
            columns.append(((column & ~intervals) << size | column | intervals) << size | column)
        else:
            columns.append(column * copies)
    return _Rows(size * (3 if sides else 1), columns + [bit * ones * copies for bit in bits])


def _joined(pieces: Iterable[_Rows], inputs: int) -> _Rows:
    size, columns = 0, [0] * inputs
    for piece in pieces:
        columns = [old | new << size for old, new in zip(columns, piece.columns, strict=True)]
        size += piece.size
    return _Rows(size, columns)
