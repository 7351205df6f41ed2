"""A hidden layer and a vote of rules, added into one vote.

One draws slanted lines and the other boxes, so they make different mistakes. No training is needed.
"""

from collections.abc import Sequence
from functools import cache

from perceptron_net.learning.layered_network import LayeredNetwork, output_units
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.trials import Trial
from perceptron_net.learning.votes import added, with_small_weights

METHOD = "lines and rules"


def learn(
    sample: Sample,
    layers: Sequence[Trial],
    votes: Sequence[Trial],
    options: LearnOptions,
    room: int,
) -> list[Trial]:
    """Each hidden layer with the vote that suits it best, in `room` hidden units between them."""
    outputs = output_units(sample.classes[0])

    def both(layer: Trial, vote: Trial) -> Trial:
        shares = {part: part.calibrations[0] / 2 for part in (layer, vote)}

        @cache
        def network() -> LayeredNetwork:
            whole = added([(part.final(), share) for part, share in shares.items()])
            return with_small_weights(whole, sample, options.max_weight)

        scores = shares[layer] * layer.scores[0] + shares[vote] * vote.scores[0]
        units = layer.units + vote.units - outputs
        return Trial(METHOD, units, (scores,), layer.held, network, network)

    fitting = (
        [both(layer, vote) for vote in votes if layer.units + vote.units - 2 * outputs <= room]
        for layer in layers
    )
    return [min(pairs, key=lambda trial: trial.loss) for pairs in fitting if pairs]
