"""Proving that two signals are never high together: CDCL directly on threshold units.

The search asks this thousands of times a second, of a network that keeps changing. CaDiCaL measures
twice as slow on such questions (`python -m benchmarks.solvers`), before the cost of encoding each.

A literal is `2 * signal + value`, and is true when the signal has that value.
"""

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.search.kernel.state import (
    CONFLICTS,
    LITERALS,
    SLOTS,
    WORDS,
    SearchState,
    below,
)

PROVED, REFUTED, UNDECIDED = range(3)
_NONE = -1  # A reason or a conflict is this, a unit's signal, or SLOTS plus a clause's number.


@compiled
def never_both(state: SearchState, first: int, second: int, patience: int) -> int:
    """The verdict within `patience` conflicts. If REFUTED, `state.value` holds the input."""
    _load_cone(state, first, second)
    _assign(state, first, 1, _NONE)
    if second != first:
        _assign(state, second, 1, _NONE)
    for index in range(state.variables):
        low = 2 * state.cone[index]
        if low >= 2 * state.inputs and not (_check(state, low) and _check(state, low + 1)):
            return PROVED
    bump = 1.0
    while True:
        conflict = _propagate(state)
        if conflict == _NONE:
            choice, highest = -1, -1.0
            for index in range(state.variables):
                signal = state.cone[index]
                if state.value[signal] < 0 and state.activity[signal] > highest:
                    choice, highest = signal, state.activity[signal]
            state.work += state.variables
            if choice < 0:
                return REFUTED
            state.decisions += 1
            _assign(state, choice, state.phase[choice], _NONE)
        elif state.decisions == 0:
            return PROVED
        elif (
            state.clauses >= min(patience, CONFLICTS)
            or state.clause_start[state.clauses] + SLOTS > LITERALS
        ):
            return UNDECIDED
        else:
            bump *= 1.02
            _learn(state, conflict, bump)


@compiled
def _load_cone(state: SearchState, first: int, second: int) -> None:
    for signal in range(SLOTS):
        state.value[signal] = -1
        state.first_use[signal] = state.seen[signal] = 0
    state.cone[0], state.cone[1] = first, second
    state.seen[first] = state.seen[second] = 1
    count, index = 1 + (second != first), 0
    sample = below(state, 64 * WORDS)
    while index < count:
        signal = state.cone[index]
        index += 1
        state.activity[signal] = 1 / index  # Signals near the question are tried first.
        state.phase[signal] = state.values[0, signal, sample >> 6] >> (sample & 63) & 1
        state.watch[2 * signal] = state.watch[2 * signal + 1] = -1
        if signal >= state.inputs:
            unit, least, most, heaviest = state.units[signal], 0, 0, 0
            for wire in range(unit.fan_in):
                source, weight = unit.source[wire], unit.weight[wire]
                least, most = least + min(weight, 0), most + max(weight, 0)
                heaviest = max(heaviest, abs(weight))
                state.first_use[source] += 1
                if not state.seen[source]:
                    state.seen[source], state.cone[count] = 1, source
                    count += 1
            state.room[2 * signal] = unit.threshold - 1 - least
            state.room[2 * signal + 1], state.heaviest[signal] = most - unit.threshold, heaviest
    uses = 0
    for index in range(count):
        signal = state.cone[index]
        uses += state.first_use[signal]
        state.first_use[signal] = state.last_use[signal] = uses
        state.seen[signal] = 0
    for index in range(count):
        signal = state.cone[index]
        if signal >= state.inputs:
            unit = state.units[signal]
            for wire in range(unit.fan_in):
                use = state.first_use[unit.source[wire]] - 1
                state.first_use[unit.source[wire]] = use
                state.user[use] = 2 * signal + (unit.weight[wire] > 0)
                state.use_weight[use] = abs(unit.weight[wire])
    state.variables = count
    state.assigned = state.propagated = state.decisions = state.clauses = 0
    state.work += 300 + 6 * uses


@compiled
def _narrow(state: SearchState, signal: int, sense: int) -> None:
    """Take a signal's value out of (+1) or back into (−1) the room of its readers' literals."""
    value = state.value[signal] & 1
    for use in range(state.first_use[signal], state.last_use[signal]):
        state.room[state.user[use] ^ value] -= sense * state.use_weight[use]


@compiled
def _assign(state: SearchState, signal: int, value: int, reason: int) -> None:
    state.value[signal], state.reason[signal] = value, reason
    state.position[signal], state.depth[signal] = state.assigned, state.decisions
    state.trail[state.assigned] = signal
    state.assigned += 1
    _narrow(state, signal, 1)


@compiled
def _check(state: SearchState, literal: int) -> bool:
    """Assign what a unit's room for one value forces. False if it has that value, and cannot."""
    signal, value, room = literal >> 1, literal & 1, state.room[literal]
    if room < 0:
        if state.value[signal] < 0:
            _assign(state, signal, 1 - value, signal)
        return bool(state.value[signal] != value)
    if state.value[signal] == value and room < state.heaviest[signal]:
        unit = state.units[signal]
        for wire in range(unit.fan_in):
            weight = unit.weight[wire]
            if (abs(weight) > room) & (state.value[unit.source[wire]] < 0):
                _assign(state, unit.source[wire], int((weight > 0) == value), signal)
        state.work += 2 * unit.fan_in
    return True


