"""Demands on each unit, and the gradebook's students and scores."""

import csv
from itertools import product
from pathlib import Path

import pytest

import perceptron_net as pn
from perceptron_net.marking.gradebook import percentage, students


def unit(weights, bias, **settings):
    builder = pn.Builder(**settings)
    wires = {builder.input(f"x{n}"): weight for n, weight in enumerate(weights, 1)}
    builder.output(builder.unit("y", wires, bias=bias))
    return builder.build()


@pytest.mark.parametrize("signals", ["binary", "bipolar"])
def test_a_nand_is_known_by_what_it_does(signals):
    low = 0 if signals == "binary" else -1
    for a, b, bias in product((-3, -1, 2), (-2, -1, 1), range(-1, 6)):
        fires = [a * x + b * z + bias > 0 for x, z in product((low, 1), repeat=2)]
        verdict = pn.check(unit((a, b), bias, signals=signals, on_tie="low"), basis="nand")
        assert verdict.ok == (fires == [True, True, True, False])


def test_nands_have_two_inputs_unless_more_are_allowed():
    wide = unit((-2, -2, -2), 5)
    assert "has 3 inputs, and may have at most 2" in pn.check(wide, basis="nand").problems[0]
    assert pn.check(wide, basis="nand", max_fanin=3).ok


@pytest.mark.parametrize(
    "limits", [{"basis": "nand"}, {"max_weight": 1}, {"max_weight": 2, "max_fanin": 3}]
)
def test_what_synth_makes_meets_the_same_demands(limits):
    made = pn.synthesize("full_adder", effort=0, **limits)
    assert pn.check(made, against="full_adder", **limits).problems == []


def test_weights_count_as_written():
    sizes = ("2", "5/2")
    assert [pn.check(unit((1, -2.5), 9), max_weight=size).ok for size in sizes] == [False, True]
    builder = pn.Builder()
    builder.output(builder.gate("y", "and", [builder.input("a"), builder.input("b")]))
    assert pn.check(builder.build(), max_weight=1).ok


def test_scores(pnet):
    circuits = {"right": unit((1, 1), -0.5), "near": unit((1, 0), -0.5), "big": unit((9, 9), -1)}
    for name, circuit in circuits.items():
        pn.save(circuit, f"{name}.yaml")
    Path("own.yaml").write_text(Path("right.yaml").read_text() + "expect: [{x1: 0, x2: 0, y: 1}]")
    files = [f"{name}.yaml" for name in (*circuits, "own", "absent")]
    result = pnet("check", *files, "--against", "or", "--max-weight", 2, "--report", "m.csv")
    book = csv.DictReader(Path("m.csv").read_text("utf-8").splitlines())
    scores = {row["student"]: row["score"] for row in book}
    assert scores == {"right": "100", "near": "75", "big": "0", "own": "80", "absent": ""}
    assert "expect row" not in result.stdout
    assert percentage(65_536, 65_537) == 99.99


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["in/Ash Elm_41_assignsubmission_file_/xor.yaml"], [("Ash Elm", "41")]),
        (["Ash_Elm_41_assignsubmission_file_xor.yaml"], [("Ash_Elm", "41")]),
        (["elmash_LATE_1234_567890_xor-1.yaml"], [("elmash", "1234")]),
        (["in/ash_elm.yaml", "in/week_2_1_oak.yaml"], ["ash_elm", "week_2_1_oak"]),
        (["in/ash/xor.yaml", "in/elm/work/final.yaml"], ["ash", "elm"]),
        (["a/ash.yaml", "a/elm.yaml", "b/oak.yaml"], ["ash", "elm", "oak"]),
        (["a/ash/x.yaml", "a/elm/x.yaml", "b/oak/x.yaml"], ["ash", "elm", "oak"]),
    ],
)
def test_students_are_named_by_their_paths(paths, names):
    assert [student if student.id else student.name for student in students(paths)] == names


def written(name, body, top=""):
    Path(name).write_text(f"{top}\ninputs: [a, b]\noutputs: [y]\nunits:\n  y: {{{body}}}\n")
    return name


def test_a_class_has_one_rule_for_ties(pnet):
    reaches, passes = "weights: {a: 1, b: 1}, threshold: 2", "weights: {a: 1, b: 1}, bias: -1"
    own_part = f"parts: {{p: {{inputs: [a, b], outputs: [y], units: {{y: {{{reaches}}}}}}}}}"
    files = [
        written("reaches.yaml", reaches),
        written("part.yaml", "use: p, inputs: [a, b]", own_part),
        written("passes.yaml", passes),
        written("stated.yaml", passes, "on_tie: low"),
        written("clear.yaml", "weights: {a: 1, b: 1}, bias: -1.5", "on_tie: low"),
        written("library.yaml", "use: and, inputs: [a, b]"),
    ]
    for rule, scores in (
        ("high", [100, 100, 50, 0, 100, 100]),
        ("low", [75, 75, 100, 100, 100, 100]),
    ):
        assert [pn.check(f, against="and", on_tie=rule).score for f in files] == scores
    told = pnet("check", *files, "--against", "reaches.yaml", "--on-tie", "high").stdout
    assert "4 ok, 2 failed" in told
    assert "were low: move the biases" in told and "unit 'y' has `on_tie: low`" in told


def test_a_class_has_one_kind_of_signal(pnet):
    Path("or.csv").write_text("a,b,y\n-1,-1,-1\n-1,1,1\n1,-1,1\n1,1,1\n")
    signs = written("signs.yaml", "weights: {a: 2, b: 2}, bias: 1")
    bits = written("bits.yaml", "weights: {a: 2, b: 2}, bias: -1")
    stated = written("stated.yaml", "weights: {a: 2, b: 2}, bias: -1", "signals: binary")
    for against in "or", "or.csv":
        for signals, scores in ("bipolar", [100, 50, 0]), ("binary", [75, 100, 100]):
            marks = [pn.check(f, against=against, signals=signals) for f in (signs, bits, stated)]
            assert [mark.score for mark in marks] == scores
    assert "signals='bipolar'" in pn.check(signs, against="or.csv").advice


def test_a_netlists_author_is_not_told_of_spare_units(pnet):
    Path("a.bench").write_text(
        "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nt = AND(a, b)\nu = AND(a, b)\ny = OR(t, u)"
    )
    assert "duplicates" in pn.check("a.bench").problems[0]
    assert pn.check("a.bench", against="and").problems == []
