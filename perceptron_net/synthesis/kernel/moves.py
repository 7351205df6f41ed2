"""The random walk: evict a unit, rewire one, or bring one forward a level."""

from typing import Any

from perceptron_net.numeric.compiling import compiled, entry_point
from perceptron_net.synthesis.kernel.graph import (
    add_wire,
    copy_unit,
    count_needed,
    drop_unneeded,
    fan_out,
    refresh,
    resimulate,
    simulate,
)
from perceptron_net.synthesis.kernel.retraining import retrain
from perceptron_net.synthesis.kernel.state import (
    PROOF_SLOTS,
    SLOTS,
    WORDS,
    State,
    below,
    uniform,
)

_NO_SIGNAL = -1
_MOST_READERS = 24


@entry_point
def walk(state: State, budget: int) -> None:
    """Make moves until the work done reaches `budget`, keeping the best network met."""
    if not state.work:
        refresh(state)
        resimulate(state)
        drop_unneeded(state)
        _keep_if_best(state)
    while state.work < budget and state.count:
        signal = state.order[below(state, state.count)]
        before, readers, lateness = state.count, fan_out(state, signal), _lateness(state)
        state.journal_size = 0
        state.work += 200
        late = state.level[signal] > state.required[signal]
        if late and uniform(state) < 0.6:
            _propose(state, signal, signal, state.level[signal] - 1)
            retrain(state, signal, _NO_SIGNAL, state.level[signal] - 1)
            allowance = below(state, int(state.knob[18]))
        elif state.pinned[signal] or readers > _MOST_READERS or uniform(state) < state.knob[14]:
            allowance = int(uniform(state) < state.knob[19])
            if allowance:
                _propose(state, signal, signal, _latest(state, signal))
            retrain(state, signal, _NO_SIGNAL, _latest(state, signal))
        else:
            allowance = int(_evict(state, signal) and uniform(state) < state.knob[15])
        if before > state.best_count * (1 + state.knob[20]) + 2 and not late:
            allowance = 0
        if count_needed(state) > before + allowance or _lateness(state) > lateness:
            _undo(state)
        drop_unneeded(state)
        if state.journal_size:
            _keep_if_best(state)


@compiled
def _latest(state: State, signal: int) -> int:
    """The level that a unit may rise to."""
    return int(max(state.required[signal], state.level[signal]))


@compiled
def _evict(state: State, signal: int) -> bool:
    """Retrain each reader of a unit without it. Those that succeed stay so, even if one fails."""
    readers = fan_out(state, signal)
    for index in range(readers):
        other = below(state, index + 1)
        state.readers[index] = state.readers[other]
        state.readers[other] = state.reader[state.first_reader[signal] + index]
    if uniform(state) < state.knob[16]:
        _propose(state, signal, state.readers[0], _latest(state, state.readers[0]))
    for index in range(readers):
        if not retrain(state, state.readers[index], signal, _latest(state, state.readers[index])):
            return False
    return True


@compiled
def _propose(state: State, old: int, reader: int, latest: int) -> None:
    """Add some new units, variations on `old` and its `reader`, for retraining to take or leave."""
    slot = state.inputs
    for _ in range(int(state.knob[17])):
        while state.present[slot]:
            slot += 1
        if slot >= SLOTS - PROOF_SLOTS:
            break
        _vary(state, state.units[slot], old, reader, latest - 1)
        simulate(state, slot)
        ones, zeros, same, opposite = 0, 0, -1, -1
        for word in range(WORDS):
            value = state.values[slot, word]
            ones, zeros = ones | value, zeros | ~value
            same &= ~(value ^ state.values[old, word])
            opposite &= value ^ state.values[old, word]
        if ones and zeros and same != -1 and opposite != -1:
            state.present[slot] = 1
            state.size = max(state.size, slot + 1)
    refresh(state)


@compiled
def _vary(state: State, new: Any, old: int, reader: int, latest: int) -> None:
    """Some wires of one of the two units, a wire or two from nearby, and a threshold in range."""
    model = state.units[old if below(state, 2) else reader]
    style = below(state, 4)
    keep = 0.0 if style == 0 else 0.6 if style == 1 else 1.0
    new.fan_in, new.threshold, heaviest = 0, model.threshold, 1
    for wire in range(model.fan_in):
        source, weight = model.source[wire], model.weight[wire]
        if source != old and state.level[source] < latest and uniform(state) < keep:
            add_wire(new, source, weight)
            heaviest = max(heaviest, abs(weight))
        else:
            new.threshold -= weight * below(state, 2)
    if style == 2 and new.fan_in:
        wire = below(state, new.fan_in)
        new.weight[wire] = -new.weight[wire]
        new.threshold += new.weight[wire]
    for _ in range(2 + below(state, 2) if style == 0 else below(state, 2)):
        source = old if below(state, 2) else reader
        for _ in range(1 + (below(state, 4) == 0)):
            if source >= state.inputs and state.units[source].fan_in:
                source = state.units[source].source[below(state, state.units[source].fan_in)]
        if (
            source in (old, reader)
            or state.level[source] >= latest
            or new.fan_in == state.max_fan_in
        ):
            continue
        weight = (2 * below(state, 2) - 1) * (1 + below(state, 2 * heaviest))
        add_wire(new, source, weight)
        new.threshold += weight * below(state, 2)
    least = most = 0
    for wire in range(new.fan_in):
        new.weight[wire] = max(-state.max_weight, min(new.weight[wire], state.max_weight))
        least, most = least + min(new.weight[wire], 0), most + max(new.weight[wire], 0)
    if not least < new.threshold <= most or below(state, 2):
        new.threshold = least + 1 + below(state, most - least)


@compiled
def _undo(state: State) -> None:
    while state.journal_size:
        state.journal_size -= 1
        signal = state.journalled[state.journal_size]
        copy_unit(state.units[signal], state.journal[state.journal_size])
        state.dirty[signal] = 1
    refresh(state)
    resimulate(state)


@compiled
def _lateness(state: State) -> int:
    """By how many levels the outputs miss their deadlines, in all."""
    total = 0
    for signal in range(state.inputs, state.size):
        total += state.pinned[signal] * max(state.level[signal] - state.deadline[signal], 0)
    return total


@compiled
def _keep_if_best(state: State) -> None:
    lateness = _lateness(state)
    if lateness < state.best_lateness or (
        lateness == state.best_lateness and state.count <= state.best_count
    ):
        state.best_lateness, state.best_count = lateness, state.count
        for position in range(state.count):
            state.kept[position] = state.order[position]
            copy_unit(state.best[position], state.units[state.order[position]])
        state.work += 15 * state.count
