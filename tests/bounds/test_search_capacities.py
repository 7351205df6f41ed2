"""The search, its simplex and its CDCL, at each size in `kernel.state` and just past it."""

import random
import threading

import numpy as np
import pytest

import perceptron_net as pn
from benchmarks import solvers
from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.numeric.compiling import entry_point
from perceptron_net.simulation.listing import all_rows
from perceptron_net.simulation.packing import pack
from perceptron_net.synthesis.network import ExactNetwork, Limits
from perceptron_net.synthesis.search.kernel import cdcl, graph, simplex
from perceptron_net.synthesis.search.kernel import state as kernel
from perceptron_net.synthesis.search.kernel.moves import walk
from perceptron_net.synthesis.search.kernel.state import COLUMNS, FAN_IN, ROWS, WEIGHT
from perceptron_net.synthesis.search.known_rows import MOST_ROWS
from perceptron_net.synthesis.search.walks import CAPACITY, SIGNALS, Walk, improve, loaded
from perceptron_net.synthesis.shrinking import shrink

pytestmark = pytest.mark.bounds

WORK = 40_000_000


def outputs(network, rows):
    values = [np.zeros(len(rows), int), np.ones(len(rows), int), *rows.T.astype(int)]
    for sources, weights, threshold, _ in network.units:
        total = sum(w * values[s] for s, w in zip(sources, weights, strict=True))
        values.append(np.full(len(rows), total >= threshold, int))
    return np.array([values[signal] for signal in network.outputs]).T


