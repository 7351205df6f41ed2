"""Synthesis with the default settings, beside the published results of TLCollapseVerify.

The whole takes a quarter of an hour. For some rows only, name circuits, families or `first`:
python -m benchmarks.synthesis first iscas85 voter
"""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import geometric_mean

import perceptron_net as pn
from benchmarks.harness import PNET, Row, Setting, abc, output_of, seconds, timed
from perceptron_net.synthesis.search.walks import load_search

FAMILIES = {"iscas85": "ISCAS-85", "epfl": "EPFL", "mcnc": "MCNC"}
ABC_SECONDS = 5


def run(setting: Setting, parts: Collection[str] = ()) -> Iterator[Row]:
    def asked(*names: str) -> bool:
        return not parts or any(name in parts for name in names)

    with open(setting.corpus.parent / "expected/synthesis-peer.csv") as file:
        peers = {
            row.pop("circuit"): {k: int(v) for k, v in row.items()} for row in csv.DictReader(file)
        }
    load_search()
    ratios: dict[str, list[tuple[float, float, float]]] = {family: [] for family in FAMILIES}
    for name, peer in peers.items():
        path = next(
            p
            for suffix in ("aig", "bench", "blif")
            for p in setting.corpus.glob(f"*/{name}.{suffix}")
        )
        if not asked(name, path.parent.name):
            continue
        took, small = timed(lambda path=path: pn.synthesize(path))
        shallow = pn.synthesize(path, goal="depth")
        ours = (len(small.units), pn.info(shallow).depth, len(shallow.units))
        theirs = (peer["fewest_units"], peer["shallow_depth"], peer["shallow_units"])
        ratios[path.parent.name].append(tuple(a / b for a, b in zip(ours, theirs, strict=True)))
        cells = [f"{a:,} / {b:,}" for a, b in zip(ours, theirs, strict=True)]
        checks = dict.fromkeys(_confirmed(path, result, setting) for result in (small, shallow))
        yield _row(name, cells, seconds(took), "; ".join(checks))
    if asked("multiplier"):
        path = setting.corpus / "epfl/multiplier.aig"
        took, small = timed(lambda: pn.synthesize(path))
        sizes = [f"{len(small.units):,}", "", ""]
        yield _row("multiplier", sizes, seconds(took), _confirmed(path, small, setting))
    for family in filter(asked, FAMILIES):
        columns = zip(*ratios[family], strict=True)
        means = [f"**{geometric_mean(column):.2f}**" for column in columns]
        yield _row(f"**{FAMILIES[family]}, geometric mean**", means, "", "")
    if asked("first"):
        yield from _first_runs(setting)


def _first_runs(setting: Setting) -> Iterator[Row]:
    """With nothing compiled yet, as after installing."""
    usual = min(timed(lambda: output_of(*PNET, "table", "half_adder"))[0] for _ in range(3))
    for name in ("full_adder", "adder4", "alu"):
        cold = os.environ | {"NUMBA_CACHE_DIR": str(setting.scratch / name)}
        took, _ = timed(lambda name=name, cold=cold: output_of(*PNET, "synth", name, env=cold))
        yield {
            "First run": f"`synth {name}`",
            "Time": seconds(took),
            "Against `table half_adder`": f"{took / usual:.1f}× the time",
        }


def _row(name: str, sizes: list[str], took: str, confirmed: str) -> Row:
    headings = ("Circuit", "Units", "`--goal depth`: depth", "and units", "Time", "Confirmed by")
    return dict(zip(headings, (name, *sizes, took, confirmed), strict=True))


def _confirmed(source: Path, result: pn.Circuit, setting: Setting) -> str:
    pn.save(result, blif := setting.scratch / "result.blif")
    try:
        verdict = abc(f'cec -n "{source}" "{blif}"', timeout=ABC_SECONDS)
    except subprocess.TimeoutExpired:
        verdict = ""
    if "Networks are equivalent" in verdict:
        return "ABC"
    both, original = pn.Builder(), pn.load(source)
    inputs = [both.input(port.name, port.width) for port in original.inputs]
    sides = [both.part("source", original, inputs), both.part("result", result, inputs)]
    for port in original.outputs:
        pair = [f"{side}.{port.name}" for side in sides]
        both.output(both.gate(f"{port.name} differs", "xor", pair, each=port.width))
    differences = pn.count(both.build(), samples=10**9, seed=setting.seed).ones
    if "NOT EQUIVALENT" in verdict or any(differences.values()):
        raise SystemExit(f"{source.stem}: the synthesised circuit differs from its source")
    return "a billion rows"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(os.environ["PNET_CORPUS"])
        for row in run(Setting(corpus, Path(scratch), 0, Path(scratch)), sys.argv[1:]):
            print(f"| {' | '.join(map(str, row.values()))} |", flush=True)
