"""The shortest run that meets a goal. Three searches take turns, since none is always best."""

import time

from perceptron_net import limits
from perceptron_net.logic.cells import TRUE
from perceptron_net.logic.small_cones import cone_values
from perceptron_net.numeric.exact import Number
from perceptron_net.verification.deadline import Deadline, OutOfRoom
from perceptron_net.verification.miter import Miter
from perceptron_net.verification.over_time.correspondence import merged, swept
from perceptron_net.verification.over_time.knowledge import Knowledge, Search
from perceptron_net.verification.over_time.machine import Machine, Run
from perceptron_net.verification.over_time.states import by_states
from perceptron_net.verification.over_time.unrolling import by_induction, by_unrolling
from perceptron_net.verification.reals.points import realised
from perceptron_net.verification.search import Method

# With few inputs the states are searched first, so that a small circuit always gets one answer.
_FEW_INPUTS, _HEAD_START_SECONDS = 10, 0.25


def find_run(
    cells: Miter, goal: int, deadline: Deadline
) -> tuple[list[list[Number]] | None, Method]:
    """A row of the ports for each step, with the goal true at the last; None after a proof.

    Half-spaces count as free inputs. A run that no real numbers give is ruled out by lemmas, and
    the search begins again.
    """
    lemmas, obeyed = TRUE, cells.state_bit(1)  # High while every step so far has obeyed them.
    while True:
        cells.nexts[obeyed] = cells.and_(2 * obeyed, lemmas)
        wanted = goal if lemmas == TRUE else cells.and_(goal, cells.nexts[obeyed])
        known = _race(Machine.of(cells, wanted, cells.nexts, cells.start), deadline)
        if known.shortest is None:
            return None, known.method
        rows = _realised_run(cells, goal, known.shortest)
        if not (new := [row for row in rows if isinstance(row, int)]):
            return [row for row in rows if isinstance(row, list)], known.method
        lemmas = cells.all_of([lemmas, *new])


def _realised_run(cells: Miter, goal: int, run: Run) -> list[list[Number] | int]:
    """For each step its row, or a lemma against it."""
    if not cells.reals:
        return [[step.get(node, 0) for node in range(1, cells.ports + 1)] for step in run]
    rows, state = [], cells.start
    for number, step in enumerate(run, 1):
        values = dict.fromkeys(range(1, cells.first), 0) | step | state
        roots = [goal] if number == len(run) else cells.nexts.values()
        rows.append(realised(cells, roots, list(values.values())))
        state = {n: (cone_values(cells, x >> 1, values) ^ x) & 1 for n, x in cells.nexts.items()}
    return rows


def _race(machine: Machine, deadline: Deadline) -> Knowledge:
    """The search that has had the least time goes next."""
    known = Knowledge()
    spent = {by_unrolling(machine, known, deadline): 0.0, _prove(machine, known, deadline): 0.0}
    if machine.nexts and len(machine.inputs) <= limits.SEARCHED_INPUTS:
        few = len(machine.inputs) <= _FEW_INPUTS
        spent[by_states(machine, known)] = -_HEAD_START_SECONDS if few else 0.0
    while not known.settled:
        if not spent:
            raise OutOfRoom
        deadline.check()
        search, started = min(spent, key=spent.__getitem__), time.process_time()
        try:
            next(search)
            spent[search] += time.process_time() - started
        except StopIteration:
            del spent[search]
    return known


def _prove(machine: Machine, known: Knowledge, deadline: Deadline) -> Search:
    machine = yield from merged(machine, deadline)
    if (yield from swept(machine.cells, [machine.goal], deadline)) is None:
        known.enough, known.method = 0, "induction"
    else:
        yield from by_induction(machine, known, deadline)
