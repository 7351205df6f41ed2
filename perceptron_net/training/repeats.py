"""Whether a run has come back to weights that it had before, and so can never end."""

from typing import NamedTuple

import numpy as np

from perceptron_net.training.gram import gram_matrix
from perceptron_net.training.rules.run import Run

REPEAT_EPOCHS = 1000
REPEAT_VISITS = 100_000
REPEAT_CELLS = 1 << 22  # Epochs times weights.
REPEAT_KERNEL_ROWS = 200


class Repeat(NamedTuple):
    """The weights after `epoch` are those after the `earlier` one. Epoch 0 is the start."""

    epoch: int
    earlier: int


def first_repeat(run: Run) -> Repeat | None:
    """Only the start of a long run is searched."""
    examples, history, options = run.examples, run.history, run.examples.options
    count, width = examples.matrix.values.shape
    # Chance, or the cumulative penalty, can lead on differently from the same weights.
    if run.cursor.shuffles or options.penalty or not run.mistake_driven:
        return None
    most = min(
        REPEAT_EPOCHS, REPEAT_VISITS // count, REPEAT_CELLS // ((width + 1) * examples.gates)
    )
    if len(epochs := np.arange(min(run.epochs, most) + 1)) == 1:
        return None
    # Every pass so far has had an update, and in batch order just one.
    updates = epochs if history.batch else np.searchsorted(history.epochs, epochs)
    if not options.kernel:
        states = list(run.weights_after(updates))
    elif count <= REPEAT_KERNEL_ROWS:  # α only grows, but the rows' sums can repeat.
        gram, one = gram_matrix(options.kernel, examples.matrix)
        gram = gram + one * (not options.fixed_bias)
        states = [examples.signed(history.counts(made)) @ gram for made in updates]
    else:
        return None
    seen: dict[tuple[float, ...], int] = {}
    for epoch, state in enumerate(states):
        if (earlier := seen.setdefault(tuple(state.ravel().tolist()), epoch)) < epoch:
            return Repeat(epoch, earlier)
    return None
