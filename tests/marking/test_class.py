"""Marking a whole class: pairing, scores, feedback and the gradebook."""

import csv
import itertools
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

import perceptron_net as pn

XOR = """inputs: [x1, x2]
outputs: [y]
units:
  h1: {weights: {x1: 1, x2: 1}, bias: -0.5}
  h2: {weights: {x1: -1, x2: -1}, bias: 1.5}
  y: {weights: {h1: 1, h2: 1}, bias: -1.5}
"""
FOUR_SLIPS = """inputs: [x1, x2]
outputs: [y]
units:
  h1:
    weights:
      x1: 1
      x2: 1
      bias: -0.5
  h2: {weight: {x1: -1, x2: -1}, bais: 1.5}
  y: {weights: {h1: 1, h3: 1}, bias: -1.5}
"""
CLASS = {
    "plain.yaml": XOR,
    "other_names.yaml": XOR.replace("x1", "A").replace("x2", "B").replace("y", "out"),
    "ties.yaml": XOR.replace("-0.5", "-1").replace("-1.5", "-2"),
    "=cmd.yaml": XOR.replace("-1.5", "-0.5"),
    "four_slips.yaml": FOUR_SLIPS,
    "three.yaml": XOR.replace("x2]", "x2, x3]"),
}


@pytest.fixture
def marked(pnet):
    for name, text in CLASS.items():
        Path(name).write_text(text)
    return pnet("check", *CLASS, "--against", "xor", "--max-depth", 2, "--report", "marks.csv")


def test_one_run_marks_a_mixed_class(marked):
    assert "other_names.yaml: ok" in marked.stdout
    assert "paired A as x1, B as x2, out as y." in marked.stdout
    assert marked.stdout.endswith(
        "6 files: 2 ok, 2 failed, 2 not marked. On average, 75.0% of rows are right.\n"
    )
    assert "three.yaml: not marked\n" in marked.stdout
    rows = list(csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:6] for row in rows] == [
        ["file", "result", "rows_right", "rows", "units", "depth"],
        ["plain.yaml", "ok", "4", "4", "3", "2"],
        ["other_names.yaml", "ok", "4", "4", "3", "2"],
        ["ties.yaml", "failed", "2", "4", "3", "2"],
        ["'=cmd.yaml", "failed", "2", "4", "3", "2"],
        ["four_slips.yaml", "not marked", "", "", "", ""],
        ["three.yaml", "not marked", "", "", "3", "2"],
    ]


def test_feedback_is_for_the_student(marked):
    assert "--" not in marked.stdout and "--set x3=0" in marked.stderr
    assert marked.stdout.count("write `on_tie: high`") == 1
    assert re.search(
        r"h1 +1·1 \+ 1·0 \+ \(-1\) +0 +0|h1 +1·0 \+ 1·1 \+ \(-1\) +0 +0", marked.stdout
    )
    slips = re.findall(r"four_slips.yaml:(\d+): .*?'(bias|weight|bais|h3)'", marked.stdout)
    assert slips == [("8", "bias"), ("9", "weight"), ("9", "bais"), ("10", "h3")]


def test_a_unit_that_is_left_out_brings_no_further_complaints(pnet):
    Path("c.yaml").write_text(XOR.replace("-0.5", "half").replace("x1: -1, x2: -1", "p: 1, q: 1"))
    problems = pn.check("c.yaml").problems
    assert [re.findall(r"'(\w+)'", text)[:2] for text in problems] == [
        ["h1", "half"], ["h2", "p"], ["h2", "q"],
    ]  # fmt: skip


def test_names_pair_in_any_case_before_positions():
    answer = pn.from_expressions("OUT = B & ~A")
    reference = pn.from_expressions("y = ~a & b")
    verdict = pn.check(answer, against=reference)
    assert (verdict.ok, verdict.paired) == (True, {"B": "b", "A": "a", "OUT": "y"})
    with pytest.raises(pn.PerceptronNetError, match="ports do not match"):
        pn.equivalent(answer, reference)


def test_pairing_by_position_is_shown():
    swapped = pn.from_expressions("carry = x1 & x2", "sum = x1 ^ x2")
    verdict = pn.check(swapped, against="half_adder", by_position=True)
    assert verdict.paired == {"carry": "sum", "sum": "carry"}
    assert verdict.problems[0].startswith("with x1=0 x2=1, expected carry=1 sum=0 but got carry=0")


def test_depth_is_limited():
    assert pn.check("half_adder", max_depth=3).ok
    assert "3 units deep" in pn.check("half_adder", max_depth=2).problems[0]


