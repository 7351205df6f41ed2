"""Cheap weights that fit some sample rows: a small simplex method that takes rows one by one.

The program is: least Σ cost·|w| with `signed[:, row] · w >= 1` for each row. Its dual has a
variable for each row, and a slack between ±cost for each column; the weights are that dual's
multipliers. So a new row is a new variable, and solving goes on from where it was.

On such programs HiGHS measures 5 to 12 times slower (`python -m benchmarks.solvers`), and the
search solves little else. No result rests on these floats: each fit is rounded, and then proved.
"""

from typing import Any

from perceptron_net.numeric.compiling import compiled
from perceptron_net.synthesis.search.kernel.graph import add_wire
from perceptron_net.synthesis.search.kernel.state import COLUMNS, SearchState

_ZERO = 1e-7
_VIOLATED = 1e-3
_PIVOTS = 400


@compiled
def start_program(state: SearchState) -> None:
    """Begin with no rows, and every slack in the basis. The last column is the bias."""
    state.rows, state.objective = 0, 0.0
    for column in range(COLUMNS):
        state.basic[column] = state.place[column] = column
        state.amount[column] = state.fitted[column] = 0.0


@compiled
def add_row(state: SearchState, block: int, sample: int, target: int) -> None:
    """Require the output that the signal `target` has on a sample row."""
    word, bit = sample >> 6, sample & 63
    label = 2 * (state.values[block, target, word] >> bit & 1) - 1
    for column in range(state.columns - 1):
        value = state.values[block, state.divisor[column], word] >> bit & 1
        state.signed[column, state.rows] = label * (2 * value - 1)
    state.signed[state.columns - 1, state.rows] = state.label[state.rows] = label
    state.rows += 1
    state.work += 2 * state.columns


@compiled
def _margins(state: SearchState, scale: float) -> None:
    """Each row's signed sum: with the fitted weights, or at a `scale`, rounded and without bias."""
    rows, margin = state.rows, state.margin
    for row in range(rows):
        margin[row] = 0
    for column in range(state.columns - 1 if scale else state.columns):
        weight = round(state.fitted[column] * scale) if scale else state.fitted[column]
        if weight != 0:
            signed = state.signed[column]
            for row in range(rows):
                margin[row] += weight * signed[row]
            state.work += 4 + rows // 8


@compiled
def solve(state: SearchState, ceiling: float) -> bool:
    """Fit the rows. False if no weights do, or none that cost less than `ceiling`."""
    for _ in range(_PIVOTS):
        entering, gain = -1, _VIOLATED
        for column in range(state.columns):  # A weight whose sign disagrees with its slack's bound.
            if state.place[column] < 0 and -state.fitted[column] * state.side[column] > gain:
                entering, gain = column, -state.fitted[column] * state.side[column]
        if entering < 0:
            _margins(state, 0.0)
            for row in range(state.rows):
                if 1 - state.margin[row] > gain:
                    entering, gain = COLUMNS + row, 1 - state.margin[row]
        if entering < 0:
            return True
        if not _pivot(state, entering, gain) or state.objective > ceiling:
            return False
    return False


@compiled
def _pivot(state: SearchState, entering: int, gain: float) -> bool:
    """Raise one variable as far as it goes. False if that is without end."""
    # `inverse[column]` is kept only while the column's slack is out of the basis.
    direction, columns = state.direction, state.columns
    for place in range(COLUMNS):
        direction[place] = 0.0
    for column in range(columns):
        if entering >= COLUMNS:
            entry = state.signed[column, entering - COLUMNS]
        else:
            entry = state.side[column] if column == entering else 0.0
        if state.place[column] >= 0:
            direction[state.place[column]] -= entry
        elif entry != 0:
            inverse = state.inverse[column]
            for place in range(COLUMNS):
                direction[place] += entry * inverse[place]
            state.work += 24

    leaving, step = -1, 2 * state.cost[entering] if entering < COLUMNS else 1e30
    for place in range(columns):
        basic, rate = state.basic[place], direction[place]
        if basic < COLUMNS:
            room = state.cost[basic] + (state.amount[place] if rate > 0 else -state.amount[place])
        else:
            room = state.amount[place] if rate > 0 else 1e40
        if abs(rate) > _ZERO and room < step * abs(rate):
            leaving, step = place, max(room, 0.0) / abs(rate)
    if step >= 1e30:
        return False
    for place in range(COLUMNS):
        state.amount[place] -= step * direction[place]
    state.objective += step * gain
    state.work += 8 * columns + state.rows
    if leaving < 0:  # The slack crossed to its other bound.
        state.side[entering] = -state.side[entering]
        return True

    basic = state.basic[leaving]
    if basic < COLUMNS:
        state.place[basic], state.side[basic] = -1, -1.0 if direction[leaving] > 0 else 1.0
        for place in range(COLUMNS):
            state.inverse[basic, place] = 0.0
        state.inverse[basic, leaving] = -1.0
    sense = -state.side[entering] if entering < COLUMNS else 1.0
    reciprocal = 1 / direction[leaving]
    for column in range(columns):
        if state.place[column] < 0:
            inverse = state.inverse[column]
            factor = inverse[leaving] * reciprocal
            for place in range(COLUMNS):
                inverse[place] -= factor * direction[place]
            inverse[leaving] = factor * sense
            state.fitted[column] += gain * factor
    state.basic[leaving], state.amount[leaving] = entering, step
    if entering < COLUMNS:
        state.place[entering], state.fitted[entering] = leaving, 0.0
        state.amount[leaving] = sense * (step - state.cost[entering])
    return True


@compiled
def round_weights(state: SearchState, unit: Any) -> bool:
    """Make `unit` a whole-number multiple of the fit that keeps to the limits, if one is found."""
    for attempt in range(8):
        scale = 1.0 + attempt * (attempt + 1) / 4
        unit.fan_in, total = 0, 0
        for column in range(state.columns - 1):
            weight = round(state.fitted[column] * scale)
            if weight:
                if unit.fan_in == state.max_fan_in or abs(weight) > state.max_weight:
                    return False
                add_wire(unit, state.divisor[column], weight)
                total += weight
        _margins(state, scale)
        # These sums are over ±1 signals: twice the sum over bits, less the total weight.
        reach = 2 * state.max_fan_in * state.max_weight
        lowest_on, highest_off = reach, -reach
        for row in range(state.rows):
            if state.label[row] > 0:
                lowest_on = min(lowest_on, int(state.margin[row]))
            else:
                highest_off = max(highest_off, -int(state.margin[row]))
        if lowest_on > highest_off:
            unit.threshold = ((lowest_on + total) // 2 + (highest_off + total) // 2) // 2 + 1
            return True
    return False
