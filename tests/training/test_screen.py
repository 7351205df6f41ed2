import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError
from perceptron_net.training.rules import primal, screen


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
    copies, copy = [], screen.narrow_copy
    monkeypatch.setattr(screen, "narrow_copy", lambda *both: copies.append(1) or copy(*both))
    screened = pn.train(*problem(kind), epochs=200, keep="last", **options)
    monkeypatch.setattr(primal, "_SCREENED_WIDTH", 1000)
    plain = pn.train(*problem(kind), epochs=200, keep="last", **options)
    assert copies == [1]
    assert (screened.weights, screened.bias) == (plain.weights, plain.bias)
    assert screened.record.visits.tolist() == plain.record.visits.tolist()


def test_a_mistake_that_rounding_hides_is_in_doubt():
    rng = np.random.default_rng(2)
    rows, weights = rng.normal(size=(200, 15)), rng.normal(size=16)
    sums = np.where(np.arange(200) % 4, 1, -1e-9)
    rows[:, 0] += (sums - rows @ weights[:-1] - weights[-1]) / weights[0]
    narrow = screen.narrow_copy(rows, np.ones(200, np.int8))
    assert (narrow[0][:200:4] @ weights > 0).any()
    found = [screen.next_doubt(narrow, weights, weights[-1], row, 200) for row in range(1, 200, 4)]
    assert found == list(range(4, 201, 4))


def test_a_bad_value_is_still_placed():
    rows, labels = problem("normal")
    rows[1500, 7] = np.nan
    with pytest.raises(DataError, match="row 1501, column 'x8'"):
        pn.train(rows, labels, epochs=200)
