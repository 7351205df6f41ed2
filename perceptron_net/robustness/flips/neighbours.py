"""The rows at one distance from a given row, in pieces that can be tried anywhere.

A set of flips is split into its lowest inputs, the *tail*, and the others, the *head*. Tails are
listed in colexicographic order, where those below any input come first. So a head goes with the
start of that list, and a block of tails is worked out once for many heads. Heads are listed in the
same order, but count inputs down from the last.
"""

from bisect import bisect_right
from collections.abc import Iterator, MutableSequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation.engines import Engine
from perceptron_net.simulation.evaluation import piece_rows, run_bits

TAILS_IN_A_BLOCK = 4096
_TAILS_FOR_A_HEAD = 4 * TAILS_IN_A_BLOCK
_LONGEST_TAIL = 24


@dataclass(frozen=True)
class Piece:
    """`tails` tails from `tail` on, with each of `heads` heads from `head` on."""

    tail: tuple[int, ...]
    tails: int
    head: tuple[int, ...]
    heads: int


@dataclass(frozen=True)
class Tally:
    """Of the rows `tried`, how many changed an output, and the flips of the first that did."""

    tried: int
    changed: int
    first: tuple[int, ...] | None


def pieces(inputs: int, distance: int, heads: int) -> Iterator[Piece]:
    """Every set of `distance` inputs once, in an order that does not depend on `heads`."""
    longest = min(distance, _LONGEST_TAIL)
    # The shortest tail of which the average head takes several whole blocks.
    fills = (
        length
        for length in range(1, longest)
        if comb(inputs, length) >= _TAILS_FOR_A_HEAD * comb(distance, length)
    )
    length = next(fills, longest)
    rest = distance - length
    for block in ranges(comb(inputs - rest, length), TAILS_IN_A_BLOCK):
        tail = _subset(block.start, length, inputs)
        for part in ranges(comb(inputs - 1 - tail[-1], rest), heads):
            yield Piece(tail, len(block), _subset(part.start, rest, inputs), len(part))


def _subset(rank: int, size: int, inputs: int) -> tuple[int, ...]:
    """The subset at this place in colexicographic order, lowest member first."""
    members = []
    while rank:
        inputs = bisect_right(range(inputs), rank, key=lambda n: comb(n, size)) - 1
        members.append(inputs)
        rank -= comb(inputs, size)
        size -= 1
    return (*range(size), *reversed(members))


def advance(subset: MutableSequence[int] | Array) -> None:
    """Change a subset to the next in colexicographic order."""
    for place in range(len(subset)):
        if place + 1 == len(subset) or subset[place] + 1 < subset[place + 1]:
            subset[place] += 1
            return
        subset[place] = place


@lru_cache(maxsize=32)
def _subsets(first: tuple[int, ...], count: int) -> Array:
    subset, listed = list(first), []
    for _ in range(count):
        listed += subset
        advance(subset)
    return np.array(listed, np.intp).reshape(count, len(first))


def try_as_rows(
    circuit: Circuit, engine: Engine, row: Array, outputs: Array, piece: Piece
) -> Tally:
    """Write the piece's rows out for an evaluator, which takes any weights and starts at once."""
    tails = _subsets(piece.tail, piece.tails)
    tried, changed, first = 0, 0, None
    for head in len(row) - 1 - _subsets(piece.head, piece.heads)[:, ::-1]:
        start = row.copy()
        start[head] ^= 1
        below = tails[tails[:, -1] < head.min(initial=len(row))]
        for part in ranges(len(below), piece_rows(circuit)):
            flipped = below[part.start : part.stop]
            rows = np.tile(start, (len(part), 1))
            rows[np.arange(len(part))[:, None], flipped] ^= 1
            hits = np.flatnonzero((run_bits(circuit, rows, engine) != outputs).any(axis=1))
            tried, changed = tried + len(part), changed + len(hits)
            if first is None and len(hits):
                first = (*flipped[hits[0]].tolist(), *head.tolist())
    return Tally(tried, changed, first)
