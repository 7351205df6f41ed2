"""Tables that come from no file: data frames, arrays, truth tables and cubes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import Cubes
from perceptron_net.errors import DataError, Location, listed
from perceptron_net.numeric.arrays import Frame, frame_labels, frame_names, from_arrow
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bit_cells
from perceptron_net.tables.cells import ArrayCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.table import Table
from perceptron_net.tables.truth_table import TruthTable


def table_of(
    names: Sequence[str],
    columns: Sequence[Array],
    path: str = "<array>",
    *,
    has_header: bool = True,
    divider: int | None = None,
) -> Table:
    """A table with a column for each of these 1-D arrays."""
    if not len(columns) or not len(columns[0]):
        raise DataError("there are no rows.", Location(path))
    lines = np.arange(1, len(columns[0]) + 1)
    made = (Column(n, ArrayCells(v), path, lines) for n, v in zip(names, columns, strict=True))
    return Table(path, tuple(made), lines, has_header, "csv", divider)


def numbered(width: int, inputs: int | None = None) -> list[str]:
    """The names of columns that have none: `x1`, `x2`... and then `y`, or `y1`, `y2`..."""
    inputs = width - 1 if inputs is None else inputs
    targets = ["y"] if width - inputs == 1 else [f"y{n + 1}" for n in range(width - inputs)]
    return [*(f"x{n + 1}" for n in range(inputs)), *targets]


def from_frame(frame: Frame, path: str = "<frame>") -> Table:
    labels, names = frame_labels(frame), frame_names(frame)
    if len(set(labels)) < len(labels):
        twice = [label for label in dict.fromkeys(labels) if labels.count(label) > 1]
        raise DataError(f"the frame has two columns called {listed(twice)}. Rename one.")
    read = [_frame_column(frame[label]) for label in labels]
    arrays = [values for values, _ in read]
    table = table_of(names or numbered(len(labels)), arrays, path, has_header=bool(names))
    columns = (replace(c, nominal=n) for c, (_, n) in zip(table.columns, read, strict=True))
    return replace(table, columns=tuple(columns), labels=tuple(labels))


def _frame_column(series: Any) -> tuple[Array, bool]:
    """The values, and whether their type is categorical. NumPy's own types need no pyarrow."""
    if not isinstance(getattr(series, "dtype", None), np.dtype):
        import pyarrow

        with suppress(pyarrow.ArrowException, TypeError):  # It has no type for a Fraction.
            column = pyarrow.chunked_array(series)
            return from_arrow(column), pyarrow.types.is_dictionary(column.type)
    return np.asarray(series), False


def from_truth_table(table: TruthTable) -> Table:
    ports = (*table.inputs, *table.outputs)
    bits = [(name, port.real) for port in ports for name in port.bit_names]
    limits.require(len(table) * len(bits), limits.TABLE_CELLS, "cells in the truth table")
    if not len(table):
        raise DataError("there are no rows.")
    values = np.vstack([np.hstack(piece) for piece in table.pieces()]).T
    path, lines, columns = "<truth table>", np.arange(1, len(table) + 1), []
    for (name, real), column in zip(bits, values, strict=True):
        cells = ArrayCells(column) if real else bit_cells(column, table.bipolar)
        columns.append(Column(name, cells, path, lines))
    divider = sum(port.width for port in table.inputs)
    return Table(path, tuple(columns), lines, True, "csv", divider)


def from_cubes(cubes: Cubes, dialect: str, *, has_header: bool) -> Table:
    """The `plain_rows` as a table. A row that no line lists is placed on line 1."""
    rows, values, origins = cubes.plain_rows()
    lines = np.append(cubes.lines, 1)[origins]
    columns = tuple(
        Column(name, bit_cells(bits), cubes.path, lines)
        for name, bits in zip(cubes.inputs + cubes.outputs, (*rows.T, *values.T), strict=True)
    )
    return Table(cubes.path, columns, lines, has_header, dialect, len(cubes.inputs), cubes.notes)
