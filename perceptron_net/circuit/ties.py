"""The sums that a unit on bits can reach on either side of its threshold."""

from bisect import bisect_left
from collections.abc import Collection
from math import gcd

from perceptron_net.circuit.exact_form import integer_sum
from perceptron_net.circuit.model import Unit


def can_tie(unit: Unit) -> bool:
    """Whether some values of a unit's bits make its sum exactly 0; True if costly to decide."""
    merged, bias = integer_sum(unit)
    return sums_around(merged.values(), -bias)[1] == -bias


def sums_around(weights: Collection[int], target: int) -> tuple[int | None, int | None]:
    """Of the sums of some of the weights, the largest under `target` and the least that is not.

    None means that there is no such sum. Where the answer is costly, every multiple of the
    weights' common factor is assumed to be a sum, which can only narrow the gap.
    """
    # Reading each negative weight's bit inverted leaves a subset sum over positive weights.
    least, factor = sum(weight for weight in weights if weight < 0), gcd(*weights) or 1
    sizes = [abs(weight) // factor for weight in weights]
    goal, total = -((least - target) // factor), sum(sizes)
    if goal <= 0:
        return None, least
    if goal > total:
        return least + factor * total, None
    below, above = goal - 1, goal
    if len(sizes) * total <= 1 << 26:
        reachable = 1
        for size in sizes:
            reachable |= reachable << size
        upper = reachable >> goal
        below, above = (
            (reachable ^ upper << goal).bit_length() - 1,
            goal + (upper & -upper).bit_length() - 1,
        )
    elif len(sizes) <= 24:
        halves = [{0}, {0}]
        for position, size in enumerate(sizes):
            halves[position % 2] |= {part + size for part in halves[position % 2]}
        others, near = sorted(halves[1]), list[int]()
        for part in halves[0]:
            split = bisect_left(others, goal - part)
            near += [part + other for other in others[max(split - 1, 0) : split + 1]]
        below, above = max(s for s in near if s < goal), min(s for s in near if s >= goal)
    return least + factor * below, least + factor * above
