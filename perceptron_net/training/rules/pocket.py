"""The pocket algorithm, after the event: which of a run's past weights had the fewest errors."""

import numpy as np

from perceptron_net.datasets.matrix import blocks
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.history import History
from perceptron_net.training.training_set import TrainingSet

# The work spent on counting the errors of past weights: at the least, and with `keep="pocket"`.
BEST_WORK = 1 << 26
POCKET_WORK = 1 << 34
_CANDIDATE_CELLS = 1 << 24


def candidates(examples: TrainingSet, history: History, visits: int) -> Array:
    """The updates whose weights are tried: all, or those that lasted longest without a mistake."""
    count, width = examples.matrix.values.shape
    width *= examples.gates
    work = POCKET_WORK if examples.options.keep == "pocket" else BEST_WORK
    most = max(work, visits * width // 8) // (count * (width + 8))
    most = max(min(most, _CANDIDATE_CELLS // (width + 1)), 3)
    if history.recorded <= most:
        return np.arange(history.recorded + 1)
    if history.batch:  # The next pass counts their mistakes.
        merits = -np.diff(history.entries_in(np.arange(1, history.recorded + 1)))
    else:
        merits = np.diff(history.visits)
    return np.sort(np.argpartition(merits, -most)[-most:]) + 1


def errors(rows: Array, examples: TrainingSet, tried: Array) -> Array:
    """How many rows each of (models, gates, features + 1) weights gets wrong."""
    found, labels = np.zeros(len(tried), np.int64), examples.labels
    fires = np.greater_equal if examples.tie > 0 else np.greater
    gates, size = tried.shape[1:]
    for models in blocks(len(tried), 256):
        weights = tried[models].astype(np.float64).reshape(-1, size)
        for part in blocks(len(rows), max(len(weights), size)):
            sums = weights[:, :-1] @ rows[part].astype(np.float64, copy=False).T
            if gates == 1:
                wrong = fires(sums, -weights[:, -1:]) != (labels[part] > 0)
            else:
                scores = (sums + weights[:, -1:]).reshape(-1, gates, sums.shape[1])
                wrong = scores.argmax(axis=1) != labels[part]
            found[models] += wrong.view(np.uint8).sum(axis=1, dtype=np.int32)
    return found
