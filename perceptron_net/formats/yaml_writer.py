"""Writing the circuit file. Every part is copied in, so the file stands alone."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from perceptron_net.circuit.expectations import ANY_VALUE
from perceptron_net.circuit.gates import ONE_UNIT, gate_weights
from perceptron_net.circuit.model import (
    FIRST_INPUT,
    HIGH,
    Circuit,
    ExpectedSequence,
    Instance,
    Port,
    Unit,
)
from perceptron_net.circuit.names import unused_name
from perceptron_net.circuit.state import start_value, state_ports, written_signals
from perceptron_net.circuit.ties import can_tie
from perceptron_net.circuit.transforms import constants_as_units
from perceptron_net.formats.yaml_migration import STATELESS_VERSION, VERSION
from perceptron_net.numeric.exact import format_for_saving

_PLAIN = re.compile(r"[^\W\d][\w.]*")
# We read these as names, but other YAML tools would not.
_SPECIAL = frozenset(("true", "false", "yes", "no", "on", "off", "null"))
_LONGEST_BARE_KEY = 200  # YAML wants a `?` before a key of over 1,024 bytes.


def write(circuit: Circuit) -> str:
    """The text of a file that loads as the same circuit."""
    parts: dict[Circuit, str] = {}
    lines = [
        f"version: {VERSION if circuit.clocked else STATELESS_VERSION}",
        *_circuit_lines(circuit, parts),
    ]
    written = 0
    while written < len(parts):  # Writing a part may bring in more.
        part, name = list(parts.items())[written]
        lines += [] if written else ["parts:"]
        lines.append(f"  {_block_key(name, '  ')}")
        lines += ["    " + line.replace("\n", "\n    ") for line in _circuit_lines(part, parts)]
        written += 1
    return "\n".join(lines) + "\n"


def _circuit_lines(circuit: Circuit, parts: dict[Circuit, str]) -> Iterator[str]:
    if _hides_a_constant(circuit):
        circuit = constants_as_units(circuit)
    references = _references(circuit)
    yield f"name: {_text(circuit.name)}"
    if circuit.description:
        yield f"description: {_quoted(circuit.description)}"
    if circuit.bipolar:
        yield "signals: bipolar"
    if circuit.on_tie:
        yield f"on_tie: {circuit.on_tie}"
    if circuit.update:
        yield f"update: {circuit.update}"

    if all(port.width == 1 and not port.real for port in circuit.inputs):
        yield f"inputs: {_list(_text(port.name) for port in circuit.inputs)}"
    else:
        kinds = ((p.name, "real" if p.real else str(p.width)) for p in circuit.inputs)
        yield f"inputs: {_mapping(kinds)}"
    buses = {port.signals: _text(port.name) for port in circuit.inputs + _own_delays(circuit)}

    def bits(signals: Sequence[int]) -> str:
        if len(signals) == 1:
            return references[signals[0]]
        return buses.get(tuple(signals)) or _list(references[signal] for signal in signals)

    def output(port: Port) -> tuple[str, str]:
        # Beside a unit of the same name, the reader would take a bare 1 for a mistaken width.
        return port.name, "[1]" if port.signals == (HIGH,) else bits(port.signals)

    if all(bits(port.signals) == _text(port.name) for port in circuit.outputs):
        yield f"outputs: {_list(_text(port.name) for port in circuit.outputs)}"
    else:
        yield f"outputs: {_mapping(map(output, circuit.outputs))}"

    if ranges := {p.name: _quoted(p.bounds) for p in circuit.inputs + circuit.outputs if p.indices}:
        yield f"ranges: {_mapping(ranges.items())}"
    if circuit.encoding:
        yield "encoding:"
        yield from (f"  {_text(key)}: {_data(value)}" for key, value in circuit.encoding.items())

    yield from _state_lines(circuit, bits)

    def part_line(instance: Instance) -> str:
        part = instance.circuit
        if part not in parts:
            parts[part] = unused_name(part.name or "part", set(parts.values()))
        wired = ((p.name, bits([instance.signals[s] for s in p.signals])) for p in part.inputs)
        return f"{{use: {_text(parts[part])}, inputs: {_mapping(wired)}}}"

    yield "units:" if circuit.units or circuit.instances else "units: {}"
    owners = {signal: instance for instance in circuit.instances for signal in instance.units}
    waiting = {instance.name: instance for instance in circuit.instances}
    for signal, unit in enumerate(circuit.units, circuit.first_unit):
        if signal not in owners:
            yield f"  {_block_key(unit.name, '  ')} {_unit(unit, circuit, references)}"
        elif instance := waiting.pop(owners[signal].name, None):
            yield f"  {_block_key(instance.name, '  ')} {part_line(instance)}"
    for instance in waiting.values():  # Parts that are only wires.
        yield f"  {_block_key(instance.name, '  ')} {part_line(instance)}"

    if circuit.expect or circuit.sequences:
        yield "expect:"
    for row in circuit.expect:
        values = {**row.inputs, **row.outputs}
        yield f"  - {_mapping((name, format_for_saving(value)) for name, value in values.items())}"
    for sequence in circuit.sequences:
        yield f"  - {_sequence(sequence)}"


def _own_delays(circuit: Circuit) -> tuple[Port, ...]:
    """The bits and registers that stand under `delays`: not those of parts, or of `update`."""
    in_parts = {signal for instance in circuit.instances for signal in instance.state}
    delays = enumerate(circuit.delays, circuit.first_state)
    own = {signal for signal, delay in delays if not delay.of_unit and signal not in in_parts}
    ports = []
    for port in state_ports(circuit):
        if own.issuperset(port.signals):
            ports.append(port)
        else:
            ports += [Port(circuit.names[s], (s,)) for s in port.signals if s in own]
    return tuple(ports)


def _state_lines(circuit: Circuit, bits: Callable[[Sequence[int]], str]) -> Iterator[str]:
    if ports := _own_delays(circuit):
        yield "delays:"
    for port in ports:
        sources = [circuit.next_signals[signal - circuit.first_state] for signal in port.signals]
        written = bits(sources)
        if port.width > 1 and not written.startswith("[") and min(sources) >= circuit.first_state:
            # A ring of registers given only by name would not say how wide it is.
            written = _list(bits([source]) for source in sources)
        yield f"  {_block_key(port.name, '  ')} {written}"
    unsaid = {
        signal: delay.start
        for instance in circuit.instances
        for signal, delay in zip(instance.state, instance.circuit.delays, strict=True)
    }
    start = [
        (delay.name, str(start_value(circuit, delay.start)))
        for signal, delay in enumerate(circuit.delays, circuit.first_state)
        if delay.start != unsaid.get(signal, 0)
    ]
    if start:
        yield f"start: {_mapping(start)}"


def _sequence(sequence: ExpectedSequence) -> str:
    rows = [{**step.inputs, **step.outputs} for step in sequence.steps]
    entries = [
        (name, _list(format_for_saving(r[name]) if name in r else _quoted(ANY_VALUE) for r in rows))
        for name in dict.fromkeys(name for row in rows for name in row)
    ]
    start = _mapping((name, str(value)) for name, value in sequence.start.items())
    return _mapping([("start", start), *entries] if sequence.start else entries)


def _hides_a_constant(circuit: Circuit) -> bool:
    """Whether the circuit uses the constant 0 or 1 and also has something of that name."""
    declared = {*circuit.names[FIRST_INPUT:], *(port.name for port in circuit.inputs)}
    declared.update(instance.name for instance in circuit.instances)
    declared.update(port.name for port in state_ports(circuit))
    hidden = {signal for signal in range(FIRST_INPUT) if str(signal) in declared}
    readers = [
        circuit.output_signals,
        circuit.next_signals,
        *(instance.inputs for instance in circuit.instances),
    ]
    return bool(hidden) and any(
        not hidden.isdisjoint(signals)
        for signals in (*readers, *(u.sources for u in circuit.units))
    )


def _references(circuit: Circuit) -> list[str]:
    """How each signal is written. A part's unit is known by the output that it drives."""
    references = ["0", "1", *map(_text, circuit.names[FIRST_INPUT:])]
    for instance in circuit.instances:
        part = instance.circuit
        for name, inner in zip(part.output_names, part.output_signals, strict=True):
            if inner >= part.first_state:
                references[instance.signals[inner]] = _text(f"{instance.name}.{name}")
    return [references[signal] for signal in written_signals(circuit)]


