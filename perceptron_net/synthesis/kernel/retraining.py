"""Giving one unit new sources and weights, proved to leave every output as it was."""

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.kernel.fitting import add_row, round_weights, solve, start_program
from perceptron_net.synthesis.kernel.graph import (
    add_wire,
    copy_unit,
    fan_out,
    record_sample,
    refresh,
    resimulate,
    simulate,
)
from perceptron_net.synthesis.kernel.proof import PROVED, REFUTED, never_both
from perceptron_net.synthesis.kernel.state import (
    COLUMNS,
    EXHAUSTIVE_INPUTS,
    PROOF_SLOTS,
    ROWS,
    SLOTS,
    WORDS,
    State,
    below,
    uniform,
)

# The proof slots hold the candidate, a twin of each unit in the window, and the comparisons.
_CANDIDATE = SLOTS - PROOF_SLOTS
_WINDOW = 16
_COMPARISONS = _CANDIDATE + _WINDOW + 1
_CHANGED, _NOTICED = SLOTS - 2, SLOTS - 1


@compiled
def retrain(state: State, target: int, banned: int, latest: int) -> bool:
    """Try to rebuild `target` without the signal `banned`, from signals of level under `latest`.

    It need only agree with its old self on rows where the outputs would notice a change.
    """
    state.stat[0] += 1
    _open_window(state, target)
    _choose_divisors(state, target, banned, latest)
    start_program(state)
    candidate = state.units[_CANDIDATE]
    ceiling = state.knob[0]
    for wire in range(state.units[target].fan_in):
        ceiling += state.knob[1] * abs(state.units[target].weight[wire])
    for constant in range(2):  # What the two constants get wrong is a first set of rows.
        candidate.fan_in, candidate.threshold = 0, constant
        _add_wrong_rows(state, target)
    proofs = 0
    while state.rows < ROWS - 16 and solve(state, ceiling) and round_weights(state, candidate):
        state.stat[1] += 1
        if _add_wrong_rows(state, target):
            continue
        if _same_wires(state, target) and _same_values(state, target):
            state.stat[7] += 1
            return False
        if state.inputs > EXHAUSTIVE_INPUTS:
            before = state.work
            verdict = _prove(state, target)
            state.stat[2 + verdict] += 1
            state.stat[12 + verdict] += state.work - before
            if verdict == REFUTED and proofs < state.knob[2]:
                proofs += 1
                sample = record_sample(state)
                state.care[sample >> 6] |= 1 << (sample & 63)
                add_row(state, sample, target)
                continue
            if verdict != PROVED:
                return False
        state.journalled[state.journal_size] = target
        copy_unit(state.journal[state.journal_size], state.units[target])
        state.journal_size += 1
        copy_unit(state.units[target], candidate)
        state.dirty[target] = 1
        refresh(state)
        resimulate(state)
        state.stat[5] += 1
        return True
    return False


@compiled
def _same_wires(state: State, target: int) -> bool:
    unit, candidate = state.units[target], state.units[_CANDIDATE]
    shared = 0
    for wire in range(unit.fan_in):
        for other in range(candidate.fan_in):
            shared += unit.source[wire] == candidate.source[other]
    return bool(shared == unit.fan_in == candidate.fan_in)


@compiled
def _same_values(state: State, target: int) -> bool:
    differences = 0
    for word in range(WORDS):
        differences |= state.values[target, word] ^ state.values[_CANDIDATE, word]
    return differences == 0


@compiled
def _add_wrong_rows(state: State, target: int) -> bool:
    """Add a few sample rows that matter and that the candidate gets wrong, if there are any."""
    simulate(state, _CANDIDATE)
    added, start = 0, below(state, WORDS)
    for step in range(WORDS):
        word = (start + 37 * step) % WORDS
        wrong = (state.values[_CANDIDATE, word] ^ state.values[target, word]) & state.care[word]
        if wrong:
            bit = below(state, 64)
            while not wrong >> bit & 1:
                bit = (bit + 1) & 63
            add_row(state, 64 * word + bit, target)
            added += 1
            if added >= state.knob[3]:
                break
    return added > 0


@compiled
def _open_window(state: State, target: int) -> None:
    """Twin a few units downstream of `target`, and find the rows where a change gets past them."""
    for signal in range(state.size):
        state.twin[signal] = signal
        state.downstream[signal] = 0
    state.window[0], state.twin[target], state.downstream[target] = target, _CANDIDATE, 1
    count, index, most = 1, 0, 1 + below(state, int(state.knob[4]))
    while index < count:
        signal = state.window[index]
        index += 1
        if count + fan_out(state, signal) <= most and (
            not state.pinned[signal] or state.inputs <= EXHAUSTIVE_INPUTS
        ):
            for use in range(state.first_reader[signal], state.first_reader[signal + 1]):
                reader = state.reader[use]
                if state.twin[reader] == reader:
                    state.window[count], state.twin[reader] = reader, _CANDIDATE + count
                    count += 1
    state.windowed = count

    for word in range(WORDS):
        state.values[_CANDIDATE, word] = ~state.values[target, word]
        state.care[word] = 0
    for position in range(state.count):
        signal = state.order[position]
        if not state.downstream[signal]:
            continue
        for use in range(state.first_reader[signal], state.first_reader[signal + 1]):
            state.downstream[state.reader[use]] = 1
        twin = state.twin[signal]
        if twin == signal:
            continue
        if signal != target:
            copy = state.units[twin]
            copy_unit(copy, state.units[signal])
            for wire in range(copy.fan_in):
                copy.source[wire] = state.twin[copy.source[wire]]
            simulate(state, twin)
        escapes = -1 if _is_read_outside(state, signal) else 0
        if escapes or state.pinned[signal]:
            for word in range(WORDS):
                changed = state.values[signal, word] ^ state.values[twin, word]
                state.care[word] |= changed & (escapes | state.matters[signal, word])
    state.work += 4 * state.size


