"""Training: against scikit-learn, a textbook Gram-matrix loop, and the cost of `pnet table`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import perceptron_net as pn
from benchmarks.harness import PNET, Result, Row, Setting, output_of, overall, peak_memory, race

# Rows, features, and enough epochs for the passes to outweigh either side's setup.
SHAPES = ((208, 60, 2000), (100_000, 20, 20), (60_000, 784, 10), (1_000_000, 8, 10))
# Whether the values are whole, which makes the run exact, and the share of labels that are flipped.
KINDS = {"floats": (False, 0), "noisy floats": (False, 0.05), "noisy whole numbers": (True, 0.05)}
GRAM_ROWS = 5000
MEMORY_ROWS = 100_000

_MEMORY_JOB = """
import numpy as np, perceptron_net as pn
rows = np.random.default_rng({seed}).normal(size=({rows}, 8))
score = rows.sum(axis=1) if "{kernel}" == "linear" else (rows**2).sum(axis=1) - 7
fit = pn.train(rows, score > 0, kernel="{kernel}", epochs=2, keep="last")
"""


def run(setting: Setting) -> Iterator[Result | Row]:
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(setting.seed)
    with threadpool_limits(1):
        for kind in KINDS:
            results = [_primal(random, *shape, kind) for shape in SHAPES]
            yield from results
            yield overall(f"Primal training on {kind}, four shapes", results)
        for kernel in ("linear", "poly", "rbf"):
            yield _dual(random, kernel)
    gate = Path(__file__).parents[1] / "examples" / "data" / "and.csv"
    yield race(
        "`pnet train` on a two-input gate", "`pnet table half_adder`",
        lambda: output_of(*PNET, "train", gate), lambda: output_of(*PNET, "table", "half_adder"),
        agree=None, rounds=9,
    )  # fmt: skip
    for kernel in ("linear", "rbf"):
        script = _MEMORY_JOB.format(seed=setting.seed, rows=MEMORY_ROWS, kernel=kernel)
        job = f"Dual training, {MEMORY_ROWS:,} rows, {kernel} kernel"
        yield {"Job": job, "Memory": peak_memory(sys.executable, "-c", script)}


def _primal(random, count: int, width: int, epochs: int, kind: str) -> Result:
    """Labels from a random plane. Both sides get the same float64 array."""
    from sklearn.linear_model import Perceptron

    whole, noise = KINDS[kind]
    rows = random.normal(size=(count, width))
    if whole:
        rows = np.rint(rows * 20)
    labels = (rows @ random.normal(size=width) > 0) ^ (random.random(count) < noise)
    rows[-1], labels[-1] = rows[0], not labels[0]  # So that neither side can finish early.

    def ours():
        fit = pn.train(rows, labels, rule="primal", epochs=epochs, keep="last")
        return [*fit.weights, fit.bias]

    def theirs():
        model = Perceptron(tol=None, shuffle=False, max_iter=epochs).fit(rows, labels)
        return [*model.coef_[0], *model.intercept_]

    ours()  # Loads the compiled loop.
    job = f"Primal training, {count:,} × {width} {kind}, {epochs} epochs"
    return race(job, "scikit-learn", ours, theirs, agree=np.allclose, rounds=3)


def _dual(random, kernel: str, epochs: int = 20) -> Result:
    rows = random.normal(size=(GRAM_ROWS, 8))
    score = rows.sum(axis=1) if kernel == "linear" else (rows**2).sum(axis=1) - 7
    labels = np.where(score > 0, 1, -1)
    options = {"gamma": 0.1} if kernel == "rbf" else {}

    def ours():
        return pn.train(rows, labels, kernel=kernel, epochs=epochs, keep="last", **options).alpha

    def textbook():
        gram = rows @ rows.T
        if kernel == "poly":
            gram = (gram + 1) ** 2
        elif kernel == "rbf":
            squares = np.diag(gram)
            gram = np.exp(-0.1 * (squares[:, None] + squares - 2 * gram))
        alpha, bias = np.zeros(len(rows)), 0
        for _ in range(epochs):
            before = alpha.sum()
            for row, label in enumerate(labels):
                if label * ((alpha * labels) @ gram[row] + bias) <= 0:
                    alpha[row] += 1
                    bias += label
            if alpha.sum() == before:
                break
        return alpha.tolist()

    ours()
    job = f"Dual training, {GRAM_ROWS:,} rows, {kernel} kernel"
    return race(job, "NumPy Gram-matrix loop", ours, textbook, rounds=3)