@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_a_count_by_hand(seed, tmp_path):
    chance = random.Random(seed)
    builder = pn.Builder()
    weights = {builder.input(name): chance.randint(-3, 3) for name in "cab"}
    builder.output(builder.unit("y", weights, bias=0.5))
    rows = [(*row, chance.choice("01-")) for row in itertools.product((0, 1), repeat=3)]
    (tmp_path / "t.csv").write_text("a,b,c,y\n" + "".join("{},{},{},{}\n".format(*r) for r in rows))
    right = [
        (weights["a"] * a + weights["b"] * b + weights["c"] * c >= 0) == (y == "1")
        for a, b, c, y in rows
        if y != "-"
    ]
    verdict = pn.check(builder.build(), against=tmp_path / "t.csv")
    assert (verdict.rows_right, verdict.rows, verdict.ok) == (sum(right), len(right), all(right))


def test_a_wide_circuit_is_scored_on_random_rows_but_passed_only_by_proof():
    every, never = (pn.make("at-least", 40, at_least=k) for k in (40, 39))
    verdict = pn.check(every, against=never)
    assert (verdict.ok, verdict.sampled) == (False, True)
    assert (verdict.rows_right, verdict.rows) == (65_536, 65_537)
    assert verdict.counterexample["x"].bit_count() == 39
    assert pn.check(every, against=every).ok


def test_a_wide_table_is_scored_on_its_own_rows(tmp_path):
    (tmp_path / "t.csv").write_text(f"x,y\n0,0\n{2**41 - 1},1\n7,1\n")
    verdict = pn.check(pn.make("majority", 41), against=tmp_path / "t.csv")
    assert (verdict.rows_right, verdict.rows, verdict.counterexample) == (2, 3, {"x": 7})


@pytest.mark.parametrize(
    ("rows", "right"), [("0.2,0.2,1\n5,5,0\n0.7,0.3,0\n", 3), ("0,0,1\n5,5,0\n2,3,0\n", 2)]
)
def test_real_inputs_are_marked_against_rows(tmp_path, rows, right):
    (tmp_path / "t.csv").write_text("x,y,inside\n" + rows)
    verdict = pn.check("triangle", against=tmp_path / "t.csv")
    assert (verdict.ok, verdict.rows_right, verdict.rows) == (right == 3, right, 3)


def _ripple(inputs, a, b, cin, outputs):
    """A two-bit adder as BLIF. `a`, `b` and `outputs` name bits from the lowest up."""
    lines = [".model m", f".inputs {inputs}", f".outputs {' '.join(outputs)}"]
    for number, name in enumerate(outputs):
        lines.append(f".names {' '.join([*a, *b, cin])} {name}")
        for row in itertools.product((0, 1), repeat=5):
            if (row[0] + 2 * row[1] + row[2] + 2 * row[3] + row[4]) >> number & 1:
                lines.append(f"{''.join(map(str, row))} 1")
    return "\n".join([*lines, ".end\n"])


@pytest.fixture
def adders(pnet):
    """Right answers whose ports are written in several ways, and a table of numbers for them."""
    total = ["sum[0]", "sum[1]", "cout"]
    files = {
        "plain": ("a[0] a[1] b[0] b[1] cin", ["a[0]", "a[1]"], ["b[0]", "b[1]"], "cin", total),
        "loose": ("a1 a0 b_1 b_0 cin", ["a0", "a1"], ["b_0", "b_1"], "cin", total),
        "carry_first": ("c x[0] x[1] y[0] y[1]", ["x[0]", "x[1]"], ["y[0]", "y[1]"], "c", total),
    }
    for name, ports in files.items():
        Path(f"{name}.blif").write_text(_ripple(*ports))
    rows = itertools.product(range(4), range(4), range(2))
    lines = [f"{a},{b},{c},{(a + b + c) % 4},{(a + b + c) // 4}\n" for a, b, c in rows]
    Path("sums.csv").write_text("".join(["a,b,cin,sum,cout\n", *lines]))


@pytest.mark.parametrize("reference", ["plain.blif", "loose.blif", "sums.csv"])
@pytest.mark.parametrize("name", ["plain", "loose", "carry_first"])
def test_buses_pair_however_they_are_written(adders, name, reference):
    verdict = pn.check(f"{name}.blif", against=reference)
    assert verdict.ok == ((name, reference) != ("carry_first", "loose.blif"))
    assert verdict.rows == 32


