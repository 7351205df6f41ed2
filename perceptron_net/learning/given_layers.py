"""Learning the weights of layers that the user gave."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from perceptron_net import limits
from perceptron_net.learning.backpropagation import Recipe
from perceptron_net.learning.choice import compare
from perceptron_net.learning.circuits import Ports
from perceptron_net.learning.layered_network import Candidate, Layer, LayeredNetwork, output_units
from perceptron_net.learning.learners import layered
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.outcome import Outcome
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.shrinking import bounded, unit_limits

_SMALL = 14  # Weights that stay within this when doubled are still easy to read.
_FOLDS_FOR_RECIPES = 2  # Each costs a training run, and the recipes differ widely.


def with_layers(
    sample: Sample, ports: Ports, hidden: Sequence[int], options: LearnOptions
) -> Outcome:
    """One network for every target, which keeps its layers."""
    _require_room(sample, hidden, options)
    recipes = layered.recipes_for(sample, hidden)
    if len(recipes) > 1:
        learners = [partial(_with_recipe, hidden, recipe) for recipe in recipes]
        effort = options.effort * layered.trial_effort(sample, hidden)
        brief = replace(options.part(0, 0.5), effort=effort)
        trials = compare(learners, sample, brief, _FOLDS_FOR_RECIPES)
        errors = [trial.errors for trial in trials]
        recipes, options = [recipes[int(np.argmin(errors))]], options.part(0.5, 1)
    found = layered.fit(sample, hidden, recipes[0], options)
    circuit = ports.circuit([_clear_of_ties(found.network, options)])
    # Training keeps to the budgets, but the units that pick the largest score may not.
    allowed = unit_limits(options)
    if not all(allowed.allow(unit.weights) for unit in circuit.units):
        circuit = bounded(circuit, options)
    return Outcome(ports.finished(circuit), (found.method,), losses=found.losses)


def _with_recipe(
    hidden: Sequence[int], recipe: Recipe, sample: Sample, options: LearnOptions
) -> list[Candidate]:
    return [layered.fit(sample, hidden, recipe, options)]


def _clear_of_ties(network: LayeredNetwork, options: LearnOptions) -> LayeredNetwork:
    """Small weights on bits, doubled, so that no row lies on a unit's line."""

    def doubled(layer: Layer) -> Layer:
        small = 2 * np.abs(layer.weights).max() <= min(options.max_weight or _SMALL, _SMALL)
        return Layer(layer.sources, 2 * layer.weights, 2 * layer.thresholds - 1) if small else layer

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
