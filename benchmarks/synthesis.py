"""Synthesis with the default settings, beside the published results of TLCollapseVerify."""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import perceptron_net as pn
from benchmarks.harness import Row, Setting, abc, seconds, timed

FAMILIES = {"iscas85": "ISCAS-85", "epfl": "EPFL", "mcnc": "MCNC"}
ABC_SECONDS = 20


def run(setting: Setting) -> Iterator[Row]:
    with open(setting.corpus.parent / "expected/synthesis-peer.csv") as file:
        peers = {
            row.pop("circuit"): {k: int(v) for k, v in row.items()} for row in csv.DictReader(file)
        }
    pn.synthesize("xor")  # Compiles the search, if this is its first run here.
    ratios: dict[str, list[tuple[float, float, float]]] = {family: [] for family in FAMILIES}
    for name, peer in peers.items():
        path = next(
            p
            for suffix in ("aig", "bench", "blif")
            for p in setting.corpus.glob(f"*/{name}.{suffix}")
        )
        took, small = timed(lambda path=path: pn.synthesize(path))
        shallow = pn.synthesize(path, goal="depth")
        ours = (len(small.units), pn.info(shallow).depth, len(shallow.units))
        theirs = (peer["fewest_units"], peer["shallow_depth"], peer["shallow_units"])
        ratios[path.parent.name].append(tuple(a / b for a, b in zip(ours, theirs, strict=True)))
        cells = [f"{a:,} / {b:,}" for a, b in zip(ours, theirs, strict=True)]
        checks = dict.fromkeys(_confirmed(path, result, setting) for result in (small, shallow))
        yield _row(name, cells, seconds(took), "; ".join(checks))
    path = setting.corpus / "epfl/multiplier.aig"
    took, small = timed(lambda: pn.synthesize(path))
    yield _row(
        "multiplier",
        [f"{len(small.units):,}", "", ""],
        seconds(took),
        _confirmed(path, small, setting),
    )
    for family, found in ratios.items():
        means = [f"**{geometric_mean(column):.2f}**" for column in zip(*found, strict=True)]
        yield _row(f"**{FAMILIES[family]}, geometric mean**", means, "", "")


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
