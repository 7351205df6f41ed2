"""Keeping users' text as text, in each language that a table is written in."""

import re
import unicodedata

_NUMBER = re.compile(r"[+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+|/\d+)?", re.ASCII)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # After \\, a bare [ or * would be an argument.
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def for_spreadsheet(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula. Numbers are left alone."""
    return "'" + text if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text


def from_spreadsheet(text: str) -> str:
    """The inverse of `for_spreadsheet`."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def for_terminal(text: str) -> str:
    """The text on one line, with control characters spelt out."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def for_markdown(text: str) -> str:
    # An underscore inside a word is no emphasis, and brackets are no link without a target.
    special = r"[\\`*<>&|$~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])"
    return re.sub(special, r"\\\g<0>", for_terminal(text))


def for_latex(text: str) -> str:
    return for_terminal(text).translate(_LATEX)


def display_width(text: str) -> int:
    """The columns that a terminal gives the text."""
    wide = sum(unicodedata.east_asian_width(sign) in "WF" for sign in text)
    return len(text) + wide - sum(bool(unicodedata.combining(sign)) for sign in text)


def padded(text: str, width: int, *, right: bool = True) -> str:
    """The text filled with spaces to `width` columns, against the right edge or the left."""
    space = " " * (width - display_width(text))
    return space + text if right else text + space
