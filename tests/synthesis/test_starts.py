"""The networks that the search starts from, and the jobs that need no search."""

import random

import pytest

import perceptron_net as pn
from perceptron_net.logic.cells import Cells
from perceptron_net.logic.small_cones import truth_tables
from perceptron_net.synthesis.cell_mapping import as_cells, within_limits
from perceptron_net.synthesis.conversion import circuit_of, network_of
from perceptron_net.synthesis.network import Limits
from perceptron_net.synthesis.search import rounds
from perceptron_net.synthesis.starts.adders import find_adders
from perceptron_net.synthesis.starts.chains import with_chains
from perceptron_net.synthesis.starts.hidden_adders import uncovered
from tests.synthesis.test_synthesize import random_netlist, same_on_samples


def table(circuit):
    return pn.truth_table(circuit).to_array().tolist()


@pytest.mark.parametrize(
    ("name", "units"),
    [("xor", 2), ("half_adder", 2), ("full_adder", 2), ("adder4", 5), ("multiplexer", 2)],
)
def test_a_start_that_is_least_is_not_searched(name, units, monkeypatch):
    monkeypatch.setattr(rounds, "load_search", lambda: pytest.fail("the search was loaded"))
    result = pn.synthesize(name)
    assert len(result.units) == units and table(result) == table(name)


@pytest.mark.parametrize("seed", range(40))
def test_a_split_unit_is_the_same_function(seed):
    rng = random.Random(seed)
    sizes = rng.choice([[1], [1, 2, 3], [1, 2, 4, 8, 16, 32], [2, 6, 12, 60], range(1, 99)])
    weights = [rng.choice(sizes) * rng.choice([1, -1]) for _ in range(11)]
    source = pn.from_layers([[weights]], [[-sum(w for w in weights if rng.random() < 0.6)]])
    limits = Limits(rng.randint(2, 10), rng.choice([1, 3, 8, 255]))
    network = within_limits(network_of(source), limits)
    assert network.obeys(limits) and table(circuit_of(network, source)) == table(source)


@pytest.mark.parametrize(
    ("source", "units"),
    [(("comparator", 40), 7), (("majority", 17), 3), (("at-least", 256, 256), 17)],
)
def test_wide_units_split_into_few(source, units):
    source = pn.make(*source[:2], at_least=source[2] if source[2:] else None)
    result = circuit_of(within_limits(network_of(source), Limits(16, 255)), source)
    assert len(result.units) <= units and pn.equivalent(source, result)


@pytest.mark.parametrize("seed", range(12))
def test_collapsed_chains_and_uncovered_adders_are_equal(seed):
    rng = random.Random(seed)
    source = random_netlist(rng, 10, 120)
    cells, outputs = as_cells(network_of(source))
    limits = Limits(rng.choice([2, 5, 16]), rng.choice([1, 5, 255]))
    assert table(circuit_of(with_chains(cells, outputs, limits), source)) == table(source)
    tables = [
        truth_tables(c, range(1, 11), c.cone(o), o)
        for c, o in ((cells, outputs), uncovered(cells, outputs))
    ]
    assert tables[0] == tables[1]


def test_a_chain_of_and_and_or_takes_a_unit_for_every_ten_gates():
    text = "x0"
    for n in range(1, 61):
        text = f"({text} {'&|'[n % 2]} x{n})"
    source = pn.from_expressions(f"y = {text}")
    result = circuit_of(with_chains(*as_cells(network_of(source)), Limits(16, 255)), source)
    assert len(result.units) <= 6 and pn.equivalent(source, result)


def test_an_adder_whose_sum_is_made_only_in_halves():
    cells = Cells(4)
    a, b, c, d = cells.input_literals
    carry = cells.any_of([cells.and_(a, b), cells.and_(a, c), cells.and_(b, c)])
    odd_rows = [(a ^ i, b ^ j, c ^ i ^ j) for i in (0, 1) for j in (0, 1)]
    halves = [cells.any_of(cells.all_of([x, *row]) for row in odd_rows) for x in (d, d ^ 1)]
    outputs = [carry, cells.any_of(halves)]
    assert not find_adders(cells, outputs)[0]
    assert [len(adder.inputs) for adder in find_adders(*uncovered(cells, outputs))[0]] == [3]


@pytest.mark.parametrize("size", [16, 31])
@pytest.mark.parametrize("gates", [False, True])
def test_parity_is_two_deep_up_to_the_fan_in(size, gates):
    equation = "y = ~" + " ^ ".join(f"x{n}" for n in range(size))
    source = pn.from_expressions(equation) if gates else pn.make("parity", size)
    result = pn.synthesize(source, goal="depth", max_fanin=size, effort=0)
    assert pn.info(result).depth == 2 and same_on_samples(source, result)


def test_the_adders_of_a_redundant_voter_are_found(corpus):
    source = pn.load(corpus / "epfl/voter.aig")
    result = pn.synthesize(source, effort=0)
    assert len(result.units) <= 830 and same_on_samples(source, result)
