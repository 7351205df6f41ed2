"""Written ONNX models give in onnxruntime what their circuits give."""

import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import FormatError
from tests import oracle

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

WEIGHTS = {"small": range(-3, 4), "decimal": [0.1, -0.3, 0.2], "huge": [2**30, -1, 1 - 2**55]}


def assert_agrees(circuit, path, rows=None):
    if rows is None:
        shape = (500, len(circuit.input_names))
        rows = np.random.default_rng(0).choice([-1 if circuit.bipolar else 0, 1], shape)
    pn.save(circuit, path)
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    rows = np.asarray(rows, np.float64 if circuit.reals else np.float32)
    (theirs,) = onnxruntime.InferenceSession(path, options).run(["y"], {"x": rows})
    assert theirs.dtype == np.float32
    assert np.array_equal(theirs, pn.evaluate(circuit, rows))
    # Read back with real inputs, the model takes the same rows.
    assert np.array_equal(pn.evaluate(path, rows) > 0, theirs > 0)


def test_a_model_with_real_inputs_that_0_2_0_wrote_is_read():
    old = pn.load(Path(__file__).with_name("triangle_0_2_0.onnx"))
    assert pn.equivalent(old, "triangle", by_position=True)


def test_every_library_circuit(tmp_path):
    for circuit in (each for each in pn.library().values() if not each.clocked):
        shape = (500, len(circuit.input_names))
        rows = np.random.default_rng(0).integers(-9, 9, shape) / 10 if circuit.reals else None
        assert_agrees(circuit, tmp_path / "c.onnx", rows)


