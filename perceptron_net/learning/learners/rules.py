"""A sparse vote of rules, grown on every fold at once. A rule is the AND of a few tests.

Each step adds the rule that promises to lower the loss most, and then weighs all the rules again.
The classes share the rules.
"""

import itertools
from functools import partial

import numpy as np

from perceptron_net.learning.cuts import Cuts
from perceptron_net.learning.layered_network import LayeredNetwork, output_units
from perceptron_net.learning.learners.linear import Gate
from perceptron_net.learning.logistic import FREE, chances, newton_step
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.trials import NO_LOSS, Folds, Trial
from perceptron_net.learning.votes import Rule, added, simplified, vote_network, with_small_weights
from perceptron_net.numeric.signs import Array

METHOD, BESIDE_A_GATE = "vote of rules", "gate and rules"
_MOST_TESTS = 3
# On a rule's gain: for each test after its first, since long rules fit noise easily, and for each
# cut that no rule has yet, since that takes a unit.
_DISCOUNT, _NEW_CUT = 0.6, 0.75
_PENALTY, _PENALTY_IF_EXACT = 3, 0.05  # Ridge, on each rule's votes.
_COARSE_CUTS, _FINE_CUTS = 256, 512
_LEAST_CUTS_EACH, _ROWS_PER_CUT = 20, 100  # Of coarse cuts, for one input.
_CLEAN = 0.9  # An accuracy at which the mistakes may well be those of the cuts.
_PATIENCE = 10  # Steps that may pass with no gain on the rows held back.
_GAIN = 0.005  # Of the loss. Less is none.


def learn(folds: Folds, options: LearnOptions, room: int, rival: float = np.inf) -> list[Trial]:
    """The vote after each step, up to `room` hidden units.

    A few cuts fit less noise. Clean data also gets many, so that a sharp edge is found exactly,
    if the few already beat the loss of a `rival`.
    """
    coarse = _coarse_cuts(folds.sample)
    trials = _grow(folds, coarse, options.part(0, 0.7), room)
    if folds.sample.exact or any(t.accuracy >= _CLEAN and t.loss < rival for t in trials):
        fine = Cuts.of(folds.sample, _FINE_CUTS)
        if len(fine.levels) > len(coarse.levels):
            trials += _grow(folds, fine, options.part(0.7, 1), room)
    return trials


def learn_corrections(folds: Folds, options: LearnOptions, room: int, gate: Gate) -> list[Trial]:
    """Rules whose votes are added to a gate's sum."""
    return _grow(folds, _coarse_cuts(folds.sample), options, room, gate)


