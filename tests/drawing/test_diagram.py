import itertools
import os
import random
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net import limits
from perceptron_net.drawing.diagrams import renderer
from perceptron_net.errors import LimitError
from tests.drawing.figures import all_texts, groups, pixels, place, points, texts
from tests.oracle import random_circuit


def chain(length):
    builder = pn.Builder("chain")
    last = builder.input("x")
    for number in range(length):
        last = builder.unit(f"u{number}", {last: -2}, bias=1)
    builder.output(last)
    return builder.build()


def run_pnet(*words, **environment):
    command = [sys.executable, "-m", "perceptron_net", *map(str, words)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=120)


def test_the_half_adder_is_the_classic_figure():
    picture = pn.diagram(pn.load("half_adder"))
    nodes, wires = groups(picture, "node"), groups(picture, "edge")
    assert [texts(nodes[f"s{n}"]) for n in range(2, 9)] == [
        ["x1"], ["x2"], ["n1", "3"], ["n2", "3"], ["n3", "3"], ["3"], ["3"],
    ]  # fmt: skip
    assert sorted(map(texts, wires.values())) == [[], []] + [["−2"]] * 10
    assert len({wire.find("{*}path").get("d") for wire in wires.values()}) == 12
    n1, n2, n3, total, carry = (
        [float(nodes[f"s{n}"].find("{*}ellipse").get(key)) for key in ("cx", "cy")]
        for n in range(4, 9)
    )
    assert n1[0] < n2[0] == n3[0] == carry[0] < total[0]
    assert n2[1] < n1[1] == pytest.approx(total[1], abs=0.2) and total[1] < n3[1] < carry[1]


@pytest.mark.parametrize("name", ["half_adder", "half_adder_merged", "xor", "decision"])
def test_no_labels_overlap(name):
    circuit = pn.load(name)
    root = ElementTree.fromstring(pn.diagram(circuit, at=dict.fromkeys(circuit.input_names, 1)).svg)
    boxes = [
        (float(t.get("x")), float(t.get("y")), 6.5 * len(t.text))
        for t in root.iterfind(".//{*}text")
    ]
    for (x, y, width), (u, v, other) in itertools.combinations(boxes, 2):
        assert abs(y - v) >= 11 or x + width <= u or u + other <= x


@pytest.mark.parametrize("seed", range(4))
def test_every_unit_and_wire_is_drawn_with_ports_in_order(seed):
    circuit = random_circuit(random.Random(seed), 4, 3 + 2 * seed, reals=seed % 2)
    picture = pn.diagram(circuit, parts="open" if seed % 2 else "flat")
    nodes = groups(picture, "node")
    assert sum(n.find("{*}ellipse") is not None for n in nodes.values()) == len(circuit.units)
    assert len(groups(picture, "edge")) == circuit.wires + len(circuit.output_names)
    for names in (circuit.input_names, circuit.output_names):
        heights = [place(next(n for n in nodes.values() if texts(n) == [k]))[1] for k in names]
        assert heights == sorted(set(heights))


def test_negative_weights_differ_in_shape():
    wires = re.findall(r"-> .*?>(−?2)<.*?\[?(arrowhead.*|id=.*)", pn.diagram(pn.load("xor")).dot)
    assert len(wires) == 6
    for weight, attributes in wires:
        assert ("dashed" in attributes) == ("empty" in attributes) == (weight == "−2")


def test_shorthand_marks_only_the_exceptions():
    shown = all_texts(pn.diagram(pn.load("half_adder_merged"), shorthand=True))
    assert "unmarked weights are −2" in shown and "−4" in shown and "−2" not in shown


def test_thresholds_input_nodes_and_font():
    assert ">−5<" in pn.diagram(pn.load("marathon")).dot
    at = {"free": 1, "weather": 1, "friend": 0}
    picture = pn.diagram(
        pn.load("marathon"), thresholds=True, input_nodes=True, font="Times", at=at
    )
    assert texts(groups(picture, "node")["s5"]) == ["5", "Σ = 8"]
    assert picture.svg.count("<ellipse") == 4 and 'font-family="Times' in picture.svg


