"""Trying networks on rows that were held back from them."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from perceptron_net.learning.layered_network import Candidate, LayeredNetwork, winners
from perceptron_net.learning.logistic import brier, calibration
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import run_all

Learner = Callable[[Sample, LearnOptions], list[Candidate]]

_FOLDS = 6
NO_LOSS = 0.1  # On all the rows held back: a tenth of what one sure mistake costs.
ENOUGH_HELD_BACK = 1000  # Rows. With fewer in one fold, more folds take a turn.


@dataclass(frozen=True, eq=False)
class Trial:
    """A kind and size of network, and for each target its scores on the `held` rows.

    `tried` gives a network that has so many units, and `final` the one for all the rows.
    """

    method: str
    units: int
    scores: tuple[Array, ...]
    held: Sample
    tried: Callable[[], LayeredNetwork]
    final: Callable[[], LayeredNetwork]

    @cached_property
    def answers(self) -> Array:
        return np.column_stack(list(map(winners, self.scores)))

    @cached_property
    def mistakes(self) -> Array:
        """Each row's weight if it is wrong, and otherwise 0."""
        return np.asarray(self.held.wrong(self.answers) * self.held.weights)

    @cached_property
    def errors(self) -> float:
        return float(self.mistakes.sum())

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / float(self.held.weights.sum())

    @cached_property
    def calibrations(self) -> tuple[float, ...]:
        """For each target, the factor that makes its scores log-odds."""
        targets = map(self.held.target, range(len(self.scores)))
        return tuple(
            calibration(scores[:, known], rows.wanted, rows.weights)
            for scores, known, rows in zip(self.scores, self.held.known.T, targets, strict=True)
        )

    @cached_property
    def losses(self) -> Array:
        """For a sample of one target, each row's weighted Brier score, once calibrated."""
        losses = brier(self.calibrations[0] * self.scores[0], self.held.wanted)
        return np.asarray(losses * self.held.weights)

    @cached_property
    def loss(self) -> float:
        return float(self.losses.mean())


@dataclass(frozen=True, eq=False)
class Folds:
    """`masks` has the rows that each fold holds back. An exact sample is its own only fold."""

    sample: Sample
    masks: tuple[Array, ...]

    @staticmethod
    def of(sample: Sample, most: int = _FOLDS) -> "Folds":
        """Each has its share of every class. No seed is used, so that none sways the choice."""
        if sample.exact:
            return Folds(sample, (np.ones(len(sample), bool),))
        shuffled = np.random.default_rng(0).permutation(len(sample))
        fold = np.empty(len(sample), np.intp)
        fold[shuffled[np.argsort(sample.label[shuffled], kind="stable")]] = np.arange(len(sample))
        needed = min(most, math.ceil(ENOUGH_HELD_BACK * _FOLDS / len(sample)))
        return Folds(sample, tuple(fold % _FOLDS == number for number in range(needed)))

    @cached_property
    def _places(self) -> tuple[Array, ...]:
        """The fold and the row of each row held back."""
        return np.nonzero(np.array(self.masks))

    @cached_property
    def held(self) -> Sample:
        return self.sample.rows(self._places[1])

    @cached_property
    def weights(self) -> Array:
        """(runs, 1, rows), for learners that make every run at once. The last has all the rows."""
        kept = [] if self.sample.exact else [~mask for mask in self.masks]
        runs = np.array([*kept, np.ones(len(self.sample), bool)]) * self.sample.weights
        return np.asarray(runs[:, None], np.float32)

    def best_run(self, scores: Array) -> int:
        """The one that fits all the rows best. That on all of them may stick where another did not.

        It does so if the rows are a balanced design, in which no test shows a gain by itself.
        """
        return int((brier(scores, self.sample.wanted) @ self.sample.weights).argmin())

    def trial(
        self, method: str, units: int, scores: Array, build: Callable[[], LayeredNetwork]
    ) -> Trial:
        """From the (runs, width, rows) scores of such a learner."""
        (fold, row), build = self._places, cache(build)
        held = np.ascontiguousarray(scores[fold, :, row].T)
        return Trial(method, units, (held,), self.held, build, build)


class _Abandoned(Exception):
    """Ends a thread's work after Ctrl-C."""


def compare(learners: Sequence[Learner], folds: Folds, options: LearnOptions) -> list[Trial]:
    """Run each learner on each fold, on threads."""
    sample, count = folds.sample, len(folds.masks)
    jobs = [(learner, mask) for learner in learners for mask in folds.masks]
    shares, stop = [0.0] * len(jobs), threading.Event()

    def run(job: int) -> list[tuple[Candidate, list[Array]]]:
        def checkpoint(share: float) -> None:
            if stop.is_set():
                raise _Abandoned
            shares[job] = max(shares[job], share)
            options.checkpoint(sum(shares) / len(shares))

        learner, mask = jobs[job]
        checkpoint(0)
        rows = sample if sample.exact else sample.rows(~mask)
        seed = options.seed * 1000 + job
        found = learner(rows, replace(options, seed=seed, jobs=1, checkpoint=checkpoint))
        held, shares[job] = sample.points[mask], 1
        return [(candidate, candidate.network.scores(held)) for candidate in found]

    def trial(alike: Sequence[tuple[Candidate, list[Array]]]) -> Trial:
        first = alike[0][0]

        @cache
        def final() -> LayeredNetwork:
            return (first if sample.exact or not first.refit else first.refit(sample)).network

        scores = tuple(map(np.hstack, zip(*(scores for _, scores in alike), strict=True)))
        network = first.network
        return Trial(first.method, network.units, scores, folds.held, lambda: network, final)

    results = list(run_all(run, range(len(jobs)), jobs=options.jobs, abandon=stop.set))
    stop.clear()  # A refit goes through the same checkpoints.
    by_learner = (results[start : start + count] for start in range(0, len(jobs), count))
    return [
        # A fold that stopped early repeats its last.
        trial([found[min(place, len(found) - 1)] for found in by_fold])
        for by_fold in by_learner
        if all(by_fold)
        for place in range(max(map(len, by_fold)))
    ]
