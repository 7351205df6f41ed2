"""The loops that follow states to their cycles, in place.

`links[s]` has the state after s, with a mark in its top two bits. `weights[s]` says how many of the
circuit's states s stands for. Each loop looks at the states from `first` up to `last`, and follows
them wherever they lead. One walk can be very long, so setting `watch.stop` ends it.
"""

import ctypes

from perceptron_net import limits
from perceptron_net.numeric.loops import counters
from perceptron_net.numeric.signs import Array

STATE = (1 << limits.STATE_BITS) - 1
MARK = 3 << limits.STATE_BITS
UNSEEN, ON_PATH, ON_CYCLE, SHORTCUT = (mark << limits.STATE_BITS for mark in range(4))


@counters
class Watch(ctypes.Structure):
    """What a loop shares with the thread that waits for it."""

    steps: int
    stop: int


def drain(links: Array, weights: Array, first: int, last: int, watch: Watch) -> None:
    """Move each weight onto the cycle that its state ends in. Only cycles keep their links."""
    for start in range(first, last):
        if not weights[start]:
            continue
        end = start
        while links[end] & MARK == UNSEEN and not watch.stop:
            links[end] |= ON_PATH
            end = links[end] & STATE
            watch.steps += 1
        # If the path has met itself, this goes once round the new cycle.
        while links[end] & MARK == ON_PATH and not watch.stop:
            links[end] ^= ON_PATH ^ ON_CYCLE
            end = links[end] & STATE
        if links[end] & MARK == SHORTCUT:
            end = links[end] & STATE
        state = start
        while links[state] & MARK == ON_PATH and not watch.stop:
            following = links[state] & STATE
            weights[end] += weights[state]
            weights[state], links[state] = 0, SHORTCUT | end
            state = following


def gather(
    links: Array, weights: Array, periods: Array, first: int, last: int, watch: Watch
) -> None:
    """After `drain`, move a cycle's weights to its least state, s. Its period goes to s - first."""
    for start in range(first, last):
        if not weights[start]:
            continue
        state, period = links[start] & STATE, 1
        while state != start and not watch.stop:
            weights[start] += weights[state]
            weights[state] = 0
            state, period = links[state] & STATE, period + 1
        periods[start - first] = period
