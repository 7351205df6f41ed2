"""One gate for a table: logistic regression under ever weaker ridge penalties, on every fold."""

from functools import partial
from typing import NamedTuple

import numpy as np

from perceptron_net.learning.layered_network import LayeredNetwork, output_units
from perceptron_net.learning.logistic import FREE, newton_step
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.rounding import rounded
from perceptron_net.learning.scaling import Dense, Scaling
from perceptron_net.learning.trials import Folds, Trial
from perceptron_net.numeric.signs import Array

METHODS = ONE_GATE, GATE_FOR_EACH = "one gate", "a gate for each class"
_PENALTIES = (100, 25, 6, 1.5, 0.3, 0.05)
_STEPS = 2  # For each penalty, which starts where the last one ended.
_MOST_AXES = 200  # A step's work goes with the square of the inputs.


class Gate(NamedTuple):
    """The (runs, width, rows) scores, and each run's layer on the scaled inputs."""

    scores: Array
    layers: list[Dense]
    scaling: Scaling


def learn(folds: Folds, options: LearnOptions) -> tuple[list[Trial], Gate]:
    """The trials, and the best of them, which other learners can build on."""
    sample, scaling = folds.sample, Scaling.of(folds.sample)
    points = scaling.apply(sample.points)
    axes = _main_axes(points) if sample.inputs > _MOST_AXES else None
    points = points if axes is None else points @ axes
    terms = np.vstack([np.ones(len(sample), np.float32), points.T])
    votes = np.zeros((len(folds.weights), len(sample.wanted), len(terms)), np.float32)
    scores, gates = votes @ terms, {}
    method, units = METHODS[sample.classes != (2,)], output_units(sample.classes[0])

    def network(layer: Dense) -> LayeredNetwork:
        return rounded([layer], scaling, sample, options.max_weight, keep_scores=True)

    for done, penalty in enumerate(_PENALTIES):
        options.checkpoint(done / len(_PENALTIES))
        penalties = np.array([FREE, *[penalty] * (len(terms) - 1)], np.float32)
        for _ in range(_STEPS):
            votes, scores = newton_step(
                terms[None], votes, scores, sample.wanted, folds.weights, penalties
            )
        layers = [(v[:, 1:].T if axes is None else axes @ v[:, 1:].T, v[:, 0]) for v in votes]
        trial = folds.trial(method, units, scores, partial(network, layers[-1]))
        gates[trial] = Gate(scores, layers, scaling)
    best = min(gates, key=lambda trial: trial.loss)
    return [best], gates[best]


def _main_axes(points: Array) -> Array:
    """A ridge penalty leaves little weight on the axes along which the rows hardly vary."""
    if len(points) > points.shape[1]:
        return np.asarray(np.linalg.eigh(points.T @ points)[1][:, -_MOST_AXES:])
    squares, rows = (part[..., -_MOST_AXES:] for part in np.linalg.eigh(points @ points.T))
    kept = squares > 1e-5 * squares[-1]
    return np.asarray(points.T @ rows[:, kept] / np.sqrt(squares[kept]))
