"""Splitting a unit that is past the limits into a few that are not.

The heavy inputs leave only some amounts for the light ones to make up. A unit for each of those
amounts can stand in for all the light inputs. One is enough in an AND, an OR or a comparator.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import gcd

from perceptron_net.synthesis.network import Assembler, Limits

_INPUTS = 1024
_AMOUNTS = 20_000
_HEAVIEST = 1 << 12  # The sums of the light inputs are kept as the bits of one integer.


def narrowed(
    assembler: Assembler, literals: Sequence[int], weights: Sequence[int], threshold: int,
    limits: Limits,
) -> tuple[list[int], list[int], int] | None:  # fmt: skip
    """The same unit on fewer literals, some of them new; None if splitting it does not help."""
    needed = threshold - sum(weight for weight in weights if weight < 0)
    if len(weights) > _INPUTS or needed <= 0:
        return None
    # Among equals the newest come first, so that a wide gate becomes a tree and not a chain.
    wires = [(min(abs(w), needed), x ^ (w < 0)) for x, w in zip(literals, weights, strict=True)]
    sizes, inputs = zip(*sorted((wire for wire in wires if wire[0]), reverse=True), strict=True)
    left = [*accumulate(reversed(sizes), initial=0)][::-1]
    excess = len(sizes) - limits.fan_in if len(sizes) > limits.fan_in else len(sizes)
    amounts, budget, splits = {needed}, _AMOUNTS, []
    for cut, size in enumerate(sizes[:-2], 1):
        amounts = {rest for a in amounts for rest in (a, a - size) if 0 < rest <= left[cut]}
        if (budget := budget - len(amounts)) < 0:
            return None
        light = sizes[cut : cut + limits.fan_in + 1]
        if len(light) <= limits.fan_in and light[0] <= min(limits.weight, _HEAVIEST) * gcd(*light):
            steps = _steps(light, amounts)
            if (saved := len(light) - len(steps)) > 0:
                splits.append((min(saved, excess) / max(len(steps), 0.5), saved, cut, steps))
    if not splits:
        return None
    _, _, cut, steps = max(splits)
    factor, step = gcd(*sizes[cut:]), gcd(*sizes[:cut])
    light = tuple(size // factor for size in sizes[cut:])
    made = [assembler.unit(inputs[cut:], light, reached) for reached in steps]
    rises = [b - a for a, b in pairwise([0, *(-(-amount // step) for amount in steps.values())])]
    return [*inputs[:cut], *made], [*(s // step for s in sizes[:cut]), *rises], -(-needed // step)


def _steps(sizes: Sequence[int], amounts: set[int]) -> dict[int, int]:
    """The sums of these sizes that first reach some amount, each with the largest that it does.

    The sums are in multiples of the sizes' common factor.
    """
    factor, sums, steps = gcd(*sizes), 1, {}
    for size in sizes:
        sums |= sums << size // factor
    for amount in sorted(amounts):
        least = -(-amount // factor)
        above = sums >> least
        steps[least + (above & -above).bit_length() - 1] = amount
    return steps
