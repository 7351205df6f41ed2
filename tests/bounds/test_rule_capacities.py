"""The training rules' loops with full logs and caches, and rows that end at a vector's edge."""

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net import limits
from perceptron_net.errors import LimitError
from perceptron_net.numeric import loops
from perceptron_net.training import gram
from perceptron_net.training.rules import history, look_ahead, run, walk
from perceptron_net.training.rules.vector_sums import BLOCK, LEAST_WIDTH

pytestmark = pytest.mark.bounds

EPOCHS = 9


@pytest.fixture(autouse=True)
def always_compiled(monkeypatch):
    monkeypatch.setattr(loops, "_PLAIN_WORK", -1)


def problem(count, width):
    """The last row contradicts the first, so that no run ends early."""
    rng = np.random.default_rng([count, width])
    rows = rng.integers(-5, 6, (count, width))
    labels = np.where(rows[:, 0] > 0, 1, -1)
    rows[-1], labels[-1] = rows[0], -labels[0]
    return rows, labels


def textbook(rows, labels, epochs=EPOCHS):
    weights = np.zeros(rows.shape[1] + 1)
    for row in np.tile(np.c_[rows, np.ones(len(rows))] * labels[:, None], (epochs, 1)):
        weights += row * (weights @ row <= 0)
    return weights.tolist()


def trained(rows, labels, **options):
    fit = pn.train(rows, labels, **{"epochs": EPOCHS, "keep": "last"} | options)
    return [[*gate.weights, gate.bias] for gate in getattr(fit, "gates", [fit])]


@pytest.mark.parametrize("count", [BLOCK - 1, BLOCK, BLOCK + 1, 8 * BLOCK])
@pytest.mark.parametrize("edge", [LEAST_WIDTH, look_ahead._MOST_WIDTH])
def test_blocks_end_with_the_rows(count, edge):
    for width in (edge - 1, edge, edge + 1):
        rows, labels = problem(count, width)
        assert trained(rows, labels) == [textbook(rows, labels)]


@pytest.mark.parametrize("width", [look_ahead._LANES - 1, look_ahead._LANES, look_ahead._LANES + 1])
@pytest.mark.parametrize("count", [BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK])
def test_the_screen_ends_with_the_rows(count, width):
    rng = np.random.default_rng(width)
    rows, weights = rng.normal(size=(count, width)), rng.normal(size=width + 1)
    labels = np.sign(rows @ weights[:-1] + weights[-1]).astype(np.int8)
    ahead = look_ahead.Ahead(screen=look_ahead.screen_of(rows))
    for wanted in (count - count % BLOCK, 2 if count >= BLOCK else 0):
        cursor = walk.Cursor(end=count)
        loops.run_loop(look_ahead.skip_right_rows, 1, cursor, labels, weights[None], ahead)
        assert cursor.place == wanted
        labels[2] *= -1


@pytest.mark.parametrize(
    "options",
    [{"rule": "primal"}, {"rule": "primal", "order": "shuffle"}, {"rule": "dual"}, {"rule": "hebb"},
     {"rule": "delta"}, {"rule": "winnow"}, {"rule": "primal", "classes": 3},
     {"rule": "dual", "classes": 3}, {"rule": "primal", "order": "batch"},
     {"rule": "dual", "order": "batch", "classes": 3}, {"order": list(range(12, 0, -1))}],
    ids=str,
)  # fmt: skip
def test_a_full_log_changes_nothing(options, monkeypatch):
    """The oracle is the same loop in plain Python, with room for every update."""
    options, rng = dict(options), np.random.default_rng(0)
    rows, labels = rng.integers(0, 2, (12, 3)), np.arange(12) % options.pop("classes", 2)
    with monkeypatch.context() as patch:
        patch.setattr(loops, "_PLAIN_WORK", float("inf"))
        wanted = trained(rows, labels, **options)
    for room in (1, 11, 12, 13):
        monkeypatch.setattr(run, "SLICE_UPDATES", room)
        assert trained(rows, labels, **options) == wanted


@pytest.mark.parametrize("held", [1, 11, 12])
def test_a_full_cache_of_gram_rows(held, monkeypatch):
    rows, labels = problem(12, 3)
    monkeypatch.setattr(gram, "KERNEL_CACHE_BYTES", 8 * 12 * (held - 1))
    assert trained(rows, labels, rule="dual") == [textbook(rows, labels)]


def test_the_most_classes():
    assert np.iinfo(history.Log.with_room(0).rivals.dtype).max >= limits.CLASSES
    rng = np.random.default_rng(0)
    rows, labels = rng.integers(-5, 6, (4 * limits.CLASSES, 3)), np.arange(4 * limits.CLASSES)
    weights = np.zeros((limits.CLASSES, 4), int)
    for row, label in zip(
        np.c_[rows, np.ones(len(rows), int)], labels % limits.CLASSES, strict=True
    ):
        scores = weights @ row
        rival = np.where(np.arange(len(scores)) == label, -np.inf, scores).argmax()
        if scores[rival] >= scores[label]:
            weights[label] += row
            weights[rival] -= row
    assert trained(rows, labels % limits.CLASSES, epochs=1) == weights.tolist()
    with pytest.raises(LimitError, match="too many labels"):
        trained(rows, labels % (limits.CLASSES + 1), epochs=1)
