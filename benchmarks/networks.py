"""The corpus's binarised MNIST network, from its saved arrays."""

from itertools import combinations
from pathlib import Path

import numpy as np

import perceptron_net as pn


def mnist_layers(corpus: Path) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The hidden blocks, with batch normalisation folded into whole thresholds, and the scores."""
    saved, matrices, biases = np.load(corpus / "bnn/mnist.npz"), [], []
    for block in range(4):
        keys = ("lin/W", "lin/b", "bn/gamma", "bn/beta", "bn/avg_mean", "bn/avg_var")
        weights, bias, gamma, beta, mean, variance = (saved[f"blocks/{block}/{k}"] for k in keys)
        sign = np.sign(gamma)
        matrices.append((weights * sign[:, None]).astype(int))
        biases.append(
            np.floor(sign * (bias - mean + beta * np.sqrt(variance + 2e-5) / gamma)).astype(int)
        )
    return [*matrices, saved["output_lin/W"].astype(int)], [*biases, saved["output_lin/b"]]


def mnist_classifier(corpus: Path) -> pn.Circuit:
    """The network with a one-hot class: a unit for each pair of scores, and one for each winner."""
    (*matrices, scores), (*biases, offsets) = mnist_layers(corpus)
    pairs = np.array(
        [np.eye(10, dtype=int)[[a, b]].T @ (1, -1) for a, b in combinations(range(10), 2)]
    )
    return pn.from_layers(
        [*matrices, pairs @ scores, pairs.T],
        [*biases, pairs @ offsets, [-8] * 10],
        signals="bipolar",
    )


def in_numpy(matrices, biases, dtype):
    """The layers as one would run them in NumPy: a product, a bias and a sign for each."""
    layers = [
        (m.T.astype(dtype, order="C"), b.astype(dtype))
        for m, b in zip(matrices, biases, strict=True)
    ]

    def run(values: np.ndarray) -> np.ndarray:
        for matrix, bias in layers:
            values = values @ matrix
            values += bias
            np.copysign(1, values, out=values)
        return values

    return run


def numpy_classifier(corpus: Path):
    """The class of each row, by float32 products."""
    (*matrices, scores), (*biases, offsets) = mnist_layers(corpus)
    hidden, scores = in_numpy(matrices, biases, np.float32), scores.T.astype(np.float32)
    return lambda rows: (hidden(rows) @ scores + offsets).argmax(axis=1)
