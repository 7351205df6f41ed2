"""Keeping users' text as text, in each language that a table is written in."""

import re
import unicodedata

from perceptron_net.errors import for_terminal

_NUMBER = re.compile(r"[+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+|/\d+)?", re.ASCII)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def for_spreadsheet(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula. Numbers are left alone."""
    return "'" + text if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text


def for_csv(text: str, delimiter: str = ",") -> str:
    text = for_spreadsheet(text)
    plain = not any(sign in text for sign in (delimiter, '"', "\n", "\r"))
    return text if plain else '"' + text.replace('"', '""') + '"'


def from_spreadsheet(text: str) -> str:
    """The inverse of `for_spreadsheet`."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def for_markdown(text: str) -> str:
    # An underscore inside a word is no emphasis, and brackets are no link without a target.
    special = r"[\\`*<>&|$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])"
    return re.sub(special, r"\\\g<0>", for_terminal(text))


def display_width(text: str) -> int:
    """The columns that a terminal gives the text."""
    wide = sum(unicodedata.east_asian_width(sign) in "WF" for sign in text)
    return len(text) + wide - sum(bool(unicodedata.combining(sign)) for sign in text)


def padded(text: str, width: int, *, right: bool = True) -> str:
    """The text filled with spaces to `width` columns, against the right edge or the left."""
    space = " " * (width - display_width(text))
    return space + text if right else text + space
