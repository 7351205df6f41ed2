"""`pnet flips` on the binarised MNIST network, beside NumPy's products on the same neighbours."""

import json
import subprocess
from collections.abc import Iterator
from math import comb

import numpy as np

from benchmarks.harness import PNET, Result, Row, Setting, race, seconds, timed
from benchmarks.networks import numpy_classifier

SAMPLED = 200_000  # NumPy would take minutes over all the neighbours of one digit.
HARD_DIGIT = 5


def run(setting: Setting) -> Iterator[Result | Row]:
    network, table = setting.corpus / "bnn/mnist.onnx", setting.corpus / "bnn/digits.csv"
    digits = np.loadtxt(table, np.float32, delimiter=",", skiprows=1)
    classify, inputs = numpy_classifier(setting.corpus), digits.shape[1]

    def flips(rows, *options: str) -> list[dict]:
        words = ["flips", network, "--input-bits", "bipolar", "--data", rows, "--json", *options]
        return json.loads(subprocess.run([*PNET, *words], capture_output=True).stdout)["rows"]

    # NumPy's rows are written out beforehand, and go a few at a time, which suits it best.
    rng = np.random.default_rng(setting.seed)
    sample = digits[rng.integers(len(digits), size=SAMPLED)]
    sample[np.arange(SAMPLED)[:, None], rng.integers(inputs, size=(SAMPLED, 3))] *= -1
    single = 1 - 2 * np.eye(inputs, dtype=np.float32)
    by_one = [(classify(digit * single) != classify(digit[None])).sum() for digit in digits]
    flips(table, "--max", "2", "--count")  # Compiles the kernel.
    yield race(
        "`pnet flips --max 3 --count` on ten digits, for each", "NumPy float32, from a sample",
        lambda: flips(table, "--max", "3", "--count", "--timeout", "inf"),
        lambda: [classify(part) for part in np.array_split(sample, SAMPLED // 2000)],
        agree=lambda rows, _: [row["changed"][0] for row in rows] == by_one, rounds=3,
    ).per(len(digits), SAMPLED / sum(comb(inputs, k) for k in (1, 2, 3)))  # fmt: skip

    lines = table.read_text().splitlines()
    (one := setting.scratch / "digit.csv").write_text(f"{lines[0]}\n{lines[HARD_DIGIT]}\n")
    time, (found,) = timed(lambda: flips(one))
    yield {
        "Job": f"`pnet flips` on digit {HARD_DIGIT}",
        "Proved fewest": found["fewest"],
        "Time": seconds(time),
    }
