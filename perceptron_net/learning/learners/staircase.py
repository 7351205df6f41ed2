"""Any function of one weighted sum: of a count of bits, or of a number with digits in some order.

The weights are found by hill climbing, so that rows with nearby sums have the same label.
"""

import math
from collections.abc import Iterator

import numpy as np

from perceptron_net.learning.layered_network import Candidate, from_logic
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array
from perceptron_net.synthesis.network import Assembler
from perceptron_net.synthesis.sums import by_groups

_MOST_DIGITS = 26
_MOST_COUNTED = 200
_PASSES = 4


def learn(sample: Sample, options: LearnOptions) -> list[Candidate]:
    if sample.reals.any() or sample.inputs > _MOST_COUNTED:
        return []
    rows = sample.unweighted().at_most()
    found = [_fitted(sample, _as_a_count(rows, options), "function of a count")]
    if sample.inputs <= _MOST_DIGITS:
        found.append(_fitted(sample, _as_a_number(rows, options), "function of a number"))
    return found


def _as_a_count(sample: Sample, options: LearnOptions) -> Array:
    """Weights of −1, 0 and 1 whose sum says the most about the label."""
    classes, columns = sample.classes[0], np.ascontiguousarray(sample.points.T, np.int16)

    def impurity(sums: Array) -> float:
        cells = (sums + sample.inputs).astype(np.intp) * classes + sample.label
        table = np.bincount(cells, minlength=(2 * sample.inputs + 1) * classes).reshape(-1, classes)
        return -float(((table**2).sum(axis=1) / np.maximum(table.sum(axis=1), 1)).sum())

    weights, sums = np.ones(sample.inputs, np.int64), columns.sum(axis=0)
    for _ in range(_PASSES):
        for column, values in enumerate(columns):
            options.checkpoint(0)
            rest = sums - weights[column] * values
            weights[column] = min((0, 1, -1), key=lambda weight: impurity(rest + weight * values))
            sums = rest + weights[column] * values
    return weights


def _as_a_number(sample: Sample, options: LearnOptions) -> Array:
    """Powers of two with signs, such that the label seldom changes as the sum grows.

    It starts with the inputs in the order of how often flipping one changes the label.
    """
    points, classes, count = sample.points.astype(np.float64), sample.classes[0], sample.inputs
    powers = 2.0 ** np.arange(count)

    def in_order(weights: Array) -> tuple[Array, Array]:
        keys = np.sort((points @ weights).astype(np.int64) * classes + sample.label)
        return keys // classes, keys % classes

    def changes(weights: Array) -> int:
        options.checkpoint(0)
        return int(np.count_nonzero(np.diff(in_order(weights)[1])))

    keys, labels = in_order(powers)
    influence = []
    for column in range(count):
        places = np.searchsorted(keys, keys ^ 1 << column).clip(max=len(keys) - 1)
        paired = keys[places] == keys ^ 1 << column
        influence.append((labels != labels[places])[paired].sum() / (paired.sum() + 1))
    weights = powers[np.argsort(np.argsort(influence, kind="stable"))]
    for _ in range(_PASSES):
        before = weights
        for column in np.argsort(-np.abs(weights)):
            weights = min(_moved(weights, column), key=changes)
        if (before == weights).all() or changes(weights) > len(sample) / 5:
            break
    return weights.astype(np.int64)


def _moved(weights: Array, column: int) -> Iterator[Array]:
    """The weights as they are, and then with one digit in each other place, or inverted."""
    yield weights
    yield np.where(np.arange(len(weights)) == column, -weights, weights)
    places = np.log2(np.abs(weights))
    for place in range(len(weights) + 1):
        ranks = np.where(np.arange(len(weights)) == column, place - 0.5, places)
        yield np.sign(weights) * 2.0 ** np.argsort(np.argsort(ranks))


def _fitted(sample: Sample, weights: Array, method: str) -> Candidate:
    """Each sum takes its commonest label, and the steps lie halfway between the sums."""
    classes, low = sample.classes[0], int(weights[weights < 0].sum())
    sums, places = np.unique(sample.points @ weights - low, return_inverse=True)
    table = np.bincount(places * classes + sample.label, sample.weights, len(sums) * classes)
    labels = table.reshape(-1, classes).argmax(axis=1)
    edges = np.concatenate([[0], (sums[:-1] + sums[1:]) // 2 + 1, [np.abs(weights).sum() + 1]])
    assembler, outputs = Assembler(sample.inputs), []
    literals = zip(assembler.input_literals, weights.tolist(), strict=True)
    terms = {literal ^ (weight < 0): abs(weight) for literal, weight in literals if weight}
    for label in range(int(classes == 2), classes):
        steps = edges[
            np.flatnonzero(np.diff(labels == label, prepend=False, append=False))
        ].tolist()
        runs = list(zip(steps[::2], steps[1::2], strict=True))
        size = math.isqrt(len(runs) // 2) if len(runs) > 8 else len(runs)
        outputs.append(by_groups(assembler, terms, runs, size) if runs else 0)
    network = from_logic(assembler.finish(outputs))
    return Candidate(method, network, lambda rows: _fitted(rows, weights, method))
