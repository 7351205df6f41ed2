"""Verilator as a peer: it counts over the very rows that `pnet count` does."""

import hashlib
import os
from pathlib import Path

import perceptron_net as pn
from benchmarks.harness import output_of
from perceptron_net.logic.cells import AND
from perceptron_net.logic.lowering import lower
from perceptron_net.simulation.patterns import Patterns

_MAIN = Path(__file__).with_name("count.cpp")


def wide_sources(circuit: pn.Circuit) -> dict[str, str]:
    """An AND-inverter netlist on 512-bit wires, a row in each bit: the fastest way we know."""
    lowered = lower(circuit)
    cells, outputs = lowered.cells, range(len(lowered.outputs))
    assert all(cell[0] == AND for cell in cells.cells)

    def wire(literal: int) -> str:
        return f"{'~' * (literal & 1)}n{literal >> 1}"

    ports = [f"input [511:0] n{n}" for n in range(1, cells.first)]
    ports += [f"output [511:0] y{n}" for n in outputs]
    lines = [f"module top({', '.join(ports)});", "wire [511:0] n0 = 0;"]
    for node, (_, a, b, _) in enumerate(cells.cells, cells.first):
        lines.append(f"wire [511:0] n{node} = {wire(a)} & {wire(b)};")
    lines += [f"assign y{n} = {wire(lowered.outputs[n])};" for n in outputs]
    header = [
        f"#define WIDE_INPUTS {', '.join(f'top.n{n}.data()' for n in range(1, cells.first))}",
        f"#define WIDE_OUTPUTS {', '.join(f'top.y{n}.data()' for n in outputs)}",
    ]
    return {"top.v": "\n".join([*lines, "endmodule"]), "ports.h": _header(circuit, header)}


def threshold_sources(circuit: pn.Circuit, scratch: Path) -> dict[str, str]:
    """Our own Verilog for a network of up to 64 inputs and outputs, which takes a row at a time."""
    top, bits = pn.Builder("top"), iter(range(len(circuit.input_names)))
    top.input("x", len(circuit.input_names))
    top.part("p", circuit, [[f"x[{next(bits)}]" for _ in p.signals] for p in circuit.inputs])
    top.output("y", [f"p.{port.name}" for port in circuit.outputs])
    pn.save(top.build(), scratch / "top.v")
    return {"top.v": (scratch / "top.v").read_text(), "ports.h": _header(circuit, [])}


def _header(circuit: pn.Circuit, lines: list[str]) -> str:
    sizes = (
        f"enum {{ INPUTS = {len(circuit.input_names)}, OUTPUTS = {len(circuit.output_names)} }};"
    )
    return "\n".join([sizes, *lines, ""])


def build(sources: dict[str, str], builds: Path) -> Path:
    """The program for these sources, which is built only if `builds` does not hold it yet."""
    sources = sources | {_MAIN.name: _MAIN.read_text()}
    folder = builds / hashlib.sha256(repr(sources).encode()).hexdigest()[:16]
    if not (program := folder / "obj_dir" / "Vtop").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in sources.items():
            (folder / name).write_text(text)
        wide = ["--expand-limit", 1] * ("WIDE" in sources["ports.h"])
        output_of(
            "verilator", "--cc", "--exe", "--build", "-j", os.cpu_count(), "-O3", *wide,
            "-Wno-fatal", "-CFLAGS", "-march=native", "-MAKEFLAGS", "OPT_FAST=-O2",
            "top.v", _MAIN.name, cwd=folder,
        )  # fmt: skip
    return program


def count(program: Path, patterns: Patterns, rows: int) -> list[int]:
    words = [int(patterns.random), rows, *patterns.keys.tolist()]
    return list(map(int, output_of(program, input=" ".join(map(str, words))).split()))
