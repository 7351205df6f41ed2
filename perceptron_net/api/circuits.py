"""Building, rewriting and measuring a circuit, and running it on one input."""

from collections.abc import Mapping
from typing import Any

from perceptron_net.api.sources import CircuitLike, as_circuit, taking_any_circuit
from perceptron_net.circuit import builder, transforms
from perceptron_net.circuit import info as measures
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.scope import Source
from perceptron_net.circuit.values import output_index
from perceptron_net.errors import Location
from perceptron_net.simulation import definition

centre_thresholds = taking_any_circuit(transforms.centre_thresholds, clocked=True)
flatten = taking_any_circuit(transforms.flatten, clocked=True)
merge_wires = taking_any_circuit(transforms.merge_wires, clocked=True)
info = taking_any_circuit(measures.info, clocked=True)


def simulate(
    circuit: CircuitLike, inputs: Mapping[str, object], *, labels: bool | None = None
) -> dict[str, Any]:
    """Each output's value for one value of each input. A bus is a number.

    A trained circuit also takes its data's categories, such as `{"colour": "red"}`, and then gives
    each target's label. `labels` asks for those, or for the output bits, whatever it is given.

    >>> simulate(load("adder4"), {"a": 9, "b": 8, "cin": 0})
    {'sum': 1, 'cout': 1}
    """
    circuit = as_circuit(circuit, caller="simulate")
    outputs = definition.simulate(circuit, _as_ports(circuit, inputs))
    if not circuit.encoding or labels is False:
        return outputs
    from perceptron_net.datasets.circuits import stored_schema
    from perceptron_net.datasets.words import labels_of, names_categories

    if (schema := stored_schema(circuit)) and (labels or names_categories(schema, dict(inputs))):
        return labels_of(schema, output_index(circuit).row(outputs))
    return outputs


def trace(circuit: CircuitLike, inputs: Mapping[str, object]) -> definition.Trace:
    """Every unit's arithmetic for one input, in the unit's own kind of signal.

    >>> trace(load("nand"), {"x1": 1, "x2": 1})
    unit  weights·inputs + bias  sum  output
    y     (-2)·1 + (-2)·1 + 3     -1       0
    """
    circuit = as_circuit(circuit, caller="trace")
    return definition.trace(circuit, _as_ports(circuit, inputs))


def _as_ports(circuit: Circuit, inputs: Mapping[str, object]) -> Mapping[str, object]:
    if not circuit.encoding or not hasattr(inputs, "items"):
        return inputs
    from perceptron_net.datasets.circuits import stored_schema  # These load NumPy.
    from perceptron_net.datasets.words import with_every_input

    schema = stored_schema(circuit)
    return with_every_input(circuit, schema, dict(inputs.items())) if schema else inputs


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
