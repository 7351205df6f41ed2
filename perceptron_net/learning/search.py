"""From a sample to a circuit: with the layers given, or by finding the structure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import OptionError, option, plural
from perceptron_net.learning.backpropagation import Recipe
from perceptron_net.learning.choice import Learner, Trial, choose, compare
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.draft import Candidate, Draft, Layer, output_units
from perceptron_net.learning.learners import gate, layered, parity, staircase, trees
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.shrinking import bounded, shrunk, unit_limits

COMMONEST = "commonest label"
# Shrinking often halves a network, so one past the budget is tried first, by these factors.
_SHRINKAGES = (2, 1.4, 1)
_MOST_WIRES_TO_BREAK_UP = 5000
_MOST_WIRES_TO_SHRINK = 5000


class Score(NamedTuple):
    """A network that was tried, and its accuracy on the rows held back from it."""

    target: str
    method: str
    units: int
    accuracy: float
    chosen: bool


@dataclass(frozen=True)
class Found:
    """`methods` has one for each target, or one for them all."""

    circuit: Circuit
    methods: tuple[str, ...]
    scores: tuple[Score, ...] = ()
    losses: tuple[float, ...] = ()


def with_layers(
    sample: Sample, ports: Ports, hidden: Sequence[int], options: LearnOptions
) -> Found:
    """One network for every target, which keeps its layers."""
    _require_room(sample, hidden, options)
    recipes = layered.recipes_for(sample, hidden)
    if len(recipes) > 1:
        learners = [partial(_with_recipe, hidden, recipe) for recipe in recipes]
        effort = options.effort * layered.trial_effort(sample, hidden)
        trials = compare(learners, sample, replace(options.part(0, 0.5), effort=effort), 2)
        errors = [trial.errors for trial in trials]
        recipes, options = [recipes[int(np.argmin(errors))]], options.part(0.5, 1)
    found = layered.fit(sample, hidden, recipes[0], options)
    circuit = ports.circuit([_clear_of_ties(found.draft, options)])
    # Training keeps to the budgets, but the units that pick the largest score may not.
    last = circuit.units[-sum(map(output_units, sample.classes)) :]
    if not all(unit_limits(options).allow(unit.weights) for unit in last):
        circuit = bounded(circuit, options)
    return Found(circuit, (found.method,), losses=found.losses)


def _with_recipe(
    hidden: Sequence[int], recipe: Recipe, sample: Sample, options: LearnOptions
) -> list[Candidate]:
    return [layered.fit(sample, hidden, recipe, options)]


def _clear_of_ties(draft: Draft, options: LearnOptions) -> Draft:
    """Small weights on bits, doubled, so that no row lies on a unit's line."""

    def doubled(layer: Layer) -> Layer:
        small = 2 * np.abs(layer.weights).max() <= min(options.max_weight or 14, 14)
        return Layer(layer.sources, 2 * layer.weights, 2 * layer.thresholds - 1) if small else layer

    if draft.reals.any():
        return draft
    outputs = tuple(doubled(layer) if len(layer.weights) == 1 else layer for layer in draft.outputs)
    return replace(draft, layers=tuple(map(doubled, draft.layers)), outputs=outputs)


def _require_room(sample: Sample, hidden: Sequence[int], options: LearnOptions) -> None:
    widths = [sample.inputs, *hidden, sum(map(output_units, sample.classes))]
    limits.require(sum(a * b for a, b in pairwise(widths)), limits.WIRES, "wires")
    # A class's output reads a unit for each other class, and is broken up if they are too many.
    crowded = [count for count in sample.classes if count - 1 > (options.max_fanin or count)]
    units = sum(widths[1:]) + sum(count * (count - 3) for count in crowded)
    limits.require(units, limits.UNITS, "units")
    _require_units(units, "with its outputs, that network takes", options)


def _require_units(units: int, reason: str, options: LearnOptions) -> None:
    if units > options.most_units:
        budget = option("max_units", options.max_units)
        raise OptionError(f"{budget} cannot be met: {reason} {plural(units, 'unit')}.")