def test_at_lights_the_high_wires_and_shows_sums():
    picture = pn.diagram(pn.load("half_adder"), at={"x1": 1, "x2": 0})
    sums = [text for text in all_texts(picture) if text.startswith("Σ")]
    assert sorted(sums) == ["Σ = 1"] * 3 + ["Σ = −1"] * 2
    wires = groups(picture, "edge")
    thick = [wires[f"w{n}"].find("{*}path").get("stroke-width") == "2" for n in range(12)]
    # Into n1, n2, n3, sum and carry, then the two outputs.
    assert thick == [1, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 0]


def test_only_unusual_tie_rules_are_stated():
    assert pn.diagram(pn.load("full_adder_threshold")).dot.count("ties high") == 1
    assert "ties" not in pn.diagram(pn.load("half_adder")).dot
    builder = pn.Builder(signals="bipolar")
    builder.output(builder.unit("y", {builder.input("x"): 1}, bias=1, on_tie="low"))
    source = pn.diagram(builder.build(), at={"x": -1}).dot
    assert "ties low" in source and "x = −1" in source and "signals are −1 and +1" in source


def test_the_commonest_tie_rule_is_said_once_and_the_others_are_marked():
    builder = pn.Builder()
    x = builder.input("x")
    for name, rule in zip("abc", ("high", "low", "high"), strict=True):
        builder.output(builder.unit(name, {x: 1}, bias=-1, on_tie=rule))
    said = sorted(text for text in all_texts(pn.diagram(builder.build())) if "ties" in text)
    assert said == ["ties high unless marked: a sum of 0 fires", "ties low"]


@pytest.mark.parametrize(
    ("source", "width", "height"),
    [
        (("comparator", 8), 440, 500),
        (("adder", 4), 1050, 600),
        ("half_adder", 600, 320),
        ("decision", 690, 370),
        ("counter", 740, 570),
    ],
)
def test_a_figure_is_compact_and_its_weights_stand_clear(pnet, source, width, height):
    if isinstance(source, tuple):
        pnet("make", source[0], str(source[1]), "-o", "made.yaml")
    picture = pn.diagram("made.yaml" if isinstance(source, tuple) else source)
    assert np.less(pixels(picture), [width, height]).all()
    tags = []
    for wire in filter(texts, groups(picture, "edge").values()):
        # A white patch hides the wire, and an outline parts it from any minus sign.
        _, patch, outline = wire.findall("{*}path")
        assert (patch.get("fill"), outline.get("fill")) == ("white", "none")
        low, high = points(outline).min(axis=0), points(outline).max(axis=0)
        assert place(wire)[0] > low[0] + 2.5
        tags.append((low, high))
    assert len(tags) == picture.figure.circuit.wires
    for (low, high), (start, stop) in itertools.combinations(tags, 2):
        assert (np.minimum(high, stop) - np.maximum(low, start)).min() < 0


def test_subscripts_never_make_two_names_alike():
    builder = pn.Builder()
    for name in ("x1", "w_12", "h1_2", "k2", "k_2", "2nd", "a1b"):
        builder.input(name)
    builder.output("y", builder.input("v", 2))
    shown = set(all_texts(pn.diagram(builder.build(), subscripts=True)))
    assert shown == {"x₁", "w₁₂", "h₁,₂", "k2", "k_2", "2nd", "a1b", "v₀", "v₁", "y₀", "y₁"}


def test_parts_as_boxes_or_clusters():
    adder = pn.load("adder4")
    boxes = pn.diagram(adder)
    assert "<ellipse" not in boxes.svg and all_texts(boxes).count("full_adder") == 4
    assert len(groups(boxes, "edge")) == 4 * 3 + 5
    opened = pn.diagram(adder, parts="open")
    assert opened.svg.count("<ellipse") == 44 and len(groups(opened, "cluster")) == 12
    assert "cluster" not in pn.diagram(adder, parts="flat").dot


