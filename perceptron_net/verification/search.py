"""The one question behind equivalence and solving: does any input make one of these true?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from perceptron_net.circuit.model import Circuit
from perceptron_net.logic.cells import FALSE, Cell, Cells
from perceptron_net.logic.small_cones import copy_cone, support_of
from perceptron_net.numeric.exact import Number
from perceptron_net.simulation.definition import run_row
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.exhaustion import by_exhaustion, seconds_to_exhaust
from perceptron_net.verification.sat import Assignment, Sat

Method = Literal[
    "structure", "exhaustion", "simulation", "sat", "regions", "lp", "states", "unrolling",
    "induction", "timeout", "limit",
]  # fmt: skip

_QUICK_SECONDS = 0.1
_DIRECT_CONFLICTS = 20_000
# Past this, one step of the search, such as a call of CaDiCaL, can outlast a timeout by seconds.
_CELLS_IN_THIS_PROCESS = 100_000


@dataclass(frozen=True)
class Finding:
    """A bit for each input, or None if it is proved that there is no such row."""

    row: list[int] | None
    method: Method


def output_bits(circuit: Circuit, row: Sequence[Number]) -> list[Number]:
    """What the defining evaluator gives for a row: the check on every row that is found."""
    signals, _ = run_row(circuit, row)
    return [signals[signal] for signal in circuit.output_signals]


def find_row(
    cells: Cells, goals: Sequence[int], deadline: Deadline, *, likely: bool = False
) -> Finding:
    """A row that makes some goal true. If one is `likely`, SAT looks for it before any merging.

    Raises `OutOfTime` if the deadline runs out first.
    """
    goals = [goal for goal in dict.fromkeys(goals) if goal != FALSE]
    if not goals:
        return Finding(None, "structure")
    if len(cells.cells) <= _CELLS_IN_THIS_PROCESS:
        return _find_row(cells.inputs, cells.cells, goals, likely, deadline)
    from perceptron_net.verification.worker import run_in_worker

    return run_in_worker(partial(_find_row, cells.inputs, cells.cells, goals, likely), deadline)


def _find_row(
    inputs: int, listed: list[Cell], goals: Sequence[int], likely: bool, deadline: Deadline
) -> Finding:
    """Takes the cells as a bare list, which is quick to send to a worker."""
    cells = Cells(inputs)
    cells.cells = listed
    support, cone = support_of(cells, goals)
    needed = Cells(len(support))
    made = copy_cone(cells, cone, needed, dict(zip(support, needed.input_literals, strict=True)))
    found, method = _decide(
        needed, [made[goal >> 1] ^ goal & 1 for goal in goals], deadline, likely
    )
    if found is None:
        return Finding(None, method)
    high = {support[position] for position, value in found.items() if value}
    return Finding([int(node in high) for node in range(1, cells.first)], method)


def _decide(
    cells: Cells, goals: Sequence[int], deadline: Deadline, likely: bool
) -> tuple[Assignment | None, Method]:
    seconds = seconds_to_exhaust(cells)
    if seconds > _QUICK_SECONDS:
        try:
            return _reason(cells, goals, deadline.before_fallback(seconds), likely)
        except OutOfTime:
            deadline.check()
    return by_exhaustion(cells, cells.any_of(goals), deadline), "exhaustion"


def _reason(
    cells: Cells, goals: Sequence[int], deadline: Deadline, likely: bool
) -> tuple[Assignment | None, Method]:
    from perceptron_net.verification.classes import NodeClasses  # These load NumPy and LLVM.
    from perceptron_net.verification.sat_sweeping import by_merging

    classes = NodeClasses(cells, goals)
    if classes.witness is not None:
        return classes.witness, "simulation"
    if likely and len(goals) == 1:
        answer = Sat(cells, deadline).satisfy(goals, _DIRECT_CONFLICTS)
        if answer is not None:
            return None if answer is False else answer, "sat"
    return by_merging(cells, goals, classes, deadline), "sat"
