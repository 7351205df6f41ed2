"""`count` beside generated C, ABC and Verilator. Times are for a billion rows, once compiled."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import perceptron_net as pn
from benchmarks import generated_c, verilator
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
from perceptron_net.simulation.jit import host
from perceptron_net.simulation.listing import every_row, random_rows

NETLISTS = ("sin", "multiplier", "voter", "mem_ctrl")
BILLION = 10**9
ROWS = 1 << 27


def run(setting: Setting) -> Iterator[Result | Row]:
    widest = 64 * host().vector_words
    for bits in sorted({min(256, widest), widest}, reverse=True):
        with patch.dict(os.environ, PNET_VECTOR_BITS=str(bits)):
            host.cache_clear()
            yield from _netlists(setting, f"{bits}-bit")
            if bits <= 256:
                yield from _other_jobs(setting, f"{bits}-bit")
        host.cache_clear()


def _netlists(setting: Setting, width: str) -> Iterator[Result]:
    against_c, against_abc = [], []
    for name in NETLISTS:
        circuit = pn.load(path := setting.corpus / f"epfl/{name}.aig")
        program, job = generated_c.build(circuit, setting.builds), f"{name}, {width}"
        against_c.append(_against(job, "generated C", circuit, program, setting.seed, ROWS // 8))
        against_abc.append(_against_abc(job, circuit, path, setting))
    for results in (against_c, against_abc):
        yield from (*results, overall(f"Geometric mean, {width}", results))


def _other_jobs(setting: Setting, width: str) -> Iterator[Result | Row]:
    for name in ("c432_mc", "c6288_mc"):
        circuit = pn.load(setting.corpus / f"th/{name}.th")
        program = verilator.build(
            verilator.threshold_sources(circuit, setting.scratch), setting.builds
        )
        peer = "Verilator on our Verilog"
        yield _against(f"{name}, {width}", peer, circuit, program, setting.seed, 1 << 19)
    sin = pn.load(path := setting.corpus / "epfl/sin.aig")

    def count(jobs: int) -> object:
        return pn.count(sin, samples=BILLION // 4, seed=setting.seed, jobs=jobs)

    count(2)
    yield race(f"sin on two cores, {width}", "one core", lambda: count(2), lambda: count(1)).per(
        0.25, 0.25
    )
    yield _from_the_file(path, sin, width)
    yield {"Job": "`pnet count` on every row of sin", "Memory": peak_memory(*PNET, "count", path)}


def _ones(circuit: pn.Circuit, rows: int, seed: int) -> list[int]:
    return list(pn.count(circuit, samples=rows, seed=seed, jobs=1).ones.values())


def _against(
    job: str, peer: str, circuit: pn.Circuit, program: Path, seed: int, rows: int
) -> Result:
    patterns = random_rows(len(circuit.input_names), seed)
    _ones(circuit, ROWS, seed)
    expected = _ones(circuit, rows, seed)
    return race(
        job, peer,
        lambda: _ones(circuit, ROWS, seed), lambda: verilator.count(program, patterns, rows),
        agree=lambda _, theirs: theirs == expected, rounds=7,
    ).per(ROWS / BILLION, rows / BILLION)  # fmt: skip


def _against_abc(job: str, circuit: pn.Circuit, path: Path, setting: Setting) -> Result:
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
        job, "ABC `&sim`",
        lambda: _ones(circuit, ROWS, setting.seed), lambda: simulate(frames), agree=None, rounds=3,
    )  # fmt: skip
    start_up = min(timed(lambda: simulate(1))[0] for _ in range(3))
    return result.per(ROWS / BILLION, 8192 * frames / BILLION / (1 - start_up / result.theirs))


def _from_the_file(path: Path, circuit: pn.Circuit, width: str) -> Result:
    inputs = len(circuit.input_names)

    def theirs() -> list[int]:
        with tempfile.TemporaryDirectory() as folder:
            program = generated_c.build(circuit, Path(folder))
            return verilator.count(program, every_row(inputs), 1 << inputs)

    def ours() -> list[int]:
        return list(json.loads(output_of(*PNET, "count", path, "--json"))["ones"].values())

    job = f"From the file to every row of sin (whole time), {width}"
    return race(job, "generated C, built and run", ours, theirs, rounds=3)
