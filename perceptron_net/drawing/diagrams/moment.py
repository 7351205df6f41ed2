"""The values that light a diagram."""

from collections.abc import Mapping
from dataclasses import replace

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.state import state_ports
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.values import PortIndex, input_index
from perceptron_net.circuit.wiring import renumbered
from perceptron_net.numeric.exact import Number
from perceptron_net.simulation.definition import run_row


def values_at(circuit: Circuit, at: Mapping[str, object]) -> tuple[list[Number], list[Number]]:
    """Every signal's value and every unit's sum. State that `at` does not set is at its start.

    Under `update`, a unit's value is the one that it holds, and its sum is from what all hold.
    """
    if not circuit.clocked:
        return run_row(circuit, input_index(circuit).row(at))
    index = PortIndex((*circuit.inputs, *state_ports(circuit)), "signal", circuit.bipolar)
    given, count = index.assign(at), len(circuit.input_names)
    inputs = {name: value for name, value in at.items() if index.field(name)[0] < count}
    state = [given.get(position, start) for position, start in enumerate(circuit.start, count)]
    held = list(range(len(circuit.names)))
    for signal, delay in enumerate(circuit.delays, circuit.first_state):
        if delay.of_unit:
            held[delay.source] = signal
    step = replace(step_of(circuit), units=tuple(renumbered(circuit.units, held)))
    values, sums = run_row(step, [*input_index(circuit).row(inputs), *state])
    return [values[signal] for signal in held], sums