@pytest.mark.parametrize("parts", [None, "boxes", "open"])
def test_names_stay_text(awkward, awkward_names, parts):
    circuit, count = awkward, len(awkward_names)
    if parts:
        builder = pn.Builder()
        builder.part("\\G <p>", awkward, [builder.input(name) for name in awkward_names])
        builder.output("y", "\\G <p>.node out")
        circuit = builder.build()
    picture = pn.diagram(circuit, parts=parts)
    nodes = {None: 3 * count, "boxes": count + 2, "open": 2 * count + 1}[parts]
    assert len(groups(picture, "node")) == nodes
    ending = " out" if parts == "boxes" else " unit"
    assert {*awkward_names, *(name + ending for name in awkward_names)} <= set(all_texts(picture))


def test_a_cone_stops_at_its_depth():
    nodes = groups(pn.diagram(pn.load("half_adder"), cone="sum", depth=2), "node")
    assert sorted(texts(node)[0] for node in nodes.values()) == [
        "n2", "n3", "sum", "sum", "x1", "x2", "… n1",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "units"), [("sum[0]", 8), ("fa[0].cout", 8), ("fa[0]", 11), ("sum[0..1]", 19)]
)
def test_a_cone_takes_bits_slices_and_parts(name, units):
    assert pn.diagram(pn.load("adder4"), cone=name).dot.count("shape=ellipse") == units


def test_a_deep_chain_is_refused_or_drawn_as_a_cone():
    circuit = chain(limits.DIAGRAM_NODES + 1)
    for options in ({}, {"summary": True}):
        with pytest.raises(LimitError, match=r"cone='SIGNAL' depth=2.*summary=True"):
            pn.diagram(circuit, **options)
    assert pn.diagram(circuit, depth=3).svg.count("<ellipse") == 3


def test_a_slow_layout_is_refused_before_graphviz_starts(monkeypatch):
    monkeypatch.delattr(renderer, "subprocess")
    picture = pn.diagram(chain(2000))
    assert picture.dot.count("shape=ellipse") == 2000
    with pytest.raises(LimitError, match=r"too many nodes to lay out.*cone="):
        picture.render("svg")


def test_dense_layers_are_summarised():
    rng = np.random.default_rng(0)
    weights = [rng.choice([-1, 1], shape) for shape in ((50, 100), (10, 50))]
    network = pn.from_layers(weights, [np.arange(50), np.zeros(10)])
    picture = pn.diagram(network, summary=True)
    assert len(groups(picture, "node")) == 4
    assert {"50 units", "5,000", "−1 or 1", "bias 0 to 49"} <= set(all_texts(picture))


def test_a_circuit_without_units_draws():
    builder = pn.Builder()
    builder.output("y", builder.input("x"))
    assert sorted(all_texts(pn.diagram(builder.build()))) == ["x", "y"]


