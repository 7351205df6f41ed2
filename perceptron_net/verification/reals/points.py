"""From a proposal of which half-spaces hold, to a real point or to the reason that none fits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from perceptron_net.logic.cells import AND, XOR
from perceptron_net.logic.small_cones import cone_values
from perceptron_net.numeric.exact import Number
from perceptron_net.threshold.inequalities import Inequality, find_point, simplest_point
from perceptron_net.verification.deadline import OutOfRoom
from perceptron_net.verification.miter import Miter


def realised(cells: Miter, roots: Iterable[int], proposal: Sequence[int]) -> list[Number] | int:
    """A row of the ports on which the `roots` are as under the proposal, a bit for every input.

    If there is none, a lemma: a literal that is false in the proposal, and true on every real row.
    """
    values = {node: -bit for node, bit in enumerate(proposal, 1)}  # True is all ones.
    nodes = _needed(cells, roots, values)
    spaces = [cells.half_spaces[node] for node in nodes]
    signs = [1 if values[node] else -1 for node in nodes]
    reals = sorted({real for space in spaces for real, _ in space.reals})
    system = []
    for space, sign in zip(spaces, signs, strict=True):
        weights = dict(space.reals)
        constant = space.constant + sum(weight for bit, weight in space.bits if values[bit])
        row = [sign * weights.get(real, 0) for real in reals]
        system.append(Inequality(row, sign * constant, space.strict == (sign > 0)))
    found = find_point(system, len(reals))
    if found is None:
        raise OutOfRoom
    if isinstance(found, list):
        point = dict.fromkeys(cells.reals, 0) | dict(
            zip(reals, simplest_point(system, found), strict=True)
        )
        return [point.get(node, bit) for node, bit in enumerate(proposal[: cells.ports], 1)]

    # The amounts cancel the reals, and leave a condition on the bits that these half-spaces imply.
    left: dict[int, Number] = defaultdict(int)
    for n, amount in found.items():
        for bit, weight in spaces[n].bits:
            left[bit] += amount * signs[n] * weight
    bias = sum(amount * signs[n] * spaces[n].constant for n, amount in found.items())
    implied = cells.at_least_zero(left, bias, strict=any(system[n].strict for n in found))
    return cells.any_of([implied, *(2 * nodes[n] + (signs[n] > 0) for n in found)])


def _needed(cells: Miter, roots: Iterable[int], values: dict[int, int]) -> list[int]:
    """The half-spaces that the roots' values rest on. The others are then free to be anything."""
    seen, pending = {0}, [root >> 1 for root in roots]
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        if node not in values:
            cone_values(cells, node, values)
        if node in cells.half_spaces:
            pending += (bit for bit, _ in cells.half_spaces[node].bits)
        elif node >= cells.first:
            kind, *literals = cells.cells[node - cells.first]
            sources = [literal >> 1 for literal in literals]
            if kind != XOR and not (kind == AND and values[node]):
                # One low input settles an AND, and two that agree settle a majority.
                read = literals[:2] if kind == AND else literals
                sources = [x >> 1 for x in read if values[x >> 1] ^ -(x & 1) == values[node]]
                sources = sorted(sources, key=lambda source: source not in seen)[: len(read) - 1]
            pending += sources
    return sorted(seen.intersection(cells.half_spaces))
