"""One gate, by logistic regression: on every input, and on the few that matter."""

from dataclasses import replace

import numpy as np

from perceptron_net.learning.backpropagation import SHARP
from perceptron_net.learning.layered_network import Candidate
from perceptron_net.learning.learners import layered, linear
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.rounding import rounded
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Scaling
from perceptron_net.numeric.signs import Array

_MOST_FOR_NEWTON = 600  # Inputs. A step's work goes with their square.
_FINE_WEIGHT = 16  # Under a smaller budget, rounding must be part of the training.
_PLAIN = replace(SHARP, rate=0.03, decay=0.05, blur=0.3)


def learn(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """The first candidate is the plain gate, or for many classes a gate for each."""
    coarse = (options.max_weight or _FINE_WEIGHT) < _FINE_WEIGHT
    if sample.classes != (2,) or sample.inputs > _MOST_FOR_NEWTON or coarse:
        return [_by_descent(sample, options)]
    return _by_newton(sample, options)


def _by_descent(sample: Sample, options: LearnOptions) -> Candidate:
    network = layered.fit(sample, [], _PLAIN, options).network
    method = linear.ONE_GATE if sample.classes == (2,) else linear.GATE_FOR_EACH
    return Candidate(method, network, lambda rows: _by_descent(rows, options))


def _by_newton(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """Ridge regression, and then adaptive ridge, in which a weight's penalty is 1 / its square.

    That drops the inputs that earn too little, and lets the rest take any size, even a power of 2.
    """
    scaling = Scaling.of(sample)
    points = np.column_stack([scaling.apply(sample.points), np.ones(len(sample), np.float32)])
    points *= (2 * sample.label[:, None] - 1).astype(np.int8)
    counts = sample.weights.astype(np.float32)
    weights, kept = np.zeros(sample.inputs + 1), np.arange(sample.inputs + 1)
    penalties = np.append(np.full(sample.inputs, 1e-3 if sample.exact else 1.0), 1e-3)
    fan_in, found = options.max_fanin or sample.inputs, []
    for step in range(40):
        options.checkpoint(step / 40)
        weights[kept] = _newton_step(points, counts, weights[kept], penalties[kept])
        if step in (9, 39):
            found.append(weights.copy())
        if step >= 9:
            penalties[:-1] = (0.05 if sample.exact else 1) / (weights[:-1] ** 2 + 1e-12)
            most = fan_in + int(max(sample.inputs - fan_in, 0) * max(0, 1 - step / 30) ** 3)
            weights[np.argsort(-np.abs(weights[:-1]))[most:]] = 0
            weights[:-1][np.abs(weights[:-1]) < 1e-3] = 0
            if not (stays := (weights[kept] != 0) | (kept == sample.inputs)).all():
                points, kept = points[:, stays], kept[stays]
    found = found[fan_in < sample.inputs :]
    return [
        Candidate(
            linear.ONE_GATE,
            rounded([(final[:-1, None], final[-1:])], scaling, sample, options.max_weight),
            lambda rows, place=place: _by_newton(rows, options)[place],  # type: ignore[misc]
        )
        for place, final in enumerate(found)
    ]


def _newton_step(points: Array, counts: Array, weights: Array, penalties: Array) -> Array:
    """`points` are multiplied by their labels of ±1, so every sum should be positive.

    `counts` is how much each row counts.
    """

    def loss(trial: Array) -> float:
        sums = (points @ trial.astype(np.float32)).astype(np.float64)
        return float(np.logaddexp(0, -sums) @ counts + penalties @ trial**2 / 2)

    missed = 0.5 - 0.5 * np.tanh(points @ weights.astype(np.float32) / 2)
    curvature = missed * (1 - missed) * counts
    doubtful = curvature > 1e-5  # The rest add next to nothing.
    weighted = points[doubtful] * np.sqrt(curvature[doubtful, None])
    hessian = (weighted.T @ weighted).astype(np.float64)
    hessian += np.diag(penalties + 1e-5 * hessian.diagonal())
    change = np.linalg.solve(hessian, (missed * counts) @ points - penalties * weights)
    before = loss(weights)
    trials = (weights + change / 2**halvings for halvings in range(12))
    return next((trial for trial in trials if loss(trial) < before), weights)
