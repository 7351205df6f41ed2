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
    Walk,
    best_rival,
    goes_on,
    is_mistake,
    next_row,
    record,
)
from perceptron_net.training.training_set import Sums, TrainingSet


@counters
class Pocket(Structure):
    """The fewest errors so far, and after how many of the `updates` they were seen."""

    wanted: int  # Without a kernel, `pocket.errors` counts them afterwards.
    updates: int
    fewest_errors: int
    best_updates: int


class Dual(NamedTuple):
    """Row i of the Gram matrix is `gram[slots[i]]`, unless its slot is −1.

    `sums` has Σ αⱼyⱼK(xⱼ, x) for each gate and row x, so that a visit costs no multiplication.
    """

    gram: Array
    slots: Array
    y: Array
    sums: Array
    biases: Array
    bias_step: float


def dual(walk: Walk, state: Dual, pocket: Pocket) -> int:
    """Returns a row of the Gram matrix that must be fetched before it can go on, or NO_ROW."""
    gram, slots, labels, sums, biases, bias_step = state
    while goes_on(walk):
        row = next_row(walk)
        y, total = labels[row], sums[0, row] + biases[0]
        if is_mistake(walk, row, y, total):
            slot = slots[row]
            if slot < 0:
                return row
            biases[0] += y * bias_step
            threshold, errors, counting = -biases[0], 0, pocket.wanted
            for other in range(len(labels)):
                sums[0, other] += y * gram[slot, other]
                if counting:
                    errors += (sums[0, other] >= threshold) != (labels[other] > 0)
            _keep_if_best(pocket, errors)
            record(walk, row, -y * total, 0)
    return NO_ROW


def dual_argmax(walk: Walk, state: Dual, pocket: Pocket, scores: Array) -> int:
    """The same for many classes."""
    gram, slots, labels, sums, biases, bias_step = state
    while goes_on(walk):
        row = next_row(walk)
        for gate in range(len(scores)):
            scores[gate] = sums[gate, row] + biases[gate]
        label = labels[row]
        rival = best_rival(walk, row, label, scores)
        if rival != label:
            slot = slots[row]
            if slot < 0:
                return row
            biases[label] += bias_step
            biases[rival] -= bias_step
            for other in range(len(labels)):
                sums[label, other] += gram[slot, other]
                sums[rival, other] -= gram[slot, other]
            errors = 0
            for other in range(len(labels) if pocket.wanted else 0):
                answer, most = 0, sums[0, other] + biases[0]
                for gate in range(1, len(scores)):
                    score = sums[gate, other] + biases[gate]
                    answer, most = (gate, score) if score > most else (answer, most)
                errors += answer != labels[other]
            _keep_if_best(pocket, errors)
            record(walk, row, scores[rival] - scores[label], rival)
    return NO_ROW


@inlined
def _keep_if_best(pocket: Pocket, errors: int) -> None:
    pocket.updates += 1
    if errors < pocket.fewest_errors:
        pocket.fewest_errors, pocket.best_updates = errors, pocket.updates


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
        self.sums = np.zeros((examples.gates, count), self.gram.held.dtype)
        self.biases = np.zeros(examples.gates, self.sums.dtype)
        errors = np.count_nonzero(examples.side(0) < 0)  # Sums of 0 make the first gate high.
        wanted = options.kernel is not None and options.keep in (None, "pocket")
        self.pocket = Pocket(wanted=wanted, fewest_errors=errors)
        self.visit_work, self.update_work = VISIT_WORK // 2, 2 * self.sums.size + 2 * VISIT_WORK

    @property
    def loss_unit(self) -> Number:
        return Fraction(self.examples.options.rate) / self.gram.one

    def safe_updates(self) -> float:
        reach = float(np.abs(self.sums).max()) + float(np.abs(self.biases).max())
        room = SUM_LIMIT / min(self.examples.gates, 2) - reach
        return room / (self.gram.largest + self.gram.one)

    def loop(self, walk: Walk, work: int) -> None:
        gram, examples, last = self.gram, self.examples, self.work + SLICE_WORK
        bias_step = self.sums.dtype.type(0 if examples.options.fixed_bias else gram.one).item()
        state = Dual(gram.held, gram.slots, examples.labels, self.sums, self.biases, bias_step)
        rule, scores = (dual_argmax, [self.biases.copy()]) if examples.gates > 1 else (dual, [])
        carry_on = bound_loop(rule, work, walk, state, self.pocket, *scores)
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
            best = self.pocket.best_updates
            return self.after(np.array([best]))[0], best
        return super().best()
