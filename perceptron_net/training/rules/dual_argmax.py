"""The argmax rule in dual form, with any kernel."""

from functools import partial
from typing import Any

import numpy as np

from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import dual, walk
from perceptron_net.training.rules.argmax import contest
from perceptron_net.training.rules.driver import drive
from perceptron_net.training.rules.dual import WANTED, DualRun, count_update
from perceptron_net.training.rules.rule import Rule


class DualArgmaxRun(DualRun):
    def _update(self, log: tuple[Array, ...], work: int) -> None:
        scores = np.empty(self.examples.gates, self.sums.dtype)
        run_loop(
            _dual_argmax, work, self.gram.held, self.gram.slots, self.examples.labels, self.sums,
            self.bias_step, self.tally, scores, self.order, self.cursor, log,
        )  # fmt: skip


def _dual_argmax(
    gram: Any, slots: Any, labels: Any, sums: Any, bias_step: Any, tally: Any, scores: Any,
    order: Any, cursor: Any, log: Any,
) -> None:  # fmt: skip
    """As the dual rule's loop, with a column of `sums` for each class."""
    count = len(labels)
    while walk.goes_on(cursor, log):
        end = walk.pass_end(cursor, count)
        for place in range(cursor[walk.PLACE], end):
            row, tally[WANTED] = tally[WANTED], -1
            if row < 0:
                row = place if order is None else walk.draw(order, place, cursor)
            for gate in range(len(scores)):
                scores[gate] = sums[row, gate] + sums[count, gate]
            label, slot = labels[row], slots[row]
            rival, lead, wrong = contest(scores, label, row, cursor)
            if not wrong:
                continue
            if slot < 0:
                tally[WANTED], cursor[walk.PLACE] = row, place
                return
            sums[count, label] += bias_step
            sums[count, rival] -= bias_step
            errors = 0
            for other in range(count):
                sums[other, label] += gram[slot, other]
                sums[other, rival] -= gram[slot, other]
                answer, most = 0, sums[other, 0] + sums[count, 0]
                for gate in range(1, len(scores)):
                    score = sums[other, gate] + sums[count, gate]
                    answer, most = (gate, score) if score > most else (answer, most)
                errors += answer != labels[other]
            count_update(tally, errors)
            log[3][cursor[walk.LOGGED]] = rival
            if walk.log_update(log, cursor, row, place, lead):
                break
        else:
            cursor[walk.PLACE] = end
        walk.close_pass(cursor, count)


RULE = Rule(partial(drive, DualArgmaxRun), dual.RULE.refuses)
