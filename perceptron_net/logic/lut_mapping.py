"""Mapping cells to few look-up tables, of as many inputs as one instruction takes."""

from collections.abc import Sequence

from perceptron_net.logic.cells import Cells
from perceptron_net.logic.cuts import Cut, cut_tables, enumerate_cuts

_CUTS_KEPT = 8
# Counting a cut's exact cost walks the cells that only it needs. A long walk is a tree or a
# chain, where the estimate is already right.
_LONGEST_WALK = 24


def map_luts(cells: Cells, outputs: Sequence[int], size: int) -> dict[int, tuple[int, Cut]]:
    """For each node that is still needed, its truth table over up to `size` leaves, 2 or 3."""
    nodes = cells.cone(outputs)
    cuts = enumerate_cuts(cells, nodes, _CUTS_KEPT, size)
    readers = [0.0] * cells.nodes
    for node in nodes:
        for literal in cells.cells[node - cells.first][1:]:
            readers[literal >> 1] += 1
    for literal in outputs:
        readers[literal >> 1] += 1

    for _ in range(2):
        best = _by_shared_cost(nodes, cuts, readers)
        uses = _count_uses(best, nodes, outputs)
        readers = [(before + 2 * now) / 3 for before, now in zip(readers, uses, strict=True)]
    for _ in range(2):
        for node in nodes:
            _improve(node, cuts[node], best, uses)
    table = cut_tables(cells)
    return {node: (table(node, best[node]), best[node]) for node in nodes if uses[node]}


def _by_shared_cost(
    nodes: Sequence[int], cuts: Sequence[list[Cut]], readers: Sequence[float]
) -> list[Cut]:
    """Each node's cheapest cut, when a leaf's cost is shared among its readers (area flow)."""
    best: list[Cut] = [()] * len(cuts)
    share = [0.0] * len(cuts)
    for node in nodes:
        cost, best[node] = min((sum([share[leaf] for leaf in cut]), cut) for cut in cuts[node])
        share[node] = (1 + cost) / max(readers[node], 1)
    return best


def _count_uses(best: Sequence[Cut], nodes: Sequence[int], outputs: Sequence[int]) -> list[int]:
    uses = [0] * len(best)
    for literal in outputs:
        uses[literal >> 1] += 1
    for node in reversed(nodes):
        if uses[node]:
            for leaf in best[node]:
                uses[leaf] += 1
    return uses


def _improve(node: int, cuts: Sequence[Cut], best: list[Cut], uses: list[int]) -> None:
    """Give a node the cut that adds the fewest functions to the rest of the mapping."""
    if len(cuts) == 1:
        return
    if uses[node]:
        released, finished = _walk(best[node], best, uses, -1)
        if not finished:
            _undo(released, uses, -1)
            return
    costs = []
    for cut in cuts:
        claimed, finished = _walk(cut, best, uses, 1)
        _undo(claimed, uses, 1)
        added = {leaf for leaf in claimed if best[leaf] and not uses[leaf]}
        if finished:
            costs.append((len(added), cut == best[node], cut))  # On a draw, try something new.
    if costs:
        best[node] = min(costs)[2]
    if uses[node]:
        _walk(best[node], best, uses, 1, len(best) * 3)


def _walk(
    cut: Cut, best: Sequence[Cut], uses: list[int], change: int, most: int = _LONGEST_WALK
) -> tuple[list[int], bool]:
    """Claim (+1) or release (−1) a cut, and what it alone needs. Returns the nodes touched."""
    pending = list(cut)
    touched: list[int] = []
    while pending and len(touched) < most:
        leaf = pending.pop()
        touched.append(leaf)
        uses[leaf] += change
        if uses[leaf] == (change > 0):
            pending += best[leaf]
    return touched, not pending


def _undo(touched: Sequence[int], uses: list[int], change: int) -> None:
    for leaf in touched:
        uses[leaf] -= change
