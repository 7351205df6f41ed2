"""Logistic regression's arithmetic, for many runs at once.

Scores are (..., width, rows) log-odds. The width is 1 for two classes, where the low class always
scores 0, and otherwise the number of classes.
"""

import numpy as np

from perceptron_net.numeric.signs import Array

FREE = 0.01
"""The penalty on a bias: next to none, but enough for a class that a fold lacks."""

_LEAST_LOG_ODDS = -30  # It keeps out subnormal floats, which are slow.
_LONGEST_STEP = 1.5  # In Newton steps.
_LARGEST_CHANGE = 8  # In a row's score. Further away, the loss is nothing like a parabola.
_CALIBRATION_STEPS = 12
_CLOSE_ENOUGH = 0.02  # The share by which a last step changes the factor.


def chances(scores: Array) -> Array:
    if scores.shape[-2] == 1:
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * scores))
    odds = np.exp(np.maximum(scores - scores.max(axis=-2, keepdims=True), _LEAST_LOG_ODDS))
    return np.asarray(odds / odds.sum(axis=-2, keepdims=True))


def brier(scores: Array, wanted: Array) -> Array:
    """Each row's squared error in its chances: from 0, to 1 for a mistake made with certainty."""
    squares = ((chances(scores) - wanted) ** 2).sum(axis=-2)
    return np.asarray(squares if len(wanted) == 1 else squares / 2)


def newton_step(
    terms: Array, votes: Array, scores: Array, wanted: Array, weights: Array, penalties: Array
) -> tuple[Array, Array]:
    """Better (runs, width, terms) votes for the (runs, terms, rows) terms, and the new scores.

    `weights` is (runs, 1, rows). Each class steps as if the others stood still, which is far
    cheaper, and the length of the whole step is then set by the true curvature.
    """
    given, across = chances(scores), terms.swapaxes(1, 2)
    slope = ((wanted - given) * weights) @ across - penalties * votes
    curvature = given * (1 - given) * weights
    hessians = np.stack([(terms * own[:, None]) @ across for own in curvature.swapaxes(0, 1)], 1)
    step = np.linalg.solve(hessians + np.diag(penalties), slope[..., None])[..., 0]
    change = step @ terms
    variance = (given * change**2).sum(axis=1) - (given * change).sum(axis=1) ** 2
    bend = (variance * weights[:, 0]).sum(axis=1) + (penalties * step**2).sum(axis=(1, 2))
    length = np.clip((slope * step).sum(axis=(1, 2)) / (bend + 1e-9), 0, _LONGEST_STEP)
    # A row that is already sure, and grows surer, may go as far as it likes.
    against = (change * (given - wanted) * (weights > 0)).max(axis=(1, 2))
    length = np.minimum(length, _LARGEST_CHANGE / np.maximum(against, 1e-9))[:, None, None]
    return votes + length * step, scores + length * change


def calibration(scores: Array, wanted: Array, weights: Array) -> float:
    """The factor that makes these scores the likeliest log-odds. It is above 0, so no answer moves.

    As in Platt's method, the labels are taken as slightly unsure, so a perfect score stays finite.
    """
    doubt = 2 / (len(weights) + 4)
    wanted = wanted * (1 - doubt) + doubt / max(len(wanted), 2)
    factor = 1.0
    for _ in range(_CALIBRATION_STEPS):
        given = chances(factor * scores)
        expected = (given * scores).sum(axis=0)
        slope = float(((wanted * scores).sum(axis=0) - expected) @ weights)
        bend = float(((given * scores**2).sum(axis=0) - expected**2) @ weights)
        ratio = min(max(1 + slope / (factor * max(bend, 1e-9)), 0.5), 2)
        factor *= ratio
        if abs(ratio - 1) < _CLOSE_ENOUGH:
            break
    return factor
