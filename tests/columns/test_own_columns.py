"""Trained circuits on rows in their data's own columns."""

import itertools
import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError
from perceptron_net.robustness.flips import categories
from tests.oracle import oracle, random_circuit

KEEP = "colour,size,keep\nred,1,no\nblue,2,no\nred,8,yes\nblue,9,yes\ngreen,7,yes\n"
VALUES = {"colour": ["blue", "green", "red"], "pay": ["<=5", ">5"], "size": ["l", "m", "s", "xl"]}
GRID = [dict(zip(VALUES, row, strict=True)) for row in itertools.product(*VALUES.values())]


def trained(pnet, text, *options):
    Path("t.csv").write_text(text)
    result = pnet("train", "t.csv", "-o", "m.yaml", "--model", "m.json", *options)
    assert result.exit_code == 0, result.output
    return result


def on_categories(rng):
    """A random network of two layers on `VALUES`, and the label of each row of `GRID`."""
    encoding = {
        "columns": [*VALUES, "ok"],
        "inputs": [{"name": name, "values": values} for name, values in VALUES.items()],
        "targets": [{"name": "ok", "labels": ["<=bad", "good"]}],
    }
    builder = pn.Builder("net", encoding=encoding)
    marks = [(n, v) for n, values in VALUES.items() for v in values[len(values) == 2 :]]
    names = [builder.input(f"{name}={value}") for name, value in marks]
    for unit in ("a", "b", "ok"):
        names.append(builder.unit(unit, {n: rng.randint(-3, 3) for n in names}, bias=2))
    builder.output("ok")
    circuit = builder.build()
    bits = [oracle(circuit, [int(row[n] == v) for n, v in marks])[0] for row in GRID]
    return circuit, [["<=bad", "good"][bit] for bit in bits]


def test_an_unseen_category_sets_no_bit_and_is_counted(pnet):
    trained(pnet, KEEP)
    Path("new.csv").write_text("colour,size\nred,1\nteal,9\nteal,3\npink,4\n")
    bits = [[0, 0, 1, 1], [0, 0, 0, 9], [0, 0, 0, 3], [0, 0, 0, 4]]
    labels = [["no", "yes"][oracle(pn.load("m.yaml"), row)[0]] for row in bits]
    for model in ("m.yaml", "m.json"):
        result = pnet("predict", model, "new.csv")
        assert result.stdout.split() == ["keep", *labels]
        assert "new.csv:3: in 3 rows, 'colour' has a value that was not seen" in result.stderr
    lines = pnet("simulate", "m.yaml", "--data", "new.csv", "--format", "csv").stdout.split()
    assert lines[:3] == ["colour,size,keep", "red,1,no", f"teal,9,{labels[1]}"]


def test_an_unseen_value_beside_two_counts_as_the_first(pnet):
    trained(pnet, "side,y\nleft,0\nright,1\n")
    notes = []
    assert pn.predict("m.yaml", [["up"]], note=notes.append).predictions.tolist() == [0]
    assert "It counts as 'left'" in notes[0]


def test_gaps_are_filled_in_training_and_ever_after(pnet):
    text = KEEP + "red,,yes\n?,0.5,no\nblue,5,\n"
    assert "filled in 2 missing values" in trained(pnet, text, "--missing", "fill").stderr
    colour, size = json.loads(Path("m.json").read_text())["inputs"]
    assert (colour["values"], colour["fill"], size["fill"]) == (
        ["blue", "green", "red"],
        "red",
        "2",
    )
    Path("new.csv").write_text("size;colour\n;green\n8,5;\nNA;?\n")
    whole = [["green", 2], ["red", 8.5], ["red", 2]]
    for model in ("m.yaml", "m.json"):
        wanted = pn.predict(model, whole).predictions.tolist()
        assert pn.predict(model, "new.csv").predictions.tolist() == wanted
    rows = pn.simulate_rows("m.yaml", "new.csv")
    assert [[row["colour"], row["size"]] for row in rows] == whole
    assert pnet("predict", "m.yaml", "new.csv", "--missing", "error").exit_code == 2
    trained(pnet, KEEP)
    assert "has no stand-in" in pnet("predict", "m.yaml", "new.csv", "--missing", "fill").stderr


def test_gaps_in_arrays_are_filled():
    rows = np.array([[0.5, 1], [np.nan, 0], [2.5, 1], [3.5, np.nan]])
    fit = pn.train(rows, [0, 1, 1, 1], missing="fill")
    assert [item.fill for item in fit.model.schema.inputs] == ["2.5", "1"]
    assert pn.predict(fit, rows).predictions.tolist() == [0, 1, 1, 1]


def test_a_column_that_no_unit_reads_is_not_needed(pnet):
    builder = pn.Builder("net")
    builder.input("spare", real=True)
    builder.output(builder.unit("y", {builder.input("v", real=True): 1}, bias=0))
    for text in ("v\n-2\n3\n", "spare,v\n,-2\n1,3\n"):
        Path("new.csv").write_text(text)
        assert pn.predict(builder.build(), "new.csv").predictions.tolist() == [0, 1]
        rows = pn.simulate_rows(builder.build(), "new.csv")
        assert list(rows) == [{"v": -2, "y": 0}, {"v": 3, "y": 1}]


