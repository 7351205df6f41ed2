"""The dual rule, with any kernel: on a mistake at row i, αᵢ += η and b += η·y."""

from ctypes import Structure
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT
from perceptron_net.errors import option
from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.loops import bound_loop, counters, inlined
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gram import GramRows
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.rules.fixed_point import NeedsFloats
from perceptron_net.training.rules.perceptron import PerceptronRun
from perceptron_net.training.rules.run import SLICE_WORK, VISIT_WORK, Caveat
from perceptron_net.training.rules.walk import (
    NO_ROW,
    Cursor,
    Walk,
    best_rival,
    goes_on,
    in_use,
    is_mistake,
    next_row,
    record,
)
from perceptron_net.training.training_set import Sums, TrainingSet


@counters
class Pocket(Structure):
    """The fewest errors before the latest update, and after how many `updates` they were seen."""

    wanted: int  # Without a kernel, `pocket.errors` counts them afterwards.
    tie_is_high: int
    updates: int
    latest_errors: int
    fewest_errors: int
    best_updates: int


class Dual(NamedTuple):
    """Row i of the Gram matrix is `gram[slots[i]]`, unless its slot is −1.

    `sums` has Σ αⱼyⱼK(xⱼ, x) for each gate and row x, so that a visit costs no multiplication.
    Its last column has the biases.
    """

    gram: Array
    slots: Array
    y: Array
    sums: Array
    bias_step: float


def dual(walk: Walk, state: Dual, pocket: Pocket) -> int:
    """Returns a row of the Gram matrix that must be fetched before it can go on, or NO_ROW."""
    gram, slots, labels, sums, bias_step = state
    bias = len(labels)
    while goes_on(walk):
        row = next_row(walk)
        y, current = labels[row], in_use(sums, walk.held, walk)
        total = current[0, row] + current[0, bias]
        if is_mistake(walk, row, y, total):
            slot = slots[row]
            if slot < 0:
                return row
            sums[0, bias] += y * bias_step
            for other in range(len(labels)):
                sums[0, other] += y * gram[slot, other]
            threshold, tie_is_high, errors = -sums[0, bias], pocket.tie_is_high == 1, 0
            for other in range(len(labels) if pocket.wanted else 0):
                high = (sums[0, other] > threshold) | (tie_is_high & (sums[0, other] == threshold))
                errors += high != (labels[other] > 0)
            _keep_if_best(pocket, walk.cursor, errors)
            record(walk, row, -y * total, 0)
    return NO_ROW


def dual_argmax(walk: Walk, state: Dual, pocket: Pocket, scores: Array) -> int:
    """The same for many classes."""
    gram, slots, labels, sums, bias_step = state
    bias = len(labels)
    while goes_on(walk):
        row = next_row(walk)
        label, current = labels[row], in_use(sums, walk.held, walk)
        for gate in range(len(scores)):
            scores[gate] = current[gate, row] + current[gate, bias]
        rival = best_rival(walk, row, label, scores)
        if rival != label:
            slot = slots[row]
            if slot < 0:
                return row
            sums[label, bias] += bias_step
            sums[rival, bias] -= bias_step
            for other in range(len(labels)):
                sums[label, other] += gram[slot, other]
                sums[rival, other] -= gram[slot, other]
            errors = 0
            for other in range(len(labels) if pocket.wanted else 0):
                answer, most = 0, sums[0, other] + sums[0, bias]
                for gate in range(1, len(scores)):
                    score = sums[gate, other] + sums[gate, bias]
                    answer, most = (gate, score) if score > most else (answer, most)
                errors += answer != labels[other]
            _keep_if_best(pocket, walk.cursor, errors)
            record(walk, row, scores[rival] - scores[label], rival)
    return NO_ROW


@inlined
def _keep_if_best(pocket: Pocket, cursor: Cursor, errors: int) -> None:
    """An update is judged when the next begins, since a batch's takes many rows."""
    if not (cursor.batch and cursor.updated):
        if pocket.latest_errors < pocket.fewest_errors:
            pocket.fewest_errors, pocket.best_updates = pocket.latest_errors, pocket.updates
        pocket.updates += 1
    pocket.latest_errors = errors


class DualRun(PerceptronRun):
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
        self.sums = np.zeros((examples.gates, count + 1), self.gram.held.dtype)
        self.held = self.sums.copy()
        errors = np.count_nonzero(examples.side(0) != examples.tie)  # Every sum starts at 0.
        self.pocket = Pocket(
            wanted=options.kernel is not None and options.keep in (None, "pocket"),
            tie_is_high=examples.tie > 0, latest_errors=errors, fewest_errors=errors,
        )  # fmt: skip
        self.visit_work, self.update_work = VISIT_WORK // 2, 2 * self.sums.size + 2 * VISIT_WORK

    @property
    def loss_unit(self) -> Number:
        return Fraction(self.examples.step) / self.gram.one

    def safe_updates(self) -> float:
        reach = float(np.abs(self.sums[:, :-1]).max()) + float(np.abs(self.sums[:, -1]).max())
        room = SUM_LIMIT / min(self.examples.gates, 2) - reach
        return room / (self.gram.largest + self.gram.one)

    def loop(self, walk: Walk, work: int) -> None:
        gram, examples, last = self.gram, self.examples, self.work + SLICE_WORK
        bias_step = self.sums.dtype.type(0 if examples.options.fixed_bias else gram.one).item()
        state = Dual(gram.held, gram.slots, examples.labels, self.sums, bias_step)
        rule, scores = (dual_argmax, [self.sums[:, 0].copy()]) if examples.gates > 1 else (dual, [])
        often = len(walk.log.rows) > 1  # It returns for each row of the Gram matrix that it lacks.
        carry_on = bound_loop(rule, work, walk, state, self.pocket, *scores, often=often)
        while self.work < last and (row := carry_on()) != NO_ROW:
            gram.fetch(row)
            self.cursor.place -= 1  # So that the row is visited again.
            self.work += gram.row_work

    def release(self) -> None:
        del self.gram

    @property
    def weights(self) -> Array:
        return np.asarray(self.weights_after(np.array([self.history.recorded]))[0])

    def last(self) -> Sums:
        options, history = self.examples.options, self.history
        if self.exact or options.kernel or not history.complete:
            return self.from_counts(history.counts(), self.examples.step)
        # Floats must be added in the primal rule's order to give its weights to the last digit.
        return super().last()

    def after(self, stops: Array) -> list[Sums]:
        if not self.examples.options.kernel:
            return super().after(stops)
        return [self.from_counts(self.history.counts(stop), self.examples.step) for stop in stops]

    def best(self) -> tuple[Sums, int | None]:
        if self.examples.options.kernel:
            pocket = self.pocket
            latest = pocket.latest_errors < pocket.fewest_errors
            best = pocket.updates if latest else pocket.best_updates
            return self.after(np.array([best]))[0], best
        return super().best()
