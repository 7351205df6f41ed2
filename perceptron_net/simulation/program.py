"""Cells as a flat program over a few reused slots: what the compiled evaluator runs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_net.logic.cells import Cell, Cells
from perceptron_net.logic.lut_mapping import map_luts
from perceptron_net.numeric.signs import Array

TABLE = 256
"""An operation of `TABLE + t` is the three-input function with truth table t."""


@dataclass(frozen=True, eq=False)
class Program:
    """Slot 0 holds zeros, and the inputs start in the slots after it.

    A row of `steps` is (operation, result slot, a, b, c). The operation is a kind of cell or a
    `TABLE`. Operands and `outputs` are literals: twice a slot, plus 1 if inverted.
    """

    inputs: int
    slots: int
    steps: Array
    outputs: Array

    @cached_property
    def digest(self) -> bytes:
        """Lets a worker know a program that it has already compiled."""
        return hashlib.blake2b(self.steps.tobytes() + self.outputs.tobytes()).digest()


def schedule(cells: Cells, outputs: Sequence[int], *, ternary: bool = False) -> Program:
    """The program for the `outputs` literals; with `ternary`, in three-input functions."""
    operations: Mapping[int, Cell]
    if ternary:
        operations = {}
        for node, (table, leaves) in map_luts(cells, outputs).items():
            # Where the function ignores an operand, any value at hand will do.
            a, b, c, *_ = (*leaves, leaves[0], leaves[0])
            operations[node] = (TABLE + table, 2 * a, 2 * b, 2 * c)
    else:
        operations = dict(enumerate(cells.cells, cells.first))
    order = _depth_first(operations, cells, outputs)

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


def _depth_first(operations: Mapping[int, Cell], cells: Cells, outputs: Sequence[int]) -> list[int]:
    """The needed nodes, each soon after its operands, so that few values are alive at once."""
    seen = bytearray(cells.nodes)
    seen[: cells.first] = b"\1" * cells.first
    order = []
    pending = [literal >> 1 for literal in reversed(outputs)]
    while pending:
        node = pending.pop()
        if node < 0:
            order.append(~node)
        elif not seen[node]:
            seen[node] = 1
            _, a, b, c = operations[node]
            pending += (~node, a >> 1, b >> 1, c >> 1)
    return order
