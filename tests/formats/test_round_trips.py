"""What we write, we read back as the same function with the same ports."""

import random
from fractions import Fraction

import pytest

import perceptron_net as pn
from tests.oracle import oracle_table, random_circuit

NETLISTS = ["blif", "bench", "aig", "aag", "th", "pla"]
AWKWARD = [
    "a b", "a_b", "a#b", "a=b", "f(x)", "x,y", "进位", "0", "1", ".end", "CONST1", "back\\",
    "INPUT", "module", "$true", "a\nb", "é", "%C3%A9", "a|b", "`define", 'q"', "x//y", "n1_sum",
]  # fmt: skip


def through(circuit, path):
    pn.save(circuit, path)
    return pn.load(path)


def awkward_circuit():
    builder = pn.Builder("a name; with `marks`")
    inputs = [builder.input(name) for name in AWKWARD[:6]]
    for number, name in enumerate(AWKWARD[6:]):
        weights = {source: (n * number) % 5 - 2 for n, source in enumerate(inputs)}
        builder.unit(name, weights, bias=number % 3 - 1)
        inputs = [*inputs[1:], name]
        if number % 2:
            builder.output(name)
    builder.output("a b")
    return builder.build()


@pytest.mark.parametrize("suffix", NETLISTS)
def test_random_circuits_keep_their_function_and_ports(suffix, tmp_path):
    rng = random.Random(suffix)
    for _ in range(25):
        circuit = random_circuit(rng, inputs=rng.randint(1, 5), fan_in=rng.choice([3, 6, 14]))
        back = through(circuit, tmp_path / f"c.{suffix}")
        assert oracle_table(back) == oracle_table(circuit)
        assert back.input_names == circuit.input_names
        assert back.output_names == circuit.output_names


@pytest.mark.parametrize("suffix", [*NETLISTS, "csv", "BLIF"])
def test_buses_come_back_as_buses(suffix, tmp_path):
    back = through(pn.load("adder4"), tmp_path / f"a b é.{suffix}")
    assert pn.simulate(back, {"a": 11, "b": 6, "cin": 1}) == {"sum": 2, "cout": 1}


@pytest.mark.parametrize("suffix", [*NETLISTS, "v"])
def test_awkward_names_never_collide(suffix, tmp_path, program):
    if suffix == "v":
        program("yosys")
    circuit = awkward_circuit()
    back = through(circuit, tmp_path / f"c.{suffix}")
    assert oracle_table(back) == oracle_table(circuit)
    assert suffix in ("v", "aig", "aag", "pla") or "进位" in back.names
    assert back.input_names[1] == "a_b", "a name that fits is never the one to move"


@pytest.mark.parametrize("suffix", ["blif", "th"])
def test_small_units_stay_one_unit_each(suffix, tmp_path):
    once = through(pn.load("full_adder_threshold"), tmp_path / f"once.{suffix}")
    assert len(once.units) == (4 if suffix == "th" else 2)  # .th has a buffer on each output.
    assert len(through(once, tmp_path / f"twice.{suffix}").units) == len(once.units)


@pytest.mark.parametrize("suffix", ["blif", "bench", "aag"])
def test_a_wide_unit_has_polynomial_size(suffix, tmp_path):
    builder = pn.Builder()
    builder.output(builder.gate("y", "majority", builder.input("x", 101)))
    back = through(builder.build(), tmp_path / f"m.{suffix}")
    assert len(back.units) < 1500
    assert [pn.simulate(back, {"x": 2**n - 1 << 7})["y"] for n in (50, 51)] == [0, 1]


def test_a_wide_sum_of_products_is_written_as_it_stands(tmp_path):
    rows = ["1" * 30 + "-" * 30, "-" * 20 + "01" * 20]
    (tmp_path / "in.pla").write_text(".i 60\n.o 1\n" + "".join(f"{row} 1\n" for row in rows))
    pn.save(pn.load(tmp_path / "in.pla"), tmp_path / "out.pla")
    assert sorted((tmp_path / "out.pla").read_text().split("\n")[5:7]) == sorted(
        f"{row} 1" for row in rows
    )


def test_th_scales_fractions_and_resolves_ties(tmp_path):
    builder = pn.Builder()
    weights = {builder.input("a"): Fraction(1, 10), builder.input("b"): Fraction(7, 10)}
    builder.output(builder.unit("y", weights, threshold="0.8", on_tie="high"))
    pn.save(builder.build(), tmp_path / "c.th")
    assert (tmp_path / "c.th").read_text().endswith(".threshold a b y_gate\n1 7 8\n")


def test_a_chain_100_000_deep(tmp_path):
    gates = "".join(f"{2 * n + 6} {2 * n + 5} {2 + 2 * (n % 2)}\n" for n in range(100_000))
    (tmp_path / "chain.aag").write_text(f"aag 100002 2 0 1 100000\n2\n4\n200004\n{gates}")
    chain = pn.load(tmp_path / "chain.aag")
    for suffix in ("bench", "aig", "th", "v", "pla"):
        pn.save(chain, tmp_path / f"c.{suffix}")
    assert len(through(chain, tmp_path / "c.blif").units) == 100_000
    assert oracle_table(pn.load(tmp_path / "c.pla")) == [
        [pn.simulate(chain, {"i0": x, "i1": y})["o0"]] for x in (0, 1) for y in (0, 1)
    ]


@pytest.mark.parametrize("suffix", [*NETLISTS, "v"])
def test_real_inputs_are_refused_and_the_old_file_stays(suffix, pnet, tmp_path):
    (tmp_path / f"c.{suffix}").write_text("old")
    result = pnet("convert", "triangle", f"c.{suffix}")
    assert result.exit_code == 2
    assert "needs inputs that are bits" in result.stderr
    assert (tmp_path / f"c.{suffix}").read_text() == "old"


def test_convert_merges_and_flattens(pnet):
    assert pnet("convert", "full_adder", "f.yaml", "--merge-wires", "--flatten").exit_code == 0
    flat = pn.load("f.yaml")
    assert not flat.instances
    assert flat.wires == pn.load("full_adder").wires - 2
    assert "can be written" in pnet("convert", "xor", "x.xlsx").stderr
