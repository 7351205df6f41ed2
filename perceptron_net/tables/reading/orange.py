"""Orange's tables, whose names have a row of types under them, and then a row of flags."""

import re

from perceptron_net.errors import DataError, Location, listed
from perceptron_net.notes import Note
from perceptron_net.tables.column import Column
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading.columns import decimal_mark
from perceptron_net.tables.reading.grid import Grid
from perceptron_net.tables.table import Table

_DISCRETE, _STRING = {"d", "discrete"}, {"s", "string", "text", "basket"}
_TYPES = _DISCRETE | _STRING | {"c", "continuous", "t", "time", ""}
_CLASS, _UNUSED = {"class", "c"}, {"meta", "m", "ignore", "i", "weight", "w"}


def read_orange(grid: Grid, path: str, reading: Reading) -> Table | None:
    """The table with its classes right of the divider, or None if it has no such header."""
    if len(grid) < 3 or grid.dialect not in ("csv", "xlsx"):
        return None
    names, types = grid.rows[:2]
    flagged = grid.lines[2] == grid.lines[1] + 1  # A row with no flags is blank.
    row = grid.rows[2] if flagged else []
    flags = [set(re.sub(r"\S+=(\\ |\S)*", "", cell).split()) for cell in row]
    flags += [set()] * (len(names) - len(row))
    # Rows of data can be single letters too, but not with empty cells or whole words as flags.
    marked = any(len(cell) != 1 for cell in row) if flagged else grid.delimiter == "\t"
    typed = all(kind in _TYPES or (flagged and " " in kind) for kind in types)  # Or lists values.
    known = all(flag <= _CLASS | _UNUSED for flag in flags)
    if not (marked and typed and known and len(types) == len(names)):
        return None
    at, top = Location(path), Location(path, int(grid.lines[0]))
    if not len(grid := grid.below(2 + int(flagged))):
        raise DataError("there are no rows.", at)
    decimal = reading.decimal or decimal_mark(grid)[0]
    inputs: list[Column] = []
    classes: list[Column] = []
    unused = []
    columns = grid.columns(top, len(names))
    for name, kind, flag, cells in zip(names, types, flags, columns, strict=False):
        if flag & _UNUSED or not name or (kind in _STRING and not flag & _CLASS):
            unused.append(name)
        else:
            nominal = kind in _DISCRETE or " " in kind
            column = Column(name, cells, path, grid.lines, decimal, nominal=nominal)
            (classes if flag & _CLASS else inputs).append(column)
    if not inputs:
        raise DataError("the header marks every column as a class, a meta or ignored.", at)
    message = f"left out {listed(unused)}, which the header marks as no input."
    notes = (*grid.notes, Note("skipped", message, at)) if unused else grid.notes
    divider = len(inputs) if classes else None
    return Table(path, (*inputs, *classes), grid.lines, True, "csv", divider, notes)
