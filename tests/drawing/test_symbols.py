import itertools
import random
from xml.etree import ElementTree

import numpy as np
import pytest

import perceptron_net as pn
from tests.drawing.figures import all_texts, groups, points


def symbols(circuit, **options):
    nodes = pn.diagram(circuit, symbols=True, **options).figure.sketch.nodes
    return {node.name: node.symbol for node in nodes if node.kind in ("unit", "gate", "box")}


def gate_by_table(circuit, low):
    """The gate that a table shows, over the inputs that matter, and how many those are."""
    rows = list(itertools.product((0, 1), repeat=len(circuit.input_names)))
    high = {
        row: pn.simulate(circuit, {f"x{n}": bit or low for n, bit in enumerate(row)})["y"] == 1
        for row in rows
    }
    used = [
        n
        for n in range(len(rows[0]))
        if any(high[r] != high[(*r[:n], 0, *r[n + 1 :])] for r in rows)
    ]
    for test, names in ((all, ("and", "nand")), (any, ("or", "nor"))):
        differs = {high[row] != test(row[n] for n in used) for row in rows}
        if used and len(differs) == 1:
            return (names if used[1:] else ("buffer", "not"))[differs.pop()], len(used)
    return None, len(rows[0])


def test_a_unit_is_a_symbol_exactly_when_it_computes_that_gate():
    rng, seen = random.Random(0), set()
    for _ in range(400):
        low, sign = rng.choice([0, -1]), rng.choice([1, -1])
        builder = pn.Builder(signals="bipolar" if low else "binary")
        inputs = [builder.input(f"x{n}") for n in range(rng.randint(1, 4))]
        weights = {name: sign * rng.randint(-1, 6) / 2 for name in inputs}
        bias, tie = rng.randint(-12, 12) / 2, rng.choice(["low", "high"])
        builder.output(builder.unit("y", weights, bias=bias, on_tie=tie))
        circuit = builder.build()
        sketch = pn.diagram(circuit, symbols=True).figure.sketch
        found = sketch.nodes[-2].symbol
        assert (found, len(sketch.wires) - 1) == gate_by_table(circuit, low)
        seen.add(found)
    assert seen == {None, "and", "or", "nand", "nor", "not", "buffer"}


def test_tied_inputs_stay_apart_and_real_inputs_are_not_bits():
    assert set(symbols("half_adder").values()) == {"nand"}
    assert symbols("half_adder_merged")["carry"] == "not"
    assert symbols("triangle") == {"right_of": None, "above": None, "under": None, "inside": "and"}


@pytest.mark.parametrize("count", [2, 3, 40])
@pytest.mark.parametrize("gate", ["xor", "xnor", "nor"])
def test_a_gate_of_any_width_is_one_symbol(gate, count):
    builder = pn.Builder()
    builder.output(builder.gate("y", gate, [builder.input(f"x{n}") for n in range(count)]))
    assert symbols(builder.build()) == {"y": gate}


def test_a_part_is_known_by_what_it_computes():
    inner = pn.Builder("inner")
    ports = [inner.input("a"), inner.input("b")]
    for name in ("xor_nand", "xor", "nand", "half_adder"):
        inner.part(f"p_{name}", pn.load(name), ports)
    inner.output(inner.gate("y", "or", ["p_xor_nand.y", "p_xor.y", "p_nand.y", "p_half_adder.sum"]))
    outer = pn.Builder()
    outer.part("all", inner.build(), [outer.input("a"), outer.input("b")])
    outer.output("y", "all.y")
    wanted = {"p_xor_nand": "xor", "p_xor": "xor", "p_nand": "nand"}
    assert symbols(inner.build(), parts="boxes") == wanted | {"p_half_adder": None, "y": "or"}
    assert symbols(outer.build()).items() > wanted.items()
    assert len(groups(pn.diagram(outer.build(), symbols=True), "cluster")) == 2
    assert "xor" not in symbols(outer.build(), parts="flat").values()


def test_wires_meet_the_inputs_of_symbols_and_carry_no_weights():
    picture = pn.diagram("half_adder", symbols=True, at={"x1": 1, "x2": 1})
    assert not any("−" in text for text in all_texts(picture))
    painted = ElementTree.fromstring(picture.svg).findall("{*}g/{*}path")
    assert [path.get("fill") for path in painted].count("#ffe0b3") == 3 and len(painted) == 5
    outlines = [points(path) for path in painted]
    ends = [points(groups(picture, "edge")[f"w{n}"].find("{*}path"))[-1] for n in range(10)]
    for outline, pins in zip(outlines, np.reshape(ends, (5, 2, 2)), strict=True):
        (left, top), (_, bottom) = outline.min(axis=0), outline.max(axis=0)
        assert pins[:, 0] == pytest.approx(left, abs=0.2)
        assert top + 5 < min(pins[:, 1]) < max(pins[:, 1]) - 5 < bottom - 10


@pytest.mark.parametrize("name", ["xor", "full_adder", "alu", "counter", "latch"])
def test_different_signals_never_share_a_line(name):
    picture = pn.diagram(name, symbols=True)
    drawn, runs = groups(picture, "edge"), []
    for number, wire in enumerate(picture.figure.sketch.wires):
        corners = points(drawn[f"w{number}"].find("{*}path"))[::3]
        runs += [(wire.tail, np.sort(run, axis=0)) for run in itertools.pairwise(corners)]
    square = [(tail, run) for tail, run in runs if np.ptp(run, axis=0).min() < 0.2]
    assert len(square) > len(drawn)
    for (tail, (low, high)), (other, (start, stop)) in itertools.combinations(square, 2):
        shared = np.minimum(high, stop) - np.maximum(low, start)
        assert tail == other or shared.min() < -3 or shared.max() < 0.2


@pytest.mark.parametrize("words", [["--summary"], ["--format", "html"]])
def test_symbols_are_refused_where_they_cannot_be_drawn(pnet, words):
    result = pnet("render", "xor", "--symbols", *words)
    assert result.exit_code == 2 and "--symbols" in result.stderr
