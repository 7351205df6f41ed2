import random
from collections import Counter

import yaml

import perceptron_net as pn
from tests.circuit.test_clocked import random_file
from tests.drawing.figures import all_texts, groups, points, texts


def named_wires(picture):
    sketch = picture.figure.sketch
    names = {node.id: node.name for node in sketch.nodes if node.kind != "output"}
    inner = [wire for wire in sketch.wires if wire.head.node in names]
    found = [(names[w.tail.node], names[w.head.node], w.weight) for w in inner]
    found += [(names[w.head.node], names[w.tail.node], w.weight) for w in inner if w.mutual]
    return Counter(found)


def test_the_wires_are_those_of_the_file(tmp_path):
    for seed in range(40):
        file = random_file(random.Random(seed))
        if any("gate" in unit for unit in file["units"].values()):
            continue
        (tmp_path / "c.yaml").write_text(yaml.safe_dump(file, sort_keys=False))
        written = Counter((source, name, None) for name, source in file["delays"].items())
        for name, unit in file["units"].items():
            written.update((source, name, weight) for source, weight in unit["weights"].items())
        picture = pn.diagram(tmp_path / "c.yaml")
        assert named_wires(picture) == written
        if seed < 4:
            assert len(groups(picture, "edge")) == len(picture.figure.sketch.wires)


def test_a_delay_is_a_box_with_its_start_and_its_loop_runs_back_beneath():
    picture = pn.diagram("serial_adder")
    nodes = groups(picture, "node")
    assert ["carry", "D", "start 0"] in map(texts, nodes.values())
    (number,) = (n for n, wire in enumerate(picture.figure.sketch.wires) if wire.back)
    loop = points(groups(picture, "edge")[f"w{number}"].find("{*}path"))
    lowest = max(float(text.get("y")) for n in nodes.values() for text in n.iterfind(".//{*}text"))
    assert loop[-1, 0] < loop[0, 0] and loop[:, 1].max() > lowest


def test_a_symmetric_pair_is_one_wire_with_two_heads():
    picture = pn.diagram("hopfield")
    wires = groups(picture, "edge").values()
    assert 2 * len(wires) == pn.load("hopfield").wires and len(groups(picture, "node")) == 8
    assert {len(wire.findall("{*}polygon")) for wire in wires} == {2}


def test_at_takes_state_and_otherwise_the_start(pnet):
    assert "sum = 1" in all_texts(pn.diagram("serial_adder", at={"a": 1, "b": 0}))
    assert "sum = 0" in pnet("render", "serial_adder", "--at", "a=1", "b=0", "carry=1").stdout
    # The latch holds q = 0 in the step where set rises, and its other unit is about to fall.
    shown = all_texts(pn.diagram("latch", at={"set": 1, "reset": 0}))
    assert {"q = 0", "not_q = 1"} <= set(shown) and shown.count("Σ = −1") == 2
    assert "no value for input 'b'" in pnet("render", "serial_adder", "--at", "a=1").stderr


def test_clocked_parts_are_boxes_or_frames():
    builder = pn.Builder()
    builder.part("add", pn.load("serial_adder"), [builder.input("x"), "old"])
    builder.delay("old", "add.sum", start=1)
    builder.output("y", "add.sum")
    boxed, opened = (all_texts(pn.diagram(builder.build(), parts=p)) for p in ("boxes", "open"))
    assert (boxed.count("D"), opened.count("D")) == (1, 2)
    assert "start 1" in boxed and {"add: serial_adder", "carry"} <= set(opened)


def test_a_cone_and_a_summary_keep_the_state():
    assert all_texts(pn.diagram("counter", cone="count[1]")).count("D") == 2
    assert "3 delays" in all_texts(pn.diagram("counter", summary=True))


def test_a_notebook_draws_it():
    assert "start 0" in pn.load("counter")._repr_mimebundle_()["image/svg+xml"]


def test_regions_have_no_state(pnet):
    result = pnet("render", "latch", "--regions")
    assert result.exit_code == 2 and "'latch' is a clocked circuit" in result.stderr
