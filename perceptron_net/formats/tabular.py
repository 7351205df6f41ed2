"""Truth tables as circuits, with the rows that matter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import PurePath

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.cubes import DONT_CARE, Cubes, as_texts, covered
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.transforms import flatten
from perceptron_net.columns.functions import to_cubes
from perceptron_net.columns.matching import select_for
from perceptron_net.columns.selection import select_columns
from perceptron_net.errors import DataError, LimitError, Location, quoted
from perceptron_net.formats.covers import Cover, add_covers
from perceptron_net.formats.two_level import irredundant_cubes
from perceptron_net.notes import Listener, unheard
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.options import ColumnChoice, Reading
from perceptron_net.tables.reading.reader import read_file
from perceptron_net.tables.table import Table

# A unit for each row of a longer cover would be slow to build, so its rows are merged first.
_WIRES_AS_LISTED = 50_000


def from_table(
    table: Table, choice: ColumnChoice, beside: Circuit | None, note: Listener
) -> Specification:
    """`beside` is a circuit whose ports settle what the table and `choice` leave open."""
    if not beside:
        return specification(to_cubes(select_columns(table, choice, note)))
    names = {column.name for column in table.columns}
    if reals := [port.name for port in beside.inputs if port.real and port.name in names]:
        raise DataError(
            f"{quoted(reals[0])} is a real input, so no table has all of its rows. `pnet predict` "
            "and `pnet check --against` try a circuit on some.",
            Location(table.path),
        )
    return specification(to_cubes(select_for(beside, table, choice, note)))


def from_file(path: str) -> Specification:
    """A table that another file uses as a part, for which no options can be given."""
    return from_table(read_file(path, Reading()), ColumnChoice(), None, unheard)


def specification(cubes: Cubes) -> Specification:
    """The circuit of the rows that say 1, and the circuit of the rows that matter."""
    at, taken = Location(cubes.path), {*cubes.inputs, *cubes.outputs}
    outputs = range(len(cubes.outputs))
    limits.require(len(cubes.inputs) * len(outputs), limits.WIRES, "inputs times outputs", at)

    def cover(name: str, patterns: Array, value: bool = True) -> Cover:
        return Cover(name, cubes.inputs, _texts(patterns, at), value, at)

    high = 1 in cubes.sets  # Else an output is 1 wherever no row says otherwise.
    covers = [
        cover(name, cubes.cover(output, 1) if high else cubes.cover(output, 0, DONT_CARE), high)
        for output, name in enumerate(cubes.outputs)
        if not _repeats_an_input(cubes, output)
    ]
    circuit = _circuit(cubes, covers, cubes.outputs)
    complete, rows = _coverage(cubes)
    if complete:
        return Specification(circuit, None, rows, cubes.notes)

    names = [claim_name(f"care{output}", taken) for output in outputs]
    covers = []
    for output, name in enumerate(names):
        rule, exceptions = _care_patterns(cubes, output)
        if len(exceptions):
            parts = [claim_name(f"{name}.{word}", taken) for word in ("rule", "exception")]
            covers += map(cover, parts, (rule, exceptions))
            covers.append(Cover(name, parts, ("10",), not cubes.total, at))
        else:
            covers.append(cover(name, rule, not cubes.total))
    care = replace(_circuit(cubes, covers, names), inputs=circuit.inputs)
    return Specification(circuit, care, rows, cubes.notes, cubes)


def _care_patterns(cubes: Cubes, output: int) -> tuple[Array, Array]:
    """Where an output matters, or in a `total` table where it does not; and the exceptions."""
    free = cubes.cover(output, DONT_CARE)
    if not cubes.total:
        return cubes.cover(output, 0, 1), free
    return free, cubes.cover(output, 1) if cubes.sets[-1] == 1 and len(free) else free[:0]


def _repeats_an_input(cubes: Cubes, output: int) -> bool:
    if (name := cubes.outputs[output]) not in cubes.inputs:
        return False
    return np.array_equal(cubes.values[:, output], cubes.patterns[:, cubes.inputs.index(name)])


def _circuit(cubes: Cubes, covers: Sequence[Cover], outputs: Sequence[str]) -> Circuit:
    at = Location(cubes.path)
    builder = Builder(PurePath(cubes.path).stem, plain_names=True, at=at)
    add_covers(builder, covers, [builder.input(name, at=at) for name in cubes.inputs])
    for name in outputs:
        builder.output(name, at=at)
    circuit = builder.build()
    return flatten(replace(circuit, bipolar=True, on_tie="low")) if cubes.bipolar else circuit


def _texts(patterns: Array, at: Location) -> list[str]:
    width = patterns.shape[1]
    if patterns.size > _WIRES_AS_LISTED and width <= limits.TWO_LEVEL_INPUTS:
        return irredundant_cubes(_truth(patterns), width, at)
    limits.require(int((patterns != DONT_CARE).sum()), limits.WIRES, "wires", at)
    return as_texts(patterns)


def _truth(patterns: Array) -> int:
    """The truth table of the rows that any pattern matches."""
    if not len(patterns):
        return 0
    return int.from_bytes(np.packbits(covered(patterns), bitorder="little").tobytes(), "little")


def _coverage(cubes: Cubes) -> tuple[bool, int | None]:
    """Whether every output surely matters on every row, and on how many rows any does."""
    rows = 1 << len(cubes.inputs)
    freed = (cubes.values == DONT_CARE).any(axis=0) & (DONT_CARE in cubes.sets)
    if cubes.total and not freed.any():
        return True, rows
    if len(cubes.inputs) <= limits.TWO_LEVEL_INPUTS:
        inverse = (1 << rows) - 1 if cubes.total else 0
        pairs = (_care_patterns(cubes, output) for output in range(len(cubes.outputs)))
        cares = [_truth(rule) & ~_truth(exceptions) ^ inverse for rule, exceptions in pairs]
        return all(care.bit_count() == rows for care in cares), reduce(or_, cares).bit_count()
    if cubes.total and not freed.all():
        return False, rows
    try:
        return False, int((cubes.plain_rows()[1] != DONT_CARE).any(axis=1).sum())
    except LimitError:
        return False, None
