"""Proofs over real inputs, against Fourier–Motzkin elimination on every pattern of firing units."""

import itertools
import json
import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest

import perceptron_net as pn
from benchmarks.proofs import polygon
from perceptron_net.threshold.inequalities import Inequality, find_point, simplest_point
from perceptron_net.verification.reals import lines
from tests.oracle import oracle


def feasible(system):
    """Each inequality is (terms, strict), with the constant as its last term."""
    while system and len(system[0][0]) > 1:
        up, down = ([row for row in system if row[0][0] * sign > 0] for sign in (1, -1))
        system = [(terms[1:], strict) for terms, strict in system if not terms[0]] + [
            (tuple(x * -b[0] + y * a[0] for x, y in zip(a[1:], b[1:], strict=True)), s or t)
            for (a, s), (b, t) in itertools.product(up, down)
        ]
        system = list(set(system))
    return all(c > 0 if strict else c >= 0 for (c,), strict in system)


def possible_outputs(circuits):
    """Every tuple of outputs that circuits on the same inputs, the reals last, give together."""
    reals, found = sorted(circuits[0].reals), set()
    for bits in itertools.product((0, 1), repeat=len(circuits[0].input_names) - len(reals)):
        cases = [((), [])]
        for circuit in circuits:
            open_cases = [
                (done, system, [0, 1, *bits, *[0] * len(reals)]) for done, system in cases
            ]
            for unit in circuit.units:
                open_cases = [
                    (done, longer, [*values, high])
                    for done, system, values in open_cases
                    for high in (0, 1)
                    if feasible(longer := [*system, condition(unit, values, reals, high)])
                ]
            cases = [
                ((*done, *(values[s] for s in circuit.output_signals)), system)
                for done, system, values in open_cases
            ]
        found.update(done for done, _ in cases)
    return found


def condition(unit, values, reals, high):
    wires, low = list(zip(unit.sources, unit.weights, strict=True)), -unit.bipolar
    terms = [sum(w for s, w in wires if s == real) for real in reals]
    terms.append(unit.bias + sum(w * (values[s] or low) for s, w in wires if s not in reals))
    return tuple(term if high else -term for term in terms), unit.tie_high != bool(high)


def random_net(rng, reals, bits):
    """Tiny weights, so that lines often coincide, run parallel or meet in one point."""
    builder = pn.Builder("net", signals=rng.choice(["binary", "bipolar"]))
    flags = [builder.input(f"b{n}") for n in range(bits)]
    numbers, hidden = [builder.input(f"r{n}", real=True) for n in range(reals)], []
    for n in range(4):
        sources = numbers + flags + hidden * (rng.random() < 0.1)
        weights = {name: rng.choice([-2, -1, -1, 0, 1, 1, Fraction(1, 3)]) for name in sources}
        tie = rng.choice(["low", "high"])
        hidden.append(builder.unit(f"h{n}", weights, bias=rng.choice([0, 0, 1, -1]), on_tie=tie))
    weights = {name: rng.choice([-1, 1]) for name in hidden + flags}
    builder.output(builder.unit("y", weights, bias=rng.randint(-3, 1)))
    builder.output("h", hidden)
    return builder.build()


@pytest.mark.parametrize("by_lines", [True, False])
def test_verdicts_are_those_of_elimination(by_lines, monkeypatch):
    if not by_lines:
        monkeypatch.setattr(lines.Arrangement, "seconds_to_exhaust", math.inf)
        monkeypatch.setattr(lines, "_RANDOM_LINES", 0)
    rng, verdicts = random.Random(by_lines), set()
    for _ in range(24):
        a = random_net(rng, rng.choice([1, 2, 2, 3]), rng.choice([0, 0, 1, 2]))
        units, n = list(a.units), rng.randrange(4)
        flipped = replace(units[n], tie_high=not units[n].tie_high)
        units[n] = rng.choice([flipped, replace(units[n], bias=units[n].bias + Fraction(1, 1000))])
        b = replace(a, units=tuple(units))
        together = possible_outputs([a, b])
        result = pn.equivalent(a, b, outputs="y")
        assert result.equivalent == all(row[0] == row[5] for row in together)
        verdicts.add(result.equivalent)
        if not result:
            assert pn.simulate(a, result.counterexample)["y"] == result.outputs[0]["y"]
            assert pn.simulate(b, result.counterexample)["y"] != result.outputs[0]["y"]
        patterns = {sum(bit << n for n, bit in enumerate(row[1:5])) for row in together}
        assert {h for h in range(16) if pn.solve(a, {"h": h})} == patterns
    assert verdicts == {True, False}


