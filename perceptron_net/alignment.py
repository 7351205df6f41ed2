"""Text in aligned columns, as a terminal shows it."""

import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from perceptron_net.errors import for_terminal

Cell = str | int | Fraction | float | None
"""What a plain table holds. None is an empty cell."""


def columns(rows: Sequence[Sequence[str]], align: str) -> str:
    """Rows of cells in aligned columns. `align` has `<` or `>` for each column."""
    cells = [[for_terminal(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            padded(cell, width, right=side == ">")
            for cell, width, side in zip(row, widths, align, strict=True)
        ).rstrip()
        for row in cells
    )


def display_width(text: str) -> int:
    """The columns that a terminal gives the text."""
    wide = sum(unicodedata.east_asian_width(sign) in "WF" for sign in text)
    return len(text) + wide - sum(bool(unicodedata.combining(sign)) for sign in text)


def padded(text: str, width: int, *, right: bool = True) -> str:
    """The text filled with spaces to `width` columns, against the right edge or the left."""
    space = " " * (width - display_width(text))
    return space + text if right else text + space
