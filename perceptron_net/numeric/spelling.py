"""Numbers and truth values as people write them in tables."""

import re
import sys
from decimal import Decimal
from math import inf, nan

from perceptron_net.errors import DataError
from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT
from perceptron_net.numeric.exact import Number, parse_number

TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}
FLOAT_DIGITS = range(16, 20)
"""Programs print a float in full with so many significant digits, as by `%.17g` or `%.18e`."""

_SIGN = "[-+−–]?"
_PLAIN = {
    point: re.compile(
        rf"{_SIGN}(?:[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{3}})+(?:[{point}]\d*)?"
        rf"|(?:\d+(?:[{point}]\d*)?|[{point}]\d+)(?:[eE]{_SIGN}\d+)?)",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}
_RADIX_OR_FRACTION = re.compile(rf"{_SIGN}(?:0[xX][0-9a-fA-F]+|0[bB][01]+|\d+ ?/ ?\d+)", re.ASCII)
_NUMERIC = re.compile(
    rf"\(?{_SIGN}[$€£¥]? ?{_SIGN}[.,]?\d[\d.,'’ ]*+(?:[eE]{_SIGN}\d+)?[%$€£¥]?[-)]?"
)


def is_plain_number(text: str, point: str) -> bool:
    """Whether a cell is a decimal with this mark, perhaps with its thousands set apart."""
    return bool(_PLAIN[point].fullmatch(text))


def number_in(text: str, point: str | None) -> Number | None:
    """The number that a cell spells with this decimal mark, which is None if it is in doubt."""
    if point is None and "," in text:
        return None
    if not is_plain_number(text, point or ".") and not _RADIX_OR_FRACTION.fullmatch(text):
        return None
    try:
        return parse_number(without_marks(text, point))
    except DataError:
        return None


def float_in(text: str, point: str | None) -> float:
    """The float that a cell of data stands for, or NaN if it is no decimal or must stay exact.

    A float stands for its shortest decimal, which any decimal of up to 15 digits is. One with
    `FLOAT_DIGITS` is the float that printed it, so `0.10000000000000001` is 0.1.
    """
    if (point is None and "," in text) or not is_plain_number(text, point or "."):
        return nan
    value = float(text := without_marks(text, point))
    digits = len(text.lower().partition("e")[0].replace(".", "").lstrip("-0"))
    if not digits:
        return value
    if digits > FLOAT_DIGITS[-1] or abs(value) in (0, inf):
        return nan
    if abs(value) < sys.float_info.min and digits not in FLOAT_DIGITS:
        return nan
    # A large integer with all of its digits is meant as it stands.
    whole = abs(value) >= WHOLE_IN_A_FLOAT and int(Decimal(text).as_tuple().exponent) <= 0
    return nan if whole else value


def without_marks(number: str, point: str | None) -> str:
    """A number's text with no plus sign or thousands marks, and with ASCII's minus and point."""
    number = re.sub("[.'’ ]" if point == "," else "[,'’ ]", "", number.removeprefix("+"))
    return number.replace(",", ".").replace("−", "-").replace("–", "-")


def looks_numeric(text: str) -> bool:
    """Whether a cell is meant as a number, even one that cannot be read, such as `5%`."""
    return bool(_NUMERIC.fullmatch(text) or _RADIX_OR_FRACTION.fullmatch(text))
