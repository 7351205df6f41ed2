import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pytest

from perceptron_net.errors import LimitError
from perceptron_net.threshold import minimal
from perceptron_net.threshold.minimal import minimal_unit, minimal_weights, smallest_found


def rows_of(inputs):
    return np.array(list(itertools.product((0, 1), repeat=inputs)))


def monotone_functions(inputs):
    tables = [(False,), (True,)]
    for _ in range(inputs):
        tables = [
            low + high for low in tables for high in tables if all(map(bool.__le__, low, high))
        ]
    return tables


def census(inputs, tables):
    """How many are one gate, and the largest weight. One order of the inputs stands for all."""
    rows, tables = rows_of(inputs), np.array(list(tables))
    places = 1 << np.arange(inputs)[::-1]
    orders = [rows[:, order] @ places for order in itertools.permutations(range(inputs))]
    kinds = np.min([tables[:, order] @ (1 << np.arange(len(rows))) for order in orders], axis=0)
    found = largest = 0
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    for first, count in zip(firsts, counts, strict=True):
        if gate := minimal_weights(rows, tables[first]):
            assert ((rows @ gate[0] >= gate[1]) == tables[first]).all()
            found, largest = found + count, max(largest, *map(abs, gate[0]))
    return found, largest


@pytest.mark.parametrize(("inputs", "count", "largest"), [(2, 14, 1), (3, 104, 2), (4, 1882, 3)])
def test_the_number_of_threshold_functions(inputs, count, largest):
    assert census(inputs, itertools.product((False, True), repeat=2**inputs)) == (count, largest)


def test_the_monotone_functions_of_five_inputs():
    tables = monotone_functions(5)
    assert (len(tables), census(5, tables)) == (7581, (3287, 5))


def test_weights_are_least_among_all_that_fit_the_rows_that_matter():
    rng = np.random.default_rng(0)
    candidates = np.array(list(itertools.product(range(-3, 4), repeat=4)))
    for _ in range(100):
        rows = rng.permutation(rows_of(4))[: rng.integers(4, 10)]
        labels = np.array([True, False, *(rng.random(len(rows) - 2) < 0.5)])
        sums = rows @ candidates.T
        fitting = candidates[sums[labels].min(axis=0) > sums[~labels].max(axis=0)]
        gate = minimal_weights(rows, labels)
        assert (gate and sum(map(abs, gate[0]))) == min(np.abs(fitting).sum(axis=1), default=None)


def test_a_unit_shrinks_as_its_table_does():
    rng, rows = random.Random(0), rows_of(9)
    for _ in range(30):
        weights = [rng.randint(-90, 90) for _ in range(9)]
        threshold = sum(weights) // 2 + rng.randint(-60, 60)
        labels = rows @ weights >= threshold
        least, new_threshold = minimal_unit(weights, threshold, 255)
        assert np.array_equal(rows @ least >= new_threshold, labels)
        assert sum(map(abs, least)) == sum(map(abs, minimal_weights(rows, labels)[0]))
    assert minimal_unit([1, 2, 4, -1, -2, -4], 1, 3) is None


def test_a_fractional_optimum_is_searched_for_whole_weights():
    # Any two inputs must fire. In real numbers, the least weights are three halves.
    rows = [[1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, 0]]
    weights, threshold = minimal_weights(rows, [True, True, True, False])
    assert (sorted(weights), threshold) == ([0, 1, 1], 1)


def hard_rows(inputs):
    rng = np.random.default_rng(1)
    rows = rng.integers(0, 2, (10 * inputs, inputs))
    sums = rows @ rng.normal(size=inputs)
    return rows, sums > np.median(sums)


@pytest.mark.parametrize("budget", [0, 1 << 19])
def test_past_the_budget_the_smallest_gate_found_is_given(budget, monkeypatch):
    monkeypatch.setattr(minimal, "SEARCH_WORK", budget)
    (rows, high), reports = hard_rows(30), []
    (weights, threshold), proved = smallest_found(
        rows, high, lambda *both: reports.append(both), budget
    )
    assert not proved and np.array_equal(rows @ weights >= threshold, high)
    assert reports == sorted(reports) and reports[-1] == (budget, budget)
    with pytest.raises(LimitError, match="budget"):
        minimal_weights(rows, high)


def test_from_threads_and_beside_another_user_of_highs():
    rows, high = hard_rows(9)

    def beside_another_user(_):
        other = highspy.Highs()
        other.silent()
        other.setOptionValue("threads", 2)
        other.addVar(0, 1)
        return other.run().name, minimal_weights(rows, high), other.run().name

    with ThreadPoolExecutor(2) as pool:
        found = set(pool.map(beside_another_user, range(4)))
    assert found == {("kOk", minimal_weights(rows, high), "kOk")}
