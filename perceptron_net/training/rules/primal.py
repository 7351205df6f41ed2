"""Rosenblatt's rule: on a mistake, w += η·y·x and b += η·y."""

from functools import partial
from typing import Any

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT, checked_floats
from perceptron_net.errors import option
from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT
from perceptron_net.numeric.loops import inlined, run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import screen, walk
from perceptron_net.training.rules.batches import BATCH, LEAST_WIDTH, surely_right
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.fixed_point import NeedsFloats
from perceptron_net.training.rules.history import Log
from perceptron_net.training.rules.perceptron import PerceptronRun
from perceptron_net.training.rules.rule import Rule
from perceptron_net.training.rules.run import SLICE_UPDATES, Caveat
from perceptron_net.training.training_set import TrainingSet

# The screen pays on wide rows, in a long run, and while few visits need the full row: those are
# then scattered, and each waits for memory.
_SCREENED_WIDTH = 48
_SCREENED_EPOCHS = 8
_SCREENED_WORK = 1 << 21
_FULL_SHARE = 1 / 8
_BATCHED_WIDTH = 96  # Past this, summing rows again after a mistake costs more than a wrong guess.


class PrimalRun(PerceptronRun):
    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options = examples.options
        self.penalty = None  # What the weights are multiplied by, and how far they are pulled in.
        if options.penalty:
            if self.exact:
                raise NeedsFloats("the penalty shrinks the weights at every row")
            strength = float(options.rate * options.alpha)
            l1_share = {"l1": 1.0, "l2": 0.0}.get(options.penalty, float(options.l1_ratio))
            self.penalty = (max(0.0, 1 - (1 - l1_share) * strength), l1_share * strength)
            self.visit_work += 3 * self.weights.size
            advice = f"lower {option('alpha')}, get weights that fit from {option('rule', 'lp')}"
            self.caveat = Caveat("the penalty kept the rule from them", advice)
        elif options.fixed_bias and any(start[-1] for start in examples.start):
            reason = "beside this fixed bias, steps of this size may never land on them"
            self.caveat = Caveat(reason, f"try a smaller {option('rate')}, free the bias")
        self.debts = np.zeros(self.weights.shape)
        self._narrow: screen.Narrow | None = None
        self._few_mistakes = False
        self._in_order = not self.penalty and (options.order, examples.gates) == ("cyclic", 1)
        self._may_screen = (
            self._in_order
            and not self.exact
            and self.weights.size > _SCREENED_WIDTH
            and (options.epochs or _SCREENED_EPOCHS) >= _SCREENED_EPOCHS
        )
        if self.history.restarts and not self.exact:
            checked_floats(self.form.rows)  # The run may never reach the last rows.

    def safe_updates(self, limit: float = SUM_LIMIT) -> float:
        # A sum is at most ‖ŵ‖·R, and by Novikoff's argument an update adds at most R² to ‖ŵ‖².
        # An argmax update moves two gates, and its sum is a difference of two.
        step, moved = self.form.step, min(self.examples.gates, 2)
        held = 0 if self.form.bias_step else 2 * step * float(np.abs(self.weights[:, -1]).max())
        radius2 = moved * self.radius2
        return (limit**2 / radius2 - self.length2) / (step**2 * radius2 + moved * held)

    def loop(self, log: tuple[Array, ...], work: int) -> None:
        self._update(log, work)
        if not self.exact and not np.abs(self.weights).max() < 1e150:
            # Looking for a bad value only now spares good data a pass over all its rows.
            checked_floats(self.form.rows)

    def advance(self, epochs: int, updates: int = SLICE_UPDATES) -> Log:
        before = self.visits
        # One pass shows whether the screen will pay.
        log = super().advance(1 if self._may_screen and not before else epochs, updates)
        self._few_mistakes = len(log.rows) < _FULL_SHARE * (self.visits - before)
        return log

    def release(self) -> None:
        self._narrow = None

    def _screen(self, work: int) -> screen.Narrow | None:
        """The narrow rows, if they are likely to make this slice quicker."""
        suits = self._may_screen and self._few_mistakes and work > _SCREENED_WORK
        if not suits or self.cursor[walk.FORCED] >= 0:
            return None
        if self._narrow is None:
            self._narrow = screen.narrow_copy(self.form.rows)
        return self._narrow

    def _suits_batches(self) -> bool:
        rows = self.form.rows
        return (
            self._in_order
            and self.cursor[walk.FORCED] < 0
            and rows.flags.c_contiguous
            and LEAST_WIDTH <= rows.shape[1] <= _BATCHED_WIDTH
        )

    def _update(self, log: tuple[Array, ...], work: int) -> None:
        form, narrow, before = self.form, self._screen(work), self.visits
        # Floats hold small whole numbers exactly, and most vectors cannot multiply 64-bit integers.
        in_floats = not self.exact or len(log[0]) <= self.safe_updates(WHOLE_IN_A_FLOAT / 2)
        number = float if in_floats else int
        weights = self.weights[0].astype(number, copy=False)
        batched = form.rows if in_floats and narrow is None and self._suits_batches() else None
        doubts = run_loop(
            _primal, work, form.rows, self.examples.labels, weights, number(form.step),
            number(form.bias_step), self.penalty, self.debts[0], self.order, narrow, batched,
            self.cursor, log, reorder=True,
        )  # fmt: skip
        self.weights[0] = weights
        if doubts - self.cursor[walk.LOGGED] > _FULL_SHARE * (self.visits - before):
            self._may_screen = False  # The columns differ too much in size for 16 bits.


