"""Dropping delays that are constant, that copy or invert another, or that nothing reads."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from perceptron_net.circuit.gates import gate_weights
from perceptron_net.circuit.model import LOW, Circuit, Unit
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.wiring import cone, renumbered, rewired_ports
from perceptron_net.numeric.signs import Array
from perceptron_net.synthesis.conversion import network_of
from perceptron_net.synthesis.network import Assembler

_WIRES_FOR_INDUCTION = 3_000_000  # In all of its rounds, which is a few seconds.


def without_unread(circuit: Circuit) -> Circuit:
    """Only the delays and units on which an output depends."""
    needed = cone(circuit, circuit.output_signals)
    kept = [s for s in range(len(circuit.names)) if s < circuit.first_state or s in needed]
    return _rebuilt(circuit, kept, {}, [])


def merged_on(circuit: Circuit, states: Array) -> tuple[Circuit, Array]:
    """The circuit without the bits that are redundant in these states, and its own states."""
    changes = states ^ states[0]
    columns = (column.tobytes() for column in changes.T)
    merged = without_unread(_merged(circuit, _leaders(circuit, columns, bytes(len(states)))))
    position = {name: number for number, name in enumerate(circuit.state_names)}
    return merged, states[:, [position[name] for name in merged.state_names]]


def merged_by_induction(circuit: Circuit) -> Circuit:
    """Suppose that no bit ever changes, and split the classes of bits until a step keeps them."""
    step, start = network_of(step_of(circuit)), circuit.start
    leaders, inputs = [LOW] * len(start), len(circuit.input_names)
    for _ in range(_WIRES_FOR_INDUCTION // (circuit.wires + len(start) + 1)):
        assembler = Assembler(step.inputs)
        # Each leader's literal stands for "it differs from its start".
        state = [2 * max(s - 1, 0) ^ bit for s, bit in zip(leaders, start, strict=True)]
        results = assembler.copy(step, [*assembler.input_literals[:inputs], *state])
        coming = results[len(circuit.output_signals) :]
        changes = (literal ^ bit for literal, bit in zip(coming, start, strict=True))
        split = _leaders(circuit, zip(leaders, changes, strict=True), (LOW, 0))
        if split == leaders:
            return without_unread(_merged(circuit, leaders))
        leaders = split
    return circuit


def _leaders(circuit: Circuit, keys: Iterable[Hashable], constant: Hashable) -> list[int]:
    """For each delay, the signal of the first that has its key, or `LOW` if that is `constant`."""
    first = {constant: LOW}
    return [first.setdefault(key, signal) for signal, key in enumerate(keys, circuit.first_state)]


def _merged(circuit: Circuit, leaders: Sequence[int]) -> Circuit:
    """Each delay changes just when its leader does, so it is that leader or its inverse."""
    start = dict(enumerate(circuit.start, circuit.first_state))
    copies, inverses = {}, []
    for signal, leader in zip(start, leaders, strict=True):
        if leader == LOW:
            copies[signal] = start[signal]
        elif start[signal] != start[leader]:
            inverses.append((signal, leader))
        elif signal != leader:
            copies[signal] = leader
    dropped = {*copies, *dict(inverses)}
    kept = [signal for signal in range(len(circuit.names)) if signal not in dropped]
    return _rebuilt(circuit, kept, copies, inverses)


def _rebuilt(
    circuit: Circuit, kept: list[int], copies: dict[int, int], inverses: list[tuple[int, int]]
) -> Circuit:
    """The `kept` signals, with some delays as `copies` of others, and some as their `inverses`."""
    first, names, bipolar = circuit.first_unit, circuit.names, circuit.bipolar
    given = [signal for signal in kept if signal < first]
    moved = [LOW] * len(names)
    for new, old in enumerate([*given, *dict(inverses), *kept[len(given) :]]):
        moved[old] = new
    for signal, leader in copies.items():
        moved[signal] = moved[leader]
    units = [
        Unit(names[signal], (leader,), *gate_weights("not", 1, bipolar), bipolar=bipolar)
        for signal, leader in inverses
    ]
    units += (circuit.units[signal - first] for signal in kept[len(given) :])
    delays = (circuit.delays[s - circuit.first_state] for s in given[circuit.first_state :])
    return replace(
        circuit,
        units=tuple(renumbered(units, moved)),
        delays=tuple(replace(delay, source=moved[delay.source]) for delay in delays),
        outputs=rewired_ports(circuit.outputs, (moved[s] for s in circuit.output_signals)),
    )
