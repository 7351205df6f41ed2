"""Giving one unit new sources and weights, proved to leave every output as it was."""

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.search.kernel.cdcl import PROVED, REFUTED, never_both
from perceptron_net.synthesis.search.kernel.divisors import choose_divisors
from perceptron_net.synthesis.search.kernel.graph import (
    add_wire,
    copy_unit,
    fan_out,
    is_proposal,
    keeps_margin,
    record_sample,
    refresh,
    resimulate,
    simulate,
)
from perceptron_net.synthesis.search.kernel.simplex import (
    add_row,
    round_weights,
    solve,
    start_program,
)
from perceptron_net.synthesis.search.kernel.state import (
    CONFLICTS,
    PROOF_SLOTS,
    ROWS,
    SLOTS,
    WORDS,
    SearchState,
    below,
)

# The proof slots hold the candidate, a twin of each unit in the window, and the comparisons.
_CANDIDATE = SLOTS - PROOF_SLOTS
_WINDOW = 12
_COMPARISONS = _CANDIDATE + _WINDOW + 1
_CHANGED, _NOTICED = SLOTS - 2, SLOTS - 1  # High if the target differs; if a later unit does.

_ROWS_AT_ONCE = 4
_REFUTATIONS = 30  # Counterexamples to learn from before giving a unit up.
# Conflicts allowed in a proof. The hard ones are worth their time only when they remove a unit.
_TO_REWIRE, _TO_FREE_A_READER, _TO_REMOVE = 150, 600, CONFLICTS


@compiled
def retrain(state: SearchState, target: int, banned: int, latest: int, removing: bool) -> bool:
    """Try to rebuild `target` without the signal `banned`, from signals of level under `latest`.

    It need only agree with its old self on rows where the outputs would notice a change.
    """
    _open_window(state, target)
    choose_divisors(state, target, banned, latest)
    start_program(state)
    candidate = state.units[_CANDIDATE]
    ceiling = 20.0  # Give up on fits that cost far more than the present weights.
    for wire in range(state.units[target].fan_in):
        ceiling += 2 * abs(state.units[target].weight[wire])
    for constant in range(2):  # Start with a few rows where it is low, and a few where high.
        candidate.fan_in, candidate.threshold = 0, constant
        _add_wrong_rows(state, target)
    refutations = 0
    while state.rows < ROWS - _ROWS_AT_ONCE:
        if not (solve(state, ceiling) and round_weights(state, candidate)):
            return False
        if _add_wrong_rows(state, target):
            continue
        if _same_wires(state, target) and _same_values(state, target):
            return False
        if not keeps_margin(state, candidate):
            return False
        if not state.complete:
            verdict = _prove(state, target, _patience(state, banned) if removing else _TO_REWIRE)
            if verdict == REFUTED and refutations < _REFUTATIONS:
                refutations += 1
                sample = record_sample(state)
                state.care[0, sample >> 6] |= 1 << (sample & 63)
                add_row(state, 0, sample, target)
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
        return True
    return False


@compiled
def _patience(state: SearchState, removed: int) -> int:
    candidate = state.units[_CANDIDATE]
    for wire in range(candidate.fan_in):
        if is_proposal(state, candidate.source[wire]):
            return _TO_REWIRE
    return _TO_REMOVE if fan_out(state, removed) == 1 else _TO_FREE_A_READER


@compiled
def _same_wires(state: SearchState, target: int) -> bool:
    unit, candidate = state.units[target], state.units[_CANDIDATE]
    shared = 0
    for wire in range(unit.fan_in):
        for other in range(candidate.fan_in):
            shared += unit.source[wire] == candidate.source[other]
    return bool(shared == unit.fan_in == candidate.fan_in)


@compiled
def _same_values(state: SearchState, target: int) -> bool:
    differences = 0
    for word in range(WORDS):
        differences |= state.values[0, target, word] ^ state.values[0, _CANDIDATE, word]
    return differences == 0


