"""The annealer's two-input gates, merged into threshold units."""

from collections import Counter
from graphlib import TopologicalSorter

from perceptron_net.circuit.constructions import parity
from perceptron_net.learning.learners.annealing_moves import XOR
from perceptron_net.synthesis.network import Assembler, ExactNetwork, Limits

_Sum = tuple[dict[int, int], int]
"""The positive weight of each literal, and the threshold."""


def as_units(gates: list[list[int]], inputs: int, limits: Limits) -> ExactNetwork:
    """Threshold units, each of which takes in as many as it can of the gates that only it reads."""
    sources: dict[int, list[int]] = {}
    for gate in (waiting := [len(gates) - 1]):
        if gate not in sources:
            sources[gate] = [literal >> 1 for literal in gates[gate][:2] if literal >> 1 > inputs]
            waiting += sources[gate]
    order = list(TopologicalSorter(sources).static_order())
    readers = Counter(literal >> 1 for gate in order for literal in gates[gate][:2])
    assembler = Assembler(inputs)
    # A gate that may yet be taken in is the XOR of some literals, or a sum and its threshold.
    xors: dict[int, list[int]] = {}
    sums: dict[int, _Sum] = {}
    literals = dict(enumerate([0, *assembler.input_literals]))

    def made(literal: int) -> int:
        if (gate := literal >> 1) not in literals:
            literals[gate] = (
                assembler.emit(*sums[gate])
                if gate in sums
                else parity(assembler.emit, Counter(xors[gate]))
            )
        return literals[gate] ^ literal & 1

    def as_sum(literal: int) -> _Sum:
        if literal >> 1 not in sums or readers[literal >> 1] > 1:
            return {made(literal): 1}, 1
        terms, threshold = sums[literal >> 1]
        if literal & 1:
            return {x ^ 1: w for x, w in terms.items()}, sum(terms.values()) - threshold + 1
        return terms, threshold

    def as_xor(literal: int) -> list[int]:
        if literal >> 1 not in xors or readers[literal >> 1] > 1 or len(xors[literal >> 1]) > 6:
            return [made(literal)]
        return [xors[literal >> 1][0] ^ literal & 1, *xors[literal >> 1][1:]]

    for gate in order[:-1]:
        a, b, kind = gates[gate]
        if kind == XOR:
            xors[gate] = as_xor(a) + as_xor(b)
            continue
        first, second = as_sum(a), as_sum(b)
        merged = _both(first, second, limits) or _both(second, first, limits)
        if not merged:
            a, b = (a, b) if len(first[0]) < len(second[0]) else (b, a)
            merged = _both(({made(a): 1}, 1), as_sum(b), limits)
        sums[gate] = merged or (Counter([made(a), made(b)]), 2)
    return assembler.finish([made(gates[-1][0])])


def _both(product: _Sum, other: _Sum, limits: Limits) -> _Sum | None:
    """One sum for the AND of two, if the first is itself an AND of literals."""
    if sum(product[0].values()) != product[1]:
        return None
    terms = Counter(other[0])
    weight = sum(terms.values()) - other[1] + 1  # More than the other sum has to spare.
    terms.update(dict.fromkeys(product[0], weight))
    return (terms, other[1] + weight * len(product[0])) if limits.allow([*terms.values()]) else None