def _primal(
    rows: Any, labels: Any, weights: Any, step: Any, bias_step: Any, penalty: Any, debts: Any,
    order: Any, narrow: Any, batched: Any, cursor: Any, log: Any,
) -> int:  # fmt: skip
    """Returns how many rows the screen left in doubt.

    `batched` is the rows again, if they are to be tried in batches. It, `penalty`, `order` and
    `narrow` may be None, and the compiler then drops their branches.
    """
    count, width = rows.shape
    bias, doubts = weights[width], 0
    while walk.goes_on(cursor, log):
        forced = cursor[walk.FORCED]
        end = walk.pass_end(cursor, count)
        place = cursor[walk.PLACE]
        while place < end:
            if narrow is not None:
                place = screen.next_doubt(narrow, labels, weights, bias, place, end)
                if place >= end:
                    continue
                doubts += 1
            elif batched is not None and place + BATCH <= end:
                sure = surely_right(batched, labels, weights, bias, 0.0, place)
                place += sure
                if sure == BATCH:
                    continue
            row = place if order is None else walk.draw(order, place, cursor)
            total = bias
            for column in range(width):
                total += weights[column] * rows[row, column]
            label = labels[row]
            wrong = walk.is_mistake(total, label, cursor) or row == forced
            if penalty is not None:
                for column in range(width):
                    weights[column] *= penalty[0]
            if wrong:
                stride = label * step
                for column in range(width):
                    weights[column] += stride * rows[row, column]
                bias, forced = bias + label * bias_step, -1
            if penalty is not None:
                truncate(weights, debts, penalty[1])
            if wrong and walk.log_update(log, cursor, row, place, total):
                break
            place += 1
        else:
            cursor[walk.PLACE] = end
        walk.close_pass(cursor, count)
    weights[width] = bias
    return doubts


@inlined
def truncate(weights: Any, debts: Any, pull: float) -> None:
    """Tsuruoka's cumulative L1 penalty.

    The last of `debts` is the total pull so far, and the rest how far it has moved each weight.
    """
    if not pull:
        return
    width = len(debts) - 1
    debts[width] += pull
    for column in range(width):
        before = weights[column]
        if before > 0:
            weights[column] = max(0.0, before - (debts[width] + debts[column]))
        elif before < 0:
            weights[column] = min(0.0, before + (debts[width] - debts[column]))
        debts[column] += weights[column] - before


RULE = Rule(partial(drive, PrimalRun), refuses={"kernel": "only the dual rule takes a kernel"})
