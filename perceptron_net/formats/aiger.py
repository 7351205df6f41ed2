"""Reading AIGER, binary and ASCII."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath

from perceptron_net import limits
from perceptron_net.circuit.builder import with_buses
from perceptron_net.circuit.gates import gate_weights, tie_free
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, Unit
from perceptron_net.circuit.names import claim_name
from perceptron_net.circuit.wiring import sorted_units
from perceptron_net.errors import FormatError, Location, plural, quoted
from perceptron_net.files import decode
from perceptron_net.formats.netlist import latch_error

_SYMBOL = re.compile(r"([io])(\d{1,9}) (.+)")


@dataclass
class _Graph:
    """The literals as the file gives them. Line numbers are known only in an ASCII file."""

    path: str
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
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

    def literals(self, count: int, largest: int, what: str) -> list[int]:
        words = self.next(what).split()
        if len(words) != count or not all(word.isdigit() and len(word) < 20 for word in words):
            raise self.error(
                f"{what} needs {plural(count, 'number')}. Are the header's counts right?"
            )
        if max(found := list(map(int, words))) > largest:
            raise self.error(f"{what} names literal {max(found)}, past the header's {largest}.")
        return found

    def error(self, message: str) -> FormatError:
        return FormatError(message, Location(self.path, self.number))


def read(data: bytes, path: str) -> Circuit:
    binary = data.startswith(b"aig ")
    lines = _Lines(data if binary else decode(data, path).encode(), path)
    variables, inputs, outputs, gates = _header(lines, binary)
    graph, largest = _Graph(path), 2 * variables + 1
    if binary:
        graph.inputs = list(range(2, 2 * inputs + 2, 2))
    else:
        graph.inputs = [lines.literals(1, largest, f"input {n}")[0] for n in range(inputs)]
    graph.outputs = [lines.literals(1, largest, f"output {n}")[0] for n in range(outputs)]
    if binary:
        graph.gates = _binary_gates(lines, inputs, gates)
    else:
        graph.first_gate_line = lines.number + 1
        for number in range(gates):
            own, left, right = lines.literals(3, largest, f"gate {number}")
            graph.gates.append((own, left, right))
    return _circuit(graph, *_port_names(lines, graph, binary))


def _header(lines: _Lines, binary: bool) -> tuple[int, int, int, int]:
    match = re.fullmatch(rb"a[ai]g((?:\s+\d{1,30}){5,9})", lines.next("its header"))
    if match is None or match[0].startswith(b"aig") != binary:
        raise lines.error("an AIGER file starts with `aig` or `aag` and five counts: M I L O A.")
    variables, inputs, latches, outputs, gates, *properties = map(int, match[1].split())
    if latches:
        raise latch_error(f"the netlist has latches ({latches:,})", Location(lines.path, 1))
    if any(properties):
        raise lines.error("the netlist has properties or constraints. Make them plain outputs.")
    at = Location(lines.path, 1)
    limits.require(gates, limits.UNITS, "gates", at)
    limits.require(max(inputs, outputs), limits.PORT_BITS, "inputs or outputs", at)
    if variables < inputs + gates or (binary and variables != inputs + gates):
        raise lines.error(f"the header's M is {variables}, but I + L + A is {inputs + gates}.")
    if not outputs:
        raise lines.error("the netlist has no outputs.")
    return variables, inputs, outputs, gates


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


def _port_names(lines: _Lines, graph: _Graph, binary: bool) -> tuple[list[str], list[str]]:
    counts = {"i": len(graph.inputs), "o": len(graph.outputs)}
    given: dict[tuple[str, int], str] = {}
    symbols = re.split(rb"(?m)^c", lines.data[lines.offset :], maxsplit=1)[0]  # Then come comments.
    for number, line in enumerate(decode(symbols, lines.path).split("\n"), lines.number + 1):
        match = _SYMBOL.fullmatch(line.strip())
        if match and (key := (match[1], int(match[2]))) not in given and key[1] < counts[key[0]]:
            given[key] = match[3]
        elif line.strip():
            message = f"{quoted(line)} names no new input or output. Are the header's counts right?"
            raise FormatError(message, Location(lines.path, None if binary else number))

    taken = set(given.values())
    inputs, outputs = (
        [given.get((side, n)) or claim_name(f"{side}{n}", taken) for n in range(count)]
        for side, count in counts.items()
    )
    driver = dict(zip(inputs, graph.inputs, strict=True))
    clashes = [name for side in (inputs, outputs) for name, n in Counter(side).items() if n > 1]
    clashes += [n for n, s in zip(outputs, graph.outputs, strict=True) if driver.get(n, s) != s]
    if clashes:
        message = f"two ports are called {quoted(clashes[0])}. Rename one in the symbol table."
        raise FormatError(message, Location(lines.path))
    return inputs, outputs


@cache
def _and_weights(left: bool, right: bool, result: bool) -> tuple[tuple[int, ...], int]:
    """The unit whose output is `result` just when its two inputs are `left` and `right`."""
    a, b = (1 if left else -1), (1 if right else -1)
    if result:
        return tie_free((a, b), left + right, bipolar=False)
    return tie_free((-a, -b), 1 - left - right, bipolar=False)


def _circuit(graph: _Graph, input_names: Sequence[str], output_names: Sequence[str]) -> Circuit:
    # A gate that reaches the outputs only inverted becomes a NAND, which saves an inverter.
    shown = set(graph.outputs)
    held = [own ^ 1 if own ^ 1 in shown and own not in shown else own for own, _, _ in graph.gates]
    first = FIRST_INPUT + len(graph.inputs)
    signal_of = {0: 0, 1: 1}  # By the literal that the signal holds.
    defined = [*graph.inputs, *(own for own, _, _ in graph.gates)]
    for signal, (own, literal) in enumerate(zip(defined, [*graph.inputs, *held], strict=True), 2):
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

    taken = {*input_names, *output_names}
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

    for number, literal in enumerate(graph.outputs):
        if literal not in signal_of:
            line = 2 + number + (len(graph.inputs) if graph.first_gate_line else 0)
            inverted = source(literal, Location(graph.path, line))
            signal_of[literal] = first + len(units)
            units.append(Unit(port_of[literal], (inverted,), *gate_weights("not", 1), gate="not"))
    return with_buses(
        Circuit(
            PurePath(graph.path).stem,
            tuple(Port(name, (signal,)) for signal, name in enumerate(input_names, FIRST_INPUT)),
            tuple(
                Port(n, (signal_of[s],)) for n, s in zip(output_names, graph.outputs, strict=True)
            ),
            tuple(units),
            location=Location(graph.path),
        )
    )
