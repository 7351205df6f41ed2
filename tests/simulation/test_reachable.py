"""The search of states, against a plain one on the defining evaluator."""

import itertools
import random

import pytest
import yaml

import perceptron_net as pn
from perceptron_net.circuit.stepping import step_of
from perceptron_net.simulation import reachable
from perceptron_net.simulation.reachable import NOWHERE, reachable_states, transitions
from tests.circuit.test_clocked import random_file
from tests.oracle import oracle


@pytest.mark.parametrize("seed", range(12))
def test_every_transition_is_found_at_its_depth(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(reachable, "piece_rows", lambda circuit: (2, 8, 64)[seed % 3])
    (tmp_path / "c.yaml").write_text(yaml.dump(random_file(random.Random(seed))))
    circuit = pn.load(tmp_path / "c.yaml")
    outputs, depths, wanted = len(circuit.output_names), {circuit.start: 0}, []
    for state in (queue := [circuit.start]):
        for row in itertools.product((0, 1), repeat=2):
            bits = tuple(oracle(step_of(circuit), [*row, *state]))
            wanted.append((depths[state], state, row, bits[:outputs], after := bits[outputs:]))
            if after not in depths:
                depths[after] = depths[state] + 1
                queue.append(after)
    states = list(map(tuple, reachable_states(circuit, 1000).tolist()))
    assert [depths[state] for state in states] == sorted(depths.values())
    found = [
        (t.depth, states[source], tuple(row), tuple(bits), states[target])
        for t in transitions(circuit, 1000)
        for source, row, bits, target in zip(t.sources, t.inputs, t.outputs, t.targets, strict=True)
    ]
    assert sorted(found) == sorted(wanted)


def test_a_wide_state_with_no_inputs_and_the_limit():
    builder = pn.Builder("ring")
    for n in range(70):
        builder.delay(f"q{n}", f"q{(n - 1) % 70}", start=int(n == 0))
    builder.output("q0")
    ring = builder.build()
    assert reachable_states(ring, 70).argmax(axis=1).tolist() == [*range(70)]
    with pytest.raises(pn.PerceptronNetError, match="too many reachable states"):
        reachable_states(ring, 69)


def test_a_next_state_that_does_not_matter_is_not_followed():
    counter, builder = pn.load("counter"), pn.Builder("care")
    builder.input("enable")
    builder.output("care", [builder.gate("low", "not", f"{builder.input('count', 3)}[1]")] * 6)
    care = builder.build()
    assert len(reachable_states(counter, 8, care=care)) == 3
    assert [*transitions(counter, 8, care=care)][-1].targets.tolist() == [NOWHERE] * 2
