"""Netlists as other tools and people write them, and the mistakes in them."""

import itertools
import json
import random

import pytest

import perceptron_net as pn
from perceptron_net.api.files import load_specification
from perceptron_net.errors import LimitError
from tests.oracle import oracle_table

HEAD = ".model m\n.inputs a b\n.outputs y\n"
TH = "title\n.model m\n.input a b\n.output y\n"
INVERTER = ".model f\n.inputs x\n.outputs o\n.names x o\n0 1\n"
BENCH = "INPUT(a)\nINPUT(b)\nOUTPUT(y)\n"


def columns(circuit):
    return ["".join(map(str, column)) for column in zip(*oracle_table(circuit), strict=True)]


@pytest.fixture
def file(tmp_path):
    def write(suffix, content):
        path = tmp_path / f"c.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        ("blif", HEAD + ".names a b y\n11 0\n", ["1110"]),
        ("blif", HEAD + ".names a b y\n10 0\n01 0\n.end", ["1001"]),
        ("blif", HEAD + ".names y\n", ["0000"]),
        ("blif", HEAD + ".names y\n1\n", ["1111"]),
        ("blif", HEAD + ".names a b y\n1- 1\n0- 1\n", ["1111"]),
        ("blif", HEAD + ".names a a y\n10 1\n", ["0000"]),
        ("blif", HEAD + ".names t \\\n b y # note\n11\t1\n.area 3\n.names a t\n0 1", ["0100"]),
        ("blif", ".inputs 0\n.inputs 1\n.outputs 1 0\n", ["0101", "0011"]),
        ("blif", INVERTER + HEAD + ".subckt f x=a o=t\n.subckt f o=y x=t\n", ["0011"]),
        ("bench", BENCH + "y = LUT 0x2 ( a, b )\n", ["0010"]),
        ("bench", BENCH + "y = xor(a, t, b)\nt = vdd\n", ["1001"]),
        ("bench", BENCH + "OUTPUT(a)\ny = gnd\n", ["0000", "0011"]),
        ("aag", "aag 5 2 0 3 2\n4\n2\n11\n1\n5\n10 8 4\n8 4 3\n", ["1101", "1111", "1100"]),
        ("aig", b"aig 3 2 0 1 1\n7\n\x02\x02", ["1110"]),
        ("th", TH + ".threshold t y\n-1 0\n.threshold a b CONST1 t\n1 1 -1 1\n", ["1110"]),
        ("pla", ".i 2\n.o 2\n1-|1~\n01\n~1\n", ["0011", "0100"]),
        ("pla", ".i 2\n.o 1\n.p 0\n.e\n", ["0000"]),
    ],
)
def test_dialects(file, suffix, text, expected):
    assert columns(pn.load(file(suffix, text))) == expected


@pytest.mark.parametrize(
    ("kind", "care", "rows"),
    [
        ("", "1011", 3),
        (".type f\n", None, 4),
        (".type fr\n", "1001", 2),
        (".type fdr\n", "1001", 2),
    ],
)
def test_the_type_of_a_pla_decides_what_matters(file, kind, care, rows):
    found = load_specification(file("pla", f".i 2\n.o 1\n{kind}00 0\n01 -\n11 1\n.e\n"))
    assert columns(found.circuit) == ["0001"]
    assert (found.care and columns(found.care)[0], found.rows) == (care, rows)


def test_a_table_is_a_circuit_whose_dont_cares_are_0(pnet, file):
    table = file("csv", "a,b,y\n0,0,1\n0,1,x\n1,1,1\n")
    assert columns(load_specification(table).care) == ["1001"]
    assert "set to 0" in pnet("convert", table, "c.yaml").stderr
    assert columns(pn.load("c.yaml")) == ["1001"]
    assert pnet("convert", "xor", "x.csv").stderr == ""
    whole = pnet("convert", "x.csv", "x.blif")
    assert whole.exit_code == 0 and "set to 0" not in whole.stderr


def test_a_table_keeps_bipolar_signals(file):
    circuit = pn.load(file("csv", "a,b,y\n-1,-1,1\n-1,1,-1\n1,-1,-1\n1,1,1\n"))
    assert pn.simulate(circuit, {"a": -1, "b": 1}) == {"y": -1}


