"""Cuts: a few leaves that settle a node, and the node's truth table over them."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from perceptron_net.logic.cells import Cells
from perceptron_net.logic.small_cones import cone_values

Cut = tuple[int, ...]

LEAF_TABLES = (0xF0, 0xCC, 0xAA)


def enumerate_cuts(cells: Cells, nodes: Sequence[int], most: int, size: int = 3) -> list[list[Cut]]:
    """For each of the ascending `nodes`, its nearest cuts of up to `size` leaves, by node."""
    cuts: list[list[Cut]] = [[] for _ in range(cells.nodes)]
    for node in nodes:
        a, b, c = (literal >> 1 for literal in cells.cells[node - cells.first][1:])
        found: dict[Cut, None] = dict.fromkeys([(a,), *cuts[a]])
        for fanin in (b, c) if c else (b,):
            unions = ({*left, *right} for left in found for right in [(fanin,), *cuts[fanin]])
            found = {tuple(sorted(union)): None for union in unions if len(union) <= size}
        cuts[node] = list(found)[:most]
    return cuts


def cut_tables(cells: Cells) -> Callable[[int, Cut], int]:
    """A function for a node's eight-row truth table, when a cut's leaves have the `LEAF_TABLES`."""

    # Nodes over the same leaves share their work, or a long chain of them would be quadratic.
    @lru_cache(maxsize=4096)
    def known(cut: Cut) -> dict[int, int]:
        return dict(zip(cut, LEAF_TABLES, strict=False))

    return lambda node, cut: cone_values(cells, node, known(cut)) & 0xFF
