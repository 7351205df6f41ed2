"""Cuts: a few leaves that settle a node, and the node's truth table over them."""

from collections.abc import Sequence

from perceptron_net.logic.cells import Cells, apply

Cut = tuple[int, ...]

LEAF_TABLES = (0xF0, 0xCC, 0xAA)


def enumerate_cuts(cells: Cells, nodes: Sequence[int], most: int) -> list[list[Cut]]:
    """For each of the ascending `nodes`, its nearest cuts of up to three leaves, by node."""
    cuts: list[list[Cut]] = [[] for _ in range(cells.nodes)]
    for node in nodes:
        a, b, c = (literal >> 1 for literal in cells.cells[node - cells.first][1:])
        found: dict[Cut, None] = dict.fromkeys([(a,), *cuts[a]])
        for fanin in (b, c) if c else (b,):
            unions = ({*left, *right} for left in found for right in [(fanin,), *cuts[fanin]])
            found = {tuple(sorted(union)): None for union in unions if len(union) <= 3}
        cuts[node] = list(found)[:most]
    return cuts


def cone_table(cells: Cells, root: int, cut: Cut) -> int:
    """The eight-row truth table of `root`, when the leaves have the `LEAF_TABLES`."""
    return cone_values(cells, root, dict(zip(cut, LEAF_TABLES, strict=False))) & 0xFF


def cone_values(cells: Cells, root: int, leaves: dict[int, int]) -> int:
    """The values of `root`, a row in each bit, from those of the leaves, which gain the rest."""
    leaves[0] = 0
    pending = [root]
    while root not in leaves:
        kind, a, b, c = cells.cells[pending[-1] - cells.first]
        if missing := [literal >> 1 for literal in (a, b, c) if literal >> 1 not in leaves]:
            pending += missing
            continue
        a, b, c = (leaves[literal >> 1] ^ -(literal & 1) for literal in (a, b, c))
        leaves[pending.pop()] = apply(kind, a, b, c)
    return leaves[root]
