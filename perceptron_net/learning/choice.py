"""Taking the smallest network that is as good as the best.

On logic, only mistakes count. On a table, the Brier score does. It weighs how sure each answer was,
so it tells networks apart on far fewer rows, and it favours those whose scores rank rows well.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.learning.layered_network import output_units
from perceptron_net.learning.trials import NO_LOSS, Trial

Sizes = Mapping[Trial, float]
Judge = Callable[[Sizes], tuple[Trial, Trial]]
"""Of trials whose first is the constant, it gives the best, and the one to take."""

# In standard errors: how far a smaller network may trail the best, and how far the best must be
# above chance. The second is high because the best of many is tested.
_NOISE_IN_MISTAKES, _MISTAKES_BEYOND_CHANCE = 1 / 3, 3.2
_NOISE_IN_LOSS, _LOSS_BEYOND_CHANCE = 0.3, 1.5
# The best of a hundred networks is partly lucky, so one of a few hidden units may trail by more.
_FEW_UNITS, _NOISE_IF_FEW = 7, 1
_LOSS_TO_SPARE = 0.5  # In all: half of what one sure mistake costs.
_ROWS_TO_SPARE_A_MISTAKE = 2000  # Held back. Among fewer, each mistake weighs more against size.
# A network of e times the size must lower the loss by so much. On a small table, the loss is too
# uncertain to be worth a network that nobody can read.
_PRICE_IF_SMALL, _PRICE_IF_LARGE = 0.002, 0.0002


def choose(
    trials: Sequence[Trial], judge: Judge, most_units: float, size: Callable[[Trial], float]
) -> Trial:
    """Of those that keep to `most_units`. `size` is the true one, which other budgets may raise."""
    sizes: dict[Trial, float] = {trial: trial.units for trial in trials}
    measured: set[Trial] = set()
    while True:
        allowed = {t: units for t, units in sizes.items() if units <= most_units}
        finalists = judge({t: units for t, units in allowed.items() if units < math.inf})
        if measured.issuperset(finalists):
            return finalists[1]
        sizes |= {trial: size(trial) for trial in set(finalists) - measured}
        measured.update(finalists)


def by_mistakes(sizes: Sizes) -> tuple[Trial, Trial]:
    best = min(sizes, key=lambda trial: (trial.errors, sizes[trial]))
    if not best.held.exact and not beats_chance(best):
        return best, next(iter(sizes))
    near = [trial for trial in sizes if _about_as_right(trial, best)]
    return best, min(near, key=lambda trial: (sizes[trial], trial.errors))


def by_loss(sizes: Sizes, small: bool) -> tuple[Trial, Trial]:
    price = _PRICE_IF_SMALL if small else _PRICE_IF_LARGE
    constant, *learned = sizes

    def hidden(trial: Trial) -> float:
        return max(sizes[trial] - output_units(trial.held.classes[0]), 0)

    def cost(trial: Trial) -> float:
        return trial.loss + price * math.log1p(hidden(trial))

    def is_as_good(trial: Trial) -> bool:
        if hidden(trial) > _FEW_UNITS:
            return lead(best, trial, NO_LOSS) <= _NOISE_IN_LOSS
        return lead(best, trial, _LOSS_TO_SPARE) <= _NOISE_IF_FEW

    best = min(learned, key=cost, default=constant)
    ahead = lead(best, constant)
    if ahead < _LOSS_BEYOND_CHANCE and not (ahead > 0 and _beats_chance_by_rows(best)):
        return best, constant
    near = filter(is_as_good, learned)
    return best, min(near, key=lambda trial: (sizes[trial], max(trial.losses.sum(), NO_LOSS)))


def lead(trial: Trial, other: Trial, handicap: float = 0) -> float:
    """By how many standard errors its loss is below the other's, less a handicap on the total."""
    gains = other.losses - trial.losses
    return float((gains.sum() - handicap) / (gains.std() * math.sqrt(len(gains)) + 1e-12))


def _about_as_right(trial: Trial, best: Trial) -> bool:
    """Only the rows on which just one of the two is wrong tell them apart, as in McNemar's test."""
    if best.held.exact:
        return trial.errors == best.errors
    spread = math.sqrt(((trial.mistakes - best.mistakes) ** 2).sum())
    # Where mistakes are rare, one more is too little to justify a network many times the size.
    allowance = min(1, len(best.held) / _ROWS_TO_SPARE_A_MISTAKE) / 2
    saving = allowance * math.log((1 + best.units) / (1 + trial.units))
    return trial.errors - best.errors <= _NOISE_IN_MISTAKES * spread + max(saving, 0)


def beats_chance(trial: Trial) -> bool:
    """Whether it is right more often than the same answers would be in another order."""
    shares = trial.held.weights / trial.held.weights.sum()
    given, wanted = (
        np.bincount(codes, shares, trial.held.classes[0])
        for codes in (trial.answers[:, 0], trial.held.label)
    )
    chance = given @ wanted
    variance = (chance + chance**2 - (given * wanted) @ (given + wanted)) * (shares @ shares)
    deviation = math.sqrt(max(float(variance), 1e-18))
    return bool(trial.accuracy - chance > _MISTAKES_BEYOND_CHANCE * deviation)


def _beats_chance_by_rows(trial: Trial) -> bool:
    """Without the weights, since a few heavy rows would hide what all the others show."""
    held = replace(trial.held, weights=np.ones(len(trial.held)))
    return beats_chance(replace(trial, held=held))
