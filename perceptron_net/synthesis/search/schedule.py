"""How the work is shared out: rounds on every start, and then on fewer and fewer of them.

Work is counted in steps of about a nanosecond, never in time, so a seed fixes the result.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from perceptron_net.progress import Progress
from perceptron_net.synthesis.network import ExactNetwork, Limits
from perceptron_net.synthesis.search.rounds import Attempt, Search
from perceptron_net.synthesis.starts.outputs_only import Least, least_for

Goal = Literal["units", "depth"]

# Starts drop out as the rounds go by. Each row holds up to a share of the rounds, and says how many
# starts may stay, and how many times the best one's size or depth they may have. The early leader
# is often not the winner, so two stay for over half of the rounds.
_HEATS = (
    (0.0, 4, {"units": 1.6, "depth": 1.5}),
    (0.04, 4, {"units": 1.3, "depth": 1.3}),
    (0.08, 4, {"units": 1.25, "depth": 1.2}),
    (0.55, 2, {"units": 1.25, "depth": 1.12}),
    (1.0, 1, {"units": 1.0, "depth": 1.0}),
)
_ROUNDS = 28
_WORK_PER_UNIT = 28_000_000
_EXTRA_WORK = 10_000_000_000  # A small network is cheap to search far longer.
_FOR_DEPTH = 0.7  # The rounds after this share remove units at the depth reached.
_WIDENING = 0.7  # The share of the rounds over which the fan-in grows...
_FIRST_FAN_IN, _LAST_FAN_IN = 6, 16  # ...from and to these, before the limits are the user's.


def best_network(
    starts: Sequence[ExactNetwork], search: Search, goal: Goal, progress: Progress
) -> ExactNetwork:
    """The best network found for the goal, and never one worse than a start."""

    def rank(network: ExactNetwork) -> tuple[int, int]:
        size = len(network.units)
        return (size, network.depth) if goal == "units" else (network.depth, size)

    least = least_for(starts[0], search.known) if all(n.depth > 1 for n in starts) else Least()
    if least.network and least.network.obeys(search.limits):
        starts = [*starts, least.network]

    def is_least(network: ExactNetwork) -> bool:
        fewest = len(network.units) <= least.units
        # In one layer, every unit is an output.
        return network.depth <= 1 or (fewest and (goal == "units" or network.depth <= least.depth))

    best, effort = min(starts, key=rank), search.effort
    rounds, left = max(3, round(_ROUNDS * min(effort, effort**0.5))), list(starts)

    def attempt(network: ExactNetwork, share: float) -> Attempt:
        size = len(network.units)
        total = effort * (_WORK_PER_UNIT * size + min(_EXTRA_WORK, 1_500_000 * size**2))
        work = int(total / rounds / len(left))
        if goal == "units":
            return Attempt(
                network, work, None, _narrowed(search.limits, network, share / _WIDENING)
            )
        shallower = 0 if share >= _FOR_DEPTH else 1 + network.depth // (3 if share < 0.15 else 12)
        return Attempt(network, work, max(1, network.depth - shallower), search.limits)

    for done in range(rounds):
        progress(done, rounds)
        if not effort or is_least(best):
            break
        if (share := done / rounds) >= _FOR_DEPTH:
            left = [best]
        left = sorted(search.round([attempt(network, share) for network in left]), key=rank)
        best = min(left[0], best, key=rank)
        _, most, tolerance = next(heat for heat in _HEATS if share <= heat[0])
        left = [n for n in left[:most] if rank(n)[0] <= tolerance[goal] * rank(left[0])[0]]
    return best


def _narrowed(limits: Limits, network: ExactNetwork, opened: float) -> Limits:
    """Tighter limits, which open out to the real ones as `opened` goes from 0 to 1.

    Small gates are quick to fit and to prove, and have to share logic. Wide ones soon fill up
    with copies of it, and are then stuck. A network that is wide already keeps its width.
    """
    widths = [len(unit.sources) for unit in network.units]
    usual = sum(width * width for width in widths) // max(sum(widths), 1)
    widest = min(limits.fan_in, _LAST_FAN_IN)
    fan_in = max(usual, int(_FIRST_FAN_IN * (widest / _FIRST_FAN_IN) ** opened))
    if opened >= 1 or fan_in >= widest:
        return limits
    return replace(limits, fan_in=fan_in, weight=min(limits.weight, max(2, fan_in**3 // 40)))