def test_one_file_that_numbers_its_bits_downward_turns_no_table_round(adders, pnet):
    plain = pn.load("plain.blif")
    inputs, outputs = (
        tuple(replace(p, indices=range(1, -1, -1)) if p.width > 1 else p for p in ports)
        for ports in (plain.inputs, plain.outputs)
    )
    downward = replace(plain, inputs=inputs, outputs=outputs)
    for source in ("sums.csv", "plain.blif"):
        assert all(pn.check(answer, against=source).ok for answer in (downward, plain))


def test_whole_numbers_are_real_though_most_forget_to_say_so(pnet):
    Path("points.csv").write_text("x1,x2,y\n3,3,1\n4,3,1\n1,1,0\n")
    gate = "outputs: [y]\nunits: {y: {weights: {x1: 1, x2: 1}, bias: -3}}\n"
    Path("real.yaml").write_text("inputs: {x1: real, x2: real}\n" + gate)
    Path("bits.yaml").write_text("inputs: [x1, x2]\n" + gate)
    shown = pnet("check", "bits.yaml", "bits.yaml", "real.yaml", "--against", "points.csv").stdout
    assert "real.yaml: ok" in shown and shown.count("Declare it as `real`") == 2


def test_names_that_count_from_zero(pnet):
    Path("zero.yaml").write_text(
        "inputs: [x0, x1]\noutputs: [y]\nunits: {y: {weights: {x0: 1, x1: -1}, bias: -0.5}}\n"
    )
    Path("bare.csv").write_text(rows := "0,0,0\n0,1,0\n1,0,1\n1,1,0\n")
    Path("headed.csv").write_text("x1,x2,y\n" + rows)
    assert pn.check("zero.yaml", against="bare.csv").ok
    verdict = pn.check("zero.yaml", against="headed.csv")
    assert not verdict.ok and verdict.advice == "it is right with by_position=True."


def test_the_markers_slips_are_not_laid_on_the_student():
    assert "names no input" in pn.check("or", against="xor", fixed={"x3": 0}).advice
    verdict = pn.check("xor", against="xor", outputs="z")
    assert verdict.problems == [
        "its inputs and outputs could not be matched with those of the exercise."
    ]


@pytest.mark.parametrize("labels", ["aab", "abc", "122", "012"])
def test_a_trained_circuit_is_marked_against_its_labelled_rows(pnet, labels):
    Path("rows.csv").write_text("x,kind\n" + "".join(map("{},{}\n".format, (0.5, 4, 9), labels)))
    pnet("train", "rows.csv", "-o", "net.yaml")
    assert pn.check("net.yaml", against="rows.csv").rows_right == 3
    Path("rows.csv").write_text("x,kind\n" + "".join(map("{},{}\n".format, (9, 4, 0.5), labels)))
    assert pn.check("net.yaml", against="rows.csv").rows_right == 1


@pytest.mark.parametrize(
    ("circuit", "table", "held"),
    [
        ("triangle", "x,y,inside\n0.2,0.2,0\n5,5,1\n", {"x": 0.2}),
        ("or", "x1,x2,y\n0,1,0\n", {"x1": 1}),
    ],
)
def test_held_inputs_never_pass_a_file_on_no_rows(pnet, circuit, table, held):
    Path("rows.csv").write_text(table)
    with pytest.raises(pn.PerceptronNetError, match="fixed"):
        pn.check(circuit, against="rows.csv", fixed=held)


