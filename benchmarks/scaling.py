"""Each job at one size and at ten times that size."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import perceptron_net as pn
from benchmarks import generated
from benchmarks.harness import PNET, Result, Row, Setting, peak_memory, race


def run(setting: Setting) -> Iterator[Result | Row]:
    folder, seed = setting.scratch, setting.seed

    def pair(job: str, work: Callable[[Any], Any], small: object, large: object) -> Result:
        work(small)
        return race(
            job,
            "a tenth of it",
            lambda: work(large),
            lambda: work(small),
            agree=None,
            rounds=3,
        )

    files = [
        generated.saved(generated.network(n, seed), folder / f"{n}.yaml") for n in (10_000, 100_000)
    ]
    jobs = {
        "info": pn.info,
        "check": pn.check,
        "count": pn.count,
        "convert to AIGER": lambda circuit: pn.save(circuit, folder / "c.aig"),
        "convert to YAML": lambda circuit: pn.save(circuit, folder / "c.yaml"),
        "equiv": lambda circuit: pn.equivalent(circuit, pn.merge_wires(circuit)),
    }
    for name, job in jobs.items():
        yield pair(
            f"Load and {name}, 100,000 units", lambda path, job=job: job(pn.load(path)), *files
        )

    circuit = generated.network(2000, seed, inputs=26)
    rows = np.random.default_rng(seed).integers(0, 2, (5_000_000, 26), np.uint8)
    yield pair(
        "evaluate, 5 million rows", lambda n: pn.evaluate(circuit, rows[:n]), 500_000, len(rows)
    )
    yield pair(
        "count, 3 billion rows", lambda n: pn.count(circuit, samples=n), 3 * 10**8, 3 * 10**9
    )
    table = pn.truth_table(circuit)
    yield pair(
        "table, 10 million rows", lambda n: table.head(n).save(folder / "t.csv"), 10**6, 10**7
    )
    data = [generated.separable_rows(n, seed, folder / f"{n}.csv") for n in (10**5, 10**6)]
    yield pair("Read and train, a million rows", pn.train, *data)
    yield pair(
        "tolerance, 200,000 trials",
        lambda n: pn.tolerance(pn.load("alu"), trials=n),
        20_000,
        200_000,
    )
    sources = [pn.make("adder", bits) for bits in (400, 4000)]
    yield pair(
        "synth, a 4,000-bit adder at effort 0.02", lambda c: pn.synthesize(c, effort=0.02), *sources
    )

    path = generated.saved(circuit, folder / "wide.yaml")
    held = [["--set", *(f"x{n}=0" for n in range(count))] for count in (6, 2)]
    for job, words in {
        "table, 2^20 and 2^24 rows": [("table", path, "--format", "csv", *fixed) for fixed in held],
        "count, 1 and 10 billion rows": [("count", path, "--samples", n) for n in (10**9, 10**10)],
    }.items():
        smaller, larger = (peak_memory(*PNET, *each) for each in words)
        yield {"Streamed job": job, "Memory for the smaller": smaller, "For the larger": larger}
