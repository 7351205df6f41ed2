"""Exact numbers: reading them, and writing them without rounding."""

import numbers
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import lcm

from perceptron_net import limits
from perceptron_net.errors import DataError, quoted

Number = int | Fraction
"""A whole number is always an `int`."""

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]([+-]?\d+))?", re.ASCII)
_RADIX = re.compile(r"[+-]?0(?:x[0-9a-f]+|b[01]+)", re.IGNORECASE)
_NOT_FINITE = re.compile(r"[+-]?\.?(?:nan|inf|infinity)", re.IGNORECASE)


def simplest(number: Number) -> Number:
    """The number as an `int` if it is whole."""
    return number.numerator if number.denominator == 1 else number


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Number:
    """Read an integer (`12`, `0xff`, `0b11`), a decimal (`-.5`, `1e-3`) or a fraction (`1/3`)."""
    limits.require(len(text), limits.DIGITS, "digits in a number")
    plain = text.strip().replace("−", "-").replace("–", "-")  # A minus sign, and an en dash.
    if _RADIX.fullmatch(plain):
        return int(plain, 0)
    top, slash, bottom = plain.partition("/")
    value = _parse_decimal(top.strip(), text)
    if slash:
        divisor = _parse_decimal(bottom.strip(), text)
        if divisor == 0:
            raise DataError(f"{quoted(text)} divides by zero.", culprit=text)
        value /= divisor
    return simplest(value)


def _parse_decimal(part: str, text: str) -> Fraction:
    match = _DECIMAL.fullmatch(part)
    if match is None:
        kind = "a finite number" if _NOT_FINITE.fullmatch(part) else "a number"
        raise DataError(
            f"{quoted(text)} is not {kind}. Write one such as 2, -0.5 or 1/3.", culprit=text
        )
    # Decimal reads and writes any length, where int() and str() stop at 4,300 digits.
    if match[1]:
        exponent = abs(int(Decimal(match[1])))
        limits.require(exponent, limits.EXPONENT, f"powers of ten in {quoted(text)}")
    return Fraction(Decimal(part))


def to_number(value: object) -> Number:
    """The exact value of a Python or NumPy number, or of text. A float is its shortest decimal."""
    if type(value) is int:
        return value
    if type(value) is str:
        return parse_number(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, Fraction):
        return simplest(value)
    if isinstance(value, str | numbers.Real | Decimal):
        return parse_number(str(value))
    if getattr(value, "shape", None) == () and isinstance(item := value.item(), numbers.Real):  # type: ignore[attr-defined]
        return to_number(item)
    raise DataError(f"{quoted(value)} is not a number. Write one such as 2, -0.5 or 1/3.")


def format_number(number: Number) -> str:
    """The number as an integer, as a decimal if it has a finite one, or else as a fraction."""
    top, bottom = number.numerator, number.denominator
    if bottom == 1:
        return str(top) if top.bit_length() < 2000 else str(Decimal(top))
    places = bottom.bit_length()  # Enough for every factor of 2 or 5.
    scaled, remainder = divmod(abs(top) * 10**places, bottom)
    if remainder:
        return f"{format_number(top)}/{format_number(bottom)}"
    digits = format_number(scaled).rjust(places + 1, "0")
    return f"{'-' if top < 0 else ''}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def format_for_saving(number: Number) -> str:
    """As `format_number`, but always within the length that `parse_number` reads back."""
    if len(text := format_number(number)) <= limits.DIGITS:
        return text
    halves = []
    for digits in map(format_number, number.as_integer_ratio()):
        zeros = min(len(digits) - len(digits.rstrip("0")), limits.EXPONENT)
        halves.append(f"{digits[:-zeros]}e{zeros}" if zeros else digits)
    text = "/".join(halves).removesuffix("/1")
    limits.require(len(text), limits.DIGITS, "digits in a number")
    return text


def common_denominator(values: Iterable[Number]) -> int:
    """The least positive factor that makes every value whole."""
    return lcm(*{value.denominator for value in values})


def scaled(values: Iterable[Number], factor: int) -> list[int]:
    """The values times `factor`, a multiple of their common denominator."""
    return [value.numerator * (factor // value.denominator) for value in values]
