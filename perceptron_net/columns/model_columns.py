"""The columns of a new table that hold a model's inputs and targets."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import Circuit, Port, bit_names
from perceptron_net.columns.features import feature_bits
from perceptron_net.columns.gaps import filled
from perceptron_net.columns.matching import (
    LOW_IS_ZERO,
    as_bit_columns,
    find_columns,
    input_columns,
    named_after,
    spare_ports,
)
from perceptron_net.columns.names import LABEL, misplaced_targets, words
from perceptron_net.columns.roles import may_number_rows
from perceptron_net.datasets.schema import Input, Schema, Target
from perceptron_net.datasets.words import as_read_by
from perceptron_net.errors import Location, listed
from perceptron_net.notes import Listener, Note
from perceptron_net.numeric.spelling import TRUTH
from perceptron_net.tables.buses import bit_cells
from perceptron_net.tables.cells import TextCells
from perceptron_net.tables.column import Column
from perceptron_net.tables.table import Table


def schema_columns(
    schema: Schema, table: Table, circuit: Circuit | None, note: Listener
) -> tuple[Table, list[Column], list[Column]]:
    """The rows to use, the column of each input, and of each target if all are there with labels.

    `circuit` is given if the schema is no more than that circuit's ports.
    """
    inputs, targets = ([item.name for item in side] for side in (schema.inputs, schema.targets))
    left, right = (circuit.inputs, circuit.outputs) if circuit else map(_ports, (inputs, targets))
    layouts = () if circuit else _layouts(schema)
    if not circuit and len(inputs) > 1 and inputs == list(bit_names("x", len(inputs))):
        table = _by_position(table, inputs, targets, note)
    schema = as_read_by(circuit, schema) if circuit else schema
    table = _with_stand_ins(named_after(table, left, right, layouts=layouts), schema.inputs, note)
    spare = spare_ports(table, left, {item.name for item in schema.inputs if item.unread})
    unused = {name for port in spare for name in port.bit_names}
    unused |= {item.name for item in schema.inputs if item.unread and item.values}
    table, given = input_columns(table, [p for p in left if p.bit_names[0] not in unused], note)
    answers, missing = find_columns(table, right)
    if missing or any(_is_left_open(column, schema.targets) for column in answers.values()):
        answers, targets = {}, []
    signed = bool(circuit and circuit.bipolar)
    reals = {port.name for port in left if port.real}
    columns = {
        column.name: _signed(column, table) if signed and column.name not in reals else column
        for found, ports in ((answers, right), (given, left))
        for column in as_bit_columns(found.values(), ports, signed)
    }
    for item in schema.inputs:
        if item.name in unused:  # Any value will do, and 1 suits every kind of number.
            cells = TextCells(np.zeros(len(table), np.uint8), item.values or ["1"])
            columns[item.name] = _made(table, item.name, cells)
    return table, [columns[name] for name in inputs], [columns[name] for name in targets]


def with_features(
    circuit: Circuit, schema: Schema, table: Table, held: Set[str], note: Listener
) -> Table:
    """The table with columns for a trained circuit's input bits, in place of the data's own.

    A category's column stays too. The bits that are `held`, or in the table already, are not made.
    """
    given = {*held, *table.names}
    wanted = {
        item: [circuit.input_names[position] for position in positions]
        for item, positions in as_read_by(circuit, schema).input_positions
    }
    free = [item for item, names in wanted.items() if not held >= set(names)]
    layouts = [*_layouts(schema), [item.name for item in free]]
    if not table.has_header and not _fits_columns(table, circuit, layouts, held):
        return table
    table = named_after(table, _ports([item.name for item in free]), (), layouts=layouts)
    table = _with_stand_ins(replace(table, has_header=True), free, note)
    coded = [x for x in free if x.width or (x.values and given.isdisjoint(wanted[x]))]
    unread = {item.name for item in free if item.unread}
    needed = [x.name for x in free if table.find(x.name) or (x.values and x in coded)]
    spare = spare_ports(table, ports := [Port(name, (0,)) for name in needed], unread)
    table, found = input_columns(table, [port for port in ports if port not in spare], note)
    made = {
        name: _made(table, name, bit_cells(bits, circuit.bipolar))
        for item in coded
        if item.name in found
        for name, bits in zip(wanted[item], feature_bits(item, found[item.name], note), strict=True)
    }
    buses = {item.name for item in coded if item.width}
    return replace(
        table, columns=(*(c for c in table.columns if c.name not in buses), *made.values())
    )


def _layouts(schema: Schema) -> list[Sequence[str]]:
    """What the columns of a table without a header may be."""
    inputs, targets = ([item.name for item in side] for side in (schema.inputs, schema.targets))
    unlabelled = [name for name in schema.columns if name not in targets]
    return [schema.columns, inputs, unlabelled, inputs + targets]


def _fits_columns(
    table: Table, circuit: Circuit, layouts: Sequence[Sequence[str]], held: Set[str]
) -> bool:
    """Whether a table without a header has the data's columns, and not one for each input bit."""
    bits = len(circuit.input_names) - len(held)
    first = table.columns[:bits]
    by_bit = len(first) == bits and not circuit.reals and all(c.kind == "bit" for c in first)
    by_bit |= len(table.columns) == bits and all(c.kind != "text" for c in first)
    return not by_bit and len(table.columns) in map(len, layouts)


