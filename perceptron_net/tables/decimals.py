"""Reading many decimals at once, into floats that lose nothing.

Everywhere in the package a float stands for its shortest decimal. So a cell may become a float only
if it is that decimal: `0.1` may, and `0.10000000000000001` may not. This module converts the
cells for which it can prove that, and leaves the others to be read one by one.
"""

from fractions import Fraction
from functools import cache

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import cores, ranges, run_all
from perceptron_net.tables.cells import WINDOW, TextCells

_CELLS_AT_ONCE = 1 << 16  # The temporaries stay in the cache.
_THREADS = 4  # More would only queue for the interpreter lock.
_FARTHEST_POWER = 200  # Of ten. No step below overflows or loses bits to underflow.
_DOUBT = 1e-6  # Far above the rounding errors of `_nearest_floats`, in units of the last digit.

# The states of a machine that reads one byte of every cell at each step.
_REFUSED, _START, _SIGN, _LONE_POINT, _E, _E_PLUS, _E_MINUS = range(7)
_POINT, _POWER, _DONE, _WHOLE, _FRACTION = range(7, 12)  # A number may end in any of these.


def read_floats(cells: TextCells, point: str) -> Array:
    """Each cell as a float, or NaN unless it is surely the shortest decimal of that float."""
    if (known := cells.known_floats()) is not None:
        return known
    floats = np.empty(len(cells))

    def fill(span: range) -> None:
        piece = cells[span.start : span.stop]
        values = _read(np.ascontiguousarray(piece.matrix().T), point)
        values[piece.lengths > WINDOW] = np.nan
        floats[span.start : span.stop] = values

    threads = min(cores(), _THREADS, len(cells) // _CELLS_AT_ONCE + 1)
    list(run_all(fill, ranges(len(cells), _CELLS_AT_ONCE), jobs=threads))
    return floats


@cache
def _transitions(point: str) -> Array:
    digit, end = "0123456789", "\0"
    rules = {
        _START: {digit: _WHOLE, "+-": _SIGN, point: _LONE_POINT},
        _SIGN: {digit: _WHOLE, point: _LONE_POINT},
        _WHOLE: {digit: _WHOLE, point: _POINT, "eE": _E, end: _DONE},
        _LONE_POINT: {digit: _FRACTION},
        _POINT: {digit: _FRACTION, "eE": _E, end: _DONE},
        _FRACTION: {digit: _FRACTION, "eE": _E, end: _DONE},
        _E: {digit: _POWER, "+": _E_PLUS, "-": _E_MINUS},
        _E_PLUS: {digit: _POWER},
        _E_MINUS: {digit: _POWER},
        _POWER: {digit: _POWER, end: _DONE},
        _DONE: {end: _DONE},
    }
    table = np.full((len(rules) + 1, 256), _REFUSED, np.uint8)
    for state, moves in rules.items():
        for signs, following in moves.items():
            table[state, list(signs.encode())] = following
    return table.reshape(-1)


def _read(signs: Array, point: str) -> Array:
    """The floats for (width, cells) bytes."""
    digits = signs - np.uint8(ord("0"))
    if len(signs) == 1:
        values: Array = digits[0].astype(np.float64)
        values[digits[0] > 9] = np.nan
        return values
    transitions = _transitions(point)
    states = np.empty_like(signs)
    state = np.full(signs.shape[1], _START, np.uint8)
    for place, sign in enumerate(signs):
        state = states[place] = transitions.take(state * np.uint16(256) + sign)

    in_mantissa = states >= _WHOLE
    mantissas = _horner(digits, in_mantissa, np.uint64)
    valid = state >= _POINT
    if len(long := np.flatnonzero(in_mantissa.sum(axis=0, dtype=np.int8) > 18)):  # May overflow.
        valid[long] &= _horner(digits[:, long], in_mantissa[:, long], np.float64) < 1e18
    powers = -(states == _FRACTION).sum(axis=0, dtype=np.int8).astype(np.intp)
    if len(scaled := np.flatnonzero((states == _E).any(axis=0))):
        written = _horner(digits[:, scaled], states[:, scaled] == _POWER, np.float64)
        direction = np.where((states[:, scaled] == _E_MINUS).any(axis=0), -1, 1)
        powers[scaled] += direction * np.minimum(written, 10 * _FARTHEST_POWER).astype(np.intp)
    valid &= np.abs(powers) <= _FARTHEST_POWER

    values = _to_floats((mantissas * valid).view(np.int64), powers * valid)
    values *= 1 - 2 * (signs[0] == ord("-")).view(np.int8)
    values[~valid] = np.nan
    return values


def _horner(digits: Array, counted: Array, dtype: type) -> Array:
    """The number that the counted digits of each cell spell."""
    factors, digits = counted * np.uint8(9) + np.uint8(1), digits * counted
    # Narrow arithmetic is quickest, so digits are first joined in twos, and those in fours.
    for narrow in (np.uint8, np.uint16):
        factors, digits = factors.astype(narrow, copy=False), digits.astype(narrow, copy=False)
        digits[:-1:2] = digits[:-1:2] * factors[1::2] + digits[1::2]
        factors[:-1:2] *= factors[1::2]
        factors, digits = factors[::2], digits[::2]
    total: Array = digits[0].astype(dtype)
    for factor, digit in zip(factors[1:], digits[1:], strict=True):
        total *= factor
        total += digit
    return total


def _to_floats(mantissas: Array, powers: Array) -> Array:
    # Up to 15 digits always survive a float, and with an exact power of ten it is rounded once.
    if mantissas.max() < 10**15 and powers.min() >= -22 and powers.max() <= 0:
        return np.asarray(mantissas / _powers_of_ten()[0].take(_FARTHEST_POWER - powers))
    return _nearest_floats(mantissas, powers)


@cache
def _powers_of_ten() -> Array:
    """Each power as the sum of two floats, which holds about 32 digits."""
    exact = [Fraction(10) ** power for power in range(-_FARTHEST_POWER, _FARTHEST_POWER + 1)]
    return np.array([(float(ten), float(ten - Fraction(float(ten)))) for ten in exact]).T.copy()


def _nearest_floats(mantissas: Array, powers: Array) -> Array:
    """mantissa × 10^power, or NaN where a shorter or a closer decimal may have the same float."""
    ten, ten_rest = _powers_of_ten().take(powers + _FARTHEST_POWER, axis=1)
    rounded = mantissas.astype(np.float64)
    product = rounded * ten
    (a, b), (c, d) = _halves(rounded), _halves(ten)
    rest = a * c - product + a * d + b * c + b * d  # Dekker: exactly what the product dropped.
    rest += rounded * ten_rest + (mantissas - rounded.astype(np.int64)) * ten
    values = product + rest

    # In units of the last digit: how far the decimal is above its float, and the reach of the
    # decimals that round to that float. Below a power of two, floats lie twice as close.
    above = (rest - (values - product)) / ten
    bits = values.view(np.int64)
    reach_up = ((bits + 1).view(np.float64) - values) / (2 * ten)
    reach_down = (values - (np.maximum(bits, 1) - 1).view(np.float64)) / (2 * ten)
    rounds_here = (above < reach_up * (1 - _DOUBT)) & (-above < reach_down * (1 - _DOUBT))
    last = mantissas % 10
    shortest = (last - above > reach_down + _DOUBT) & (10 - last + above > reach_up + _DOUBT)
    shortest &= np.abs(above) < 0.5 - _DOUBT
    sure = rounds_here & (shortest | (mantissas < 10**15)) | (mantissas == 0)
    return np.where(sure, values, np.nan)


def _halves(floats: Array) -> tuple[Array, Array]:
    """Two floats of 26 bits each that add up to each float, so that their products are exact."""
    spread = floats * (2.0**27 + 1)
    high = spread - (spread - floats)
    return high, floats - high
