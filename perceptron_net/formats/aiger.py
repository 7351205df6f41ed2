"""Reading AIGER, binary and ASCII."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from perceptron_net import limits
from perceptron_net.circuit.builder import with_buses
from perceptron_net.circuit.gates import gate_weights, tie_free
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Delay, Port, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.wiring import sorted_units
from perceptron_net.errors import FormatError, Location, plural, quoted
from perceptron_net.files import decode
from perceptron_net.formats.latches import start_notes

_SYMBOL = re.compile(r"([ilob])(\d{1,9}) (.+)")
# What the header's last three numbers count, which a circuit cannot hold.
_REFUSED = {
    "constraints": "Fold them into the outputs first (ABC's `fold` does).",
    "justice properties (liveness)": "Only bad states are read, as outputs.",
    "fairness constraints (liveness)": "Only bad states are read, as outputs.",
}


class _Header(NamedTuple):
    variables: int
    inputs: int
    latches: int
    outputs: int
    gates: int
    bad_states: int = 0


class _Latch(NamedTuple):
    own: int
    next: int
    start: int | None
    at: Location


@dataclass
class _Graph:
    """The literals as the file gives them. Line numbers are known only in an ASCII file."""

    path: str
    inputs: list[int] = field(default_factory=list)
    latches: list[_Latch] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    first_output_line: int = 0
    gates: list[tuple[int, int, int]] = field(default_factory=list)
    first_gate_line: int | None = None

    def gate_location(self, position: int) -> Location:
        line = self.first_gate_line
        return Location(self.path, None if line is None else line + position)


class _Lines:
    def __init__(self, data: bytes, path: str) -> None:
        self.data, self.path = data, path
        self.offset = self.number = 0

    def next(self, what: str) -> bytes:
        self.number += 1
        if self.offset >= len(self.data):
            raise self.error(
                f"the file ends before {what}. It is truncated, or its header is wrong."
            )
        end = self.data.find(b"\n", self.offset)
        start, self.offset = self.offset, len(self.data) if end < 0 else end + 1
        return self.data[start : self.offset].strip()

    def literals(self, count: int, largest: int, what: str, optional: int = 0) -> list[int]:
        words = self.next(what).split()
        fits = count <= len(words) <= count + optional
        if not fits or not all(word.isdigit() and len(word) < 20 for word in words):
            raise self.error(
                f"{what} needs {plural(count, 'number')}. Are the header's counts right?"
            )
        if max(found := list(map(int, words))) > largest:
            raise self.error(f"{what} names literal {max(found)}, past the header's {largest}.")
        return found

    def error(self, message: str) -> FormatError:
        return FormatError(message, Location(self.path, self.number))


def read(data: bytes, path: str) -> Specification:
    binary = data.startswith(b"aig ")
    lines = _Lines(data if binary else decode(data, path).encode(), path)
    variables, inputs, latches, outputs, gates, bad_states = _header(lines, binary)
    graph, largest = _Graph(path), 2 * variables + 1
    if binary:
        graph.inputs = list(range(2, 2 * inputs + 2, 2))
    else:
        graph.inputs = [lines.literals(1, largest, f"input {n}")[0] for n in range(inputs)]
    for number in range(latches):
        implied = [2 * (inputs + number + 1)] if binary else []
        graph.latches.append(_latch(lines, implied, largest, f"latch {number}"))
    graph.first_output_line = lines.number + 1
    graph.outputs = [
        lines.literals(1, largest, f"output {n}")[0] for n in range(outputs + bad_states)
    ]
    if binary:
        graph.gates = _binary_gates(lines, inputs + latches, gates)
    else:
        graph.first_gate_line = lines.number + 1
        for number in range(gates):
            own, left, right = lines.literals(3, largest, f"gate {number}")
            graph.gates.append((own, left, right))
    counts = {"i": inputs, "o": outputs, "b": bad_states, "l": latches}
    circuit = _circuit(graph, *_names(lines, graph, counts, binary))
    return Specification(circuit, notes=start_notes(circuit, path))


def _header(lines: _Lines, binary: bool) -> _Header:
    match = re.fullmatch(rb"a[ai]g((?:\s+\d{1,30}){5,9})", lines.next("its header"))
    if match is None or match[0].startswith(b"aig") != binary:
        raise lines.error("an AIGER file starts with `aig` or `aag` and five counts: M I L O A.")
    counts, known = list(map(int, match[1].split())), len(_Header._fields)
    for count, (what, fix) in zip(counts[known:], _REFUSED.items(), strict=False):
        if count:
            raise lines.error(f"the netlist has {what}, which a circuit cannot hold. {fix}")
    header = _Header(*counts[:known])
    outputs, defined = header.outputs + header.bad_states, header.inputs + header.latches
    defined += header.gates
    at = Location(lines.path, 1)
    limits.require(header.gates, limits.UNITS, "gates", at)
    limits.require(max(header.inputs, outputs), limits.PORT_BITS, "inputs or outputs", at)
    limits.require(header.latches, limits.PORT_BITS, "latches", at)
    if header.variables < defined or (binary and header.variables != defined):
        raise lines.error(f"the header's M is {header.variables}, but I + L + A is {defined}.")
    if not outputs:
        raise lines.error("the netlist has no outputs.")
    return header


def _latch(lines: _Lines, implied: list[int], largest: int, what: str) -> _Latch:
    """A binary file leaves out the latch's own literal, which is then `implied`."""
    own, source, *given = implied + lines.literals(2 - len(implied), largest, what, optional=1)
    start = given[0] if given else 0
    if start not in (0, 1, own):
        raise lines.error(f"{what} starts at {start}. Give 0, 1, or its own {own} for unknown.")
    return _Latch(own, source, None if start == own else start, Location(lines.path, lines.number))


