"""Checking the numbers that Python callers give as options."""

from numbers import Real

from perceptron_net import limits
from perceptron_net.errors import OptionError, option, quoted


def whole_option(keyword: str, value: object, least: int, most: int | None = None) -> int:
    """The value as an int. A whole float will do, since people write `1e6`."""
    name = option(keyword).removesuffix("=")
    if not isinstance(value, Real) or value % 1 or value < least:
        raise OptionError(f"{name} must be a whole number, {least} or more, not {quoted(value)}.")
    if most is not None and not value <= most:
        raise OptionError(f"{name} can be {most:,} at most, not {quoted(value)}.")
    return int(value)  # type: ignore[call-overload,no-any-return]


def effort_option(value: object) -> float:
    """The factor on a search's budget."""
    if not isinstance(value, Real) or value < 0 or not value <= limits.EFFORT:
        wanted = f"a number from 0 to {limits.EFFORT:,}"
        raise OptionError(f"{option('effort')} must be {wanted}, not {quoted(value)}.")
    return float(value)
