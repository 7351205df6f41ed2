"""Cells as a flat program over a few reused slots: what the compiled evaluator runs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_net.logic.cells import MAJORITY, XOR, Cell, Cells
from perceptron_net.logic.lut_mapping import map_luts
from perceptron_net.logic.traversal import depth_first
from perceptron_net.logic.two_input import in_two_inputs
from perceptron_net.numeric.signs import Array

OR = MAJORITY + 1
TABLE = 256
"""An operation of `TABLE + t` is the three-input function with truth table t."""


@dataclass(frozen=True, eq=False)
class Program:
    """Slot 0 holds zeros, and the inputs start in the slots after it.

    A row of `steps` is (operation, result slot, a, b, c). The operation is a kind of cell, `OR`
    or a `TABLE`. Operands and `outputs` are literals: twice a slot, plus 1 if inverted.
    """

    inputs: int
    slots: int
    steps: Array
    outputs: Array

    @cached_property
    def digest(self) -> bytes:
        """Lets a worker know a program that it has already compiled."""
        sizes = np.array([self.slots, len(self.steps)])
        return hashlib.blake2b(
            b"".join(a.tobytes() for a in (sizes, self.steps, self.outputs))
        ).digest()


def schedule(cells: Cells, outputs: Sequence[int]) -> Program:
    """The program for the `outputs` literals, with a step for each cell."""
    operations = dict(enumerate(cells.cells, cells.first))
    roots = [literal >> 1 for literal in reversed(outputs)]
    order = depth_first(roots, cells.first, lambda node: [x >> 1 for x in operations[node][1:]])
    return _in_slots(operations, order, cells, outputs)


def schedule_instructions(cells: Cells, outputs: Sequence[int], *, ternary: bool) -> Program:
    """The same with as few steps as can be found, each of which is one instruction.

    With `ternary` those are three-input functions, and otherwise AND, AND-NOT, OR and XOR.
    """
    operations = {}
    if ternary:
        for node, (table, leaves) in map_luts(cells, outputs, 3).items():
            # Where the function ignores an operand, any value at hand will do.
            a, b, c, *_ = (*leaves, leaves[0], leaves[0])
            operations[node] = (TABLE + table, 2 * a, 2 * b, 2 * c)
        return _in_slots(operations, _frugal_order(operations, cells, outputs), cells, outputs)
    cells, outputs = in_two_inputs(cells, outputs)
    # A node is kept inverted where that saves a NOT, and its readers make up for it.
    inverted = bytearray(cells.nodes)
    for node, (kind, a, b, _) in enumerate(cells.cells, cells.first):
        a, b = a ^ inverted[a >> 1], b ^ inverted[b >> 1]
        if kind == XOR or a & b & 1:
            inverted[node] = (a ^ b) & 1 if kind == XOR else 1
            kind, a, b = XOR if kind == XOR else OR, a & ~1, b & ~1
        operations[node] = (kind, a, b, 0)
    outputs = [literal ^ inverted[literal >> 1] for literal in outputs]
    return _in_slots(operations, _frugal_order(operations, cells, outputs), cells, outputs)


def _in_slots(
    operations: Mapping[int, Cell], order: Sequence[int], cells: Cells, outputs: Sequence[int]
) -> Program:
    last_read = [0] * cells.nodes
    for node in order:
        _, a, b, c = operations[node]
        last_read[a >> 1] = last_read[b >> 1] = last_read[c >> 1] = node
    for literal in (0, *outputs):
        last_read[literal >> 1] = -1

    slot = list(range(cells.nodes))
    slots = cells.first
    free: list[int] = []
    steps: list[int] = []
    for node in order:
        operation, a, b, c = operations[node]
        for source in (a >> 1, b >> 1, c >> 1):
            if last_read[source] == node:
                last_read[source] = -1
                free.append(slot[source])
        if not free:
            free.append(slots)
            slots += 1
        slot[node] = free.pop()  # The slot freed last is the likeliest to be in the cache.
        steps += (
            operation,
            slot[node],
            2 * slot[a >> 1] | a & 1,
            2 * slot[b >> 1] | b & 1,
            2 * slot[c >> 1] | c & 1,
        )
    results = [2 * slot[literal >> 1] | literal & 1 for literal in outputs]
    return Program(
        cells.inputs, slots, np.array(steps, np.int32).reshape(-1, 5), np.array(results, np.int32)
    )


def _frugal_order(
    operations: Mapping[int, Cell], cells: Cells, outputs: Sequence[int]
) -> list[int]:
    """Depth first, but a step that ends a value's life is taken as soon as it can be.

    So a full adder's carry follows its sum, while their operands are still in registers.
    """
    depths, readers = [0] * cells.nodes, [0] * cells.nodes
    for node, (_, *operands) in operations.items():
        for literal in operands:
            depths[node] = max(depths[node], depths[literal >> 1] + 1)
            readers[literal >> 1] += 1

    def ranked(node: int) -> list[int]:
        """A shared or deep operand is worked out first, while no other is held in a register."""
        operands = (literal >> 1 for literal in operations[node][1:])
        return sorted(operands, key=lambda operand: (readers[operand] > 1, depths[operand]))

    planned = depth_first([literal >> 1 for literal in reversed(outputs)], cells.first, ranked)
    sources = {node: {literal >> 1 for literal in operations[node][1:]} - {0} for node in planned}
    waiting: list[set[int]] = [set() for _ in range(cells.nodes)]  # The readers still to come.
    for node in planned:
        for source in sources[node]:
            waiting[source].add(node)
    done, order = set(range(cells.first)), []
    for first in planned:
        pending = [first]
        while pending:
            if (node := pending.pop()) in done or not done.issuperset(sources[node]):
                continue
            done.add(node)
            order.append(node)
            for source in sources[node]:
                waiting[source].remove(node)
            for value in (node, *sources[node]):
                if len(waiting[value]) == 1:
                    pending += waiting[value]
    return order
