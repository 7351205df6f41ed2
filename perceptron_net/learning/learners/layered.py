"""Networks with hidden layers, trained by backpropagation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from perceptron_net.learning.backpropagation import BLURRED, SHARP, Recipe, batch_size, train
from perceptron_net.learning.layered_network import Candidate, output_units
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample

METHOD = "backpropagation"
# Every unit is a line in the plane, or the space, of a few weighted sums.
_LOW_RANK = replace(SHARP, rank=3, decay=0, lasso=0.04, sharpness=(0.15, 6))
# Each of these fits some tiny networks that the others seldom do, so restarts take them in turn.
_RESTARTS = (
    SHARP,
    replace(SHARP, sharpness=(0.1, 1)),
    replace(SHARP, sharpness=(0.2, 1.5), smooth_until=0.2, noise=1),
)
_WIDE, _WIDER, _WIDEST = 32, 128, 384  # Hidden units.
_ROWS_FOR_THE_WIDEST = 1000  # Fewer cannot make use of so many units.
BRIEF_PATIENCE = (
    0.1  # The share of the restarts that a network gets while it is only one of several.
)
_TINY = 300  # Wires.
_ROWS_FOR_RESTARTS = 2_000_000  # Rows visited, with a step counted as at least 100.
_EPOCHS = 25
_LONG_RUN = 1e10  # Wires times rows visited.


def learn_narrow(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """A few small networks."""
    sizes = [(2, SHARP), (3, SHARP), (5, SHARP), (16, SHARP), (48, _LOW_RANK)]
    quick = replace(options, effort=options.effort / 2)
    return [
        fit(sample, [width], recipe, options if recipe.rank else quick, BRIEF_PATIENCE)
        for width, recipe in sizes
        if width <= _room(sample, options) and sample.inputs > 2 * recipe.rank
    ]


def learn_wide(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """Networks with room to spare, which noise keeps from learning the rows by heart."""
    largest = _WIDEST if len(sample) > _ROWS_FOR_THE_WIDEST else _WIDER
    widths = {min(width, _room(sample, options)) for width in (_WIDE, largest)}
    return [fit(sample, [width], BLURRED, options) for width in sorted(widths) if width > 2]


def recipes_for(sample: Sample, hidden: Sequence[int]) -> list[Recipe]:
    """The ways of training these layers that are worth comparing."""
    wires = _wires(sample, hidden)
    if sample.exact or wires <= _TINY:
        return [SHARP]
    return (
        [BLURRED]
        if trial_effort(sample, hidden) < 1 and wires > len(sample) / 2
        else [SHARP, BLURRED]
    )


def trial_effort(sample: Sample, hidden: Sequence[int]) -> float:
    """The share of a full run that each recipe gets to prove itself."""
    return min(1, max(0.15, _LONG_RUN / (_wires(sample, hidden) * len(sample) * _EPOCHS)))


def fit(
    sample: Sample,
    hidden: Sequence[int],
    recipe: Recipe,
    options: LearnOptions,
    patience: float = 1,
) -> Candidate:
    """One network. If it is tiny, or must be exact, it starts again until it fits every row."""
    batch = batch_size(len(sample))
    passes = _EPOCHS * len(sample) / batch * (6 if recipe.rank else 1)
    steps = options.scaled(max(passes, min(2000 if recipe.blur else 1000, 150 + 4 * len(sample))))
    starts = 1
    if recipe == SHARP and (sample.exact or _wires(sample, hidden) <= _TINY):
        starts = math.ceil(
            options.scaled(patience * _ROWS_FOR_RESTARTS) / (steps * max(batch, 100))
        )
    best, fewest = None, math.inf
    for start in range(starts):
        attempt = replace(
            options.part(start / starts, (start + 1) / starts), seed=options.seed * 1000 + start
        )
        found = train(sample, hidden, _RESTARTS[start % 3] if start else recipe, steps, attempt)
        wrong = 0.0
        if starts > 1:
            wrong = float(sample.wrong(found[0].answers(sample.points)) @ sample.weights)
        if wrong < fewest:
            best, fewest = found, wrong
        if not wrong:
            break
    assert best
    network, losses = best
    return Candidate(
        METHOD, network, lambda rows: fit(rows, hidden, recipe, options, patience), losses
    )


def _wires(sample: Sample, hidden: Sequence[int]) -> int:
    return sum(a * b for a, b in pairwise([sample.inputs, *hidden, sum(sample.classes) - 1]))


def _room(sample: Sample, options: LearnOptions) -> int:
    """The most hidden units that the budget leaves."""
    return int(min(options.most_units, 1 << 30)) - output_units(sample.classes[0])
