"""A clocked circuit's state by name, and its two other views: as written, and with only delays."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from perceptron_net.circuit.model import Circuit, Port, Unit, per_clocked_circuit
from perceptron_net.circuit.names import claim_name, group_buses
from perceptron_net.circuit.values import PortIndex, is_series
from perceptron_net.circuit.wiring import renumbered
from perceptron_net.errors import DataError, plural, quoted
from perceptron_net.numeric.exact import common_denominator

UNKNOWN = "unknown"
"""The start of a bit that its file leaves open. It is taken as low."""


@per_clocked_circuit
def state_ports(circuit: Circuit) -> tuple[Port, ...]:
    """The state bits in order, with each run `q[0]`, `q[1]`... as the bus `q`."""
    signals = range(circuit.first_state, circuit.first_unit)
    taken = [port.name for port in circuit.inputs] + [unit.name for unit in circuit.units]
    taken += [instance.name for instance in circuit.instances]
    buses = {port.name: port.signals for port in group_buses(circuit.state_names, signals, taken)}
    taken += [p.name for p in circuit.outputs if buses.get(p.name, p.signals) != p.signals]
    return group_buses(circuit.state_names, signals, taken)


@per_clocked_circuit
def next_ports(circuit: Circuit) -> tuple[Port, ...]:
    """For each state port `q`, the port `q_next`, on the signals that it takes next."""
    taken = {*circuit.names, *circuit.output_names}
    taken.update([name.partition("[")[0] for name in taken])
    first, sources = circuit.first_state, circuit.next_signals
    return tuple(
        Port(claim_name(f"{p.name}_next", taken), tuple([sources[s - first] for s in p.signals]))
        for p in state_ports(circuit)
    )


@per_clocked_circuit
def state_index(circuit: Circuit) -> PortIndex:
    """The circuit's state by name."""
    return PortIndex(state_ports(circuit), "state bit", circuit.bipolar)


def with_start(circuit: Circuit, values: Mapping[str, object]) -> Circuit:
    """The circuit with some of its state starting at other values."""
    delays = list(circuit.delays)
    for position, bit in start_bits(circuit, values).items():
        delays[position] = replace(delays[position], start=bit)
    return replace(circuit, delays=tuple(delays))


def start_bits(circuit: Circuit, values: Mapping[str, object]) -> dict[int, int | None]:
    """The bit at each position that `values` sets. A value may be `UNKNOWN`, or a list of bits."""
    index = state_index(circuit)
    bits: dict[int, int | None] = {}
    for name, value in values.items():
        first, width, _ = index.field(name)
        if not bits.keys().isdisjoint(range(first, first + width)):
            raise DataError(f"{quoted(name)} is set twice: as a bus and bit by bit.", culprit=name)
        given = [(name, value)]
        if is_series(value):
            if len(value) != width:
                counts = f"{plural(width, 'bit')}, but is given {len(value)}"
                raise DataError(f"{quoted(name)} has {counts}.", culprit=name)
            given = list(zip(circuit.state_names[first : first + width], value, strict=True))
        for label, each in given:
            if isinstance(each, str) and each == UNKNOWN:
                position, size, _ = index.field(label)
                bits.update(dict.fromkeys(range(position, position + size)))
            else:
                bits.update((at, int(bit)) for at, bit in index.assign({label: each}).items())
    return bits


def start_value(circuit: Circuit, bit: int | None) -> int | str:
    """A start bit as a user would give it."""
    return UNKNOWN if bit is None else 1 if bit else state_index(circuit).low


def written_signals(circuit: Circuit) -> list[int]:
    """What each signal was written as: itself, except that a unit's own state is that unit."""
    written = list(range(len(circuit.names)))
    for signal, delay in enumerate(circuit.delays, circuit.first_state):
        if delay.of_unit:
            written[signal] = delay.source
    return written


def written_units(circuit: Circuit) -> list[Unit]:
    """The units, reading one another directly as in the file. Under `update` they have loops."""
    return renumbered(circuit.units, written_signals(circuit))


def without_update(circuit: Circuit) -> Circuit:
    """The same signals, with `update` and `keep` spelt out: `u` is a delay of the unit `u_next`.

    Its `instances` no longer describe it, so callers outside this package want
    `transforms.with_explicit_delays`.
    """
    if not circuit.update:
        return circuit
    units = list(circuit.units)
    names = (name for port in next_ports(circuit) for name in port.bit_names)
    for state, (delay, name) in enumerate(
        zip(circuit.delays, names, strict=True), circuit.first_state
    ):
        if delay.of_unit:
            unit = units[position := delay.source - circuit.first_unit]
            units[position] = replace(_keeping(unit, state) if unit.keeps else unit, name=name)
    return replace(
        circuit,
        units=tuple(units),
        delays=tuple(replace(delay, of_unit=False) for delay in circuit.delays),
        update=None,
        on_tie="low" if circuit.on_tie == "keep" else circuit.on_tie,
    )


def _keeping(unit: Unit, state: int) -> Unit:
    """The unit with a wire from its own state, too light to decide anything but a tie."""
    weight = Fraction(1, 2 * common_denominator([*unit.weights, unit.bias]))
    sources, weights = (*unit.sources, state), (*unit.weights, weight)
    return replace(unit, sources=sources, weights=weights, keeps=False)
