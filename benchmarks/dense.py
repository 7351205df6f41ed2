"""`pn.evaluate` on dense layers, beside NumPy's products."""

from collections.abc import Iterator

import numpy as np

import perceptron_net as pn
from benchmarks.harness import Result, Setting, race
from benchmarks.networks import in_numpy, mnist_classifier, numpy_classifier

ROWS = 50_000


def run(setting: Setting) -> Iterator[Result]:
    rng = np.random.default_rng(setting.seed)
    signs = rng.choice(np.array([-1, 1], np.float32), (ROWS, 784))
    circuit, classify = mnist_classifier(setting.corpus), numpy_classifier(setting.corpus)
    pn.evaluate(circuit, signs)
    yield race(
        f"{ROWS:,} rows of the binarised MNIST network", "NumPy float32",
        lambda: pn.evaluate(circuit, signs), lambda: classify(signs),
        agree=lambda ours, theirs: np.array_equal(ours.argmax(axis=1), theirs), rounds=7,
    )  # fmt: skip

    greys = rng.integers(0, 256, (ROWS, 784)).astype(np.float32)
    layers = _whole_layers(rng, [(512, 784), (10, 512)])
    yield _race("784-512-10, 8-bit weights, on grey levels", *layers, greys, real=True)

    sizes = [(512, 784), (256, 512), (10, 256)]
    yield _race("784-512-256-10, 8-bit weights", *_whole_layers(rng, sizes), signs)
    for kind, places in (("4-place decimal", 4), ("17-digit", 20)):
        matrices = [rng.normal(size=size).round(places) for size in sizes]
        # The extra half place keeps NumPy's rounding away from ties, where it would be wrong.
        biases = [(rng.normal(size=size[0]).round(4) + 5e-5).round(5) for size in sizes]
        yield _race(f"784-512-256-10, {kind} weights", matrices, biases, signs.astype(float))


def _whole_layers(rng, sizes):
    matrices = [rng.integers(-128, 128, size) for size in sizes]
    return matrices, [rng.integers(-128, 128, size[0]) for size in sizes]


def _race(name: str, matrices, biases, rows, *, real: bool = False) -> Result:
    circuit = pn.from_layers(matrices, biases, signals="bipolar", real=real)
    theirs = in_numpy(matrices, biases, rows.dtype)
    pn.evaluate(circuit, rows)
    return race(
        f"{ROWS:,} rows of {name}", f"NumPy {rows.dtype.name}",
        lambda: pn.evaluate(circuit, rows), lambda: theirs(rows), agree=np.array_equal,
        rounds=7,
    )  # fmt: skip
