import json
import random
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import perceptron_net as pn
from benchmarks.proofs import one_unit_comparator, ripple_adder, ripple_comparator
from perceptron_net.verification import exhaustion, search
from perceptron_net.verification import sat_sweeping as merging
from tests.oracle import all_rows, oracle, oracle_table, random_circuit


@pytest.fixture(params=["integers", "compiled", "merging", "starved"])
def method(request, monkeypatch):
    """Sends small circuits down each of the paths that large ones take."""
    if request.param == "compiled":
        monkeypatch.setattr(exhaustion, "_INTEGER_INPUTS", -1)
    elif request.param != "integers":
        monkeypatch.setattr(search, "seconds_to_exhaust", lambda cells: float("inf"))
    if request.param == "starved":
        monkeypatch.setattr(merging, "_FIRST_BUDGET", 1)


def mutant(circuit, rng):
    units = list(circuit.units)
    for position in rng.sample(range(len(units)), 3):
        units[position] = replace(units[position], bias=units[position].bias + rng.choice([-2, 2]))
    return replace(circuit, units=tuple(units), instances=())


def test_mutants_agree_with_exhaustive_simulation(method):
    rng, answers = random.Random(5), []
    for _ in range(60):
        circuit = random_circuit(rng, inputs=rng.randint(2, 6), units=10)
        other = mutant(circuit, rng)
        result = pn.equivalent(circuit, other)
        assert result.equivalent == bool(result) == (oracle_table(circuit) == oracle_table(other))
        if not result:
            row = [int(value > 0) for value in result.counterexample.values()]
            assert oracle(circuit, row) != oracle(other, row)
        answers.append(result.equivalent)
    assert 10 < sum(answers) < 50


def test_faults_too_rare_for_simulation_agree_with_a_full_count(monkeypatch):
    """Each side is an OR of wide ANDs, so nodes look constant until SAT tells them apart."""
    monkeypatch.setattr(search, "seconds_to_exhaust", lambda cells: float("inf"))
    rng, methods = random.Random(2), set()
    for _ in range(6):
        cubes = [{n: rng.choice([-1, 1]) for n in rng.sample(range(24), 22)} for _ in range(6)]
        spare = rng.choice([n for n in range(24) if n not in cubes[0]])
        halves = [cubes[0] | {spare: sign} for sign in (1, rng.choice([-1, 1]))]
        sides = []
        for terms in (cubes, [*cubes[:0:-1], *halves]):
            builder = pn.Builder()
            builder.input("x", 24)
            for number, term in enumerate(terms):
                weights = {f"x[{n}]": weight for n, weight in term.items()}
                builder.unit(f"t{number}", weights, bias=0.5 - list(term.values()).count(1))
            builder.output(builder.gate("y", "or", [f"t{n}" for n in range(len(terms))]))
            sides.append(builder.build())
        result = pn.equivalent(*sides)
        # The second is a subset of the first, so equal counts mean equal functions.
        assert result.equivalent == (pn.count(sides[0]) == pn.count(sides[1]))
        methods.add((result.equivalent, result.method))
    assert methods >= {(True, "sat"), (False, "sat")}


def altered_at(circuit, values):
    builder = pn.Builder()
    builder.part("p", circuit, [builder.input(port.name, port.width) for port in circuit.inputs])
    weights = {
        p.name: [2 * (values[p.name] >> n & 1) - 1 for n in range(p.width)] for p in circuit.inputs
    }
    builder.unit("here", weights, bias=0.5 - sum(v.bit_count() for v in values.values()))
    builder.output(builder.gate("greater", "xor", ["p.greater", "here"]))
    return builder.build()


@pytest.mark.parametrize("width", [12, 32])
def test_a_difference_on_one_input_is_found(width):
    rng = random.Random(width)
    values = {"a": rng.getrandbits(width), "b": rng.getrandbits(width)}
    result = pn.equivalent(one_unit_comparator(width), altered_at(ripple_comparator(width), values))
    assert (result.equivalent, result.counterexample) == (False, values)


def test_one_unit_equals_a_ripple_comparator():
    assert pn.equivalent(one_unit_comparator(64), ripple_comparator(64))