def random_network(seed, inputs, units, fan_in, weights):
    """Each unit that nothing reads is an output."""
    rng, made = random.Random(seed), []
    for signal in range(inputs + 2, inputs + 2 + units):
        sources = tuple(sorted(rng.sample(range(2, signal), fan_in)))
        chosen = tuple(rng.choice(weights) * rng.choice([-1, 1]) for _ in sources)
        made.append(ExactUnit(sources, chosen, sum(chosen) // 2 + 1))
    unread = set(range(inputs + 2, inputs + 2 + units)).difference(*(u.sources for u in made))
    return ExactNetwork(inputs, tuple(made), tuple(sorted(unread)))


def random_rows(count, inputs):
    return np.random.default_rng(count).integers(0, 2, (count, inputs), np.uint8)


def check_walk(network, limits, seed, rows, known=False):
    plan = Walk(network, limits, WORK, seed, rows=pack(rows) if known else None)
    found = improve(plan, threading.Event()).network
    assert (outputs(found, rows) == outputs(network, rows)).all()
    assert len(found.units) <= len(network.units)
    return found


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("limit", [6, FAN_IN - 1, FAN_IN, FAN_IN + 1])
@pytest.mark.parametrize("fan_in", [FAN_IN - 1, FAN_IN, FAN_IN + 1])
def test_the_widest_units_under_any_limit_on_new_ones(fan_in, limit, known):
    """A proposal copies a unit's wires, which may be more than the limit, and then adds some."""
    network = random_network(limit, 70, 12, fan_in, [1, 2, 3])
    found = check_walk(network, Limits(limit, 255), limit, random_rows(4096, 70), known)
    assert all(len(unit.sources) <= max(fan_in, min(limit, FAN_IN)) for unit in found.units)


@pytest.mark.parametrize("weight", [WEIGHT, WEIGHT + 1])
@pytest.mark.parametrize("fan_in", [3, FAN_IN])
def test_the_heaviest_weights(fan_in, weight):
    network = random_network(fan_in, 50, 20, fan_in, [weight, weight - 1])
    check_walk(network, Limits(FAN_IN, weight), 0, random_rows(4096, 50))


@pytest.mark.parametrize("inputs", [kernel.EXHAUSTIVE_INPUTS, kernel.EXHAUSTIVE_INPUTS + 1])
def test_the_most_inputs_that_need_no_proof(inputs):
    network = random_network(inputs, inputs, 60, 3, [1, 2])
    assert len(check_walk(network, CAPACITY, 0, all_rows(inputs)).units) < 60


def test_the_most_signals():
    check_walk(random_network(0, 12, SIGNALS - 12, 4, [1, 2]), CAPACITY, 0, all_rows(12))
    check_walk(random_network(0, 60, SIGNALS - 60, FAN_IN, [1]), CAPACITY, 0, random_rows(512, 60))
    with pytest.raises(AssertionError, match="does not fit"):
        loaded(Walk(random_network(0, 12, SIGNALS - 11, 4, [1]), CAPACITY, 0, 0))


@pytest.mark.parametrize("free", [0, 1])
def test_proposals_stop_at_the_slots_kept_for_proofs(free, monkeypatch):
    slots = kernel.SLOTS - kernel.PROOF_SLOTS
    monkeypatch.setattr("perceptron_net.synthesis.search.walks.SIGNALS", slots)
    network = random_network(free, 14, slots - 14 - free, 3, [1, 2])
    check_walk(network, CAPACITY, 0, all_rows(14))
    state = loaded(Walk(network, CAPACITY, WORK, 0))
    walk(state, WORK)
    assert state["size"] == slots and not state["present"][slots:].any()


def test_the_most_known_rows():
    network = random_network(0, 24, 30, 3, [1, 2])
    check_walk(network, CAPACITY, 0, random_rows(MOST_ROWS, 24), known=True)
    with pytest.raises(AssertionError, match="more rows"):
        check_walk(network, CAPACITY, 0, random_rows(MOST_ROWS + kernel.BLOCK_ROWS, 24), known=True)


@pytest.mark.parametrize("count", [MOST_ROWS, MOST_ROWS + 1])
def test_shrinking_takes_any_number_of_rows(count):
    rows = all_rows(18)[:count]
    rng = np.random.default_rng(0)
    circuit = pn.from_layers([rng.integers(-2, 3, (4, 18)), [[1, 1, -1, 1]]], [[0.5] * 4, [-0.5]])
    smaller = shrink(circuit, rows, effort=0.01, jobs=1)
    assert (pn.evaluate(smaller, rows) == pn.evaluate(circuit, rows)).all()


def test_a_network_past_every_size_is_cut_to_fit():
    rng = np.random.default_rng(0)
    hidden = rng.integers(-3, 4, (45, 128)) * (
        rng.random((45, 128)) < rng.uniform(0.2, 0.8, (45, 1))
    )
    vote = rng.integers(1, 8, (1, 45)) * rng.choice([-1, 1], (1, 45))
    circuit = pn.from_layers([hidden, vote], [-hidden.sum(1) // 2 + 0.5, [0.5]])
    rows = random_rows(4096, 128)
    smaller = shrink(circuit, rows, effort=0.02, jobs=1)
    assert (pn.evaluate(smaller, rows) == pn.evaluate(circuit, rows)).all()


@entry_point
def add_wire(state, source):
    graph.add_wire(state.units[0], source, 1)


def test_a_wire_past_the_last_is_refused():
    state = np.zeros(1, kernel.STATE)[0]
    for source in [*range(FAN_IN), 0]:
        add_wire(state, source)
    with pytest.raises(AssertionError, match="more wires"):
        add_wire(state, FAN_IN)
    assert state["units"][0]["weight"].tolist() == [2] + [1] * (FAN_IN - 1)


@pytest.mark.parametrize(("columns", "rows"), [(COLUMNS, 40), (6, ROWS), (COLUMNS, ROWS)])
def test_the_largest_linear_programs(columns, rows):
    rng = np.random.default_rng(columns + rows)
    signals = np.hstack([rng.choice([-1, 1], (rows, columns - 1)), np.ones((rows, 1), int)])
    signed = signals * np.sign(signals[:, -6:-1].sum(axis=1))[:, None]
    costs = np.append(rng.uniform(0.2, 3, columns - 1), 0.01)
    state = np.zeros(1, kernel.STATE)[0]
    state["columns"], state["cost"][:columns] = columns, costs
    state["signed"][:columns, :rows] = signed.T
    assert solvers.own_simplex(state, rows)
    weights = state["fitted"][:columns]
    assert (signed @ weights).min() > 0.99
    assert np.abs(weights) @ costs == pytest.approx(solvers.highs(signed, costs), rel=0.01)


def test_a_row_past_the_last_is_refused():
    state, add_row = np.zeros(1, kernel.STATE)[0], entry_point(simplex.add_row)
    state["columns"], state["rows"] = COLUMNS, ROWS - 1
    add_row(state, 0, 0, 0)
    assert state["signed"][:, -1].tolist() == [1] * (COLUMNS - 1) + [-1]
    with pytest.raises(AssertionError, match="more rows"):
        add_row(state, 0, 0, 0)


def pigeons(count, holes):
    """Two outputs: every pigeon has a hole, and no hole has two. Both hold only if they fit."""
    grid = 2 + np.arange(count * holes).reshape(count, holes)
    units = [ExactUnit(tuple(row), (1,) * holes, 1) for row in grid.tolist()]
    units += [ExactUnit(tuple(column), (-1,) * count, -1) for column in grid.T.tolist()]
    first, last = 2 + grid.size, 2 + grid.size + len(units)
    for group in (range(first, first + count), range(first + count, last)):
        units.append(ExactUnit(tuple(group), (1,) * len(group), len(group)))
    return ExactNetwork(grid.size, tuple(units), (last, last + 1))


@pytest.mark.parametrize("patience", [kernel.CONFLICTS, kernel.CONFLICTS + 1])
def test_a_proof_gives_up_when_its_clauses_or_its_literals_are_full(patience):
    def ask(count, holes):
        network = pigeons(count, holes)
        state = loaded(Walk(network, CAPACITY, 0, 0))
        return solvers.own_cdcl(state, *(s - 2 for s in network.outputs), patience), state

    assert ask(6, 5)[0] == cdcl.PROVED and ask(6, 6)[0] == cdcl.REFUTED
    verdict, state = ask(10, 9)
    assert (verdict, state["clauses"]) == (cdcl.UNDECIDED, kernel.CONFLICTS)
    verdict, state = ask(33, 32)
    assert verdict == cdcl.UNDECIDED
    assert state["clause_start"][state["clauses"]] > kernel.LITERALS - kernel.SLOTS
