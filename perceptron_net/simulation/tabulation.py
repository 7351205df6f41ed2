"""Truth tables of circuits, worked out a piece at a time as they are read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.values import input_index
from perceptron_net.errors import DataError, listed
from perceptron_net.simulation.evaluation import engine_for, piece_rows, run_bits
from perceptron_net.tables.truth_table import Piece, TruthTable


def truth_table(
    circuit: Circuit, *, fixed: Mapping[str, object] | None = None, all_units: bool = False
) -> TruthTable:
    """The circuit's outputs for every input, counting upward with the first port highest.

    `fixed` holds some inputs still, and `all_units` adds a column for each inner unit.

    >>> print(truth_table(load("half_adder"), fixed={"x1": 1}))
    x1 x2 | sum carry
    ------+----------
     1  0 |   1     0
     1  1 |   0     1
    """
    held = input_index(circuit).assign(fixed or {})
    if loose := [circuit.names[s] for s in sorted(circuit.reals) if s - FIRST_INPUT not in held]:
        raise DataError(
            f"a table cannot list every value of the real input {listed(loose)}. Fix each with "
            f"--set {loose[0]}=VALUE, or give rows to `pnet simulate --data`.",
            circuit.location,
        )
    # The columns that vary, from the fastest.
    free = [s - FIRST_INPUT for port in reversed(circuit.inputs) for s in port.signals]
    free = [column for column in free if column not in held]
    fix = "Fix some with --set a=1, or sample the outputs with `pnet count --samples N`."
    limits.require(len(free), limits.TABLE_INPUTS, "inputs for a table", circuit.location, fix)
    shown = _with_inner_outputs(circuit) if all_units else circuit
    rows = 1 << len(free)

    def pieces() -> Iterator[Piece]:
        engine = engine_for(shown, rows)
        size = min(piece_rows(shown), rows)
        within = size.bit_length() - 1
        first = np.zeros((size, len(circuit.input_names)), object if circuit.reals else np.uint8)
        first[:, list(held)] = list(held.values())
        first[:, free[:within]] = np.arange(size)[:, None] >> np.arange(within) & 1
        for number in range(rows // size):
            slow = np.zeros(first.shape[1], np.uint8)
            slow[free[within:]] = number >> np.arange(len(free) - within) & 1
            inputs = first + slow.astype(first.dtype)
            yield inputs, run_bits(shown, inputs, engine)

    return TruthTable(shown.inputs, shown.outputs, rows, pieces, circuit.bipolar)


def _with_inner_outputs(circuit: Circuit) -> Circuit:
    outputs = set(circuit.output_signals)
    taken = {*circuit.output_names, *(port.name for port in circuit.outputs)}
    inner = [
        Port(claim_name(unit.name, taken), (signal,))
        for signal, unit in enumerate(circuit.units, circuit.first_unit)
        if signal not in outputs
    ]
    return replace(circuit, outputs=(*inner, *circuit.outputs))
