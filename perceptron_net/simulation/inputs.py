"""Rows of a circuit's inputs, from an array or from a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.values import input_index
from perceptron_net.errors import DataError, Location, PerceptronNetError, listed, quoted
from perceptron_net.numeric.arrays import exact_array
from perceptron_net.numeric.exact import to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import column_bits
from perceptron_net.tables.column import as_objects
from perceptron_net.tables.cubes import expand
from perceptron_net.tables.dialects import SIMULATORS
from perceptron_net.tables.frames import (
    as_table,
    frame_array,
    frame_names,
    is_frame,
    is_table,
    named_array,
)
from perceptron_net.tables.matching import input_columns, named_after
from perceptron_net.tables.spelling import DONT_CARES, TRUTH
from perceptron_net.tables.table import Column, Table


@dataclass(frozen=True, eq=False)
class TableInputs:
    """Row r has `bits[r]`, and came from the table's row `origins[r]`.

    `reals` has the table's numbers for each real input, by its position.
    """

    bits: Array
    origins: Array
    reals: Mapping[int, Array]

    def rows(self, part: slice) -> Array:
        """Some of the rows, as `checked_rows` gives them."""
        if not self.reals:
            return self.bits[part]
        exact = any(numbers.dtype == object for numbers in self.reals.values())
        rows = self.bits[part].astype(object if exact else np.float64)
        for position, numbers in self.reals.items():
            numbers = numbers[self.origins[part]]
            rows[:, position] = as_objects(numbers) if exact else numbers
        return rows


def table_inputs(circuit: Circuit, table: Table, fixed: Mapping[str, object]) -> TableInputs:
    """The inputs that each row covers, with the `fixed` ones in place of any column."""
    index = input_index(circuit)
    values = index.assign(fixed)
    held = {circuit.input_names[position] for position in values}
    table = named_after(table, circuit.inputs, circuit.outputs, held=held)
    columns = input_columns(table, circuit.inputs, held)
    bits = np.zeros((len(table), index.width), np.uint8)
    reals: dict[int, Array] = {}
    for position, value in values.items():
        if position + FIRST_INPUT in circuit.reals:
            reals[position] = np.full(len(table), value, object)
        else:
            bits[:, position] = value
    for name, column in columns.items():
        position, width, real = index.field(name)
        if real:
            reals[position] = column.numbers()
        elif width > 1:
            # Among numbers, and outside a truth table, a dash is more likely a missing value.
            plain = table.divider is None and column.kind != "bit"
            if plain and len(dashes := column.rows_holding(DONT_CARES)):
                raise column.error(int(dashes[0]), "the cell holds no number. Fill it in.")
            bits[:, position : position + width] = column_bits(column, width)
        else:
            bits[:, position] = _bits(column, circuit.bipolar, table.dialect)
    return TableInputs(*expand(bits, Location(table.path)), reals)


def _bits(column: Column, bipolar: bool, dialect: str) -> Array:
    """The column's bits, whose low must be written as the circuit's is, or as a word."""
    bits = column.bits()
    if column.bipolar != bipolar and dialect not in SIMULATORS:
        low = bits == 0
        low[column.rows_holding(TRUTH)] = False
        if low[row := int(low.argmax())]:
            shown = quoted(column.cells.text(row))
            raise column.error(row, f"the circuit takes {-bipolar} or 1, not {shown}.")
    return bits


def input_array(circuit: Circuit, rows: Any) -> Array:
    """A column for each input bit, for `checked_rows`. A table or a frame goes by name."""
    if is_frame(rows) and not frame_names(rows):
        array = frame_array(rows)
    elif (named := named_array(rows, circuit.input_names)) is not None and named.dtype != object:
        array = named
    elif is_table(rows):
        array = _from_table(circuit, as_table(rows))
    else:
        array = exact_array(rows)
    width = len(circuit.input_names)
    if array.shape == (0,):
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise DataError(
            f"the rows have shape {array.shape}, but must be (n, {width}), "
            f"with a column for each input bit: {listed(circuit.input_names)}."
        )
    return array


def _from_table(circuit: Circuit, table: Table) -> Array:
    inputs = table_inputs(circuit, table, {})
    if len(twice := np.flatnonzero(np.diff(inputs.origins) == 0)):
        raise DataError(
            "this row has a don't-care, so it stands for several. Use `simulate_rows`.",
            table.location(int(inputs.origins[twice[0]])),
        )
    rows = inputs.rows(slice(None))
    if circuit.bipolar:
        rows = rows if circuit.reals else rows.astype(np.int8)
        bits = [position for position in range(rows.shape[1]) if position not in inputs.reals]
        rows[:, bits] = 2 * rows[:, bits] - 1
    return rows


def checked_rows(circuit: Circuit, rows: Array, first_row: int) -> Array:
    """The rows as bytes of 0 and 1, or as numbers if some inputs are real."""

    def refusal(row: Any, column: Any, reason: str) -> DataError:
        name = quoted(circuit.input_names[column])
        return DataError(f"row {first_row + row + 1}, input {name}: {reason}")

    if rows.dtype.kind not in "biuf":
        given, rows = rows, np.empty(rows.shape, object)
        for (row, column), value in np.ndenumerate(given):
            try:
                rows[row, column] = to_number(value)
            except PerceptronNetError as error:
                raise refusal(row, column, error.message) from None
    low = -1 if circuit.bipolar and rows.dtype != bool else 0
    if (
        rows.itemsize == 1
        and not (low or circuit.reals)
        and rows.view(np.uint8).max(initial=0) <= 1
    ):
        return rows.view(np.uint8)

    high = rows == 1
    valid = rows == low
    valid |= high
    reals = [signal - FIRST_INPUT for signal in circuit.reals]
    if reals:
        valid[:, reals] = np.isfinite(rows[:, reals]) if rows.dtype.kind == "f" else True
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        wanted = "a finite number" if column in reals else f"{low} or 1"
        raise refusal(row, column, f"{rows[row, column]} is not {wanted}.")
    if not reals:
        return np.asarray(high).view(np.uint8)
    mixed = high.astype(np.uint8).astype(np.uint8 if rows.dtype == bool else rows.dtype)
    mixed[:, reals] = rows[:, reals]
    return np.asarray(mixed)
