"""Orange's tables, whose names have a row of types under them, and then a row of flags."""

import re

from perceptron_net.errors import DataError, Location, listed
from perceptron_net.notes import Note
from perceptron_net.tables.column import Column
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading.columns import decimal_mark, refuse_ragged
from perceptron_net.tables.reading.grid import RawTable
from perceptron_net.tables.table import Table

_DISCRETE, _STRING = {"d", "discrete"}, {"s", "string", "text", "basket"}
_TYPES = _DISCRETE | _STRING | {"c", "continuous", "t", "time", ""}
_CLASS, _UNUSED = {"class", "c"}, {"meta", "m", "ignore", "i", "weight", "w"}


def read_orange(raw: RawTable, path: str, reading: Reading) -> Table | None:
    """The table with its classes right of the divider, or None if it has no such header."""
    grid = raw.grid
    if len(grid) < 3 or raw.dialect not in ("csv", "xlsx"):
        return None
    names, types = grid.row(0), grid.row(1)
    flagged = grid.lines[2] == grid.lines[1] + 1  # A row with no flags is blank.
    row = grid.row(2) if flagged else []
    flags = [set(re.sub(r"\S+=(\\ |\S)*", "", cell).split()) for cell in row]
    flags += [set()] * (len(names) - len(row))
    # Rows of data can be single letters too, but not with empty cells or whole words as flags.
    marked = any(len(cell) != 1 for cell in row) if flagged else raw.delimiter == "\t"
    typed = all(kind in _TYPES or (flagged and " " in kind) for kind in types)  # Or lists values.
    known = all(flag <= _CLASS | _UNUSED for flag in flags)
    if not (marked and typed and known and len(types) == len(names)):
        return None
    at = Location(path)
    if not len(grid := grid.below(2 + int(flagged))):
        raise DataError("there are no rows.", at)
    refuse_ragged(grid, len(names), Location(path, int(raw.grid.lines[0])), named=True)
    decimal = reading.decimal or decimal_mark(raw)[0]
    inputs: list[Column] = []
    classes: list[Column] = []
    unused = []
    for name, kind, flag, cells in zip(names, types, flags, grid.columns(len(names)), strict=False):
        if flag & _UNUSED or not name or (kind in _STRING and not flag & _CLASS):
            unused.append(name)
        else:
            column = Column(
                name, cells, path, grid.lines, decimal, None, kind in _DISCRETE or " " in kind
            )
            (classes if flag & _CLASS else inputs).append(column)
    if not inputs:
        raise DataError("the header marks every column as a class, a meta or ignored.", at)
    message = f"left out {listed(unused)}, which the header marks as no input."
    notes = (*raw.notes, Note("skipped", message, at)) if unused else raw.notes
    divider = len(inputs) if classes else None
    return Table(path, (*inputs, *classes), grid.lines, True, "csv", divider, notes)
