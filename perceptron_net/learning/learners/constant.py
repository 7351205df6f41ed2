"""The commonest label, whatever the row."""

import numpy as np

from perceptron_net.learning.layered_network import Candidate, Layer, LayeredNetwork
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample

METHOD = "commonest label"
_TIE_BREAK = 1e-9  # Balanced classes weigh the same, and then the one with most rows wins.
_UNSEEN = 0.5  # Rows that each class is granted, so that one with none has finite odds.


def learn(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """Its scores are the classes' log-odds, shifted so that only the winner's output is high."""
    counts = np.bincount(sample.label, sample.weights + _TIE_BREAK, sample.classes[0])
    scores, winner = np.log(counts + _UNSEEN), counts.argmax()
    scores -= scores[0] if len(counts) == 2 else scores[winner]
    scores[np.arange(len(counts)) != winner] -= 1e-6
    output = Layer.of([], [], -scores[int(len(counts) == 2) :])
    network = LayeredNetwork(sample.reals, (), (output,), one_hot=True)
    return [Candidate(METHOD, network, lambda rows: learn(rows, options)[0])]
