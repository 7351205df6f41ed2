"""A circuit with some inputs held still."""

from collections.abc import Mapping
from dataclasses import replace

from perceptron_net.circuit.model import FIRST_INPUT, HIGH, LOW, Circuit, Port
from perceptron_net.circuit.state import without_update
from perceptron_net.circuit.values import input_index
from perceptron_net.circuit.wiring import renumbered
from perceptron_net.numeric.exact import simplest


def with_inputs_held(circuit: Circuit, fixed: Mapping[str, object]) -> Circuit:
    """The flat circuit on the other input bits, each of which is a port of its own."""
    values = input_index(circuit).assign(fixed)
    held = {FIRST_INPUT + position: value for position, value in values.items()}
    if not held:
        return circuit
    circuit = without_update(circuit)
    units = list(circuit.units)
    # A real input becomes the constant 1, with its value as a factor of the weights on it.
    if numbers := {signal: held[signal] for signal in circuit.reals.intersection(held)}:
        for position, unit in enumerate(units):
            wires = zip(unit.sources, unit.weights, strict=True)
            weights = tuple(simplest(weight * numbers.get(source, 1)) for source, weight in wires)
            units[position] = replace(unit, weights=weights)
    kept = [signal for signal in range(len(circuit.names)) if signal not in held]
    moved = [HIGH if s in numbers or held.get(s) else LOW for s in range(len(circuit.names))]
    for number, signal in enumerate(kept):
        moved[signal] = number
    free = kept[FIRST_INPUT : circuit.first_state - len(held)]
    return replace(
        circuit,
        inputs=tuple(Port(circuit.names[s], (moved[s],), s in circuit.reals) for s in free),
        outputs=tuple(
            replace(port, signals=tuple(moved[s] for s in port.signals)) for port in circuit.outputs
        ),
        units=tuple(renumbered(units, moved)),
        instances=(),
        expect=(),
        delays=tuple(replace(delay, source=moved[delay.source]) for delay in circuit.delays),
        sequences=(),
    )