def test_pairs_are_shown_in_the_tables_own_spelling(pnet):
    Path("upper.yaml").write_text(XOR.replace("x", "X"))
    Path("rows.csv").write_text("x1,x2,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert pn.check("upper.yaml", against="rows.csv").paired == {"X1": "x1", "X2": "x2"}


@pytest.mark.parametrize("ranges", ['{a: "0:1", s: "3:2"}', '{a: "2:1", s: "0:1"}'])
def test_a_circuit_equals_its_logisim_table_however_it_numbers_its_buses(pnet, ranges):
    low, high = ("a[1]", "a[0]") if 'a: "0' in ranges else ("a[1]", "a[2]")
    Path("own.yaml").write_text(
        f'inputs: {{a: 2}}\noutputs: {{s: ["{low}", both]}}\nranges: {ranges}\n'
        f'units: {{both: {{gate: and, inputs: ["{low}", "{high}"]}}}}\n'
    )
    pnet("table", "own.yaml", "--format", "logisim", "-o", "own.txt")
    assert pn.check("own.yaml", against="own.txt").ok


def test_a_link_to_the_reference_or_out_of_its_folder_is_not_marked(pnet):
    Path("class").mkdir()
    for name in ("key.yaml", "peer.yaml", "class/key.yaml", "class/draft.yaml"):
        Path(name).write_text(XOR)
    links = {"out": "../peer.yaml", "copy": "key.yaml", "latest": "draft.yaml"}
    for name, target in links.items():
        Path(f"class/{name}.yaml").symlink_to(target)
    Path("class/hard.yaml").hardlink_to("class/key.yaml")
    marks = {
        name: pn.check(f"class/{name}.yaml", against="class/key.yaml")
        for name in (*links, "hard", "key")
    }
    assert [name for name, mark in marks.items() if mark.ok] == ["latest", "key"]
    assert marks["out"].status == 2 and "is a link" in marks["out"].problems[0]


@pytest.mark.parametrize(
    "name", ["a;=1+1;b.yaml", "a,@x.yaml", "a\t=1.yaml", 'a;"=1";.yaml', " =1"]
)
@pytest.mark.parametrize("report", ["marks.csv", "marks.tsv"])
def test_a_gradebook_has_no_formula_whatever_parts_its_cells(pnet, name, report):
    pnet("check", name, "--against", "xor", "--report", report)
    for delimiter in ",;\t":
        with open(report, newline="") as file:
            cells = [cell.strip() for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert pn.read_table(report, header=True).column("file").categories().values == (name,)


@pytest.mark.parametrize("typed", ["bias: -0,5", "bias:-0.5"])
def test_a_slip_of_typing_hides_no_other(pnet, typed):
    Path("c.yaml").write_text(text := XOR.replace("bias: -0.5", typed))
    assert len(pn.check("c.yaml").problems) == 1
    Path("c.yaml").write_text(text.replace("h2: 1}, bias", "hh: 1}, bais"))
    assert [problem.split(":")[1] for problem in pn.check("c.yaml").problems] == ["4", "6", "6"]


def gate(inputs, weights, bias, top=""):
    return (
        f"{top}inputs: {inputs}\noutputs: [y]\nunits: {{y: {{weights: {weights}, bias: {bias}}}}}\n"
    )


def test_a_mark_is_the_files_own(pnet):
    Path("levels.csv").write_text("a,y\n0,0\n1,0\n2,1\n3,1\n")
    Path("bus.yaml").write_text(gate("{a: 2}", '{"a[1]": 1}', -0.5))
    Path("real.yaml").write_text(gate("{a: real}", "{a: 1}", -1.5))
    shown = pnet("check", "real.yaml", "bus.yaml", "real.yaml", "--against", "levels.csv").stdout
    assert shown.count("4 of 4 rows right") == 3


def test_files_are_marked_on_the_values_that_the_table_has(pnet):
    def status(*unit):
        Path("c.yaml").write_text(gate(*unit))
        return pn.check("c.yaml", against="t.csv").status

    weights, signs, reals = "{p: 2, q: 2}", "signals: bipolar\n", "{p: real, q: real}"
    Path("t.csv").write_text("p,q,y\n-1,-1,-1\n-1,1,1\n1,-1,1\n1,1,1\n")
    assert [status("[p, q]", weights, bias, signs) for bias in (1, -1)] == [0, 1]
    assert [status(reals, weights, bias) for bias in (1, -1)] == [0, 1]
    assert [status("[p, q]", weights, bias) for bias in (1, -1)] == [2, 2]
    assert "`signals: bipolar`" in pn.check("c.yaml", against="t.csv").problems[0]
    Path("t.csv").write_text("p,q,y\n0,0,-1\n0,1,1\n1,0,1\n1,1,1\n")
    assert [status(ports, weights, -1) for ports in ("[p, q]", reals)] == [0, 0]
    Path("t.csv").write_text("p,x0,y\n0,-1,0\n1,-1,1\n")
    assert [status(p, "{p: 2, x0: 1}", 0) for p in ("[p, {x0: real}]", "[p, x0]")] == [0, 2]


@pytest.mark.parametrize(("last", "told"), [("1,1,1,0", True), ("1,1,1,1", False)])
def test_swapped_outputs_are_pointed_out(pnet, last, told):
    Path("t.csv").write_text(f"A,B,C,S\n0,0,0,0\n0,1,0,1\n1,0,0,1\n{last}\n")
    verdict = pn.check("half_adder", against="t.csv")
    assert (verdict.status, "were swapped" in "".join(verdict.problems)) == (1, told)


@pytest.mark.parametrize("rows", ["0.5,1,1\n,2,0\n", "1,1,1\nNaN,0,0\n"])
def test_a_gap_in_the_references_inputs_is_no_zero(pnet, rows):
    Path("t.csv").write_text(f"x1,x2,y\n{rows}")
    with pytest.raises(pn.PerceptronNetError, match="row 2, column 'x1'"):
        pn.check("and", against="t.csv")
