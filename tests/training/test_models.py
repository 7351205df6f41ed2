"""Kernels, and models as circuits and as files."""

import itertools
import json
import math
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import perceptron_net as pn
from perceptron_net.errors import DataError, FormatError
from tests.oracle import oracle_table

BITS, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
SAVED = Path(__file__).with_name("model_version_1.json")

KERNELS = {
    "poly": lambda x, z: (Fraction(1, 2) * sum(a * b for a, b in zip(x, z, strict=True)) + 1) ** 2,
    "rbf": lambda x, z: math.exp(-0.5 * math.dist(x, z) ** 2),
    "sigmoid": lambda x, z: math.tanh(0.5 * np.dot(x, z) + 1),
}


def test_xor_with_the_default_kernel():
    fit = pn.train(BITS, XOR, rule="kernel")
    assert (fit.alpha, fit.bias, fit.weights) == ([8, 6, 6, 5], -1, None)
    assert fit.updates <= fit.novikoff_bound


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels_match_the_textbook_loop(kernel):
    rng = np.random.default_rng(1)
    rows, labels = rng.normal(size=(25, 2)).round(2), rng.choice([-1, 1], 25)
    points = [[Fraction(str(v)) if kernel == "poly" else v for v in row] for row in rows.tolist()]
    gram = np.array([[KERNELS[kernel](x, z) for z in points] for x in points])
    alpha, bias, fewest = np.zeros(25, int), 0, (labels < 0).sum()
    for row in list(range(25)) * 6:
        if labels[row] * (gram[row] @ (alpha * labels) + bias) <= 0:
            alpha[row] += 1
            bias += labels[row]
            fewest = min(fewest, ((gram @ (alpha * labels) + bias >= 0) != (labels > 0)).sum())
    fit = pn.train(rows, labels, kernel=kernel, gamma=0.5, epochs=6, keep="last")
    assert (fit.alpha, fit.bias, fit.exact) == (alpha.tolist(), bias, kernel == "poly")
    assert np.allclose(fit.decision_values(rows), (gram @ (alpha * labels) + bias).astype(float))
    assert (
        pn.train(rows, labels, kernel=kernel, gamma=0.5, epochs=6, keep="pocket").errors == fewest
    )


@pytest.mark.parametrize("low", [0, -1])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [{}, {"products": True, "degree": 3}, *({"kernel": kernel, "rate": 0.1} for kernel in KERNELS)],
    ids=str,
)
def test_circuit_and_file_give_the_models_answer_everywhere(options, classes, low, tmp_path):
    """Half the rows are unseen and the runs are short, so ties are common."""
    rng = random.Random(f"{options}{classes}{low}")
    everywhere = np.array(list(itertools.product((low, 1), repeat=4)))
    for _ in range(3):
        rows = everywhere[[0, 15, *rng.sample(range(1, 15), 6)]]
        labels = [*range(classes), *rng.choices(range(classes), k=8 - classes)]
        fit = pn.train(rows, labels, epochs=2, allow_errors=True, **options)
        fit.save(tmp_path / "model.json")
        pn.save(fit.to_circuit(), tmp_path / "gate.yaml")
        circuit, answers = pn.load(tmp_path / "gate.yaml"), fit.predict(everywhere).tolist()
        assert circuit.bipolar == (low == -1)
        hot = range(classes) if classes > 2 else [1]
        assert oracle_table(circuit) == [[int(a == label) for label in hot] for a in answers]
        for name in ("model.json", "gate.yaml"):
            assert pn.predict(tmp_path / name, everywhere).predictions.tolist() == answers


