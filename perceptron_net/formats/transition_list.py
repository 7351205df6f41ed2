"""A machine's transitions as a state table lists them: merged, with don't-cares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.cubes import DONT_CARE, as_texts
from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.model import Port
from perceptron_net.dynamics.reaching import Reachable, search
from perceptron_net.errors import option
from perceptron_net.formats.two_level import irredundant_cubes
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.reachable import NOWHERE


@dataclass(frozen=True)
class Transition:
    """In state `source`, these `inputs` give these `outputs`, and then state `target`.

    States are positions among the reachable ones, and a target of None is a don't-care.
    """

    source: int
    inputs: str
    target: int | None
    outputs: str


@dataclass(frozen=True)
class TransitionList:
    """The `rows` have 0, 1 or - for each bit named in `inputs` and `outputs`."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rows: tuple[Transition, ...]


def list_transitions(reached: Reachable) -> TransitionList:
    circuit = reached.source.circuit
    free = with_inputs_held(circuit, reached.fixed).input_names
    inputs, outputs = [n for n in _high_first(circuit.inputs) if n in free], circuit.output_names
    at, fix = circuit.location, f"Hold some inputs still with {option('fixed')}."
    limits.require(
        reached.reachable << len(free), limits.MERGED_ROWS, "transitions to merge", at, fix
    )
    limits.require(reached.reachable, limits.LISTED_TRANSITIONS, "transitions to list", at, fix)
    shown = _high_first(circuit.outputs)
    columns = list(map({name: n for n, name in enumerate(outputs)}.__getitem__, shown))
    places = np.array([1 << inputs[::-1].index(name) for name in free], np.int64)
    targets = np.empty((reached.reachable, 1 << len(free)), np.int64)
    answers = np.empty((*targets.shape, len(outputs)), np.uint8)
    for piece in search(reached.source, reached.fixed):
        where = piece.sources, piece.inputs @ places
        targets[where], answers[where] = piece.targets, piece.outputs[:, columns]
    rows = []
    for source in range(reached.reachable):
        for row in _merged(source, targets[source], answers[source], len(free)):
            rows.append(row)
            limits.require(len(rows), limits.LISTED_TRANSITIONS, "transitions to list", at, fix)
    rows.sort(key=lambda row: (row.source, row.inputs.replace("-", "0")))
    return TransitionList(tuple(inputs), tuple(shown), tuple(rows))


def _high_first(ports: Sequence[Port]) -> list[str]:
    return [name for port in ports for name in reversed(port.bit_names)]


def _merged(source: int, targets: Array, outputs: Array, inputs: int) -> Iterator[Transition]:
    """One state's transitions, from its target and outputs on each row of inputs."""
    results = np.hstack([targets[:, None].view(np.uint8), outputs])
    keys = results.view(f"V{results.shape[1]}")[:, 0]
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    for group, row in enumerate(firsts):
        target = None if targets[row] == NOWHERE else int(targets[row])
        if target is not None or (outputs[row] != DONT_CARE).any():
            table = np.packbits(groups == group, bitorder="little").tobytes()
            for cube in irredundant_cubes(int.from_bytes(table, "little"), inputs):
                yield Transition(source, cube, target, as_texts(outputs[row, None])[0])
