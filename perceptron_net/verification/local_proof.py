"""Proving two literals equal from their truth tables over a few nodes that both depend on."""

from heapq import heappop, heappush

from perceptron_net.logic.cells import Cells
from perceptron_net.logic.small_cones import truth_tables

_LEAVES = 13
_WIDEST = 22  # The cut may grow to this many nodes before it narrows to _LEAVES.
_CELLS = 120
_TRIES = 3
_BOTH = 3


def locally_equal(cells: Cells, x: int, y: int) -> bool:
    """True is a proof. False says nothing, since the cut's nodes may depend on each other.

    Going down from both literals, latest node first, the cut closes on the nodes that both reach.
    If that is too near to show the equality, its latest node is opened and the descent goes on.
    """
    sides = {x >> 1: 1, y >> 1: 2}  # Which of the two reach each node of the cut.
    sides.pop(0, None)
    queue = sorted(-node for node in sides)
    cone: list[int] = []
    alone = sum(node >= cells.first for node in sides)  # Cells in the cut that only one reaches.
    tries = _TRIES
    while True:
        finished = not queue or -queue[0] < cells.first
        if not alone and len(sides) <= _LEAVES:
            left, right = truth_tables(cells, list(sides), cone[::-1], (x, y))
            if left == right:
                return True
            tries -= 1
        if finished or not tries or len(cone) > _CELLS or len(sides) > _WIDEST:
            return False
        node = -heappop(queue)
        side = sides.pop(node)
        alone -= side != _BOTH
        cone.append(node)
        for literal in cells.cells[node - cells.first][1:]:
            if not (source := literal >> 1):
                continue
            before = sides.get(source, 0)
            sides[source] = before | side
            if not before:
                heappush(queue, -source)
            if source >= cells.first:
                alone += (before | side != _BOTH) - (0 < before < _BOTH)
