"""Reading a million rows of CSV into arrays, against pandas."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Result, Setting, race
from perceptron_net.tables.reader import read_table

ROWS = 1_000_000
FEATURES = 8
TARGET = 1 / 5  # At most five times the peer's time.


def run(setting: Setting) -> Iterator[Result]:
    rng = np.random.default_rng(setting.seed)
    values = rng.normal(size=(ROWS, FEATURES))
    high = values.sum(axis=1) > 0
    kinds = {
        "short decimals and a text label": (values.round(4), np.where(high, "good", "bad")),
        "17-digit floats": (values, high.astype(int)),
        "bits": ((values > 0).astype(int), high.astype(int)),
    }
    path = setting.scratch / "rows.csv"
    for kind, (features, labels) in kinds.items():
        frame = pd.DataFrame(features).add_prefix("x").assign(y=labels)
        frame.to_csv(path, index=False)
        yield race(
            f"Read a million rows of {kind}",
            "pandas.read_csv",
            partial(_arrays, path),
            partial(pd.read_csv, path),
            agree=partial(_agree, frame),
            target=TARGET,
            rounds=3,
        )


def _arrays(path: Path) -> list[Any]:
    """Every column as training takes it. The reader parses a column only when asked."""
    return [c.categories() if c.kind == "text" else c.numbers() for c in read_table(path).columns]


def _agree(written: pd.DataFrame, ours: list[Any], theirs: pd.DataFrame) -> bool:
    """Ours must be exactly what was written. By default, pandas may miss the last digits."""
    *features, labels = ours
    if isinstance(labels, tuple):
        labels = np.array(labels.values)[labels.codes]
    matrix = np.column_stack(features)
    return (
        np.array_equal(matrix, written.iloc[:, :-1])
        and np.allclose(matrix, theirs.iloc[:, :-1], rtol=1e-9)
        and labels.tolist() == theirs["y"].tolist()
    )
