"""From the floats that a gradient found to the smallest whole weights that do as well."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from perceptron_net.learning.layered_network import Layer, LayeredNetwork
from perceptron_net.learning.logistic import brier
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Dense, Scaling
from perceptron_net.numeric.signs import Array

_LARGEST_WEIGHTS = (1, 2, 3, 4, 7, 15, 31, 63, 127, 255, 1023, 4095, 65535)
_LARGE_NETWORK = 5000  # Wires. Past this, trying each size would cost more than it saves.
_WEIGHT_IF_LARGE = 255
_COARSEST_ON_REALS = 7  # Between real rows, a line's direction matters.
_MISTAKES_TO_ALLOW_ANOTHER = 20  # Smaller weights are worth one new mistake for so many old ones.
_LOSS_TO_SPARE = 0.01  # The share by which smaller weights may raise the Brier score.
_ALIKE_IN_SCALE = 4.5  # Inputs whose scales differ by this factor at most need no finer weights.
_LEAST_LEVELS = 8  # Whole weights must leave this many to the input of the largest scale.


def allows_whole_weights(scaling: Scaling, max_weight: int | None) -> bool:
    """Inputs of very different scales need weights that differ more than a budget may allow."""
    return max_weight is None or scaling.ratio <= max(max_weight / _LEAST_LEVELS, _ALIKE_IN_SCALE)


def rounded(
    layers: Sequence[Dense], scaling: Scaling, sample: Sample, max_weight: int | None,
    keep_scores: bool = False,
) -> LayeredNetwork:  # fmt: skip
    """The network with its scaling folded in. The last layer holds every target's outputs.

    With `keep_scores`, for one target, its scores must stay as good, and not only its answers.
    """
    most = max_weight or math.inf
    if sum(weights.size for weights, _ in layers) > _LARGE_NETWORK:
        return _with_whole_weights(layers, scaling, sample, min(_WEIGHT_IF_LARGE, most), max_weight)
    rows = sample if sample.exact else sample.at_most()
    finest = min(_LARGEST_WEIGHTS[-1], most)
    best = _with_whole_weights(layers, scaling, sample, finest, max_weight)
    wrong = rows.wrong(best.answers(rows.points))

    def loss(network: LayeredNetwork) -> float:
        return float(brier(network.scores(rows.points)[0], rows.wanted) @ rows.weights)

    most_loss = loss(best) * (1 + _LOSS_TO_SPARE) if keep_scores and not sample.exact else None
    coarsest = _COARSEST_ON_REALS if sample.reals.any() else 1
    for largest in (size for size in _LARGEST_WEIGHTS if coarsest <= size < finest):
        network = _with_whole_weights(layers, scaling, sample, largest, max_weight)
        new = rows.wrong(network.answers(rows.points)) & ~wrong
        as_right = new @ rows.weights <= wrong @ rows.weights // _MISTAKES_TO_ALLOW_ANOTHER
        if as_right and (most_loss is None or loss(network) <= most_loss):
            return network
    return best


def output_columns(classes: Sequence[int]) -> list[slice]:
    """Each target's columns in the last layer."""
    edges = np.cumsum([0, *(1 if count == 2 else count for count in classes)]).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _with_whole_weights(
    layers: Sequence[Dense], scaling: Scaling, sample: Sample, largest: float, limit: int | None
) -> LayeredNetwork:
    made: list[Layer] = []
    first, outputs = 0, output_columns(sample.classes)
    for depth, (weights, biases) in enumerate(layers):
        sources = first + np.arange(len(weights))
        first += len(weights)
        half = np.full(len(weights), 0.5)
        inputs = Scaling(half, half) if depth else scaling
        last = depth == len(layers) - 1
        for units in outputs if last else [slice(None)]:
            dense = (weights[:, units], biases[units])
            reals = np.zeros(len(weights), bool) if depth else sample.reals
            made.append(Layer(sources, *_whole(dense, inputs, reals, last, largest, limit)))
    return LayeredNetwork(sample.reals, tuple(made[: -len(outputs)]), tuple(made[-len(outputs) :]))


def _whole(
    dense: Dense, inputs: Scaling, reals: Array, last: bool, largest: float, limit: int | None
) -> tuple[Array, Array, float]:
    """Weights on unscaled sources, up to about `largest`; thresholds; and what each 1 is worth."""
    weights, biases = dense[0].T / inputs.scale, dense[1].astype(np.float64)
    scores = last and len(weights) > 1
    # Only the differences between scores become weights, and they must share a scale.
    floor = weights.min(axis=0) * scores
    weights = weights - floor
    axis = None if scores else 1
    peak = np.abs(weights).max(axis=axis, keepdims=True)
    peak[peak == 0] = 1
    finest = largest * (inputs.ratio if inputs.ratio > _ALIKE_IN_SCALE else 1)
    factor = min(finest, limit or math.inf) / peak
    whole = np.rint(weights * factor) + np.rint(floor * factor)  # A 0 stays 0.
    worth = float(1 / factor[0, 0])
    # Each sum stays as it was at the centre of the data.
    thresholds = whole @ inputs.centre - biases * factor[:, 0]
    if not reals.any():
        return whole, np.rint(thresholds) if scores else np.ceil(thresholds), worth
    spread = np.abs(whole * np.where(np.isfinite(inputs.scale), inputs.scale, 0)).max(axis=1)
    spread = spread[spread > 0].min(initial=np.inf) if spread.any() else 1
    return whole, _to_places(thresholds, math.ceil(math.log10(8 * largest / spread))), worth


def _to_places(values: Array, places: int) -> Array:
    """Python's rounding, unlike NumPy's, always gives the float of a short decimal."""
    return np.reshape([round(value, places) for value in values.ravel().tolist()], values.shape)