def test_a_circuit_without_inputs_draws():
    builder = pn.Builder()
    builder.output(builder.unit("y", bias="1/3"))
    assert sorted(all_texts(pn.diagram(builder.build()))) == ["1/3", "y"]


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.svg", b"<svg"), ("a.PNG", b"\x89PNG"), ("é b.pdf", b"%PDF"), ("a.gv", b"digraph")],
)
def test_the_suffix_chooses_the_format(pnet, tmp_path, name, start):
    result = pnet("render", "xor", "-o", name, "--at", "x1=1", "x2=0")
    assert (result.exit_code, result.output) == (0, "")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--at", "x1=1"], "no value for input 'x2'"),
        (["--cone", "cary"], "Did you mean 'carry'?"),
        (["--font", '"><b>'], "not a font's name"),
        (["x1=1"], "unexpected extra argument (x1=1)"),
        (["-o", "old.jpeg"], ".svg, .png, .pdf, .tex, .dot, .html"),
        (["--summary", "--format", "html"], "--cone"),
    ],
)
def test_bad_options_leave_the_old_file(pnet, tmp_path, words, message):
    (tmp_path / "old.svg").write_text("old")
    result = pnet("render", "half_adder", "-o", "old.svg", *words)
    assert result.exit_code == 2 and message in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_without_dot_the_bytes_are_the_same_and_nothing_strays():
    picture = pn.diagram(pn.load("full_adder"))
    for format in ("svg", "dot"):
        done = run_pnet("render", "full_adder", "--format", format, PATH="", PYTHONHASHSEED="7")
        assert (done.stdout, done.stderr) == (picture.render(format), b"")


@pytest.fixture
def no_pygraphviz(tmp_path):
    (tmp_path / "pygraphviz.py").write_text("raise ImportError('libX11.so.6 is missing')")
    return str(tmp_path)


def test_with_no_renderer_dot_still_works(no_pygraphviz):
    bare = {"PATH": "", "PYTHONPATH": no_pygraphviz}
    assert run_pnet("render", "xor", **bare).stdout.startswith(b"digraph")
    done = run_pnet("render", "xor", "--format", "svg", **bare)
    assert done.returncode == 2 and b"apt install graphviz" in done.stderr


def test_the_system_dot_stands_in(program, no_pygraphviz, monkeypatch, awkward, awkward_names):
    dot = program("dot")
    monkeypatch.setenv("PYTHONPATH", no_pygraphviz)
    assert set(awkward_names) - {"&amp;"} <= set(all_texts(pn.diagram(awkward)))
    source = pn.diagram(pn.load("full_adder")).render("dot")
    done = subprocess.run([dot, "-Tplain"], input=source, capture_output=True, check=True)
    assert done.stdout.count(b"\nnode ") == 3 + 11 + 2 and not done.stderr


def test_the_outputs_of_opened_parts_do_not_cross():
    circuit = pn.load("full_adder")
    nodes = groups(pn.diagram(circuit), "node")
    total, carry = (place(nodes[f"s{signal}"])[1] for signal in circuit.output_signals)
    assert total < carry


def test_buses_and_repeats_are_drawn_once():
    picture = pn.diagram(pn.load("alu"))
    assert len(groups(picture, "edge")) == 21
    assert {"a[0..3]", "both[0..3]", "low[0..3]", "[0]", "[1]"} <= set(all_texts(picture))
    assert "low[2]" in pn.diagram(pn.load("alu"), parts="boxes").dot
    assert "low[2]" in pn.diagram(pn.load("alu"), at={"op": 0, "a": 1, "b": 2}).dot


def test_a_wire_that_is_not_a_whole_bus_says_which_bits_it_holds():
    builder = pn.Builder()
    builder.input("v", 6)
    builder.part("p", pn.load("adder4"), ["v[2..5]", ["v[1]", "v[0]", "v[4]", "v[4]"], "v[0]"])
    builder.output("y", "p.sum")
    wires = pn.diagram(builder.build(), parts="buses").figure.sketch.wires
    assert [(wire.head.port, *wire.notes) for wire in wires] == [
        ("i0", "[2..5]"), ("i1", "[1]", "to [0]"), ("i1", "[0]", "to [1]"),
        ("i1", "[4]", "to [2..3]"), ("i2", "[0]"), (None,),
    ]  # fmt: skip


def test_every_wire_runs_forward_through_opened_parts():
    picture = pn.diagram(pn.load("adder4"), parts="open")
    across = {id: place(node)[0] for id, node in groups(picture, "node").items()}
    for wire in picture.figure.sketch.wires:
        assert across[wire.tail.node] + 40 < across[wire.head.node]


