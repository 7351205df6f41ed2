"""Every error that bad input can cause, under one root."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from decimal import Decimal
from itertools import islice
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a user's file. Lines count from 1."""

    path: str
    line: int | None = None

    def __str__(self) -> str:
        return for_terminal(self.path if self.line is None else f"{self.path}:{self.line}")


class PerceptronNetError(ValueError):
    """Something is wrong with the input; the message says where, what and how to mend it.

    `culprit` is the offending word, with which a reader may narrow `location` to its own line.
    """

    def __init__(
        self, message: str, location: Location | None = None, culprit: str | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.culprit = culprit
        self.others: list[PerceptronNetError] = []

    def lines(self) -> list[str]:
        """This error with its place, and then the `others` that were found with it."""
        errors = (self, *self.others)
        return [e.message if e.location is None else f"{e.location}: {e.message}" for e in errors]

    def __str__(self) -> str:
        return "\n".join(self.lines())


class FileError(PerceptronNetError):
    """A file cannot be read or written."""


class OverwriteError(FileError):
    """A command would replace a file that it reads."""


class FormatError(PerceptronNetError):
    """A file breaks the rules of its format, or a format cannot hold a circuit."""


class CircuitError(PerceptronNetError):
    """A circuit is wired wrongly."""


class DataError(PerceptronNetError):
    """A value or a table of values cannot be used."""


class OptionError(PerceptronNetError):
    """An option, or a combination of options, makes no sense."""


class LimitError(PerceptronNetError):
    """The input is past one of the sizes in `limits`."""


class MissingToolError(PerceptronNetError):
    """An optional library or program is needed; the message says how to install it."""


def for_terminal(text: str) -> str:
    """The text on one line, with control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def quoted(text: object) -> str:
    """A user's text for a message: in quotes, on one line, and not too long."""
    shown = str(Decimal(text) if type(text) is int else text)  # An int may refuse to be long text.
    if len(shown) > 80:
        shown = shown[:77] + "..."
    return f"'{shown}'" if shown.isprintable() else repr(shown)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, such as `'a', 'b' and 3 more`."""
    names = list(names)
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def _as_keyword(keyword: str, value: object) -> str:
    return f"{keyword}=" if value is None else f"{keyword}={value!r}"


OPTION_SPELLING: ContextVar[Callable[[str, object], str]] = ContextVar(
    "how the caller writes options", default=_as_keyword
)
COMMAND: ContextVar[str | None] = ContextVar("the command that is running", default=None)


def option(keyword: str, value: object = None) -> str:
    """An option as the caller writes it: `max_units=3` in Python, and `--max-units 3` to `pnet`."""
    return OPTION_SPELLING.get()(keyword, value)


def bits_hint(at: Location | None) -> str:
    """For a refusal of real inputs: an ONNX model does not say whether its inputs are bits."""
    if not (at and at.path.lower().endswith(".onnx")):
        return ""
    binary, bipolar = (option("input_bits", kind) for kind in ("binary", "bipolar"))
    return f" If they are bits, load the model with {binary} or {bipolar}."


def plural(count: int, noun: str) -> str:
    """Such as `1 unit` or `1,200 units`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def closest(word: str, known: Iterable[str], likeness: float = 0.5) -> str:
    """The known word that is most like this one, or nothing."""
    import difflib

    # Comparing against every name of a huge circuit would take longer than loading it.
    by_folded = {name.casefold(): name for name in islice(known, 20_000)}
    close = difflib.get_close_matches(word.casefold()[:100], by_folded, n=1, cutoff=likeness)
    return by_folded[close[0]] if close else ""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The sentence ` Did you mean 'x'?` for the closest known word, or nothing."""
    return f" Did you mean {quoted(close)}?" if (close := closest(word, known)) else ""
