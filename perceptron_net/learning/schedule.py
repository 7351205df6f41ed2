"""Which learners run. The quick go first, and a slow one follows only if it is in the running."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from perceptron_net.learning import choice
from perceptron_net.learning.layered_network import output_units
from perceptron_net.learning.learners import (
    blend,
    constant,
    gate,
    hidden_layer,
    layered,
    linear,
    parity,
    rules,
    staircase,
    trees,
)
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.rounding import allows_whole_weights
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Scaling
from perceptron_net.learning.trials import ENOUGH_HELD_BACK, Folds, Learner, Trial, compare

SMALL_TABLE = 1000  # Rows.
_MOST_AT_ONCE = 3e7  # Rows times inputs times scores, for the learners that run all folds at once.
# The most units for those learners. Many classes need many outputs, so some more are allowed.
_UNITS_IF_SMALL, _UNITS_IF_LARGE, _LEAST_HIDDEN = 60, 200, 24
_NEARLY_PERFECT = 0.004  # A loss that leaves a slow learner nothing worth gaining.
_TOO_GOOD_FOR_A_WIDE_LAYER = 0.015  # On a small table, it could hardly pay for its size.
_ROWS_PER_INPUT = 10  # With fewer, a gate fits its own rows too well to show what needs correcting.
_FINE_WEIGHT = 63
_NEARLY_ALWAYS = 0.99  # On logic, large votes do not mend so few mistakes. Small circuits do.
_CLEAR_LEAD = 2  # Standard errors.
# A network that makes no mistake ends the search, if the slow learners could hardly beat its size.
# On a table they often do. On sampled rows, it takes many to show that no mistake was not luck.
_SMALL_ON_A_TABLE, _SMALL_ON_MANY_ROWS, _SMALL_ON_FEW_ROWS = 2, 12, 1  # Units.


class Contest(NamedTuple):
    """The first trial is the constant. With `logic`, the winner is worth shrinking by synthesis."""

    trials: list[Trial]
    judge: choice.Judge
    logic: bool = False


def contest(sample: Sample, options: LearnOptions) -> Contest:
    """For a sample of one target."""
    folds = Folds.of(sample)
    if sample.ranks:
        trials = compare([constant.learn, trees.learn_tree], folds, options)
        return Contest(trials, choice.by_mistakes)
    if options.method:
        return _of_one_method(folds, options)
    if sample.exact or (sample.is_logic and not _is_small(sample, options)):
        return _on_logic(folds, options)
    trials = compare([constant.learn], folds, replace(options.part(0, 0), jobs=1))
    trials += _on_a_table(folds, options)
    if sample.is_logic and _may_be_a_function(sample, trials):
        logic = _on_logic(folds, options)
        return logic._replace(trials=trials + logic.trials[1:])
    return Contest(trials, _judge(sample, options))


def _on_a_table(folds: Folds, options: LearnOptions) -> list[Trial]:
    small = _is_small(folds.sample, options)
    quick = options.part(0, 0.2 if folds.sample.is_logic or not small else 1)
    if _runs_at_once(folds.sample, options):
        trials = _at_once(folds, quick)
        # A tree has no scores to compare, so it can fit where those comparisons alone would not.
        if output_units(folds.sample.classes[0]) > min(options.most_units - 1, _UNITS_IF_SMALL):
            trials += compare([trees.learn_tree], folds, quick.part(1, 1))
    else:
        trials = compare([gate.learn, trees.learn_tree, layered.learn_narrow], folds, quick)
        trials += _rules_alone(folds, quick.part(1, 1))
    if small or (best := _best(trials)).loss < _NEARLY_PERFECT:
        return trials
    slow: list[Learner] = [trees.learn_boosted]
    layers = [trial for trial in trials if trial.method == layered.METHOD]
    if not layers or choice.lead(best, _best(layers)) < _CLEAR_LEAD:
        slow.append(layered.learn_wide)
    return trials + compare(slow, folds, options.part(0.2, 1))


def _at_once(folds: Folds, options: LearnOptions) -> list[Trial]:
    gates, start = linear.learn(folds, options.part(0, 0.1))
    if (plain := _best(gates)).loss < _NEARLY_PERFECT:
        return gates
    sample, room = folds.sample, _room(folds.sample, options)
    votes = rules.learn(folds, options.part(0.1, 0.3), room, rival=plain.loss)
    layers = []
    if _best([plain, *votes]).loss > _TOO_GOOD_FOR_A_WIDE_LAYER or not _is_small(sample, options):
        layers = hidden_layer.learn_wide(folds, options.part(0.3, 0.45), room)
    best = _best([plain, *votes, *layers])
    if layers and best is not plain and choice.lead(best, _best(layers)) < _CLEAR_LEAD:
        layers += hidden_layer.learn_widest(folds, options.part(0.45, 0.6), room)
    trials = [*gates, *votes, *layers, *blend.learn(sample, layers, votes, options, room)]
    # A few lines, or a few corrections, are worth seeking only if one line is not enough.
    if _best(trials) is not plain or not layers or not choice.beats_chance(plain):
        # That vote adds bits to numbers of any scale, so it may need large weights.
        if len(sample) >= _ROWS_PER_INPUT * sample.inputs and not options.max_weight:
            trials += rules.learn_corrections(folds, options.part(0.6, 0.8), room, start)
        trials += hidden_layer.learn_narrow(folds, options.part(0.8, 1), room)
    return trials


def _on_logic(folds: Folds, options: LearnOptions) -> Contest:
    """A few rows of real numbers come here too, since they are to be fitted exactly."""
    sample, bits = folds.sample, not folds.sample.reals.any()
    quick = [constant.learn, gate.learn, parity.learn, staircase.learn, trees.learn_tree]
    trials = compare(quick, folds, options.part(0, 0.1))
    small = min(options.most_units, _small_enough(folds.held, options))
    if not any(not trial.errors and trial.units <= small for trial in trials):
        slow: list[Learner] = [layered.learn_narrow]
        if not sample.exact and max(trial.accuracy for trial in trials) < _NEARLY_ALWAYS:
            slow += [layered.learn_wide, trees.learn_boosted]
        if sample.boolean:
            # Two runs, placed so that each is beside a learner that needs the interpreter lock.
            slow = [_annealer(), *slow[:2], _annealer(), *slow[2:]]
        trials += compare(slow, folds, options.part(0.1, 1))
    return Contest(trials, choice.by_mistakes, logic=bits)


def _of_one_method(folds: Folds, options: LearnOptions) -> Contest:
    sample, method = folds.sample, options.method
    trials = compare([constant.learn], folds, options.part(0, 0))
    is_logic = sample.exact or (sample.is_logic and not _is_small(sample, options))
    at_once = _runs_at_once(sample, options) and not is_logic
    if method == "rules":
        trials += rules.learn(folds, options, _room(sample, options))
    elif method == "gate" and at_once:
        trials += linear.learn(folds, options)[0]
    elif method == "backpropagation" and at_once and _is_small(sample, options):
        sizes = (hidden_layer.learn_narrow, hidden_layer.learn_wide, hidden_layer.learn_widest)
        for done, learn in enumerate(sizes):
            trials += learn(folds, options.part(done / 3, (done + 1) / 3), _room(sample, options))
    elif method == "annealing":
        return Contest(trials + compare([_annealer()], folds, options), choice.by_mistakes, True)
    else:
        learners: dict[str | None, list[Learner]] = {
            "gate": [gate.learn],
            "backpropagation": [layered.learn_narrow, layered.learn_wide],
            "boosting": [trees.learn_boosted],
            "tree": [trees.learn_tree],
            "parity": [parity.learn],
            "staircase": [staircase.learn],
        }
        trials += compare(learners[method], folds, options)
    return Contest(trials, choice.by_mistakes if is_logic else _judge(sample, options))


def _annealer() -> Learner:
    from perceptron_net.learning.learners import annealing  # numba is slow to load.

    annealing.load()
    return annealing.learn


def _rules_alone(folds: Folds, options: LearnOptions) -> list[Trial]:
    """A vote that reads only bits can be broken up to meet any budget."""
    sample = folds.sample
    return rules.learn(folds, options, _room(sample, options)) if fits_at_once(sample) else []


def _may_be_a_function(sample: Sample, trials: Sequence[Trial]) -> bool:
    """Whether a few rows of bits look like logic that is not yet solved, and not like a survey."""
    gates = [trial for trial in trials if trial.method in linear.METHODS]
    plain, best = _best(gates), _best(trials)
    is_linear = choice.beats_chance(plain) and choice.lead(best, plain) < _CLEAR_LEAD
    rows = np.packbits(sample.points, axis=1)
    labelled = np.column_stack([rows, sample.label])
    is_consistent = len(np.unique(rows, axis=0)) == len(np.unique(labelled, axis=0))
    return is_consistent and not is_linear and best.loss >= _NEARLY_PERFECT


def _best(trials: Sequence[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.loss)


def _judge(sample: Sample, options: LearnOptions) -> choice.Judge:
    return partial(choice.by_loss, small=_is_small(sample, options))


def _is_small(sample: Sample, options: LearnOptions) -> bool:
    """More effort gives a small table the learners of a large one."""
    return len(sample) * max(options.effort, 1) <= SMALL_TABLE


def fits_at_once(sample: Sample) -> bool:
    return len(sample) * sample.inputs * len(sample.wanted) <= _MOST_AT_ONCE


def _runs_at_once(sample: Sample, options: LearnOptions) -> bool:
    """Those learners prune no wires, and round only at the end, so budgets must be loose."""
    most = options.max_weight
    loose = not most or (most >= _FINE_WEIGHT and allows_whole_weights(Scaling.of(sample), most))
    return fits_at_once(sample) and loose and not options.max_fanin


def _room(sample: Sample, options: LearnOptions) -> int:
    """The most hidden units."""
    outputs = output_units(sample.classes[0])
    usual = _UNITS_IF_SMALL if _is_small(sample, options) else _UNITS_IF_LARGE
    return int(min(max(usual - outputs, _LEAST_HIDDEN), options.most_units - outputs))


def _small_enough(held: Sample, options: LearnOptions) -> int:
    if options.limits_units:  # Breaking up its units may make any network large.
        return 0
    if held.exact:
        return _SMALL_ON_A_TABLE
    return _SMALL_ON_MANY_ROWS if len(held) >= ENOUGH_HELD_BACK else _SMALL_ON_FEW_ROWS
