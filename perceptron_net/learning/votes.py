"""A weighted vote of rules as a network: a unit for each cut, for each rule, and for the vote."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.learning.cuts import Cuts
from perceptron_net.learning.layered_network import Layer, LayeredNetwork
from perceptron_net.learning.rounding import rounded
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Scaling
from perceptron_net.numeric.signs import Array

Rule = tuple[tuple[int, bool], ...]
"""Some cuts, and whether each must be high."""

_RULES_TO_A_LAYER = 32  # A layer's weights are dense, over every cut that any of its rules tests.
_LEAST_WEIGHT = 15  # Under a smaller budget, a vote is broken up exactly, and not rounded to fit.


def simplified(rule: Rule, cuts: Cuts) -> Rule:
    """In order, and with only the strictest of the tests on each side of an input."""
    by_strictness = sorted(rule, key=lambda test: test[0] if test[1] else -test[0])
    return tuple(sorted({(cuts.columns[c], high): (c, high) for c, high in by_strictness}.values()))


def rule_layer(rules: Sequence[Rule]) -> Layer:
    tested = sorted({cut for rule in rules for cut, _ in rule})
    weights, places = np.zeros((len(rules), len(tested))), {c: n for n, c in enumerate(tested)}
    for row, rule in zip(weights, rules, strict=True):
        for cut, high in rule:
            row[places[cut]] = 1 if high else -1
    return Layer.of(tested, weights, (weights > 0).sum(axis=1))


def vote_network(cuts: Cuts, rules: Sequence[Rule], votes: Array, bias: Array) -> LayeredNetwork:
    """`votes` is (rules, width) log-odds. Equal rules share a unit, and a lone test needs none."""
    count, bias = len(cuts.columns), bias.astype(np.float64)
    long = list(dict.fromkeys(rule for rule in rules if len(rule) > 1))
    signals = {rule: count + number for number, rule in enumerate(long)}
    weights = np.zeros((count + len(long), len(bias)))
    for rule, vote in zip(rules, votes, strict=True):
        if len(rule) > 1:
            weights[signals[rule]] += vote
            continue
        for cut, high in rule:
            weights[cut] += vote if high else -vote
        if not any(high for _, high in rule):
            bias += vote
    read, starts = np.flatnonzero(weights.any(axis=1)), range(0, len(long), _RULES_TO_A_LAYER)
    layers = tuple(rule_layer(long[start : start + _RULES_TO_A_LAYER]) for start in starts)
    output = Layer.of(read, weights[read].T, -bias)
    return cuts.behind(LayeredNetwork(np.zeros(count, bool), layers, (output,)))


def added(parts: Sequence[tuple[LayeredNetwork, float]]) -> LayeredNetwork:
    """One network for one target, whose log-odds are the sum of theirs, each times its share."""
    reals, width = parts[0][0].reals, len(parts[0][0].outputs[0].weights)
    count = len(reals) + sum(network.starts[-1] - len(reals) for network, _ in parts)
    layers: list[Layer] = []
    weights, biases, first = np.zeros((width, count)), np.zeros(width), len(reals)
    for network, share in parts:
        moved = np.arange(network.starts[-1])
        moved[len(reals) :] += first - len(reals)
        first += len(moved) - len(reals)
        layers += [layer._replace(sources=moved[layer.sources]) for layer in network.layers]
        (vote,) = network.outputs
        weights[:, moved[vote.sources]] += share * vote.log_odds * vote.weights
        biases += share * vote.log_odds * network.biases(vote)
    read = np.flatnonzero(weights.any(axis=0))
    return LayeredNetwork(reals, tuple(layers), (Layer(read, weights[:, read], -biases),))


def with_small_weights(
    network: LayeredNetwork, sample: Sample, max_weight: int | None
) -> LayeredNetwork:
    """The vote in the smallest whole numbers that do as well."""
    (vote,), rows = network.outputs, sample if sample.exact else sample.at_most()
    if not len(vote.sources):
        return network
    values = network.signals(rows.points)[vote.sources].T
    read = replace(rows, points=values, reals=network.real_signals[vote.sources])
    scaling, most = Scaling.of(read), max_weight and max(max_weight, _LEAST_WEIGHT)
    (whole,) = rounded([scaling.scaled(vote)], scaling, read, most, keep_scores=True).outputs
    return replace(network, outputs=(whole._replace(sources=vote.sources),))
