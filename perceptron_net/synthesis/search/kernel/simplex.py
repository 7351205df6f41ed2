"""Cheap weights that fit some sample rows: a small simplex method that takes rows one by one.

The program is: least Σ cost·|w| with `signed[:, row] · w >= 1` for each row. Its dual has a
variable for each row, and a slack between ±cost for each column; the weights are that dual's
multipliers. So a new row is a new variable, and solving goes on from where it was.

On such programs HiGHS measures 5 to 12 times slower (`python -m benchmarks.solvers`), and the
search solves little else. No result rests on these floats: each fit is rounded, and then proved.
"""

from typing import Any

import numpy as np

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.search.kernel.graph import add_wire
from perceptron_net.synthesis.search.kernel.state import COLUMNS, ROWS, SearchState

_ZERO, _VIOLATED, _ENDLESS = np.float32(1e-4), np.float32(2e-3), np.float32(1e30)
_PIVOTS = 400
_LANES = 32  # Loops run over whole multiples of this, so that vectors do all of their work.


@compiled
def _padded(count: int) -> int:
    """`count` rounded up to whole lanes. The mask also tells LLVM that the result is small."""
    return (count + _LANES - 1) & (2 * ROWS - _LANES)


@compiled
def _tagged(value: Any, index: int) -> Any:
    """An integer that sorts as a positive float does, with `index` in its last bits.

    So one vector loop finds both the least value and its place.
    """
    return np.int32(np.float32(value).view(np.int32) & -ROWS | index)


@compiled
def start_program(state: SearchState) -> None:
    """Begin with no rows, and every slack in the basis. The last column is the bias."""
    state.rows, state.objective = 0, 0.0
    for place in range(_padded(state.columns)):
        state.basic[place] = place
        state.amount[place] = state.fitted[place] = state.side[place] = 0
        state.lower[place], state.upper[place] = -state.cost[place], state.cost[place]
    for column in range(state.columns):
        for place in range(_padded(state.columns)):
            state.inverse[column, place] = 0
        state.inverse[column, column] = -1


@compiled
def add_row(state: SearchState, block: int, sample: int, target: int) -> None:
    """Require the output that the signal `target` has on a sample row."""
    if state.rows >= ROWS:
        raise AssertionError("a bug in the search gave a program more rows than it has room for")
    word, bit = sample >> 6, sample & 63
    label = 2 * (state.values[block, target, word] >> bit & 1) - 1
    for column in range(state.columns - 1):
        value = state.values[block, state.divisor[column], word] >> bit & 1
        state.signed[column, state.rows] = label * (2 * value - 1)
    state.signed[state.columns - 1, state.rows] = state.label[state.rows] = label
    state.rows += 1
    state.work += 2 * state.columns


@compiled
def _margins(state: SearchState, weights: Any) -> None:
    """Each row's signed sum."""
    rows, margin = _padded(state.rows), state.margin
    for row in range(rows):
        margin[row] = 0
    for column in range(state.columns):
        weight, signed = weights[column], state.signed[column]
        for row in range(rows):
            margin[row] += weight * signed[row]
    state.work += state.columns * rows // 24


@compiled
def solve(state: SearchState, ceiling: float) -> bool:
    """Fit the rows. False if no weights do, or none that cost less than `ceiling`."""
    met = _tagged(_VIOLATED, 0)
    for _ in range(_PIVOTS):
        worst = met
        for column in range(_padded(state.columns)):  # A weight against its slack's bound.
            worst = max(worst, _tagged(-state.fitted[column] * state.side[column], column))
        entering = worst % ROWS
        if worst > met:
            gain = -state.fitted[entering] * state.side[entering]
        else:
            _margins(state, state.fitted)
            for row in range(_padded(state.rows)):
                short = np.float32(1) - state.margin[row]
                worst = max(worst, _tagged(short, row) if row < state.rows else met)
            if worst == met:
                return True
            entering, gain = COLUMNS + worst % ROWS, 1 - state.margin[worst % ROWS]
        if not _pivot(state, entering, gain) or state.objective > ceiling:
            return False
    return False


