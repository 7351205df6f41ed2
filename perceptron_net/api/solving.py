"""Solving for a row, in the data's own columns if the circuit was trained on some."""

from collections.abc import Mapping
from dataclasses import replace

from perceptron_net.api.sources import CircuitLike, as_circuit
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.transforms import flatten
from perceptron_net.datasets.circuits import stored_schema
from perceptron_net.datasets.schema import Schema
from perceptron_net.datasets.words import as_bits, in_words, names_bits
from perceptron_net.errors import DataError
from perceptron_net.progress import Progress, silent
from perceptron_net.verification import solving
from perceptron_net.verification.deadline import DEFAULT_TIMEOUT
from perceptron_net.verification.solving import Solution


def solve(
    circuit: CircuitLike,
    values: Mapping[str, object],
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Progress = silent,
) -> Solution:
    """An input on which the named outputs or inner units have these values.

    Inputs may be named too, to fix them. A trained circuit takes its data's categories and labels,
    and gives a row with one value in each column: as bits, if `values` names any such bit. A
    clocked circuit is run from its start.

    >>> solve(load("adder4"), {"sum": 9, "cout": 0, "a": 4, "cin": 0}).inputs
    {'a': 4, 'b': 5, 'cin': 0}
    """
    circuit = as_circuit(circuit, clocked=True)
    schema = None if circuit.clocked else stored_schema(circuit)
    if schema is None or not isinstance(values, Mapping):
        return solving.solve(circuit, values, timeout=timeout, progress=progress)
    wanted = as_bits(circuit, schema, values, outputs=True)
    if {*circuit.input_names, *(port.name for port in circuit.inputs)}.issuperset(wanted):
        target = schema.targets[0]
        raise DataError(f"name a label, such as {target.name}={target.labels[-1]}.")
    checked = _with_one_value_each(circuit, schema)
    wanted |= {port.name: 1 for port in checked.outputs[len(circuit.outputs) :]}
    found = solving.solve(checked, wanted, timeout=timeout, progress=progress)
    if found.inputs is None or names_bits(schema, values):
        return found
    return replace(found, inputs=in_words(schema, found.inputs))


def _with_one_value_each(circuit: Circuit, schema: Schema) -> Circuit:
    """The circuit with further outputs, which are all high if each category has just one value."""
    taken = {*circuit.names, *circuit.output_names, *(port.name for port in circuit.inputs)}
    units, outputs = list(circuit.units), list(circuit.outputs)
    for item, positions in schema.input_positions:
        if item.values and item.marked == item.values:
            sources = tuple(FIRST_INPUT + position for position in positions)
            for sign, bound in ((1, "at least"), (-1, "at most")):
                name = claim_name(f"{bound} one {item.name}", taken)
                outputs.append(Port(name, (circuit.first_unit + len(units),)))
                units.append(Unit(name, sources, (sign,) * len(sources), -sign, tie_high=True))
    return flatten(replace(circuit, units=tuple(units), outputs=tuple(outputs)))
