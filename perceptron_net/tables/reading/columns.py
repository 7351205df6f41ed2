"""Making named columns of a grid, without its divider, index and empty columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from perceptron_net.circuit.names import claim_name
from perceptron_net.errors import DataError, FormatError, Location, option, plural
from perceptron_net.notes import Note
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import is_plain_number, looks_numeric
from perceptron_net.tables.column import Column
from perceptron_net.tables.dialects import PRINTED, SIMULATORS
from perceptron_net.tables.frames import numbered
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading import logisim
from perceptron_net.tables.reading.delimited import names_in_comment
from perceptron_net.tables.reading.grid import SPACES, Grid, filled, from_rows
from perceptron_net.tables.reading.header import has_header, header_is_doubtful, names_over_columns
from perceptron_net.tables.spelling import is_dashes
from perceptron_net.tables.table import Table
from perceptron_net.tables.writing.escaping import from_spreadsheet

_VOTERS = 400  # So many cells settle the decimal mark.
_COUNTED_ROWS = 20  # So many show whether the first cells count up.
_DIVIDERS = {
    "logisim": "a | between its inputs and outputs",
    "logisim-csv": "a column headed | between its inputs and outputs",
    "digital": "an empty column between its inputs and outputs",
}


def transposed_table(grid: Grid, path: str, reading: Reading) -> Table:
    """The table with a column for each row of the grid. Its rows are placed on the first line."""
    top = Location(path, line := int(grid.lines[0]))
    turned = from_rows(((line, cells.texts()) for cells in grid.columns(top)), top)
    dialect = "csv" if grid.dialect in SIMULATORS else grid.dialect
    delimiter = ";" if grid.delimiter == ";" else None  # It still hints at decimal commas.
    turned = replace(turned, dialect=dialect, delimiter=delimiter, notes=grid.notes)
    return make_table(turned, path, reading, grid.lines)


def make_table(grid: Grid, path: str, reading: Reading, column_lines: Array | None = None) -> Table:
    """The table whose first row is the grid's. If it was transposed, each column has a line."""
    at = Location(path, int(grid.lines[0]))
    if among_rows := [line for line in grid.comments if grid.lines[0] < line < grid.lines[-1]]:
        skipped = f"skipped {plural(len(among_rows), 'comment')} among the rows"
        fix = "A cell that starts a row with # needs quotes."
        grid = grid.noting("skipped", f"{skipped}, from line {among_rows[0]}. {fix}")
    decimal, grid = (reading.decimal, grid) if reading.decimal else decimal_mark(grid)
    names: list[str] = []
    if has_header(grid, path) if reading.header is None else reading.header:
        names, grid = _header(grid, reading, at)
    cells = grid.columns(at, len(names))
    if reading.header is None and not names and (names := names_in_comment(grid, len(cells))):
        fix = f"If it is not, give {option('header', False)}."
        grid = grid.noting("assumed", f"took the comment above the rows as names. {fix}")

    columns = [
        Column(name, column, path, grid.lines, decimal)
        for name, column in zip(names or [""] * len(cells), cells, strict=True)
    ]
    for n, line in enumerate(() if column_lines is None else column_lines[: len(columns)]):
        columns[n] = replace(columns[n], lines=np.full(len(grid), line))
    while _is_empty(columns[0]):
        del columns[0]
    if names and _starts_with_index(columns):
        del columns[0]
        grid = grid.noting("skipped", "left out the first column, which has no name, as an index.")
    found = grid.dialect
    if not reading.dialect and names and found in ("csv", "xlsx") and _is_digital(grid, columns):
        found = "digital"
    sides = _sides(columns, gap_divides=found == "digital" or grid.delimiter == "|")
    if found in _DIVIDERS and len(sides) != 2:
        fix = f"See {option('dialect')}."
        raise FormatError(f"a {found} table needs {_DIVIDERS[found]}, once. {fix}", at)
    if found == "logisim":
        sides = list(map(logisim.text_columns, sides))
    elif found == "logisim-csv":
        sides = list(map(logisim.low_bit_first, sides))
    columns = _named([column for side in sides for column in side])
    if not columns:
        raise DataError("there are no values in the table.", at)
    divider = len(sides[0]) if len(sides) == 2 else None
    placed = tuple(Note(note.kind, note.message, Location(path)) for note in grid.notes)
    return Table(path, tuple(columns), grid.lines, bool(names), found, divider, placed)


