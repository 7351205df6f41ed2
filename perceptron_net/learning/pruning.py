"""Budgets during training: rows go through the weights as pruning and rounding will leave them.

The gradient still moves the weights behind those, so a wire that was cut can come back.
"""

import math

import numpy as np

from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.rounding import output_columns
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Dense, Scaling
from perceptron_net.numeric.signs import Array

# From these up, rounding at the end loses too little to be worth training for.
_FINE, _FINE_IF_WIDE = 32, 7


def is_tight(options: LearnOptions, wide: bool) -> bool:
    coarse = (options.max_weight or math.inf) < (_FINE_IF_WIDE if wide else _FINE)
    return coarse or options.max_fanin is not None


def within_budgets(
    layers: list[Dense], scaling: Scaling, sample: Sample, options: LearnOptions, share: float
) -> list[Dense]:
    """The layers at this share of the run. Wires go one by one, and then rounding begins."""
    result, largest = [], options.max_weight or _FINE
    for depth, (weights, biases) in enumerate(layers):
        weights, last = weights.copy(), depth == len(layers) - 1
        rounds = largest < _FINE and share > 0.4
        for columns in output_columns(sample.classes) if last else [slice(None)]:
            part = weights[:, columns]
            scores = last and part.shape[1] > 1  # One unit reads the difference of two of these.
            if options.max_fanin:
                most = options.max_fanin // (1 + scores)
                most += int(max(len(part) - most, 0) * np.clip(1.2 - 2 * share, 0, 1) ** 3)
                weakest = np.argsort(-np.abs(part), axis=0, kind="stable")[most:]
                np.put_along_axis(part, weakest, 0, axis=0)
            if rounds:
                scale = 1 if depth else scaling.scale[:, None].clip(max=1e200)
                raw = part / scale
                raw -= raw.min(axis=1, keepdims=True) * scores
                part[:] = _on_a_grid(raw, largest, None if scores else 0) * scale
        result.append((weights, biases))
    return result


def _on_a_grid(weights: Array, largest: int, axis: int | None) -> Array:
    """Multiples of one step for each unit. A coarse grid gains by clipping the largest weights."""
    peak = np.abs(weights).max(axis, keepdims=True) + 1e-30
    sizes = np.abs(weights) / peak
    typical = (sizes**2).sum(axis, keepdims=True) / (sizes.sum(axis, keepdims=True) + 1e-30)
    step = peak * np.clip(typical * (1 + 0.5 * math.log2(largest)), 1e-3, 1) / largest
    return np.asarray(np.rint(weights / step).clip(-largest, largest) * step)
