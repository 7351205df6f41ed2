"""Keeping users' text as text, in each language that a table is written in."""

import re

from perceptron_net.errors import for_terminal

_NUMBER = re.compile(r"[+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+|/\d+)?", re.ASCII)
# A spreadsheet in another locale parts the line at other signs, and then ignores our quotes. So a
# formula could begin after any of them, and not only where the cell does.
_CELL_START, _FORMULA_START = r"(?:^|(?<=[,;\t\r\n]))", r"""(?=[ "']*[-=+@\t\r])"""
_FORMULA = re.compile(f"^(?=')|{_CELL_START}{_FORMULA_START}")
_ESCAPED_FORMULA = re.compile(f"^'(?=')|{_CELL_START}'{_FORMULA_START}")


def for_spreadsheet(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula. Numbers are left alone."""
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def for_csv(text: str, delimiter: str = ",") -> str:
    text = for_spreadsheet(text)
    plain = not any(sign in text for sign in (delimiter, '"', "\n", "\r", ";", "\t"))
    return text if plain else '"' + text.replace('"', '""') + '"'


def from_spreadsheet(text: str) -> str:
    """The inverse of `for_spreadsheet`."""
    return _ESCAPED_FORMULA.sub("", text) if "'" in text else text


def for_markdown(text: str) -> str:
    # An underscore inside a word is no emphasis, and brackets are no link without a target.
    special = r"[\\`*<>&|$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])"
    return re.sub(special, r"\\\g<0>", for_terminal(text))
