"""A plain table of text and numbers, in any format but the simulators'."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from perceptron_net.alignment import Cell, display_width
from perceptron_net.circuit.names import claim_name
from perceptron_net.numeric.exact import format_number, to_number
from perceptron_net.numeric.json_text import to_json
from perceptron_net.tables.writing.layout import (
    ESCAPES,
    ROWS_ON_A_PAGE,
    aligned,
    layout_for,
    line_of,
    require_format,
)


def format_rows(header: Sequence[str], rows: Iterable[Sequence[Cell]], format: str = "text") -> str:
    """The whole table, ending in a newline. None is an empty cell, and text stands to the left.

    >>> print(format_rows(["mark", "file"], [[9.5, "a.yaml"], [None, "=b"]], "csv"), end="")
    mark,file
    9.5,a.yaml
    ,'=b
    """
    require_format(format, list(ESCAPES))

    @lru_cache(maxsize=None, typed=True)
    def spelt(cell: Cell) -> str:
        if format == "json":
            return to_json(cell)
        if cell is None or isinstance(cell, bool):
            return {None: "", True: "true", False: "false"}[cell]
        return ESCAPES[format](cell) if isinstance(cell, str) else format_number(to_number(cell))

    given = list(rows)
    cells = [tuple(map(spelt, row)) for row in given]
    columns = range(len(header))
    sides = "".join("rl"[any(isinstance(row[n], str) for row in given[:100])] for n in columns)
    if format == "json":  # A key may appear only once.
        taken: set[str] = set()
        header = [claim_name(name, taken) for name in header]

    def widest() -> list[int]:
        return [max(map(display_width, {row[n] for row in cells}), default=0) for n in columns]

    layout = layout_for(format, header, widest, sides=sides)

    @cache
    def line(row: tuple[str, ...]) -> str:
        return line_of(aligned(row, layout.widths, sides) if layout.widths else row, layout.around)

    lines = list(map(line, cells))
    size = ROWS_ON_A_PAGE if layout.between_pages else len(lines) + 1
    pages = (layout.between_rows.join(lines[n : n + size]) for n in range(0, len(lines), size))
    return layout.heading + layout.between_pages.join(pages) + layout.ending
