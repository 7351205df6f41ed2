"""Rewriting cells as few AND and XOR cells, which any processor runs as one instruction each."""

from collections.abc import Sequence
from itertools import permutations

from perceptron_net.logic.cells import MAJORITY, XOR, Cells
from perceptron_net.logic.lut_mapping import map_luts


def in_two_inputs(cells: Cells, outputs: Sequence[int]) -> tuple[Cells, list[int]]:
    """A network with a cell for each function of two nodes, and its outputs."""
    cells, outputs = _without_majorities(cells, outputs)
    made, literals = Cells(cells.inputs), list(range(0, 2 * cells.nodes, 2))
    for node, (table, leaves) in map_luts(cells, outputs, 2).items():
        a, b = literals[leaves[0]], literals[leaves[-1]]
        high = [row for row in range(4) if table >> 2 * row & 1]  # A row is 2a + b.
        if high in ([1, 2], [0, 3]):
            literals[node] = made.xor(a, b) ^ table & 1
        elif len(high) == 2:
            literals[node] = (a if high in ([0, 1], [2, 3]) else b) ^ table & 1
        else:  # At most one row differs from the others.
            usual = int(len(high) > 2)
            odd = [row for row in range(4) if (row in high) != usual]
            literals[node] = (
                made.any_of(made.and_(a ^ 1 - r // 2, b ^ 1 - r % 2) for r in odd) ^ usual
            )
    return made, [literals[literal >> 1] ^ literal & 1 for literal in outputs]


def _without_majorities(cells: Cells, outputs: Sequence[int]) -> tuple[Cells, Sequence[int]]:
    if all(cell[0] != MAJORITY for cell in cells.cells):
        return cells, outputs
    made, literals = Cells(cells.inputs), list(range(0, 2 * cells.nodes, 2))
    nodes = cells.cone(outputs)
    given = [cells.cells[node - cells.first] for node in nodes]
    xors = {(a >> 1, b >> 1) for kind, a, b, _ in given if kind == XOR}
    for node, (kind, *operands) in zip(nodes, given, strict=True):
        if kind == MAJORITY:  # A full adder's carry can share the XOR that its sum begins with.
            shared = (t for t in permutations(operands) if (t[0] >> 1, t[1] >> 1) in xors)
            operands = list(next(shared, operands))
        a, b, c = (literals[literal >> 1] ^ literal & 1 for literal in operands)
        if kind == MAJORITY:
            literals[node] = made.or_(made.and_(a, b), made.and_(made.xor(a, b), c))
        else:
            literals[node] = made.add(kind, a, b, c)
    return made, [literals[literal >> 1] ^ literal & 1 for literal in outputs]
