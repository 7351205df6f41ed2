"""Inputs made from the run's seed, which nothing can have been tuned to."""

import random
from pathlib import Path

import numpy as np

import perceptron_net as pn


def network(units: int, seed: int, inputs: int = 20, outputs: int = 8) -> pn.Circuit:
    """Units of three inputs with small weights, each reading the signals shortly before it."""
    rng, builder = random.Random(seed), pn.Builder("generated")
    signals = [builder.input(f"x{n}") for n in range(inputs)]
    for n in range(units):
        sources = [signals[-1], *rng.sample(signals[-60:-1], 1), signals[rng.randrange(inputs - 1)]]
        weights = [rng.choice((-3, -2, 2, 3)) for _ in sources]
        bias = -(sum(weights) // 2)
        signals.append(builder.unit(f"u{n}", weights, inputs=sources, bias=bias))
    for name in signals[-outputs:]:
        builder.output(name)
    return builder.build()


def saved(circuit: pn.Circuit, path: Path) -> Path:
    pn.save(circuit, path)
    return path


def separable_rows(rows: int, seed: int, path: Path) -> Path:
    """A CSV of eight decimals and a label, with a gap between the classes."""
    rng = np.random.default_rng(seed)
    values, normal = rng.normal(size=(2 * rows, 8)).round(3), rng.normal(size=8)
    sums = values @ normal / np.linalg.norm(normal)
    table = np.column_stack([values, sums > 0])[abs(sums) > 0.2][:rows]
    np.savetxt(path, table, "%g", ",", header="a,b,c,d,e,f,g,h,y", comments="")
    return path
