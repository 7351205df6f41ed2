"""scikit-learn's penalties, which shrink the weights, but not the bias, at every row."""

from typing import NamedTuple

from perceptron_net.numeric.loops import inlined
from perceptron_net.numeric.signs import Array


class Penalty(NamedTuple):
    """L1 is Tsuruoka's cumulative penalty: a weight that stops at 0 gets the rest later."""

    l2_factor: float
    l1_step: float
    cumulative: Array  # For each gate, all the L1 steps so far.
    received: Array  # For each weight, how far they have moved it.


@inlined
def apply_l2(weights: Array, penalty: Penalty | None) -> None:
    if penalty is not None:
        for gate in range(weights.shape[0]):
            for column in range(weights.shape[1] - 1):
                weights[gate, column] *= penalty.l2_factor


@inlined
def apply_l1(weights: Array, penalty: Penalty | None) -> None:
    if penalty is not None:
        for gate in range(weights.shape[0] if penalty.l1_step else 0):
            penalty.cumulative[gate] += penalty.l1_step
            due = penalty.cumulative[gate]
            for column in range(weights.shape[1] - 1):
                before, received = weights[gate, column], penalty.received[gate, column]
                if before > 0:
                    weights[gate, column] = max(0.0, before - (due + received))
                elif before < 0:
                    weights[gate, column] = min(0.0, before + (due - received))
                penalty.received[gate, column] += weights[gate, column] - before
