"""Marking a whole class: pairing, scores, feedback and the gradebook."""

import csv
import itertools
import random
import re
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
        "6 files: 2 ok, 2 failed, 2 not marked. On average, 50.0% of rows are right.\n"
    )
    rows = list(csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:6] for row in rows] == [
        ["file", "result", "rows_right", "rows", "units", "depth"],
        ["plain.yaml", "ok", "4", "4", "3", "2"],
        ["other_names.yaml", "ok", "4", "4", "3", "2"],
        ["ties.yaml", "failed", "2", "4", "3", "2"],
        ["'=cmd.yaml", "failed", "2", "4", "3", "2"],
        ["four_slips.yaml", "not marked", "0", "4", "", ""],
        ["three.yaml", "not marked", "0", "4", "3", "2"],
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
    assert (verdict.ok, verdict.sampled, verdict.rows_right) == (False, True, verdict.rows)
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
