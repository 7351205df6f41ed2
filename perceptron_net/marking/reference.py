"""What a marker's files must equal. It is read once, and the same way for all of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.columns.circuit_inputs import table_inputs
from perceptron_net.columns.functions import to_cubes, with_buses
from perceptron_net.columns.rows import as_bits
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
from perceptron_net.marking.rows import MOST_ROWS, STEPS_IN_A_RUN, Rows, rows_of
from perceptron_net.notes import Listener, Note, unheard
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bus_width
from perceptron_net.tables.column import Column
from perceptron_net.tables.options import ColumnChoice
from perceptron_net.tables.table import Table


@dataclass(frozen=True, eq=False)
class Reference:
    """A function, or else only rows of real inputs. `ports` has the ports of either."""

    ports: Circuit
    function: Specification | None
    listed: Rows | None = None  # A table's own rows, where they cannot be found by trying all.
    named: bool = True  # False if the ports' names are made up, as for a table with no header.
    steps: int = 1  # More than one if it, or the answer, is clocked.
    _made: dict[frozenset[tuple[int, Number]], Rows] = field(default_factory=dict)

    @cached_property
    def over_time(self) -> "Reference":
        """The same function, with random runs for its rows."""
        return Reference(self.ports, self.function, None, self.named, STEPS_IN_A_RUN)

    @property
    def covers_every_input(self) -> bool:
        """Whether a file that is right may be called equal, which some rows cannot show."""
        if not (function := self.function):
            return False
        every = 1 << len(self.ports.input_names)
        return not function.care or function.circuit.clocked or function.rows == every

    def rows(self, held: Mapping[int, Number]) -> Rows:
        """The rows to mark, with some input bits held. They are made once for a whole class."""
        reals = self.ports.reals.intersection(position + FIRST_INPUT for position in held)
        if reals and not self.function:
            name = quoted(self.ports.names[min(reals)])
            raise OptionError(
                f"{option('fixed')} picks rows by their bits, but {name} is a real input."
            )
        if (key := frozenset(held.items())) not in self._made:
            if self.listed or not self.function:
                self._made[key] = cast(Rows, self.listed).where(held)
            else:
                self._made[key] = rows_of(self.function, held, self.steps)
        rows = self._made[key]
        if held and not rows.sampled and (rows.outputs == DONT_CARE).all():
            raise OptionError(f"{option('fixed')} leaves none of the table's rows to mark.")
        return rows


@dataclass(frozen=True, eq=False)
class Exercise:
    """What every file must do. A table's inputs, outputs and rows are the same for all of them."""

    reference: Reference
    selection: Selection | None = None
    _forms: dict[tuple[tuple[Column, int], ...] | None, Reference] = field(default_factory=dict)

    @staticmethod
    def of_function(function: Specification) -> "Exercise":
        return Exercise(Reference(function.circuit, function))

    @staticmethod
    def of_table(table: Table, choice: ColumnChoice, note: Listener) -> "Exercise":
        selection = select_columns(table, choice, note)
        numbers = any(column.kind == "number" for column in selection.inputs)
        real = numbers and all(column.kind == "bit" for column in selection.targets)
        return Exercise(_from_table(selection, None if real else {}, note), selection)

    @property
    def path(self) -> str | None:
        at = self.reference.ports.location
        return self.selection.table.path if self.selection else at and at.path

    def reference_for(self, answer: Circuit) -> Reference:
        """The same rows in the form that the answer takes: whole numbers as reals, or as buses."""
        if (selection := self.selection) is None:
            return self.reference
        ports = {port.name.casefold(): port.width for port in (*answer.inputs, *answer.outputs)}
        widths = {
            column: width
            for column in (*selection.inputs, *selection.targets)
            if (width := ports.get(column.name.casefold(), 1)) > 1
        }
        numbers = any(column.kind == "number" for column in selection.inputs)
        real = numbers and (answer.reals or len(answer.input_names) <= len(selection.inputs))
        if not (numbers or widths):
            return self.reference
        if (form := None if real else tuple(widths.items())) not in self._forms:
            try:
                self._forms[form] = _from_table(selection, None if real else widths, unheard)
            except (DataError, LimitError):  # Its buses do not fit, as pairing them will say.
                self._forms[form] = self.reference
        return self._forms[form]


def _from_table(
    selection: Selection, widths: Mapping[Column, int] | None, note: Listener
) -> Reference:
    """Whole numbers are buses, of these `widths` or else the narrowest. With None they are real."""
    reals = [column for column in selection.inputs if column.kind == "number"]
    signs = [column for column in selection.inputs if column.bipolar]
    if signs and any(
        c.kind == "bit" and not c.bipolar and not c.bits().all() for c in selection.inputs
    ):
        reals, signs, widths = reals + signs, [], None  # Beside 0 and 1, −1 is a number.
    if widths is None or any(as_bits(column, buses=True) is None for column in reals):
        reference = _real_rows(selection, reals, bool(signs), note)
    else:
        numbers = (c for c in (*selection.inputs, *selection.targets) if c.kind == "number")
        cubes = to_cubes(with_buses(selection, {**{c: bus_width(c) for c in numbers}, **widths}))
        function = specification(replace(cubes, bipolar=bool(signs)))
        reference = Reference(function.circuit, function)
        if function.rows and function.rows <= MOST_ROWS < 1 << len(cubes.inputs):
            with suppress(LimitError):
                reference = replace(reference, listed=Rows(*cubes.plain_rows()[:2]))
    return replace(reference, named=selection.table.has_header)


def _real_rows(
    selection: Selection, reals: Sequence[Column], bipolar: bool, note: Listener
) -> Reference:
    builder = Builder(signals="bipolar" if bipolar else "binary")
    for column in selection.inputs:
        builder.input(column.name, real=column in reals)
        if len(gaps := column.missing_rows()):  # These ports have no units, so it would pass as 0.
            raise column.missing_error(int(gaps[0]))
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
