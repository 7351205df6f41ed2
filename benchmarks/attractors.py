"""Every basin of random threshold nets, beside BoolNet's exhaustive search."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import perceptron_net as pn
from benchmarks.harness import PNET, Result, Row, Setting, output_of, overall, peak_memory, timed
from benchmarks.harness import seconds as as_seconds

UNITS, FAN_IN, NETS, MOST_UNITS = 24, 5, 3, 30
WEIGHTS = (-3, -2, -1, 1, 2, 3)
ROUNDS = 3

# It times the search alone. Without its table of transitions, BoolNet gives no basins.
BOOLNET = """
library(BoolNet)
genes <- lapply(strsplit(readLines(commandArgs(TRUE)[1]), " "), as.integer)
interactions <- lapply(genes, function(g) list(input = g[1:%d], func = g[-(1:%d)], expression = ""))
net <- list(interactions = interactions, genes = paste0("x", seq_along(genes)),
            fixed = rep(-1, length(genes)))
class(net) <- "BooleanNetwork"
time <- system.time(found <- getAttractors(net, method = "exhaustive", returnTable = TRUE))
cat(time[["elapsed"]], sapply(found$attractors, function(a) a$basinSize))
""" % (FAN_IN, FAN_IN)  # noqa: UP031


def run(setting: Setting) -> Iterator[Result | Row]:
    rng = np.random.default_rng(setting.seed)
    ours, theirs, script = (setting.scratch / name for name in ("net.yaml", "net.txt", "basins.R"))
    script.write_text(BOOLNET)
    jobs = {
        "in Python": lambda: [each.basin for each in pn.attractors(ours).attractors],
        "by `pnet attractors`": lambda: [
            each["basin"]
            for each in json.loads(output_of(*PNET, "attractors", ours, "--json"))["attractors"]
        ],
    }
    results = {name: [] for name in jobs}
    for _ in range(NETS):
        write_net(rng, UNITS, ours, theirs)
        time, *basins = map(float, output_of("Rscript", script, theirs).split())
        for name, job in jobs.items():
            mine, found = sorted(timed(job) for _ in range(ROUNDS))[ROUNDS // 2]
            if found != sorted(basins, reverse=True):
                raise SystemExit(f"{name}: our basins differ from those of BoolNet")
            results[name].append(Result(name, "BoolNet's search alone", mine, time, time / mine))
    for name, each in results.items():
        yield overall(f"Every basin of {UNITS} units, {name}", each)

    write_net(rng, MOST_UNITS, ours, theirs)
    time, memory = timed(lambda: peak_memory(*PNET, "attractors", ours))
    yield {"Job": f"Every basin of {MOST_UNITS} units", "Time": as_seconds(time), "Memory": memory}


def write_net(rng: np.random.Generator, units: int, ours: Path, theirs: Path) -> None:
    """BoolNet is given each unit's sources, and then its truth table."""
    builder, lines = pn.Builder("net", update="together"), []
    rows = np.arange(1 << FAN_IN)[:, None] >> np.arange(FAN_IN)[::-1] & 1
    for unit in range(units):
        sources, weights = rng.choice(units, FAN_IN, replace=False), rng.choice(WEIGHTS, FAN_IN)
        wires = {f"x{source}": int(w) for source, w in zip(sources, weights, strict=True)}
        builder.output(builder.unit(f"x{unit}", wires, bias=-0.5))
        lines.append(" ".join(map(str, [*sources + 1, *(rows @ weights > 0).astype(int)])))
    pn.save(builder.build(), ours)
    theirs.write_text("\n".join(lines) + "\n")
