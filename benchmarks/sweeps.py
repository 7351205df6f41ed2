"""`count` beside Verilator and ABC. Times are for a billion rows, once the code is compiled."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import perceptron_net as pn
from benchmarks import verilator
from benchmarks.harness import (
    PNET,
    Result,
    Row,
    Setting,
    abc,
    output_of,
    overall,
    peak_memory,
    race,
    timed,
)
from perceptron_net.simulation.patterns import every_row, random_rows

NETLISTS = ("sin", "multiplier", "voter", "mem_ctrl")
BILLION = 10**9
ROWS = 1 << 27


def run(setting: Setting) -> Iterator[Result | Row]:
    paths = {name: setting.corpus / f"epfl/{name}.aig" for name in NETLISTS}
    circuits = {name: pn.load(path) for name, path in paths.items()}
    results = []
    for name, circuit in circuits.items():
        program = verilator.build(verilator.wide_sources(circuit), setting.builds)
        results.append(_against_verilator(name, circuit, program, setting.seed, ROWS))
        yield results[-1]
    yield overall("Geometric mean", results, 1.5)
    results = [_against_abc(name, circuits[name], paths[name], setting) for name in NETLISTS]
    yield from results
    yield overall("Geometric mean", results, 35)

    networks = {name: pn.load(setting.corpus / f"th/{name}.th") for name in ("c432_mc", "c6288_mc")}
    for name in ("c880", "c1908"):
        source = setting.corpus / f"iscas85/{name}.bench"
        networks[f"synthesised {name}"] = pn.synthesize(source, effort=0.2)
    for name, circuit in networks.items():
        program = verilator.build(
            verilator.threshold_sources(circuit, setting.scratch), setting.builds
        )
        yield _against_verilator(name, circuit, program, setting.seed, 1 << 21, target=20)

    def count(jobs: int) -> object:
        return pn.count(circuits["sin"], samples=BILLION, seed=setting.seed, jobs=jobs)

    count(2)
    yield race("sin, two cores", "one core", lambda: count(2), lambda: count(1), target=1.8)
    yield _from_the_file(paths["sin"], circuits["sin"])
    memory = peak_memory(*PNET, "count", paths["sin"])
    yield {"Job": "`pnet count` on every row of sin", "Memory": memory, "Target": "400 MB"}


def _ones(circuit: pn.Circuit, rows: int, seed: int) -> list[int]:
    return list(pn.count(circuit, samples=rows, seed=seed, jobs=1).ones.values())


def _against_verilator(
    name: str, circuit: pn.Circuit, program: Path, seed: int, rows: int, target: float | None = None
) -> Result:
    patterns = random_rows(len(circuit.input_names), seed)
    _ones(circuit, ROWS, seed)
    expected = _ones(circuit, rows, seed)
    return race(
        f"{name}, one core", "Verilator on our Verilog" if target else "Verilator, 512-bit wires",
        lambda: _ones(circuit, ROWS, seed), lambda: verilator.count(program, patterns, rows),
        agree=lambda _, theirs: theirs == expected, target=target,
    ).per(ROWS / BILLION, rows / BILLION)  # fmt: skip


def _against_abc(name: str, circuit: pn.Circuit, path: Path, setting: Setting) -> Result:
    """`&sim` wants a latch, and reports nothing about the outputs that could be compared."""
    blif, latched = setting.scratch / "plain.blif", setting.scratch / "latched.aig"
    abc(f'read "{path}"; write_blif "{blif}"')
    latch = f".outputs held\n.latch {circuit.input_names[0]} held 0\n.names"
    blif.write_text(re.sub(r"\.names", lambda _: latch, blif.read_text(), count=1))
    abc(f'read "{blif}"; strash; write "{latched}"')

    def simulate(frames: int) -> str:
        return abc(f'&r "{latched}"; &sim -W 256 -F {frames}')

    frames = 10**7 // len(circuit.units)
    result = race(
        f"{name}, one core", "ABC `&sim`",
        lambda: _ones(circuit, ROWS, setting.seed), lambda: simulate(frames), agree=None, target=15,
    )  # fmt: skip
    start_up = min(timed(lambda: simulate(1))[0] for _ in range(3))
    return result.per(ROWS / BILLION, 8192 * frames / BILLION / (1 - start_up / result.theirs))


def _from_the_file(path: Path, circuit: pn.Circuit) -> Result:
    sources, inputs = verilator.wide_sources(circuit), len(circuit.input_names)

    def theirs() -> list[int]:
        with tempfile.TemporaryDirectory() as folder:
            program = verilator.build(sources, Path(folder))
            return verilator.count(program, every_row(inputs), 1 << inputs)

    def ours() -> list[int]:
        return list(json.loads(output_of(*PNET, "count", path, "--json"))["ones"].values())

    job = "From the file to every row of sin (whole time)"
    return race(job, "Verilator's build and run", ours, theirs, target=25, rounds=1)
