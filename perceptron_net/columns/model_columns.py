"""The columns of a new table that hold a model's inputs and targets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from perceptron_net.circuit.model import Circuit, Port, bit_names
from perceptron_net.columns.matching import (
    LOW_IS_ZERO,
    as_bit_columns,
    find_columns,
    input_columns,
    named_after,
)
from perceptron_net.columns.names import LABEL, misplaced_targets, words
from perceptron_net.columns.roles import may_number_rows
from perceptron_net.datasets.schema import Schema, Target
from perceptron_net.errors import Location, listed
from perceptron_net.notes import Listener, Note
from perceptron_net.numeric.spelling import TRUTH
from perceptron_net.tables.buses import bit_cells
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
    unlabelled = [name for name in schema.columns if name not in targets]
    layouts = () if circuit else (schema.columns, inputs, unlabelled, inputs + targets)
    if not circuit and len(inputs) > 1 and inputs == list(bit_names("x", len(inputs))):
        table = _by_position(table, inputs, targets, note)
    table, given = input_columns(named_after(table, left, right, layouts=layouts), left, note)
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
    return table, [columns[name] for name in inputs], [columns[name] for name in targets]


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
