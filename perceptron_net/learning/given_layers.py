"""Learning the weights of layers that the user gave."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from perceptron_net import limits
from perceptron_net.datasets.scores import Vote
from perceptron_net.errors import OptionError, option, quoted
from perceptron_net.learning.backpropagation import Recipe
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.layered_network import Candidate, Layer, LayeredNetwork, output_units
from perceptron_net.learning.learners import layered
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome
from perceptron_net.learning.rounding import allows_whole_weights
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Scaling
from perceptron_net.learning.scoring import own_vote, with_scores
from perceptron_net.learning.shrinking import bounded, obeys
from perceptron_net.learning.trials import Folds, compare

_SMALL = 14  # Weights that stay within this when doubled are still easy to read.
_FOLDS_FOR_RECIPES = 2  # Each costs a training run, and the recipes differ widely.


def with_layers(
    sample: Sample, ports: Ports, hidden: Sequence[int], options: LearnOptions
) -> Outcome:
    """One network for every target, which keeps its layers."""
    _require_room(sample, hidden, options)
    _require_whole_weights(sample, ports, options)
    recipes, trial = layered.recipes_for(sample, hidden), None
    share = layered.trial_effort(sample, hidden)
    # Rows held back choose the recipe, and calibrate the scores. Only a long run goes without.
    if len(recipes) > 1 or (share == 1 and ports.scored):
        learners = [partial(_with_recipe, hidden, recipe) for recipe in recipes]
        brief = replace(options.part(0, 0.5), effort=options.effort * share)
        trials = compare(learners, Folds.of(sample, _FOLDS_FOR_RECIPES), brief)
        trial = min(trials, key=lambda trial: trial.errors)
        recipes, options = [recipes[trials.index(trial)]], options.part(0.5, 1)
    found = layered.fit(sample, hidden, recipes[0], options)
    network = _clear_of_ties(found.network, options)
    circuit = ports.circuit([network])
    # Training keeps to the budgets, but the units that pick the largest score may not.
    intact = obeys(circuit, options)
    circuit = ports.finished(circuit if intact else bounded(circuit, options))
    votes: list[Vote | None] = [None] * len(sample.classes)
    if intact and ports.scored:
        present = set(circuit.names)
        factors = trial.calibrations if trial else (1.0,) * len(votes)
        (names,) = ports.signal_names([network])
        kept = {signal: name for signal, name in enumerate(names) if name in present}
        votes = [own_vote(network, n, factor, kept, sample) for n, factor in enumerate(factors)]
    circuit = with_scores(circuit, sample, ports, votes)
    return Outcome(circuit, (found.method,), losses=found.losses)


def _with_recipe(
    hidden: Sequence[int], recipe: Recipe, sample: Sample, options: LearnOptions
) -> list[Candidate]:
    return [layered.fit(sample, hidden, recipe, options, layered.BRIEF_PATIENCE)]


def _require_whole_weights(sample: Sample, ports: Ports, options: LearnOptions) -> None:
    if not allows_whole_weights(scaling := Scaling.of(sample), options.max_weight):
        scales = np.where(np.isfinite(scaling.scale), scaling.scale, np.nan)
        wide, narrow = (
            quoted(ports.schema.input_features[pick(scales)])
            for pick in (np.nanargmax, np.nanargmin)
        )
        raise OptionError(
            f"{option('max_weight', options.max_weight)} cannot be met in whole numbers: {wide} "
            f"varies {scaling.ratio:,.0f} times as much as {narrow}, and a hidden unit adds them "
            f"up. Rescale the columns, raise the budget, or leave out {option('hidden')}."
        )


def _clear_of_ties(network: LayeredNetwork, options: LearnOptions) -> LayeredNetwork:
    """Small weights on bits, doubled, so that no row lies on a unit's line."""

    def doubled(layer: Layer) -> Layer:
        small = 2 * np.abs(layer.weights).max() <= min(options.max_weight or _SMALL, _SMALL)
        twice = Layer(
            layer.sources, 2 * layer.weights, 2 * layer.thresholds - 1, layer.log_odds / 2
        )
        return twice if small else layer

    if network.reals.any():
        return network
    outputs = tuple(
        doubled(layer) if len(layer.weights) == 1 else layer for layer in network.outputs
    )
    return replace(network, layers=tuple(map(doubled, network.layers)), outputs=outputs)


def _require_room(sample: Sample, hidden: Sequence[int], options: LearnOptions) -> None:
    widths = [sample.inputs, *hidden, sum(map(output_units, sample.classes))]
    limits.require(sum(a * b for a, b in pairwise(widths)), limits.WIRES, "wires")
    # A class's output reads a unit for each other class, and is broken up if they are too many.
    crowded = [count for count in sample.classes if count - 1 > (options.max_fanin or count)]
    units = sum(widths[1:]) + sum(count * (count - 3) for count in crowded)
    limits.require(units, limits.UNITS, "units")
    options.require_units(units, "with its outputs, that network takes")
