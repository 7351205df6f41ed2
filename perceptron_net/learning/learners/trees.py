"""Decision trees, alone and boosted. A leaf is one unit: the AND of the tests above it."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from perceptron_net.learning.cuts import Cuts
from perceptron_net.learning.layered_network import Candidate, Layer, LayeredNetwork
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.votes import Rule, rule_layer, simplified, vote_network
from perceptron_net.numeric.signs import Array

_LEAVES = (2, 3, 4, 6, 9, 14, 24, 48, 96, 256, 1024)
_ROWS_PER_LEAF, _LEAST_LEAVES = 40, 6
_ROWS_FOR_EVERY_ROUND, _MANY_ROWS = 2000, 8000
_FINEST_VOTE = 255
_ROWS_AT_ONCE = 2048
# The vote is one wide unit, whose weights must differ, so it needs budgets of at least these.
_VOTE_FAN_IN, _VOTE_WEIGHT = 32, 7


class _Boosting(NamedTuple):
    """The most rounds, leaves to a tree and cuts that it may use; and the rate of learning."""

    rounds: int
    leaves: int
    cuts: int
    rate: float


# A few random cuts to each tree smooth the vote. Many rows of numbers can place a cut exactly.
_RANDOM, _PRECISE = _Boosting(250, 40, 128, 0.1), _Boosting(125, 24, 512, 0.15)
_PRECISE_FOR_MANY_CLASSES = _Boosting(250, 40, 384, 0.1)  # The classes share each tree.


@dataclass(frozen=True, eq=False)
class _Leaf:
    tests: Rule  # Those on the way here.
    rows: Array
    # Gradients and then curvatures, summed over the rows where each bit is high, and over all.
    sums: Array


def learn_tree(sample: Sample, options: LearnOptions) -> list[Candidate]:
    """One tree, at several stages of its growth. For an exact sample, it grows until it fits."""
    cuts, classes = Cuts.of(sample), sample.classes[0]
    targets = np.eye(classes, dtype=np.float32)[sample.label]
    stats = np.column_stack([targets, np.ones(len(sample), np.float32)])
    if not sample.exact:  # There, even the lightest row is to have its leaf.
        stats *= sample.weights[:, None]
    stages, most = [], len(sample) if sample.exact else _LEAVES[-1]
    for leaves in _grow(cuts.bits(sample.points), stats, classes, 0.5, 0):
        options.checkpoint(len(leaves) / most)
        if len(leaves) in _LEAVES:
            stages.append(list(leaves))
        if len(leaves) == most:
            break
    stages.append(list(leaves))
    return [
        Candidate(
            "decision tree",
            cuts.behind(_tree_network(stage, classes, cuts)),
            lambda rows, place=place: learn_tree(rows, options)[: place + 1][-1],  # type: ignore[misc]
        )
        for place, stage in enumerate(stages)
    ]


def learn_boosted(sample: Sample, options: LearnOptions, rounds: int = 0) -> list[Candidate]:
    """Gradient boosting, after several numbers of rounds. A leaf votes on every class."""
    fan_in, weight = options.max_fanin or math.inf, options.max_weight or math.inf
    if fan_in < _VOTE_FAN_IN or weight < _VOTE_WEIGHT:
        return []
    cuts, classes = Cuts.of(sample), sample.classes[0]
    bits, random = cuts.bits(sample.points), np.random.default_rng(options.seed)
    targets = np.eye(classes, dtype=np.float32)[sample.label][:, int(classes == 2) :]
    scores, width = np.zeros_like(targets), targets.shape[1]
    plan = _plan(sample)
    size = int(np.clip(len(sample) // _ROWS_PER_LEAF, _LEAST_LEAVES, plan.leaves))
    tried = min(max(bits.shape[1] * 2 // 3, 8), plan.cuts)
    full = options.scaled(plan.rounds * min(1, (len(sample) / _ROWS_FOR_EVERY_ROUND) ** 0.3))
    stops = sorted({math.ceil(full / 2.5**power) for power in range(5)})
    rules: list[Rule] = []
    votes, candidates = [], []
    for done in range(1, (rounds or full) + 1):
        options.checkpoint(done / full)
        # For two classes, the score of the low one is always 0.
        odds = np.exp(
            scores - scores.max(axis=1, keepdims=True) if width > 1 else scores.clip(-30, 30)
        )
        chances = odds / (odds.sum(axis=1, keepdims=True) + (width == 1))
        stats = np.column_stack([targets - chances, chances * (1 - chances)])
        stats *= sample.weights[:, None]
        chosen = random.permutation(bits.shape[1])[:tried]
        for leaves in _grow(bits.take(chosen, axis=1), stats, width, 0.05, 1):
            if len(leaves) == size:
                break
        for leaf in leaves:
            rules.append(simplified(tuple((int(chosen[b]), high) for b, high in leaf.tests), cuts))
            votes.append(
                plan.rate * (1 + (width > 1)) * leaf.sums[:width, -1] / (leaf.sums[width:, -1] + 1)
            )
            scores[leaf.rows] += votes[-1]
        if done == rounds or (done in stops and not rounds):
            network = _whole(vote_network(cuts, rules, np.array(votes), np.zeros(width)), options)
            candidates.append(
                Candidate(
                    "boosted trees",
                    network,
                    lambda rows, done=done: learn_boosted(rows, options, done)[0],  # type: ignore[misc]
                )
            )
            if network.units + size > options.most_units:
                break
    return candidates


def _plan(sample: Sample) -> _Boosting:
    if len(sample) < _MANY_ROWS or not sample.reals.any() or sample.inputs > _PRECISE.cuts:
        return _RANDOM
    return _PRECISE if sample.classes == (2,) else _PRECISE_FOR_MANY_CLASSES


def _grow(
    bits: Array, stats: Array, width: int, least: float, penalty: float
) -> Iterator[dict[_Leaf, None]]:
    """The leaves after each split, best split first.

    `stats` has `width` gradients for each row, and then their curvatures, or one for them all. A
    leaf needs a curvature of `least`. With no `penalty`, splits go on until the leaves are pure.
    """
    bits = np.column_stack([bits, np.ones(len(bits), np.uint8)])
    leaves: dict[_Leaf, None] = {}
    queue: list[tuple[float, int, int, _Leaf]] = []

    def total(rows: Array) -> Array:
        parts = (
            rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE)
        )
        return np.asarray(
            sum(stats.take(p, 0).T @ bits.take(p, 0).astype(np.float32) for p in parts)
        )

    def add(leaf: _Leaf) -> None:
        leaves[leaf] = None
        sides = np.array([leaf.sums, leaf.sums[:, -1:] - leaf.sums])
        curvatures = np.maximum(sides[:, width:], 0)
        fits = (sides[:, :width] ** 2 / (curvatures + (penalty + 1e-9))).sum(axis=(0, 1))
        gains = np.where(curvatures.sum(axis=1).min(axis=0) < least, -np.inf, fits - fits[-1])
        bit = int(gains.argmax())
        if (
            gains[bit] > 0.01
            if penalty
            else gains[bit] > -np.inf and np.count_nonzero(leaf.sums[:width, -1]) > 1
        ):
            heapq.heappush(queue, (-float(gains[bit]), int(leaf.rows[0]), bit, leaf))

    add(_Leaf((), everything := np.arange(len(bits)), total(everything)))
    yield leaves
    while queue:
        *_, bit, leaf = heapq.heappop(queue)
        del leaves[leaf]
        high = bits[leaf.rows, bit].view(bool)
        sides = [leaf.rows[~high], leaf.rows[high]]
        if not min(map(len, sides)):  # Only rounding made it seem a split.
            leaves[leaf] = None
            continue
        smaller = int(len(sides[1]) < len(sides[0]))
        sums = total(sides[smaller])
        add(_Leaf((*leaf.tests, (bit, smaller == 1)), sides[smaller], sums))
        add(_Leaf((*leaf.tests, (bit, smaller == 0)), sides[1 - smaller], leaf.sums - sums))
        yield leaves


def _tree_network(leaves: Sequence[_Leaf], classes: int, cuts: Cuts) -> LayeredNetwork:
    """A class is the OR of its leaves. That with the most needs none, since it is all the rest."""
    labels = np.array([leaf.sums[:classes, -1].argmax() for leaf in leaves])
    default, inputs = np.bincount(labels).argmax(), len(cuts.columns)
    weights = ((labels == np.arange(classes)[:, None]) & (labels != default)).astype(float)
    weights[default] = -1.0 * (labels != default)
    shown = slice(int(classes == 2), None)
    thresholds = (np.arange(classes) != default)[shown]
    output = Layer.of(inputs + np.arange(len(leaves)), weights[shown], thresholds)
    units = rule_layer([simplified(leaf.tests, cuts) for leaf in leaves])
    return LayeredNetwork(np.zeros(inputs, bool), (units,), (output,), True)


def _whole(network: LayeredNetwork, options: LearnOptions) -> LayeredNetwork:
    """The vote in whole numbers. It is too large for several sizes of them to be tried."""
    (vote,) = network.outputs
    weights = vote.weights
    if len(weights) > 1:  # Only differences between classes become weights.
        weights = weights - weights.min(axis=0)
    step = np.abs(weights).max(initial=1e-9) / min(options.max_weight or math.inf, _FINEST_VOTE)
    whole = Layer(vote.sources, np.rint(weights / step), np.rint(vote.thresholds / step), step)
    return replace(network, outputs=(whole,))
