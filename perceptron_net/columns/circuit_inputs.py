"""Rows of a circuit's inputs, from the columns of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.circuit.cubes import expand
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port
from perceptron_net.circuit.values import input_index
from perceptron_net.columns.matching import LOW_IS_ZERO, input_columns, named_after, spare_ports
from perceptron_net.columns.model_columns import with_features
from perceptron_net.datasets.circuits import counts_as_bits, stored_schema
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.words import as_bits, names_bits, unread_inputs
from perceptron_net.errors import DataError, Location, quoted
from perceptron_net.notes import Listener, unheard
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.signs import Array
from perceptron_net.numeric.spelling import TRUTH
from perceptron_net.tables.buses import column_bits
from perceptron_net.tables.cells import ArrayCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.table import Table


@dataclass(frozen=True, eq=False)
class TableInputs:
    """Row r has `bits[r]`, and came from the table's row `origins[r]`, or its file's `numbers[r]`.

    `reals` has the table's numbers for each real input, by its position. `categories` has a
    trained circuit's columns of words, for each of the table's rows. The `absent` ports are read by
    no unit, and were not given.
    """

    bits: Array
    origins: Array
    numbers: Array
    reals: Mapping[int, Array]
    categories: Mapping[str, Sequence[str]]
    absent: Sequence[Port]

    def rows(self, part: slice) -> Array:
        """Some of the rows, as `run_bits` takes them."""
        if not self.reals:
            return self.bits[part]
        exact = any(numbers.dtype == object for numbers in self.reals.values())
        rows = self.bits[part].astype(object if exact else np.float64)
        for position, numbers in self.reals.items():
            numbers = numbers[self.origins[part]]
            rows[:, position] = as_objects(numbers) if exact else numbers
        return rows


def table_inputs(
    circuit: Circuit, table: Table, fixed: Mapping[str, object], note: Listener = unheard
) -> TableInputs:
    """The inputs that each row covers, with the `fixed` ones in place of any column."""
    index = input_index(circuit)
    schema = stored_schema(circuit)
    values = index.assign(as_bits(circuit, schema, fixed) if schema else fixed)
    held = {circuit.input_names[position] for position in values}
    in_words = schema and not names_bits(schema, (*table.names, *fixed))
    if schema:
        table = with_features(circuit, schema, table, held, note)
    named = named_after(table, circuit.inputs, circuit.outputs, held=held)
    absent = spare_ports(named, circuit.inputs, unread_inputs(circuit) - held)
    given = [port for port in circuit.inputs if port not in absent] if absent else circuit.inputs
    table, columns = input_columns(named, given, note, held)
    categories = _categories(schema, table, values) if schema and in_words else {}
    bits = np.zeros((len(table), index.width), np.uint8)
    reals = {index.field(p.name)[0]: np.zeros(len(table)) for p in absent if p.real}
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
            bits[:, position : position + width] = column_bits(column, width)
        else:
            if column.kind == "number" and "scores" in (circuit.encoding or {}):
                column = replace(
                    column, cells=ArrayCells(counts_as_bits(circuit, column.numbers()))
                )
            bits[:, position] = _bits(column, circuit.bipolar, table.dialect)
    bits, origins = expand(bits, Location(table.path))
    return TableInputs(bits, origins, table.row_numbers[origins], reals, categories, absent)


def _categories(schema: Schema, table: Table, held: Mapping[int, object]) -> dict[str, list[str]]:
    """Each row's word for each category that is held, or whose bits were made from a column."""
    words = {}
    for item, positions in schema.input_positions:
        made = schema.input_features[positions[0]] in table.names
        if item.values and positions[0] in held:
            words[item.name] = [item.value_of(map(held.get, positions))] * len(table)
        elif item.values and made and (column := table.find(item.name)):
            codes, texts = column.categories()
            words[item.name] = [texts[code] for code in codes.tolist()]
    return words


def _bits(column: Column, bipolar: bool, dialect: str) -> Array:
    """The column's bits, whose low must be written as the circuit's is, or as a word."""
    bits = column.bits()
    if column.bipolar != bipolar and dialect not in LOW_IS_ZERO:
        low = bits == 0
        low[column.rows_holding(TRUTH)] = False
        if low[row := int(low.argmax())]:
            shown = quoted(column.cells.text(row))
            raise column.error(row, f"the circuit takes {-bipolar} or 1, not {shown}.")
    return bits


def input_array(circuit: Circuit, table: Table) -> Array:
    """A table as `evaluate` takes an array: with a column for each input bit."""
    inputs = table_inputs(circuit, replace(table, missing=None), {})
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
