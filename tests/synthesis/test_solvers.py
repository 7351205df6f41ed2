"""Every result of the search rests on its own simplex and CDCL, so each meets a standard solver."""

from collections import Counter

import numba
import numpy as np
import pytest

from benchmarks import solvers
from perceptron_net.numeric.compiling import announcing
from perceptron_net.synthesis.search.kernel.cdcl import PROVED, REFUTED, UNDECIDED

pytestmark = pytest.mark.xdist_group("synthesis")


def test_the_simplex_agrees_with_highs():
    outcomes = Counter()
    for seed in range(300):
        signed, costs, state = solvers.linear_program(seed)
        solved, least = solvers.own_simplex(state, len(signed)), solvers.highs(signed, costs)
        assert solved == (least is not None), seed
        outcomes[solved] += 1
        if solved:
            weights = state["fitted"][: len(costs)]
            assert (signed @ weights).min() > 0.99, seed
            assert np.abs(weights) @ costs == pytest.approx(least, rel=0.01), seed
    assert min(outcomes[True], outcomes[False]) > 30


def test_the_cdcl_agrees_with_cadical():
    outcomes, conflicts = Counter(), 0
    for seed in range(300):
        network, state = solvers.question(seed)
        verdict = solvers.own_cdcl(state, *(signal - 2 for signal in network.outputs), 2000)
        outcomes[verdict] += 1
        conflicts += state["clauses"]
        if verdict != UNDECIDED:
            assert (verdict == REFUTED) == solvers.cadical(solvers.clauses_of(network)), seed
        if verdict == REFUTED:
            values = [0, 1, *np.maximum(state["value"][: network.inputs], 0)]
            for sources, weights, threshold, _ in network.units:
                values.append(np.dot(weights, [values[s] for s in sources]) >= threshold)
            assert all(values[signal] for signal in network.outputs), seed
    assert min(outcomes[PROVED], outcomes[REFUTED]) > 50 and outcomes[UNDECIDED] < 15
    assert conflicts > 3000


def test_compiling_is_announced_and_running_is_not(caplog):
    double = numba.njit(lambda x: 2 * x)
    for text in ("first", "second"):
        with announcing(text):
            double(1)
    assert caplog.messages == ["first"]
