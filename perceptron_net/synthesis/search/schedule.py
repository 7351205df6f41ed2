"""How the work is shared out: short searches on every start, then a long one on the best.

Work is counted in steps of about a nanosecond, never in time, so a seed fixes the result.
"""

from collections.abc import Sequence
from typing import Literal

from perceptron_net.progress import Progress
from perceptron_net.synthesis.network import Network
from perceptron_net.synthesis.search.rounds import Search
from perceptron_net.synthesis.starts.outputs_only import Least, least_for

Goal = Literal["units", "depth"]

# For each short search: the work for a unit, how many starts may stay afterwards, and how many
# times the best size they may have.
_TRIALS = ((300_000, 4, 1.6), (300_000, 3, 1.3), (1_500_000, 2, 1.12), (2_000_000, 1, 1.0))
_ROUNDS = 20
_WORK_PER_UNIT = 21_000_000
_EXTRA_WORK = 8_000_000_000  # A small network is cheap to search far longer.
_ROUNDS_FOR_DEPTH = 12  # The remaining rounds remove units at the depth reached.


def best_network(
    starts: Sequence[Network], search: Search, goal: Goal, progress: Progress
) -> Network:
    """The best network found for the goal, and never one worse than a start."""

    def rank(network: Network) -> tuple[int, int]:
        size = len(network.units)
        return (size, network.depth) if goal == "units" else (network.depth, size)

    def cost(network: Network) -> int:
        return len(network.units) * (network.depth**2 if goal == "depth" else 1)

    least = least_for(starts[0], search.known) if all(n.depth > 1 for n in starts) else Least()
    if least.network and least.network.obeys(search.limits):
        starts = [*starts, least.network]

    def is_least(network: Network) -> bool:
        fewest = len(network.units) <= least.units
        # In one layer, every unit is an output.
        return network.depth <= 1 or (fewest and (goal == "units" or network.depth <= least.depth))

    best, effort = min(starts, key=rank), search.effort
    rounds = max(2, round(_ROUNDS * min(effort, effort**0.5)))
    steps = len(_TRIALS) + rounds

    def advanced(network: Network, work: float, shallower: int) -> Network:
        depth = None if goal == "units" else max(1, network.depth - shallower)
        return search.round(network, int(work), depth)

    left = list(starts)
    for step, (work, most, tolerance) in enumerate(_TRIALS):
        progress(step, steps)
        if not effort or is_least(best):
            return best
        left = [advanced(n, min(effort, 2) * work * len(n.units), 1 + n.depth // 3) for n in left]
        best = min([best, *left], key=rank)
        left.sort(key=cost)
        left = [n for n in left[:most] if cost(n) <= tolerance * cost(left[0])]

    network = left[0]
    for step in range(rounds):
        progress(len(_TRIALS) + step, steps)
        if is_least(best):
            break
        size = len(network.units)
        total = effort * (_WORK_PER_UNIT * size + min(_EXTRA_WORK, 1_500_000 * size**2))
        if goal == "depth" and step * _ROUNDS >= _ROUNDS_FOR_DEPTH * rounds:
            network = advanced(best, total / rounds, 0)
        else:
            network = advanced(network, total / rounds, 1 + network.depth // 12)
        best = min(network, best, key=rank)
    return best