@compiled
def _propagate(state: SearchState) -> int:
    while state.propagated < state.assigned:
        signal = state.trail[state.propagated]
        state.propagated += 1
        state.work += 20 + 4 * (state.last_use[signal] - state.first_use[signal])
        value = state.value[signal] & 1
        if signal >= state.inputs and not _check(state, 2 * signal + value):
            return int(signal)
        for use in range(state.first_use[signal], state.last_use[signal]):
            literal = state.user[use] ^ value
            user = literal >> 1
            # Most wires force no value. This test, which has no branches, skips those quickly.
            enough = state.heaviest[user] * (state.value[user] >= 0)
            tight = (state.room[literal] < enough) & (state.value[user] != 1 - (literal & 1))
            if tight and not _check(state, literal):
                return int(user)
        conflict = _visit_watches(state, 2 * signal + 1 - value)
        if conflict != _NONE:
            return conflict
    return _NONE


@compiled
def _watch(state: SearchState, watch: int) -> None:
    """Watch `2 * clause + k` follows literal k, the first or second, of that clause."""
    literal = state.literal[state.clause_start[watch >> 1] + (watch & 1)]
    state.next_watch[watch], state.watch[literal] = state.watch[literal], watch


@compiled
def _visit_watches(state: SearchState, falsified: int) -> int:
    conflict, literals = _NONE, state.literal
    watch, state.watch[falsified] = state.watch[falsified], -1
    while watch >= 0:
        following, start = state.next_watch[watch], state.clause_start[watch >> 1]
        own, other = start + (watch & 1), literals[start + 1 - (watch & 1)]
        if conflict == _NONE and state.value[other >> 1] != other & 1:
            for index in range(start + 2, state.clause_start[(watch >> 1) + 1]):
                if state.value[literals[index] >> 1] != 1 - (literals[index] & 1):
                    literals[own], literals[index] = literals[index], literals[own]
                    break
            else:
                if state.value[other >> 1] < 0:
                    _assign(state, other >> 1, other & 1, SLOTS + (watch >> 1))
                else:
                    conflict = SLOTS + (watch >> 1)
        _watch(state, watch)
        watch = following
        state.work += 20
    return conflict


@compiled
def _explain(state: SearchState, reason: int, implied: int) -> int:
    """List in `why` the signals whose values forced `implied`, or a conflict if that is _NONE."""
    count = 0
    if reason >= SLOTS:
        clause = reason - SLOTS
        for index in range(state.clause_start[clause], state.clause_start[clause + 1]):
            if state.literal[index] >> 1 != implied:
                state.why[count] = state.literal[index] >> 1
                count += 1
        return count
    # With `implied` flipped, the assigned inputs keep the sum on the wrong side of the threshold,
    # by `spare` more than is needed.
    unit = state.units[reason]
    high = state.value[reason] ^ (implied == reason)
    before = state.assigned if implied == _NONE else state.position[implied]
    spare = unit.threshold - 1 if high else -unit.threshold
    for wire in range(unit.fan_in):
        source, push = unit.source[wire], unit.weight[wire] * (2 * high - 1)
        spare -= max(push, 0)
        if source == implied:
            spare += abs(push)
        elif state.value[source] == (push < 0) and state.position[source] < before:
            spare += abs(push)
            state.why[count] = wire
            count += 1
    kept = 0
    for index in range(count):  # Drop inputs while `spare` covers them, for a shorter clause.
        source, size = unit.source[state.why[index]], abs(unit.weight[state.why[index]])
        if size <= spare and not state.seen[source] and state.depth[source]:
            spare -= size
        else:
            state.why[kept] = source
            kept += 1
    state.why[kept] = reason
    state.work += 6 * unit.fan_in
    return kept + (implied != reason)


@compiled
def _learn(state: SearchState, conflict: int, bump: float) -> None:
    """Learn the first-UIP clause, and backjump to the level at which it forces a value."""
    start = state.clause_start[state.clauses]
    end, pending, position, signal = start + 1, 0, state.assigned, _NONE
    while True:
        for index in range(_explain(state, conflict, signal)):
            cause = state.why[index]
            if not state.seen[cause] and state.depth[cause]:
                state.seen[cause] = 1
                state.activity[cause] += bump
                if state.depth[cause] == state.decisions:
                    pending += 1
                else:
                    state.literal[end] = 2 * cause + 1 - state.value[cause]
                    end += 1
        position -= 1
        while not state.seen[state.trail[position]]:
            position -= 1
        signal = state.trail[position]
        state.seen[signal], conflict = 0, state.reason[signal]
        pending -= 1
        if not pending:
            break
    state.literal[start] = 2 * signal + 1 - state.value[signal]
    state.decisions = 0
    for index in range(start + 1, end):
        literal = state.literal[index]
        state.seen[literal >> 1] = 0
        if state.depth[literal >> 1] > state.decisions:
            state.decisions = state.depth[literal >> 1]
            state.literal[index], state.literal[start + 1] = state.literal[start + 1], literal
    while state.assigned and state.depth[state.trail[state.assigned - 1]] > state.decisions:
        state.assigned -= 1
        undone = state.trail[state.assigned]
        _narrow(state, undone, -1)
        state.phase[undone], state.value[undone] = state.value[undone], -1
    state.propagated = state.assigned
    clause = state.clauses
    state.clauses += 1
    state.clause_start[clause + 1] = end
    if end - start > 1:
        _watch(state, 2 * clause)
        _watch(state, 2 * clause + 1)
    _assign(state, signal, state.literal[start] & 1, SLOTS + clause)
