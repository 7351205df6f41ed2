"""The least that a small function can take, and a network of nothing but its outputs.

Each different output needs a unit. Those are enough only if the outputs can be put in an order in
which each is one unit on the inputs and the outputs before it, as in an adder.
"""

from dataclasses import dataclass

import numpy as np

from perceptron_net.logic.cells import FALSE, TRUE
from perceptron_net.simulation.listing import all_rows
from perceptron_net.synthesis.network import Assembler, ExactNetwork
from perceptron_net.synthesis.search.known_rows import KnownRows, outputs_on
from perceptron_net.synthesis.starts.recognition import light_gate

_INPUTS, _OUTPUTS, _BITS = 10, 8, 1 << 14


@dataclass(frozen=True)
class Least:
    """No network has fewer `units`, or less `depth`. `network` has that many units, if any does."""

    units: int = 0
    depth: int = 1
    network: ExactNetwork | None = None


def least_for(network: ExactNetwork, known: KnownRows | None) -> Least:
    """The bounds for a network's function, or trivial ones if it is not small."""
    if len(network.outputs) > _OUTPUTS:
        return Least()
    if known and known.care.all() and known.rows.size <= _BITS:
        rows = known.rows
    elif not known and network.inputs <= _INPUTS:
        rows = all_rows(network.inputs)
    else:
        return Least()
    assembler, wanted = Assembler(network.inputs), outputs_on(network, rows).T
    literals = list(assembler.input_literals)
    made = {bytes(len(rows)): FALSE, b"\1" * len(rows): TRUE}
    made |= {column.tobytes(): literal for column, literal in zip(rows.T, literals, strict=True)}
    left = {column.tobytes(): column for column in wanted if column.tobytes() not in made}
    units, layers = len(left), 0
    while left:
        layers += 1
        gates = {key: gate for key in left if (gate := light_gate(rows, left[key] > 0))}
        if not gates:
            return Least(units + 1, 2)
        made |= {key: assembler.unit(literals, *gate) for key, gate in gates.items()}
        literals += [made[key] for key in gates]
        rows = np.column_stack([rows, *(left.pop(key) for key in gates)])
    return Least(units, min(layers, 2), assembler.finish([made[c.tobytes()] for c in wanted]))
