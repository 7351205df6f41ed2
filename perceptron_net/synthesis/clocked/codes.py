"""Fewer states for a state table, and codes for them that suit threshold units."""

import math
import random
from dataclasses import replace

import networkx as nx
import numpy as np

from perceptron_net.circuit.state_machine import ANY_STATE, StateMachine

_SWAPS = 4000
_CELLS_SCORED = 200_000_000  # By all of the swaps, so a long table gets fewer.
_FIRST_HEAT = 0.02  # The share of the score that an early swap may well lose.
_SIGNS = np.array([-1.0, 1.0, 0.0])  # For 0, 1 and a don't-care.


def reduced(machine: StateMachine) -> StateMachine:
    """Without the states that cannot be reached, and with those that have like rows merged."""
    cubes, sources, targets = machine.cubes, machine.sources.tolist(), machine.targets.tolist()
    graph = nx.DiGraph([(0, 0), *zip(sources, targets, strict=True)])
    reached = sorted(nx.descendants(graph, 0) - {ANY_STATE} | {0})
    said = list(map(bytes, np.hstack([cubes.patterns, cubes.values])))
    classes, count = dict.fromkeys(reached, 0), 0
    while count < (count := max(classes.values()) + 1):  # Split classes until none splits.
        rows: dict[int, set[object]] = {state: set() for state in reached}
        for source, bits, target in zip(sources, said, targets, strict=True):
            if source in rows:
                rows[source].add((bits, classes.get(target)))
        numbers: dict[object, int] = {}
        classes = {s: numbers.setdefault(frozenset(rows[s]), len(numbers)) for s in reached}

    members: list[list[int]] = [[] for _ in range(count)]
    for state, number in classes.items():
        members[number].append(state)
    kept = np.isin(sources, [states[0] for states in members])
    number_of = np.array([classes.get(s, ANY_STATE) for s in range(len(machine.names) + 1)])
    return StateMachine(
        tuple("/".join(machine.names[state] for state in states) for states in members),
        replace(
            cubes, patterns=cubes.patterns[kept], values=cubes.values[kept], lines=cubes.lines[kept]
        ),
        number_of[machine.sources[kept]],
        number_of[machine.targets[kept]],
    )


def linear_codes(machine: StateMachine, rng: random.Random) -> list[int]:
    """Codes of the fewest bits under which each output and next bit is nearly a weighted sum.

    The score is the sum of their squared correlations with the inputs and the state bits (their
    Chow parameters), which is large for threshold functions. It is raised by annealing.
    """
    count, width = len(machine.names), machine.width
    inputs, outputs = _SIGNS[machine.cubes.patterns], _SIGNS[machine.cubes.values]
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    signs = _SIGNS[np.arange(1 << width)[:, None] >> np.arange(width) & 1]
    specified = (machine.targets != ANY_STATE)[:, None]

    def score(codes: list[int]) -> float:
        bits = signs[codes]
        given = np.hstack([inputs, bits[machine.sources]])
        wanted = np.hstack([outputs, bits[machine.targets] * specified])
        return float(np.square(given.T @ wanted).sum())

    codes = list(range(1 << width))
    now = score(codes)
    cells = len(inputs) * (inputs.shape[1] + outputs.shape[1] + 2 * width)
    swaps = min(_SWAPS, _CELLS_SCORED // max(cells, 1))
    for done in range(swaps):
        a, b = rng.randrange(count), rng.randrange(len(codes))
        trial = codes.copy()
        trial[a], trial[b] = codes[b], codes[a]
        heat = _FIRST_HEAT * now * (1 - done / swaps)
        if (new := score(trial)) >= now + heat * math.log(1 - rng.random()):
            codes, now = trial, new
    return [code ^ codes[0] for code in codes[:count]]  # So the start is all low.
