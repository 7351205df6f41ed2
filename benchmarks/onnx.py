"""The binarised MNIST network: reading it from ONNX, and compiling its Verilog in Icarus."""

from collections.abc import Iterator

import numpy as np

import perceptron_net as pn
from benchmarks.harness import Row, Setting, output_of, seconds, timed

ROWS = 20


def run(setting: Setting) -> Iterator[Row]:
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