def _with_stand_ins(table: Table, inputs: Sequence[Input], note: Listener) -> Table:
    if table.missing not in (None, "fill"):
        return table
    stand_ins = {item.name: item.fill for item in inputs if item.fill and not item.unread}
    return replace(table, columns=tuple(filled(table.columns, stand_ins, note)))


def _made(table: Table, name: str, cells: TextCells) -> Column:
    return Column(name, cells, table.path, table.lines, row_numbers=table.columns[0].row_numbers)


def _by_position(table: Table, inputs: list[str], targets: list[str], note: Listener) -> Table:
    """For a model that knows only the order of its inputs, the table under the model's names."""
    columns = [column for column in table.columns if not may_number_rows(table, column)]
    if not table.has_header or not {"x", *inputs}.isdisjoint(map(str.lower, table.names)):
        return table
    labelled = len(columns) == len(inputs + targets) and not misplaced_targets(columns)
    if not labelled and (len(columns) != len(inputs) or LABEL.fullmatch(words(columns[-1]))):
        return table
    taken = listed(column.name for column in columns[: len(inputs)])
    message = f"the model has no names for its inputs, so it takes {taken} in that order."
    note(Note("assumed", message, Location(table.path)))
    named = zip(columns, inputs + targets, strict=False)
    return replace(table, columns=tuple(replace(column, name=name) for column, name in named))


def _ports(names: Sequence[str]) -> list[Port]:
    """A port for each name, but one bus for `a[0]`, `a[1]`... in whatever order they stand."""
    known, widths = set(names), Counter(name.rpartition("[")[0] for name in names)
    ports = {name: Port(name, (0,)) for name in names}
    for bus, width in widths.items():
        if bus not in known and known.issuperset(bits := bit_names(bus, width)):
            ports |= dict.fromkeys(bits, Port(bus, tuple(range(width))))
    return list({port.name: port for port in ports.values()}.values())


def _is_left_open(column: Column, targets: Sequence[Target]) -> bool:
    """Whether a column of labels holds only blanks or `?`, for the model to fill in."""
    blanks = {"", "?"}.difference(*(t.labels for t in targets if t.name == column.name))
    return column.cells.text(0) in blanks and blanks.issuperset(column.cells.distinct()[1])


def _signed(column: Column, table: Table) -> Column:
    """For a ±1 circuit, the column with −1 where it says "false" or can only say 0."""
    if column.kind == "bit" and (table.dialect in LOW_IS_ZERO or len(column.rows_holding(TRUTH))):
        return replace(column, cells=bit_cells(column.bits(), bipolar=True))
    return column
