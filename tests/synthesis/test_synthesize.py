import json
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.circuit.specification import Specification
from perceptron_net.synthesis import synthesize
from perceptron_net.synthesis.search import rounds
from perceptron_net.verification.equivalence import Equivalence
from tests.oracle import oracle_table, random_circuit

# These share the compiled search, which takes a while to compile the first time.
pytestmark = pytest.mark.xdist_group("synthesis")


def same_on_samples(a, b, rows=3000):
    rng = np.random.default_rng(0)
    bits = rng.random((rows, len(a.input_names))) < rng.random((rows, 1))
    return np.array_equal(pn.evaluate(a, bits), pn.evaluate(b, bits))


@pytest.mark.parametrize(
    ("source", "units"),
    [("xor", 2), ("half_adder", 2), ("full_adder", 2), ("adder4", 6), (("majority", 15), 1)],
)
def test_sizes_from_truth_tables(pnet, source, units):
    circuit = pn.load(source) if isinstance(source, str) else pn.make(*source)
    pn.truth_table(circuit).save("table.csv")
    report = json.loads(pnet("synth", "table.csv", "-o", "small.yaml", "--json").stdout)
    result = pn.load("small.yaml")
    assert report["units"] == len(result.units) <= units
    assert np.array_equal(pn.truth_table(result).to_array(), pn.truth_table(circuit).to_array())


@pytest.mark.parametrize(
    ("file", "units"),
    [
        ("mcnc/9symml.blif", 2), ("mcnc/parity.blif", 7), ("epfl/adder.aig", 154),
        ("iscas85/c6288.bench", 384), ("iscas85/c432.bench", 42), ("iscas85/c499.bench", 112),
        ("epfl/ctrl.aig", 33),
    ],
)  # fmt: skip
def test_sizes_of_public_circuits_do_not_slip(corpus, file, units):
    source = pn.load(corpus / file)
    result = pn.synthesize(source, effort=0.1)
    assert len(result.units) <= units
    assert same_on_samples(source, result)


@pytest.mark.parametrize("seed", range(30))
def test_results_are_equal_and_within_their_limits(seed):
    rng = random.Random(seed)
    source = random_circuit(rng, inputs=6, units=14, fan_in=8)
    fan_in, weight = rng.choice([2, 3, 4, 5, 16]), rng.choice([1, 2, 4, 255])
    goal = rng.choice(["units", "depth"])
    result = pn.synthesize(source, max_fanin=fan_in, max_weight=weight, goal=goal, effort=0.01)
    assert oracle_table(result) == oracle_table(source)
    assert (result.inputs, result.output_names) == (source.inputs, source.output_names)
    assert pn.info(result).max_fanin <= fan_in and pn.info(result).max_weight <= weight


@pytest.mark.parametrize("seed", range(25))
def test_arithmetic_keeps_its_limits(seed):
    """Two sources of a unit often turn out equal here, and their weights then add up."""
    rng = random.Random(seed)
    kind = rng.choice(["majority", "popcount", "parity", "compact-adder", "comparator"])
    known = [("majority", 17, 16, 1), ("popcount", 9, 16, 3)]
    drawn = (kind, rng.randint(5, 22), rng.choice([2, 3, 5, 16]), rng.choice([1, 1, 2, 3]))
    kind, size, fan_in, weight = known[seed] if seed < len(known) else drawn
    source, goal = pn.make(kind, size), "units" if seed < 15 else "depth"
    result = pn.synthesize(source, max_fanin=fan_in, max_weight=weight, goal=goal, effort=0.003)
    assert pn.info(result).max_fanin <= fan_in and pn.info(result).max_weight <= weight
    assert same_on_samples(source, result)


def test_a_repeated_unit_that_stands_for_a_heavier_weight_costs_nothing_more():
    wires = [[1, 1, 0, 1, 0, 0], [1, 1, 0, 1, 0, 0], [0, 1, 1, 0, 1, 0], [1, 0, 0, 0, 1, 1]]
    layers = [np.array([*wires, [0, 0, 1, 1, 0, 1]]), np.ones((1, 5), int)]
    source = pn.from_layers(layers, [[-1] * 5, [-2]])
    result = pn.synthesize(source, max_weight=1, effort=0)
    assert len(result.units) <= 6 and pn.info(result).max_weight == 1
    assert oracle_table(result) == oracle_table(source)


@pytest.mark.parametrize(("size", "weight"), [(3, 255), (8, 255), (8, 1), (11, 2), (13, 255)])
def test_parity_is_two_deep(size, weight):
    source = pn.make("parity", size)
    result = pn.synthesize(source, goal="depth", max_weight=weight, effort=0)
    assert pn.info(result).depth == 2
    assert same_on_samples(source, result)


def random_netlist(rng, inputs, gates):
    builder = pn.Builder()
    signals = [builder.input(f"x{n}") for n in range(inputs)]
    for n in range(gates):
        kind = rng.choice(["and", "nor", "nand", "xor", "majority"])
        signals.append(
            builder.gate(f"g{n}", kind, rng.sample(signals[-24:], 3 if kind == "majority" else 2))
        )
    for name in signals[-8:]:
        builder.output(name)
    return builder.build()


