import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError
from perceptron_net.numeric import loops
from perceptron_net.training.rules import look_ahead
from perceptron_net.training.rules.walk import Cursor


def problem(kind):
    rng = np.random.default_rng(1)
    rows, plane = rng.normal(size=(2000, 50)), rng.normal(size=50)
    if kind == "uneven":
        rows *= 10.0 ** rng.integers(-6, 7, 50)
    if kind == "ties":  # Sums of 0, or all but 0. The powers of two keep every sum exact.
        rows = np.sign(rows) * (np.abs(rows) > 1.5) + rng.integers(-1, 2, rows.shape) * 2.0**-20
        rows[::2] = np.rint(rows[::2])
    labels = rows @ plane > 0
    rows[-1], labels[-1] = rows[0], not labels[0]
    return rows, labels


@pytest.mark.parametrize(
    ("kind", "options"),
    [("normal", {}), ("uneven", {}), ("ties", {}), ("ties", {"mistake": "prediction"}),
     ("normal", {"rate": 1e-25}), ("normal", {"rate": 1e30})],
)  # fmt: skip
def test_the_screen_changes_no_update(kind, options, monkeypatch):
    copies, copy = [], look_ahead.screen_of
    monkeypatch.setattr(look_ahead, "screen_of", lambda rows: copies.append(1) or copy(rows))
    screened = pn.train(*problem(kind), epochs=200, keep="last", **options)
    monkeypatch.setattr(look_ahead, "_SCREENED_WIDTH", 1000)
    monkeypatch.setattr(look_ahead, "_MOST_WIDTH", 0)
    plain = pn.train(*problem(kind), epochs=200, keep="last", **options)
    assert copies == [1]
    assert (screened.weights, screened.bias) == (plain.weights, plain.bias)
    assert screened.record.visits.tolist() == plain.record.visits.tolist()


def test_a_mistake_that_rounding_hides_is_in_doubt():
    rng = np.random.default_rng(2)
    rows, weights = rng.normal(size=(200, 15)), rng.normal(size=16)
    sums = np.where(np.arange(200) % 4, 1, -1e-9)
    rows[:, 0] += (sums - rows @ weights[:-1] - weights[-1]) / weights[0]
    narrow, labels = look_ahead.screen_of(rows), np.ones(200, np.int8)
    assert (narrow[0][:200:4] @ weights > 0).any()
    for row in range(1, 190, 4):
        cursor, ahead = Cursor(place=row, end=200), look_ahead.Ahead(screen=narrow)
        loops.run_loop(look_ahead.skip_right_rows, 10**9, cursor, labels, weights[None], ahead)
        assert cursor.place == row + 3


@pytest.mark.parametrize("width", [4, 7, 18])
@pytest.mark.parametrize("largest", [1, 100, 300_000, 30_000_000])
def test_blocks_make_the_textbook_updates(width, largest, monkeypatch):
    rng = np.random.default_rng(width)
    rows = rng.integers(-largest, largest + 1, (1003, width))
    labels = np.where((rows @ rng.normal(size=width) > 0) ^ (rng.random(1003) < 0.05), 1, -1)
    weights, visits = np.zeros(width + 1, object), []
    for visit, row in enumerate(np.tile(np.c_[rows, np.ones(1003, int)] * labels[:, None], (6, 1))):
        if weights @ row <= 0:
            weights += row
            visits.append(visit)
    monkeypatch.setattr(loops, "_PLAIN_WORK", -1)
    fit = pn.train(rows, labels, rule="primal", epochs=6, keep="last")
    assert ([*fit.weights, fit.bias], fit.record.visits.tolist()) == (list(weights), visits)


@pytest.mark.parametrize("n", [2**10, 2**25, 2**28])
def test_a_small_sum_of_large_whole_terms_is_no_mistake(n):
    fit = pn.train([[n, n + 1], [n, 1 - n], [-n, 0]], [1, 1, -1], epochs=1, rule="primal")
    assert (fit.weights, fit.bias, fit.exact) == ([n, n + 1], 1, True)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_blocks_change_no_update_on_floats(dtype, monkeypatch):
    rows, labels = problem("normal")
    rows = rows[:, :45].astype(dtype)
    batched = pn.train(rows, labels, epochs=50, keep="last")
    monkeypatch.setattr(look_ahead, "_MOST_WIDTH", 0)
    plain = pn.train(rows, labels, epochs=50, keep="last")
    assert batched.record.visits.tolist() == plain.record.visits.tolist()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_bad_value_is_still_placed(bad):
    rows, labels = problem("normal")
    rows[1500, 7] = bad
    with pytest.raises(DataError, match="row 1501, column 'x8'"):
        pn.train(rows, labels, epochs=200)
