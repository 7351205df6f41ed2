"""What a marker's files must equal. It is read once, and the same way for all of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from perceptron_net.analysis.marking.demands import load_answer
from perceptron_net.analysis.marking.rows import MOST_ROWS, Rows, rows_of
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.source import CircuitLike
from perceptron_net.circuit.values import output_index
from perceptron_net.errors import DataError, LimitError, PerceptronNetError, quoted
from perceptron_net.files import PathLike
from perceptron_net.formats.registry import SpecificationLike, is_table, load_specification
from perceptron_net.formats.specification import Specification
from perceptron_net.simulation.inputs import table_inputs
from perceptron_net.tables.buses import bit_columns, bus_width
from perceptron_net.tables.column_roles import hold_bits
from perceptron_net.tables.cubes import to_cubes
from perceptron_net.tables.frames import as_table
from perceptron_net.tables.matching import select_for
from perceptron_net.tables.selection import Selection, select_columns
from perceptron_net.tables.table import Column, Table

if TYPE_CHECKING:
    from perceptron_net.tables.frames import TableLike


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
        if (key := frozenset(held.items())) not in self._made:
            if self.listed or not self.function:
                self._made[key] = cast(Rows, self.listed).where(held)
            else:
                self._made[key] = rows_of(self.function, held)
        return self._made[key]


def load_reference(
    source: "SpecificationLike | Reference",
    answers: Iterable[CircuitLike],
    *,
    parts: PathLike | None = None,
    reading: Mapping[str, Any] | None = None,
    choice: Mapping[str, Any] | None = None,
    note: Callable[[str], None] | None = None,
) -> Reference:
    """As `load_specification`, with the `answers` saying which columns are buses and outputs.

    They may only add to the outputs that the table has by itself, so none can make its task easier.
    """
    if isinstance(source, Reference):
        return source
    if not is_table(source):
        function = load_specification(source, choice=choice, note=note)
        if reals := function.circuit.reals:
            raise DataError(
                f"{quoted(function.circuit.names[min(reals)])} is a real input, so there is no "
                "proof. Mark against a table of rows, such as `pnet simulate --data` writes.",
                function.circuit.location,
            )
        return Reference(function.circuit, function)

    table, choice = as_table(cast("TableLike", source), **reading or {}), choice or {}
    alone, loaded = select_columns(table, **choice), []
    for answer in answers:
        with suppress(PerceptronNetError):
            loaded.append(load_answer(answer, parts))
    real = _takes_reals(loaded, alone)
    if beside := _typical(loaded, [column.name for column in alone.targets]):
        with suppress(DataError):  # Then their ports are wrong, which each is told in its turn.
            selection = select_for(_numbered_upward(beside, table), table, choice)
            return _from_table(table, selection, real, note)
    return _from_table(table, alone, real, note)


def _takes_reals(answers: Sequence[Circuit], selection: Selection) -> bool:
    """Whether columns of whole numbers are real inputs, and not buses, for most of the answers."""
    reals = sum(bool(answer.reals) for answer in answers)
    buses = sum(not a.reals and len(a.input_names) > len(selection.inputs) for a in answers)
    return reals > buses if reals or buses else hold_bits(selection.targets, buses=False)


def _numbered_upward(circuit: Circuit, table: Table) -> Circuit:
    """The circuit with bit 0 lowest in each bus that is one column, however one file numbers it."""
    columns = set(map(str.casefold, table.names))
    inputs, outputs = (
        tuple(replace(p, indices=None) if p.name.casefold() in columns else p for p in ports)
        for ports in (circuit.inputs, circuit.outputs)
    )
    return replace(circuit, inputs=inputs, outputs=outputs)


def _typical(answers: Iterable[Circuit], outputs: Sequence[str]) -> Circuit | None:
    """A circuit with the commonest ports, among those that have these outputs."""
    votes: Counter[object] = Counter()
    example = {}
    for answer in answers:
        if set(map(str.casefold, output_index(answer).fields)) >= set(map(str.casefold, outputs)):
            ports = frozenset(answer.input_names), frozenset(answer.output_names)
            votes[ports] += 1
            example[ports] = answer
    return example[max(example, key=votes.__getitem__)] if example else None


def _from_table(
    table: Table, selection: Selection, real: bool, note: Callable[[str], None] | None
) -> Reference:
    """With `real`, a column of whole numbers is a real input, and not a bus."""
    from perceptron_net.formats.tabular import specification

    numbers = [column for column in selection.inputs if column.kind == "number"]
    if numbers and (real or not hold_bits(numbers, buses=True)):
        reference = _real_rows(selection)
    else:
        inputs, targets = _as_bits(selection.inputs), _as_bits(selection.targets)
        cubes = to_cubes(table, replace(selection, inputs=inputs, targets=targets))
        function = specification(cubes)
        reference = Reference(function.circuit, function)
        if function.rows and function.rows <= MOST_ROWS < 1 << len(cubes.inputs):
            with suppress(LimitError):
                reference = replace(reference, listed=Rows(*cubes.plain_rows()[:2]))
    if note:
        for text in (*table.notes, *selection.notes):
            note(text)
    return replace(reference, named=table.has_header)


def _as_bits(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The columns, with each one of whole numbers as the narrowest bus that holds them."""
    widths = [bus_width(column) if column.kind == "number" else 1 for column in columns]
    return tuple(bit for bits in map(bit_columns, columns, widths) for bit in bits)


def _real_rows(selection: Selection) -> Reference:
    bits = [column for column in selection.inputs if column.kind != "number"]
    builder = Builder(signals="bipolar" if any(column.bipolar for column in bits) else "binary")
    for column in selection.inputs:
        builder.input(column.name, real=column not in bits)
    for column in selection.targets:
        builder.output(column.name, 0)
    ports = builder.build()
    table = replace(selection.table, columns=selection.inputs, has_header=True, divider=None)
    inputs = table_inputs(ports, table, {})
    outputs = np.column_stack([column.bits() for column in selection.targets])
    return Reference(ports, None, Rows(inputs.rows(slice(None)), outputs[inputs.origins]))
