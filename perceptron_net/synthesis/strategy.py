"""How the work is shared out: a contest among the starts, then a long search on the winner.

Work is counted in steps of about a nanosecond, never in time, so a seed fixes the result.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from perceptron_net.progress import Progress
from perceptron_net.synthesis.network import Network
from perceptron_net.synthesis.search import Search

Goal = Literal["units", "depth"]

# Each heat's work for each unit, and how much worse than the leader a start may be and go on.
_HEATS = ((300_000, 1.6), (300_000, 1.3), (1_500_000, 1.12), (2_000_000, 1.0))
_ROUNDS = 20
_WORK_PER_UNIT = 18_000_000
_EXTRA_WORK = 8_000_000_000  # A small network is cheap to search far longer.
_ROUNDS_FOR_DEPTH = 12  # The rest win units back at the depth reached.


def best_network(
    starts: Sequence[Network], search: Search, goal: Goal, effort: float, progress: Progress
) -> Network:
    """The best network found for the goal, and never one worse than a start."""
    rank: Callable[[Network], tuple[int, int]] = _by_units if goal == "units" else _by_depth
    best = min(starts, key=rank)
    rounds = max(2, round(_ROUNDS * min(effort, effort**0.5)))
    steps = len(_HEATS) + rounds

    def advanced(network: Network, work: float, shallower: int) -> Network:
        depth = None if goal == "units" else max(1, network.depth - shallower)
        return search.round(network, int(work), depth)

    field = list(starts)
    for step, (work, tolerance) in enumerate(_HEATS):
        progress(step, steps)
        if not effort or best.depth <= 1:  # In one layer, every unit is an output.
            return best
        field = [advanced(n, min(effort, 2) * work * len(n.units), 1 + n.depth // 3) for n in field]
        best = min([best, *field], key=rank)
        promise = [len(n.units) * (n.depth**2 if goal == "depth" else 1) for n in field]
        field = [n for n, p in zip(field, promise, strict=True) if p <= tolerance * min(promise)]

    network = field[0]
    for step in range(rounds):
        progress(len(_HEATS) + step, steps)
        if best.depth <= 1:
            break
        size = len(network.units)
        total = effort * (_WORK_PER_UNIT * size + min(_EXTRA_WORK, 1_500_000 * size**2))
        if goal == "depth" and step * _ROUNDS >= _ROUNDS_FOR_DEPTH * rounds:
            network = advanced(best, total / rounds, 0)
        else:
            network = advanced(network, total / rounds, 1 + network.depth // 12)
        best = min(network, best, key=rank)
    return best


def _by_units(network: Network) -> tuple[int, int]:
    return len(network.units), network.depth


def _by_depth(network: Network) -> tuple[int, int]:
    return network.depth, len(network.units)
