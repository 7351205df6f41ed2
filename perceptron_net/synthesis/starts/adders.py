"""Finding full adders, half adders and XOR gates among Boolean cells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from perceptron_net.logic.cells import AND, MAJORITY, Cells, apply
from perceptron_net.logic.cuts import LEAF_TABLES, Cut, cut_tables, enumerate_cuts
from perceptron_net.logic.traversal import depth_first

_CUTS_KEPT = 16


@dataclass(frozen=True)
class Adder:
    """The literals `inputs` add up to `sum + 2 * carry`. The carry is None if nothing makes it."""

    inputs: tuple[int, ...]
    sum: int
    carry: int | None


def _carry_tables() -> dict[tuple[int, int], tuple[tuple[int, ...], int]]:
    """By fan-in and truth table: the inversions of the inputs, and output, that make a carry."""
    found = {}
    for kind, size in ((AND, 2), (MAJORITY, 3)):
        for *flips, inverted in product((0, 1), repeat=size + 1):
            a, b, c = (table ^ -flip for table, flip in zip(LEAF_TABLES, (*flips, 0), strict=False))
            found[size, (apply(kind, a, b, c) ^ -inverted) & 0xFF] = (tuple(flips), inverted)
    return found


_CARRIES = _carry_tables()
_PARITIES = {(2, 0x3C): 0, (2, 0xC3): 1, (3, 0x96): 0, (3, 0x69): 1}  # Whether it is inverted.


def find_adders(cells: Cells, outputs: Sequence[int]) -> tuple[list[Adder], list[int]]:
    """Adders, and the nodes of other cells, that together compute the outputs."""
    nodes = cells.cone(outputs)
    cuts, table = enumerate_cuts(cells, nodes, _CUTS_KEPT), cut_tables(cells)
    sums: dict[int, list[tuple[Cut, int]]] = defaultdict(list)
    carries: dict[Cut, list[tuple[int, tuple[int, ...]]]] = defaultdict(list)
    for node in nodes:
        for cut in cuts[node]:
            shape = (len(cut), table(node, cut))
            if shape in _PARITIES:
                sums[node].append((cut, _PARITIES[shape]))
            elif shape in _CARRIES:
                carries[cut].append((2 * node + _CARRIES[shape][1], _CARRIES[shape][0]))

    # A sum with a majority over the same three leaves is a full adder; any other is taken as XOR.
    chosen = {}
    for node, options in sums.items():
        full = [option for option in options if len(option[0]) == 3 and option[0] in carries]
        chosen[node] = full[0] if full else min(options, key=lambda option: len(option[0]))
    reads = {node: cut for node, (cut, _) in chosen.items()}
    for cut, _ in chosen.values():
        reads.update(
            {literal >> 1: cut for literal, _ in carries.get(cut, ()) if literal >> 1 not in chosen}
        )

    def operands(node: int) -> list[int]:
        return [literal >> 1 for literal in cells.cells[node - cells.first][1:]]

    roots = (literal >> 1 for literal in outputs)
    needed = set(depth_first(roots, cells.first, lambda node: reads.get(node) or operands(node)))

    adders, explained = [], set[int]()
    for node, (cut, inverted) in chosen.items():
        free = [
            (c, f) for c, f in carries.get(cut, ()) if c >> 1 in needed and reads[c >> 1] == cut
        ]
        free = [(c, f) for c, f in free if c >> 1 not in explained and c >> 1 not in chosen]
        if node in needed:
            carry, flips = free[0] if free else (None, (0,) * len(cut))
            inputs = tuple(2 * leaf + flip for leaf, flip in zip(cut, flips, strict=True))
            adders.append(Adder(inputs, (2 * node + inverted) ^ sum(flips) & 1, carry))
            explained.update((node,) if carry is None else (node, carry >> 1))
    # A carry that no adder took keeps its own cells.
    plain = depth_first(needed - explained, cells.first, lambda n: set(operands(n)) - explained)
    return adders, sorted(plain)