def test_the_order_of_a_wide_units_wires_does_not_matter():
    sides = []
    for order in (range(101), random.Random(0).sample(range(101), 101)):
        builder = pn.Builder()
        builder.input("x", 101)
        builder.output(builder.gate("y", "majority", [f"x[{n}]" for n in order]))
        sides.append(builder.build())
    assert pn.equivalent(*sides, timeout=10)


@pytest.mark.parametrize(
    ("first", "second"),
    [("c499", "iscas85/c1355.bench"), *((n, f"th/{n}_mc.th") for n in ("c17", "c432", "c6288"))],
)
def test_published_pairs(first, second, corpus):
    a, b = pn.load(corpus / f"iscas85/{first}.bench"), pn.load(corpus / second)
    assert pn.equivalent(a, b, by_position=True)
    swapped = replace(b, outputs=(b.outputs[1], b.outputs[0], *b.outputs[2:]))
    assert pn.equivalent(a, swapped, by_position=True).equivalent is False


def test_two_unit_full_adders_equal_the_epfl_adder(corpus, pnet):
    pn.save(ripple_adder(128), "ours.yaml")
    words = [
        "equiv",
        "ours.yaml",
        corpus / "epfl/adder.aig",
        "--map",
        "sum=f",
        "--map",
        "cOut=cout",
    ]
    assert pnet(*words, "--set", "cin=0").exit_code == 0
    assert pnet(*words, "--set", "cin=1").exit_code == 1
    assert "--set cin=0" in pnet(*words).stderr


def test_a_chain_100_000_deep(tmp_path):
    """With 64 inputs, so that it is not simply swept."""
    ports = "".join(f"{2 * n}\n" for n in range(1, 65))
    gates = "".join(f"{2 * n + 130} {2 * n + 129} {2 + 2 * (n % 63)}\n" for n in range(100_000))
    (tmp_path / "c.aag").write_text(f"aag 100064 64 0 1 100000\n{ports}200128\n{gates}")
    chain = pn.load(tmp_path / "c.aag")
    shorter = replace(chain, outputs=(replace(chain.outputs[0], signals=(100_065 - 126,)),))
    assert pn.equivalent(chain, chain)
    # Two rounds of the 63 inputs fix the output, unless all are high, when each gate inverts.
    assert pn.equivalent(chain, shorter).equivalent is True
    odd = replace(chain, outputs=(replace(chain.outputs[0], signals=(100_065 - 63,)),))
    assert pn.equivalent(chain, odd).equivalent is False
    assert pn.solve(chain, {"o0": 1})


