"""What a marker's files must equal. It is read once, and the same way for all of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.columns.circuit_inputs import table_inputs
from perceptron_net.columns.functions import to_cubes
from perceptron_net.columns.matching import select_for
from perceptron_net.columns.roles import hold_bits
from perceptron_net.columns.selection import Selection, select_columns
from perceptron_net.errors import (
    DataError,
    LimitError,
    Location,
    OptionError,
    listed,
    option,
    quoted,
)
from perceptron_net.formats.tabular import specification
from perceptron_net.marking.majority import commonest_ports, takes_reals
from perceptron_net.marking.rows import MOST_ROWS, Rows, rows_of
from perceptron_net.notes import Listener, Note, unheard
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bit_columns, bus_width
from perceptron_net.tables.column import Column
from perceptron_net.tables.options import ColumnChoice
from perceptron_net.tables.table import Table


@dataclass(frozen=True, eq=False)
class Reference:
    """A function of bits, or else only rows of real inputs. `ports` has the ports of either."""

    ports: Circuit
    function: Specification | None
    listed: Rows | None = None  # A table's own rows, where they cannot be found by trying all.
    named: bool = True  # False if the ports' names are made up, as for a table with no header.
    _made: dict[frozenset[tuple[int, int]], Rows] = field(default_factory=dict)

    def rows(self, held: Mapping[int, int]) -> Rows:
        """The rows to mark, with some input bits held. They are made once for a whole class."""
        if reals := self.ports.reals.intersection(position + FIRST_INPUT for position in held):
            name = quoted(self.ports.names[min(reals)])
            raise OptionError(f"{option('fixed')} holds bits, but {name} is a real input.")
        if (key := frozenset(held.items())) not in self._made:
            if self.listed or not self.function:
                self._made[key] = cast(Rows, self.listed).where(held)
            else:
                self._made[key] = rows_of(self.function, held)
        rows = self._made[key]
        if held and not rows.sampled and (rows.outputs == DONT_CARE).all():
            raise OptionError(f"{option('fixed')} leaves none of the table's rows to mark.")
        return rows


@dataclass(frozen=True, eq=False)
class Exercise:
    """The `reference` as it reads by itself. A table's is read again for each answer's ports."""

    reference: Reference
    table: Table | None = None
    choice: ColumnChoice = field(default_factory=ColumnChoice)

    @staticmethod
    def of_function(function: Specification) -> "Exercise":
        if reals := function.circuit.reals:
            raise DataError(
                f"{quoted(function.circuit.names[min(reals)])} is a real input, so there is no "
                "proof. Mark against a table of rows, such as `pnet simulate --data` writes.",
                function.circuit.location,
            )
        return Exercise(Reference(function.circuit, function))

    @staticmethod
    def of_table(table: Table, choice: ColumnChoice, note: Listener) -> "Exercise":
        alone = select_columns(table, choice, note)
        return Exercise(_from_table(table, alone, takes_reals([], alone), note), table, choice)

    @property
    def path(self) -> str | None:
        at = self.reference.ports.location
        return self.table.path if self.table else at and at.path

    def reference_for(self, answer: Circuit) -> Reference:
        if self.table is None:
            return self.reference
        alone = select_columns(self.table, self.choice)
        real = takes_reals([answer], alone)
        if beside := commonest_ports([answer], alone):
            with suppress(DataError):  # Then its ports are wrong, which it is told in its turn.
                selection = select_for(beside, self.table, self.choice, unheard)
                return _from_table(self.table, selection, real, unheard)
        return _from_table(self.table, alone, real, unheard)


def _from_table(table: Table, selection: Selection, real: bool, note: Listener) -> Reference:
    """With `real`, a column of whole numbers is a real input, and not a bus."""
    numbers = [column for column in selection.inputs if column.kind == "number"]
    if numbers and (real or not hold_bits(numbers, buses=True)):
        reference = _real_rows(selection, note)
    else:
        inputs, targets = _as_bits(selection.inputs), _as_bits(selection.targets)
        cubes = to_cubes(replace(selection, inputs=inputs, targets=targets))
        function = specification(cubes)
        reference = Reference(function.circuit, function)
        if function.rows and function.rows <= MOST_ROWS < 1 << len(cubes.inputs):
            with suppress(LimitError):
                reference = replace(reference, listed=Rows(*cubes.plain_rows()[:2]))
    return replace(reference, named=table.has_header)


def _as_bits(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The columns, with each one of whole numbers as the narrowest bus that holds them."""
    widths = [bus_width(column) if column.kind == "number" else 1 for column in columns]
    return tuple(bit for bits in map(bit_columns, columns, widths) for bit in bits)


def _real_rows(selection: Selection, note: Listener) -> Reference:
    bits = [column for column in selection.inputs if column.kind != "number"]
    builder = Builder(signals="bipolar" if any(column.bipolar for column in bits) else "binary")
    for column in selection.inputs:
        builder.input(column.name, real=column not in bits)
    outputs = [output for column in selection.targets for output in _label_bits(column, note)]
    for name, _ in outputs:
        builder.output(name, 0)
    ports = builder.build()
    table = replace(selection.table, columns=selection.inputs, has_header=True, divider=None)
    inputs = table_inputs(ports, table, {})
    wanted = np.column_stack([bits for _, bits in outputs])
    return Reference(ports, None, Rows(inputs.rows(slice(None)), wanted[inputs.origins]))


def _label_bits(column: Column, note: Listener) -> list[tuple[str, Array]]:
    """The name and values of each output for a column of labels, as training would make them."""
    if column.kind == "bit":
        return [(column.name, column.bits())]
    from perceptron_net.columns.labels import column_target
    from perceptron_net.datasets.schema import Schema, spelt

    target, codes = column_target(column, None, False)
    names = Schema((), (target,), ()).gate_names
    highs = listed(spelt(target.labels[code]) for code in target.gate_codes)
    each = "Its output is high for" if len(names) == 1 else "There is an output for each of"
    message = f"column {quoted(column.name)} holds classes. {each} {highs}."
    note(Note("assumed", message, Location(column.path)))
    bits = (np.where(codes < 0, DONT_CARE, codes == code) for code in target.gate_codes)
    return [(name, values.astype(np.uint8)) for name, values in zip(names, bits, strict=True)]
