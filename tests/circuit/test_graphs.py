import random

import networkx as nx
import pytest

import perceptron_net as pn
from perceptron_net.circuit.graphs import from_networkx
from perceptron_net.errors import CircuitError, OptionError
from tests.formats.test_round_trips import awkward_circuit
from tests.oracle import oracle_table, random_circuit


def test_a_circuit_comes_back_from_its_graph():
    circuits = [random_circuit(random.Random(seed), inputs=4) for seed in range(25)]
    for circuit in (*circuits, awkward_circuit(), *pn.library().values()):
        again = from_networkx(circuit.to_networkx())
        assert (again.name, again.inputs) == (circuit.name, circuit.inputs)
        assert (again.outputs, again.names) == (circuit.outputs, circuit.names)
        assert (again.bipolar, again.wires) == (circuit.bipolar, circuit.wires)
        if not circuit.reals and not circuit.clocked:
            assert oracle_table(again) == oracle_table(circuit)


def test_ranges_reals_constants_and_an_encoding_come_back():
    builder = pn.Builder(ranges={"a": (0, 2), "y": (2, 1)}, encoding={"columns": ["a"]})
    weights = {builder.input("a", 3): [1, 2, 4], builder.input("h", real=True): 0.1, 1: -2}
    builder.output("y", [builder.unit("u", weights), 0])
    assert from_networkx((circuit := builder.build()).to_networkx()) == circuit


def test_a_graph_made_by_hand_needs_only_weights_and_thresholds():
    graph = nx.DiGraph([(0, 2), (1, 2), (0, 3), (1, 3)])
    graph.add_edge(2, 3, weight=-2)
    nx.set_node_attributes(graph, {2: 2, 3: 1}, "threshold")
    with pytest.raises(CircuitError, match="on_tie"):
        from_networkx(graph)
    assert pn.equivalent(from_networkx(graph, on_tie="high"), pn.load("xor"), by_position=True)
    half = from_networkx(graph, outputs={"sum": 3, "carry": 2}, on_tie="high")
    assert pn.simulate(half, {"0": 1, "1": 1}) == {"sum": 0, "carry": 1}


def test_a_graph_that_is_no_circuit_is_refused():
    with pytest.raises(OptionError, match="DiGraph is needed, not a Graph"):
        from_networkx(nx.path_graph(3))
    with pytest.raises(CircuitError, match="cycle: b -> c -> b"):
        from_networkx(nx.DiGraph(["ab", "bc", "cb", "cd"]))
    with pytest.raises(CircuitError, match="'z', which nothing drives"):
        from_networkx(nx.DiGraph(["ab"]), outputs=["z"])


@pytest.mark.parametrize("transform", [pn.flatten, pn.merge_wires, pn.centre_thresholds])
def test_a_name_stands_for_a_circuit(transform):
    builder = pn.Builder()
    builder.output(builder.part("y", "xor", [builder.input("a"), builder.input("b")]))
    assert oracle_table(transform("xor")) == oracle_table(builder.build())
    with pytest.raises(OptionError):
        transform(3)
