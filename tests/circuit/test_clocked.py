"""Clocked circuits, against an interpreter of the file's own words."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import pytest
import yaml

import perceptron_net as pn
from perceptron_net.circuit.holding import with_inputs_held
from perceptron_net.circuit.state import with_start, written_units
from perceptron_net.circuit.stepping import step_of, with_step
from perceptron_net.circuit.transforms import with_explicit_delays
from perceptron_net.simulation.definition import run_sequence
from tests.oracle import oracle_run


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "c.yaml").write_text(text)
        return pn.load(tmp_path / "c.yaml")

    return from_text


@pytest.fixture
def saved(tmp_path):
    def and_loaded(circuit):
        pn.save(circuit, tmp_path / "saved.yaml")
        return pn.load(tmp_path / "saved.yaml")

    return and_loaded


def outputs(circuit, rows):
    return [list(moment.outputs) for moment in run_sequence(circuit, rows)]


def random_file(rng):
    update, low = rng.choice([None, "together", "in_order"]), rng.choice([0, -1])
    names, delays = [f"u{n}" for n in range(5)], ["d0", "d1"][: rng.randint(not update, 2)]
    units = {}
    for position, name in enumerate(names):
        readable = ["a", "b", *delays, *(names if update else names[:position])]
        sources = rng.sample(readable, 3)
        units[name] = {
            "weights": {source: rng.randint(-4, 4) / 2 for source in sources},
            "bias": rng.randint(-1, 1),
            "on_tie": rng.choice(["low", "high", *["keep", "keep"] * bool(update)]),
        }
        if rng.random() < 0.05:
            units[name] = {"gate": "xor", "inputs": sources}
    return {
        **({"update": update} if update else {}),
        "signals": "bipolar" if low else "binary",
        "inputs": ["a", "b"],
        "outputs": [*names, *delays],
        "delays": {name: rng.choice(["a", *names, *delays]) for name in delays},
        "start": {name: rng.choice([low, 1]) for name in delays + (names if update else [])},
        "units": units if update else dict(rng.sample(list(units.items()), len(units))),
    }


def interpreted(file, rows):
    low, update = -(file["signals"] == "bipolar"), file.get("update")
    now = dict(file["start"])

    def fired(name, seen):
        unit = file["units"][name]
        if "gate" in unit:
            return 1 if sum(seen[source] == 1 for source in unit["inputs"]) % 2 else low
        total = unit["bias"] + sum(w * seen[source] for source, w in unit["weights"].items())
        tie = {"low": low, "high": 1, "keep": seen.get(name)}[unit["on_tie"]]
        return tie if total == 0 else 1 if total > 0 else low

    for row in rows:
        now |= {name: bit or low for name, bit in zip("ab", row, strict=True)}
        for name in () if update else sorted(file["units"]):
            now[name] = fired(name, now)
        yield [int(now[name] == 1) for name in file["outputs"]]
        later = dict(now)
        for name in file["units"] if update else ():
            later[name] = fired(name, later if update == "in_order" else now)
        now = later | {name: now[source] for name, source in file["delays"].items()}


@pytest.mark.parametrize("seed", range(60))
def test_every_form_of_a_random_net_does_what_its_file_says(seed, load, saved):
    rng = random.Random(seed)
    file = random_file(rng)
    rows = [[rng.randint(0, 1), rng.randint(0, 1)] for _ in range(12)]
    circuit, wanted = load(yaml.safe_dump(file, sort_keys=False)), list(interpreted(file, rows))
    assert saved(circuit) == circuit
    assert oracle_run(circuit, rows) == wanted
    builder = pn.Builder(update=rng.choice([None, "together", "in_order"]))
    builder.part("p", circuit, [builder.input("x"), builder.input("y")])
    builder.output("all", [f"p.{name}" for name in circuit.output_names])
    builder.unit("spare", {"p.u0": 1})
    outer = builder.build()
    assert saved(outer) == outer
    for whole in (circuit, outer):
        forms = [pn.flatten(whole), pn.merge_wires(whole), pn.centre_thresholds(whole)]
        forms += [with_explicit_delays(whole), with_step(whole, step_of(whole))]
        for form in (whole, pn.from_networkx(whole.to_networkx()), *forms):
            assert outputs(form, rows) == outputs(saved(form), rows) == wanted
    held = [[1, b] for _, b in rows]
    assert outputs(with_inputs_held(circuit, {"a": 1}), [r[1:] for r in held]) == outputs(
        circuit, held
    )


@pytest.mark.parametrize("name", [name for name, c in pn.library().items() if c.clocked])
def test_the_library_comes_back_as_written(name, saved):
    circuit = pn.load(name)
    assert saved(circuit) == circuit
    units = tuple(replace(unit, as_threshold=False) for unit in circuit.units)
    assert pn.from_networkx(circuit.to_networkx()) == replace(circuit, units=units, sequences=())


def test_the_hopfield_net_has_hebbs_weights_and_four_basins_of_64():
    net = pn.load("hopfield")
    patterns = [[1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 1, 1, -1, -1]]
    for i, unit in enumerate(written_units(net)):
        hebb = {net.first_unit + j: sum(p[i] * p[j] for p in patterns) for j in range(8) if j != i}
        assert dict(zip(unit.sources, unit.weights, strict=True)) == {
            source: weight for source, weight in hebb.items() if weight
        }
    starts = itertools.product((-1, 1), repeat=8)
    runs = (with_start(net, dict(zip(net.state_names, s, strict=True))) for s in starts)
    assert list(Counter(str(outputs(c, [[]] * 4)[-1]) for c in runs).values()) == [64] * 4


def test_registers_take_their_widths_in_any_order(load, saved):
    circuit = load(
        "inputs: [x]\noutputs: [late, ring]\nstart: {q: [1, 0, unknown], late: 6, ring: 1}\n"
        'delays: {late: q, q: [x, "q[0..1]"], ring: other, other: ["ring[1]", "ring[0]"]}'
    )
    assert circuit.unknown_starts == ("q[2]",) and saved(circuit) == circuit
    assert outputs(circuit, [[1], [0], [0], [0]]) == [
        [0, 1, 1, 1, 0], [1, 0, 0, 0, 0], [1, 1, 0, 0, 1], [0, 1, 1, 0, 0],
    ]  # fmt: skip


def test_a_loop_may_pass_through_the_delays_of_parts(load, saved):
    circuit = load(
        "outputs: {q: f.q}\nstart: {'f[1].q': 0}\nunits:\n"
        "  f: {use: flop, inputs: [[back, 'f.q[0..1]']], each: 3}\n"
        "  back: {gate: not, inputs: 'f.q[2]'}\n"
        "parts: {flop: {inputs: [d], outputs: [q], delays: {q: d}, start: {q: 1}}}"
    )
    assert outputs(circuit, [[]] * 3) == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    assert saved(circuit) == circuit


def test_the_units_of_a_plain_part_follow_the_update_around_them(load, saved):
    circuit = load(
        "update: together\ninputs: [set, reset]\noutputs: [q, not_q]\nstart: {not_q.y: 1}\n"
        "units: {q: {use: nor, inputs: [reset, not_q]}, not_q: {use: nor, inputs: [set, q]}}"
    )
    rows = [[1, 0], [1, 0], [0, 0], [0, 1], [0, 0], [0, 0]]
    assert outputs(circuit, rows) == outputs(pn.load("latch"), rows)
    assert saved(circuit) == circuit


def test_a_netlists_latches_gather_into_a_register():
    builder = pn.Builder(plain_names=True)
    for bit in range(1500):
        builder.delay(f"q[{bit}]", f"q[{bit - 1}]" if bit else builder.input("x"), start="unknown")
    builder.output("y", "q[1499]")
    step = step_of(circuit := builder.build())
    assert repr(step).endswith("(x, q[0..1499]) -> (y, q_next[0..1499]), 0 units>")
    assert len(circuit.unknown_starts) == 1500 and not any(circuit.start)


def test_a_state_table_keeps_its_dont_cares():
    care = pn.from_expressions("y = a | (b & ~b) | (carry & ~carry); next = carry")
    assert care.input_names == ("a", "b", "carry")
    for row in pn.truth_table(pn.Specification(pn.load("serial_adder"), care)):
        total = row["a"] + row["b"] + row["carry"]
        assert row["sum"] == (total % 2 if row["a"] else None)
        assert row["carry_next"] == (total // 2 if row["carry"] else None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "units: {u: {weights: {u: 1}}}",
            r"-> u. A loop needs a delay: add `delays: .before: u",
        ),
        ("delays: {q: b}", "delay 'q' reads 'b', which is not"),
        ("delays: {q: [a, q]}", "has no width"),
        ("delays: {q: []}", "lists no signals"),
        ("delays: {q: h}", "delay 'q' needs a bit"),
        ("delays: [q]", "`delays` must be a mapping"),
        ("delays: {a: a}", "used twice"),
        ("delays: {y: a}", "has the name of a state bit"),
        ("start: {a: 1}", "'a' has no state"),
        ("start: {q: 2}\ndelays: {q: a}", "takes 0 or 1, not 2"),
        ("start: {q: 2, 'q[0]': 1}\ndelays: {q: [a, a]}", "set twice"),
        ("update: sometimes", "`update` cannot be"),
        ("on_tie: keep", "Add `update: together`"),
        (
            "units: {u: {weights: {h: 1}}}\nupdate: together\non_tie: keep",
            "keeps ties, needs a bit",
        ),
        ("expect: [{a: [1, 0], h: 0, y: [1, 0]}]", "has no `delays` or `update`"),
        ("expect: [{a: [1, 0], h: 0, y: 1}]\ndelays: {q: a}", "'y' has 1 value for 2 steps"),
        ("expect: [{a: 1, h: 0, y: [-, -]}]\ndelays: {q: a}", "nothing to check"),
    ],
)
def test_a_mistake_is_placed_and_explained(line, message, load):
    with pytest.raises(pn.PerceptronNetError, match=rf"c.yaml:[12]: .*{message}"):
        load(f"outputs: {{y: a}}\n{line}\ninputs: {{a: 1, h: real}}")
