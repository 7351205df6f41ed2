"""Whatever stands for a table: a path, a data frame, a truth table, or one that is read."""

import os
from collections.abc import Mapping
from typing import TypeAlias, TypeGuard

from perceptron_net.circuit.model import Circuit
from perceptron_net.columns.circuit_inputs import TableInputs, input_array, table_inputs
from perceptron_net.errors import OptionError, option
from perceptron_net.files import PathLike
from perceptron_net.notes import Listener, tell, unheard
from perceptron_net.numeric.arrays import Frame, frame_array, frame_names, is_frame, named_array
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.frames import from_frame, from_truth_table
from perceptron_net.tables.options import Reading
from perceptron_net.tables.reading.reader import read_file
from perceptron_net.tables.table import Table
from perceptron_net.tables.truth_table import TruthTable

TableLike: TypeAlias = Table | TruthTable | Frame | PathLike


def read_table(
    path: PathLike,
    *,
    header: bool | None = None,
    dialect: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip: int | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    transpose: bool = False,
    missing: str | None = None,
    note: Listener | None = None,
) -> Table:
    """Read a table from a file, or from standard input for `-`.

    Each option is told from the content unless it is given. `dialect` is the kind of file,
    `decimal` is "point" or "comma", and `skip` counts the lines above the table. With
    `missing="skip"`, whatever uses the table leaves out the rows that lack a value it needs. With
    "fill", training keeps them, and chooses a stand-in for each column.
    """
    table = read_file(path, Reading.among(locals()))
    tell(note, table.notes)
    return table


def is_table(source: object) -> TypeGuard[TableLike]:
    """Whether `as_table` takes this. Anything else may be an array."""
    return isinstance(source, Table | TruthTable | str | os.PathLike) or is_frame(source)


def has_columns(source: object) -> bool:
    """Whether this is a table. A data frame whose columns are only numbered counts as an array."""
    return bool(frame_names(source)) if is_frame(source) else is_table(source)


def as_table(
    source: TableLike, reading: Reading = Reading(), note: Listener | None = None
) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(source, **vars(reading), note=note)
    if given := [option(name) for name in reading.given if name != "missing"]:
        raise OptionError(f"{given[0]} says how to read a file, but this table is already read.")
    if isinstance(source, TruthTable):
        source = from_truth_table(source)
    elif is_frame(source):
        source = from_frame(source)
    elif not isinstance(source, Table):
        kind = type(source).__name__
        raise OptionError(f"a table, its path or a data frame is needed, not a {kind}.")
    return source.with_missing(reading.missing)


def circuit_inputs(
    circuit: Circuit,
    source: TableLike,
    fixed: Mapping[str, object],
    missing: str | None,
    note: Listener | None,
) -> TableInputs:
    """The circuit's inputs in each row, with the `fixed` ones in place of any column."""
    table = as_table(source, Reading(missing=missing), note)
    return table_inputs(circuit, table, fixed, note or unheard)


def circuit_array(circuit: Circuit, source: TableLike) -> Array:
    """An array with a column for each of the circuit's input bits."""
    if is_frame(source) and not frame_names(source):
        return frame_array(source)
    named = named_array(source, circuit.input_names)
    return input_array(circuit, as_table(source)) if named is None else named
