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
