"""Threshold networks for counting and for choosing a class, each written once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, combinations
from math import comb
from typing import TypeVar

from perceptron_net import limits
from perceptron_net.errors import Location

_Signal = TypeVar("_Signal")

Terms = Mapping[int, int]
"""A weighted sum of bits: the integer weight of each signal."""

Emit = Callable[[Terms, int], int]
"""Adds a unit that fires when a sum reaches a threshold, and returns its signal."""


def binary_digits(
    emit: Emit, terms: Terms, offset: int = 0, *, largest: int | None = None, invert: bool = False
) -> list[int]:
    """The digits of `terms + offset`, which is never negative, lowest first: one unit each.

    From the top, a digit is set when what the higher digits leave reaches its place value.
    `largest` is for a sum known to stay below its weights' total. `invert` complements digit 0.
    """
    if largest is None:
        largest = offset + sum(weight for weight in terms.values() if weight > 0)
    rest = dict(terms)
    digits = []
    for place in reversed(range(max(largest.bit_length(), 1))):
        threshold = (1 << place) - offset
        if place == 0 and invert:
            digit = emit({signal: -weight for signal, weight in rest.items()}, 1 - threshold)
        else:
            digit = emit(rest, threshold)
        rest = {**rest, digit: rest.get(digit, 0) - (1 << place)}
        digits.append(digit)
    return digits[::-1]


def parity(emit: Emit, terms: Terms, *, invert: bool = False) -> int:
    """Whether a sum with positive weights is odd: ⌈log₂(n + 1)⌉ units for n bits."""
    return binary_digits(emit, terms, invert=invert)[0]


def require_comparisons(
    scores: Sequence[Iterable[tuple[Hashable, Hashable]]],
    units: int = 0,
    wires: int = 0,
    at: Location | None = None,
) -> None:
    """Refuse scores whose `first_largest` would pass a limit, on top of these units and wires.

    Each score is its (source, weight) terms. A term that two scores share cancels between them.
    """
    pairs, what = comb(len(scores), 2), "with those that find the largest score"
    limits.require(units + pairs + len(scores), limits.UNITS, f"units, {what}", at)
    readers: Counter[Hashable] = Counter()
    for (source, _), sharing in Counter(chain.from_iterable(scores)).items():
        readers[source] += sharing
        wires -= comb(sharing, 2)
    wires += sum(pairs - comb(len(scores) - count, 2) for count in readers.values())
    limits.require(wires + 2 * pairs, limits.WIRES, f"wires, {what}", at)


def first_largest(
    count: int,
    at_least: Callable[[int, int], _Signal],
    winner: Callable[[int, Mapping[_Signal, int], int], _Signal],
) -> list[_Signal]:
    """A signal for each of `count` scores, which is high only for the first of the largest.

    `at_least(i, j)` adds the unit for score i ≥ score j. `winner(i, terms, threshold)` adds the
    one for score i, which fires when the weights of its high terms reach the threshold.
    """
    votes: list[dict[_Signal, int]] = [{} for _ in range(count)]
    for first, second in combinations(range(count), 2):
        signal = at_least(first, second)
        votes[first][signal] = votes[first].get(signal, 0) + 1
        votes[second][signal] = votes[second].get(signal, 0) - 1
    return [winner(score, terms, count - 1 - score) for score, terms in enumerate(votes)]
