"""Meeting a goal in a network that may have real inputs, state, both or neither."""

from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import input_index
from perceptron_net.logic.cells import FALSE
from perceptron_net.numeric.exact import Number
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.search import Method, find_row

Inputs = dict[str, Number] | dict[str, list[Number]]
"""A value for each input port or, over time, a list with one for each step."""


@dataclass(frozen=True)
class Witness:
    """The shortest run, as a row of the ports for each step, or None after a proof of none."""

    rows: Sequence[Sequence[Number]] | None
    method: Method


def meet(
    cells: Miter, goals: Sequence[int], deadline: Deadline, *, likely: bool = False
) -> Witness:
    """Inputs that make some goal true. Raises `OutOfTime` if that stays undecided."""
    if all(goal == FALSE for goal in goals):
        return Witness(None, "structure")
    if cells.start:
        from perceptron_net.verification.over_time.search import find_run  # These load NumPy.

        return Witness(*find_run(cells, cells.any_of(goals), deadline))
    if cells.half_spaces:
        from perceptron_net.verification.reals.search import find_real_row

        row, method = find_real_row(cells, cells.any_of(goals), deadline)
        return Witness(None if row is None else [row], method)
    found = find_row(cells, goals, deadline, likely=likely)
    return Witness(None if found.row is None else [found.row], found.method)


def named_inputs(circuit: Circuit, rows: Sequence[Sequence[Number]], *, over_time: bool) -> Inputs:
    """Rows of a circuit's input bits, as users give them."""
    steps = [input_index(circuit).values(row) for row in rows]
    return {name: [step[name] for step in steps] for name in steps[0]} if over_time else steps[0]