def downward(picture, kind):
    nodes = groups(picture, "node")
    chosen = [node for node in picture.figure.sketch.nodes if node.kind == kind]
    return [node.name for node in sorted(chosen, key=lambda node: place(nodes[node.id])[1])]


def test_the_bits_of_buses_stand_by_what_they_feed():
    assert downward(pn.diagram("adder4"), "input") == [
        "a[0]", "b[0]", "cin", "a[1]", "b[1]", "a[2]", "b[2]", "a[3]", "b[3]",
    ]  # fmt: skip


def test_the_units_of_a_layer_follow_their_outputs():
    builder = pn.Builder()
    a, b = builder.input("a"), builder.input("b")
    late, early = (builder.gate(name, name, [a, b]) for name in ("or", "and"))
    builder.output("first", early)
    builder.output("second", late)
    assert downward(pn.diagram(builder.build()), "unit") == ["and", "or"]


def test_wires_between_layers_stay_straight_beside_wide_names():
    builder = pn.Builder()
    inputs = [builder.input(name) for name in "ab"]
    hidden = [builder.unit(f"hidden_{n}", dict.fromkeys(inputs, n + 1)) for n in range(3)]
    builder.output(builder.unit("y", dict.fromkeys(hidden, 1)))
    for wire in groups(pn.diagram(builder.build()), "edge").values():
        controls = points(wire.find("{*}path"))
        assert np.linalg.svd(controls - controls.mean(axis=0), compute_uv=False)[1] < 1


def test_wires_keep_off_their_units_names():
    picture = pn.diagram("alu")
    nodes, wires = groups(picture, "node"), groups(picture, "edge")
    for number, wire in enumerate(picture.figure.sketch.wires):
        if wire.weight is not None:
            left, base = place(nodes[wire.head.node])
            spline = re.findall(r"-?[\d.]+", wires[f"w{number}"].find("{*}path").get("d"))
            x, y = map(float, spline[-2:])
            assert x < left - 2 or y > base + 4


@pytest.mark.parametrize("summary", [False, True])
def test_a_unit_that_cannot_tie_has_no_tie_rule(summary):
    for bias, real, stated in ((-1, False, False), (-2, False, True), (-1, True, True)):
        builder = pn.Builder(on_tie="high")
        builder.output(builder.unit("y", {builder.input("x", real=real): 2}, bias=bias))
        assert ("ties high" in pn.diagram(builder.build(), summary=summary).dot) == stated


def test_buses_keep_their_declared_ranges(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "version: 2\ninputs: {a: 4, v: 6}\noutputs: {y: p.sum}\nranges: {a: '1:4', v: '15:10'}\n"
        "units: {p: {use: adder4, inputs: [a, 'v[12..15]', 'a[1]']}}\n"
    )
    sketch = pn.diagram(tmp_path / "c.yaml", parts="buses").figure.sketch
    assert [node.name for node in sketch.nodes] == ["a[4..1]", "v[10..15]", "p", "y[0..3]"]
    assert [wire.notes for wire in sketch.wires] == [(), ("[12..15]",), ("[1]",), ()]


def test_a_huge_picture_comes_with_advice():
    notes = []
    pn.diagram(chain(3)).render("svg", note=notes.append)
    pn.diagram(chain(30)).render("dot", note=notes.append)
    assert notes == []
    pn.diagram(chain(30)).render("svg", note=notes.append)
    assert re.fullmatch(r"this diagram needs \d+ × \d+ cm.*cone=.*summary=.*", *notes)


def test_characters_that_no_font_has_are_named():
    builder = pn.Builder()
    builder.output("θ", builder.input("a\U00013000\U00016f00\U0001e900"))
    picture, notes = pn.diagram(builder.build()), []
    picture.render("svg", note=notes.append)
    assert notes == []
    picture.render("pdf", note=notes.append)
    assert len(notes) == 1 and "no installed font" in notes[0] and "θ" not in notes[0]
