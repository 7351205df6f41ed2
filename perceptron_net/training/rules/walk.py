"""The walk over the rows, which every rule shares: which row is next, and what is a mistake.

A rule's loop is plain Python over arrays, which `numeric.loops` compiles for a long run. It can
stop after any visit and carry on later, because all that it knows of its place is in the cursor.
"""

from ctypes import Structure
from typing import NamedTuple

from perceptron_net.numeric.loops import counters, inlined
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.history import Log

NO_ROW = -1
ENDLESS = 1e305  # No good data sums to this. LLVM turns a test for infinity into slower code.


@counters
class Cursor(Structure):
    # The run's settings.
    rows: int
    shuffles: int
    restarts: int  # A pass ends at its first update.
    batch: int  # A pass makes one update.
    every_row: int  # Every visit updates, mistake or not.
    right_at_zero: int  # The label for which a sum of 0 is no mistake, or 0 for neither.
    last_epoch: int
    last_visit: int
    forced_row: int  # A mistake that rounding hides, or NO_ROW.
    # Where it has got to.
    epochs: int  # Finished passes.
    visits: int  # Rows seen in the finished passes.
    place: int  # Rows seen in this pass.
    end: int  # The place at which to ask again whether to go on.
    shuffled: int  # Places of this pass whose row has been drawn.
    random: int
    updated: int  # This pass has had an update.
    clean: int  # The last pass had none.
    logged: int  # Updates in the log.
    skipped: int  # Rows that a look ahead showed to be right.


class Walk(NamedTuple):
    """`order` has the rows of a pass, or is empty if they come as they stand.

    In batch order, `held` has room for the weights as they were when the pass began.
    """

    cursor: Cursor
    order: Array
    log: Log
    held: Array | None


@inlined
def next_row(walk: Walk) -> int:
    cursor, order = walk.cursor, walk.order
    place = cursor.place
    cursor.place += 1
    if cursor.shuffles and place == cursor.shuffled:
        # One step of a Fisher-Yates shuffle, on Park and Miller's generator.
        cursor.random = cursor.random * 48271 % 2147483647
        pick = place + (cursor.random * (len(order) - place) >> 31)
        order[place], order[pick] = order[pick], order[place]
        cursor.shuffled += 1
    return order[place] if len(order) else place


@inlined
def goes_on(walk: Walk) -> bool:
    """Whether there is a row to visit now. It also closes a pass that has ended."""
    cursor = walk.cursor
    if cursor.place < cursor.end:
        return True
    if cursor.place == cursor.rows or (cursor.restarts and cursor.updated):
        cursor.epochs += 1
        cursor.visits += cursor.place
        cursor.clean = 1 - cursor.updated
        cursor.updated = cursor.place = cursor.shuffled = 0
    cursor.end = min(cursor.rows, cursor.last_visit - cursor.visits)
    early = cursor.epochs < cursor.last_epoch and cursor.place < cursor.end
    return early and cursor.logged < len(walk.log.rows) and not cursor.clean


@inlined
def in_use(weights: Array, held: Array | None, walk: Walk) -> Array:
    """The weights that this visit reads: in batch order, the pass's updates do not show yet.

    `held` is the walk's own. Compiled code can return only an array that was an argument.
    """
    if held is None:
        return weights
    for gate in range(weights.shape[0] if walk.cursor.place == 1 else 0):
        for column in range(weights.shape[1]):
            held[gate, column] = weights[gate, column]
    return held


@inlined
def is_mistake(walk: Walk, row: int, y: int, total: float) -> bool:
    """Whether y·total ≤ 0, unless the run's settings let a tie pass or ask for an update."""
    cursor = walk.cursor
    # A sum that is not finite is a mistake, so that its row spoils the weights and is noticed.
    right = 0 < y * total < ENDLESS or (total == 0 and y == cursor.right_at_zero)
    return not right or row == cursor.forced_row or cursor.every_row == 1


@inlined
def best_rival(walk: Walk, row: int, label: int, scores: Array) -> int:
    """The best other class if the row is a mistake, and otherwise its own `label`."""
    rival = 1 if label == 0 else 0
    for other in range(len(scores)):
        if other != label and scores[other] > scores[rival]:
            rival = other
    # Between two classes a tie goes to the earlier, so that one plays the part of the high class.
    y = 1 if label < rival else -1
    return rival if is_mistake(walk, row, y, y * (scores[label] - scores[rival])) else label


@inlined
def record(walk: Walk, row: int, loss: float, rival: int) -> None:
    """Log an update. `rival` is 0 where there is one gate."""
    cursor, log, entry = walk.cursor, walk.log, walk.cursor.logged
    log.rows[entry], log.visits[entry] = row, cursor.visits + cursor.place - 1
    log.losses[entry], log.rivals[entry] = max(loss, 0), rival
    cursor.logged, cursor.updated, cursor.forced_row = entry + 1, 1, NO_ROW
    if cursor.restarts or cursor.logged == len(log.rows):
        cursor.end = 0
