"""Reading many decimals at once, into floats that lose nothing.

Everywhere in the package a float stands for its shortest decimal. So a cell may become a float if
it is that decimal, as `0.1` is. The other case is a column in which every number is a float printed
to the same 17 or more digits, as by `%.17g` or `%.18e`: there `0.10000000000000001` stands for 0.1.
This module converts the cells for which it can prove either, and leaves the others.
"""

from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from math import isnan, nan

import numpy as np

from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import is_plain_number, looks_numeric, without_marks
from perceptron_net.tables.cells import WINDOW, TextCells, in_pieces
from perceptron_net.tables.digits import MOST_DIGITS, read_decimals

_CELLS_AT_ONCE = 1 << 16  # With fewer, threads queue for the lock; more would not fit the cache.
_FARTHEST_POWER = 200  # Of ten. No step below overflows or loses bits to underflow.
_DOUBT = 1e-9  # Far above the rounding errors of `_nearest_floats`, in units of the last digit.
_SAMPLE = 16
_FULL_DIGITS = 17  # So many tell any two floats apart.
_LENIENT = Context(traps=[])  # An exponent past all bounds gives NaN.
_WHOLE_TENS = 10 ** np.arange(MOST_DIGITS + 1, dtype=np.uint64)


def read_floats(cells: TextCells, point: str) -> Array:
    """Each cell of a column as a float, or NaN unless it surely stands for that float."""
    if (known := cells.known_floats()) is not None:
        return known
    if (printed := _if_printed(cells, point, cells[:_SAMPLE])) is not None:
        return printed
    floats = _sure_floats(cells, point, None)
    # The first cells usually show how a column was written, but they may all be short.
    if np.isnan(floats).any() and (printed := _if_printed(cells, point, cells)) is not None:
        return printed
    return floats


def _if_printed(cells: TextCells, point: str, sample: TextCells) -> Array | None:
    """The floats, if the column's numbers all have full digits. The sample rules most out."""
    texts = sample[np.flatnonzero(sample.lengths >= _FULL_DIGITS)[:_SAMPLE]].texts()
    if len(texts) < 2:  # One long number is as likely to have been typed.
        return None
    for digits in range(_FULL_DIGITS, MOST_DIGITS + 1):
        likely = not any(isnan(_printed_float(text, point, digits)) for text in texts)
        if likely and (floats := _printed_column(cells, point, digits)) is not None:
            return floats
    return None


def _printed_column(cells: TextCells, point: str, digits: int) -> Array | None:
    """The floats, if every number is one that was printed to so many significant digits."""
    floats = _sure_floats(cells, point, digits)
    left = np.flatnonzero(np.isnan(floats))
    codes, texts = cells[left].distinct()
    found = []
    for text in texts:
        found.append(_printed_float(text, point, digits))
        if isnan(found[-1]) and looks_numeric(text):
            return None
    floats[left] = np.array(found)[codes]
    return floats


def _printed_float(text: str, point: str, digits: int) -> float:
    """The float that is this number when it is rounded to so many digits, or NaN."""
    if len(text) > WINDOW or not is_plain_number(text, point):
        return nan
    text = without_marks(text, point)
    value, written = float(text), Decimal(text, _LENIENT)
    if not written.is_finite():
        return nan
    # A large integer with all of its digits is meant as it stands.
    if abs(value) >= WHOLE_IN_A_FLOAT and int(written.as_tuple().exponent) <= 0:
        return nan
    return value if Decimal(f"{value:.{digits - 1}e}") == written else nan


def _sure_floats(cells: TextCells, point: str, digits: int | None) -> Array:
    """NaN unless a cell is surely its float printed to so many digits, or for None the fewest."""
    floats = np.empty(len(cells))

    def fill(part: slice) -> None:
        starts, ends = cells.starts[part].copy(), cells.ends[part].copy()  # A column's are apart.
        floats[part] = _read(TextCells(cells.data, starts, ends), point, digits)

    list(in_pieces(fill, len(cells), _CELLS_AT_ONCE))
    return floats


def _read(cells: TextCells, point: str, digits: int | None) -> Array:
    if cells.lengths.max() <= 1:
        figures = cells.matrix()[:, 0] - np.uint8(ord("0"))
        return np.where(figures > 9, nan, figures) if figures.max() > 9 else figures
    negative, mantissas, powers, valid = read_decimals(cells, point)
    valid &= np.abs(powers) <= _FARTHEST_POWER
    if not valid.all():
        mantissas, powers = mantissas * valid, powers * valid
    # Up to 15 digits always survive a float, and with an exact power of ten it is rounded once.
    if not digits and mantissas.max() < 10**15 and powers.min() >= -22 and powers.max() <= 0:
        values = mantissas.view(np.int64) / _powers_of_ten()[0].take(_FARTHEST_POWER - powers)
    else:
        values, sure = _nearest_floats(mantissas, powers, digits)
        valid &= sure
    values *= 1 - 2 * negative.view(np.int8)
    values[~valid] = nan
    return np.asarray(values)


@cache
def _powers_of_ten() -> Array:
    """Each power as the sum of two floats, which holds about 32 digits."""
    exact = [Fraction(10) ** power for power in range(-_FARTHEST_POWER, _FARTHEST_POWER + 1)]
    return np.array([(float(ten), float(ten - Fraction(float(ten)))) for ten in exact]).T.copy()


def _nearest_floats(mantissas: Array, powers: Array, digits: int | None) -> tuple[Array, Array]:
    """mantissa × 10^power, and whether it is sure to be that float's printing."""
    places = powers + _FARTHEST_POWER
    ten, ten_rest = (part.take(places) for part in _powers_of_ten())
    rounded = mantissas.astype(np.float64)
    product = rounded * ten
    (a, b), (c, d) = _halves(rounded), _halves(ten)
    rest = a * c - product + a * d + b * c + b * d  # Dekker: exactly what the product dropped.
    rest += rounded * ten_rest + (mantissas - rounded.astype(np.uint64)).view(np.int64) * ten
    values = product + rest

    # In units of the last digit: how far the decimal is above its float, and the reach of the
    # decimals that round to that float. Below a power of two, floats lie twice as close.
    above = (rest - (values - product)) / ten
    if digits:
        written = np.searchsorted(_WHOLE_TENS, mantissas - (above > 0), "right")
        sure = np.abs(above) * _WHOLE_TENS.take(digits - written, mode="clip") < 0.5 - _DOUBT
        return values, sure & (written <= digits) & ((values < WHOLE_IN_A_FLOAT) | (powers > 0))
    bits = values.view(np.int64)
    reach_up = ((bits + 1).view(np.float64) - values) / (2 * ten)
    reach_down = (values - (np.maximum(bits, 1) - 1).view(np.float64)) / (2 * ten)
    rounds_here = (above < reach_up * (1 - _DOUBT)) & (-above < reach_down * (1 - _DOUBT))
    last = (mantissas - mantissas // 10 * 10).view(np.int64) - above
    shortest = (last > reach_down + _DOUBT) & (10 - _DOUBT - last > reach_up)
    shortest &= np.abs(above) < 0.5 - _DOUBT
    return values, rounds_here & (shortest | (mantissas < 10**15)) | (mantissas == 0)


def _halves(floats: Array) -> tuple[Array, Array]:
    """Two floats of 26 bits each that add up to each float, so that their products are exact."""
    spread = floats * (2.0**27 + 1)
    high = spread - (spread - floats)
    return high, floats - high
