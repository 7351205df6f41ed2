"""Every verdict carries a proof, which these tests check in fractions."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from perceptron_net.threshold import separability, widest_gap
from perceptron_net.threshold.margin import best_margin
from perceptron_net.threshold.separability import contradictions, separate


def proved(rows, high, through_origin=False):
    """The verdict, once its proof has been checked."""
    rows, high = np.asarray(rows), np.asarray(high, bool)
    found = separate(rows, high, through_origin=through_origin)
    signed = np.array([[Fraction(str(x)) for x in (*row, 1)] for row in rows.tolist()])
    signed *= np.where(high, 1, -1)[:, None]
    if found.separable:
        assert (signed @ [*found.weights, found.bias] > 0).all()
        assert not (through_origin and found.bias)
    else:
        assert found.separable is False and min(found.witness.values()) > 0
        assert sum(found.witness.values()) == (1 if through_origin else 2)
        total = sum(share * signed[row] for row, share in found.witness.items())
        assert not total[: -1 if through_origin else None].any()
    return found.separable


@pytest.fixture(params=["with the float LP", "by exact pivots alone"])
def either_way(request, monkeypatch):
    if request.param == "by exact pivots alone":
        useless = widest_gap.Proposal(np.zeros(1), 0, [])
        monkeypatch.setattr(separability, "widest_gap", lambda cone: useless)


def test_three_inputs_have_104_threshold_functions(either_way):
    rows = list(itertools.product((0, 1), repeat=3))
    assert sum(proved(rows, high) for high in itertools.product((0, 1), repeat=8)) == 104


@pytest.mark.parametrize("through_origin", [False, True])
def test_random_rows_of_any_scale(either_way, through_origin):
    rng, verdicts = np.random.default_rng(1), set()
    for _ in range(40):
        width = rng.integers(1, 5)
        rows = rng.normal(size=(2 * width + 2, width)).round(rng.choice([0, 2, 17]))
        rows = rows * 10.0 ** rng.integers(-9, 9, width) + rng.choice([0, 0, 1000])
        verdicts.add(proved(rows, rng.random(len(rows)) < 0.5, through_origin))
    assert verdicts == {True, False}


@pytest.mark.parametrize("gap", [Fraction(1, 10**10), Fraction(1, 10**40)])
def test_gaps_and_overlaps_finer_than_floats(gap):
    assert proved([[0], [1], [1 + gap], [2]], [0, 0, 1, 1])
    assert not proved([[0], [1 + gap], [1], [2]], [0, 0, 1, 1])
    assert proved([[0, 0], [2, 2], [1, 1 + gap]], [0, 0, 1])


def test_many_rows_of_long_floats():
    rng = np.random.default_rng(2)
    rows = rng.normal(size=(500, 25))
    high = rows @ rng.normal(size=25) > 1
    assert proved(rows, high)
    assert not proved(rows, high ^ (rng.random(500) < 0.1))


def test_past_the_limit_it_is_undecided(monkeypatch):
    monkeypatch.setattr(widest_gap, "LP_WORK", 1)
    rows = np.random.default_rng(3).normal(size=(2000, 5))
    assert separate(rows, rows.sum(axis=1) > 0).separable is None


def test_contradictions_are_exact():
    rows = np.array([[1], [2], [1 + Fraction(1, 10**30)], [2], [1]], object)
    assert contradictions(rows, np.array([0, 0, 1, 1, 0], bool)) == [[1, 3]]


@pytest.mark.parametrize("small_width", [0, 99])
def test_the_witness_of_the_lp_is_confirmed_or_rejected(small_width, monkeypatch):
    monkeypatch.setattr(separability, "_SMALL_WIDTH", small_width)
    xor = list(itertools.product((0, 1), repeat=2))
    for support in ([0, 1, 2, 3], [0, 1, 2]):
        proposal = widest_gap.Proposal(np.zeros(3), 0, support)
        monkeypatch.setattr(separability, "widest_gap", lambda cone, given=proposal: given)
        assert not proved(xor, [0, 1, 1, 0]) and proved(xor, [0, 0, 0, 1])


def test_the_best_margin_matches_a_search_over_directions():
    rng = np.random.default_rng(4)
    angles = np.linspace(0, 2 * np.pi, 100_000)
    for _ in range(20):
        cone = rng.normal(size=(6, 2)) + 1.2
        searched = (cone @ [np.cos(angles), np.sin(angles)]).min(axis=0).max()
        assert best_margin(cone) == (pytest.approx(searched, abs=2e-4) if searched > 0 else None)
