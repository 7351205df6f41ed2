"""Wide units, written as XOR and popcount, in Icarus, Verilator and Yosys."""

import subprocess

import numpy as np
import pytest

import perceptron_net as pn


def network(sizes, weights, signals="bipolar"):
    rng = np.random.default_rng(0)
    matrices = [rng.choice(weights, shape) for shape in zip(sizes[1:], sizes, strict=False)]
    biases = [-matrix.sum(axis=1) // 2 * (signals == "binary") for matrix in matrices]
    return pn.from_layers(matrices, biases, signals=signals)


def in_icarus(circuit, rows, program, folder):
    pn.save(circuit, folder / "c.v")
    width = rows.shape[1]
    steps = (f"x = {width}'b{''.join('01'[b] for b in r[::-1])}; #1 $displayb(y);\n" for r in rows)
    (folder / "bench.v").write_text(
        f"module bench; reg [{width - 1}:0] x; wire [{len(circuit.output_names) - 1}:0] y;\n"
        f"{circuit.name} tested(x, y);\ninitial begin {''.join(steps)} end endmodule\n"
    )
    options = {"cwd": folder, "check": True, "timeout": 60, "capture_output": True, "text": True}
    subprocess.run([program("iverilog"), "-o", "bench", "bench.v", "c.v"], **options)
    lines = subprocess.run([program("vvp"), "bench"], **options).stdout.split()
    return [[digit == "1" for digit in line[::-1]] for line in lines]


@pytest.mark.parametrize(
    ("sizes", "weights", "signals"),
    [
        ([64, 33, 16, 4], [-1, 1], "bipolar"),
        ([70, 50, 4], [-1, 0, 1], "binary"),
        ([100, 5], [-3, -1, 1, 2, 3, 0.5, 1, 3], "binary"),
        ([300, 6], [-1, 1] + [0] * 12, "bipolar"),
        ([20, 3], [-1], "bipolar"),
        ([20, 3], [2**70], "bipolar"),
        ([5000, 2], [-1, 1], "bipolar"),
    ],
)
def test_icarus_agrees(sizes, weights, signals, program, tmp_path):
    circuit = network(sizes, weights, signals)
    rows = np.random.default_rng(1).integers(0, 2, (30, sizes[0]))
    rows[:2] = [[0], [1]]
    theirs = in_icarus(circuit, rows, program, tmp_path)
    assert theirs == (pn.evaluate(circuit, rows > 0) > 0).tolist()
    assert "popcount" in (tmp_path / "c.v").read_text()


def test_icarus_compiles_the_mnist_network(corpus, program, tmp_path):
    pytest.importorskip("onnx")
    circuit = pn.load(corpus / "bnn/mnist.onnx", input_bits="bipolar")
    rows = np.loadtxt(corpus / "bnn/digits.csv", delimiter=",", skiprows=1, usecols=range(784))
    theirs = in_icarus(circuit, (rows > 0).astype(int), program, tmp_path)
    assert theirs == (pn.evaluate(circuit, rows) > 0).tolist()


def test_verilator_and_yosys_accept_it(program, tmp_path):
    program("yosys")
    circuit = network([24, 3], [-1, -1, -1, 0, 1, 1, 1], "binary")
    pn.save(circuit, path := tmp_path / "c.v")
    assert "popcount" in path.read_text()
    subprocess.run([program("verilator"), "--lint-only", path], check=True)
    rows = np.random.default_rng(1).integers(0, 2, (2000, 24))
    assert np.array_equal(pn.evaluate(path, rows), pn.evaluate(circuit, rows))
