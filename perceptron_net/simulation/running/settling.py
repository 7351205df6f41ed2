"""Running a circuit that has no inputs until its state repeats."""

from typing import NamedTuple

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.running.machine import machine_for

SETTLING_STEPS = 1_000
"""The most that a run takes when it is not told how many."""


class Repeat(NamedTuple):
    """From step `first` on, the state comes back every `period` steps."""

    first: int
    period: int


def first_repeat(circuit: Circuit, start: Array) -> Repeat | None:
    """Where the run from these state bits settles or starts to cycle, within `SETTLING_STEPS`."""
    machine = machine_for(circuit, circuit.next_signals)
    seen, state = {start.tobytes(): 0}, start
    while (left := SETTLING_STEPS + 1 - len(seen)) > 0:
        # Most nets settle in a few steps, so the stretches start short.
        pieces = machine.pieces(state[None], _no_inputs, min(len(seen) // 2 + 1, left))
        for state in (row for _, shown in pieces for row in shown[0]):
            if (first := seen.get(key := state.tobytes())) is not None:
                return Repeat(first, len(seen) - first)
            seen[key] = len(seen)
    return None


def _no_inputs(start: int, stop: int) -> Array:
    return np.empty((1, stop - start, 0), np.uint8)
