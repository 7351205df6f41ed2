"""The widest margin, against the textbook, scikit-learn, and the conditions for an optimum."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import LimitError, OptionError
from perceptron_net.training.rules import margin

DATA = Path(__file__).parents[2] / "examples" / "data"
BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_the_three_points(pnet):
    words = ["train", DATA / "three_points.csv", "--rule=margin"]
    (gate,) = json.loads(pnet(*words, "--json", "--trace").stdout)["gates"]
    assert (gate["weights"], gate["bias"], gate["alpha"]) == ([0.5, 0.5], -2, [0.25, 0, 0.25])
    assert (gate["support"], gate["arithmetic"]) == ([1, 3], "exact")
    assert gate["margin"] == pytest.approx(2**0.5)
    assert "rows 1, 3" in pnet(*words, "--trace", "--plot=m.svg").stdout
    assert 'id="margin"' in Path("m.svg").read_text()


def test_gates_on_bits():
    fit = pn.train(BITS, [0, 0, 0, 1], rule="margin")
    assert (fit.weights, fit.bias, fit.support, fit.exact) == ([2, 2], -3, [1, 2, 3], True)
    signs = np.array(BITS) * 2 - 1
    xor = pn.train(signs, [0, 1, 1, 0], rule="margin", kernel="poly")  # As in Haykin.
    assert (xor.alpha, xor.bias) == ([0.125] * 4, 0)
    assert pn.predict(xor.to_circuit(), signs).predictions.tolist() == [0, 1, 1, 0]


def test_rows_that_cannot_be_separated(pnet):
    result = pnet("train", DATA / "xor.csv", "--rule=margin")
    assert result.exit_code == 1 and "averages of these rows coincide" in result.stdout


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_it_agrees_with_scikit_learn(kernel):
    svm = pytest.importorskip("sklearn.svm")
    rows = np.random.default_rng(0).normal(size=(500, 3))
    score = rows @ [1, -2, 1] + 1 if kernel == "linear" else (rows**2).sum(axis=1) - 3
    rows, labels = rows[abs(score) > 0.3], score[abs(score) > 0.3] > 0
    theirs = svm.SVC(C=1e9, tol=1e-9, kernel=kernel, degree=2, gamma=1, coef0=1).fit(rows, labels)
    ours = pn.train(rows, labels, rule="margin", kernel=kernel)
    assert np.allclose(ours.decision_values(rows), theirs.decision_function(rows), atol=1e-3)
    assert ours.support == sorted(theirs.support_) and ours.converged


@pytest.mark.parametrize("fixed_bias", [False, True])
def test_small_tables_meet_the_conditions_exactly(fixed_bias):
    """Whole numbers this small put many rows on the margin at once."""
    rng = np.random.default_rng(1)
    for _ in range(40):
        rows = rng.integers(-2, 3, (12, rng.integers(1, 5)))
        sums = rows @ rng.integers(-2, 3, rows.shape[1]) + (0 if fixed_bias else 0.5)
        rows, y = rows[sums != 0], np.sign(sums[sums != 0]).astype(int)
        if len(set(y)) == 2:
            fit = pn.train(rows, y, rule="margin", fixed_bias=fixed_bias)
            alpha, plane = np.array([Fraction(str(a)) for a in fit.alpha]), fit.gate.decider
            slack = y * (rows @ np.array(plane.weights, object) + plane.bias) - 1
            assert tuple((alpha * y) @ rows) == plane.weights and (fixed_bias or alpha @ y == 0)
            assert slack.min() == 0 == alpha @ slack and fit.support == [
                *np.flatnonzero(slack == 0)
            ]


def test_many_classes(tmp_path):
    from perceptron_net.drawing.plots.figures import save_plot

    fit = pn.train([1, 2, 4, 5, 7, 8], list("AABBCC"), rule="margin")
    assert [(*gate.weights, gate.bias) for gate in fit.gates] == [(-1, 0), (0, -3), (1, -9)]
    assert (fit.support, fit.margin) == ([1, 2, 3, 4], 1)
    save_plot(fit, tmp_path / "m.svg")
    assert 'id="margin"' in (tmp_path / "m.svg").read_text()


def test_rows_that_floats_cannot_tell_apart():
    fit = pn.train([2**53, 2**53 + 1], [0, 1], rule="margin")
    assert (fit.weights, fit.bias, fit.exact) == ([2], -(2**54) - 1, True)


def test_columns_of_very_different_sizes():
    """The margin is 10^-8 of the rows' length, whose square is past what floats can hold."""
    rng = np.random.default_rng(2)
    rows = rng.integers(-99, 100, (400, 3))
    labels, rows = rows @ [0, 2, 1] > 0.5, rows * [10**6, 1, 1]
    fit = pn.train(rows, labels, rule="margin")
    assert fit.converged and fit.margin >= 0.5 / 5**0.5 * (1 - 1e-9)


def test_refusals(monkeypatch):
    with pytest.raises(OptionError, match="no inner product"):
        pn.train(BITS, [0, 0, 0, 1], rule="margin", kernel="sigmoid")
    monkeypatch.setattr(margin, "MARGIN_WORK", 1)
    with pytest.raises(LimitError, match="rule='lp'"):
        pn.train(BITS, [0, 0, 0, 1], rule="margin")
