"""Run the benchmarks, and print their tables as Markdown: python -m benchmarks [SUITE...]"""

import os
import platform
import random
import re
import sys
import tempfile
from collections.abc import Iterable
from importlib import import_module
from itertools import groupby
from pathlib import Path

import click

from benchmarks.harness import Result, Row, Setting

SUITES = (
    "sweeps", "evaluation", "dense", "flips", "onnx", "files", "training", "learning", "proofs",
    "synthesis", "clocked", "attractors", "commands", "scaling",
)  # fmt: skip


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(SUITES))
@click.option(
    "--corpus", envvar="PNET_CORPUS", required=True, type=click.Path(True, path_type=Path)
)
@click.option("--seed", type=int, help="For the generated inputs.  [default: a fresh one]")
@click.option(
    "--builds",
    type=click.Path(path_type=Path),
    default="build/peers",
    help="Where the peers' slow builds are kept.",
)
@click.option("--write", type=click.Path(True, path_type=Path), help="Also update this page.")
def main(suites, corpus, seed, builds, write):
    """Time perceptron-net beside its peers. The default is every suite."""
    from perceptron_net.simulation.jit import host

    seed = random.randrange(10**6) if seed is None else seed
    machine = (
        f"{platform.machine()} {host().cpu}, {os.cpu_count()} cores, "
        f"{64 * host().vector_words}-bit vectors, Python {platform.python_version()}"
    )
    for suite in suites or SUITES:
        with tempfile.TemporaryDirectory() as scratch:
            setting = Setting(corpus.resolve(), Path(scratch), seed, builds.resolve())
            rows = []
            for item in import_module(f"benchmarks.{suite}").run(setting):
                rows.append(item.row() if isinstance(item, Result) else item)
                print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
        text = f"{_tables(rows)}\n\n*{machine}; seed {seed}.*"
        print(f"## {suite}\n\n{text}\n", flush=True)
        if write:
            start, end = f"<!-- {suite} -->", f"<!-- end of {suite} -->"
            before, after = re.split(f"{start}.*{end}", write.read_text("utf-8"), flags=re.DOTALL)
            write.write_text(f"{before}{start}\n{text}\n{end}{after}", "utf-8")


def _tables(rows: Iterable[Row]) -> str:
    tables = []
    for headings, group in groupby(rows, key=list):
        lines = [headings, ["---"] * len(headings), *(row.values() for row in group)]
        tables.append("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))
    return "\n\n".join(tables)


main()
