"""Writing AIGER, binary and ASCII."""

from perceptron_net.circuit.model import Circuit
from perceptron_net.formats.netlist import file_text, names_for, spelling
from perceptron_net.logic.cells import AND, XOR, Cells
from perceptron_net.logic.lowering import lower

_SPELL = spelling()


def write(circuit: Circuit) -> bytes:
    gates, outputs = _and_gates(circuit)
    data = bytearray(file_text([_header("aig", circuit, len(gates)), *map(str, outputs)]).encode())
    for own, left, right in gates:
        for delta in (own - left, left - right):  # In seven-bit groups, the lowest first.
            while delta >> 7:
                data.append(delta & 0x7F | 0x80)
                delta >>= 7
            data.append(delta)
    return bytes(data) + file_text(_symbols(circuit)).encode()


def write_ascii(circuit: Circuit) -> str:
    gates, outputs = _and_gates(circuit)
    ports = map(str, (*range(2, 2 * len(circuit.input_names) + 2, 2), *outputs))
    rows = (f"{own} {left} {right}" for own, left, right in gates)
    return file_text([_header("aag", circuit, len(gates)), *ports, *rows, *_symbols(circuit)])


def _header(kind: str, circuit: Circuit, gates: int) -> str:
    inputs = len(circuit.input_names)
    return f"{kind} {inputs + gates} {inputs} 0 {len(circuit.output_names)} {gates}"


def _symbols(circuit: Circuit) -> list[str]:
    names = names_for(circuit, _SPELL)
    sides = (("i", names.inputs), ("o", names.outputs))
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
