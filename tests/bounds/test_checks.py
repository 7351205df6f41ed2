"""The other tests in this folder prove little unless a bad index is caught, as it is here."""

import numpy as np
import pytest

from perceptron_net.numeric.compiling import compiled, entry_point
from perceptron_net.numeric.loops import run_loop
from perceptron_net.robustness.flips.lanes import WORDS, any_high, load
from perceptron_net.training.rules.vector_sums import BLOCK, surely_right

pytestmark = pytest.mark.bounds

RECORD = np.dtype([("items", "i8", 4), ("next_field", "i8")])


@compiled
def item(record, index):
    return record.items[index]


@entry_point
def read_item(record, index):
    return item(record, index)


@entry_point
def read_lanes(words, start):
    return any_high(load(words, start))


def read_batch(rows, labels, weights, row):
    return surely_right(rows, labels, weights, 0.0, 0.0, row)


def test_an_index_past_a_field_of_a_record_is_caught():
    record = np.ones(1, RECORD)[0]
    assert read_item(record, 3) == 1
    with pytest.raises(IndexError):
        read_item(record, 4)


def test_a_vector_past_an_array_is_caught():
    words = np.ones(2 * WORDS, np.int64)[:WORDS]
    assert read_lanes(words, 0)
    with pytest.raises(IndexError):
        read_lanes(words, 1)


def test_a_batch_past_the_rows_is_caught():
    arrays = np.ones((2 * BLOCK, 4))[:BLOCK], np.ones(2 * BLOCK, np.int8), np.ones(5)
    assert run_loop(read_batch, 10**9, *arrays, 0) == BLOCK
    with pytest.raises(IndexError):
        run_loop(read_batch, 10**9, *arrays, 1)
