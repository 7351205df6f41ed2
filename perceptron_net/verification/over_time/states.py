"""Trying every input in every state that can be reached."""

from contextlib import suppress

import numpy as np

from perceptron_net.errors import LimitError
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.reachable import transitions
from perceptron_net.verification.over_time.knowledge import Knowledge, Search
from perceptron_net.verification.over_time.machine import Machine

SEARCHED_INPUTS = 24
_MOST_STATES, _MOST_STATE_BITS = 1 << 22, 1 << 29  # About 1 GB.


def by_states(machine: Machine, known: Knowledge) -> Search:
    limit = min(_MOST_STATES, _MOST_STATE_BITS // len(machine.nexts))
    # For each state but the start, the state and the inputs from which it was first reached.
    parents: list[Array] = []
    causes: list[Array] = []
    with suppress(LimitError):
        for piece in transitions(machine.as_circuit(), limit):
            known.clear = max(known.clear, piece.depth)
            if piece.outputs.any():
                row = piece.outputs.argmax()
                state, rows = piece.sources[row], [piece.inputs[row]]
                if state:
                    parent, cause = np.concatenate(parents), np.concatenate(causes)
                while state:
                    rows.append(cause[state - 1])
                    state = parent[state - 1]
                steps = (zip(machine.inputs, bits.tolist(), strict=True) for bits in rows[::-1])
                known.shortest, known.method = list(map(dict, steps)), "states"
                return
            parents.append(piece.sources[piece.firsts])
            causes.append(piece.inputs[piece.firsts])
            yield
        known.enough, known.method = 0, "states"
