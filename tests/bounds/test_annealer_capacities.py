"""The annealer with its slots for gates nearly full, and full."""

import numpy as np
import pytest

from perceptron_net.learning.learners import annealing_moves as moves
from perceptron_net.learning.learners.annealing_moves import AND, XOR, anneal, new_state

pytestmark = pytest.mark.bounds

MOST = moves._MOST_GATES


def mistakes_and_size(gates, bits, labels):
    """From the gates alone. A loop among them would never finish, so the steps are counted."""
    values = dict(enumerate([np.zeros(len(bits), np.uint8), *bits.T]))
    waiting = [len(gates) - 1]
    for _ in range(4 * len(gates)):
        a, b, kind = gates[waiting[-1]]
        if missing := [x >> 1 for x in (a, b) if x >> 1 not in values]:
            waiting.append(missing[0])
            continue
        x, y = values[a >> 1] ^ a & 1, values[b >> 1] ^ b & 1
        values[waiting.pop()] = x & y if kind == AND else x ^ y
        if not waiting:
            return (values[len(gates) - 1] != labels).sum(), len(values) - bits.shape[1] - 2
    raise AssertionError("the gates form a loop")


@pytest.mark.parametrize("size", [0, MOST - moves._LONGEST_TERM - 1, MOST - 1, MOST])
@pytest.mark.parametrize(("rows", "inputs"), [(63, 1), (64, 47), (65, 48), (700, 1200)])
def test_gates_stay_in_their_slots(size, rows, inputs):
    rng = np.random.default_rng([size, rows])
    bits, labels = rng.integers(0, 2, (rows, inputs), np.uint8), rng.integers(0, 2, rows, np.uint8)
    state, literal = new_state(bits, labels, rng), 2
    for gate in range(inputs + 1, inputs + 1 + size):  # A chain is also the deepest circuit.
        state.gates[gate] = literal, 2 * rng.integers(1, inputs + 1), XOR
        literal = 2 * gate
    state.gates[-1] = literal, 1, AND
    chain, sizes = state.gates.copy(), []
    for seed in range(12):
        state.gates[:] = chain
        # A price below zero pays for each gate, so the moves press against the limit.
        found = anneal(state, -2.0 if seed % 4 else 1.0, 0.5, 2000 * (1 + seed), seed)
        assert found == mistakes_and_size(state.gates.tolist(), bits, labels)
        sizes.append(found[1])
    assert min(size + 1, MOST) <= max(sizes) <= MOST
