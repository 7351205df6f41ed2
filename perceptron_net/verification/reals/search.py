"""Whether any real input meets a goal: SAT proposes half-spaces, and an exact LP judges them."""

import math
from typing import cast

from perceptron_net.numeric.exact import Number
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.reals.lines import Arrangement
from perceptron_net.verification.reals.points import realised
from perceptron_net.verification.sat import Sat
from perceptron_net.verification.search import Method, find_row

_QUICK_SECONDS = 1.0

_Finding = tuple[list[Number] | None, Method]


def find_real_row(cells: Miter, goal: int, deadline: Deadline) -> _Finding:
    """A value for each port, or None after a proof that there is none."""
    arrangement = Arrangement(cells, goal)
    if (seconds := arrangement.seconds_to_exhaust) > _QUICK_SECONDS:
        if row := arrangement.sample(deadline):
            return cast(list[Number], realised(cells, [goal], row)), "simulation"
        try:
            return _by_lemmas(cells, goal, deadline.before_fallback(seconds))
        except OutOfTime:
            deadline.check()
            if seconds == math.inf:
                raise
    row = arrangement.exhaust(deadline)
    return cast(list[Number], realised(cells, [goal], row)) if row else None, "regions"


def _by_lemmas(cells: Miter, goal: int, deadline: Deadline) -> _Finding:
    # Sweeping is far better than plain SAT where the circuits share their half-spaces.
    first = find_row(cells, [goal], deadline, likely=True)
    if (proposal := first.row) is None:
        return None, "structure" if first.method == "structure" else "lp"
    sat = Sat(cells, deadline)
    while isinstance(found := realised(cells, [goal], proposal), int):
        sat.require(found)
        if not isinstance(answer := sat.satisfy([goal]), dict):
            return None, "lp"
        proposal = [int(answer.get(position, 0)) for position in range(cells.inputs)]
    return found, "lp"
