import json
import random
from fractions import Fraction
from pathlib import Path

import pytest

from perceptron_net import load, simulate, simulate_rows

SUM = "inputs: {p: real, q: real}\noutputs: [y]\nunits: {y: {weights: {p: 1, q: 1}, bias: -0.3}}"
SIGNED = "signals: bipolar\ninputs: [a, b]\noutputs: [y]\nunits: {y: {gate: and, inputs: [a, b]}}"
WIDE = "inputs: {a: 70}\noutputs: {y: ['a[0]', 'a[69]']}\nunits: {}"


@pytest.fixture
def run(pnet):
    def simulate(circuit, rows, *words):
        if "\n" in circuit:
            Path("c.yaml").write_text(circuit)
            circuit = "c.yaml"
        return pnet("simulate", circuit, "--data", "-", *words, input=rows)

    return simulate


def outputs(result, name="y"):
    assert result.exit_code == 0, result.output
    return [row[name] for row in json.loads(result.stdout)["rows"]]


def test_buses_as_numbers_or_bits_in_any_order_among_other_columns(tmp_path):
    rng = random.Random(6)
    rows = [(rng.randrange(16), rng.randrange(16), rng.randrange(2)) for _ in range(3000)]
    lines = [f"{cin},note,{','.join(f'{b:04b}')},{a}" for a, b, cin in rows]
    (path := tmp_path / "rows.csv").write_text("\n".join(["cin,z,b[3],b[2],b[1],b[0],a", *lines]))
    table = simulate_rows(load("adder4"), path)
    assert [(r["a"], r["b"], r["cin"], r["sum"] + 16 * r["cout"]) for r in table] == [
        (*row, sum(row)) for row in rows
    ]


def test_buses_in_hex_in_binary_and_wider_than_a_word(run):
    assert outputs(run("adder4", "a,b\n0x3,0010\n0b1,1001\n", "cin=1", "--json"), "sum") == [6, 11]
    assert outputs(run(WIDE, f"a\n{2**69 + 1}\n2\n1e20\n", "--json")) == [3, 0, 0]


def test_a_bus_cell_means_what_the_same_argument_does(run):
    texts = ["0011", "11", "1100", "0x3", "0", "10", "0b11"]
    rows = "\n".join(["a", *texts])
    given = [simulate("adder4", {"a": text, "b": 0, "cin": 0})["sum"] for text in texts]
    assert outputs(run("adder4", rows, "b=0", "cin=0", "--json"), "sum") == given
    assert given == [3, 11, 12, 3, 0, 10, 3]
    assert outputs(run(WIDE, f"a\n1{'0' * 69}\n5\n", "--json")) == [2, 1]


@pytest.mark.parametrize("copies", [1, 500])
def test_real_inputs_are_exact(run, copies):
    assert outputs(run(SUM, "p,q\n" + "0.1,0.2\n0.1,0.21\n" * copies, "--json")) == [0, 1] * copies
    rows = "p,q\n" + "0.1,0.20000000000000000001\n-1/3,19/30\n" * copies
    assert outputs(run(SUM, rows, "--json")) == [1, 0] * copies
    assert outputs(run(SUM, "p\n" + "0.1\n0.2\n" * copies, "q=0.2", "--json")) == [0, 1] * copies


def test_reals_come_back_as_exact_numbers(run):
    assert run(SUM, "q;p\n0,1;2\n", "--format", "csv").stdout == "p,q,y\n2,0.1,1\n"
    Path("rows.csv").write_text("p,q\n0.1,2\n")
    table = simulate_rows(load("c.yaml"), "rows.csv")
    assert list(table) == [{"p": Fraction(1, 10), "q": 2, "y": 1}]
    assert table.to_array().tolist() == [[Fraction(1, 10), 2, 1]]


def test_bipolar_circuits(run):
    assert outputs(run(SIGNED, "a,b\n-1,true\n+1,true\n1,false\n", "--json")) == [-1, 1, -1]


def test_dont_cares_stand_for_both_values(run):
    assert outputs(run("half_adder", "x1,x2\n1,x\n0,0\n", "--json"), "sum") == [1, 0, 0]


def test_names_may_differ_in_letter_case(run):
    assert outputs(run("adder4", "B,A,Cin\n3,4,1\n", "--json"), "a") == [4]


def test_without_a_header_columns_go_by_position(run):
    assert outputs(run("adder4", "3 4 1\n", "--json"), "sum") == [8]
    assert outputs(run("half_adder", "1,1,9\n0,1,9\n", "--json"), "carry") == [1, 0]


@pytest.mark.parametrize(
    ("circuit", "rows", "message"),
    [
        ("adder4", "a,b,c_in\n1,2,0\n", "no column for input 'cin'. Did you mean 'c_in'?"),
        ("adder4", "a,b,Cin,CIN\n1,2,0,1\n", "no column for input 'cin'"),
        ("adder4", "a,b,cin\n5,2,0\n-,2,0\n", "row 2, column 'a': the cell holds no number"),
        ("adder4", "a,b[0],b[1],b[3],cin\n1,0,0,0,0\n", "no column for input 'b[2]'"),
        ("adder4", "1,2\n", "Add a header, or give exactly 3 columns"),
        ("adder4", "a,b,cin\n1,2,0\n16,2,0\n", ":3: row 2, column 'a': '16' is not a whole number"),
        ("adder4", "a,b,cin\n1,2,0\n011,2,0\n", "row 2, column 'a': '011' has a leading zero"),
        ("adder4", "a,b,cin\n1001,2,0\n11,2,0\n", "'11' stands among cells of 4 binary digits"),
        ("adder4", "a,b,cin\n1.5,2,0\n", "'1.5' is not a whole number from 0 to 15"),
        ("half_adder", "x1,x2\n1,2\n", "row 1, column 'x2': '2' is not a bit"),
        ("half_adder", "x1,x2\n1,1\n1,-1\n", "row 2, column 'x2': the circuit takes 0 or 1"),
        (SIGNED, "a,b\n1,0\n", "row 1, column 'b': the circuit takes -1 or 1"),
        (SUM, "p,q\n1,1\n1,nan\n", "row 2, column 'q': 'nan' is not a number"),
    ],
)
def test_bad_rows_write_nothing(run, circuit, rows, message):
    result = run(circuit, rows)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_options_that_do_not_go_together(pnet, run):
    assert "does not go with --data" in run("not", "x\n1\n", "--trace").stderr
    assert "needs --data" in pnet("simulate", "half_adder", "x1=1", "x2=1", "--no-header").stderr
