"""Copies of the step in a row, for SAT: from the start to find a run, and from anywhere to prove.

The second is k-induction (Sheeran, Singh and Stålmarck, 2000): if no k distinct states that miss
the goal lead on to it, and the first k steps miss it, then every step does.
"""

from collections.abc import Generator, Iterable
from itertools import count
from typing import Literal

from perceptron_net.logic.cells import Cells
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.over_time.knowledge import Knowledge, Search
from perceptron_net.verification.over_time.machine import Machine
from perceptron_net.verification.sat import Assignment, Sat

_MOST_NODES = 1_000_000  # With their clauses, about 1 GB.
_CONFLICTS_IN_A_TURN = 2000


class _Unrolling:
    def __init__(self, machine: Machine, deadline: Deadline) -> None:
        self.machine = machine
        self.cells = Cells(_MOST_NODES)
        self.sat = Sat(self.cells, deadline)
        self.inputs: list[dict[int, int]] = []  # At each step, the literal of each input node.
        self._used = 0

    @property
    def has_room(self) -> bool:
        machine = self.machine
        step = len(machine.inputs) + len(machine.nexts) + len(machine.cone)
        return self._used + len(self.cells.cells) + len(self.inputs) + step < _MOST_NODES

    def free(self, nodes: Iterable[int]) -> dict[int, int]:
        """A new input for each node."""
        literals = {node: 2 * own for own, node in enumerate(nodes, self._used + 1)}
        self._used += len(literals)
        return literals

    def step(self, state: dict[int, int]) -> tuple[int, dict[int, int]]:
        """The goal in this state, and the next state."""
        self.inputs.append(self.free(self.machine.inputs))
        return self.machine.copy_step(self.cells, self.inputs[-1] | state)

    def meet(self, goal: int) -> Generator[None, None, Assignment | Literal[False]]:
        while (answer := self.sat.satisfy([goal], _CONFLICTS_IN_A_TURN)) is None:
            yield
        return answer


def by_unrolling(machine: Machine, known: Knowledge, deadline: Deadline) -> Search:
    unrolling, state = _Unrolling(machine, deadline), dict(machine.start)
    for step in count():
        if not unrolling.has_room:
            return
        goal, state = unrolling.step(state)
        if step >= known.clear and (found := (yield from unrolling.meet(goal))) is not False:
            known.shortest = [
                {node: int(found.get(literal // 2 - 1, 0)) for node, literal in inputs.items()}
                for inputs in unrolling.inputs
            ]
            known.method = "unrolling"
            return
        known.clear = max(known.clear, step + 1)
        yield


def by_induction(machine: Machine, known: Knowledge, deadline: Deadline) -> Search:
    unrolling = _Unrolling(machine, deadline)
    cells, sat = unrolling.cells, unrolling.sat
    states = [unrolling.free(machine.nexts)]
    while unrolling.has_room:
        goal, after = unrolling.step(states[-1])
        if (yield from unrolling.meet(goal)) is False:
            known.enough, known.method = len(states) - 1, "induction"
            return
        sat.require(goal ^ 1)
        for earlier in states:
            sat.require(cells.any_of(cells.xor(earlier[node], after[node]) for node in after))
            yield
        states.append(after)
