"""New units, made at random from old ones, for retraining to take or leave.

Swapping a unit for a proposal keeps the size and changes the shape, which is how the walk gets
out of a network that no single resubstitution can shrink.
"""

from typing import Any

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.search.kernel.graph import add_wire, keeps_margin, refresh, simulate
from perceptron_net.synthesis.search.kernel.state import (
    PROOF_SLOTS,
    SLOTS,
    WORDS,
    SearchState,
    below,
    uniform,
)

_PROPOSALS = 6
_SMALL_GATE, _SOME_WIRES, _ONE_SIGN_CHANGED, _ALL_WIRES = range(4)


@compiled
def propose(state: SearchState, old: int, reader: int, latest: int) -> None:
    """Add a few variations on `old` and its `reader`, with levels under `latest`."""
    slot = state.inputs
    for _ in range(_PROPOSALS):
        while state.present[slot]:
            slot += 1
        if slot >= SLOTS - PROOF_SLOTS:
            break
        _vary(state, state.units[slot], old, reader, latest - 1)
        if not keeps_margin(state, state.units[slot]):
            continue
        simulate(state, slot, 0)
        ones, zeros, same, opposite = 0, 0, -1, -1
        for word in range(WORDS):
            value = state.values[0, slot, word]
            ones, zeros = ones | value, zeros | ~value
            same &= ~(value ^ state.values[0, old, word])
            opposite &= value ^ state.values[0, old, word]
        # Keep it unless it is constant, or repeats `old`. The inverse of `old` is a repeat too,
        # except under a margin, which depends on which way up a signal is.
        if ones and zeros and same != -1 and (opposite != -1 or state.max_load):
            for block in range(1, state.blocks):
                simulate(state, slot, block)
            state.present[slot] = 1
            state.size = max(state.size, slot + 1)
    refresh(state)


@compiled
def _vary(state: SearchState, new: Any, old: int, reader: int, latest: int) -> None:
    """Some wires of one of the two units, a wire or two from nearby, and a threshold in range."""
    model = state.units[old if below(state, 2) else reader]
    style = below(state, 4)
    keep = 0.0 if style == _SMALL_GATE else 0.6 if style == _SOME_WIRES else 1.0
    new.fan_in, new.threshold, heaviest = 0, model.threshold, 1
    for wire in range(model.fan_in):
        source, weight = model.source[wire], model.weight[wire]
        if source != old and state.level[source] < latest and uniform(state) < keep:
            add_wire(new, source, weight)
            heaviest = max(heaviest, abs(weight))
        else:
            new.threshold -= weight * below(state, 2)
    if style == _ONE_SIGN_CHANGED and new.fan_in:
        wire = below(state, new.fan_in)
        new.weight[wire] = -new.weight[wire]
        new.threshold += new.weight[wire]
    for _ in range(2 + below(state, 2) if style == _SMALL_GATE else below(state, 2)):
        source = old if below(state, 2) else reader
        for _ in range(1 + (below(state, 4) == 0)):
            if source >= state.inputs and state.units[source].fan_in:
                source = state.units[source].source[below(state, state.units[source].fan_in)]
        full = new.fan_in >= state.max_fan_in  # The copied wires may be past the limit already.
        if full or source in (old, reader) or state.level[source] >= latest:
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
    if state.max_load and below(state, 2):
        new.threshold = 1 - new.threshold
        for wire in range(new.fan_in):
            new.weight[wire] = -new.weight[wire]
