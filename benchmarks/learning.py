"""Learning whole networks: against scikit-learn and LightGBM, and the cost of `pnet table`.

Each job also runs by itself: python -m benchmarks.learning JOB...
"""

import gzip
import os
import statistics
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

import perceptron_net as pn
from benchmarks import learning_tables
from benchmarks.harness import (
    PNET,
    Result,
    Row,
    Setting,
    output_of,
    peak_memory,
    race,
    seconds,
    timed,
)

# A task is learnable if some learner here beats the commonest label by this much.
LEARNABLE = 0.03
_DATA = Path(__file__).parents[1] / "examples" / "data"
_FASHION_JOB = """
import perceptron_net as pn
from benchmarks.learning import fashion_mnist
pn.learn(*fashion_mnist("train"), hidden=[512], max_weight=255).accuracy
"""


def run(setting: Setting) -> Iterator[Result | Row]:
    for job in JOBS.values():
        yield from job(setting)


def xor(setting: Setting) -> Iterator[Result | Row]:
    table = _DATA / "xor.csv"
    right = sum(pn.learn(table, hidden=[2], seed=seed).accuracy == 1 for seed in range(100))
    yield {
        "Job": "XOR with `--hidden 2`",
        "Result": f"right for {right} of 100 seeds",
    }
    yield race(
        "`pnet learn` on XOR, `--hidden 2`", "`pnet table half_adder`",
        lambda: output_of(*PNET, "learn", table, "--hidden", 2),
        lambda: output_of(*PNET, "table", "half_adder"),
        agree=None, rounds=9,
    )  # fmt: skip


def monk(setting: Setting) -> Iterator[Row]:
    train, test = (setting.corpus / "uci" / f"monks-1.{part}" for part in ("train", "test"))
    for kind, categorical in (("numbers", ()), ("categories", "2-7")):
        learned = pn.learn(
            train, test=test, categorical=categorical, seed=setting.seed, target="1", ignore="8"
        )
        result = f"{learned.test_accuracy:.1%} in {len(learned.circuit.units)} units"
        yield {"Job": f"MONK-1, as {kind}", "Result": result}


def tasks(setting: Setting, max_units: int | None = None) -> Iterator[Row]:
    """Each NAME.train.pla and NAME.test.pla in the folder PNET_TASKS, such as IWLS 2020's."""
    from lightgbm import LGBMClassifier

    paths = sorted(Path(os.environ.get("PNET_TASKS", setting.corpus / "tasks")).glob("*.train.pla"))
    budget, results = f", {max_units} units at most" if max_units else "", []
    for path in paths:
        name, test = path.name.removesuffix(".train.pla"), str(path).replace(".train.", ".test.")
        time, learned = timed(lambda: pn.learn(path, test=test, max_units=max_units))  # noqa: B023
        rows, held = learned.data.train, learned.data.test
        peer = LGBMClassifier(n_estimators=500, verbose=-1).fit(rows.points, rows.codes[0])
        ours, theirs = learned.test_accuracy, peer.score(held.points, held.codes[0])
        if counts := max(ours, theirs) > learned.commonest.test_accuracy + LEARNABLE:
            results.append((1 - ours, 1 - theirs, time))
        if max_units:  # Under a budget, the mean is enough.
            continue
        yield {
            "Task": name if counts else f"{name} (chance)",
            "Test error": f"{1 - ours:.2%}",
            "LightGBM": f"{1 - theirs:.2%}",
            "Method": learned.method,
            "Units": f"{len(learned.circuit.units):,}",
            "Time": seconds(time),
        }
    if results:
        ours, theirs, times = zip(*results, strict=True)
        yield {
            "Job": f"{len(results)} learnable tasks{budget}",
            "Mean test error": f"{statistics.mean(ours):.2%}",
            "LightGBM": f"{statistics.mean(theirs):.2%}",
            "Longest time": seconds(max(times)),
        }


def first_run(setting: Setting) -> Iterator[Row]:
    """The README's example, with nothing in the caches of compiled loops."""
    caches = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(setting.scratch / "caches"))
    words = [
        "learn",
        _DATA / "ring.csv",
        "--holdout",
        0.25,
        "-o",
        "ring.yaml",
        "--plot",
        "ring.png",
    ]
    time, _ = timed(lambda: output_of(*PNET, *words, cwd=setting.scratch, env=os.environ | caches))
    yield {"Job": "The README's `pnet learn`, on a fresh install", "Result": seconds(time)}


def fashion_mnist(part: str) -> tuple[np.ndarray, np.ndarray]:
    """From the folder PNET_FASHION, or where Debian's dataset-fashion-mnist puts it."""
    folder = Path(os.environ.get("PNET_FASHION", "/usr/share/datasets/fashion-mnist"))

    def read(name: str, header: int) -> np.ndarray:
        data = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)


def fashion(setting: Setting) -> Iterator[Result | Row]:
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")
    (rows, labels), (test, answers) = fashion_mnist("train"), fashion_mnist("t10k")
    floats, job = rows / np.float32(255), "Fashion-MNIST, 512 hidden units"
    mine, learned = timed(
        lambda: pn.learn(rows, labels, hidden=[512], max_weight=255, seed=setting.seed)
    )
    other, peer = timed(
        lambda: MLPClassifier([512], max_iter=20, random_state=setting.seed).fit(floats, labels)
    )
    yield Result(job, "`MLPClassifier`, 20 epochs", mine, other, other / mine)
    yield {
        "Job": job,
        "Test accuracy": f"{(learned.predict(test) == answers).mean():.2%}",
        "`MLPClassifier`": f"{peer.score(test / np.float32(255), answers):.2%}",
        "Largest weight": pn.info(learned.circuit).max_weight,
        "Memory": peak_memory(sys.executable, "-c", _FASHION_JOB),
    }


def scaling(setting: Setting) -> Iterator[Result]:
    """A comparison of two numbers under a multiplexer, with one label in fifty flipped."""
    random = np.random.default_rng(setting.seed)
    rows = random.integers(2, size=(100_000, 32), dtype=np.uint8)
    a, b = (rows[:, start : start + 8] @ (1 << np.arange(8)) for start in (0, 8))
    labels = np.where(rows[:, 16], a > b, rows[:, 17] ^ rows[:, 18]) ^ (
        random.random(len(rows)) < 0.02
    )
    pn.learn(rows[:1200], labels[:1200])  # Loads the compiled loops.
    yield race(
        "`learn` on 100,000 rows", "10,000 rows",
        lambda: pn.learn(rows, labels), lambda: pn.learn(rows[:10_000], labels[:10_000]),
        agree=None, rounds=1,
    )  # fmt: skip


JOBS = {
    "xor": xor,
    "first-run": first_run,
    "monk": monk,
    "tasks": tasks,
    "small-tasks": lambda setting: tasks(setting, 100),
    "small-tables": learning_tables.small,
    "large-tables": learning_tables.large,
    "fashion": fashion,
    "scaling": scaling,
}


@click.command()
@click.argument("jobs", nargs=-1, required=True, type=click.Choice(list(JOBS)))
@click.option(
    "--corpus", envvar="PNET_CORPUS", required=True, type=click.Path(True, path_type=Path)
)
@click.option("--seed", default=0, help="For the folds, the generated rows and the first weights.")
def main(jobs, corpus, seed):
    """Run some of the jobs, and print each row as it comes."""
    with tempfile.TemporaryDirectory() as scratch:
        for job in jobs:
            for item in JOBS[job](Setting(corpus, Path(scratch), seed, Path(scratch))):
                row = item.row() if isinstance(item, Result) else item
                print(*(f"{key}: {value}" for key, value in row.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