@pytest.mark.parametrize("seed", range(6))
def test_rewrites_proved_by_clause_learning_hold_on_every_row(seed, monkeypatch):
    monkeypatch.setattr(rounds, "_PIECE_SIZES", (40, 200))
    source = random_netlist(random.Random(seed), 18, 150)
    result = pn.synthesize(source, effort=0.02, goal=["units", "depth"][seed % 2])
    assert len(result.units) < len(source.units)
    assert np.array_equal(pn.truth_table(result).to_array(), pn.truth_table(source).to_array())


@pytest.mark.parametrize("fan_in", [4, 5, 9, 16])
@pytest.mark.parametrize("goal", ["units", "depth"])
def test_sums_are_rebuilt_under_any_limit(fan_in, goal):
    for source in (pn.make("adder", 20), pn.make("multiplier", 6), pn.make("majority", 41)):
        result = pn.synthesize(source, max_fanin=fan_in, goal=goal, effort=0)
        assert pn.info(result).max_fanin <= fan_in
        assert same_on_samples(source, result)


def test_a_chain_100_000_deep():
    builder = pn.Builder()
    inputs = [builder.input(name) for name in "abc"]
    last = "a"
    for n in range(100_000):
        last = builder.gate(f"u{n}", ["nand", "nor"][n % 2], [last, inputs[n % 3]])
    builder.output(last)
    chain = builder.build()
    result = pn.synthesize(chain)
    assert len(result.units) <= 2
    assert list(pn.truth_table(result)) == list(pn.truth_table(chain))


def test_the_depth_goal_looks_ahead():
    assert pn.info(pn.synthesize(pn.make("adder", 64), goal="depth", effort=0)).depth <= 6


def test_a_source_within_the_limits_never_grows():
    for source in (pn.make("comparator", 90), pn.make("popcount", 70)):
        result = pn.synthesize(source, max_fanin=200, max_weight=2**90, effort=0.01)
        assert len(result.units) <= len(source.units)


def test_the_seed_fixes_the_result_whatever_the_threads():
    source = random_netlist(random.Random(9), 16, 100)
    first, second = (pn.synthesize(source, seed=5, effort=0.02, jobs=jobs) for jobs in (1, 2))
    assert first == second


def test_dont_cares_are_used(pnet):
    Path("t.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,x\n")
    assert pn.synthesize("t.csv").units[0].weights == (1, 1)
    rng = random.Random(0)
    rows = {n: rng.getrandbits(1) for n in rng.sample(range(256), 40)}
    lines = [f"{n:08b} {value}" for n, value in rows.items()]
    Path("t.pla").write_text("\n".join([".i 8", ".o 1", ".type fr", *lines]))
    result = pn.synthesize("t.pla", effort=0.1)
    assert len(result.units) <= 4
    assert [oracle_table(result)[n][0] for n in rows] == list(rows.values())


def test_the_report_says_how_the_result_was_confirmed(pnet, monkeypatch):
    words = ["synth", "adder4", "--effort", 0, "-o", "small.yaml"]
    assert json.loads(pnet(*words, "--json").stdout)["confirmation"]["proved"] is True
    assert "so was the whole" in pnet(*words).stderr
    monkeypatch.setattr(synthesize, "prove_equal", lambda *_, **__: Equivalence(None, "timeout"))
    assert "agrees on 262,144 random rows" in pnet(*words).stdout
    assert json.loads(pnet(*words, "--json").stdout)["confirmation"]["proved"] is False


def test_random_rows_catch_a_wrong_result_where_it_matters(monkeypatch):
    monkeypatch.setattr(synthesize, "prove_equal", lambda *_, **__: Equivalence(None, "timeout"))
    wanted, wrong, care = (pn.make("at-least", 40, at_least=k) for k in (36, 37, 37))
    with pytest.raises(AssertionError, match="random row"):
        synthesize.confirm(Specification(wanted), wrong)
    assert not synthesize.confirm(Specification(wanted, care), wrong).proved


def test_a_data_frame_is_a_source():
    frame = pytest.importorskip("pandas").DataFrame(
        {"a": [0, 0, 1], "b": [0, 1, 1], "y": [0, 0, 1]}
    )
    result = pn.synthesize(frame, effort=0)
    assert pn.equivalent(frame, result) and len(result.units) <= 1
    assert pn.solve(frame, {"y": 1}).inputs == {"a": 1, "b": 1}


def test_ranges_and_stored_labels_are_kept():
    source = pn.make("popcount", 3)
    ports = [(replace(p, indices=range(p.width, 0, -1)),) for p in source.inputs + source.outputs]
    source = replace(source, inputs=ports[0], outputs=ports[1], encoding={"columns": ["x"]})
    result = pn.synthesize(source, effort=0)
    assert (result.input_names, result.output_names) == (source.input_names, source.output_names)
    assert result.encoding == source.encoding


