"""The size and shape of a circuit."""

from dataclasses import dataclass

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.wiring import depth
from perceptron_net.numeric.exact import Number


@dataclass(frozen=True)
class Info:
    """Figures with parts expanded. Inputs and outputs count bits, and weights exclude the bias.

    `delays` counts the bits of state, of which under `update` each unit has one.
    """

    name: str
    inputs: int
    outputs: int
    units: int
    wires: int
    depth: int
    max_fanin: int
    max_weight: Number
    delays: int = 0


def info(circuit: Circuit) -> Info:
    """Measure a circuit.

    >>> info(load("half_adder")).depth
    3
    """
    weights: list[Number] = [0, *(weight for unit in circuit.units for weight in unit.weights)]
    return Info(
        name=circuit.name,
        inputs=len(circuit.input_names),
        outputs=len(circuit.output_names),
        units=len(circuit.units),
        wires=circuit.wires,
        depth=depth(circuit),
        max_fanin=max((len(unit.sources) for unit in circuit.units), default=0),
        max_weight=max(max(weights), -min(weights)),
        delays=len(circuit.delays),
    )
