"""Rebuilding a function from its binary decision diagram, whatever its wiring was.

That finds the sharing in shifters and selectors, and gives truth tables a compact start.
Functions here recurse over the inputs, never over the circuit's depth.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from perceptron_net.logic.cells import AND, FALSE, TRUE, XOR, Cells
from perceptron_net.logic.small_cones import cone_values
from perceptron_net.logic.traversal import depth_first
from perceptron_net.synthesis.network import Assembler, ExactNetwork

MULTIPLEXER = (2, 1, 1)
"""The limits must allow these weights."""

_INPUTS = 256
_STEPS = 300_000
_STEPS_FOR_INFLUENCE = 1_000_000


class _TooLargeError(Exception):
    pass


class _Diagram:
    """Shared nodes (rank, if high, if low). An edge is twice a node, plus 1 if inverted."""

    def __init__(self, steps: int) -> None:
        self.nodes = [(_INPUTS, FALSE, FALSE)]
        self.known: dict[tuple[int, int, int], int] = {}
        self.results: dict[tuple[int, int, int], int] = {}
        self.steps = steps

    def node(self, rank: int, high: int, low: int) -> int:
        if high == low:
            return high
        key = (rank, high ^ low & 1, low & ~1)
        if key not in self.known:
            self.known[key] = 2 * len(self.nodes)
            self.nodes.append(key)
        return self.known[key] ^ low & 1

    def branches(self, edge: int, rank: int) -> tuple[int, int]:
        own, high, low = self.nodes[edge >> 1]
        return (high ^ edge & 1, low ^ edge & 1) if own == rank else (edge, edge)

    def choose(self, test: int, high: int, low: int) -> int:
        if test <= TRUE or high == low:
            return high if test == TRUE else low
        if (high, low) == (TRUE, FALSE):
            return test
        if (key := (test, high, low)) not in self.results:
            if len(self.results) > self.steps:
                raise _TooLargeError
            rank = min(self.nodes[edge >> 1][0] for edge in key)
            highs, lows = zip(*(self.branches(edge, rank) for edge in key), strict=True)
            self.results[key] = self.node(rank, self.choose(*highs), self.choose(*lows))
        return self.results[key]

    def simplified(self, edge: int, care: int) -> int:
        """A smaller diagram that agrees with `edge` wherever `care` is high."""
        if care == TRUE or edge <= TRUE:
            return edge
        if (key := (-1, edge, care)) not in self.results:
            rank = min(self.nodes[edge >> 1][0], self.nodes[care >> 1][0])
            high, low = self.branches(edge, rank)
            care_high, care_low = self.branches(care, rank)
            clash = self.choose(
                care_high, self.choose(care_low, self.choose(high, low ^ 1, low), FALSE), FALSE
            )
            if clash == FALSE:  # One branch can serve for both.
                either = self.choose(care_high, TRUE, care_low)
                self.results[key] = self.simplified(self.choose(care_high, high, low), either)
            else:
                high, low = self.simplified(high, care_high), self.simplified(low, care_low)
                self.results[key] = self.node(rank, high, low)
        return self.results[key]


def from_diagram(cells: Cells, outputs: Sequence[int], cares: Sequence[int]) -> ExactNetwork | None:
    """Two units for each node of the smallest diagram among a few orders; None if all are huge."""
    if cells.inputs > _INPUTS:
        return None
    found = []
    for order in _orders(cells, outputs):
        with suppress(_TooLargeError):
            found.append(_built(cells, outputs, cares, order))
    return min(found, key=lambda network: len(network.units), default=None)


def _orders(cells: Cells, outputs: Sequence[int]) -> Iterator[list[int]]:
    inputs = list(range(1, cells.first))
    yield inputs
    yield inputs[::-1]
    if cells.inputs * len(cells.cells) > _STEPS_FOR_INFLUENCE:
        return
    # Inputs that affect many outputs, such as a multiplexer's selects, are tested first.
    rng, rows = random.Random(0), (1 << 512) - 1
    samples = {node: rng.getrandbits(512) for node in inputs}

    def values(flipped: int) -> list[int]:
        known = samples | {flipped: ~samples.get(flipped, 0)}
        return [cone_values(cells, literal >> 1, known) for literal in outputs]

    usual = values(0)
    influence = {
        node: sum(((a ^ b) & rows).bit_count() for a, b in zip(usual, values(node), strict=True))
        for node in inputs
    }
    yield sorted(inputs, key=lambda node: -influence[node])


def _built(
    cells: Cells, outputs: Sequence[int], cares: Sequence[int], order: Sequence[int]
) -> ExactNetwork:
    diagram = _Diagram(min(_STEPS, 20_000 + 40 * len(cells.cells)))
    edges = {0: FALSE} | {node: diagram.node(rank, TRUE, FALSE) for rank, node in enumerate(order)}

    def edge(literal: int) -> int:
        return edges[literal >> 1] ^ literal & 1

    for node in cells.cone([*outputs, *cares]):
        kind, *operands = cells.cells[node - cells.first]
        a, b, c = map(edge, operands)
        if kind in (AND, XOR):
            edges[node] = diagram.choose(a, *((b, FALSE) if kind == AND else (b ^ 1, b)))
        else:
            edges[node] = diagram.choose(a, diagram.choose(b, TRUE, c), diagram.choose(b, c, FALSE))
    roots = [
        diagram.simplified(edge(o), edge(care)) for o, care in zip(outputs, cares, strict=True)
    ]

    tops = (root >> 1 for root in roots)
    needed = depth_first(tops, 1, lambda number: [x >> 1 for x in diagram.nodes[number][1:]])
    assembler = Assembler(cells.inputs)
    made = {0: FALSE}
    for number in sorted(needed):
        rank, *branches = diagram.nodes[number]
        select = 2 * order[rank]
        high, low = (made[branch >> 1] ^ branch & 1 for branch in branches)
        chosen = assembler.unit((select, high), (1, 1), 2)
        made[number] = (
            chosen if low == FALSE else assembler.unit((chosen, low, select), (2, 1, -1), 1)
        )
    return assembler.finish([made[root >> 1] ^ root & 1 for root in roots])
