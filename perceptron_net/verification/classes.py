"""Classes of nodes that look equal, or opposite, on every row simulated so far."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.logic.cells import Cells
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.compiled import interpreted
from perceptron_net.simulation.program import schedule
from perceptron_net.verification.sat import Assignment

_WORDS = 32
_ROWS = 64 * _WORDS
_FAIR_ROUNDS = 3


class NodeClasses:
    """Each node's class is known by its first member. Also watches for a row that meets a goal."""

    def __init__(self, cells: Cells, goals: Sequence[int]) -> None:
        self.witness: Assignment | None = None
        self._random = np.random.default_rng(0)
        self._inputs, self._goals = cells.inputs, len(goals)
        self._kernel = interpreted(schedule(cells, [*goals, *range(0, 2 * cells.nodes, 2)]))
        self._factors = self._words(1)[0] | np.uint64(1)
        self._heads = np.zeros(cells.nodes, np.intp)
        self._shared = np.arange(cells.nodes)  # The nodes that are not alone in their class.
        # Nodes are compared as if inverted where that makes them low on the row of zeros.
        self._phases = self._run(np.zeros((cells.inputs, _WORDS), np.uint64))[:, 0].copy()
        for _ in range(_FAIR_ROUNDS):
            self._split(self._words(cells.inputs))
        for depth in (2, 4):  # Wide ANDs and ORs only switch on rows that are mostly one value.
            self._split(self._sparse(depth))
            self._split(~self._sparse(depth))

    def candidate(self, node: int) -> int:
        """The earliest literal that looks equal to the node, which may be the node's own."""
        head = self._heads.item(node)
        return int(2 * head + (head != node and self._phases.item(head) != self._phases.item(node)))

    def refine(self, assignment: Assignment) -> None:
        """Split the classes by a row that told two nodes apart, and by rows close to it."""
        positions = np.fromiter(assignment, np.intp)
        values = -np.fromiter(assignment.values(), np.uint64)[:, None]
        words = self._words(self._inputs)
        flips = self._sparse(4)[positions]
        # Row 0 is the assignment. The rest of the first half flip one input, the second half more.
        flips[:, : _WORDS // 2] = 0
        if len(positions):
            rows = np.arange(1, _ROWS // 2)
            chosen = self._random.permutation(len(positions))[rows % len(positions)]
            np.bitwise_or.at(flips, (chosen, rows // 64), (1 << rows % 64).astype(np.uint64))
        words[positions] = values ^ flips
        self._split(words)

    def _words(self, count: int) -> Array:
        return self._random.bit_generator.random_raw((count, _WORDS))

    def _sparse(self, depth: int) -> Array:
        """Words for every input, in which one bit in 2^depth is high."""
        words = self._words(self._inputs)
        for _ in range(depth - 1):
            words &= self._words(self._inputs)
        return words

    def _run(self, words: Array) -> Array:
        program = self._kernel.program
        shown = np.concatenate([np.arange(self._goals), self._goals + self._shared])
        kernel = replace(self._kernel, program=replace(program, outputs=program.outputs[shown]))
        values = kernel.run(words)
        met = np.bitwise_or.reduce(values[: self._goals])
        if self.witness is None and met.any():
            word = int(np.flatnonzero(met)[0])
            lowest = np.uint64(int(met[word]) & -int(met[word]))
            self.witness = dict(enumerate((words[:, word] & lowest).astype(bool).tolist()))
        return values[self._goals :]

    def _split(self, words: Array) -> None:
        nodes, values = self._shared, self._run(words)
        values ^= self._phases[nodes, None]
        values ^= values >> np.uint64(32)
        # A collision of hashes only suggests a false pair, which the proof then rejects.
        keys = values @ self._factors + self._heads[nodes].astype(np.uint64)
        _, firsts, groups, sizes = np.unique(keys, True, True, True)
        self._heads[nodes] = nodes[firsts][groups]
        self._shared = nodes[sizes[groups] > 1]