def test_a_saved_model_needs_only_the_columns_that_it_weighs(pnet):
    Path("t.csv").write_text("spare,v,y\n0,-2,0\n0,3,1\n")
    Path("new.csv").write_text("v\n-5\n4\n")
    for options in ({}, {"products": True}):
        pn.train("t.csv", **options).save("m.json")
        assert pn.predict("m.json", "new.csv").predictions.tolist() == [0, 1]
        assert pn.load_model("m.json").predict("new.csv").tolist() == [0, 1]
    with pytest.raises(DataError, match="spare"):
        pn.train("t.csv", kernel="rbf").model.predict("new.csv")


def test_a_count_is_a_high_bit_to_every_command(pnet):
    bits = np.random.default_rng(0).integers(2, size=(100, 10))
    pn.save(pn.learn(bits, bits[:, 0] & bits[:, 1], method="gate").circuit, "m.yaml")
    Path("new.csv").write_text("x1,x2\n2,1\n3,0\n")
    assert [row["y"] for row in pn.simulate_rows("m.yaml", "new.csv")] == [1, 0]
    assert [row.fewest for row in pn.flips("m.yaml", data="new.csv").rows] == [1, 1]


def test_simulate_takes_words_and_bits(pnet):
    trained(pnet, KEEP)
    bits = {"colour=red": 1, "colour=green": 0, "colour=blue": 0, "size": 9}
    assert pn.simulate("m.yaml", bits) == {"keep": 1}
    assert pn.simulate("m.yaml", {"colour": "red", "size": 9}) == {"keep": "yes"}
    assert pnet("simulate", "m.yaml", "colour=red", "size=1").stdout == "keep = no\n"
    assert "Did you mean 'red'?" in pnet("simulate", "m.yaml", "colour=rad", "size=1").stderr
    assert pnet("simulate", "m.yaml", "--data", "t.csv", "--format", "csv").stdout == KEEP
    Path("bare.csv").write_text(KEEP.partition("\n")[2])
    assert pn.simulate_rows("m.yaml", pn.read_table("bare.csv", header=False)).format("csv") == KEEP
    assert pnet("simulate", "m.yaml", "--data", "t.csv", "--bits", "-o", "bits.csv").exit_code == 0
    assert [row["keep"] for row in pn.simulate_rows("m.yaml", "bits.csv")] == [0, 0, 1, 1, 1]
    assert pn.evaluate("m.yaml", "t.csv").ravel().tolist() == [0, 0, 1, 1, 1]
    held = pn.simulate_rows("m.yaml", "t.csv", fixed={"colour": "blue"})
    assert {row["colour"] for row in held} == {"blue"}


def test_solve_gives_one_value_in_each_column(pnet):
    for seed in range(8):
        circuit, labels = on_categories(random.Random(seed))
        pn.save(circuit, "m.yaml")
        for label in ("<=bad", "good"):
            result = pnet("solve", "m.yaml", f"ok={label}", "pay=<=5", "--json")
            rows = [r for r, own in zip(GRID, labels, strict=True) if own == label]
            assert json.loads(result.stdout)["inputs"] in (
                [row for row in rows if row["pay"] == "<=5"] or [None]
            )
    assert pnet("solve", "m.yaml", "ok=1", "colour=red=1", "colour=blue=1").exit_code == 1


@pytest.mark.parametrize("by_sat", [False, True])
def test_another_category_is_one_flip(pnet, monkeypatch, by_sat):
    monkeypatch.setattr(categories, "_ROWS_BEFORE_SAT", 0 if by_sat else 10**9)
    Path("grid.csv").write_text("\n".join(map(",".join, [VALUES, *(r.values() for r in GRID)])))
    for seed in range(8):
        circuit, labels = on_categories(random.Random(seed))
        found = pn.flips(circuit, data="grid.csv", count=not by_sat, max=None if by_sat else 3)
        for row, label, result in zip(GRID, labels, found.rows, strict=True):
            others = [other for other, own in zip(GRID, labels, strict=True) if own != label]
            distances = [len(row.items() - other.items()) for other in others]
            assert result.fewest == min(distances, default=None)
            assert result.at_least == min(distances, default=4)
            assert result.changed == ([] if by_sat else [distances.count(n) for n in (1, 2, 3)])
            if others:
                after = row | dict(change.split("=", 1) for change in result.flipped)
                assert len(result.flipped) == result.fewest
                assert result.labels == {"ok": labels[GRID.index(after)]} != {"ok": label}


