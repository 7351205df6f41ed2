"""SAT sweeping: merging the inner nodes that prove equal, until the goals fold to FALSE."""

from collections.abc import Sequence

from perceptron_net.logic.cells import FALSE, Cells
from perceptron_net.progress import silent
from perceptron_net.verification.classes import NodeClasses
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.local_proof import locally_equal
from perceptron_net.verification.sat import LEAST_SLICE, Assignment, Sat

# The conflicts that one pair of nodes may take. A pair that needs more waits for the next pass.
_FIRST_BUDGET, _GROWTH = 500, 6
_GOAL_FACTOR = 4
_NODES_BETWEEN_REPORTS = 256


def by_merging(
    cells: Cells, goals: Sequence[int], classes: NodeClasses, deadline: Deadline
) -> Assignment | None:
    """Inputs that make a goal true, or None once it is proved that there are none."""
    sweep, budget = _Sweep(cells, classes, deadline), _FIRST_BUDGET
    while True:
        sweep.run(budget)
        if classes.witness is not None:
            return classes.witness
        undecided = False
        for goal in goals:
            answer = sweep.sat.satisfy([sweep.image(goal)], _GOAL_FACTOR * budget)
            if isinstance(answer, dict):
                return answer
            undecided |= answer is None
        if not undecided:
            return None
        budget *= _GROWTH


def without_repeats(cells: Cells, outputs: Sequence[int]) -> tuple[Cells, list[int]]:
    """The same outputs, with those nodes merged that are quickly proved equal."""
    sweep = _Sweep(cells, NodeClasses(cells, []), Deadline.start(None, silent))
    sweep.run(LEAST_SLICE)  # One slice, so that the result does not depend on the time taken.
    return sweep.merged, [sweep.image(literal) for literal in outputs]


class _Sweep:
    """Copies the cells in order into a second network, in which proved equals are one node.

    Once two nodes are merged, the cells that read them often become identical, and then the
    network's hashing merges those with no proof at all.
    """

    def __init__(self, cells: Cells, classes: NodeClasses, deadline: Deadline) -> None:
        self.cells, self.classes, self.deadline = cells, classes, deadline
        self.merged = Cells(cells.inputs)
        self.sat = Sat(self.merged, deadline)
        self.images = [FALSE, *cells.input_literals]
        self.replaced: dict[int, int] = {}  # An earlier literal for some nodes of `merged`.

    def image(self, literal: int) -> int:
        """What a literal of the original network has become."""
        return self._settled(self.images[literal >> 1] ^ literal & 1)

    def _settled(self, literal: int) -> int:
        while literal >> 1 in self.replaced:
            literal = self.replaced[literal >> 1] ^ literal & 1
        return literal

    def run(self, budget: int) -> None:
        images, add = self.images, self.merged.add
        del images[self.cells.first :]
        for node, (kind, a, b, c) in enumerate(self.cells.cells, self.cells.first):
            if self.classes.witness is not None:
                return
            if not node % _NODES_BETWEEN_REPORTS:
                self.deadline.check()
                self.deadline.progress(node, self.cells.nodes)
            made = add(kind, images[a >> 1] ^ a & 1, images[b >> 1] ^ b & 1, images[c >> 1] ^ c & 1)
            images.append(self._merge(node, self._settled(made), budget))

    def _merge(self, node: int, made: int, budget: int) -> int:
        tried = 2 * node
        while (candidate := self.classes.candidate(node)) not in (tried, 2 * node):
            earlier, later = sorted((made, self.image(tried := candidate)))
            if earlier == later:
                break
            answer = not locally_equal(self.merged, earlier, later) and self.sat.differ(
                later, earlier, budget
            )
            if answer is False:
                self.replaced[later >> 1] = earlier ^ later & 1
                return earlier
            if answer is not None:
                self.classes.refine(answer)
        return made
