"""Trying every input."""

import math
from functools import partial

from perceptron_net import limits
from perceptron_net.logic.cells import Cells
from perceptron_net.logic.small_cones import truth_tables
from perceptron_net.parallel import ranges, run_all
from perceptron_net.simulation.engines import compiled_costs, quickest
from perceptron_net.simulation.listing import every_row
from perceptron_net.simulation.program import schedule, schedule_instructions
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.sat import Assignment

# Up to here, integers finish before the compiled evaluator has loaded.
_INTEGER_INPUTS, _INTEGER_BITS = 20, 1 << 28
_RANGE_SECONDS = 0.02


def seconds_to_exhaust(cells: Cells) -> float:
    if cells.inputs > limits.COUNT_INPUTS:
        return math.inf
    if _fits_integers(cells):
        return 0
    return min(cost.seconds(1 << cells.inputs) for cost in compiled_costs(cells.nodes).values())


def by_exhaustion(cells: Cells, goal: int, deadline: Deadline) -> Assignment | None:
    """The first row that makes the goal true, if any does."""
    if _fits_integers(cells):
        inputs, cone = range(1, cells.first), range(cells.first, cells.nodes)
        (table,) = truth_tables(cells, inputs, cone, [goal])
        row = (table & -table).bit_length() - 1 if table else None
    else:
        row = _first_compiled(cells, goal, deadline)
    return None if row is None else {bit: bool(row >> bit & 1) for bit in range(cells.inputs)}


def _fits_integers(cells: Cells) -> bool:
    return cells.inputs <= _INTEGER_INPUTS and cells.nodes << cells.inputs <= _INTEGER_BITS


def _first_compiled(cells: Cells, goal: int, deadline: Deadline) -> int | None:
    from perceptron_net.simulation import compiled, jit  # LLVM is slow to load.

    costs, rows = compiled_costs(cells.nodes), 1 << cells.inputs
    if (engine := quickest(costs, rows)) == "unrolled":
        kernel = compiled.unrolled(schedule_instructions(cells, [goal], ternary=jit.host().ternary))
    else:
        kernel = compiled.interpreted(schedule(cells, [goal]))
    count = partial(kernel.count, every_row(cells.inputs))
    size = 1 << max(11, int(_RANGE_SECONDS / costs[engine].row).bit_length() - 1)
    for part, (ones,) in run_all(lambda r: (r, count(r.start, r.stop)), ranges(rows, size)):
        if ones:
            start, stop = part.start, part.stop
            while stop - start > 64:
                middle = (start + stop) // 2
                start, stop = (start, middle) if count(start, middle)[0] else (middle, stop)
            return next(row for row in range(start, stop) if count(start, row + 1)[0])
        if part.stop < rows:
            deadline.check()
            deadline.progress(part.stop, rows)
    return None
