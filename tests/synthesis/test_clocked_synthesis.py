"""Synthesis of clocked circuits, against the oracle, ABC's `dsec` and Icarus Verilog."""

import itertools
import json
import random
import shutil

import pytest
import yaml

import perceptron_net as pn
from perceptron_net.synthesis.clocked import synthesize
from tests.circuit.test_clocked import random_file
from tests.formats.test_clocked_verilog import awkward, icarus_run, outputs, random_rows
from tests.formats.test_latches import dsec

# `twin` copies q, `not_q` inverts it, `stuck` stays high, and nothing reads `idle`.
REDUNDANT = """
inputs: [x]
outputs: [y, twin, not_q]
delays: {q: t, twin: t, not_q: not_t, stuck: held, idle: x}
start: {not_q: 1, stuck: 1}
units:
  t: {gate: xor, inputs: [x, twin]}
  not_t: {gate: not, inputs: [t]}
  held: {gate: or, inputs: [stuck, x]}
  y: {gate: and, inputs: [stuck, q, x]}
"""


@pytest.mark.parametrize(("name", "most"), [("s298", 20), ("s386", 16)])
def test_unreachable_states_are_dont_cares(name, most, corpus, program, pnet, tmp_path):
    source = tmp_path / shutil.copy(corpus / f"iscas89/{name}.bench", tmp_path)
    said = pnet("synth", source, "-o", "small.yaml", "--json")
    assert json.loads(said.stdout)["units"] <= most and "This takes the unknown" in said.stderr
    for suffix in ("blif", "v"):
        pn.save("small.yaml", f"small.{suffix}")
    assert dsec(source, tmp_path / "small.blif", program)
    rows = random_rows(circuit := pn.load(source))
    assert icarus_run(tmp_path / "small.v", circuit, rows, program, name) == outputs(circuit, rows)


@pytest.mark.parametrize(
    "options", [{}, {"basis": "nand"}, {"goal": "depth", "max_fanin": 2}, {"margin": 0.1}]
)
def test_random_nets_run_as_before(options, tmp_path):
    sources = [awkward()]
    for seed in range(12):
        (path := tmp_path / "c.yaml").write_text(yaml.safe_dump(random_file(random.Random(seed))))
        sources.append(pn.load(path))
    for source in sources:
        pn.save(pn.synthesize(source, effort=0.01, **options), path)
        result, rows = pn.load(path), random_rows(source)
        assert outputs(result, rows) == outputs(source, rows)
        if "basis" in options:
            assert {(unit.weights, unit.bias) for unit in result.units} <= {((-2, -2), 3)}


@pytest.mark.parametrize("helper", ["few_states", "merged_by_induction"])
def test_search_and_induction_each_drop_redundant_delays(helper, monkeypatch, tmp_path):
    idle = {"few_states": lambda circuit: None, "merged_by_induction": lambda circuit: circuit}
    monkeypatch.setattr(synthesize, helper, idle[helper])
    (path := tmp_path / "c.yaml").write_text(REDUNDANT)
    result = pn.synthesize(path, effort=0)
    rows = random_rows(result)
    assert result.state_names == ("q",) and outputs(result, rows) == outputs(pn.load(path), rows)


def test_a_state_table_is_reduced_and_coded_anew(tmp_path):
    """A shift register of two bits, with shuffled names, a repeated state and a stray one."""
    names = ["c", "b", "d", "a"]
    rows = ["0 c twin 0", "1 c b 0", "0 twin c 0", "1 twin b 0", "- stray c 1"]
    rows += [f"{x} {names[s]} {names[(2 * s + x) % 4]} {s >> 1}" for s in (3, 1, 2) for x in (0, 1)]
    (path := tmp_path / "shift.kiss2").write_text("\n".join([".i 1", ".o 1", *rows]))
    result = pn.synthesize(path, effort=0.1)
    assert (len(result.units), len(result.delays)) == (0, 2) and "c/twin = 0" in result.description
    assert outputs(result, [[1], [1], [0], [1], [0]]) == [[0], [0], [1], [1], [0]]


@pytest.mark.parametrize("name", ["lion", "mark1"])
def test_the_result_follows_the_rows_of_its_table(name, corpus):
    path = corpus / f"kiss2/{name}.kiss2"
    table = [line.split() for line in path.read_text().splitlines() if line[:1] in tuple("01-")]
    result, rng = pn.synthesize(path, effort=0.1), random.Random(0)
    state, rows, wanted = next(row[1] for row in table if row[1] != "*"), [], []
    for _ in range(200):
        inputs, _, state, shown = rng.choice([row for row in table if row[1] in (state, "*")])
        rows.append([rng.getrandbits(1) if bit == "-" else int(bit) for bit in inputs])
        wanted += shown
    given = itertools.chain(*outputs(result, rows))
    assert all(bit in ("-", str(got)) for bit, got in zip(wanted, given, strict=True))


def test_a_format_without_state_is_refused(pnet):
    assert "is a clocked circuit" in pnet("synth", "counter", "-o", "c.pla").stderr
