"""Verilator as a peer: it counts over the very rows that `pnet count` does, or clocks a netlist."""

import hashlib
import os
from pathlib import Path

import perceptron_net as pn
from benchmarks.harness import output_of
from perceptron_net.simulation.listing import Patterns


def threshold_sources(circuit: pn.Circuit, scratch: Path) -> dict[str, str]:
    """Our own Verilog for a network of up to 64 inputs and outputs, which takes a row at a time."""
    top, bits = pn.Builder("top"), iter(range(len(circuit.input_names)))
    top.input("x", len(circuit.input_names))
    top.part("p", circuit, [[f"x[{next(bits)}]" for _ in p.signals] for p in circuit.inputs])
    top.output("y", [f"p.{port.name}" for port in circuit.outputs])
    pn.save(top.build(), scratch / "top.v")
    return {"top.v": (scratch / "top.v").read_text(), "ports.h": port_counts(circuit)}


def port_counts(circuit: pn.Circuit) -> str:
    return (
        f"enum {{ INPUTS = {len(circuit.input_names)}, OUTPUTS = {len(circuit.output_names)} }};\n"
    )


def build(sources: dict[str, str], builds: Path, main: str = "count.cpp", jobs: int = 0) -> Path:
    """The program for these sources, which is built only if `builds` does not hold it yet."""
    sources = sources | {main: Path(__file__).with_name(main).read_text()}
    folder = builds / hashlib.sha256(repr(sources).encode()).hexdigest()[:16]
    if not (program := folder / "obj_dir" / "Vtop").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in sources.items():
            (folder / name).write_text(text)
        output_of(
            "verilator", "--cc", "--exe", "--build", "-j", jobs or os.cpu_count(), "-O3",
            "-Wno-fatal", "-CFLAGS", "-march=native", "-MAKEFLAGS", "OPT_FAST=-O2",
            "top.v", main, cwd=folder,
        )  # fmt: skip
    return program


def count(program: Path, patterns: Patterns, rows: int) -> list[int]:
    words = [int(patterns.random), rows, *patterns.keys.tolist()]
    return list(map(int, output_of(program, input=" ".join(map(str, words))).split()))
