"""One step of a clocked circuit as a circuit without state, which is what the engines take."""

from dataclasses import replace

from perceptron_net.circuit.model import Circuit, per_clocked_circuit
from perceptron_net.circuit.state import next_ports, state_ports
from perceptron_net.circuit.transforms import flatten, with_explicit_delays
from perceptron_net.circuit.wiring import rewired_ports


@per_clocked_circuit
def step_of(circuit: Circuit) -> Circuit:
    """From the inputs and then the state, to the outputs and then the next state.

    It is flat, and every signal keeps its number. A circuit without state is its own step.
    """
    if not circuit.clocked:
        return circuit
    return replace(
        with_explicit_delays(circuit),
        inputs=circuit.inputs + state_ports(circuit),
        outputs=circuit.outputs + next_ports(circuit),
        delays=(),
        sequences=(),
    )


def with_step(circuit: Circuit, step: Circuit) -> Circuit:
    """The circuit's ports, state and start around another step, with its bits as in `step_of`."""
    outputs = rewired_ports(circuit.outputs, step.output_signals)
    signals = step.output_signals[len(circuit.output_signals) :]
    delays = [
        replace(delay, source=source, of_unit=False)
        for delay, source in zip(circuit.delays, signals, strict=True)
    ]
    rebuilt = replace(circuit, outputs=outputs, units=step.units, delays=tuple(delays))
    return flatten(replace(rebuilt, update=None, on_tie=step.on_tie))
