"""Truth tables of circuits, worked out a piece at a time as they are read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.values import input_index
from perceptron_net.errors import DataError, bits_hint, listed, option
from perceptron_net.simulation.evaluation import engine_for, piece_rows, run_bits
from perceptron_net.tables.column import DONT_CARE
from perceptron_net.tables.truth_table import RowBlock, TruthTable

if TYPE_CHECKING:
    from perceptron_net.formats.loading import SpecificationLike


def truth_table(
    circuit: "SpecificationLike",
    *,
    fixed: Mapping[str, object] | None = None,
    all_units: bool = False,
) -> TruthTable:
    """The circuit's outputs for every input, counting upward with the first port highest.

    `fixed` holds some inputs still, and `all_units` adds a column for each inner unit. A file or
    a `Specification` keeps its don't-cares.

    >>> print(truth_table("half_adder", fixed={"x1": 1}))
    x1 x2 | sum carry
    ------+----------
     1  0 |   1     0
     1  1 |   0     1
    """
    from perceptron_net.formats.specification import as_specification

    wanted = as_specification(circuit)
    circuit, care = wanted.circuit, wanted.care
    held = input_index(circuit).assign(fixed or {})
    if loose := [circuit.names[s] for s in sorted(circuit.reals) if s - FIRST_INPUT not in held]:
        raise DataError(
            f"a table cannot list every value of the real input {listed(loose)}. Fix each with "
            f"{option('fixed', {loose[0]: 1})}, or give rows to `pnet simulate --data`."
            + bits_hint(circuit.location),
            circuit.location,
        )
    # The columns that vary, from the fastest.
    free = [s - FIRST_INPUT for port in reversed(circuit.inputs) for s in port.signals]
    free = [column for column in free if column not in held]
    example = option("fixed", {"a": 1})
    fix = f"Fix some with {example}, or sample the outputs with `pnet count --samples N`."
    limits.require(len(free), limits.TABLE_INPUTS, "inputs for a table", circuit.location, fix)
    shown = _with_inner_outputs(circuit) if all_units else circuit
    rows = 1 << len(free)

    def pieces() -> Iterator[RowBlock]:
        engine = engine_for(shown, rows)
        care_engine = engine_for(care, rows) if care else engine
        size = min(piece_rows(shown), piece_rows(care or shown), rows)
        within = size.bit_length() - 1
        first = np.zeros((size, len(circuit.input_names)), object if circuit.reals else np.uint8)
        first[:, list(held)] = list(held.values())
        first[:, free[:within]] = np.arange(size)[:, None] >> np.arange(within) & 1
        for number in range(rows // size):
            slow = np.zeros(first.shape[1], np.uint8)
            slow[free[within:]] = number >> np.arange(len(free) - within) & 1
            inputs = first + slow.astype(first.dtype)
            outputs = run_bits(shown, inputs, engine)
            if care:
                matters = run_bits(care, inputs, care_engine)
                outputs[:, -matters.shape[1] :][matters == 0] = DONT_CARE
            yield inputs, outputs

    return TruthTable(shown.inputs, shown.outputs, rows, pieces, circuit.bipolar, care is not None)


def _with_inner_outputs(circuit: Circuit) -> Circuit:
    outputs = set(circuit.output_signals)
    taken = {*circuit.output_names, *(port.name for port in circuit.outputs)}
    inner = [
        Port(claim_name(unit.name, taken), (signal,))
        for signal, unit in enumerate(circuit.units, circuit.first_unit)
        if signal not in outputs
    ]
    return replace(circuit, outputs=(*inner, *circuit.outputs))
