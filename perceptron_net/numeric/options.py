"""Checking the numbers that Python callers give as options."""

from numbers import Real

from perceptron_net.errors import OptionError, option, quoted


def whole_option(keyword: str, value: object, least: int) -> int:
    """The value as an int. A whole float will do, since people write `1e6`."""
    if not isinstance(value, Real) or value % 1 or value < least:
        name = option(keyword).removesuffix("=")
        raise OptionError(f"{name} must be a whole number, {least} or more, not {quoted(value)}.")
    return int(value)  # type: ignore[call-overload,no-any-return]
