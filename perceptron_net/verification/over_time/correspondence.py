"""Merging state bits that always agree, as those of a netlist and of its resynthesis do.

This is van Eijk's method (2000), on the state alone. Suppose that every bit keeps its start. Split
the classes by each step that leads from a state that obeys them to one that does not. What is left
holds at the start and after every step.
"""

import random
from collections.abc import Generator, Sequence

from perceptron_net.logic.cells import FALSE, Cells
from perceptron_net.logic.small_cones import evaluate_cone
from perceptron_net.verification.deadline import Deadline, OutOfTime
from perceptron_net.verification.over_time.machine import Machine
from perceptron_net.verification.sat import Assignment, Sat
from perceptron_net.verification.search import find_row

_ROWS = 1024
_QUICK_CONFLICTS = 50
_FIRST_SECONDS, _GROWTH = 1.0, 3


class _Classes:
    """Each state bit has left its start exactly when its head has. The head 0 never has."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.heads = dict.fromkeys(machine.nexts, 0)
        self._start = {0: 0, **machine.start}
        self._random = random.Random(0)

    def literal(self, node: int, literals: dict[int, int]) -> int:
        """What a state bit must be, given the literal of its head."""
        head = self.heads[node]
        return literals.get(head, FALSE) ^ self._start[head] ^ self._start[node]

    def split(self, examples: Sequence[Assignment] = ()) -> bool:
        """Take a step from random rows, which begin as the `examples`. Whether any class split."""
        machine, start, rng = self.machine, self._start, self._random
        rows = _ROWS + len(examples)
        ones, values = (1 << rows) - 1, {0: 0}
        for node in (*machine.inputs, *machine.nexts):
            values[node] = rng.getrandbits(_ROWS) << len(examples)
        for row, example in enumerate(examples):
            for position, high in example.items():
                values[position + 1] |= high << row
        for node, head in self.heads.items():
            values[node] = values[head] ^ ones * (start[head] ^ start[node])
        evaluate_cone(machine.cells, machine.cone, values, ones)
        firsts, before = {(0, 0): 0}, self.heads
        self.heads = {
            node: firsts.setdefault(
                (before[node], values[x >> 1] ^ ones * (x & 1 ^ start[node])), node
            )
            for node, x in machine.nexts.items()
        }
        return self.heads != before


def merged(machine: Machine, deadline: Deadline) -> Generator[None, None, Machine]:
    """A machine that does the same from the start, with one state bit for each class."""
    classes = _Classes(machine)
    examples: list[Assignment] = []
    while True:
        while classes.split(examples):
            examples = []
            yield
        cells = Cells(machine.cells.inputs)
        own = {node: 2 * node for node in (*machine.inputs, *machine.nexts)}
        state = {node: classes.literal(node, own) for node in machine.nexts}
        goal, nexts = machine.copy_step(cells, own | state)
        breaks = [cells.xor(nexts[node], classes.literal(node, nexts)) for node in nexts]
        sat, hard = Sat(cells, deadline), []
        for literal in filter(None, dict.fromkeys(breaks)):
            if (answer := sat.satisfy([literal], _QUICK_CONFLICTS)) is None:
                hard.append(literal)
            elif answer is not False:
                examples.append(answer)
            yield
        if not examples:
            if (row := (yield from swept(cells, hard, deadline))) is None:
                return Machine.of(cells, goal, nexts, machine.start)
            examples = [{node - 1: bool(row[node - 1]) for node in own}]


def swept(
    cells: Cells, goals: Sequence[int], deadline: Deadline
) -> Generator[None, None, list[int] | None]:
    """The row of `find_row`, which cannot pause, so each turn starts again with more time."""
    seconds = _FIRST_SECONDS
    while True:
        try:
            return find_row(cells, goals, deadline.within(seconds)).row
        except OutOfTime:
            seconds *= _GROWTH
        yield
