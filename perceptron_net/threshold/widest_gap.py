"""The linear program behind a verdict, in floats: maximise t where z·v ≥ t and −1 ≤ v ≤ 1."""

from functools import partial
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.threshold.highs import add_rows, with_program

LP_WORK = 1 << 35  # Simplex steps times the numbers in the program.
_SLICE_WORK = 1 << 27  # Ctrl-C is seen between slices.
_TOLERANCE = 1e-9


class Proposal(NamedTuple):
    """The best v and its t. If t is 0, a combination of the `support` rows is zero."""

    direction: Array
    gap: float
    support: list[int]


def widest_gap(cone: Array) -> Proposal | None:
    """Solve for the rows z of `cone`, or give None past `LP_WORK`.

    Few rows bind, so the program starts with a sample and takes in those that it gets wrong.
    """
    return with_program(
        partial(_solve, cone), presolve="off", solver="simplex",
        primal_feasibility_tolerance=_TOLERANCE, dual_feasibility_tolerance=_TOLERANCE,
    )  # fmt: skip


def _solve(cone: Array, solver: Any, interrupted: Event) -> Proposal | None:
    count, width = cone.shape
    bounds = np.append(np.ones(width), width + 1)
    solver.addVars(width + 1, -bounds, bounds)
    solver.changeColCost(width, -1.0)

    batch, work = 2 * width + 50, 0
    active = np.empty(0, np.intp)
    fresh = np.arange(0, count, max(count // batch, 1))
    while True:
        terms = np.column_stack([cone[fresh], np.full(len(fresh), -1.0)])
        add_rows(solver, terms, np.zeros(len(fresh)), np.full(len(fresh), np.inf))
        active = np.concatenate([active, fresh])
        size = len(active) * (width + 1)
        solver.setOptionValue("simplex_iteration_limit", max(_SLICE_WORK // size, 20))
        while True:
            solver.run()
            work += max(solver.getInfo().simplex_iteration_count, 1) * size
            if solver.getModelStatus().name != "kIterationLimit":
                break
            if work > LP_WORK or interrupted.is_set():
                return None
        solution = solver.getSolution()
        if not solution.value_valid:
            return Proposal(np.zeros(width), 0.0, [])
        direction, gap = np.array(solution.col_value[:width]), solution.col_value[width]
        margins = cone @ direction
        margins[active] = np.inf
        # Half the best gap is as good a proof as all of it.
        fresh = np.flatnonzero(margins < gap / 2)
        if gap < _TOLERANCE / 100 or not len(fresh):
            return Proposal(direction, gap, active[np.flatnonzero(solution.row_dual)].tolist())
        if (work := work + cone.size) > LP_WORK or interrupted.is_set():
            return None
        fresh = fresh[np.argsort(margins[fresh])[:batch]]
