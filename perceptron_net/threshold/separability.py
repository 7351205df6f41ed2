"""Whether one unit can be right on given rows: a float LP proposes, exact arithmetic decides."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import floor, log10
from operator import mul

import numpy as np

from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.signs import Array, Planes, signs
from perceptron_net.threshold.pivoting import pivot_to_answer
from perceptron_net.threshold.widest_gap import widest_gap

WITNESS_ROWS = 1200
_WITNESS_WORK = 1 << 33  # Rows cubed, times the bits of a value.
_SMALL_WIDTH = 17  # Up to here, pivoting takes less time than loading FLINT.


@dataclass(frozen=True)
class Separation:
    """An answer with its proof. `separable` is None if the work ran past its limits.

    `weights` and `bias` give every high row a sum above 0, and every low row one below.

    `witness` gives some rows, by index, a share each. The shares of each class add up to 1, and
    the two classes' weighted averages coincide, so no plane parts them. Through the origin, all
    the shares add up to 1, and it is the weighted sums that coincide.
    """

    separable: bool | None
    weights: tuple[Number, ...] = ()
    bias: Number = 0
    witness: dict[int, Number] = field(default_factory=dict)


def separate(rows: Array, high: Array, *, through_origin: bool = False) -> Separation:
    """Decide for (n, inputs) `rows`, in which a float stands for its shortest decimal."""
    system = _System(rows, np.where(high, 1, -1), through_origin)
    if not through_origin and (high.all() or not high.any()):
        return Separation(True, (0,) * rows.shape[1], 1 if high.all() else -1)
    floats = rows.astype(np.float64, copy=False)
    least, most = floats.min(axis=0), floats.max(axis=0)
    centres = np.zeros_like(least) if through_origin else (least + most) / 2
    spreads = np.maximum(most - centres, centres - least)
    varies = spreads > 1e-250
    spreads[~varies] = 1
    cone = np.ones((len(rows), system.width))
    np.divide(floats - centres, spreads, out=cone[:, : rows.shape[1]])
    cone *= system.labels[:, None]

    if (proposal := widest_gap(cone)) is None:
        return Separation(None)
    if proposal.gap > 0:
        direction = proposal.direction[: rows.shape[1]] * varies
        if answer := _rounded_plane(system, floats, direction, spreads):
            return answer
    if answer := _confirmed_witness(system, proposal.support):
        return answer
    # Floats could not tell: the gap, or the overlap, is finer than their tolerances.
    found = pivot_to_answer(system.width, system.column, system.worst_row, rows.size)
    if found is None:
        return Separation(None)
    return system.refuted(found) if isinstance(found, dict) else _centred(system, found)


@dataclass(frozen=True, eq=False)
class _System:
    """The question in exact terms: is there a v with v·z > 0 for every z = y·(row, 1)?"""

    rows: Array
    labels: Array
    through_origin: bool

    @property
    def width(self) -> int:
        return int(self.rows.shape[1] + (not self.through_origin))

    def _exact(self, row: int) -> list[Number]:
        values = [*map(to_number, self.rows[row]), 1][: self.width]
        return values if self.labels[row] > 0 else [-value for value in values]

    def column(self, row: int) -> list[int]:
        """A positive multiple of z, in integers."""
        values = self._exact(row)
        return scaled(values, common_denominator(values))

    def worst_row(self, vector: Sequence[Number]) -> int | None:
        """A row with v·z ≤ 0, if there is one."""
        plane = self.proved(vector)
        margins = signs(self.rows, Planes.of([plane.weights], [plane.bias]))[:, 0] * self.labels
        return None if margins.min() > 0 else int(margins.argmin())

    def proved(self, vector: Sequence[Number]) -> Separation:
        bias = 0 if self.through_origin else vector[-1]
        return Separation(True, tuple(vector[: self.rows.shape[1]]), bias)

    def refuted(self, amounts: dict[int, Fraction]) -> Separation:
        """The answer from amounts of the columns that add up to zero."""
        shares = {
            row: amount * common_denominator(self._exact(row))
            for row, amount in sorted(amounts.items())
            if amount
        }
        total = Fraction(sum(shares.values())) / (1 if self.through_origin else 2)
        return Separation(False, witness={row: simplest(s / total) for row, s in shares.items()})


def _rounded_plane(
    system: _System, floats: Array, direction: Array, spreads: Array
) -> Separation | None:
    """The LP's weights, to as few digits as will separate the rows exactly."""
    high, weights = system.labels > 0, direction / spreads
    if not weights.any():
        return None
    factor = 1 / np.abs(weights).max()
    # A weight's last digit must be fine enough for the spread of its column.
    orders = np.floor(np.log10(np.abs(direction).max() * factor / spreads)).astype(int).tolist()
    for digits in (0, 1, 2, 3, 4, 6, 8, 11, 15):
        rounded = [
            simplest(round(Fraction(weight), digits - min(order, 0)))
            for weight, order in zip((weights * factor).tolist(), orders, strict=True)
        ]
        sums = floats @ np.array(rounded, np.float64)
        below, above = sums[~high].max(initial=-np.inf), sums[high].min(initial=np.inf)
        if not system.through_origin:
            if not below < above:
                continue
            rounded.append(-_short_decimal_between(Fraction(below), Fraction(above)))
        if system.worst_row(rounded) is None:
            return system.proved(rounded)
    return None


