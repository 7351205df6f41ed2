import itertools
import pickle
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.circuit.model import Unit
from perceptron_net.circuit.ties import can_tie
from tests.oracle import all_rows, oracle_table, random_circuit

GATES = {
    "and": all,
    "or": any,
    "nand": lambda row: not all(row),
    "nor": lambda row: not any(row),
    "majority": lambda row: 2 * sum(row) > len(row),
    "xor": lambda row: sum(row) % 2,
    "xnor": lambda row: 1 - sum(row) % 2,
}


@pytest.mark.parametrize("signals", ["binary", "bipolar"])
@pytest.mark.parametrize("kind", GATES)
def test_gates_keep_their_meaning_at_any_fan_in(kind, signals):
    for width in range(1, 7):
        builder = pn.Builder(signals=signals)
        builder.output(builder.gate("y", kind, builder.input("x", width)))
        circuit = builder.build()
        assert oracle_table(circuit) == [[int(GATES[kind](row))] for row in all_rows(circuit)]
        assert len(circuit.units) == (width.bit_length() if kind.startswith("x") else 1)


def test_ties_are_found_just_when_a_row_has_one():
    rng = random.Random(0)
    for _ in range(200):
        scale, count = rng.choice([1, 2**40]), rng.randint(0, 5)
        weights = tuple(rng.randint(-4, 4) * scale + rng.randint(0, 1) for _ in range(count))
        unit = Unit(
            "u",
            tuple(range(2, 2 + count)),
            weights,
            rng.randint(-4, 4) * scale,
            bipolar=rng.random() < 0.3,
        )
        rows = itertools.product((-1 if unit.bipolar else 0, 1), repeat=count)
        sums = {unit.bias + sum(map(int.__mul__, weights, row)) for row in rows}
        assert can_tie(unit) == (0 in sums)


def test_layers_match_matrix_products():
    rng = np.random.default_rng(0)
    weights = [rng.integers(-5, 6, shape) for shape in [(7, 12), (3, 7)]]
    biases = [rng.integers(-3, 4, len(matrix)) for matrix in weights]
    values = rows = rng.choice([-1, 1], (500, 12))
    for matrix, bias in zip(weights, biases, strict=True):
        values = np.where(values @ matrix.T + bias >= 0, 1, -1)
    network = pn.from_layers(weights, biases, signals="bipolar")
    assert np.array_equal(pn.evaluate(network, rows), values)


def test_layers_read_floats_as_decimals():
    network = pn.from_layers([np.array([[0.1, 0.2]], np.float32)], [[-0.3]], real=True)
    assert network.units[0].weights == (Fraction(1, 10), Fraction(1, 5))
    assert pn.evaluate(network, [[1, 1], [1, 1.0001]]).tolist() == [[0], [1]]


def test_a_transposed_layer_is_named():
    with pytest.raises(pn.PerceptronNetError, match=r"layer 2 .*transpose"):
        pn.from_layers([np.ones((3, 2)), np.ones((3, 1))], [np.ones(3), np.ones(1)])


def test_the_graph_has_every_wire():
    graph = pn.load("half_adder").to_networkx()
    assert [wire["weight"] for wire in graph["n1"]["carry"].values()] == [-2, -2]
    assert (graph.nodes["sum"]["bias"], nx.dag_longest_path_length(graph, weight=None)) == (3, 3)


def test_merging_wires_gives_the_merged_half_adder():
    assert pn.merge_wires(pn.load("half_adder")).units == pn.load("half_adder_merged").units


@pytest.mark.parametrize("transform", [pn.merge_wires, pn.flatten])
def test_transforms_keep_the_function_through_a_file(transform, tmp_path):
    for seed in range(25):
        circuit = random_circuit(random.Random(seed), inputs=4)
        pn.save(transform(circuit), tmp_path / "c.yaml")
        assert oracle_table(pn.load(tmp_path / "c.yaml")) == oracle_table(circuit)


def test_a_circuit_that_has_run_can_be_pickled():
    circuit = pn.load("alu")
    pn.count(circuit, samples=100_000)
    assert pickle.loads(pickle.dumps(circuit)) == circuit


def test_slips_in_python_are_explained():
    builder = pn.Builder()
    builder.output(builder.gate("y", "and", [builder.input("a"), None]))
    for slip, message in [
        (builder.build, "reads 'None', which is not a name"),
        (lambda: builder.unit("z", {1, 2}, inputs=["a", "a"]), "a set has no order"),
        (lambda: builder.part("p", 3, ["a"]), "a circuit, its name or its path is needed"),
        (lambda: pn.simulate(pn.load("nand"), [1, 1]), "give the inputs by name"),
        (lambda: pn.tolerance(pn.load("nand"), trials=2.5), "a whole number"),
    ]:
        with pytest.raises(pn.PerceptronNetError, match=message):
            slip()
