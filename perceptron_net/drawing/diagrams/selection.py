"""Which piece of a circuit a diagram shows: all of it, or the cone of some signals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.scope import Scope
from perceptron_net.circuit.state import written_signals, written_units
from perceptron_net.circuit.wiring import cone
from perceptron_net.errors import OptionError


@dataclass(frozen=True)
class Extract:
    """The signals of the units and delays to draw, of what else they read, and of the outputs.

    Under `update`, a unit stands for its own state as well.
    """

    units: Sequence[int]
    delays: Sequence[int]
    sources: Sequence[int]
    outputs: Sequence[tuple[str, int]]


def select(circuit: Circuit, names: Sequence[str], depth: int | None) -> Extract:
    """The named signals (by default the outputs) and what feeds them, `depth` units deep."""
    if depth is not None and depth < 1:
        raise OptionError(f"the depth is a number of units, 1 or more, not {depth}.")
    first, first_state, written = circuit.first_unit, circuit.first_state, written_signals(circuit)
    if circuit.update:
        rewired = tuple(replace(delay, source=written[delay.source]) for delay in circuit.delays)
        circuit = replace(circuit, units=tuple(written_units(circuit)), delays=rewired)
    outputs = list(zip(circuit.output_names, circuit.output_signals, strict=True))
    if names:
        outputs = _named(circuit, names)
    outputs = [(name, written[signal]) for name, signal in outputs]
    if names or depth:
        found = cone(circuit, (s for _, s in outputs), None if depth is None else depth - 1)
        units: Sequence[int] = sorted(signal for signal in found if signal >= first)
        delays = sorted(signal for signal in found if first_state <= signal < first)
        read = set()
    else:
        units = range(first, len(circuit.names))
        delays = [signal for signal in range(first_state, first) if written[signal] == signal]
        read = set(range(FIRST_INPUT, first_state))  # An unused input is still a port.
    read.update(signal for _, signal in outputs)
    read.update(circuit.next_signals[signal - first_state] for signal in delays)
    for signal in units:
        read.update(circuit.units[signal - first].sources)
    # Constants go after the inputs, which then start at the top.
    sources = sorted(
        read.difference(units, delays), key=lambda signal: (signal < FIRST_INPUT, signal)
    )
    return Extract(units, delays, sources, outputs)


def _named(circuit: Circuit, names: Sequence[str]) -> list[tuple[str, int]]:
    """A label and a signal for each bit of the names, which may be buses, slices or parts."""
    bits = {name: s for s, name in enumerate(circuit.names) if s >= FIRST_INPUT}
    buses: defaultdict[str, list[int]] = defaultdict(list)
    for name, signal in bits.items():
        if name.endswith("]"):
            buses[name.rpartition("[")[0]].append(signal)
    scope = Scope(plain_names=False)
    scope.signals.update((name, tuple(signals)) for name, signals in buses.items())
    for instance in circuit.instances:
        part = instance.circuit
        scope.signals[instance.name] = tuple(instance.signals[s] for s in part.output_signals)
        for port in part.outputs:
            signals = tuple(instance.signals[s] for s in port.signals)
            scope.signals[f"{instance.name}.{port.name}"] = signals
    outputs = dict(zip(circuit.output_names, circuit.output_signals, strict=True))
    scope.signals.update((name, (signal,)) for name, signal in (bits | outputs).items())
    scope.signals.update((port.name, port.signals) for port in circuit.outputs)

    labels = {signal: name for name, signal in outputs.items()}
    named: dict[tuple[str, int], None] = {}
    for name in names:
        signals = scope.resolve(name, "the cone", circuit.location)
        for signal in signals:
            label = name if len(signals) == 1 else labels.get(signal, circuit.names[signal])
            named[label, signal] = None
    return list(named)
