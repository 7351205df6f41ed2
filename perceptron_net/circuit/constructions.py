"""Threshold networks for counting, written once for gates, `make` and synthesis."""

from collections.abc import Callable, Mapping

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
