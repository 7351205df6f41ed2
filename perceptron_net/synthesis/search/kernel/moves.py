"""The random walk: remove a unit by resubstitution, rewire one, or move one to an earlier level."""

from typing import Any

import numpy as np

from perceptron_net.numeric.compiling import compiled, entry_point
from perceptron_net.synthesis.search.kernel.graph import (
    copy_unit,
    count_needed,
    drop_unneeded,
    fan_out,
    refresh,
    resimulate,
)
from perceptron_net.synthesis.search.kernel.proposals import propose
from perceptron_net.synthesis.search.kernel.retraining import retrain
from perceptron_net.synthesis.search.kernel.state import SearchState, below, uniform

_NO_SIGNAL = -1
_MOST_READERS = 24


@entry_point
def walk(state: SearchState, budget: int) -> None:
    """Make moves until the work done reaches `budget`, keeping the best network met."""
    if not state.work:
        refresh(state)
        resimulate(state)
        drop_unneeded(state)
        _keep_if_best(state)
    while state.work < budget and state.count:
        before, lateness = state.count, _lateness(state)
        state.journal_size = 0
        state.work += 200
        allowance = _move(state, _pick(state, lateness > 0))
        if count_needed(state) > before + allowance or _lateness(state) > lateness:
            _undo(state)
        drop_unneeded(state)
        if state.journal_size:
            _keep_if_best(state)


@compiled
def _pick(state: SearchState, any_late: bool) -> Any:
    """A random unit to change.

    Units that miss their deadline are favoured. So are those with few readers, which are quicker
    to try and likelier to be removed.
    """
    while True:
        signal = state.order[below(state, state.count)]
        chance = (1 + fan_out(state, signal)) ** -0.4 * (0.25 if any_late else 1.0)
        if state.level[signal] > state.required[signal] or uniform(state) < chance:
            return np.int64(signal)


@compiled
def _move(state: SearchState, signal: int) -> int:
    """Try one change to a unit, and return by how many units it may leave the network larger."""
    if state.fixed[signal]:
        return 0
    if state.level[signal] > state.required[signal] and uniform(state) < 0.6:
        propose(state, _late_source(state, signal), signal, state.level[signal] - 1)
        retrain(state, signal, _NO_SIGNAL, state.level[signal] - 1, removing=False)
        return below(state, 4)
    if state.pinned[signal] or fan_out(state, signal) > _MOST_READERS or uniform(state) < 0.2:
        # Rewiring gains nothing in itself, but may let a later move remove a unit.
        unit, banned = state.units[signal], _NO_SIGNAL
        if unit.fan_in and uniform(state) < 0.5:
            banned = unit.source[below(state, unit.fan_in)]
        retrain(state, signal, banned, _latest(state, signal), removing=False)
        return 0
    # To escape local minima, a move may sometimes add a unit, while the size is near the best.
    near_best = state.count <= state.best_count * 1.02 + 2
    return int(_resubstitute(state, signal) and near_best and uniform(state) < 0.05)


@compiled
def _late_source(state: SearchState, signal: int) -> int:
    """A random source from the level just below this unit, or at times the unit itself."""
    unit, found = state.units[signal], signal
    for wire in range(unit.fan_in):
        source = unit.source[wire]
        holds = source >= state.inputs and state.level[source] + 1 == state.level[signal]
        if holds and below(state, 2):
            found = source
    return found


@compiled
def _latest(state: SearchState, signal: int) -> int:
    """The level that a unit may rise to."""
    return int(max(state.required[signal], state.level[signal]))


@compiled
def _resubstitute(state: SearchState, signal: int) -> bool:
    """Retrain each reader of a unit without it. Those that succeed stay so, even if one fails."""
    readers = fan_out(state, signal)
    for index in range(readers):
        other = below(state, index + 1)
        state.readers[index] = state.readers[other]
        state.readers[other] = state.reader[state.first_reader[signal] + index]
    if uniform(state) < 0.8:
        propose(state, signal, state.readers[0], _latest(state, state.readers[0]))
    for index in range(readers):
        reader = state.readers[index]
        if not retrain(state, reader, signal, _latest(state, reader), removing=True):
            return False
    return True


@compiled
def _undo(state: SearchState) -> None:
    while state.journal_size:
        state.journal_size -= 1
        signal = state.journalled[state.journal_size]
        copy_unit(state.units[signal], state.journal[state.journal_size])
        state.dirty[signal] = 1
    refresh(state)
    resimulate(state)


@compiled
def _lateness(state: SearchState) -> int:
    """By how many levels the outputs miss their deadlines, in all."""
    total = 0
    for signal in range(state.inputs, state.size):
        total += state.pinned[signal] * max(state.level[signal] - state.deadline[signal], 0)
    return total


@compiled
def _keep_if_best(state: SearchState) -> None:
    lateness = _lateness(state)
    if lateness < state.best_lateness or (
        lateness == state.best_lateness and state.count <= state.best_count
    ):
        state.best_lateness, state.best_count = lateness, state.count
        for position in range(state.count):
            state.kept[position] = state.order[position]
            copy_unit(state.best[position], state.units[state.order[position]])
        state.work += 15 * state.count