def test_ports_by_map_set_and_outputs(pnet):
    words = ["equiv", "half_adder", "full_adder"]
    said = pnet(*words)
    assert said.exit_code == 2
    assert "inputs 'x1', 'x2'" in said.stderr
    assert "output 'cout'" in said.stderr
    assert pnet(*words, "--map", "x1=a,x2=b,carry=cout", "--set", "cin=0").exit_code == 0
    assert pnet(*words, "--map", "x1=a,x2=b", "--set", "cin=0", "--outputs", "sum").exit_code == 0
    assert pnet(*words, "--by-position", "--set", "cin=0").exit_code == 0
    assert pnet(*words, "--by-position", "--set", "a=0").exit_code == 0
    assert pnet("equiv", "xor", "or", "--set", "x1=0").exit_code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--map", "sun=cout"], "Did you mean 'sum'?"),
        (["--map", "a=cout"], "an input of each"),
        (["--map", "a=cin"], "has 4 bits"),
        (["--map", "a=b,b=b"], "already mapped"),
        (["--set", "c=0"], "neither circuit has an input"),
        (["--set", "a=16"], "from 0 to 15"),
        (["--map", "a=b,b=a", "--set", "a=1,b=2"], "two values"),
        (["--outputs", "a"], "neither circuit has an output"),
        (["--timeout", "nan"], "timeout"),
    ],
)
def test_bad_options(options, words, pnet):
    result = pnet("equiv", "adder4", "adder4", *options)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_table_is_compared_on_the_rows_that_it_covers(pnet, tmp_path):
    (tmp_path / "t.csv").write_text("carry,x2,x1,sum\n0,0,0,0\n0,1,0,x\n1,1,1,0\n")
    assert "covers 3 of 4 rows" in pnet("equiv", "half_adder", "t.csv").stdout
    assert pn.equivalent(pn.read_table("t.csv"), pn.load("half_adder"))
    (tmp_path / "t.csv").write_text("a,b,cin,sum,cout\n9,3,1,13,0\n2,2,0,5,0\n")
    result = pnet("equiv", "t.csv", "adder4", "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["equivalent"], found["rows_covered"]) == (1, False, 2)
    assert found["counterexample"] == {"a": 2, "b": 2, "cin": 0}
    assert found["outputs"] == [{"sum": 5}, {"sum": 4}]


def multiplier(width, *, swapped=False):
    builder = pn.Builder()
    names = [builder.input("a", width), builder.input("b", width)]
    a, b = names[::-1] if swapped else names
    low, rest, adder = [], ["0"] * width, ripple_adder(width)
    for n in range(width):
        row = builder.gate(f"row{n}", "and", [a, f"{b}[{n}]"], each=width)
        builder.part(f"add{n}", adder, {"a": rest, "b": row, "cin": "0"})
        low, rest = [*low, f"add{n}.sum[0]"], [f"add{n}.sum[1..{width - 1}]", f"add{n}.cout"]
    builder.output("product", [*low, *rest])
    return builder.build()


def test_what_is_too_hard_for_sat_is_swept_if_small_enough():
    result = pn.equivalent(multiplier(14), multiplier(14, swapped=True))
    assert (result.equivalent, result.method) == (True, "exhaustion")


def test_passing_random_rows_is_not_a_proof(pnet):
    pn.save(multiplier(24), "ab.aig")
    pn.save(multiplier(24, swapped=True), "ba.aig")
    result = pnet("equiv", "ab.aig", "ba.aig", "--timeout", 0.3, "--json")
    assert (result.exit_code, json.loads(result.stdout)["equivalent"]) == (3, None)
    assert not pn.equivalent("ab.aig", "ba.aig", timeout=0)
    assert pnet("check", "ab.aig", "--against", "ba.aig", "--timeout", 0).exit_code == 3


INTERRUPTED = """
import sys
import perceptron_net as pn
from perceptron_net.verification import sat

def announcing(self, *arguments, satisfy=sat.Sat.satisfy):
    print(flush=True)
    return satisfy(self, *arguments)

sat.Sat.satisfy = announcing
try:
    pn.solve(pn.load(sys.argv[1]), {"product": 2654435761 * 3266489917}, timeout=None)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_solver(tmp_path):
    pn.save(multiplier(32), tmp_path / "m.aig")
    words = [sys.executable, "-c", INTERRUPTED, tmp_path / "m.aig"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()


def test_solving_agrees_with_exhaustive_simulation(method):
    rng = random.Random(9)
    for _ in range(40):
        circuit = random_circuit(rng)
        wanted = [rng.getrandbits(1) for _ in circuit.output_names]
        values = dict(zip(circuit.output_names, map(bool, wanted), strict=True))
        result = pn.solve(circuit, {name: str(value) for name, value in values.items()})
        rows = [row for row in all_rows(circuit) if oracle(circuit, row) == wanted]
        assert result.solvable == bool(result) == bool(rows)
        assert not rows or [int(value > 0) for value in result.inputs.values()] in rows


def test_solving_factors_a_number():
    circuit = multiplier(24)
    assert sorted(pn.solve(circuit, {"product": 143}).inputs.values()) in ([11, 13], [1, 143])
    assert pn.solve(circuit, {"product": 143, "a": 13}).inputs == {"a": 13, "b": 11}
    assert pn.solve(circuit, {"product": 143, "a[0]": 0}).solvable is False


def test_the_solve_command(pnet):
    assert pnet("solve", "half_adder", "carry=1").stdout == "x1=1 x2=1\n"
    result = pnet("solve", "half_adder", "carry=1", "sum=1", "--json")
    assert (result.exit_code, json.loads(result.stdout)["inputs"]) == (1, None)
    assert "Did you mean 'carry'?" in pnet("solve", "half_adder", "cary=1").stderr
    assert "name an output" in pnet("solve", "half_adder", "x1=1").stderr
