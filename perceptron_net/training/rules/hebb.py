"""Hebb's rule: at every row, mistake or not, w += η·y·x and b += η·y, for one pass."""

from functools import partial
from typing import Any

from perceptron_net.datasets.matrix import SUM_LIMIT, checked_floats
from perceptron_net.errors import option
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import walk
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.perceptron import PerceptronRun
from perceptron_net.training.rules.rule import PLAIN_WEIGHTS, Rule
from perceptron_net.training.rules.run import Caveat
from perceptron_net.training.training_set import TrainingSet


class HebbRun(PerceptronRun):
    mistake_driven = False

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        options = examples.options
        self.most_epochs = options.epochs if options.epochs and "epochs" in options.given else 1
        reason = "Hebb's rule adds up the rows, and never looks at its mistakes"
        self.caveat = Caveat(reason, f"try {option('rule', 'primal')}")
        checked_floats(self.form.rows)

    def safe_updates(self) -> float:
        # A sum is at most ‖ŵ‖·R, and an update adds at most R to ‖ŵ‖.
        radius = self.radius2**0.5
        return float((SUM_LIMIT / radius - self.length2**0.5) / (self.form.step * radius))

    def novikoff_bound(self) -> None:
        return None

    def loop(self, log: tuple[Array, ...], work: int) -> None:
        form = self.form
        state = (form.rows, self.examples.labels, self.weights[0], form.step, form.bias_step)
        run_loop(_hebb, 2 * work, *state, self.cursor, log)


def _hebb(
    rows: Any, labels: Any, weights: Any, step: Any, bias_step: Any, cursor: Any, log: Any
) -> None:
    count, width = rows.shape
    while walk.goes_on(cursor, log):
        row = cursor[walk.PLACE]
        total, label = weights[width], labels[row]
        for column in range(width):
            total += weights[column] * rows[row, column]
            weights[column] += label * step * rows[row, column]
        weights[width] += label * bias_step
        walk.log_update(log, cursor, row, row, min(label * total, 0))
        walk.close_pass(cursor, count)


_EVERY_ROW = dict.fromkeys(["mistake", "order", "tolerance"], "it adds up every row, come what may")
RULE = Rule(partial(drive, HebbRun), refuses=PLAIN_WEIGHTS | _EVERY_ROW)
