"""Comparing learners on rows held back from them, and taking the smallest that is as good."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.learning.layered_network import Candidate, LayeredNetwork
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import run_all

Learner = Callable[[Sample, LearnOptions], list[Candidate]]

_FOLDS = 6
ENOUGH_HELD_BACK = 1000  # Rows. With fewer in one fold, more folds take a turn.
_NOISE = 1 / 3  # The standard errors by which a smaller network may trail the best.
_BEYOND_CHANCE = 3.2  # Standard errors. It is high because the best of many is tested.
_ROWS_TO_SPARE_A_MISTAKE = 2000  # Held back. Among fewer, each mistake weighs more against size.


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate from the first fold, and the answers of its like on the rows held back."""

    candidate: Candidate
    units: int
    answers: Array
    held: Sample

    @property
    def wrong(self) -> Array:
        return self.held.wrong(self.answers)

    @property
    def errors(self) -> int:
        return int(self.wrong.sum())


class _Abandoned(Exception):
    """Ends a thread's work after Ctrl-C."""


def compare(
    learners: Sequence[Learner], sample: Sample, options: LearnOptions, most_folds: int = _FOLDS
) -> list[Trial]:
    """Run each learner on each fold. An exact sample is its own only fold."""
    folds = _folds(sample, options.seed)[:most_folds]
    jobs = [(number, fold) for number in range(len(learners)) for fold in range(len(folds))]
    shares, stop = [0.0] * len(jobs), threading.Event()

    def run(job: int) -> list[tuple[Candidate, Array]]:
        def checkpoint(share: float) -> None:
            if stop.is_set():
                raise _Abandoned
            shares[job] = max(shares[job], share)
            options.checkpoint(sum(shares) / len(shares))

        number, fold = jobs[job]
        checkpoint(0)
        rows = sample if sample.exact else sample.rows(~folds[fold])
        seed = options.seed * 1000 + job
        found = learners[number](rows, replace(options, seed=seed, jobs=1, checkpoint=checkpoint))
        held, shares[job] = sample.points[folds[fold]], 1
        return [(candidate, candidate.network.answers(held)) for candidate in found]

    results = list(run_all(run, range(len(jobs)), jobs=options.jobs, abandon=stop.set))
    stop.clear()  # A refit goes through the same checkpoints.
    held = sample.rows(np.concatenate([np.flatnonzero(fold) for fold in folds]))
    trials = []
    for start in range(0, len(jobs), len(folds)):
        if all(by_fold := results[start : start + len(folds)]):
            for place in range(max(map(len, by_fold))):  # One that stopped early repeats its last.
                alike = [found[min(place, len(found) - 1)] for found in by_fold]
                answers = np.concatenate([answers for _, answers in alike])
                trials.append(Trial(alike[0][0], alike[0][0].network.units, answers, held))
    return trials


def _folds(sample: Sample, seed: int) -> list[Array]:
    """Masks of rows, each with its share of every class."""
    if sample.exact:
        return [np.ones(len(sample), bool)]
    shuffled = np.random.default_rng(seed).permutation(len(sample))
    fold = np.empty(len(sample), np.intp)
    fold[shuffled[np.argsort(sample.label[shuffled], kind="stable")]] = np.arange(len(sample))
    needed = min(_FOLDS, math.ceil(ENOUGH_HELD_BACK * _FOLDS / len(sample)))
    return [fold % _FOLDS == number for number in range(needed)]


def choose(
    trials: Sequence[Trial], most_units: float, size: Callable[[LayeredNetwork], float]
) -> Trial:
    """The smallest trial within noise of the best, of those that keep to `most_units`.

    The first is the constant. `size` gives the true size, which the other budgets may raise.
    """
    sizes: dict[Trial, float] = {trial: trial.units for trial in trials}
    measured: set[Trial] = set()
    while True:
        allowed = [
            trial for trial in trials if sizes[trial] <= most_units and sizes[trial] < math.inf
        ]
        best = min(allowed, key=lambda trial: (trial.errors, sizes[trial]))
        if not best.held.exact and not _beats_chance(best):
            return trials[0]
        near = [trial for trial in allowed if _within_noise(trial, best)]
        chosen = min(near, key=lambda trial: (sizes[trial], trial.errors))
        if measured >= {best, chosen}:
            return chosen
        sizes |= {trial: size(trial.candidate.network) for trial in {best, chosen} - measured}
        measured |= {best, chosen}


def _within_noise(trial: Trial, best: Trial) -> bool:
    """Only the rows on which just one of the two is wrong tell them apart, as in McNemar's test."""
    if best.held.exact:
        return trial.errors == best.errors
    spread = math.sqrt((trial.wrong != best.wrong).sum())
    # Where mistakes are rare, one more is too little to justify a network many times the size.
    allowance = min(1, len(best.held) / _ROWS_TO_SPARE_A_MISTAKE) / 2
    saving = allowance * math.log((1 + best.units) / (1 + trial.units))
    return trial.errors - best.errors <= _NOISE * spread + max(saving, 0)


def _beats_chance(trial: Trial) -> bool:
    """Whether it is right more often than the same answers would be in another order."""
    given, wanted = (
        np.bincount(codes, minlength=trial.held.classes[0]) / len(codes)
        for codes in (trial.answers[:, 0], trial.held.label)
    )
    chance = given @ wanted
    variance = (chance + chance**2 - (given * wanted) @ (given + wanted)) / len(trial.held)
    excess = 1 - trial.errors / len(trial.held) - chance
    return bool(excess > _BEYOND_CHANCE * math.sqrt(max(float(variance), 1e-18)))