def test_a_width_keeps_every_sum():
    rng = random.Random(0)
    for _ in range(30):
        circuit = random_circuit(rng, inputs=2, reals=3)
        narrow = pn.load(circuit, width={"r0": 3, "r2": 1})
        for number, bit in itertools.product(range(8), (0, 1)):
            start, middle = [rng.randint(0, 1), rng.randint(0, 1)], Fraction(rng.randint(-9, 9), 10)
            digits = [number >> place & 1 for place in range(3)]
            wanted = oracle(circuit, [*start, number, middle, bit])
            kept = [middle] * ("r1" in narrow.input_names)  # It goes if no unit reads it.
            assert oracle(narrow, [*start, *digits, *kept, bit]) == wanted


def test_a_width_opens_the_commands_for_bits(pnet):
    trained(pnet, KEEP + "red,,yes\n", "--missing", "fill")
    assert pnet("convert", "m.yaml", "w.yaml", "--width", "size=4").exit_code == 0
    assert pnet("convert", "m.yaml", "w.v", "--width", "size=4").exit_code == 0
    assert pnet("flips", "w.yaml", "--data", "t.csv").exit_code == 0
    for command in (["predict"], ["simulate", "--data"]):
        before, after = (pnet(command[0], m, *command[1:], "t.csv") for m in ("m.yaml", "w.yaml"))
        assert (after.exit_code, after.stdout) == (0, before.stdout)
    for size in (16, 1000, -1, 0.5):
        with pytest.raises(DataError, match="is not a whole number from 0 to 15"):
            pn.predict("w.yaml", [["red", size]])
    for width, cause in (
        ("sise=4", "Did you mean 'size'"),
        ("size=0", "--width"),
        ("size=x", "'x'"),
    ):
        result = pnet("convert", "m.yaml", "bad.yaml", "--width", width)
        assert (result.exit_code, cause in result.stderr) == (2, True)


def test_a_width_suits_a_model_on_signs(pnet):
    trained(pnet, "a,n,y\n-1,2,no\n1,2,yes\n-1,7,yes\n1,0,no\n")
    assert pn.predict(pn.load("m.yaml", width={"n": 3}), "t.csv").accuracy == 1


def test_a_width_is_needed_only_for_the_numbers_that_are_read(pnet):
    lines = (f"{age % 7 + 0.5},{age},{int(age > 17)}" for age in range(60))
    Path("t.csv").write_text("\n".join(["fare,age,y", *lines]))
    whole = pn.load(pn.learn("t.csv", method="rules").circuit, width={"age": 6})
    assert [(port.name, port.width) for port in whole.inputs] == [("age", 6)]
    assert pn.predict(whole, "t.csv", scores=True).accuracy == 1
    gate = pn.train([[0.5, -3], [-0.5, -3], [0.5, 9], [-0.5, 9]], [0, 0, 1, 1], order="batch")
    assert gate.gates[0].weights[0] == 0
    labels = gate.model.predict([[7, n] for n in range(64)]).tolist()
    table = pn.truth_table(pn.load(gate.to_circuit(), width={"x2": 6}))
    assert [row["y"] for row in table] == labels


def test_a_width_keeps_the_scores():
    rows = [[age, age * 7 % 5 + 0.5] for age in range(60)]
    circuit = pn.learn(rows, [age + 4 * x > 40 for age, x in rows], method="gate").circuit
    before, after = (
        pn.predict(c, rows, scores=True) for c in (circuit, pn.load(circuit, width={"x1": 6}))
    )
    assert after.calibrated
    assert np.allclose(before.scores, after.scores)


def test_a_learned_model_needs_only_the_columns_that_it_reads(pnet):
    pandas = pytest.importorskip("pandas")
    estimators = pytest.importorskip("perceptron_net.training.estimators")
    sizes = np.arange(60) / 2
    frame = pandas.DataFrame({"town": ["north", "south"] * 30, "v": sizes, "y": sizes > 9.7})
    learned = pn.learn(frame, target="y", method="rules")
    estimator = estimators.ThresholdNetworkClassifier(method="rules").fit(
        frame[["town", "v"]], frame.y
    )
    new, wanted = frame[["v"]], frame.y.tolist()
    assert learned.predict(new).tolist() == estimator.predict(new).tolist() == wanted
    assert pn.predict(learned.circuit, new).predictions.tolist() == wanted
    # The scores may weigh a column that no unit does, and must then get the real one.
    whole = pn.predict(learned.circuit, frame, scores=True).scores
    assert np.allclose(whole, learned.predict_proba(frame))


def test_a_model_on_reals_is_written_as_c_and_else_hears_of_widths(pnet):
    trained(pnet, KEEP)
    for command in ("train", "learn"):
        assert pnet(command, "t.csv", "-o", f"{command}.c").exit_code == 0
        assert f"void {command}(const double x[], uint32_t y[])" in Path(f"{command}.c").read_text()
    for words in (
        ("train", "t.csv", "-o", "m.v"), ("convert", "m.yaml", "m.v"), ("synth", "m.yaml"),
        ("flips", "m.yaml", "--data", "t.csv"),
    ):  # fmt: skip
        assert "--width" in pnet(*words).stderr
    assert pn.solve("m.yaml", {"keep": "no", "colour": "red"}).inputs.keys() == {"colour", "size"}
