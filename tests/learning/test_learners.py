"""Each learner finds the kind of function that it is there for, on rows that it has not seen."""

import math

import numpy as np
import pytest

from perceptron_net.learning.learners import annealing, gate, layered, parity, staircase, trees
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample

pytestmark = pytest.mark.xdist_group("synthesis")


def number(bits):
    return bits @ (1 << np.arange(bits.shape[1]))


def errors(learner, rows, labels, **options):
    """The test error and the size of each candidate, learned from two thirds of the rows."""
    labels, cut = np.asarray(labels, int), 2 * len(rows) // 3
    reals = ~np.isin(rows, (0, 1)).all(axis=0)
    sample = Sample(rows[:cut], labels[:cut, None], (labels.max() + 1,), reals, np.ones(cut))
    networks = [candidate.network for candidate in learner(sample, LearnOptions(**options))]
    return [((d.answers(rows[cut:])[:, 0] != labels[cut:]).mean(), d.units) for d in networks]


def bits(count, width):
    return np.random.default_rng(width).integers(2, size=(count, width), dtype=np.uint8)


def test_a_sparse_gate_compares_numbers_better_than_a_plain_one():
    rows = bits(3000, 80)
    (plain, _), (sparse, units) = errors(
        gate.learn, rows, number(rows[:, :30]) > number(rows[:, 50:])
    )
    assert sparse < 0.02 < plain and units == 1


@pytest.mark.parametrize("inverted", [0, 1])
def test_a_hidden_parity_is_exact(inverted):
    rows = bits(300, 60)
    assert errors(parity.learn, rows, (rows[:, 3:50:7].sum(axis=1) + inverted) % 2) == [(0, 3)]
    assert errors(parity.learn, rows, rows[:, 0] & rows[:, 1]) == []


def test_a_count_of_some_inputs_is_cut_into_classes():
    rows = bits(3000, 14)
    count = rows[:, :10].sum(axis=1) + 1 - rows[:, 10]
    assert errors(staircase.learn, rows, np.digitize(count, [3, 5, 7, 8]) % 3)[0][0] < 0.005


def test_the_order_of_digits_is_found():
    rows = bits(6000, 16)
    labels = [math.isqrt(value) >> 2 & 1 for value in number(rows)]
    shuffled = (rows ^ bits(1, 16))[:, np.random.default_rng(0).permutation(16)]
    error, units = errors(staircase.learn, shuffled, labels)[1]
    assert error < 0.02 and units < 25


@pytest.mark.parametrize("limits", [{}, {"max_fanin": 3, "max_weight": 2}])
def test_annealing_recovers_logic_that_no_single_input_hints_at(limits):
    x = bits(3000, 40).T
    carry = x[4] & x[5] | (x[4] | x[5]) & x[6] & x[7]
    labels = np.where(x[0] | x[9], x[1] ^ x[2] ^ carry, x[3] & ~x[8] & 1)
    error, units = errors(annealing.learn, x.T, labels, effort=0.3, **limits)[-1]
    assert error == 0 and units < 25


def test_trees_cut_real_inputs_into_classes():
    rows = np.random.default_rng(0).uniform(0, 1, (1500, 4))
    labels = np.where(rows[:, 0] > 0.6, 2, (rows[:, 1] > 0.3) & (rows[:, 2] < 0.8))
    assert errors(trees.learn_tree, rows, labels)[2][0] < 0.03
    assert errors(trees.learn_boosted, rows, labels, effort=0.2)[-1][0] < 0.03


def test_boosting_is_about_as_good_as_that_of_scikit_learn():
    ensemble = pytest.importorskip("sklearn.ensemble")
    rows = np.random.default_rng(1).normal(size=(1800, 8))
    labels = (rows[:, :6] ** 2).sum(axis=1) > 5.3
    peer = ensemble.GradientBoostingClassifier(random_state=0).fit(rows[:1200], labels[:1200])
    assert errors(trees.learn_boosted, rows, labels)[-1][0] < 1.02 - peer.score(
        rows[1200:], labels[1200:]
    )


def test_hidden_units_beat_one_gate_on_a_band():
    rows = np.random.default_rng(2).normal(size=(900, 5))
    labels = abs(rows @ [1, -2, 1, 0, 3]) < 2.5
    assert errors(layered.learn_narrow, rows, labels)[0][0] < 0.05
    assert errors(gate.learn, rows, labels)[0][0] > 0.3


def test_annealing_stays_within_its_slots_on_a_table_too_hard_for_them():
    rows = bits(8000, 24)
    labels = np.random.default_rng(0).integers(2, size=(len(rows), 1))
    sample = Sample(rows, labels, (2,), np.zeros(24, bool), np.ones(len(rows)), exact=True)
    last = annealing.learn(sample, LearnOptions(effort=0.3))[-1].network
    assert 300 < last.units <= 2000 and sample.wrong(last.answers(rows)).mean() < 0.3
