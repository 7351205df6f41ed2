"""Files of arrays: Parquet, NumPy's, and the text that Octave saves."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import (
    DataError,
    FormatError,
    Location,
    PerceptronNetError,
    listed,
    option,
    plural,
    quoted,
)
from perceptron_net.notes import Note
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.frames import from_frame, numbered, table_of
from perceptron_net.tables.options import Reading
from perceptron_net.tables.table import Table

_TARGETS = re.compile(r"(?i)([yt]|labels?|targets?|outputs?|class(es)?)(_?train)?|arr_1")
_VARIABLE = r"(?m)^# name: (\w+)\n# type: "


@contextmanager
def opening(kind: str, at: Location) -> Iterator[None]:
    """A damaged file can make a library raise nearly anything."""
    try:
        yield
    except PerceptronNetError:
        raise
    except Exception as error:
        raise FormatError(f"is not {kind} that can be read ({error}).", at) from None


def read_parquet(data: bytes, at: Location) -> Table:
    import pyarrow.parquet

    with opening("a Parquet file", at):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        about = file.metadata
        size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        limits.require(size, limits.FILE_BYTES, "bytes in the unpacked file", at)
        _check_size(about.num_rows, about.num_columns, at)
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        index = [name for name in index if isinstance(name, str)]
        table = from_frame(file.read().drop_columns(index), at.path)
    notes = [Note("skipped", f"left out the index, {listed(index)}.", at)] if index else []
    return replace(table, notes=tuple(notes))


def is_numpy(data: bytes) -> bool:
    return bool(re.match(rb"\x93NUMPY|PK\x03\x04(?s:.){26}[^/\0]{1,200}\.npy", data))


def read_numpy(data: bytes, reading: Reading, at: Location) -> Table:
    with opening("a NumPy file", at):
        file = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(file, np.ndarray):
            return _side_by_side({"the array": file}, reading, at)
        size = sum(member.file_size for member in file.zip.infolist())
        limits.require(size, limits.FILE_BYTES, "bytes in the unpacked file", at)
        return _side_by_side({n: file[n] for n in _chosen(file.files, reading, at)}, reading, at)


def is_octave(data: bytes) -> bool:
    return bool(re.match(rb"(?:#.*\n|\n){0,9}# name: \w+\n# type: ", data))


def read_octave(text: str, reading: Reading, at: Location) -> Table:
    _, *parts = re.split(_VARIABLE, text)
    variables, arrays = dict(zip(parts[::2], parts[1::2], strict=True)), {}
    matrices = [name for name, saved in variables.items() if re.match(".*matrix", saved)]
    for name in _chosen(matrices or list(variables), reading, at):
        kind, *lines = variables[name].split("\n")
        rows = [line.split() for line in lines if line.strip() and line[0] != "#"]
        if dimensions := re.search(r"# ndims: 2\n *(\d+) +\d+\n", variables[name]):
            # In this form the values stand one to a line, column by column.
            height, values = int(dimensions[1]), [row[0] for row in rows[1:]]
            rows = [values[row::height] for row in range(min(height, len(values)))]
        plain = re.fullmatch(r"(global )?(bool |float |u?int\d+ )?matrix", kind)
        if not plain or len(set(map(len, rows))) > 1 or re.search("# ndims: [^2]", variables[name]):
            raise FormatError(f"{quoted(name)} is not a matrix with equally long rows.", at)
        arrays[name] = np.array(rows, object)
    return _side_by_side(arrays, reading, at)


def _chosen(names: Sequence[str], reading: Reading, at: Location) -> Sequence[str]:
    """The array that is the table, or the arrays of its inputs and its targets."""
    targets = [name for name in names if _TARGETS.fullmatch(name)]
    if reading.sheet is not None:
        if len(chosen := str(reading.sheet).split(",")) <= 2 and set(chosen) <= set(names):
            return chosen
    elif len(names) == 1 or (len(names), len(targets)) == (2, 1):
        return sorted(names, key=targets.__contains__)
    raise DataError(
        f"holds the arrays {listed(names, 12)}. Name the one that is the table, or those of the "
        f"inputs and the targets, as in {option('sheet', ','.join(names[:2]))}.",
        at,
    )


def _side_by_side(arrays: dict[str, Array], reading: Reading, at: Location) -> Table:
    sides: list[list[Array]] = []
    fields: list[str] = []
    for name, array in arrays.items():
        if array.ndim not in (1, 2) or not array.size or (array.dtype.names and array.ndim > 1):
            raise DataError(f"{name} has shape {array.shape}, but must be (rows, columns).", at)
        columns = array if reading.transpose else array.T
        # A vector of targets, with one for each row of inputs, may lie either way.
        if array.ndim == 1 or (sides and max(array.shape) == array.size == len(sides[0][0])):
            columns = array.reshape(1, -1)
        _check_size(columns.shape[1], len(columns), at)
        fields += array.dtype.names or ()
        sides.append([array[field] for field in array.dtype.names or ()] or list(columns))
    if len({len(side[0]) for side in sides}) > 1:
        sizes = [f"{n} has {plural(len(s[0]), 'row')}" for n, s in zip(arrays, sides, strict=True)]
        fix = f"If each column is a case, give {option('transpose', True)}."
        raise DataError(f"{', but '.join(sizes)}. {fix}", at)
    values = [c.astype(str) if c.dtype.kind == "S" else c for side in sides for c in side]
    divider = len(sides[0]) if len(sides) == 2 else None
    named = len(fields) == len(values)
    names = fields if named else numbered(len(values), divider)
    return table_of(names, values, at.path, has_header=named, divider=divider)


def _check_size(rows: int, columns: int, at: Location) -> None:
    limits.require(columns, limits.TABLE_COLUMNS, "columns", at)
    limits.require(rows * columns, limits.TABLE_CELLS, "cells in a table", at)
