"""`run` beside Verilator, on one core with 256-bit vectors. Times are for a million steps."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import perceptron_net as pn
from benchmarks import verilator
from benchmarks.harness import PNET, Result, Row, Setting, output_of, overall, peak_memory, race
from perceptron_net.simulation.jit import host

NETLISTS = ("s5378", "s15850", "s38584")
STEPS = 1_000_000
RUNS = 256

_OPERATORS = {"AND": "&", "NAND": "&", "OR": "|", "NOR": "|", "NOT": "", "BUFF": ""}


def run(setting: Setting) -> Iterator[Result | Row]:
    paths = [setting.corpus / f"iscas89/{name}.bench" for name in NETLISTS]
    with patch.dict(os.environ, PNET_VECTOR_BITS="256"):
        host.cache_clear()
        for title, job in (
            ("one long run", _one_run),
            ("one long run that never forgets", _never_forgetting),
            (f"{RUNS} runs at once", _many_runs),
            ("from the file to CSV (whole time)", _from_the_file),
        ):
            results = [job(f"{path.stem}, {title}", path, setting) for path in paths]
            yield from (*results, overall(f"Geometric mean, {title}", results))
    host.cache_clear()
    memory = peak_memory(*PNET, "run", paths[-1], "--seed", 0, "--steps", 10 * STEPS)
    yield {"Job": f"`pnet run` for ten million steps of {NETLISTS[-1]}", "Memory": memory}


def _one_run(job: str, path: Path, setting: Setting) -> Result:
    circuit = pn.load(path)
    return _against(job, circuit, path, _random_rows(circuit, setting, STEPS), setting)


def _never_forgetting(job: str, path: Path, setting: Setting) -> Result:
    """A free-running counter is added, so that no guess at a later state is ever right."""
    lines, carry = [path.read_text(), "count0 = DFF(next0)", "next0 = NOT(count0)"], "count0"
    for bit in range(1, 24):
        lines += [
            f"count{bit} = DFF(next{bit})",
            f"carry{bit} = AND(count{bit}, {carry})",
            f"neither{bit} = NOR(count{bit}, {carry})",
            f"next{bit} = NOR(carry{bit}, neither{bit})",
        ]
        carry = f"carry{bit}"
    (counting := setting.scratch / path.name).write_text("\n".join([*lines, f"OUTPUT({carry})\n"]))
    return _one_run(job, counting, setting)


def _many_runs(job: str, path: Path, setting: Setting) -> Result:
    circuit = pn.load(path)
    rows = _random_rows(circuit, setting, RUNS, STEPS // RUNS)
    return _against(job, circuit, path, rows, setting)


def _against(
    job: str, circuit: pn.Circuit, path: Path, rows: np.ndarray, setting: Setting
) -> Result:
    """Verilator takes all the steps as one run. It is checked against our last run by itself."""
    program = verilator.build(_sources(path), setting.builds, "steps.cpp")
    last = (-1,) * (rows.ndim - 2)
    expected = int(output_of(program, _inputs_file(rows[last], setting)))
    inputs = _inputs_file(rows, setting)
    for _ in range(10):  # Until it has compiled all that it will.
        pn.run(circuit, rows)
    millions = rows[..., 0].size / STEPS
    return race(
        job, "Verilator", lambda: pn.run(circuit, rows).outputs, lambda: output_of(program, inputs),
        agree=lambda outputs, _: _checksum(outputs[last]) == expected, rounds=3,
    ).per(millions, millions)  # fmt: skip


def _from_the_file(job: str, path: Path, setting: Setting) -> Result:
    """We write every row, and Verilator only its checksum."""
    inputs = _inputs_file(_random_rows(pn.load(path), setting, STEPS), setting)

    def ours() -> None:
        words = ["run", path, "--seed", setting.seed, "--steps", STEPS, "--format", "csv"]
        subprocess.run(
            [*PNET, *map(str, words)],
            check=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def theirs() -> str:
        with tempfile.TemporaryDirectory() as folder:
            return output_of(verilator.build(_sources(path), Path(folder), "steps.cpp", 1), inputs)

    return race(job, "Verilator, built and run", ours, theirs, agree=None, rounds=1)


def _random_rows(circuit: pn.Circuit, setting: Setting, *shape: int) -> np.ndarray:
    generator = np.random.default_rng(setting.seed)
    return generator.integers(0, 2, (*shape, len(circuit.input_names)), np.uint8)


def _words(bits: np.ndarray, size: int) -> np.ndarray:
    """Each row's bits in words of so many bytes."""
    packed = np.packbits(bits.reshape(-1, bits.shape[-1]), axis=1, bitorder="little")
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % size))).view(f"<u{size}")


def _inputs_file(rows: np.ndarray, setting: Setting) -> Path:
    _words(rows, 8).tofile(path := setting.scratch / "inputs.bin")
    return path


def _checksum(outputs: np.ndarray) -> int:
    weights = 2 * np.arange(len(outputs), dtype=np.uint64) + 1
    return int(_words(outputs, 4).sum(axis=1, dtype=np.uint64) @ weights)


def _sources(path: Path) -> dict[str, str]:
    """The netlist gate for gate, with a `reg` for each latch, and not by way of our reader."""
    text = re.sub(r"#.*", "", path.read_text())
    inputs, outputs = (re.findall(rf"{side}\((\w+)\)", text) for side in ("INPUT", "OUTPUT"))
    lines = [f"module top(input clock, input [63:0] x, output [{len(outputs) - 1}:0] y);"]
    lines += [f"wire _{name} = x[{bit}];" for bit, name in enumerate(inputs)]
    logic, latches = [], []
    for name, gate, listed in re.findall(r"(\w+) *= *(\w+)\((.*)\)", text):
        sources = [f"_{source.strip()}" for source in listed.split(",")]
        lines.append(f"reg _{name} = 0;" if gate == "DFF" else f"wire _{name};")
        if gate == "DFF":
            latches.append(f"_{name} <= {sources[0]};")
        else:
            logic.append(
                f"assign _{name} = {'~' * (gate[0] == 'N')}({_OPERATORS[gate].join(sources)});"
            )
    logic += [f"assign y[{bit}] = _{name};" for bit, name in enumerate(outputs)]
    lines += [*logic, "always @(posedge clock) begin", *latches, "end", "endmodule\n"]
    return {"top.v": "\n".join(lines)}
