"""Choosing the signals from which a unit may be retrained, and what each costs to read."""

import numpy as np

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.search.kernel.graph import fan_out, is_proposal
from perceptron_net.synthesis.search.kernel.state import COLUMNS, SearchState, below, uniform

# The scores of the unit's own sources and of its proposals, high enough that they are chosen first.
_SOURCE, _PROPOSAL = 4.0, 3.0


@compiled
def choose_divisors(state: SearchState, target: int, banned: int, latest: int) -> None:
    """Fill the program's columns with signals near `target` that are not downstream of it."""
    _measure_closeness(state, target, banned, latest)
    score, count, wanted = state.score, 0, 2 + below(state, 8)
    for signal in range(state.size):
        wanted += (score[signal] >= _PROPOSAL) & (not state.downstream[signal]) & (signal != banned)
    wanted = min(wanted, COLUMNS - 1)
    for signal in range(state.size):
        barred = state.downstream[signal] or signal == banned or state.level[signal] >= latest
        if barred or state.fixed[signal] or not state.present[signal]:
            continue
        if score[signal] < _PROPOSAL:
            score[signal] = (score[signal] + 0.02) * (0.3 + uniform(state))
        if count < wanted or score[signal] > score[state.divisor[count - 1]]:
            count = min(count + 1, wanted)
            place = count - 1
            while place and score[state.divisor[place - 1]] < score[signal]:
                state.divisor[place] = state.divisor[place - 1]
                place -= 1
            state.divisor[place] = signal
    for column in range(count):
        signal, cost = state.divisor[column], 1.0
        if signal >= state.inputs and not state.pinned[signal]:
            # A unit with few readers costs more to read, since that unit is then harder to remove.
            readers = fan_out(state, signal)
            cost += 1 / readers if readers else 6.0
        state.cost[column] = cost * (0.2 + 1.6 * uniform(state))
    state.cost[count], state.columns = 0.01, count + 1  # The bias costs almost nothing.
    state.work += 2 * state.first_reader[state.size] + 25 * state.size


@compiled
def _measure_closeness(state: SearchState, target: int, banned: int, latest: int) -> None:
    score = state.score
    for signal in range(state.size):
        score[signal] = 0.0
    # Sources get a tenth of their reader's score, or all of it if that reader is being replaced.
    score[target] = _SOURCE
    for position in range(state.count - 1, -1, -1):
        signal = state.order[position]
        if score[signal] > 0.3:
            replaced = np.int64(signal) in (target, banned) or state.level[signal] >= latest
            passed = _SOURCE if replaced and score[signal] == _SOURCE else score[signal] / 10
            unit = state.units[signal]
            for wire in range(unit.fan_in):
                score[unit.source[wire]] = max(score[unit.source[wire]], passed)
    # Then a unit scores by the mean of its sources, which brings in the siblings of the target.
    for position in range(state.count):
        signal = state.order[position]
        unit, total = state.units[signal], 0.0
        for wire in range(unit.fan_in):
            total += min(score[unit.source[wire]], 1.5)
        score[signal] = max(score[signal], 0.8 * total / (unit.fan_in + 0.5))
        if is_proposal(state, signal):
            score[signal] = _PROPOSAL