def _unit(unit: Unit, circuit: Circuit, references: Sequence[str]) -> str:
    sources = [references[source] for source in unit.sources]
    usual_tie = unit.tie_high == circuit.tie_high
    if unit.gate in ONE_UNIT and usual_tie:
        shape = gate_weights(unit.gate, len(sources), circuit.bipolar)
        if shape == (unit.weights, unit.bias):
            return f"{{gate: {unit.gate}, inputs: {_list(sources)}}}"
    weights = map(format_for_saving, unit.weights)
    if len(set(sources)) == len(sources):
        pairs = ", ".join(f"{_flow_key(s)} {w}" for s, w in zip(sources, weights, strict=True))
        text = f"weights: {{{pairs}}}"
    else:
        text = f"inputs: {_list(sources)}, weights: {_list(weights)}"
    if unit.as_threshold:
        text += f", threshold: {format_for_saving(-unit.bias)}"
    else:
        text += f", bias: {format_for_saving(unit.bias)}"
    on_bits = circuit.reals.isdisjoint(unit.sources)
    usual_tie &= unit.keeps == (circuit.on_tie == "keep")
    if not usual_tie or (unit.as_threshold and not circuit.on_tie and on_bits and can_tie(unit)):
        text += f", on_tie: {unit.on_tie}"
    return f"{{{text}}}"


def _data(value: Any) -> str:
    if isinstance(value, dict):
        return _mapping((key, _data(item)) for key, item in value.items())
    if isinstance(value, list):
        return _list(map(_data, value))
    if isinstance(value, bool):
        return str(value).lower()
    return _text(value) if isinstance(value, str) else format_for_saving(value)


def _text(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.lower() not in _SPECIAL else _quoted(text)


def _quoted(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    if not text.isprintable():
        text = "".join(s if s.isprintable() else s.encode("unicode_escape").decode() for s in text)
    return f'"{text}"'


def _flow_key(written: str) -> str:
    return f"{written}:" if len(written) <= _LONGEST_BARE_KEY else f"? {written} :"


def _block_key(name: str, indent: str) -> str:
    written = _text(name)
    return f"{written}:" if len(written) <= _LONGEST_BARE_KEY else f"? {written}\n{indent}:"


def _list(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _mapping(pairs: Iterable[tuple[str, str]]) -> str:
    return f"{{{', '.join(f'{_flow_key(_text(key))} {value}' for key, value in pairs)}}}"
