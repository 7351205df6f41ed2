"""Binarised networks: reading them from ONNX, and compiling one's Verilog in Icarus."""

from collections.abc import Iterator

import numpy as np
import onnx
import onnxruntime
from onnx import helper

import perceptron_net as pn
from benchmarks.harness import Row, Setting, output_of, seconds, timed
from perceptron_net.formats.onnx.node import OPSET, Nodes

ROWS = 20


def traffic_signs(rng: np.random.Generator, side: int = 30, classes: int = 43) -> onnx.ModelProto:
    """VNN-COMP 2023's smallest traffic-sign network, with random weights, as Larq exports it."""
    graph = Nodes()

    def weights(*shape: int) -> np.ndarray:
        return rng.choice([-1, 1], shape).astype(np.float32)

    def sign(name: str) -> str:
        return graph.add("Sign", graph.add("Add", graph.add("Sign", name), np.array(0.1, "f")))

    last = graph.add(
        "Conv", graph.add("Transpose", "image", perm=[0, 3, 1, 2]), weights(16, 3, 3, 3)
    )
    last = graph.add("Conv", sign(last), weights(32, 16, 2, 2))
    signs = (side - 3) ** 2 * 32
    last = graph.add(
        "Reshape", graph.add("Transpose", last, perm=[0, 2, 3, 1]), np.array([-1, signs])
    )
    last = graph.add("Softmax", graph.add("MatMul", sign(last), weights(signs, classes)))
    image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["rows", side, side, 3])
    scores = helper.make_empty_tensor_value_info(last)
    whole = helper.make_graph(graph.nodes, "signs", [image], [scores], graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=8)


def run(setting: Setting) -> Iterator[Row]:
    yield from _mnist(setting)
    yield from _traffic_signs(setting)


def _traffic_signs(setting: Setting) -> Iterator[Row]:
    rng, path = np.random.default_rng(setting.seed), setting.scratch / "signs.onnx"
    onnx.save(traffic_signs(rng), path)
    took, circuit = timed(lambda: pn.load(path))
    yield {"Job": f"Read {circuit.wires:,} wires, of 43 traffic signs", "Time": seconds(took)}
    images = rng.integers(0, 256, (ROWS, 30, 30, 3)).astype(np.float32)
    (scores,) = onnxruntime.InferenceSession(path).run(None, {"image": images})
    if (pn.evaluate(circuit, images.reshape(ROWS, -1)).argmax(1) != scores.argmax(1)).any():
        raise SystemExit("onnxruntime gives other classes than we do")


def _mnist(setting: Setting) -> Iterator[Row]:
    path, folder = setting.corpus / "bnn/mnist.onnx", setting.scratch
    pn.load(path)  # This imports onnx.
    took, circuit = timed(lambda: pn.load(path, input_bits="bipolar"))
    yield {"Job": f"Read {circuit.wires:,} wires from ONNX", "Time": seconds(took)}

    pn.save(circuit, folder / "mnist.v")
    rows = np.random.default_rng(setting.seed).random((ROWS, 784)) < 0.5
    steps = "".join(f"x = 784'b{_digits(row)}; #1 $displayb(y);\n" for row in rows)
    (folder / "bench.v").write_text(
        "module bench; reg [783:0] x; wire [9:0] y; mnist tested(x, y);\n"
        f"initial begin {steps} end endmodule\n"
    )
    took, _ = timed(lambda: output_of("iverilog", "-o", "bench", "bench.v", "mnist.v", cwd=folder))
    wanted = list(map(_digits, pn.evaluate(circuit, rows) > 0))
    if output_of("vvp", "bench", cwd=folder).split() != wanted:
        raise SystemExit("Icarus gives other classes than we do")
    yield {"Job": "Compile its Verilog in Icarus", "Time": seconds(took)}


def _digits(bits: np.ndarray) -> str:
    return "".join("01"[bit] for bit in bits[::-1].tolist())