@compiled
def _pivot(state: SearchState, entering: int, gain: float) -> bool:
    """Raise one variable as far as it goes. False if that is without end."""
    direction, width, slack = state.direction, _padded(state.columns), entering < COLUMNS
    for place in range(width):
        direction[place] = 0
    for column in range(entering if slack else 0, entering + 1 if slack else state.columns):
        entry = state.side[column] if slack else state.signed[column, entering - COLUMNS]
        inverse = state.inverse[column]
        for place in range(width):
            direction[place] += entry * inverse[place]

    nearest = _tagged(_ENDLESS, 0)
    for place in range(width):
        nearest = min(nearest, _tagged(_room(state, place), place))
    leaving = nearest % ROWS
    reach = 2 * state.cost[entering] if slack else 1e20
    step = np.float32(min(_room(state, leaving), reach))
    crosses = _room(state, leaving) >= reach
    if crosses and not slack:
        return False
    for place in range(width):
        state.amount[place] -= step * direction[place]
    state.objective += step * gain
    state.work += 40 + state.columns * width // 8
    if crosses:  # The slack went over to its other bound.
        state.side[entering] = -state.side[entering]
        return True

    if state.basic[leaving] < COLUMNS:
        state.side[state.basic[leaving]] = -1 if direction[leaving] > 0 else 1
    sense = -state.side[entering] if slack else np.float32(1)
    reciprocal = np.float32(1) / direction[leaving]
    direction[leaving] -= sense
    for column in range(state.columns):
        inverse = state.inverse[column]
        factor = inverse[leaving] * reciprocal
        for place in range(width):
            inverse[place] -= factor * direction[place]
        state.fitted[column] += np.float32(gain) * factor
    state.basic[leaving] = entering
    if slack:
        cost, state.side[entering] = state.cost[entering], 0
        state.lower[leaving], state.upper[leaving] = -cost, cost
        state.amount[leaving] = sense * (step - cost)
    else:
        state.lower[leaving], state.amount[leaving], state.upper[leaving] = 0, step, _ENDLESS
    return True


@compiled
def _room(state: SearchState, place: int) -> Any:
    """How far the entering variable can rise before this basic one meets a bound."""
    rate, amount = state.direction[place], state.amount[place]
    lower, upper = state.lower[place], state.upper[place]
    room = abs((amount - (lower if rate > 0 else upper)) / rate)
    return room if abs(rate) > _ZERO else _ENDLESS


@compiled
def round_weights(state: SearchState, unit: Any) -> bool:
    """Make `unit` a whole-number multiple of the fit that keeps to the limits, if one is found."""
    for attempt in range(8):
        scale = 1.0 + attempt * (attempt + 1) / 4
        unit.fan_in, total = 0, 0
        for column in range(state.columns - 1):
            state.rounded[column] = weight = round(state.fitted[column] * scale)
            if weight:
                if unit.fan_in >= state.max_fan_in or not 0 < abs(weight) <= state.max_weight:
                    return False
                add_wire(unit, state.divisor[column], weight)
                total += weight
        state.rounded[state.columns - 1] = 0
        _margins(state, state.rounded)
        # These sums are over ±1 signals: twice the sum over bits, less the total weight.
        reach = 2 * state.max_fan_in * state.max_weight
        lowest_on, highest_off = reach, -reach
        for row in range(state.rows):
            high, signed_sum = state.label[row] > 0, np.int32(state.margin[row])
            lowest_on = min(lowest_on, signed_sum if high else reach)
            highest_off = max(highest_off, -reach if high else -signed_sum)
        if lowest_on > highest_off:
            unit.threshold = ((lowest_on + total) // 2 + (highest_off + total) // 2) // 2 + 1
            return True
    return False