def with_any_structure(sample: Sample, ports: Ports, options: LearnOptions) -> Found:
    """A network for each target, side by side, and then shrunk together."""
    _require_units(len(ports.schema.gate_names), "the outputs alone take", options)
    count = len(sample.classes)
    samples = [sample.target(number) for number in range(count)]
    # A table is first fitted in full, since its targets may share enough units to fit the budget.
    each = None if sample.exact or not options.max_units else options.max_units // count
    trials = [
        _trials(
            rows, replace(options.part(0.85 * n / count, 0.85 * (n + 1) / count), max_units=each)
        )
        for n, rows in enumerate(samples)
    ]

    @cache
    def size(number: int, draft: Draft) -> float:
        if (options.max_units, options.max_fanin, options.max_weight) == (None, None, None):
            return draft.units
        if _wires_past_limits(draft, options) > _MOST_WIRES_TO_BREAK_UP and not sample.exact:
            return math.inf
        return len(bounded(ports.of_target(number).circuit([draft]), options).units)

    @cache
    def refitted(number: int, candidate: Candidate) -> Draft:
        return (
            candidate.refit(samples[number]) if candidate.refit and not sample.exact else candidate
        ).draft

    @cache
    def built(*drafts: Draft) -> Circuit:
        return _smaller(bounded(ports.circuit(drafts), options), sample, options.part(0.9, 1))

    for slack in (math.inf,) * sample.exact + _SHRINKAGES:
        chosen, drafts, left = [], [], slack * options.most_units
        for number, tried in enumerate(trials):
            allowed = left / (count - number)
            chosen.append(choose(tried, allowed, partial(size, number)))
            draft = refitted(number, chosen[-1].candidate)
            fits = size(number, draft) <= allowed and size(number, draft) < math.inf
            drafts.append(draft if fits else chosen[-1].candidate.draft)
            left -= size(number, drafts[-1])
        if len((circuit := built(*drafts)).units) <= options.most_units:
            break
    scores = tuple(
        Score(target.name, t.candidate.method, t.units, 1 - t.errors / len(t.held), t in chosen)
        for target, tried in zip(ports.schema.targets, trials, strict=True)
        for t in tried
    )
    return Found(circuit, tuple(trial.candidate.method for trial in chosen), scores)


def _trials(sample: Sample, options: LearnOptions) -> list[Trial]:
    """The quick learners, and then the slow ones unless nothing is left to gain."""
    quick = [constant, gate.learn, parity.learn, staircase.learn, trees.learn_tree]
    trials = compare(quick, sample, options.part(0, 0.1))
    small = 2 if sample.exact else 12 if len(trials[0].held) >= 1000 else 1
    limited = options.max_fanin or options.max_weight
    if any(
        not t.errors and t.units <= min(options.most_units, 0 if limited else small) for t in trials
    ):
        return trials
    slow: list[Learner] = [layered.learn_narrow]
    if not sample.exact:
        slow += [layered.learn_wide, trees.learn_boosted]
    if sample.classes == (2,):
        from perceptron_net.learning.learners import annealing  # numba is slow to load.

        annealing.load()
        slow = [annealing.learn, *slow[:2], annealing.learn, *slow[2:]]
    return trials + compare(slow, sample, options.part(0.1, 1))


def constant(sample: Sample, options: LearnOptions) -> list[Candidate]:
    classes = sample.classes[0]
    low = (np.arange(classes) != np.bincount(sample.label).argmax())[int(classes == 2) :]
    draft = Draft(sample.reals, (), (Layer.of([], [], low),), one_hot=True)
    return [Candidate(COMMONEST, draft, lambda rows: constant(rows, options)[0])]


def _wires_past_limits(draft: Draft, options: LearnOptions) -> int:
    total, allowed = 0, unit_limits(options)
    for layer in (*draft.layers, *draft.outputs):
        fan_in = np.count_nonzero(layer.weights, axis=1)
        heavy = np.abs(layer.weights).max(axis=1, initial=0) > min(allowed.weight, 1e300)
        total += int(fan_in[heavy | (fan_in > allowed.fan_in)].sum())
    return total


def _smaller(circuit: Circuit, sample: Sample, options: LearnOptions) -> Circuit:
    on_bits = [unit for unit in circuit.units if circuit.reals.isdisjoint(unit.sources)]
    wires = sum(len(unit.sources) for unit in on_bits)
    if len(on_bits) <= len(circuit.output_names) + 1 or not options.effort:
        return circuit
    if not sample.exact and (
        wires > _MOST_WIRES_TO_SHRINK or max(len(u.sources) for u in on_bits) > 100
    ):
        return circuit
    return shrunk(circuit, sample, options)
