"""Cells in aligned columns, for reports."""

from collections.abc import Sequence

from perceptron_net.errors import for_terminal
from perceptron_net.tables.writing.escaping import display_width, padded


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
