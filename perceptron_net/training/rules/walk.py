"""The walk over the rows, which every rule's loop shares.

A loop is plain Python over arrays of whole numbers or of floats, for `numeric.loops` to run. It can
stop after any update and carry on later, because all that it knows of its place is in `cursor`.
"""

from typing import Any

from perceptron_net.numeric.loops import inlined

# The slots of `cursor`. First what the caller sets:
RESTARTS = 0  # A pass ends at its first update.
TIE_IS_HIGH = 1  # A sum of 0 is no mistake on a high row.
LAST_EPOCH = 2
LAST_VISIT = 3
FORCED = 4  # A row to count as a mistake whatever its sum, or -1.
# Then what the loops keep up:
RANDOM = 5
EPOCH = 6  # Finished passes.
VISITS = 7  # Rows seen in the finished passes.
PLACE = 8  # Rows seen in this pass.
DIRTY = 9  # This pass has had an update.
CLEAN = 10  # The last pass had none.
LOGGED = 11  # Updates in this call's log.
SLOTS = 12

ENDLESS = 1e305  # No good data sums to this. LLVM turns a test for infinity into slower code.


@inlined
def goes_on(cursor: Any, log: Any) -> Any:
    early = (
        cursor[EPOCH] < cursor[LAST_EPOCH] and cursor[VISITS] + cursor[PLACE] < cursor[LAST_VISIT]
    )
    return early and cursor[LOGGED] < len(log[0]) and not cursor[CLEAN]


@inlined
def pass_end(cursor: Any, count: int) -> Any:
    """The place in this pass at which to stop."""
    return min(count, cursor[LAST_VISIT] - cursor[VISITS])


@inlined
def draw(order: Any, place: int, cursor: Any) -> Any:
    """The next row: one step of a Fisher-Yates shuffle, on Park and Miller's generator."""
    cursor[RANDOM] = cursor[RANDOM] * 48271 % 2147483647
    pick = place + (cursor[RANDOM] * (len(order) - place) >> 31)
    order[place], order[pick] = order[pick], order[place]
    return order[place]


@inlined
def is_mistake(total: Any, label: Any, cursor: Any) -> Any:
    # A sum that is not finite is a mistake, so that its row spoils the weights and is noticed.
    if 0 < label * total < ENDLESS:
        return False
    return total != 0 or label < 0 or not cursor[TIE_IS_HIGH]


@inlined
def log_update(log: Any, cursor: Any, row: int, place: int, loss: Any) -> Any:
    """Record an update, and say whether the pass must break off."""
    entry = cursor[LOGGED]
    log[0][entry], log[1][entry], log[2][entry] = row, cursor[VISITS] + place, loss
    cursor[LOGGED] += 1
    cursor[PLACE], cursor[DIRTY], cursor[FORCED] = place + 1, 1, -1
    return cursor[RESTARTS] == 1 or entry + 1 == len(log[0])


@inlined
def close_pass(cursor: Any, count: int) -> None:
    if cursor[PLACE] == count or (cursor[RESTARTS] and cursor[DIRTY]):
        cursor[EPOCH] += 1
        cursor[VISITS] += cursor[PLACE]
        cursor[CLEAN], cursor[DIRTY], cursor[PLACE] = 1 - cursor[DIRTY], 0, 0