def _coarse_cuts(sample: Sample) -> Cuts:
    each = min(max(_LEAST_CUTS_EACH, len(sample) // _ROWS_PER_CUT), _COARSE_CUTS)
    return Cuts.of(sample, _COARSE_CUTS, each)


def _grow(
    folds: Folds, cuts: Cuts, options: LearnOptions, room: int, gate: Gate | None = None
) -> list[Trial]:
    sample, weights, wanted = folds.sample, folds.weights, folds.sample.wanted
    search = _Search(folds, cuts)
    terms = np.ones((len(weights), 1, len(sample)), np.float32)  # The bias, and then each rule.
    votes = np.zeros((len(weights), len(wanted), 1), np.float32)
    scores = gate.scores if gate else votes @ terms
    rules: list[list[Rule]] = [[] for _ in weights]  # Those of each run.
    trials: list[Trial] = []

    def weighed() -> tuple[Array, Array]:
        penalties = np.array([FREE, *[search.penalty] * len(rules[0])], np.float32)
        return newton_step(terms, votes, scores, wanted, weights, penalties)

    def network(run: int, count: int, votes: Array) -> LayeredNetwork:
        vote = vote_network(cuts, rules[run][:count], votes[:, 1:].T, votes[:, 0])
        if gate:
            line = LayeredNetwork(sample.reals, (), (gate.scaling.unscaled(gate.layers[run]),))
            vote = added([(line, 1), (vote, 1)])
        return with_small_weights(vote, sample, options.max_weight)

    votes, scores = weighed()
    least, waited = np.inf, 0
    for step in itertools.count():
        options.checkpoint(step / (step + _PATIENCE))
        given = chances(scores)
        found = search.best((wanted - given) * weights, given * (1 - given) * weights)
        for own, rule in zip(rules, found, strict=True):
            own.append(simplified(rule, cuts))
        terms = np.concatenate([terms, np.array(list(map(search.rows, found)))[:, None]], axis=1)
        votes = np.concatenate([votes, np.zeros_like(votes[..., :1])], axis=2)
        votes, scores = weighed()
        run = folds.best_run(scores)
        if (hidden := _units(rules[run], cuts)) > room:
            break
        units = hidden + output_units(sample.classes[0])
        build = partial(network, run, step + 1, votes[run])
        trials.append(folds.trial(BESIDE_A_GATE if gate else METHOD, units, scores, build))
        loss = trials[-1].loss
        # A rule that comes again only weakens its penalty. It takes no room, so it might never end.
        gains = loss < least * (1 - _GAIN) and rules[run][-1] not in rules[run][:-1]
        least, waited = (loss, 0) if gains else (least, waited + 1)
        is_perfect = not trials[-1].errors and (sample.exact or trials[-1].losses.sum() < NO_LOSS)
        if waited == _PATIENCE or is_perfect:
            break
    return trials


def _units(rules: list[Rule], cuts: Cuts) -> int:
    """One for each cut of a real input, and for each rule of several tests."""
    used = list({cut for rule in rules for cut, _ in rule})
    return int(cuts.reals[cuts.columns[used]].sum()) + sum(len(rule) > 1 for rule in set(rules))


class _Search:
    """Finds each run's next rule. Test t is that cut t is high, and t + cuts that it is low."""

    def __init__(self, folds: Folds, cuts: Cuts) -> None:
        bits, self.cuts = cuts.bits(folds.sample.points), len(cuts.columns)
        self.penalty = _PENALTY_IF_EXACT if folds.sample.exact else _PENALTY
        discounts = np.where(cuts.reals[cuts.columns], _NEW_CUT, 1).astype(np.float32)
        self.discounts = np.tile(discounts, (len(folds.weights), 2))  # (runs, tests)
        self.bits = np.column_stack([bits, np.ones(len(bits), np.uint8)]).astype(np.float32)
        self.passes = np.vstack([bits.T, 1 - bits.T])  # (tests, rows)

    def rows(self, rule: Rule) -> Array:
        return np.asarray(self.passes[[cut + self.cuts * (not high) for cut, high in rule]].all(0))

    def best(self, slopes: Array, curvatures: Array) -> list[Rule]:
        """From the loss's (runs, width, rows) derivatives.

        The best test and its opposite are each extended. A pair then has its first test chosen
        again, which finds tests that matter only together.
        """
        sums = np.concatenate([slopes, curvatures], axis=1)
        first, gain = self._extension(sums, np.ones((len(sums), 1, 1), np.uint8))
        second, _ = self._extension(sums, self.passes[np.hstack([first, first - self.cuts])])
        levels, tests = [(gain, [first])], [second]
        while len(tests) < _MOST_TESTS:
            test, gain = self._extension(sums, np.minimum.reduce(self.passes[tests]))
            tests = [*tests, test]
            for earlier in tests[:-1]:
                gain *= _DISCOUNT * np.take_along_axis(self.discounts, earlier, axis=1)
            levels.append((gain, tests))

        def best_of(run: int) -> Rule:
            gain, tests = max(levels, key=lambda level: level[0][run].max())
            chosen = {int(test[run, gain[run].argmax()]) for test in tests}
            self.discounts[run, [own for test in chosen for own in (test, test - self.cuts)]] = 1
            return tuple(sorted((test % self.cuts, test < self.cuts) for test in chosen))

        return list(map(best_of, range(len(sums))))

    def _extension(self, sums: Array, covered: Array) -> tuple[Array, Array]:
        """For (runs, rules, rows) that some rules cover: the best test to add, and the gain."""
        width, inside = sums.shape[1] // 2, sums[:, None] * covered[:, :, None]
        high = (inside.reshape(-1, len(self.bits)) @ self.bits).reshape(*inside.shape[:3], -1)
        by_test = np.concatenate([high[..., :-1], high[..., -1:] - high[..., :-1]], axis=3)
        slope, curvature = by_test[:, :, :width], by_test[:, :, width:]
        # The bias moves too, so a rule that covers every row gains nothing.
        outside = 1 - curvature / (sums[:, None, width:].sum(axis=3, keepdims=True) + 1e-6)
        gains = (slope**2 / (curvature * outside + self.penalty)).sum(axis=2)
        gains *= self.discounts[:, None]
        return gains.argmax(axis=2), gains.max(axis=2)
