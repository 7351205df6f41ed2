"""Rosenblatt's perceptron rule: on a mistake, w += η·y·x and b += η·y."""

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT, checked_floats
from perceptron_net.errors import option
from perceptron_net.numeric.arrays import WHOLE_IN_A_FLOAT
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.fixed_point import NeedsFloats, Rows, add_row, weighted_sum
from perceptron_net.training.rules.look_ahead import Ahead, LookAhead, skip_right_rows
from perceptron_net.training.rules.penalty import Penalty, apply_l1, apply_l2
from perceptron_net.training.rules.perceptron import PerceptronRun
from perceptron_net.training.rules.run import Caveat
from perceptron_net.training.rules.walk import (
    Walk,
    best_rival,
    goes_on,
    in_use,
    is_mistake,
    next_row,
    record,
)
from perceptron_net.training.training_set import TrainingSet

_LARGEST_WEIGHT = 1e150  # Only a bad value in the rows gives a weight past this.


def primal(walk: Walk, rows: Rows, weights: Array, penalty: Penalty | None, ahead: Ahead) -> None:
    """The rule for one gate, whose labels are ±1."""
    while goes_on(walk):
        row = next_row(walk)
        y, current = rows.y[row], in_use(weights, walk.held, walk)
        total = weighted_sum(current, 0, rows, row)
        apply_l2(weights, penalty)
        if is_mistake(walk, row, y, total):
            add_row(weights, 0, rows, row, y)
            record(walk, row, -y * total, 0)
        apply_l1(weights, penalty)
        skip_right_rows(walk.cursor, rows.y, current, ahead)  # Only for speed.


def argmax(walk: Walk, rows: Rows, weights: Array, penalty: Penalty | None, scores: Array) -> None:
    """The rule for many classes: a row is added to its own, and subtracted from its best rival."""
    while goes_on(walk):
        row = next_row(walk)
        label, current = rows.y[row], in_use(weights, walk.held, walk)
        for gate in range(len(scores)):
            scores[gate] = weighted_sum(current, gate, rows, row)
        apply_l2(weights, penalty)
        rival = best_rival(walk, row, label, scores)
        if rival != label:
            add_row(weights, label, rows, row, +1)
            add_row(weights, rival, rows, row, -1)
            record(walk, row, scores[rival] - scores[label], rival)
        apply_l1(weights, penalty)


class PrimalRun(PerceptronRun):
    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options = examples.options
        self.penalty, self.look_ahead = None, LookAhead()
        if options.penalty:
            if self.exact:
                raise NeedsFloats("the penalty shrinks the weights at every row")
            strength = float(options.rate * options.alpha)
            l1_share = {"l1": 1.0, "l2": 0.0}.get(options.penalty, float(options.l1_ratio))
            factor = max(0.0, 1 - (1 - l1_share) * strength)
            cumulative, received = np.zeros(examples.gates), np.zeros(self.weights.shape)
            self.penalty = Penalty(factor, l1_share * strength, cumulative, received)
            self.visit_work += 3 * self.weights.size
            advice = f"lower {option('alpha')}, get weights that fit from {option('rule', 'lp')}"
            self.caveat = Caveat("the penalty kept the rule from them", advice)
        elif options.fixed_bias and any(start[-1] for start in examples.start):
            reason = "beside this fixed bias, steps of this size may never land on them"
            self.caveat = Caveat(reason, f"try a smaller {option('rate')}, free the bias")
        if self.history.restarts and not self.exact:
            checked_floats(self.form.rows.x)  # The run may never reach the last rows.

    def safe_updates(self, limit: float = SUM_LIMIT) -> float:
        # A sum is at most ‖ŵ‖·R. An argmax update moves two gates, and compares two sums.
        rows, moved = self.form.rows, min(self.examples.gates, 2)
        radius2, length2 = moved * self.form.radius2, self.form.length2(self.weights)
        if self.cursor.every_row or self.history.batch:  # An update adds at most R to ‖ŵ‖.
            return float((limit / radius2**0.5 - length2**0.5) / (rows.step * radius2**0.5))
        # By Novikoff's argument, an update on a mistake adds at most R² to ‖ŵ‖².
        held = 0 if rows.bias_step else 2 * rows.step * float(np.abs(self.weights[:, -1]).max())
        return (limit**2 / radius2 - length2) / (rows.step**2 * radius2 + moved * held)

    def loop(self, walk: Walk, work: int) -> None:
        rows, weights = self.form.rows, self.weights
        if self.examples.gates > 1:
            scores = np.empty(self.examples.gates, weights.dtype)
            run_loop(argmax, work, walk, rows, weights, self.penalty, scores, reorder=True)
        else:
            # Floats hold small whole numbers exactly, and vector instructions multiply them faster.
            may_convert = self.exact and walk.held is None
            if may_convert and len(walk.log.rows) <= self.safe_updates(WHOLE_IN_A_FLOAT / 2):
                rows = rows._replace(step=float(rows.step), bias_step=float(rows.bias_step))
                weights = weights.astype(float)
            ahead = self.look_ahead.choose(self, weights)
            run_loop(primal, work, walk, rows, weights, self.penalty, ahead, reorder=True)
            self.weights[:] = weights
        if not self.exact and not np.abs(weights).max() < _LARGEST_WEIGHT:
            checked_floats(rows.x)  # Looking only now spares good data a pass over all its rows.

    def release(self) -> None:
        del self.look_ahead