@compiled
def _is_read_outside(state: State, signal: int) -> bool:
    for use in range(state.first_reader[signal], state.first_reader[signal + 1]):
        if state.twin[state.reader[use]] == state.reader[use]:
            return True
    return False


@compiled
def _prove(state: State, target: int) -> int:
    """Look for an input on which the candidate makes a change that gets past the window."""
    for summary in (_CHANGED, _NOTICED):
        state.units[summary].fan_in, state.units[summary].threshold = 0, 1
    slot = _COMPARISONS
    for index in range(state.windowed):
        signal = state.window[index]
        exposed = state.pinned[signal] or _is_read_outside(state, signal)
        if not exposed and index:
            continue
        for sign in (1, -1):  # One unit for each way in which the twins can differ.
            unit = state.units[slot]
            unit.fan_in, unit.threshold = 0, 1
            add_wire(unit, signal, sign)
            add_wire(unit, state.twin[signal], -sign)
            add_wire(state.units[_NOTICED if index else _CHANGED], slot, 1)
            slot += 1
        if exposed and not index:
            return never_both(state, _CHANGED, _CHANGED, int(state.knob[5]))
    return never_both(state, _CHANGED, _NOTICED, int(state.knob[5]))


@compiled
def _choose_divisors(state: State, target: int, banned: int, latest: int) -> None:
    """Pick the signals that the unit may read, mostly near its present sources, and their costs."""
    score = state.score
    for signal in range(state.size):
        score[signal] = 0.0
    # Closeness flows back from the target through its sources...
    score[target] = 4.0
    for position in range(state.count - 1, -1, -1):
        signal = state.order[position]
        if score[signal] > 0.3:
            replaced = signal in (target, banned) or state.level[signal] >= latest
            passed = (
                4.0 if replaced and score[signal] >= 4 else min(score[signal] * state.knob[6], 1.0)
            )
            unit = state.units[signal]
            for wire in range(unit.fan_in):
                score[unit.source[wire]] = max(score[unit.source[wire]], passed)
    # ...and forward again to units that read mostly close signals.
    for position in range(state.count):
        signal = state.order[position]
        unit, total = state.units[signal], 0.0
        for wire in range(unit.fan_in):
            total += min(score[unit.source[wire]], 1.5)
        score[signal] = max(score[signal], state.knob[7] * total / (unit.fan_in + 0.5))
        if not fan_out(state, signal) and not state.pinned[signal]:
            score[signal] = 3.0  # Proposed for this very move.

    wanted = min(
        COLUMNS - 1,
        state.units[target].fan_in + int(state.knob[8]) + below(state, int(state.knob[9])),
    )
    count = 0
    for signal in range(state.size):
        if (
            state.present[signal]
            and not state.downstream[signal]
            and signal != banned
            and state.level[signal] < latest
        ):
            if score[signal] < 3:
                if score[signal] < 0.7 and state.knob[10] and _implies(state, target, signal):
                    score[signal] = state.knob[10]
                score[signal] = (score[signal] + 0.02) * (0.3 + uniform(state))
            if count == wanted and score[signal] <= score[state.divisor[count - 1]]:
                continue
            count = min(count + 1, wanted)
            place = count - 1
            while place and score[state.divisor[place - 1]] < score[signal]:
                state.divisor[place] = state.divisor[place - 1]
                place -= 1
            state.divisor[place] = signal
    for column in range(count):
        signal = state.divisor[column]
        # A signal that few others read may yet be removed, unless this unit takes it up.
        readers = fan_out(state, signal)
        cost = 1.0
        if signal >= state.inputs and not state.pinned[signal]:
            cost += state.knob[11] / readers if readers else state.knob[12]
        state.cost[column] = cost * (
            0.2 + uniform(state) * 1.6 if state.knob[13] else 0.9 + 0.2 * uniform(state)
        )
    state.cost[count], state.columns = 0.01, count + 1
    state.work += 2 * state.first_reader[state.size] + 25 * state.size


@compiled
def _implies(state: State, target: int, signal: int) -> bool:
    """Whether one value of `signal` settles the target, on the sample rows that matter."""
    both = only_target = only_signal = neither = 0
    for word in range(WORDS - 1, -1, -1):
        high, low = (
            state.values[target, word] & state.care[word],
            ~state.values[target, word] & state.care[word],
        )
        both |= high & state.values[signal, word]
        only_target |= high & ~state.values[signal, word]
        only_signal |= low & state.values[signal, word]
        neither |= low & ~state.values[signal, word]
        if both and only_target and only_signal and neither:
            return False
    return True
