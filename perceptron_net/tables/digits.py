"""The digits of many decimals at once, eight to a machine word."""

from functools import cache
from typing import NamedTuple

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import WINDOW, TextCells

MOST_DIGITS = 19  # So many fit 64 bits.
_ZERO = ord("0")


class Decimals(NamedTuple):
    """Each cell that is `valid` is ±mantissa × 10^power. The arrays hold anything for the rest."""

    negative: Array
    mantissas: Array
    powers: Array
    valid: Array


def read_decimals(cells: TextCells, point: str) -> Decimals:
    """Read cells such as `-1.5` and `2E+3`, of up to `MOST_DIGITS` after their leading zeros."""
    found = _without_exponent(cells, point)
    rest = np.flatnonzero(~found.valid)
    rest = rest[_bytes_at(cells, cells.ends[rest] - 1) <= ord("9")]  # Most words stop here.
    if len(rest):
        others = cells[rest]
        tails = _tails(others, others.lengths, 8)
        places = _place((tails == ord("e") ^ _ZERO) | (tails == ord("E") ^ _ZERO))
        has_one = (places > 1) & (places < others.lengths)
        rest, places = rest[has_one], places[has_one]
    if len(rest):
        starts, ends = cells.starts[rest], cells.ends[rest]
        front = _without_exponent(TextCells(cells.data, starts, ends - places), point)
        back = _without_exponent(TextCells(cells.data, ends - places + 1, ends), None)
        found.mantissas[rest], found.valid[rest] = front.mantissas, front.valid & back.valid
        found.powers[rest] = front.powers + back.mantissas.view(np.int64) * (1 - 2 * back.negative)
    return found


def _without_exponent(cells: TextCells, point: str | None) -> Decimals:
    first = _bytes_at(cells, cells.starts)
    negative = first == ord("-")
    lengths = cells.lengths - (negative | (first == ord("+")))
    width = min(-(-int(lengths.max(initial=1)) // 8) * 8, WINDOW)
    digits = _tails(cells, lengths, width)
    places = _place(digits == ord(point) ^ _ZERO) if point else np.zeros(len(cells), np.int64)
    valid = (lengths > (places > 0)) & (lengths <= width)
    if places.any():  # Whatever is before the point moves up over it.
        moved = np.empty_like(digits)
        moved.reshape(-1)[1:] = digits.reshape(-1)[:-1]
        moved[:, 0] = 0
        moved ^= digits
        moved &= _masks(width)[1].take(places, axis=0, mode="clip")
        digits ^= moved
    if digits.max() > 9:
        for word in (digits > 9).view(np.uint64).T:
            valid &= word == 0

    # One product joins two neighbouring numbers: digits in twos, then fours, then eights.
    for size in (1, 2, 4):
        words = digits.view(f"<u{2 * size}")
        words *= (10**size << 8 * size) + 1
        words >>= 8 * size
    mantissas = words[:, 0].copy()
    for word in words.T[1:]:
        valid &= mantissas < 10 ** (MOST_DIGITS - 8)
        mantissas *= 10**8
        mantissas += word
    return Decimals(negative, mantissas, np.minimum(1 - places, 0), valid)


def _bytes_at(cells: TextCells, places: Array) -> Array:
    return np.frombuffer(cells.data, np.uint8).take(places, mode="clip")


def _tails(cells: TextCells, lengths: Array, width: int) -> Array:
    """(cells, width) bytes that end where each cell does. A digit is its value, and padding 0."""
    tails = cells.windows(cells.ends - width, width)
    tails ^= _ZERO
    tails &= _masks(width)[0].take(lengths, axis=0, mode="clip")
    return tails


@cache
def _masks(width: int) -> Array:
    """For each n: the last n bytes; and the bytes up to the nth from the end, or none for 0."""
    n, from_end = np.ogrid[: width + 1, width:0:-1]
    return np.array([from_end <= n, (from_end >= n) & (n > 0)], np.uint8) * np.uint8(255)


def _place(marked: Array) -> Array:
    """Where each row's mark is, from 1 at its end; 0 if it has none, and anything if several."""
    words = marked.view("<u8").T[::-1]
    # Times a word with one mark, these bytes leave the mark's place in the top byte.
    counts = np.arange(1, marked.shape[1] + 1, dtype=np.uint8).view("<u8")
    total = words[0] * counts[0]
    for word, count in zip(words[1:], counts[1:], strict=True):
        total += word * count
    return np.asarray(total >> 56).view(np.int64)