def test_a_long_table_keeps_every_row(file):
    rng = random.Random(1)
    rows = [(*row, rng.getrandbits(1)) for row in itertools.product((0, 1), repeat=13)]
    circuit = pn.load(file("csv", "\n".join(",".join(map(str, row)) for row in rows)))
    assert pn.evaluate(circuit, [r[:-1] for r in rows]).ravel().tolist() == [r[-1] for r in rows]


def cover(file, width, cubes):
    names = " ".join(f"x{n}" for n in range(width))
    rows = "".join(f"{cube} 1\n" for cube in cubes)
    return pn.load(file("blif", f".inputs {names}\n.outputs y\n.names {names} y\n{rows}"))


def test_just_the_104_threshold_functions_of_three_inputs_are_one_unit(file):
    single = 0
    for table in range(256):
        circuit = cover(file, 3, [f"{row:03b}" for row in range(8) if table >> row & 1])
        assert columns(circuit) == [f"{table:08b}"[::-1]]
        single += len(circuit.units) == 1
    assert single == 104


def test_wide_covers(file):
    assert len(cover(file, 200, ["10" * 100]).units) == 1
    assert (
        len(cover(file, 200, ["-" * n + "01"[n % 2] + "-" * (199 - n) for n in range(200)]).units)
        == 1
    )
    for width, units in ((8, 1), (9, 37)):
        pairs = itertools.combinations(range(width), 2)
        cubes = ["".join("-1"[n in pair] for n in range(width)) for pair in pairs]
        assert len(cover(file, width, cubes).units) == units


