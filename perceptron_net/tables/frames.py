"""Tables that come from no file: data frames, arrays, truth tables and cubes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import Cubes
from perceptron_net.errors import DataError, listed
from perceptron_net.numeric.arrays import (
    WHOLE_IN_A_FLOAT,
    Frame,
    frame_names,
    widened,
)
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bit_cells
from perceptron_net.tables.cells import TextCells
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
        raise DataError("there are no rows.")
    lines = np.arange(1, len(columns[0]) + 1)
    made = (Column(n, ArrayCells(v), path, lines) for n, v in zip(names, columns, strict=True))
    return Table(path, tuple(made), lines, has_header, "csv", divider)


def from_frame(frame: Frame) -> Table:
    labels, names = list(frame.columns), frame_names(frame)
    if len(set(labels)) < len(labels):
        twice = [label for label in dict.fromkeys(labels) if labels.count(label) > 1]
        raise DataError(f"the frame has two columns called {listed(twice)}. Rename one.")
    numbered = [*(f"x{position}" for position in range(1, len(labels))), "y"]
    columns = [np.asarray(frame[label]) for label in labels]
    table = table_of(names or numbered, columns, "<frame>", has_header=bool(names))
    return replace(table, labels=tuple(labels))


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


class ArrayCells(TextCells):
    """A 1-D array as cells. Numbers are written as text only if something asks for the text."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> "ArrayCells":
        return ArrayCells(self.values[index])

    def __getattr__(self, name: str) -> Any:
        if name not in ("data", "starts", "ends"):
            raise AttributeError(name)
        return getattr(self._written, name)

    @cached_property
    def _written(self) -> TextCells:
        codes, texts = self.distinct()
        return TextCells.of(texts)[codes]

    def text(self, index: int) -> str:
        return _text(self.values[index])

    def distinct(self) -> tuple[Array, list[str]]:
        if self.values.dtype.kind not in "biuf":
            return TextCells.of(list(map(_text, self.values))).distinct()
        _, firsts, codes = np.unique(self.values, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        return np.argsort(order)[codes], list(map(_text, self.values[firsts[order]]))

    def known_floats(self) -> Array | None:
        if self.values.dtype.kind not in "iuf":
            return None
        floats = widened(self.values)
        floats[np.abs(floats) >= WHOLE_IN_A_FLOAT] = np.nan  # These are read from their text.
        return floats


def _text(value: object) -> str:
    """A value as a file would hold it: nothing if it is missing, and a whole float without `.0`."""
    text = str(value).strip()
    if isinstance(value, str):
        return text
    return "" if text in ("nan", "None", "<NA>", "NaT") else text.removesuffix(".0")
