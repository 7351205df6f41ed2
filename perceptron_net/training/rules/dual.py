"""The dual rule, with any kernel: on a mistake at row i, αᵢ += η and b += η·y."""

from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT
from perceptron_net.errors import option
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.loops import inlined, run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gram import GramRows
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.rules import walk
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.fixed_point import NeedsFloats
from perceptron_net.training.rules.perceptron import PerceptronRun
from perceptron_net.training.rules.rule import Rule
from perceptron_net.training.rules.run import SLICE_WORK, VISIT_WORK, Caveat
from perceptron_net.training.training_set import Sums, TrainingSet

# The slots of `tally`.
WANTED = 0  # The row of the Gram matrix that the loop waits for, or -1.
UPDATES = 1
FEWEST = 2  # The fewest errors so far...
BEST = 3  # ...and after how many updates.


class DualRun(PerceptronRun):
    """Keeps every row's sum up to date, so that a visit costs no multiplication."""

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options, count = examples.options, len(examples.labels)
        kernel = options.kernel or Kernel("linear")
        if self.exact and not (kernel.rational or examples.matrix.signals):
            raise NeedsFloats("the kernel's values are irrational")
        self.gram = GramRows(kernel, examples.seen, self.exact)
        if self.gram.largest + self.gram.one > SUM_LIMIT:
            raise NeedsFloats
        if not kernel.is_inner_product:
            reason = "this kernel is no inner product, so the rule may never find them"
            self.caveat = Caveat(reason, f"try {option('kernel', 'rbf')}")
        self.sums = np.zeros((count + 1, examples.gates), self.gram.held.dtype)  # Last, the biases.
        self.bias_step = self.sums.dtype.type(0 if options.fixed_bias else self.gram.one).item()
        errors = np.count_nonzero(examples.side(0) < 0)  # Sums of 0 make the first gate high.
        self.tally = np.array([-1, 0, errors, 0], np.int64)
        self.visit_work, self.update_work = VISIT_WORK // 2, 2 * self.sums.size + 2 * VISIT_WORK

    @property
    def loss_unit(self) -> Number:
        return Fraction(self.examples.options.rate) / self.gram.one

    def safe_updates(self) -> float:
        reach = float(np.abs(self.sums[:-1]).max()) + float(np.abs(self.sums[-1]).max())
        return (SUM_LIMIT / min(self.examples.gates, 2) - reach) / (
            self.gram.largest + self.gram.one
        )

    def loop(self, log: tuple[Array, ...], work: int) -> None:
        gram, last = self.gram, self.work + SLICE_WORK
        while self.work < last:
            self._update(log, work)
            if self.tally[WANTED] < 0:
                return
            gram.fetch(int(self.tally[WANTED]))
            self.work, work = self.work + gram.row_work, 0

    def _update(self, log: tuple[Array, ...], work: int) -> None:
        run_loop(
            _dual, work, self.gram.held, self.gram.slots, self.examples.labels,
            self.sums.reshape(-1), self.bias_step, self.tally, self.order, self.cursor, log,
        )  # fmt: skip

    def release(self) -> None:
        del self.gram

    @property
    def weights(self) -> Array:
        return np.asarray(self.weights_after(np.array([self.history.recorded]))[0])

    def last(self) -> Sums:
        options, history = self.examples.options, self.history
        if self.exact or options.kernel or history.recorded < history.updates:
            return self.from_counts(history.counts(), options.rate)
        # Floats must be added in the primal rule's order to give its weights to the last digit.
        return super().last()

    def after(self, stops: Array) -> list[Sums]:
        if not (options := self.examples.options).kernel:
            return super().after(stops)
        return [self.from_counts(self.history.counts(stop), options.rate) for stop in stops]

    def best(self) -> tuple[Sums, int | None]:
        if self.examples.options.kernel:
            return self.after(self.tally[[BEST]])[0], int(self.tally[BEST])
        return super().best()


def _dual(
    gram: Any, slots: Any, labels: Any, sums: Any, bias_step: Any, tally: Any,
    order: Any, cursor: Any, log: Any,
) -> None:  # fmt: skip
    """Row i of the Gram matrix is `gram[slots[i]]`. If its slot is -1, return to ask for it."""
    count = len(labels)
    while walk.goes_on(cursor, log):
        end = walk.pass_end(cursor, count)
        for place in range(cursor[walk.PLACE], end):
            row, tally[WANTED] = tally[WANTED], -1
            if row < 0:
                row = place if order is None else walk.draw(order, place, cursor)
            total, label = sums[row] + sums[count], labels[row]
            if not (walk.is_mistake(total, label, cursor) or row == cursor[walk.FORCED]):
                continue
            slot = slots[row]
            if slot < 0:
                tally[WANTED], cursor[walk.PLACE] = row, place
                return
            sums[count] += label * bias_step
            threshold, errors = -sums[count], 0
            for other in range(count):
                sums[other] += label * gram[slot, other]
                errors += (sums[other] >= threshold) != (labels[other] > 0)
            count_update(tally, errors)
            if walk.log_update(log, cursor, row, place, total):
                break
        else:
            cursor[walk.PLACE] = end
        walk.close_pass(cursor, count)


@inlined
def count_update(tally: Any, errors: int) -> None:
    tally[UPDATES] += 1
    if errors < tally[FEWEST]:
        tally[FEWEST], tally[BEST] = errors, tally[UPDATES]


RULE = Rule(
    partial(drive, DualRun),
    refuses={
        "penalty": "it is for the primal rule only",
        "start": "the dual rule starts from α = 0",
    },
)