def _binary_gates(lines: _Lines, inputs: int, count: int) -> list[tuple[int, int, int]]:
    """Each gate is two differences, in seven-bit groups with the lowest first."""
    data, offset, gates = lines.data, lines.offset, []
    for number in range(count):
        literals = [2 * (inputs + number + 1)]
        for _ in range(2):
            delta = shift = 0
            while offset < len(data) and data[offset] & 0x80 and shift < 35:
                delta |= (data[offset] & 0x7F) << shift
                offset, shift = offset + 1, shift + 7
            if offset >= len(data):
                message = f"the file ends at gate {number:,} of {count:,}. It is truncated."
                raise FormatError(message, Location(lines.path))
            literals.append(literals[-1] - (delta | data[offset] << shift))
            offset += 1
        own, left, right = literals
        if right < 0 or left == own:
            message = (
                f"gate {number:,}, at byte {offset:,}, reads no earlier signal. It is damaged."
            )
            raise FormatError(message, Location(lines.path))
        gates.append((own, left, right))
    lines.offset = offset
    return gates


def _names(
    lines: _Lines, graph: _Graph, counts: dict[str, int], binary: bool
) -> tuple[list[str], list[str], list[str]]:
    """The names of the inputs, the latches and the outputs."""
    given: dict[tuple[str, int], str] = {}
    symbols = re.split(rb"(?m)^c", lines.data[lines.offset :], maxsplit=1)[0]  # Then come comments.
    for number, line in enumerate(decode(symbols, lines.path).split("\n"), lines.number + 1):
        match = _SYMBOL.fullmatch(line.strip())
        if match and (key := (match[1], int(match[2]))) not in given and key[1] < counts[key[0]]:
            given[key] = match[3]
        elif line.strip():
            message = f"{quoted(line)} names no new port or latch. Are the header's counts right?"
            raise FormatError(message, Location(lines.path, None if binary else number))

    taken = set(given.values())
    inputs, outputs, bad_states, latches = (
        [given.get((side, n)) or claim_name(f"{side}{n}", taken) for n in range(count)]
        for side, count in counts.items()
    )
    outputs += bad_states
    driver = dict(zip(inputs, graph.inputs, strict=True))
    clashes = [name for side in (inputs, outputs) for name, n in Counter(side).items() if n > 1]
    clashes += [n for n, s in zip(outputs, graph.outputs, strict=True) if driver.get(n, s) != s]
    if clashes:
        message = f"two ports are called {quoted(clashes[0])}. Rename one in the symbol table."
        raise FormatError(message, Location(lines.path))
    # A latch gives way to a port or a latch that has its name, unless that is the latch itself.
    driver.update(zip(outputs, graph.outputs, strict=True))
    for number, (name, latch) in enumerate(zip(latches, graph.latches, strict=True)):
        if driver.setdefault(name, latch.own) != latch.own:
            latches[number] = claim_name(f"l{number}", taken)
    return inputs, latches, outputs


