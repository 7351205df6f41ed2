"""One hidden layer for a table: several widths, on every fold, in a single run of Adam.

On a small table, a step costs what NumPy takes to be called, so twenty networks cost little more
than one. `backpropagation.py` has the method, and trains one network of any shape.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from perceptron_net.learning.backpropagation import Adam, Recipe, batches, spacing
from perceptron_net.learning.layered_network import LayeredNetwork, output_units
from perceptron_net.learning.learners.layered import METHOD
from perceptron_net.learning.logistic import chances
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.rounding import rounded
from perceptron_net.learning.scaling import Scaling
from perceptron_net.learning.trials import Folds, Trial
from perceptron_net.numeric.signs import Array

_NARROW, _WIDE, _WIDEST = (2, 3, 5, 7), (11, 28), 59
_EXACTING = Recipe(0.3, 1, (0.3, 3), smooth_until=1, noise=0, blur=0.3, decay=0.01, lasso=0.15)
_NOISY = Recipe(0.2, 0.05, (0.3, 2), smooth_until=0, noise=0.7, blur=0.5, decay=0.03, lasso=0.25)
_INPUTS_FOR_HALF_THE_LASSO = 6  # Among a few inputs, most lines need them all.
_STEPS_IF_NARROW, _STEPS_IF_WIDE, _EPOCHS = 200, 400, 20
_BIAS_RATE = 3  # As a multiple of the rate of the output's weights.
_FEW_INPUTS = 16  # Among so few, lines must not all start at the centre.
_OFFSETS = 1 << 12


def learn_narrow(folds: Folds, options: LearnOptions, room: int) -> list[Trial]:
    widths = [width for width in _NARROW if width <= room]
    return _learn(folds, widths, _EXACTING, _STEPS_IF_NARROW, options)


def learn_wide(folds: Folds, options: LearnOptions, room: int) -> list[Trial]:
    widths = {min(width, room) for width in _WIDE if room > _NARROW[-1]}
    return _learn(folds, sorted(widths), _noisy(folds), _STEPS_IF_WIDE, options)


def learn_widest(folds: Folds, options: LearnOptions, room: int) -> list[Trial]:
    widths = [min(_WIDEST, room)] if room > _WIDE[-1] else []
    return _learn(folds, widths, _noisy(folds), _STEPS_IF_WIDE, options)


def _noisy(folds: Folds) -> Recipe:
    """The lasso leaves each line a few inputs, so that a wide layer fits little noise."""
    inputs = folds.sample.inputs
    return replace(_NOISY, lasso=_NOISY.lasso * inputs / (inputs + _INPUTS_FOR_HALF_THE_LASSO))


def _learn(
    folds: Folds, widths: Sequence[int], recipe: Recipe, least_steps: int, options: LearnOptions
) -> list[Trial]:
    if not widths:
        return []
    sample, scaling = folds.sample, Scaling.of(folds.sample)
    points = np.column_stack([scaling.apply(sample.points), np.ones(len(sample), np.float32)])
    networks = _Networks(folds, points, widths, recipe)
    networks.train(least_steps, options)
    scores = networks.scores(np.sign(networks.lines @ points.T))

    def network(number: int) -> LayeredNetwork:
        run = folds.best_run(scores[:, number])
        units = networks.owners == number
        lines, votes = networks.lines[run, units], networks.votes[run, number][:, units]
        layers = [(lines[:, :-1].T, lines[:, -1]), (votes.T, networks.biases[run, number, :, 0])]
        return rounded(layers, scaling, sample, options.max_weight, keep_scores=True)

    outputs = output_units(sample.classes[0])
    return [
        folds.trial(METHOD, width + outputs, scores[:, number], partial(network, number))
        for number, width in enumerate(widths)
    ]


class _Networks:
    """The hidden units of all the widths stand side by side, and `owners` says whose each is.

    `lines` is (runs, units, inputs + 1), and `votes` is (runs, networks, width, units).
    """

    def __init__(self, folds: Folds, points: Array, widths: Sequence[int], recipe: Recipe) -> None:
        self.folds, self.points, self.recipe = folds, points, recipe
        self.owners = np.repeat(np.arange(len(widths)), widths)
        outputs = (len(folds.weights), len(widths), len(folds.sample.wanted))
        units = len(self.owners)
        self.shapes = [(outputs[0], units, points.shape[1]), (*outputs, units), (*outputs, 1)]
        self.adam = Adam(sum(map(math.prod, self.shapes)))
        self.lines, self.votes, self.biases = self._views(self.adam.values)

    def _views(self, flat: Array) -> list[Array]:
        parts = np.split(flat, np.cumsum(list(map(math.prod, self.shapes)))[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def scores(self, signs: Array) -> Array:
        """(runs, networks, width, rows), from the (runs, units, rows) outputs of the units."""
        sums = self.votes.reshape(len(signs), -1, len(self.owners)) @ signs
        return np.asarray(sums.reshape(*self.votes.shape[:3], -1) + self.biases)

    def _start(self, random: np.random.Generator) -> None:
        """Every run starts alike, so that the folds say more about the run on all the rows."""
        inputs, recipe = self.points.shape[1] - 1, self.recipe
        own = (self.owners == np.arange(self.votes.shape[1])[:, None])[:, None]
        self.lines[:] = random.normal(0, 1.5 / math.sqrt(inputs), self.lines.shape[1:])
        self.lines[..., -1] = random.normal(0, 1 if inputs < _FEW_INPUTS else 0.1, len(self.owners))
        self.votes[:] = random.normal(0, 0.1, self.votes.shape[1:]) * own
        factors = (1, recipe.output_rate * own, recipe.output_rate * _BIAS_RATE)
        for rates, factor in zip(self._views(self.adam.rates), factors, strict=True):
            rates[:] = recipe.rate * factor

    def train(self, least_steps: int, options: LearnOptions) -> None:
        random = np.random.default_rng(options.seed)
        recipe, wanted = self.recipe, self.folds.sample.wanted
        self._start(random)
        (runs, units, columns), order = self.lines.shape, batches(len(self.points), random)
        size = len(next(order))
        # Drawing noise costs more than using it, so each step takes a slice of the same stock.
        stock = random.triangular(-1, 0, 1, size * max(units, columns) + _OFFSETS)
        blur = recipe.blur * spacing(self.points) * math.sqrt(6 / (columns - 1))
        sum_noise, input_noise = np.array([recipe.noise * stock, blur * stock[::-1]], np.float32)
        gradient = np.zeros_like(self.adam.values)
        of_lines, of_votes, of_biases = self._views(gradient)
        steps = options.scaled(max(least_steps, _EPOCHS * len(self.points) / size))
        for step, offset in enumerate(random.integers(_OFFSETS, size=steps)):
            options.checkpoint(share := step / steps)
            points = self.points[rows := next(order)]
            points[:, :-1] += input_noise[offset:][: size * (columns - 1)].reshape(size, -1)
            lines = self.lines.reshape(-1, columns) * recipe.sharpness_at(share)
            sums = (lines @ points.T).reshape(runs, units, size)
            signs = np.tanh(2 * sums)
            slopes = 1 - signs * signs
            if share >= recipe.smooth_until:
                sums += sum_noise[offset:][: units * size].reshape(units, size)
                signs = np.sign(sums)
            errors = chances(self.scores(signs)) - wanted[:, rows]
            errors = (errors * self.folds.weights[:, None, :, rows]).reshape(runs, -1, size)
            of_votes[:] = (errors @ signs.swapaxes(1, 2)).reshape(of_votes.shape)
            of_biases[:] = errors.sum(axis=2).reshape(of_biases.shape)
            slopes *= self.votes.reshape(runs, -1, units).swapaxes(1, 2) @ errors
            np.matmul(slopes.reshape(-1, size), points, out=of_lines.reshape(-1, columns))
            pace = self.adam.descend(gradient, step, steps, recipe.decay)
            recipe.pull_to_zero(self.lines[..., :-1], pace * recipe.rate)
