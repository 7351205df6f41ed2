"""Writing AIGER, binary and ASCII."""

from collections.abc import Iterator

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.stepping import step_of
from perceptron_net.formats.netlist import file_text, names_for, spelling
from perceptron_net.logic.cells import AND, XOR, Cells
from perceptron_net.logic.lowering import lower

_SPELL = spelling()


def write(circuit: Circuit) -> bytes:
    gates, roots = _and_gates(step_of(circuit))
    data = bytearray(file_text(_head("aig", circuit, len(gates), roots)).encode())
    for own, left, right in gates:
        for delta in (own - left, left - right):  # In seven-bit groups, the lowest first.
            while delta >> 7:
                data.append(delta & 0x7F | 0x80)
                delta >>= 7
            data.append(delta)
    return bytes(data) + file_text(_symbols(circuit)).encode()


def write_ascii(circuit: Circuit) -> str:
    gates, roots = _and_gates(step_of(circuit))
    rows = (f"{own} {left} {right}" for own, left, right in gates)
    return file_text([*_head("aag", circuit, len(gates), roots), *rows, *_symbols(circuit)])


def _head(kind: str, circuit: Circuit, gates: int, roots: list[int]) -> Iterator[str]:
    """The lines before the gates. `roots` are the literals of the outputs and the next state."""
    inputs, latches, outputs = map(len, (circuit.input_names, circuit.delays, circuit.output_names))
    yield f"{kind} {inputs + latches + gates} {inputs} {latches} {outputs} {gates}"
    if kind == "aag":
        yield from map(str, range(2, 2 * inputs + 2, 2))
    for number, (delay, source) in enumerate(zip(circuit.delays, roots[outputs:], strict=True)):
        own = 2 * (inputs + number + 1)
        start = {0: "", 1: " 1", None: f" {own}"}[delay.start]
        yield f"{own} {source}{start}" if kind == "aag" else f"{source}{start}"
    yield from map(str, roots[:outputs])


def _symbols(circuit: Circuit) -> list[str]:
    names = names_for(circuit, _SPELL)
    state = names.signals[circuit.first_state : circuit.first_unit]
    sides = (("i", names.inputs), ("l", state), ("o", names.outputs))
    return [f"{side}{n} {name}" for side, ports in sides for n, name in enumerate(ports)]


def _and_gates(circuit: Circuit) -> tuple[list[tuple[int, int, int]], list[int]]:
    """Each gate's literal with its larger and smaller input, and each output's literal."""
    lowered = lower(circuit)
    cells, graph = lowered.cells, Cells(lowered.cells.inputs)
    made = list(range(0, 2 * cells.nodes, 2))
    for node in cells.cone(lowered.outputs):
        kind, *literals = cells.cells[node - cells.first]
        a, b, c = (made[literal >> 1] ^ literal & 1 for literal in literals)
        both = graph.and_(a, b)
        if kind == AND:
            made[node] = both
        elif kind == XOR:
            made[node] = graph.and_(graph.or_(a, b), both ^ 1)
        else:
            made[node] = graph.or_(both, graph.and_(graph.or_(a, b), c))
    gates = [(2 * node, b, a) for node, (_, a, b, _) in enumerate(graph.cells, graph.first)]
    return gates, [made[literal >> 1] ^ literal & 1 for literal in lowered.outputs]
