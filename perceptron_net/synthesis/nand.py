"""Any circuit from the one NAND unit: weights −2 and −2, and bias 3."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from perceptron_net.circuit.gates import gate_weights
from perceptron_net.circuit.model import HIGH, LOW, Circuit, Unit
from perceptron_net.logic.cells import AND, FALSE, TRUE, XOR, Cells
from perceptron_net.logic.two_input import in_two_inputs
from perceptron_net.synthesis.cell_mapping import as_cells
from perceptron_net.synthesis.conversion import with_ports_of
from perceptron_net.synthesis.nand_search import Nands, shrunk, tidied
from perceptron_net.synthesis.network import ExactNetwork
from perceptron_net.synthesis.search.rounds import Search


def from_nands(
    networks: Iterable[ExactNetwork], like: Circuit, search: Search, shallow: bool
) -> Circuit:
    """The best that these forms of one function give, behind the ports of `like`.

    The unit is defined on 0 and 1, so the result has those signals even if `like` has ±1.
    """
    forms = [form for cells in map(as_cells, networks) for form in (cells, in_two_inputs(*cells))]
    best = min((_mapped(*form) for form in forms), key=lambda nands: nands.rank(shallow))
    best = shrunk(best, search.known, search.effort, search.rng, shallow)
    units = [Unit("", pair, *gate_weights("nand", 2)) for pair in best.gates]
    if like.bipolar:
        encoding = like.encoding and {**like.encoding, "signals": "bipolar"}
        like = replace(like, bipolar=False, expect=(), encoding=encoding)
    return with_ports_of(like, units, best.outputs)


def _mapped(cells: Cells, outputs: Sequence[int]) -> Nands:
    """An inverter is a NAND with two parallel wires."""
    made: dict[tuple[int, int], int] = {}
    first = cells.first + 1
    held = {FALSE: LOW, TRUE: HIGH} | {2 * node: node + 1 for node in range(1, cells.first)}

    def nand(a: int, b: int) -> int:
        return made.setdefault((min(a, b), max(a, b)), first + len(made))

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
    return tidied(first, list(made), results)
