"""The states that a clocked circuit can reach, by breadth-first search from its start."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of
from perceptron_net.logic.lowering import require_bits
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import output_bits, piece_rows
from perceptron_net.simulation.listing import counting
from perceptron_net.simulation.tabulation import with_outputs

NOWHERE = -1
"""The target of a transition whose next state is a don't-care."""


@dataclass(frozen=True, eq=False)
class Transitions:
    """Some transitions, a row for each, out of states that are first reached at step `depth`.

    `sources` and `targets` are states, numbered as they are found, with 0 for the start. `inputs`,
    `outputs` and `next_states` have a column for each bit, and the last two may hold `DONT_CARE`.
    `firsts` are the rows that reach a new state, in the order of those states' numbers.
    """

    depth: int
    sources: Array
    inputs: Array
    outputs: Array
    next_states: Array
    targets: Array
    firsts: Array


def reachable_states(
    circuit: Circuit,
    limit: int,
    *,
    care: Circuit | None = None,
    check: Callable[[], object] = lambda: None,
) -> Array:
    """(states, state bits) in order of depth. `check` is called often, and may raise to stop."""
    found = [np.array([circuit.start], np.uint8)]
    for piece in transitions(circuit, limit, care=care):
        check()
        found.append(piece.next_states[piece.firsts])
    return np.concatenate(found)


def transitions(
    circuit: Circuit, limit: int, *, care: Circuit | None = None, deaf: Circuit | None = None
) -> Iterator[Transitions]:
    """Every input in every reachable state, in order of depth, in pieces that are quick to make.

    Raises `LimitError` past `limit` states. `care` is that of the circuit's `Specification`.
    `deaf` reads the state, and is high where the inputs do not matter. Only one is then tried.
    """
    require_bits(circuit, "a search of the states")
    step, inputs = Specification(step_of(circuit), care), len(circuit.input_names)
    outputs, size = len(circuit.output_names), piece_rows(step.circuit)
    frontier = np.array([circuit.start], np.uint8)
    numbers = {_keys(frontier).item(): 0}
    for depth in count():
        first, found = len(numbers) - len(frontier), []
        for sources, rows in _with_inputs(circuit, frontier, size, deaf):
            ((_, results),) = with_outputs(step, [rows], len(frontier) << inputs)
            next_states = results[:, outputs:]
            targets, firsts = _numbered(next_states, numbers, open_ended=care is not None)
            limits.require(len(numbers), limit, "reachable states", circuit.location)
            found.append(next_states[firsts])
            yield Transitions(
                depth, first + sources, rows[:, :inputs], results[:, :outputs],
                next_states, targets, firsts,
            )  # fmt: skip
        if not len(frontier := np.concatenate(found)):
            return


def _with_inputs(
    circuit: Circuit, states: Array, size: int, deaf: Circuit | None
) -> Iterator[tuple[Array, Array]]:
    """Pieces of up to `size` rows of inputs and then state, with the index of each row's state."""
    width = len(circuit.input_names)
    once = output_bits(deaf, states)[:, 0] if deaf else np.zeros(len(states), np.uint8)
    for chosen, held in ((once, dict.fromkeys(range(width), 0)), (1 - once, {})):
        indices, together = np.flatnonzero(chosen), max(1, size >> width - len(held))
        for start in range(0, len(indices), together):
            some = indices[start : start + together]
            for inputs in counting(circuit, held, size):
                sources = some.repeat(len(inputs))
                yield sources, np.hstack([np.tile(inputs, (len(some), 1)), states[sources]])


def _numbered(
    states: Array, numbers: dict[object, int], *, open_ended: bool
) -> tuple[Array, Array]:
    """Each state's number, and the rows that bring new ones, which are added to `numbers`."""
    rows, targets = np.arange(len(states)), np.full(len(states), NOWHERE)
    if open_ended:
        rows = rows[(states != DONT_CARE).all(axis=1)]
    keys, firsts, groups = np.unique(_keys(states)[rows], return_index=True, return_inverse=True)
    known = len(numbers)
    own = np.array([numbers.setdefault(key, len(numbers)) for key in keys.tolist()], np.intp)
    targets[rows] = own[groups]
    return targets, rows[firsts[own >= known]]


def _keys(states: Array) -> Array:
    """One value for each state: an integer where that will do, since those sort quickest."""
    packed = np.packbits(states, axis=1, bitorder="little")
    words = np.zeros((len(states), max(8, packed.shape[1])), np.uint8)
    words[:, : packed.shape[1]] = packed
    return words.view("<u8" if words.shape[1] == 8 else f"V{words.shape[1]}")[:, 0]