@pytest.mark.parametrize(
    ("suffix", "text", "line", "words"),
    [
        ("blif", "\n", None, "is empty"),
        ("blif", HEAD + ".latch a y ah b 0\n", 4, "level-sensitive"),
        ("blif", HEAD + ".names a q y\n1- 1\n", 4, "'q', which nothing drives"),
        ("blif", HEAD, 3, "'y', which nothing drives"),
        ("blif", HEAD + ".names a y\n1 1\n.names b y\n1 1\n", 6, "twice"),
        ("blif", HEAD + ".names a b y\n1 1\n", 5, "has 2 inputs"),
        ("blif", HEAD + ".names a b y\n111\n", 5, "has 2 inputs"),
        ("blif", HEAD + ".names a b y\n11 1\n00 0\n", 6, "in 0 and in 1"),
        ("blif", HEAD + ".name a y\n", 4, "Did you mean '.names'?"),
        ("blif", HEAD + "11 1\n", 4, "follows no"),
        ("blif", HEAD + ".subckt f x=a\n", 4, "no model 'f'"),
        ("blif", HEAD + ".subckt\n", 4, "PORT=SIGNAL"),
        ("blif", HEAD + ".subckt f x=a x=b o=y\n" + INVERTER, 4, "PORT=SIGNAL once"),
        ("blif", HEAD + ".subckt f o=y\n" + INVERTER, 4, "nothing on its input 'x'"),
        ("blif", HEAD + ".subckt f x=a out=y\n" + INVERTER, 4, "no port 'out'"),
        ("blif", HEAD + ".subckt m a=a b=b y=y\n", 4, "uses itself: m -> m"),
        ("blif", HEAD + ".names y\n.model m\n", 5, "two models"),
        ("blif", HEAD + ".names a t y\n11 1\n.names y t\n0 1\n", 4, "cycle"),
        ("bench", "# c17", None, "no outputs"),
        ("bench", BENCH + "y = DFF(a, b)\n", 4, "takes one signal"),
        ("bench", BENCH + "y = AND(a, c)\n", 4, "nothing drives"),
        ("bench", BENCH + "y = AND(a, b)\ny = OR(a, b)\n", 5, "twice"),
        ("bench", BENCH + "y = NAN(a, b)\n", 4, "Did you mean 'nand'?"),
        ("bench", BENCH + "y = AND(a,", 4, "is not INPUT"),
        ("bench", BENCH + "y = LUT 0x1f (a, b)\n", 4, "too long"),
        ("aag", "aag 2 1 1 1 0\n2\n4 2 2\n4\n", 3, "starts at 2"),
        ("aag", "aag 3 2 0 1 1\n2\n4\n6\n", 5, "truncated"),
        ("aag", "aag 4 2 0 1 1\n2\n4\n6\n6 2 8\n", 5, "no input or gate defines"),
        ("aag", "aag 4 2 0 1 1\n2\n4\n6\n6 2 4\n8 2 4\n", 6, "counts right"),
        ("aag", "aag 4 2 0 1 2\n2\n4\n6\n6 2 4\n6 3 4\n", 6, "defined twice"),
        ("aig", b"aig 3 2 0 1 1\n7\n\x02", None, "truncated"),
        ("aig", "aig 1000000002 2 0 1 1000000000\n2\n", 1, "too many gates"),
        ("aig", "aig 1000000000 1000000000 0 1 0\n2\n", 1, "too many inputs"),
        ("th", "only a title\n", None, "no outputs"),
        ("th", TH + ".threshold a b y\n1 1\n", 6, "needs 3 numbers"),
        ("th", TH + ".threshold a b y\n", 5, "needs 3 numbers"),
        ("th", TH + ".threshold a b y\n1 x 1\n", 6, "not a number"),
        ("th", TH + ".threshold a y\n1e999999999 1\n", 6, "too many powers"),
        ("th", TH + ".treshold a y\n1 1\n", 5, "Did you mean '.threshold'?"),
        ("pla", "11 1", 1, "starts with"),
        ("pla", ".i 2\n.o 1\n", 2, "no rows"),
        ("pla", ".i 2\n.o 1\n.p 2\n11 1\n", 3, "`.p` says 2"),
        ("pla", ".i 2\n.o 1\n1 1\n11 1\n", 3, "does not fit"),
        ("pla", ".i 2\n.o 2\n11 1\n00 1\n01 1\n10 1\n", 3, "does not fit"),
        ("pla", ".i 2\n.o 1\n11 1\n1z 1\n", 4, "does not fit"),
        ("pla", ".i 2\n.o 1\n.ilb a\n11 1\n", 3, "needs 2"),
        ("pla", ".i 2\n.o 1\n.phase 0\n11 1\n", 3, "unknown directive"),
        ("pla", ".i 2\n.o 1\n.type fr\n1- 1\n-1 0\n", 5, "conflicts"),
        ("pla", ".i 1000000000\n.o 1\n.e\n", 1, "too many"),
        ("pla", ".i 100000\n.o 100000\n.e\n", None, "too many"),
        ("csv", "a,b,y\n0,0,1\n0,1,0\n0,0,0\n", 4, "conflicts"),
    ],
)
def test_mistakes_are_placed_and_named(pnet, file, suffix, text, line, words):
    path = file(suffix, text)
    result = pnet("convert", path.name, "out.yaml")
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1].startswith(
        f"{path.name}:{line}: " if line else f"{path.name}: "
    )
    assert words in result.stderr
    assert not path.with_name("out.yaml").exists()


def test_a_model_that_doubles_itself_is_refused_unopened(file):
    model = ".model m{0}\n.inputs x\n.outputs o\n.subckt m{1} x=x o=t\n.subckt m{1} x=t o=o\n"
    text = "".join(model.format(n, n + 1) for n in range(30)) + INVERTER.replace(" f", " m30")
    with pytest.raises(LimitError, match="once models are opened"):
        pn.load(file("blif", text))


def test_convert_reports_as_json(pnet):
    found = json.loads(pnet("convert", "half_adder", "h.yaml", "--merge-wires", "--json").stdout)
    assert (found["path"], found["wires"], found["dont_cares"]) == ("h.yaml", 9, False)


@pytest.mark.parametrize(("ending", "notes"), [("", 1), ("10 1\n.end\n", 0)])
def test_a_blif_that_may_be_cut_short_is_noted(file, ending, notes):
    heard = []
    pn.load(file("blif", HEAD + ".names a b y\n01 1\n" + ending), note=heard.append)
    assert len(heard) == notes
