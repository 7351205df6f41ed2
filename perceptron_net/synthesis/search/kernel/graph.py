"""The piece's order, readers and levels, and its units' values on the sample rows."""

from typing import Any

import numpy as np

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.margins import load
from perceptron_net.synthesis.search.kernel.state import (
    FAN_IN,
    NO_DEADLINE,
    PLANES,
    WORDS,
    SearchState,
)

compiled(load)


@compiled
def add_wire(unit: Any, source: int, weight: int) -> None:
    for wire in range(unit.fan_in):
        if unit.source[wire] == source:
            unit.weight[wire] += weight
            return
    if unit.fan_in >= FAN_IN:
        raise AssertionError("a bug in the search gave a unit more wires than it has room for")
    unit.source[unit.fan_in] = source
    unit.weight[unit.fan_in] = weight
    unit.fan_in += 1


@compiled
def copy_unit(copy: Any, unit: Any) -> None:
    copy.fan_in, copy.threshold = unit.fan_in, unit.threshold
    for wire in range(unit.fan_in):
        copy.source[wire], copy.weight[wire] = unit.source[wire], unit.weight[wire]


@compiled
def keeps_margin(state: SearchState, unit: Any) -> bool:
    if not state.max_load:
        return True
    positive = negative = 0
    for wire in range(unit.fan_in):
        positive += max(unit.weight[wire], 0)
        negative -= min(unit.weight[wire], 0)
    return bool(load(positive, negative, unit.threshold, state.bipolar) <= state.max_load)


@compiled
def refresh(state: SearchState) -> None:
    """Work out the topological order, each signal's readers, and the levels."""
    for signal in range(state.size + 1):
        state.first_reader[signal] = 0
        state.cursor[signal] = -1
    count = 0
    for root in range(state.inputs, state.size):
        if not state.present[root] or state.cursor[root] >= 0:
            continue
        state.stack[0], state.cursor[root], state.level[root], height = root, 0, 1, 1
        while height:
            signal = state.stack[height - 1]
            unit = state.units[signal]
            if state.cursor[signal] == unit.fan_in:
                state.order[count] = signal
                state.required[signal] = (
                    state.deadline[signal] if state.pinned[signal] else NO_DEADLINE
                )
                count += 1
                height -= 1
                continue
            source = unit.source[state.cursor[signal]]
            if source >= state.inputs and state.cursor[source] < 0:
                state.stack[height], state.cursor[source], state.level[source] = source, 0, 1
                height += 1
            else:
                state.level[signal] = max(state.level[signal], state.level[source] + 1)
                state.first_reader[source] += 1
                state.cursor[signal] += 1
    state.count = count
    for signal in range(state.size):
        state.first_reader[signal + 1] += state.first_reader[signal]
    for position in range(count - 1, -1, -1):
        signal = state.order[position]
        unit = state.units[signal]
        for wire in range(unit.fan_in):
            source = unit.source[wire]
            state.first_reader[source] -= 1
            state.reader[state.first_reader[source]] = signal
            state.required[source] = min(state.required[source], state.required[signal] - 1)
    state.work += 4 * state.first_reader[state.size]


@compiled
def fan_out(state: SearchState, signal: int) -> int:
    readers: int = np.int64(state.first_reader[signal + 1]) - state.first_reader[signal]
    return readers


@compiled
def is_proposal(state: SearchState, signal: int) -> bool:
    """Whether it is a unit that nothing needs yet."""
    return signal >= state.inputs and not state.pinned[signal] and not fan_out(state, signal)


@compiled
def count_needed(state: SearchState) -> int:
    """How many units some output depends on. They, and no others, are left marked."""
    for signal in range(state.size):
        state.mark[signal] = state.pinned[signal]
    needed = 0
    for position in range(state.count - 1, -1, -1):
        signal = state.order[position]
        if state.mark[signal]:
            needed += 1
            unit = state.units[signal]
            for wire in range(unit.fan_in):
                state.mark[unit.source[wire]] = 1
    return needed


@compiled
def drop_unneeded(state: SearchState) -> None:
    if count_needed(state) < state.count:
        for signal in range(state.inputs, state.size):
            state.present[signal] = state.mark[signal]
        refresh(state)


@compiled
def simulate(state: SearchState, signal: int, block: int) -> bool:
    """Work out a unit on a block of rows, by bit-sliced addition. True if any value changed."""
    unit = state.units[signal]
    needed, total = unit.threshold, 0
    for wire in range(unit.fan_in):
        needed -= min(unit.weight[wire], 0)
        total += abs(unit.weight[wire])
    # A high threshold is tested as a low one on the inverted inputs, which needs fewer digits.
    flip = -1 if total - needed + 1 < needed else 0
    if flip:
        needed = total - needed + 1
    planes = 0
    while needed > 1 << planes:
        planes += 1
    # The sum starts at 2^planes − needed, so the unit fires when it carries into the top plane.
    start = (1 << planes) - needed if needed > 0 else 1
    digits, carry = state.planes, state.planes[PLANES - 1]
    for plane in range(planes + 1):
        for word in range(WORDS):
            digits[plane, word] = -(start >> plane & 1)
    for wire in range(unit.fan_in):
        size = min(abs(unit.weight[wire]), max(needed, 0))
        invert = flip ^ (-1 if unit.weight[wire] < 0 else 0)
        values = state.values[block, unit.source[wire]]
        for lowest in range(planes + 1):
            if size >> lowest & 1:
                for word in range(WORDS):
                    carry[word] = values[word] ^ invert
                for plane in range(lowest, planes):
                    digit = digits[plane]
                    for word in range(WORDS):
                        old, added = digit[word], carry[word]
                        digit[word], carry[word] = old ^ added, old & added
                for word in range(WORDS):
                    digits[planes, word] |= carry[word]
                state.work += 6 * (planes - lowest + 2)
    changed = 0
    result = state.values[block, signal]
    for word in range(WORDS):
        changed |= result[word] ^ digits[planes, word] ^ flip
        result[word] = digits[planes, word] ^ flip
    return changed != 0


@compiled
def resimulate(state: SearchState) -> None:
    """Bring the dirty units up to date, and then whatever their changes reach."""
    for position in range(state.count):
        signal = state.order[position]
        if state.dirty[signal]:
            state.dirty[signal] = 0
            changed = False
            for block in range(state.blocks):
                changed |= simulate(state, signal, block)
            if changed:
                for index in range(state.first_reader[signal], state.first_reader[signal + 1]):
                    state.dirty[state.reader[index]] = 1


@compiled
def record_sample(state: SearchState) -> int:
    """Keep a proof's counterexample in place of an old sample row, and return that row."""
    state.next_sample = (state.next_sample + 1) % (56 * WORDS)  # An eighth stay random.
    row: int = state.next_sample
    word, bit = row >> 6, row & 63
    for position in range(state.inputs + state.count):
        signal = position if position < state.inputs else state.order[position - state.inputs]
        if state.value[signal] < 0:  # Outside the proof's cone.
            state.value[signal] = state.values[0, signal, word] >> bit & 1
            if signal >= state.inputs:
                unit, total = state.units[signal], 0
                for wire in range(unit.fan_in):
                    total += unit.weight[wire] * state.value[unit.source[wire]]
                state.value[signal] = total >= unit.threshold
        state.values[0, signal, word] &= ~(1 << bit)
        state.values[0, signal, word] |= int(state.value[signal] == 1) << bit
    state.work += 10 * state.size
    return row