def _centred(system: _System, vector: Sequence[int]) -> Separation:
    """An exact answer with weights that floats can hold, and its bias in the middle."""
    whole = vector[: system.rows.shape[1]]
    shrink = 10 ** floor(log10(max(map(abs, whole))))
    weights = [simplest(Fraction(weight, shrink)) for weight in whole]
    if system.through_origin:
        return system.proved(weights)
    sums = np.array([sum(map(mul, weights, map(to_number, row))) for row in system.rows], object)
    below, above = sums[system.labels < 0].max(), sums[system.labels > 0].min()
    return system.proved([*weights, -_short_decimal_between(below, above)])


def _short_decimal_between(below: Number, above: Number) -> Number:
    """A number with few digits in the middle half of an interval."""
    middle, width = Fraction(below + above, 2), Fraction(above - below)
    places = floor(log10(width.denominator) - log10(width.numerator)) - 1
    while abs(round(middle, places) - middle) > width / 4:
        places += 1
    return simplest(round(middle, places))


def _confirmed_witness(system: _System, support: list[int]) -> Separation | None:
    """Solve exactly for the amounts of the rows on which the LP's own proof rests."""
    if not 0 < len(support) <= WITNESS_ROWS:
        return None
    if system.width <= _SMALL_WIDTH:
        part = replace(system, rows=system.rows[support], labels=system.labels[support])
        found = pivot_to_answer(part.width, part.column, part.worst_row, part.rows.size)
        amounts = found if isinstance(found, dict) else None
    else:
        amounts = _amounts_by_elimination([system.column(row) for row in support])
    return system.refuted({support[n]: a for n, a in amounts.items()}) if amounts else None


def _amounts_by_elimination(columns: list[list[int]]) -> dict[int, Fraction] | None:
    """Amounts of the columns, none negative and 1 in all, that add up to zero."""
    from flint import fmpz_mat

    count, width = len(columns), len(columns[0])
    if count**2 * width * max(max(map(abs, c)) for c in columns).bit_length() > _WITNESS_WORK:
        return None
    equations = [*([*terms, 0] for terms in zip(*columns, strict=True)), [1] * (count + 1)]
    reduced, divisor, rank = fmpz_mat(equations).rref()
    amounts = {
        next(n for n, term in enumerate(row) if term): Fraction(int(row[-1]), int(divisor))
        for row in reduced.tolist()[:rank]
    }
    # An equation whose first term is its right-hand side reads 0 = 1.
    return None if count in amounts or min(amounts.values()) < 0 else amounts


def contradictions(rows: Array, labels: Array) -> list[list[int]]:
    """Each group of equal rows that holds more than one label."""
    floats = rows.astype(np.float64) + 0.0  # Adding zero turns −0.0 into 0.0.
    keys = np.ascontiguousarray(np.column_stack([floats, np.zeros(len(rows))]))
    whole_rows = keys.view(f"V{keys.shape[1] * 8}")[:, 0]
    _, firsts, groups = np.unique(whole_rows, return_index=True, return_inverse=True)
    mixed = np.bincount(groups, labels != labels[firsts[groups]]) > 0
    # Floats only narrow the search: exact numbers that differ may round to the same one.
    equal: dict[object, list[int]] = {}
    for row in np.flatnonzero(mixed[groups]).tolist():
        equal.setdefault(tuple(rows[row].tolist()), []).append(row)
    return [group for group in equal.values() if (labels[group] != labels[group[0]]).any()]
