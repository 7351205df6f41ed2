"""The integer weights with the least Σ|w| for a function of bits.

An integer program is solved on a few rows, the rows that its answer gets wrong are added, and so
on until none is left. The last check is in whole numbers, so the result is exact.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.errors import DataError, LimitError
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent
from perceptron_net.threshold.highs import add_rows, with_program
from perceptron_net.threshold.separability import separate

Gate = tuple[tuple[int, ...], int]
"""Weights, and the threshold that their sum must reach."""

_RowFinder = Callable[[Array, float], tuple[Array, Array]]
"""Given weights and a threshold, some rows of bits and their right labels."""

SEARCH_WORK = 1 << 26  # Steps of the branch and bound, times the rows and inputs in its program.

_SLACK = 1e-6
_ROWS_IN_A_ROUND = 64


def minimal_weights(rows: ArrayLike, labels: ArrayLike) -> Gate | None:
    """The least gate that fires on just the 0/1 `rows` with true `labels`; None if there is none.

    Rows that are not listed are don't-cares.

    >>> minimal_weights([[0, 0], [0, 1], [1, 0], [1, 1]], [True, True, True, False])
    ((-1, -1), -1)
    """
    try:
        bits, high = np.asarray(rows, np.float64), np.asarray(labels, np.float64) > 0
    except (TypeError, ValueError):
        bits, high = np.empty(0), np.empty(0, bool)
    if bits.ndim != 2 or high.shape != bits.shape[:1] or (bits != (bits > 0)).any():
        raise DataError("minimal_weights needs rows of 0s and 1s, and a truth value for each.")
    return _least_for_rows(bits, high, [], silent, SEARCH_WORK)


def smallest_found(
    bits: Array, high: Array, progress: Progress, budget: int = SEARCH_WORK
) -> tuple[Gate | None, bool]:
    """The least gate and True, or if the budget runs out, the smallest gate found and False."""
    bits = bits.astype(np.float64)
    seen: list[Array] = []
    with suppress(LimitError):
        return _least_for_rows(bits, high, seen, progress, budget), True
    if not seen and any(weights := separate(bits, high).weights):
        seen.append(np.array(weights, np.float64) / max(abs(float(w)) for w in weights))
    gates = filter(None, (_rounded(bits, high, weights) for weights in seen))
    return min(gates, key=lambda gate: sum(map(abs, gate[0])), default=None), False


def _rounded(bits: Array, high: Array, weights: Array) -> Gate | None:
    """A small multiple of the weights that still fits once it is rounded to whole numbers."""
    for factor in 1.05 ** np.arange(400):
        sums = bits @ (whole := np.rint(weights * factor))
        if sums[high].min() > sums[~high].max() and np.abs(whole).sum() < 2**53:
            return tuple(map(int, whole)), int(sums[high].min())
    return None


def _least_for_rows(
    bits: Array, high: Array, seen: list[Array], progress: Progress, budget: int
) -> Gate | None:
    if high.all() or not high.any():
        return (0,) * bits.shape[1], int(not high.all())
    if _is_binate(bits, high):
        return None

    def wrong_rows(weights: Array, threshold: float) -> tuple[Array, Array]:
        sums = bits @ weights - threshold
        shortfall = np.where(high, -sums, sums + 1)
        wrong = np.flatnonzero(shortfall > _SLACK)
        # Spread over the table, since neighbouring rows say nearly the same.
        wrong = wrong[np.argsort(-shortfall[wrong], kind="stable")[: len(wrong) // 2 + 32]]
        wrong = wrong[:: max(1, len(wrong) // _ROWS_IN_A_ROUND)]
        return bits[wrong], high[wrong]

    def search(program: Any, interrupted: Event) -> Gate | None:
        def prepare(weights: Array, threshold: float) -> None:
            # With the rows near the plane, most answers on the way fit every row.
            distances = np.abs(bits @ weights - threshold + 0.5)
            near = np.argsort(distances, kind="stable")[: 12 * len(weights)]
            _require(program, bits[near], high[near])
            if rounded := _rounded(bits, high, weights):
                # HiGHS is far quicker from a known answer, and with bounds on its integers.
                whole, parts = np.array(rounded[0], np.float64), 2 * len(weights)
                most = np.append(np.full(parts, size := np.abs(whole).sum()), size + 1)
                least = np.append(np.zeros(parts), -size)
                program.changeColsBounds(parts + 1, np.arange(parts + 1), least, most)
                values = np.concatenate([whole.clip(0), (-whole).clip(0), [rounded[1]]])
                program.setSolution(parts + 1, np.arange(parts + 1), values)

        _add_variables(program, bits.shape[1], np.inf)
        return _least(program, interrupted, wrong_rows, prepare, seen, progress, budget)

    gate = with_program(search, mip_rel_gap=0.0)
    # The solver works in floats, so its "no" counts only with an exact witness.
    if gate is None and separate(bits, high).separable is not False:
        raise LimitError("these rows need weights too large for the search to settle.")
    return gate


def _is_binate(bits: Array, high: Array) -> bool:
    """Whether, in a complete table, raising some input turns the output on here and off there."""
    count, inputs = bits.shape
    if count != 1 << inputs:
        return False
    table = np.full(count, -1, np.int8)
    table[(bits @ 2.0 ** np.arange(inputs)).astype(np.intp)] = high
    if table.min() < 0:
        return False
    for position in range(inputs):
        pairs = table.reshape(-1, 2, 1 << position)
        change = pairs[:, 1] - pairs[:, 0]
        if change.min() < 0 < change.max():
            return True
    return False


def minimal_unit(weights: Sequence[int], threshold: int, max_weight: int) -> Gate | None:
    """The least gate with the same function and no weight past `max_weight`; None if there is none.

    The work grows with Σ|w|, not with the number of rows, so a wide unit is no trouble.
    """
    order = sorted(range(len(weights)), key=lambda position: -abs(weights[position]))
    needed = threshold - sum(weight for weight in weights if weight < 0)
    sizes = tuple(min(abs(weights[position]), needed) for position in order)
    if not 0 < needed <= sum(sizes):
        return (0,) * len(weights), int(needed > 0)
    if (found := _least_positive(sizes, needed, max_weight)) is None:
        return None
    least = [0] * len(weights)
    for position, size in zip(order, found[0], strict=True):
        least[position] = size if weights[position] > 0 else -size
    return tuple(least), found[1] + sum(weight for weight in least if weight < 0)


@lru_cache(maxsize=16_384)
def _least_positive(sizes: tuple[int, ...], needed: int, max_weight: int) -> Gate | None:
    if len(set(sizes)) == 1:
        return (1,) * len(sizes), -(-needed // sizes[0])
    count, total = len(sizes), sum(sizes)

    def wrong_rows(weights: Array, threshold: float) -> tuple[Array, Array]:
        # Of all rows with each old sum, only the lightest and the heaviest can be wrong.
        lightest, light_rows = _lightest_rows(sizes, weights)
        low = np.flatnonzero((lightest < threshold - _SLACK) & (np.arange(total + 1) >= needed))
        heaviest = weights.sum() - lightest[::-1]
        high = np.flatnonzero(heaviest[:needed] > threshold - 1 + _SLACK)
        low, high = low[:8], high[-8:]
        rows = np.vstack([light_rows(low), 1 - light_rows(total - high)])
        return rows, np.arange(len(rows)) < len(low)

    def search(program: Any, interrupted: Event) -> Gate | None:
        _add_variables(program, count, min(max_weight, total))
        zeros = np.zeros(count)
        program.changeColsBounds(count, np.arange(count, 2 * count), zeros, zeros)
        for position in range(count - 1):  # The least weights can keep the order of the old ones.
            program.addRow(0, np.inf, 2, np.array([position, position + 1]), np.array([1.0, -1.0]))
        return _least(program, interrupted, wrong_rows, None, [], silent, SEARCH_WORK)

    return with_program(search, mip_rel_gap=0.0)


def _lightest_rows(sizes: Sequence[int], weights: Array) -> tuple[Array, Callable[[Array], Array]]:
    """A knapsack: the least `weights · row` for each value of `sizes · row`, and those rows."""
    lightest = np.full(sum(sizes) + 1, np.inf)
    lightest[0] = 0
    taken = np.zeros((len(sizes), len(lightest)), bool)
    for position, size in enumerate(sizes):
        heavier = lightest[: len(lightest) - size] + weights[position]
        taken[position, size:] = heavier < lightest[size:]
        np.minimum(heavier, lightest[size:], out=lightest[size:])

    def rows(sums: Array) -> Array:
        found = np.zeros((len(sums), len(sizes)))
        for position in reversed(range(len(sizes))):
            found[:, position] = taken[position, sums]
            sums = sums - sizes[position] * taken[position, sums]
        return found

    return lightest, rows


def _add_variables(program: Any, inputs: int, max_weight: float) -> None:
    """Each weight's positive part, each one's negative part, then the threshold."""
    parts = 2 * inputs
    program.addVars(parts, np.zeros(parts), np.full(parts, float(max_weight)))
    program.changeColsCost(parts, np.arange(parts), np.ones(parts))
    program.addVar(-np.inf, np.inf)


def _require(program: Any, rows: Array, labels: Array) -> None:
    terms = np.hstack([rows, -rows, -np.ones((len(rows), 1))])
    add_rows(program, terms, np.where(labels, 0, -np.inf), np.where(labels, np.inf, -1))


def _least(
    program: Any, interrupted: Event, wrong_rows: _RowFinder,
    prepare: Callable[[Array, float], None] | None, seen: list[Array], progress: Progress,
    budget: int,
) -> Gate | None:  # fmt: skip
    """`seen` gathers weights that fit every row: the best real ones, then better whole ones.

    `prepare` is given the best real weights before any branch and bound.
    """
    columns = program.getNumCol()
    inputs, work, size = columns // 2, 0, 0

    def gate(values: Array) -> tuple[Array, float]:
        return values[:inputs] - values[inputs:-1], values[-1]

    def out_of_work(steps: float) -> bool:
        nonlocal work
        work += int(steps * size)
        progress(min(work, budget), budget)
        return work > budget or interrupted.is_set()

    def offer(event: Any) -> None:
        weights, threshold = gate(np.round(event.data_out.mip_solution[:columns]))
        if not len(wrong_rows(weights, threshold)[0]):
            seen.append(weights)

    values, whole = np.zeros(columns), False
    while True:
        if near_whole := whole or np.abs(values - values.round()).max() < _SLACK:
            values = values.round()
        weights, threshold = gate(values)
        rows, labels = wrong_rows(weights, threshold)
        if len(rows):
            _require(program, rows, labels)
        elif near_whole:
            return tuple(map(int, weights)), int(threshold)
        else:  # The real optimum is nearly always whole; only now is a branch and bound needed.
            whole = True
            seen.append(weights)
            program.changeColsIntegrality(columns, np.arange(columns), np.ones(columns, np.uint8))
            program.cbMipInterrupt.subscribe(lambda event: event.interrupt(out_of_work(1)))
            program.cbMipImprovingSolution.subscribe(offer)
            if prepare:
                prepare(weights, threshold)
        size = max(program.getNumRow() * inputs, 1000)
        program.run()
        if (status := program.getModelStatus().name) == "kInfeasible":
            return None
        # A step of the branch and bound costs about as much as 300 of the simplex method.
        pivots = 0 if whole else program.getInfo().simplex_iteration_count
        if status != "kOptimal" or out_of_work(pivots / 300):
            raise LimitError("the search for the least weights did not finish within its budget.")
        values = np.array(program.getSolution().col_value)
