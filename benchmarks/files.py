"""Starting up, and reading and writing large files."""

import filecmp
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

import perceptron_net as pn
from benchmarks import generated
from benchmarks.harness import PNET, Result, Setting, output_of, race
from perceptron_net.api.tables import read_table

ROWS = 1_000_000
FEATURES = 4
BITS = 16


def run(setting: Setting) -> Iterator[Result]:
    yield race(
        "`pnet table half_adder`", "importing numpy, networkx, click and yaml",
        lambda: output_of(*PNET, "table", "half_adder"),
        lambda: output_of(sys.executable, "-c", "import numpy, networkx, click, yaml"),
        agree=None, rounds=15,
    )  # fmt: skip
    yield _write_table(setting)
    path = generated.saved(generated.network(100_000, setting.seed), setting.scratch / "big.yaml")
    yield race(
        "Load and check 100,000 units of YAML", "`yaml.load` with `CSafeLoader`",
        lambda: len(pn.load(path).units),
        lambda: len(yaml.load(path.read_bytes(), yaml.CSafeLoader)["units"]), rounds=3,
    )  # fmt: skip
    yield from _read_rows(setting)
    yield _train_on_savetxt(setting)


def _write_table(setting: Setting) -> Result:
    circuit = generated.network(200, setting.seed, inputs=22)
    source = generated.saved(circuit, setting.scratch / "wide.yaml")
    ours, theirs = setting.scratch / "ours.csv", setting.scratch / "theirs.csv"
    table, header = (
        pn.truth_table(circuit).to_array(),
        ",".join(circuit.input_names + circuit.output_names),
    )

    def agree(*_: object) -> bool:
        same = filecmp.cmp(ours, theirs, shallow=False)
        ours.unlink()  # Each round writes new files. Replacing one safely also waits for the disk.
        theirs.unlink()
        return same

    return race(
        "`pnet table --format csv`, 2^22 rows", "`numpy.savetxt` on the finished array",
        lambda: output_of(*PNET, "table", source, "--format", "csv", "-o", ours),
        lambda: np.savetxt(theirs, table, "%d", ",", header=header, comments=""),
        agree=agree, rounds=3,
    )  # fmt: skip


def _read_rows(setting: Setting) -> Iterator[Result]:
    rng = np.random.default_rng(setting.seed)
    values = rng.normal(size=(ROWS, FEATURES))
    high = values.sum(axis=1) > 0
    kinds = {
        "short decimals and a text label": (values.round(4), np.where(high, "good", "bad")),
        "17-digit floats": (values, high.astype(int)),
        "bits": (rng.integers(0, 2, (ROWS, BITS - 1)), high.astype(int)),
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
            rounds=3,
        )


def _train_on_savetxt(setting: Setting) -> Result:
    rng = np.random.default_rng(setting.seed)
    values = rng.normal(size=(47_000, 20))
    high = (values @ rng.normal(size=20) > 0) ^ (rng.random(len(values)) < 0.05)
    rows = np.column_stack([values, high])
    ours, theirs = setting.scratch / "savetxt.txt", setting.scratch / "pandas.csv"
    np.savetxt(ours, rows)
    pd.DataFrame(rows).to_csv(theirs, index=False, header=False)

    def report(path: Path) -> str:
        return output_of(*PNET, "train", path, "--allow-errors", "--epochs", 100).replace(
            str(path), ""
        )

    report(theirs)  # Compiles the loop.
    return race(
        "`pnet train` on 47,000 × 21 from `numpy.savetxt`", "the same numbers from pandas",
        partial(report, ours), partial(report, theirs), rounds=3,
    )  # fmt: skip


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