@pytest.mark.parametrize("seed", range(12))
def test_random_circuits(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(oracle, "random_weight", lambda rng, kind: rng.choice(WEIGHTS[kind]))
    circuit = oracle.random_circuit(random.Random(seed), units=20)
    assert_agrees(circuit, path := tmp_path / "c.onnx")
    back = pn.load(path, input_bits="bipolar" if circuit.bipolar else "binary")
    rows = np.random.default_rng(0).random((500, len(circuit.input_names))) < 0.5
    assert np.array_equal(pn.evaluate(back, rows), pn.evaluate(circuit, rows))


def comparator(width, scale=1):
    builder, places = pn.Builder(), [scale * 2**n for n in range(width)]
    a, b = builder.input("a", width), builder.input("b", width)
    builder.output(builder.unit("greater", {a: places, b: [-place for place in places]}))
    return builder.build()


@pytest.mark.parametrize(("width", "dtype"), [(23, "float32"), (25, "float64"), (62, "int64")])
def test_the_narrowest_exact_type_is_chosen(width, dtype, tmp_path):
    rows = np.random.default_rng(0).integers(0, 2, (500, 2 * width))
    rows[:, width + 1 :] = rows[:, 1:width]  # Only the lowest bits differ.
    assert_agrees(comparator(width), path := tmp_path / "c.onnx", rows)
    (matrix,) = (each for each in onnx.load(path).graph.initializer if len(each.dims) == 2)
    assert onnx.numpy_helper.to_array(matrix).dtype == dtype


@pytest.mark.parametrize("width", [64, 93])
def test_long_fractions_are_summed_in_halves(width, tmp_path):
    rng = np.random.default_rng(0)
    rows = np.tile(rng.integers(0, 2, (500, width)), 2)
    rows[np.arange(500), rng.integers(0, width, 500)] ^= rng.integers(0, 2, 500)
    assert_agrees(comparator(width, Fraction(1, 10**20)), tmp_path / "c.onnx", rows)


def test_sums_that_no_type_holds_are_refused(tmp_path):
    with pytest.raises(FormatError, match="unit 'greater' needs 66 bits"):
        pn.save(comparator(64), tmp_path / "c.onnx")
    with pytest.raises(FormatError, match="needs 102 bits"):
        pn.save(comparator(100, Fraction(1, 3)), tmp_path / "c.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("signals", ["binary", "bipolar"])
def test_real_inputs_tie_as_their_decimals_do(signals, tmp_path):
    builder = pn.Builder(signals=signals)
    a, b = builder.input("a", real=True), builder.input("b", real=True)
    bit = builder.input("bit")
    for tie in ("low", "high"):
        builder.output(builder.unit(tie, {a: 0.1, b: -0.3, bit: 0.05}, bias=0.02, on_tie=tie))
        builder.output(builder.unit(f"a_{tie}", {a: 1}, threshold=0.7, on_tie=tie))
    builder.output(builder.unit("long", {a: 0.12345678901234568, b: -1 / 3, "high": 7}))
    rng = np.random.default_rng(0)
    reals = [rng.integers(-20, 20, (3000, 2)) / 10, rng.normal(size=(500, 2)) * 1e-20]
    reals.append(np.nextafter(reals[0], 9))
    reals = np.concatenate(reals)
    reals = reals[np.abs(reals).min(axis=1) != 5e-324]
    bits = rng.choice([-1 if signals == "bipolar" else 0, 1], len(reals))
    assert_agrees(builder.build(), tmp_path / "c.onnx", np.column_stack([reals, bits]))


@pytest.mark.parametrize(
    "centre", ["1700000000", "1700000000000000", "51.50741234567", "1700000000.123456", "0.00031"]
)
def test_long_inputs_keep_their_last_digit(centre, tmp_path):
    middle, step = Fraction(centre), Fraction(1, 10 ** len(centre.partition(".")[2]))
    builder = pn.Builder()
    a, b = builder.input("a", real=True), builder.input("b", real=True)
    for tie in ("low", "high"):
        builder.output(builder.unit(f"late_{tie}", {a: 1}, threshold=middle, on_tie=tie))
        builder.output(builder.unit(f"gap_{tie}", {a: 1, b: -1}, threshold=step, on_tie=tie))
        mix = {a: 0.7, b: 0.3}
        builder.output(builder.unit(f"mix_{tie}", mix, threshold=middle, on_tie=tie))
    near = [float(middle + n * step) for n in range(-8, 9)]
    assert_agrees(builder.build(), tmp_path / "c.onnx", [[x, y] for x in near for y in near])


def test_a_threshold_that_float64_cannot_tell_is_refused(tmp_path):
    builder = pn.Builder()
    builder.output(builder.unit("y", {builder.input("t", real=True): 1}, threshold=2**60 + 1))
    with pytest.raises(FormatError, match=r"past 2\^53"):
        pn.save(builder.build(), tmp_path / "c.onnx")


@pytest.mark.parametrize(
    "table",
    [
        "t,y\n1700000000,0\n1700000001,0\n1700000002,1\n1700000003,1",
        "colour,y,kind\nred,0.5,ash\nblue,2.5,elm\ngreen,1,oak\nred,9,oak",
        "colour,size,grade\nred,big,0.5\nblue,big,1.5\ngreen,small,0.5\nred,small,0.5",
    ],
)
def test_a_trained_circuit_keeps_its_encoding(table, tmp_path):
    (rows := tmp_path / "rows.csv").write_text(table)
    circuit = pn.learn(rows, target=table.split()[0].split(",")[-1]).circuit
    pn.save(circuit, path := tmp_path / "c.onnx")
    pn.save(pn.load(path), again := tmp_path / "c.yaml")
    assert pn.load(again).encoding == circuit.encoding
    assert pn.predict(path, rows).accuracy == pn.predict(again, rows).accuracy == 1


def test_outputs_that_are_constants_or_inputs(tmp_path):
    builder = pn.Builder()
    builder.output(
        "y", [1, builder.input("a"), 0, "a", builder.unit("never", {"a": 1}, bias=-1e30)]
    )
    assert_agrees(builder.build(), tmp_path / "c.onnx")
