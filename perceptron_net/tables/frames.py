"""What a Python caller gives as rows: a path, a truth table, a data frame or an array."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, OptionError, listed, option
from perceptron_net.files import PathLike
from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT, exact_array, has_large, widened
from perceptron_net.numeric.exact import to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bit_cells
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.table import Column, Table
from perceptron_net.tables.truth_table import TruthTable


class Frame(Protocol):
    """A data frame of pandas, Polars or the like."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, name: Any, /) -> Any: ...


TableLike: TypeAlias = Table | TruthTable | Frame | PathLike


def is_table(source: object) -> TypeGuard[TableLike]:
    """Whether `as_table` takes this. Anything else may be an array."""
    return isinstance(source, Table | TruthTable | str | os.PathLike) or is_frame(source)


def is_frame(source: object) -> TypeGuard[Frame]:
    return hasattr(source, "columns") and hasattr(source, "__array__")


def as_table(source: TableLike, **reading: Any) -> Table:
    """Every public function passes its table through this. `reading` goes to `read_table`."""
    if isinstance(source, str | os.PathLike):
        from perceptron_net.tables.reading.reader import read_table

        return read_table(source, **reading)
    missing = reading.pop("missing", None)
    if given := [option(name) for name, value in reading.items() if value is not None]:
        raise OptionError(f"{given[0]} says how to read a file, but this table is already read.")
    if isinstance(source, TruthTable):
        source = _from_truth_table(source)
    elif is_frame(source):
        source = _from_frame(source)
    elif not isinstance(source, Table):
        kind = type(source).__name__
        raise OptionError(f"a table, its path or a data frame is needed, not a {kind}.")
    return source.with_missing(missing)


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


def frame_names(frame: object) -> list[str] | None:
    """A frame's column names; None for an array, or for columns that are only numbered."""
    labels = list(frame.columns) if is_frame(frame) else []
    return list(map(str, labels)) if any(isinstance(x, str) for x in labels) else None


def _from_frame(frame: Frame) -> Table:
    labels, names = list(frame.columns), frame_names(frame)
    if len(set(labels)) < len(labels):
        twice = [label for label in dict.fromkeys(labels) if labels.count(label) > 1]
        raise DataError(f"the frame has two columns called {listed(twice)}. Rename one.")
    numbered = [*(f"x{position}" for position in range(1, len(labels))), "y"]
    columns = [np.asarray(frame[label]) for label in labels]
    table = table_of(names or numbered, columns, "<frame>", has_header=bool(names))
    return replace(table, labels=tuple(labels))


def _from_truth_table(table: TruthTable) -> Table:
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


def frame_array(frame: Frame) -> Array:
    """A frame's values as one array, in which no column has been rounded to another's type."""
    array = np.asarray(frame)
    if array.dtype != np.float64:
        return array
    columns = [np.asarray(frame[name]) for name in frame.columns]
    if all(column.dtype == np.float64 for column in columns):
        return array
    columns = [widened(c) if c.dtype.kind == "f" else c for c in columns]
    return np.column_stack([c.astype(object) for c in columns] if has_large(array) else columns)


def named_array(frame: object, names: Sequence[str]) -> Array | None:
    """These columns of a frame, if each is there once and holds only finite numbers.

    Such a frame, the usual kind, need not be read as cells.
    """
    counts = Counter(frame.columns if is_frame(frame) else ())
    if not is_frame(frame) or any(counts[name] != 1 for name in names):
        return None
    array = frame_array(frame[list(names)])
    kind = array.dtype.kind
    return array if kind in "biu" or (kind == "f" and np.isfinite(array).all()) else None


def as_array(rows: Any, width: int | None = None) -> Array:
    """Rows as a 2-D array of native integers, float32, float64, exact numbers or text."""
    array = frame_array(rows) if is_frame(rows) else exact_array(rows)
    if array.ndim == 1:  # One input, or else one row.
        array = array.reshape(-1, width if width and len(array) in (0, width) else 1)
    if array.ndim != 2 or not array.shape[1] or array.shape[1] != (width or array.shape[1]):
        fix = " Give a sparse matrix as its .toarray()." if hasattr(rows, "toarray") else ""
        raise DataError(
            f"the rows have shape {array.shape}, but must be (rows, {width or 'inputs'}).{fix}"
        )
    kind = array.dtype.kind
    if kind == "b":
        array = array.view(np.uint8)
    elif kind == "f" and array.itemsize not in (4, 8):
        array = widened(array)
    elif kind == "O":
        try:
            return np.array(list(map(to_number, array.flat)), object).reshape(array.shape)
        except DataError:
            return array.astype(str)
    elif kind not in "iuf":
        return array.astype(str)
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))