def decimal_mark(grid: Grid) -> tuple[str | None, Grid]:
    """The mark that the numbers show, or None if `1,234` may be either. The grid notes doubts."""
    readings: dict[str, set[str]] = {}
    first = (cell for row in grid.rows for cell in row if "." in cell or "," in cell)
    rest = (c[c.matching(r"[.,]\d")] for c in grid.rest if c.holds(".,"))
    for cells in chain([first], (column[:_VOTERS].texts() for column in rest)):
        for text in islice(filter(looks_numeric, cells), _VOTERS):
            readings[text] = {mark for mark in ".," if is_plain_number(text, mark)}
        if votes := Counter(mark for one in readings.values() if len(one) == 1 for mark in one):
            return ("," if votes[","] > votes["."] else "."), grid
    doubtful = max(
        (t for t, marks in readings.items() if marks), key=lambda t: "," in t, default=""
    )
    mark = "," if "," in doubtful else "."
    if grid.delimiter == ";" and doubtful:
        other = option("decimal", "point" if mark == "," else "comma")
        return mark, grid.noting(
            "assumed", f"took {doubtful} to have decimals. If not, give {other}."
        )
    return (None if mark == "," else "."), grid


def _header(grid: Grid, reading: Reading, at: Location) -> tuple[list[str], Grid]:
    """The names in the first row, and the rows below it."""
    if_data = f"If it is data, give {option('header', False)}."
    if len(grid) == 1:
        raise DataError(f"there are no rows under this header. {if_data}", at)
    names = _names(grid)
    if not reading.dialect and grid.dialect in ("csv", "xlsx") and "|" in names:
        grid = replace(grid, dialect="logisim-csv")
    if grid.dialect == "logisim-csv":
        names = logisim.csv_names(names, at)
    if reading.header is None and grid.dialect in ("csv", "xlsx") and header_is_doubtful(grid):
        grid = grid.noting("assumed", f"took line {at.line} as names. {if_data}")
    grid = grid.below(1)
    if len(grid) > 1 and is_dashes("".join(grid.rows[0])):
        skipped = f"skipped line {grid.lines[0]}, which only has dashes"
        grid = grid.below(1).noting("skipped", f"{skipped}. For don't-cares there, write x.")
    return list(filled(names)), grid


def _names(grid: Grid) -> list[str]:
    names = list(grid.rows[0])
    if grid.delimiter == SPACES and len(names) > len(grid.rows[1]):
        names = names_over_columns(grid) or names
    # pandas prints, and R writes, no name above the row numbers.
    numbers = [row[0] for row in grid.rows[1:_COUNTED_ROWS]]
    counted = any(numbers == [str(n + start) for n in range(len(numbers))] for start in (0, 1))
    if counted and len(numbers) > 2 and len(filled(grid.rows[1])) == len(names) + 1:
        names = ["", *names]
    return names if grid.dialect in PRINTED else list(map(from_spreadsheet, names))


def _is_empty(column: Column) -> bool:
    return not column.name and not column.cells.text(0) and not column.cells.lengths.any()


def _starts_with_index(columns: Sequence[Column]) -> bool:
    """Words beside numbered columns are kept, since the table may lie on its side."""
    first, *others = columns
    if not others or first.name not in ("", "Unnamed: 0"):
        return False
    wide = len(first) <= len(others) and all(looks_numeric(column.name) for column in others)
    return not (wide and first.kind == "text")


def _is_digital(grid: Grid, columns: Sequence[Column]) -> bool:
    others = [column for column in columns if not _is_empty(column)]
    gaps = len(columns) - len(others)
    return gaps == 1 and grid.delimiter != "|" and all(c.kind == "bit" for c in others)


def _sides(columns: Sequence[Column], *, gap_divides: bool) -> list[list[Column]]:
    """The runs of columns between dividers."""
    sides: list[list[Column]] = [[]]
    for column in columns:
        barred = column.cells.text(0) == "|" and not column.others({"|"})
        if column.name == "|" and (stray := column.others({"", "|"})):
            raise column.error_at(stray[0], "a value stands where the divider should be.")
        if barred or column.name == "|" or (gap_divides and _is_empty(column)):
            sides.append([])
        elif not _is_empty(column):
            sides[-1].append(column)
    return list(filter(None, sides))


def _named(columns: Sequence[Column]) -> list[Column]:
    taken = {column.name for column in columns}
    return [
        column if column.name else replace(column, name=claim_name(default, taken))
        for column, default in zip(columns, numbered(len(columns)), strict=False)
    ]
