"""`pnet states`: what is reached, the merged transitions, and the diagram."""

import json
import re
from dataclasses import replace
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest

import perceptron_net as pn
from perceptron_net.circuit.values import input_index
from perceptron_net.simulation.definition import run_sequence

MACHINE = """.i 2
.o 1
0- <b>&\\N <b>&\\N 0
1- <b>&\\N busy 0
-1 busy * 1
-0 busy <b>&\\N 1
-- lost busy 0
"""


def words(svg):
    return [
        each.text
        for each in ElementTree.fromstring(svg).iterfind(".//{*}text")
        if each.text.strip()
    ]


@pytest.mark.parametrize(("name", "count"), [("s27", 6), ("s298", 218), ("s386", 13)])
def test_iscas_circuits_reach_what_abc_finds(name, count, corpus, pnet):
    found = json.loads(pnet("states", corpus / f"iscas89/{name}.bench", "--json").stdout)
    assert found["reachable"] == len(set(found["states"])) == count
    assert found["unknown_starts"] == found["state_names"]


def test_merged_transitions_cover_just_the_true_ones():
    builder = pn.Builder()
    builder.input("a", 3), builder.input("b")
    builder.delay("q", [builder.gate("m", "majority", ["a[0]", "a[2]", "q[1]"]), "b"])
    builder.output("y", [builder.gate("both", "and", ["a[1]", "q[0]"]), "q[1]"])
    circuit = builder.build()
    for fixed in {}, {"a[1]": 1}:
        found = pn.states(circuit, fixed=fixed)
        table = found.transitions
        assert table.outputs == ("y[1]", "y[0]") and found.reachable == 4
        for (source, state), bits in product(
            enumerate(found.states), product("01", repeat=len(table.inputs))
        ):
            delays = (replace(d, start=int(s)) for d, s in zip(circuit.delays, state, strict=True))
            row = input_index(circuit).row(fixed | dict(zip(table.inputs, bits, strict=True)))
            true = next(run_sequence(replace(circuit, delays=tuple(delays)), [row]))
            said = {
                (found.states[each.target], each.outputs[::-1])
                for each in table.rows
                if each.source == source
                and re.fullmatch(each.inputs.replace("-", "."), "".join(bits))
            }
            assert said == {tuple("".join(map(str, b)) for b in (true.next_state, true.outputs))}
        assert len(table.rows) < 4 << len(table.inputs)


def test_held_inputs_and_unknown_starts(pnet):
    assert pn.states("counter").steps == tuple(range(8))
    assert pnet("states", "counter", "--set", "enable=0").stdout.startswith("1 state can")
    Path("open.yaml").write_text("inputs: [d]\noutputs: [q]\ndelays: {q: d}\nstart: {q: unknown}")
    assert "unknown start of 'q' as low" in pnet("states", "open.yaml").stdout


def test_a_moore_machine_keeps_its_names_and_has_outputs_in_its_states(pnet):
    Path("m.kiss2").write_text(MACHINE)
    assert pnet("states", "m.kiss2", "--plot", "m.svg").exit_code == 0
    assert sorted(words(Path("m.svg").read_bytes())) == sorted([
        "States: name, over z0", "Arrows: x0 x1", "start", "<b>&\\N", "0", "busy", "1",
        "any state", "0x", "1x", "x1", "x0", "x stands for either bit",
    ])  # fmt: skip


def test_a_mealy_machine_has_outputs_on_its_arrows():
    dot = pn.states("serial_adder").render("dot").decode()
    assert "start -> s0" in dot and re.search(r"s0 -> s1 .*>11 / 0<", dot)


def test_refusals(pnet):
    builder = pn.Builder()
    builder.output(builder.delay("q", builder.input("d", 8)))
    pn.save(builder.build(), "wide.yaml")
    result = pnet("states", "wide.yaml", "--plot", "wide.svg")
    assert result.exit_code == 2 and "too many states to draw: 256" in result.stderr
    assert not Path("wide.svg").exists()
    builder.input("more", 17)
    with pytest.raises(pn.PerceptronNetError, match=r"too many inputs.* fixed="):
        pn.states(builder.build())
    assert "cannot be 'gif'" in pnet("states", "latch", "--plot", "a.gif").stderr
