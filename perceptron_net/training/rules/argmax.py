"""The primal rule for many classes.

If a row's class does not score above every other, (x, 1) is added to its weights, and subtracted
from those of the best other class.
"""

from functools import partial
from typing import Any

import numpy as np

from perceptron_net.numeric.loops import inlined, run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import primal, walk
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.primal import PrimalRun, truncate
from perceptron_net.training.rules.rule import Rule


class ArgmaxRun(PrimalRun):
    def _update(self, log: tuple[Array, ...], work: int) -> None:
        form, scores = self.form, np.empty(self.examples.gates, self.weights.dtype)
        run_loop(
            _argmax, work, form.rows, self.examples.labels, self.weights.reshape(-1), form.step,
            form.bias_step, self.penalty, self.debts.reshape(-1), scores, self.order, self.cursor,
            log, reorder=True,
        )  # fmt: skip


def _argmax(
    rows: Any, labels: Any, weights: Any, step: Any, bias_step: Any, penalty: Any, debts: Any,
    scores: Any, order: Any, cursor: Any, log: Any,
) -> None:  # fmt: skip
    """`weights` and `debts` hold one class after another."""
    count, width = rows.shape
    size = width + 1
    while walk.goes_on(cursor, log):
        end = walk.pass_end(cursor, count)
        for place in range(cursor[walk.PLACE], end):
            row = place if order is None else walk.draw(order, place, cursor)
            for gate in range(len(scores)):
                own = weights[gate * size : (gate + 1) * size]
                total = own[width]
                for column in range(width):
                    total += own[column] * rows[row, column]
                scores[gate] = total
            label = labels[row]
            rival, lead, wrong = contest(scores, label, row, cursor)
            for gate in range(len(scores) if wrong or penalty is not None else 0):
                own = weights[gate * size : (gate + 1) * size]
                if penalty is not None:
                    for column in range(width):
                        own[column] *= penalty[0]
                sign = int(gate == label) - int(gate == rival)
                if wrong and sign:
                    for column in range(width):
                        own[column] += sign * step * rows[row, column]
                    own[width] += sign * bias_step
                if penalty is not None:
                    truncate(own, debts[gate * size : (gate + 1) * size], penalty[1])
            if wrong:
                log[3][cursor[walk.LOGGED]] = rival
                if walk.log_update(log, cursor, row, place, lead):
                    break
        else:
            cursor[walk.PLACE] = end
        walk.close_pass(cursor, count)


@inlined
def contest(scores: Any, label: Any, row: int, cursor: Any) -> Any:
    """The best other class (the first that ties), the lead over it, and if that is a mistake."""
    rival = 1 if label == 0 else 0
    for gate in range(len(scores)):
        if gate != label and scores[gate] > scores[rival]:
            rival = gate
    lead = scores[label] - scores[rival]
    side = (
        1 if label < rival else -1
    )  # A tie goes to the earlier class, as it does to the high one.
    return rival, lead, walk.is_mistake(side * lead, side, cursor) or row == cursor[walk.FORCED]


RULE = Rule(partial(drive, ArgmaxRun), primal.RULE.refuses)
