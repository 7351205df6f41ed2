"""Numbers and words as students type them."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from perceptron_net.datasets.schema import Label, spelt
from perceptron_net.errors import PerceptronNetError
from perceptron_net.numeric.exact import Number, parse_number
from perceptron_net.numeric.spelling import TRUTH

_LARGEST = 10**100  # Any sum or kernel that is worked out from such numbers is still a float.
_MARKS = str.maketrans(dict.fromkeys("−–—‐‒―", "-") | {"⁄": "/", ",": "."})
_NUMBER = re.compile(r"([-+]?) *(?:(\d+) +(?=\d+/))?([\d.]+(?:e[-+]?\d+)?(?: */ *-?[\d.]+)?)")
_TICKS = {"1": 1, "+": 1, "✓": 1, "✔": 1, "0": 0, "-1": 0, "-": 0, "✗": 0, "✘": 0, "none": 0}
_DITTO = ("", "-", "--", '"', "“", "”", "〃", "same", "unchanged", "no change")


class Written(NamedTuple):
    """`places` is how many follow the decimal mark, and None for a fraction, which is exact."""

    value: Number
    places: int | None


def _plain(text: str) -> str:
    apart = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFKC", apart).translate(_MARKS).casefold().strip(" _'")


def is_ditto(text: str) -> bool:
    """Whether a cell says "as before"."""
    return _plain(text) in _DITTO


def number_written(text: str) -> Written | None:
    """Working may come first, as in `3 + 3 = 6`. A comma is a decimal mark."""
    result = re.split("[=≈]", _plain(text))[-1].strip()
    if not (match := _NUMBER.fullmatch(re.sub(r"^\((-.*)\)$", r"\1", result))):
        return None
    sign, whole, rest = match.groups()
    try:
        value = parse_number(rest) + parse_number(whole or "0")
    except PerceptronNetError:
        return None
    if not -_LARGEST < value < _LARGEST or value.denominator > _LARGEST:
        return None
    places = None if "/" in rest else -int(Decimal(rest).as_tuple().exponent)
    return Written(-value if sign == "-" else value, places)


def truth_written(text: str) -> bool | None:
    number = number_written(text)
    found = (TRUTH | _TICKS).get(str(number.value) if number else _plain(text))
    return None if found is None else bool(found)


def is_label(text: str, label: Label) -> bool:
    name, number = spelt(label), number_written(text)
    other = number_written(name)
    return number.value == other.value if number and other else _plain(text) == _plain(name)


def half_unit(places: int) -> Fraction:
    """The most by which rounding to so many places moves a number."""
    return Fraction(1, 2 * 10**places)
