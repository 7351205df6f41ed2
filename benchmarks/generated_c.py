"""Generated C as a peer: a statement for each gate, on vectors as wide as ours."""

import hashlib
from pathlib import Path

import perceptron_net as pn
from benchmarks.harness import output_of
from benchmarks.verilator import port_counts
from perceptron_net.logic.cells import AND
from perceptron_net.logic.lowering import lower
from perceptron_net.simulation.jit import host

_MAIN = Path(__file__).with_name("count.cpp")
_WITHOUT = {8: [], 4: ["-mno-avx512f"], 2: ["-mno-avx"]}


def build(circuit: pn.Circuit, builds: Path) -> Path:
    """A program like Verilator's, which is built only if `builds` does not hold it yet."""
    lowered, words = lower(circuit), host().vector_words
    cells = lowered.cells
    assert all(cell[0] == AND for cell in cells.cells)

    def wire(literal: int) -> str:
        node = literal >> 1
        return "~" * (literal & 1) + (f"x[{node - 1}]" if 0 < node < cells.first else f"n{node}")

    gates = enumerate(cells.cells, cells.first)
    lines = [
        port_counts(circuit),
        f"#define GENERATED_WORDS {words}",
        f"typedef uint64_t Wire __attribute__((vector_size({8 * words})));",
        "__attribute__((noinline)) void run(const Wire* __restrict x, Wire* __restrict y) {",
        "const Wire n0 = {};",
        *(f"Wire n{node} = {wire(a)} & {wire(b)};" for node, (_, a, b, _) in gates),
        *(f"y[{n}] = {wire(literal)};" for n, literal in enumerate(lowered.outputs)),
        "}",
    ]
    header = "\n".join(lines)
    folder = builds / hashlib.sha256((header + _MAIN.read_text()).encode()).hexdigest()[:16]
    if not (program := folder / "count").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "ports.h").write_text(header)
        flags = ["-O2", "-march=native", *_WITHOUT[words], "-I", folder]
        output_of("g++", *flags, _MAIN, "-o", program)
    return program
