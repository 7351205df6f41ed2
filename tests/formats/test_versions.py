"""Format 2, and the files that the release of format 1 saved."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest
import yaml

import perceptron_net as pn
from perceptron_net.errors import CircuitError, DataError, LimitError

TRAINED = Path(__file__).with_name("trained_version_1.yaml")
SCHEMA = json.loads((Path(__file__).parents[2] / "docs/circuit.schema.json").read_text())


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "given.yaml").write_text(text)
        return pn.load(tmp_path / "given.yaml")

    return from_text


@pytest.fixture
def saved(tmp_path):
    def and_loaded(circuit):
        pn.save(circuit, tmp_path / "saved.yaml")
        jsonschema.validate(yaml.safe_load((tmp_path / "saved.yaml").read_text()), SCHEMA)
        return pn.load(tmp_path / "saved.yaml")

    return and_loaded


def test_a_trained_circuit_of_version_1_predicts_as_it_did(saved, tmp_path):
    circuit = pn.load(TRAINED)
    assert circuit.description == "" and circuit.encoding["columns"] == ["colour", "size", "kind"]
    rows = tmp_path / "rows.csv"
    rows.write_text('size,colour\n1.5,red\n0.5,blue\n3,"it is ""green"""\n')
    edited = saved(pn.flatten(pn.centre_thresholds(replace(circuit, description="Mine."))))
    for version in (circuit, edited):
        assert pn.predict(version, rows).predictions.tolist() == ["cat", "true", "émeu"]


def test_a_damaged_encoding_of_version_1_stays_in_the_description(load):
    circuit = load(TRAINED.read_text().replace('{\\"columns', "{columns"))
    assert circuit.encoding is None and "{columns" in circuit.description


def test_an_encoding_with_words_and_a_width_is_saved_whole(saved, tmp_path):
    (tmp_path / "rows.csv").write_text("age,member,pays\n8,no,0\n9,yes,0\n30,no,1\n40,yes,1\n")
    circuit = pn.load(pn.train(tmp_path / "rows.csv").to_circuit(), width={"age": 7})
    assert circuit.encoding["inputs"][1]["words"] == ["no", "yes"]
    assert saved(circuit).encoding == circuit.encoding


def test_labels_keep_their_types(saved):
    labels = ["007", 7, "7", 0.1, Fraction(1, 3), "1/3", True, "true", "cat"]
    target = {"name": "1", "labels": labels, "rest": True}
    encoding = {"columns": ("2", "1"), "inputs": [{"name": "2", "values": ("07", "no")}]}
    builder = pn.Builder(encoding={**encoding, "targets": [target]})
    builder.output("y", builder.input("x"))
    again = saved(circuit := builder.build())
    assert again == circuit
    kinds = [str, int, str, Fraction, Fraction, str, bool, str, str]
    assert list(map(type, again.encoding["targets"][0]["labels"])) == kinds


PATTERN = "inputs: {a: 4}\noutputs: {y: a}\nexpect: [{a: 0011, y: 1100}]\n"


def test_a_digit_for_each_bit_is_binary(load):
    circuit = load(PATTERN)
    assert (circuit.expect[0].inputs, circuit.expect[0].outputs) == ({"a": 3}, {"y": 12})
    for text, value in [("0011", 3), ("11", 11), ("0", 0), ("0b011", 3), ("0x0f", 15)]:
        assert pn.simulate(circuit, {"a": text}) == {"y": value}
    for text in ("011", "00011", "0012", "00"):
        with pytest.raises(DataError, match=f"'{text}' has a leading zero, but is not 4 binary"):
            pn.simulate(circuit, {"a": text})


def test_a_leading_zero_in_version_1_is_decimal_even_in_a_part(load):
    part = PATTERN.replace("1100", "011").strip().replace("\n", ", ")
    circuit = load(
        "version: 1\ninputs: {a: 4}\noutputs: [p]\nunits: {p: {use: inner, inputs: [a]}}\n"
        f"parts: {{inner: {{{part}}}}}\nexpect: [{{a: 0010, p: 010}}]"
    )
    assert (circuit.expect[0].inputs, circuit.expect[0].outputs) == ({"a": 10}, {"p": 10})
    assert circuit.instances[0].circuit.expect[0].inputs == {"a": 11}


RANGED = """
inputs: {a: 4}
outputs: {y: "a[0..2]", top: "a[0]"}
ranges: {a: "0:3", y: "3:1"}
"""


def test_a_range_names_the_bits_and_keeps_the_value(load, saved):
    circuit = load(RANGED)
    assert circuit.output_names == ("y[1]", "y[2]", "y[3]", "top")
    assert pn.simulate(circuit, {"a": 0b1101}) == {"y": 0b110, "top": 1}
    builder = pn.Builder()
    builder.part("p", circuit, builder.input("x", 4))
    builder.output("z", "p.y[1]")
    builder.output("w", builder.gate("n", "not", "p.y[2..3]", each=2))
    outer = builder.build()
    assert pn.simulate(outer, {"x": 0b1010}) == {"z": 1, "w": 0b01}
    assert saved(circuit) == circuit and saved(outer) == outer


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0:3", "0:4", "'a' has 4 bits, so its range cannot be 0:4"),
        ('y: "3:1"', 'z: "3:1"', "'z' has a range, but is not a port"),
        ("0:3", "4:1", "has 4 bits, numbered from 1"),
    ],
)
def test_a_wrong_range_is_refused(load, old, new, message):
    with pytest.raises(CircuitError, match=message):
        load(RANGED.replace(old, new))


@pytest.mark.parametrize("weight", ["1e20000", "-25e20000", "1e-20000", "7e20000/3", "–0.5"])
def test_a_weight_that_loads_is_saved_so_that_it_loads(load, saved, weight):
    circuit = load(f"inputs: [a]\noutputs: [y]\nunits: {{y: {{weights: {{a: {weight}}}}}}}")
    assert saved(circuit) == circuit


def test_a_weight_too_long_to_load_is_not_saved(saved):
    builder = pn.Builder()
    builder.output(builder.unit("y", {builder.input("a"): 3**50_000}))
    with pytest.raises(LimitError, match="digits"):
        saved(builder.build())
