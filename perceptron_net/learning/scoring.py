"""Giving a learned circuit its calibrated scores, which `datasets/scores.py` stores and reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.datasets.scores import Vote, signal_values, with_votes
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.layered_network import LayeredNetwork
from perceptron_net.learning.learners import linear
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.trials import Folds

_ROWS_FOR_A_MEAN = 500
# A vote that is fitted afterwards reads at most this many units, the last, and this many values.
_MOST_UNITS, _MOST_VALUES = 200, 400_000
_LEAST_ROWS = 2000


def with_scores(
    circuit: Circuit, sample: Sample, ports: Ports, votes: Sequence[Vote | None]
) -> Circuit:
    """A target with no vote of its own, as in logic or a constant, has one fitted to it."""
    if not ports.scored:
        return circuit
    whole = [vote or _fitted(circuit, sample.target(n), ports) for n, vote in enumerate(votes)]
    return with_votes(circuit, whole)


def own_vote(
    network: LayeredNetwork, target: int, factor: float, names: Mapping[int, str], sample: Sample
) -> Vote | None:
    """The network's last layer. `names` has those of its signals that are in the circuit.

    Any other was constant, or mattered only to a class that never wins, so its mean stands in.
    """
    layer = network.outputs[target]
    kept = np.array([source in names for source in layer.sources.tolist()], bool)
    read = layer.weights.any(axis=0)
    if network.one_hot or not (kept & read).any() or (read & ~kept).sum() > (read & kept).sum():
        return None
    biases = network.biases(layer)
    if (read & ~kept).any():
        means = network.signals(sample.at_most(_ROWS_FOR_A_MEAN).points).mean(axis=1)
        biases = biases + layer.weights[:, ~kept] @ means[layer.sources[~kept]]
    sources = tuple(names[source] for source in layer.sources[kept & read].tolist())
    return Vote(sources, layer.weights[:, kept & read], biases, factor * layer.log_odds)


def _fitted(circuit: Circuit, sample: Sample, ports: Ports) -> Vote:
    """Logistic regression on the inputs and the units."""
    names = [*circuit.input_names, *(unit.name for unit in circuit.units[-_MOST_UNITS:])]
    rows = sample.at_most(max(_MOST_VALUES // (len(names) * len(sample.wanted)), _LEAST_ROWS))
    reals = np.append(rows.reals, np.zeros(len(names) - rows.inputs, bool))
    points = np.where(rows.reals | (rows.points > 0), rows.points, np.int8(-ports.bipolar))
    signals = replace(rows, points=signal_values(circuit, names, points), reals=reals)
    (trial,), _ = linear.learn(Folds.of(signals), LearnOptions())
    network = trial.final()
    (layer,) = network.outputs
    read = np.flatnonzero(layer.weights.any(axis=0))
    scale = trial.calibrations[0] * layer.log_odds
    return Vote(tuple(names[n] for n in read), layer.weights[:, read], network.biases(layer), scale)