@pytest.mark.parametrize("spare", [0, 12])
def test_inequalities_get_a_point_or_amounts_that_refute_them(spare):
    rng, kinds = random.Random(spare), set()
    for _ in range(25 if spare else 150):
        rows = [[rng.randint(-1, 1) for _ in range(4)] for _ in range(rng.randint(1, 5))]
        rows += [[-term for term in row] for row in rows if rng.random() < 0.4]
        system = [Inequality(r[:3] + r[:1] * spare, r[3], rng.random() < 0.15) for r in rows]
        kinds.add(type(found := find_point(system, 3 + spare)))
        wanted = feasible([(tuple(r), i.strict) for r, i in zip(rows, system, strict=True)])
        assert isinstance(found, list) == wanted
        if wanted:
            assert all(i.holds(p) for p in (found, simplest_point(system, found)) for i in system)
        else:
            *left, constant = (sum(rows[n][k] * found[n] for n in found) for k in range(4))
            assert min(found.values()) > 0 and not any(left)
            assert constant < 0 or (constant == 0 and any(system[n].strict for n in found))
    assert kinds == {list, dict}


def test_a_polygon_of_a_hundred_sides_is_its_fan_of_triangles_but_for_a_sliver():
    whole = polygon(100)
    proof = pn.equivalent(whole, polygon(100, as_fan=True))
    assert (proof.equivalent, proof.method) == (True, "regions")
    sliver = polygon(100, as_fan=True, nudge=Fraction(1, 1000))
    row = list(pn.equivalent(whole, sliver).counterexample.values())
    assert (oracle(whole, row), oracle(sliver, row)) == ([0], [1])
    assert pn.equivalent(whole, sliver, timeout=0).equivalent is None


TRIANGLE = """inputs: {x: real, y: real}
outputs: [inside]
units:
  a: {weights: {x: -2}, bias: 0, on_tie: high}
  b: {weights: {y: -1}, bias: 0, on_tie: high}
  c: {weights: {x: 1, y: 1}, bias: %s, on_tie: %s}
  inside: {gate: nor, inputs: [a, b, c]}
"""


@pytest.mark.parametrize(
    ("bias", "tie", "point"),
    [(-1, "high", None), (-1, "low", "x=0.1 y=0.9"), (-0.999, "high", "x=0.1 y=0.899")],
)
def test_the_example_is_simple_and_can_be_typed(pnet, tmp_path, bias, tie, point):
    (tmp_path / "t.yaml").write_text(TRIANGLE % (bias, tie))
    result, marked = pnet("equiv", "triangle", "t.yaml"), pn.check("t.yaml", against="triangle")
    assert result.exit_code == marked.status == bool(point)
    assert marked.equivalent == (not point) == (marked.rows_right == marked.rows)
    if point:
        assert f"With {point}:" in result.stdout and f"with {point}," in marked.problems[0]
        assert (
            len({pnet("simulate", c, *point.split()).stdout for c in ("triangle", "t.yaml")}) == 2
        )
        assert marked.rows_right > 0.98 * marked.rows
        assert ("on_tie: high" in "".join(marked.problems)) == (tie == "low")


def test_a_real_input_can_be_held(pnet, tmp_path):
    (tmp_path / "t.yaml").write_text(TRIANGLE % (-0.999, "high"))
    for x, status in (("0.5", 1), ("1/3", 1), ("1.5", 0), ("-0.5", 0)):
        assert pnet("equiv", "triangle", "t.yaml", "--set", f"x={x}").exit_code == status
        assert (
            pnet("check", "t.yaml", "--against", "triangle", "--set", f"x={x}").exit_code == status
        )
    assert pnet("solve", "triangle", "inside=1", "x=0.95").stdout == "x=0.95 y=0.01\n"
    assert pnet("solve", "triangle", "inside=1", "x=1").exit_code == 1


def test_a_file_that_never_fires_gets_half_marks(pnet, tmp_path):
    (tmp_path / "t.yaml").write_text(TRIANGLE % (1, "high"))
    verdict = pn.check("t.yaml", against="triangle")
    assert (verdict.rows_right, verdict.rows) == (500, 1000)


def test_rows_never_show_that_a_file_is_equal(pnet, tmp_path):
    (tmp_path / "t.yaml").write_text(TRIANGLE % (-0.999, "high"))
    (tmp_path / "points.csv").write_text("x,y,inside\n0.2,0.2,1\n5,5,0\n")
    (tmp_path / "some.csv").write_text("x1,x2,y\n0,0,0\n0,1,1\n")
    (tmp_path / "all.csv").write_text("x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,0\n")
    for pair in (("t.yaml", "points.csv"), ("xor", "some.csv"), ("t.yaml", "all.csv")):
        words = ("check", pair[0], "--against", pair[1])
        assert "equal" not in pnet(*words).stdout
        (found,) = json.loads(pnet(*words, "--json").stdout)["files"]
        assert (found["ok"], found["equivalent"]) == (True, None)


def test_a_real_input_is_not_paired_with_a_bit(pnet):
    result = pnet("equiv", "xor", "triangle", "--by-position")
    assert result.exit_code == 2 and "'x' of 'triangle' is real" in result.stderr


def test_a_table_of_points_is_no_proof(pnet, tmp_path):
    (tmp_path / "points.csv").write_text("x,y,inside\n0.2,0.2,1\n3,1,0\n")
    refused = pnet("equiv", "triangle", "points.csv")
    assert refused.exit_code == 2 and "`pnet check --against`" in refused.stderr