@cache
def _and_weights(left: bool, right: bool, result: bool) -> tuple[tuple[int, ...], int]:
    """The unit whose output is `result` just when its two inputs are `left` and `right`."""
    a, b = (1 if left else -1), (1 if right else -1)
    if result:
        return tie_free((a, b), left + right, bipolar=False)
    return tie_free((-a, -b), 1 - left - right, bipolar=False)


def _circuit(
    graph: _Graph, input_names: list[str], latch_names: list[str], output_names: list[str]
) -> Circuit:
    # A gate that reaches the outputs only inverted becomes a NAND, which saves an inverter.
    shown = {*graph.outputs, *(latch.next for latch in graph.latches)}
    held = [own ^ 1 if own ^ 1 in shown and own not in shown else own for own, _, _ in graph.gates]
    given = [*graph.inputs, *(latch.own for latch in graph.latches)]
    first = FIRST_INPUT + len(given)
    signal_of = {0: 0, 1: 1}  # By the literal that the signal holds.
    defined = [*given, *(own for own, _, _ in graph.gates)]
    for signal, (own, literal) in enumerate(zip(defined, [*given, *held], strict=True), 2):
        if own & 1 or own in signal_of or own ^ 1 in signal_of:
            at = (
                graph.gate_location(signal - first)
                if signal >= first
                else Location(graph.path, signal)
            )
            raise FormatError(f"literal {own} is odd, constant or defined twice.", at)
        signal_of[literal] = signal

    def source(literal: int, at: Location) -> int:
        if (signal := signal_of.get(literal, signal_of.get(literal ^ 1))) is None:
            raise FormatError(f"literal {literal} is used, but no input or gate defines it.", at)
        return signal

    taken = {*input_names, *latch_names, *output_names}
    taken.update(name.partition("[")[0] for name in list(taken))
    port_of = dict(zip(reversed(graph.outputs), reversed(output_names), strict=True))
    units = []
    for position, ((own, left, right), literal) in enumerate(zip(graph.gates, held, strict=True)):
        at = graph.gate_location(position)
        shape = _and_weights(left in signal_of, right in signal_of, literal == own)
        name = port_of.get(literal) or claim_name(f"n{own >> 1}", taken)
        sources = (source(left, at), source(right, at))
        units.append(Unit(name, sources, *shape, location=at))

    units, moved = sorted_units(units, first)
    signal_of = {literal: moved[signal] for literal, signal in signal_of.items()}

    lines = enumerate(graph.outputs, graph.first_output_line)
    roots = [(literal, Location(graph.path, line)) for line, literal in lines]
    for literal, at in roots + [(latch.next, latch.at) for latch in graph.latches]:
        if literal not in signal_of:
            inverted = source(literal, at)
            signal_of[literal] = first + len(units)
            name = port_of.get(literal) or claim_name(f"n{literal >> 1}_not", taken)
            units.append(Unit(name, (inverted,), *gate_weights("not", 1), gate="not"))
    return with_buses(
        Circuit(
            PurePath(graph.path).stem,
            tuple(Port(name, (signal,)) for signal, name in enumerate(input_names, FIRST_INPUT)),
            tuple(
                Port(n, (signal_of[s],)) for n, s in zip(output_names, graph.outputs, strict=True)
            ),
            tuple(units),
            location=Location(graph.path),
            delays=tuple(
                Delay(name, signal_of[latch.next], latch.start, location=latch.at)
                for name, latch in zip(latch_names, graph.latches, strict=True)
            ),
        )
    )