@compiled
def _add_wrong_rows(state: SearchState, target: int) -> bool:
    """Add a few sample rows that matter and that the candidate gets wrong, if there are any."""
    for block in range(state.blocks):
        if block == state.cared:  # Most candidates fail in the first block.
            _find_care(state, target, block)
        simulate(state, _CANDIDATE, block)
        values, added, start = state.values[block], 0, below(state, WORDS)
        for step in range(WORDS):
            word = (start + 37 * step) % WORDS
            wrong = (values[_CANDIDATE, word] ^ values[target, word]) & state.care[block, word]
            if wrong:
                bit = below(state, 64)
                while not wrong >> bit & 1:
                    bit = (bit + 1) & 63
                add_row(state, block, 64 * word + bit, target)
                added += 1
                if added == _ROWS_AT_ONCE:
                    break
        if added:
            return True
    return False


@compiled
def _open_window(state: SearchState, target: int) -> None:
    """Mark what is downstream of `target`, and make trial copies of the first few such units."""
    for signal in range(state.size):
        state.twin[signal] = signal
        state.downstream[signal] = 0
    state.window[0], state.twin[target], state.downstream[target] = target, _CANDIDATE, 1
    count, index, most = 1, 0, 1 + below(state, _WINDOW)
    while index < count:
        signal = state.window[index]
        index += 1
        if count + fan_out(state, signal) <= most and (state.complete or not state.pinned[signal]):
            for use in range(state.first_reader[signal], state.first_reader[signal + 1]):
                reader = state.reader[use]
                if state.twin[reader] == reader:
                    state.window[count], state.twin[reader] = reader, _CANDIDATE + count
                    count += 1
    state.windowed, state.cared = count, 0
    for position in range(state.count):
        signal = state.order[position]
        if not state.downstream[signal]:
            continue
        for use in range(state.first_reader[signal], state.first_reader[signal + 1]):
            state.downstream[state.reader[use]] = 1
        if state.twin[signal] != signal and signal != target:
            copy = state.units[state.twin[signal]]
            copy_unit(copy, state.units[signal])
            for wire in range(copy.fan_in):
                copy.source[wire] = state.twin[copy.source[wire]]
    state.work += 4 * state.size


@compiled
def _find_care(state: SearchState, target: int, block: int) -> None:
    """The rows of a block on which flipping `target` changes a signal that leaves the window."""
    values, care = state.values[block], state.care[block]
    for word in range(WORDS):
        values[_CANDIDATE, word] = ~values[target, word]
        care[word] = 0
    for position in range(state.count):
        signal = state.order[position]
        twin = state.twin[signal]
        if twin == signal:
            continue
        if signal != target:
            simulate(state, twin, block)
        escapes = -1 if _is_read_outside(state, signal) else 0
        if escapes or state.pinned[signal]:
            mask = state.mask[signal]
            matters = values[mask] if mask else state.matters[block, signal]
            for word in range(WORDS):
                changed = values[signal, word] ^ values[twin, word]
                care[word] |= changed & (escapes | matters[word])
    state.cared += 1


@compiled
def _is_read_outside(state: SearchState, signal: int) -> bool:
    for use in range(state.first_reader[signal], state.first_reader[signal + 1]):
        if state.twin[state.reader[use]] == state.reader[use]:
            return True
    return False


@compiled
def _prove(state: SearchState, target: int, patience: int) -> int:
    """Look for an input on which the candidate changes a signal that leaves the window."""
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
            if state.mask[signal] and not _is_read_outside(state, signal):
                add_wire(unit, state.mask[signal], 1)
                unit.threshold = 2
            add_wire(state.units[_NOTICED if index else _CHANGED], slot, 1)
            slot += 1
        if exposed and not index:
            return never_both(state, _CHANGED, _CHANGED, patience)
    return never_both(state, _CHANGED, _NOTICED, patience)
