"""Any circuit from the one NAND unit: weights −2 and −2, and bias 3."""

from collections.abc import Sequence
from dataclasses import replace

from perceptron_net.circuit.gates import gate_weights
from perceptron_net.circuit.model import HIGH, LOW, Circuit, Unit
from perceptron_net.logic.cells import AND, FALSE, TRUE, XOR, Cells
from perceptron_net.synthesis.conversion import with_ports_of


def from_nands(cells: Cells, outputs: Sequence[int], like: Circuit) -> Circuit:
    """The outputs behind the ports of `like`. An inverter is a NAND with two parallel wires.

    The unit is defined on 0 and 1, so the result has those signals even if `like` has ±1.
    """
    made: dict[tuple[int, int], int] = {}
    held = {FALSE: LOW, TRUE: HIGH} | {2 * node: node + 1 for node in range(1, cells.first)}

    def nand(a: int, b: int) -> int:
        return made.setdefault((min(a, b), max(a, b)), like.first_unit + len(made))

    def signal(literal: int) -> int:
        if literal not in held:
            held[literal] = nand(held[literal ^ 1], held[literal ^ 1])
        return held[literal]

    for node in cells.cone(outputs):
        kind, a, b, c = cells.cells[node - cells.first]
        if kind == AND:
            held[2 * node + 1] = nand(signal(a), signal(b))
        elif kind == XOR:  # Either form of each input will do.
            a, b = (literal if literal in held else literal ^ 1 for literal in (a, b))
            shared = nand(held[a], held[b])
            held[2 * node + ((a ^ b) & 1)] = nand(nand(held[a], shared), nand(held[b], shared))
        else:
            either = nand(signal(a ^ 1), signal(b ^ 1))
            held[2 * node] = nand(nand(signal(a), signal(b)), nand(signal(c), either))
    results = [signal(literal) for literal in outputs]
    units = [Unit("", pair, *gate_weights("nand", 2)) for pair in made]
    if like.bipolar:
        encoding = like.encoding and {**like.encoding, "signals": "bipolar"}
        like = replace(like, bipolar=False, expect=(), encoding=encoding)
    return with_ports_of(like, units, results)