@pytest.mark.parametrize(
    "call",
    [
        lambda: pn.synthesize(3),
        lambda: pn.synthesize("xor", goal="size"),
        lambda: pn.make(3, 3),
        lambda: pn.from_expressions(["y = a"]),
        lambda: pn.solve("xor", ["y"]),
        lambda: pn.equivalent("xor", "xor", fixed=["x1"]),
        lambda: pn.equivalent("xor", "xor", timeout="a"),
    ],
)
def test_wrong_arguments_are_named(call):
    with pytest.raises(pn.PerceptronNetError):
        call()


def test_weights_end_up_least():
    assert pn.synthesize("marathon_eager").units[0].weights == (1, 2, 1)
    heavy = pn.from_layers([[[2**70, 2**70 + 1, 2**71]]], [[-(2**71) + 1]])
    assert pn.synthesize(heavy, max_weight=2**80, effort=0).units[0].weights == (1, 1, 2)


def test_the_nand_basis():
    assert len(pn.synthesize("full_adder", basis="nand").units) == 9
    for seed in range(6):
        source = random_circuit(random.Random(seed), inputs=4, units=6)
        result = pn.synthesize(source, basis="nand", effort=0.01)
        assert oracle_table(result) == oracle_table(source)
        assert {(unit.weights, unit.bias) for unit in result.units} <= {((-2, -2), 3)}


@pytest.mark.parametrize(
    ("equations", "fewest"),
    [
        (["y = a & ~b | ~a & b"], 4),
        (["y = a ^ s & (a ^ b)"], 4),
        (["s = (a | b) & ~(a & b)", "c = a & b"], 5),
        (["s = a ^ b ^ c", "k = a & b | a & c | b & c"], 9),
    ],
)
def test_the_fewest_nands_are_found(equations, fewest):
    source = pn.from_expressions(*equations)
    result = pn.synthesize(source, basis="nand", effort=0.3)
    assert len(result.units) == fewest and oracle_table(result) == oracle_table(source)


def test_a_large_nand_network_shrinks_in_windows():
    plain, walked = (pn.synthesize(pn.make("adder", 8), basis="nand", effort=e) for e in (0, 0.1))
    assert len(walked.units) < len(plain.units) and pn.equivalent(walked, plain)


@pytest.mark.parametrize("effort", [-1, "nan", 10_001])
def test_the_effort_is_bounded(effort, pnet):
    result = pnet("synth", "xor", "--effort", effort)
    assert result.exit_code == 2 and "from 0 to 10,000" in result.stderr


def test_a_nand_rebuild_of_a_gate_trained_on_signs_predicts_as_it_did(tmp_path):
    (path := tmp_path / "signs.csv").write_text("a,b,y\n-1,-1,off\n-1,1,off\n1,-1,off\n1,1,on\n")
    nands = pn.synthesize(pn.train(path).to_circuit(), basis="nand", effort=0)
    assert pn.predict(nands, path).accuracy == 1


def test_equations(pnet):
    assert pn.from_expressions("y = a[1] & b | a[0]").input_names == ("a[0]", "a[1]", "b")
    pnet("synth", "--expr", "y = a & (b | ~c)", "--expr", "z = not y ^ 1 or c", "-o", "e.yaml")
    for row in pn.truth_table(pn.load("e.yaml")):
        y = row["a"] and (row["b"] or not row["c"])
        assert (row["y"], row["z"]) == (y, y or row["c"])


@pytest.mark.parametrize(
    "text", ["a & b", "y = a +", "y = a - b", "y = open('made', 'w')", "y = y & a", "y = 2"]
)
def test_other_equations_are_refused_and_never_run(pnet, text):
    assert pnet("synth", "--expr", text).exit_code == 2
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("textbook", "python"),
    [
        ("a + b * c'", "a | (b & (~c))"),
        ("(a + b)' · c''", "(~(a | b)) & c"),
        ("¬a ∧ b ⊕ c \N{LOGICAL OR} d", "(((~a) & b) ^ c) | d"),
        ("a + b ⊕ !c*d[1]\N{PRIME}", "a | (b ^ ((~c) & (~d[1])))"),
        ("é\N{RIGHT SINGLE QUOTATION MARK}·b + 1'", "(~é) & b"),
        ("not a + b and c", "(~a) | (b & c)"),
    ],
)
def test_textbook_notation(textbook, python):
    assert pn.equivalent(*(pn.from_expressions(f"y = {text}") for text in (textbook, python)))


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("  y = é' + b' + 23", "characters 17 to 18"),
        ("y = a' + b()", "characters 10 to 12"),
        ("y = a'' + * b", "character 11"),
        ("y = a'\nz = y' · 7", "characters 17 to 17"),
    ],
)
def test_errors_point_into_the_equation_as_written(text, place):
    with pytest.raises(pn.PerceptronNetError, match=place):
        pn.from_expressions(text)


def test_abc_confirms_a_result(corpus, program, tmp_path):
    abc, source = program("berkeley-abc", "abc"), corpus / "iscas85/c880.bench"
    pn.save(pn.synthesize(source, effort=0.05), tmp_path / "small.blif")
    command = [abc, "-c", f"cec -n {source} small.blif"]
    assert "are equivalent" in subprocess.check_output(command, cwd=tmp_path, text=True)