def test_a_tie_on_real_inputs_is_high_in_model_and_circuit():
    fit = pn.train([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    near = [[0.1, 2.9], [2.3, 0.7], [0.1, 2.8999999999999995]]
    assert fit.predict(near).tolist() == [1, 1, -1]
    assert pn.evaluate(fit.to_circuit(), near)[:, 0].tolist() == [1, 1, 0]


def test_products():
    assert pn.train(BITS, XOR, products=True).features == ("x1", "x2", "x1*x2")
    fit = pn.train([[0.1, 0.3], [-0.7, 1.1]], [0, 1], products=True)
    assert fit.rows[0].tolist() == [0.1, 0.3, 0.01, 0.03, 0.09] and fit.exact
    with pytest.raises(FormatError, match="Keep it as a model"):
        fit.to_circuit()


def test_kernel_verdicts():
    cube = np.array(list(itertools.product((0, 1), repeat=3)))
    parity = cube.sum(axis=1) % 2
    assert pn.train(cube, parity, rule="kernel").witness == dict.fromkeys(range(8), Fraction(1, 4))
    assert pn.train(cube, parity, rule="kernel", degree=3).converged
    assert pn.train([0.1, 0.2, 0.3, 0.4], [0, 1, 0, 1], rule="kernel").separable is False
    clash = pn.train([[0.5], [2], [0.5]], [0, 1, 1], kernel="rbf")
    assert clash.verdict.contradictions == ((0, 2),)


def test_kernel_overflow_is_placed():
    with pytest.raises(DataError, match=r"row 2, column 'x2': the kernel .* overflows"):
        pn.train([[1, 2], [3, 1e40]], [0, 1], rule="kernel", degree=9)


def test_rbf_far_from_the_origin():
    rows = np.array([[0.5], [1.5], [2.5], [3.5]])
    near, far = (pn.train(rows + shift, [0, 1, 0, 1], kernel="rbf") for shift in (0, 1.7e9))
    assert far.converged and far.alpha == near.alpha


def test_data_frames_keep_their_names_and_text():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"size": [1.5, 2, 3, 4], "hue": ["red", "blue", "red", "blue"]})
    fit = pn.train(frame, pandas.Series(["no", "no", "yes", "no"], name="ripe"))
    assert (fit.features, fit.name, fit.high) == (("size", "hue=red"), "ripe", "yes")
    assert fit.predict(frame[["hue", "size"]]).tolist() == ["no", "no", "yes", "no"]


def test_a_version_1_file_still_loads():
    rows = [["sunny", 24.5, 0], ["rain", 23.5, 0], ["cloudy", 17, 1]]
    assert pn.load_model(SAVED).predict(rows).tolist() == ["go", "stay", "stay"]


@pytest.mark.parametrize("version", [2, 3])  # Version 2 must say what a tie answers.
def test_a_file_of_another_version_is_refused(tmp_path, version):
    (tmp_path / "m").write_text(SAVED.read_text().replace('"version": 1', f'"version": {version}'))
    with pytest.raises(FormatError, match=f"version '{version}'"):
        pn.load_model(tmp_path / "m")


def test_damaged_files_give_only_our_errors(tmp_path):
    path, rng = tmp_path / "model.json", random.Random(2)
    junk = [None, True, -1, 0, 7, 0.5, 1e300, "", "x", "1/0", "real", [], [[]], [0, 0], {}]
    refused = 0
    for options in ({"kernel": "rbf"}, {"kernel": "poly"}, {"products": True}):
        pn.train(BITS, ["a", "b", "b", "c"], **options).save(path)
        text = path.read_text()
        for _ in range(150):
            owner = document = json.loads(text)
            while True:
                key = rng.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
                if not (owner[key] and isinstance(owner[key], dict | list)) or rng.random() < 0.2:
                    break
                owner = owner[key]
            owner[key] = rng.choice(junk)
            path.write_text(json.dumps(document)[: rng.choice([None] * 9 + [99])])
            try:
                model = pn.load_model(path)
                assert len(model.predict(BITS)) == 4
                model.to_circuit()
            except pn.PerceptronNetError:
                refused += 1
    assert 200 < refused < 450


def test_a_circuit_is_not_called_a_damaged_model(tmp_path):
    pn.save("xor", tmp_path / "xor.yaml")
    with pytest.raises(pn.PerceptronNetError, match="a circuit, not a model"):
        pn.load_model(tmp_path / "xor.yaml")


def test_a_saved_model_serves_as_a_circuit(pnet):
    pn.train(BITS, XOR, rule="kernel").save("kernel.json")
    assert pn.evaluate("kernel.json", BITS)[:, 0].tolist() == XOR
    pn.train([[8], [12], [15], [40]], ["child", "child", "older", "older"]).save("teens.model")
    assert "child" in pnet("explain", "teens.model").stdout
    pn.train([[0.5], [1.5], [2.5]], [0, 1, 0], kernel="rbf").save("reals.json")
    assert "only if every input is a bit" in pnet("info", "reals.json").stderr
