"""Trying every input in every state that can be reached."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import LimitError
from perceptron_net.logic.cells import FALSE, TRUE, XOR, Cells
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.reachable import transitions
from perceptron_net.verification.over_time.knowledge import Knowledge, Search
from perceptron_net.verification.over_time.machine import Machine

_MOST_STATES, _MOST_STATE_BITS = 1 << 22, 1 << 29  # About 1 GB.


def by_states(machine: Machine, known: Knowledge) -> Search:
    limit = min(_MOST_STATES, _MOST_STATE_BITS // len(machine.nexts))
    # For each state but the start, the state and the inputs from which it was first reached.
    parents: list[Array] = []
    causes: list[Array] = []
    with suppress(LimitError):
        for piece in transitions(machine.as_circuit(), limit, deaf=_deaf_states(machine)):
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


def _deaf_states(machine: Machine) -> Circuit | None:
    """A circuit that is high in states that settle the step alone, such as those of a busy machine.

    It simulates with three values, in which every input is unknown.
    """
    cells = Cells(machine.cells.inputs)
    sure = {FALSE: FALSE, TRUE: TRUE}  # For each literal, where it is true whatever the inputs.
    for node in (*machine.inputs, *machine.nexts):
        for literal in (2 * node, 2 * node + 1):
            sure[literal] = literal if node in machine.nexts else FALSE
    for node in machine.cone:
        kind, a, b, c = machine.cells.cells[node - cells.first]
        for low in (0, 1):
            if kind == XOR:
                ways = (cells.and_(sure[a ^ n], sure[b ^ n ^ low ^ 1]) for n in (0, 1))
                sure[2 * node + low] = cells.any_of(ways)
            else:  # An AND is a majority whose third literal is false.
                sure[2 * node + low] = cells.majority(sure[a ^ low], sure[b ^ low], sure[c ^ low])
    results = (machine.goal, *machine.nexts.values())
    settled = cells.all_of(cells.or_(sure[literal], sure[literal ^ 1]) for literal in results)
    if settled == FALSE or not machine.inputs:
        return None
    return replace(Machine.of(cells, settled, {}, {}), inputs=list(machine.nexts)).as_circuit()
