"""Building, rewriting and measuring a circuit, and running it on one input."""

from collections.abc import Mapping

from perceptron_net.api.sources import CircuitLike, as_circuit, taking_any_circuit
from perceptron_net.circuit import builder, transforms
from perceptron_net.circuit import info as measures
from perceptron_net.circuit.scope import Source
from perceptron_net.errors import Location
from perceptron_net.simulation import definition

centre_thresholds = taking_any_circuit(transforms.centre_thresholds, clocked=True)
flatten = taking_any_circuit(transforms.flatten, clocked=True)
merge_wires = taking_any_circuit(transforms.merge_wires, clocked=True)
info = taking_any_circuit(measures.info, clocked=True)
simulate = taking_any_circuit(definition.simulate)
trace = taking_any_circuit(definition.trace)


class Builder(builder.Builder):
    __doc__ = builder.Builder.__doc__

    def part(
        self,
        name: str,
        circuit: CircuitLike,
        inputs: Mapping[str, Source] | Source,
        *,
        each: int | None = None,
        at: Location | None = None,
    ) -> str:
        """Add another circuit, whose outputs are then called `name.output`."""
        return super().part(name, as_circuit(circuit, clocked=True), inputs, each=each, at=at)
