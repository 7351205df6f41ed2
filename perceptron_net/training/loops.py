"""The two learning rules, and the other inner loops of training.

Each is plain Python over arrays, which `compiling.run` executes as it stands or through numba.
Sums are whole numbers or floats, as the arrays are. A loop can stop after any update and carry on
later, because all that it knows of its place is in `walk`. Given an `order`, it shuffles that
afresh in each pass.
"""

from typing import Any

import numpy as np

# The slots of `walk`. First what the caller sets:
RESTARTS = 0  # A pass ends at its first mistake.
TIE_IS_HIGH = 1  # A sum of 0 is no mistake on a high row.
LAST_EPOCH = 2
FORCED = 3  # A row to count as a mistake whatever its sum, or -1.
# Then what the loops keep up:
RANDOM = 4
EPOCH = 5  # Finished passes.
VISITS = 6  # Rows seen in the finished passes.
PLACE = 7  # Rows seen in this pass.
DIRTY = 8  # This pass has had a mistake.
CLEAN = 9  # The last pass had none.
LOGGED = 10  # Mistakes in this call's log.
UPDATES = 11
WANTED = 12  # The kernel row that the dual rule waits for, or -1.
FEWEST = 13  # The fewest errors that the dual rule has had...
BEST = 14  # ...and after how many updates.
SLOTS = 15


def primal(
    rows: Any, labels: Any, weights: Any, step: Any, bias_step: Any, penalty: Any, debts: Any,
    order: Any, walk: Any, log: Any,
) -> None:  # fmt: skip
    """On a mistake, add the row to `weights`, whose last item is the bias.

    `penalty` and `order` may be None, and the compiler then drops their branches.
    """
    count, width = rows.shape
    bias = weights[width]
    while _goes_on(walk, log):
        forced = walk[FORCED]
        for place in range(walk[PLACE], count):
            row = place if order is None else _draw(order, place, walk)
            total = bias
            for column in range(width):
                total += weights[column] * rows[row, column]
            label = labels[row]
            wrong = _is_mistake(total, label, walk) or row == forced
            if penalty is not None:
                for column in range(width):
                    weights[column] *= penalty[0]
            if wrong:
                stride = label * step
                for column in range(width):
                    weights[column] += stride * rows[row, column]
                bias, forced = bias + label * bias_step, -1
            if penalty is not None:
                _truncate(weights, debts, penalty[1])
            if wrong and _log_mistake(log, walk, row, place, -label * total):
                break
        else:
            walk[PLACE] = count
        _close_pass(walk, count)
    weights[width] = bias


def dual(
    kernel: Any, slots: Any, labels: Any, sums: Any, bias_step: Any,
    order: Any, walk: Any, log: Any,
) -> None:  # fmt: skip
    """On a mistake at row i, add row i of the kernel matrix to every row's sum.

    The last of `sums` is the bias. Row i is `kernel[slots[i]]`, and if `slots[i]` is -1 the loop
    returns to ask for it.
    """
    count = len(labels)
    while _goes_on(walk, log):
        for place in range(walk[PLACE], count):
            row, walk[WANTED] = walk[WANTED], -1
            if row < 0:
                row = place if order is None else _draw(order, place, walk)
            total, label = sums[row] + sums[count], labels[row]
            if not (_is_mistake(total, label, walk) or row == walk[FORCED]):
                continue
            slot = slots[row]
            if slot < 0:
                walk[WANTED], walk[PLACE] = row, place
                return
            sums[count] += label * bias_step
            threshold, errors = -sums[count], 0
            for other in range(count):
                sums[other] += label * kernel[slot, other]
                errors += (sums[other] >= threshold) != (labels[other] > 0)
            if errors < walk[FEWEST]:
                walk[FEWEST], walk[BEST] = errors, walk[UPDATES] + 1
            if _log_mistake(log, walk, row, place, -label * total):
                break
        else:
            walk[PLACE] = count
        _close_pass(walk, count)


def _goes_on(walk: Any, log: Any) -> Any:
    return walk[EPOCH] < walk[LAST_EPOCH] and walk[LOGGED] < len(log[0]) and not walk[CLEAN]


def _draw(order: Any, place: int, walk: Any) -> Any:
    """One step of a Fisher-Yates shuffle, on Park and Miller's generator."""
    walk[RANDOM] = walk[RANDOM] * 48271 % 2147483647
    pick = place + (walk[RANDOM] * (len(order) - place) >> 31)
    order[place], order[pick] = order[pick], order[place]
    return order[place]


def _is_mistake(total: Any, label: Any, walk: Any) -> Any:
    # A sum that is not finite is a mistake, so that its row spoils the weights and is noticed.
    if 0 < label * total < np.inf:
        return False
    return total != 0 or label < 0 or not walk[TIE_IS_HIGH]


def _log_mistake(log: Any, walk: Any, row: int, place: int, loss: Any) -> Any:
    """Record a mistake, and say whether the pass must break off."""
    entry = walk[LOGGED]
    log[0][entry], log[1][entry], log[2][entry] = row, walk[VISITS] + place, loss
    walk[LOGGED] += 1
    walk[UPDATES] += 1
    walk[PLACE], walk[DIRTY], walk[FORCED] = place + 1, 1, -1
    return walk[RESTARTS] == 1 or entry + 1 == len(log[0])


def _close_pass(walk: Any, count: int) -> None:
    if walk[PLACE] == count or walk[RESTARTS]:
        walk[EPOCH] += 1
        walk[VISITS] += walk[PLACE]
        walk[CLEAN], walk[DIRTY], walk[PLACE] = 1 - walk[DIRTY], 0, 0


def _truncate(weights: Any, debts: Any, pull: float) -> None:
    """The cumulative L1 penalty: `debts` holds what each weight has paid, then what all owe."""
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


HELPERS = (_goes_on, _draw, _is_mistake, _log_mistake, _close_pass, _truncate)


def replay(
    rows: Any, labels: Any, weights: Any, step: Any, bias_step: Any,
    mistakes: Any, stops: Any, history: Any,
) -> None:  # fmt: skip
    """Fill `history[k]` with the weights after the first `stops[k]` of the `mistakes`."""
    width, done = rows.shape[1], 0
    for entry in range(len(stops)):
        for row in mistakes[done : stops[entry]]:
            for column in range(width):
                weights[column] += labels[row] * step * rows[row, column]
            weights[width] += labels[row] * bias_step
        done = stops[entry]
        for column in range(width + 1):
            history[entry, column] = weights[column]


def scale_up(values: Any, scale: float, largest: float, single: bool, wholes: Any) -> int:
    """Fill `wholes` with the floats times `scale`; count those not whole, or past `largest`."""
    misfits = 0
    for position in range(len(values)):
        whole = np.rint(values[position] * scale)
        back = float(np.float32(whole / scale)) if single else whole / scale
        fits = (back == values[position]) & (abs(whole) <= largest)
        wholes[position] = int(whole if fits else 0.0)
        misfits += not fits
    return misfits
