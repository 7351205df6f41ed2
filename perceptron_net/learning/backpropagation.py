"""Training layers of step units by Adam, through a smooth stand-in for the step.

A unit's output is ±1. On the way back its slope is a triangle about the threshold, which narrows
as the run goes on. On the way forward it is first the smooth curve with that slope, and then the
true step, with noise in its sum so that the network learns to keep its sums clear of 0.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED
from perceptron_net.learning.layered_network import LayeredNetwork
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.pruning import is_tight, within_budgets
from perceptron_net.learning.rounding import output_columns, rounded
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Dense, Scaling
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import cores, run_all

_SHARD = 256  # Rows for one thread. It is fixed, so that sums do not depend on the threads.
_WIDE = 96  # Units in the first layer.
_BIAS_RATE = 10
# More rows take larger batches, whose steps cost less for each row.
_MANY_ROWS, _ROWS_FOR_TWO_SHARDS = 5000, 40_000
_CURVE_POINTS = 50
_OFFSETS = 1 << 12


@dataclass(frozen=True)
class Recipe:
    """How to train. Shares of the run go from 0 to 1."""

    rate: float
    output_rate: float  # As a share of `rate`.
    sharpness: tuple[float, float]  # The factor on each sum, at the start and at the end.
    smooth_until: float
    noise: float  # In the sums of true steps.
    blur: float  # Noise in the inputs, as a share of the distance between neighbouring rows.
    decay: float
    lasso: float = 0  # A steady pull towards 0 on the weights of the inputs.
    rank: int = 0  # If not 0, the first layer reads only this many weighted sums of the inputs.

    def sharpness_at(self, share: float) -> float:
        first, last = self.sharpness
        return float(first * (last / first) ** share)

    def pull_to_zero(self, weights: Array, rate: float) -> None:
        if self.lasso:
            weights -= weights.clip(-rate * self.lasso, rate * self.lasso)


class Adam:
    """Some `values`, each with its own rate, and the moving means of their gradients."""

    def __init__(self, size: int) -> None:
        self.values, self.rates, self.mean, self.square = np.zeros((4, size), np.float32)

    def descend(self, gradient: Array, step: int, steps: int, decay: float) -> float:
        """One step, with decoupled weight decay. Its pace, which rises and falls, is returned."""
        pace = min(1, 20 * (step + 1) / steps) * (1 - step / steps)
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient * gradient - self.square)
        change = self.mean * math.sqrt(1 - 0.99 ** (step + 1)) / (np.sqrt(self.square) + 1e-6)
        self.values -= pace * self.rates * (change + decay * self.values)
        return pace


SHARP = Recipe(0.1, 1, (0.15, 3), smooth_until=0.75, noise=0.5, blur=0, decay=0.01)
"""For a network that can just fit its rows, and must place each boundary closely."""

BLURRED = Recipe(0.02, 0.1, (0.3, 1), smooth_until=0, noise=1, blur=0.8, decay=0.25)
"""For a network that could learn its rows by heart."""


def train(
    sample: Sample, hidden: Sequence[int], recipe: Recipe, steps: int, options: LearnOptions
) -> tuple[LayeredNetwork, tuple[float, ...]]:
    """The network with whole weights, and the mean loss over each fiftieth of the run."""
    random, scaling = np.random.default_rng(options.seed), Scaling.of(sample)
    wide = bool(hidden) and hidden[0] >= _WIDE
    tight = is_tight(options, wide)
    basis = scaling.principal_axes(sample) if wide and recipe.blur and not tight else None
    rank = [] if tight or not recipe.rank else [recipe.rank]
    run = _Run(sample, scaling.apply(sample.points, basis), [*rank, *hidden], len(rank), recipe)
    run.start(random)

    def layers_at(share: float) -> list[Dense]:
        return within_budgets(run.layers, scaling, sample, options, share) if tight else run.layers

    losses, order = np.zeros(steps), batches(len(sample), random)
    threads = min(options.jobs or cores(), len(run.gradients))
    with ThreadPoolExecutor(threads) as pool:
        for step in range(steps):
            options.checkpoint(share := step / steps)
            parts = np.split(batch := next(order), len(run.gradients))
            shards = [(n, rows, int(random.integers(_OFFSETS))) for n, rows in enumerate(parts)]
            work = partial(run.differentiate, layers_at(share), share)
            executor = pool if threads > 1 else None
            losses[step] = sum(run_all(work, shards, jobs=1, executor=executor)) / len(batch)
            run.descend(step, steps)

    layers = layers_at(1)
    if rank:
        (inner, offsets), (outer, biases), *rest = layers
        layers = [(inner @ outer, offsets @ outer + biases), *rest]
    if basis is not None:
        layers[0] = (basis @ layers[0][0], layers[0][1])
    curve = tuple(float(part.mean()) for part in np.array_split(losses, min(steps, _CURVE_POINTS)))
    return rounded(layers, scaling, sample, options.max_weight), curve


def batch_size(rows: int) -> int:
    if rows < _MANY_ROWS:
        return min(rows, _SHARD // 2)
    return _SHARD if rows < _ROWS_FOR_TWO_SHARDS else 2 * _SHARD


class _Run:
    """The weights as one flat array, with Adam's state. The first `linear` layers have no step."""

    def __init__(
        self, sample: Sample, points: Array, hidden: Sequence[int], linear: int, recipe: Recipe
    ) -> None:
        self.points, self.linear, self.recipe = points, linear, recipe
        self.columns = output_columns(sample.classes)
        self.widths = [points.shape[1], *hidden, self.columns[-1].stop]
        size = sum((sources + 1) * units for sources, units in pairwise(self.widths))
        self.adam = Adam(size)
        self.gradients = np.zeros((math.ceil(batch_size(len(points)) / _SHARD), size), np.float32)
        self.layers = self._views(self.adam.values)
        self.gradient_layers = [self._views(gradient) for gradient in self.gradients]
        self.blur = recipe.blur and recipe.blur * spacing(points) / math.sqrt(sample.inputs)
        self.wanted = np.zeros((len(points), self.widths[-1]), np.float32)
        self.weights = np.zeros_like(self.wanted)  # 0 where there is no label.
        for codes, columns in zip(sample.labels.T, self.columns, strict=True):
            count = columns.stop - columns.start
            self.wanted[:, columns] = codes[:, None] == (np.arange(count) if count > 1 else 1)
            self.weights[:, columns] = (sample.weights * (codes != SKIPPED))[:, None]

    def _views(self, flat: Array) -> list[Dense]:
        layers, start = [], 0
        for sources, units in pairwise(self.widths):
            block = flat[start : (start := start + (sources + 1) * units)].reshape(-1, units)
            layers.append((block[:-1], block[-1]))
        return layers

    def start(self, random: np.random.Generator) -> None:
        """Draw the first weights, and the noise, and set each weight's rate."""
        for depth, rates in enumerate(self._views(self.adam.rates)):
            weights, biases = self.layers[depth]
            last = depth == len(self.layers) - 1
            spread = 0.3 if last or depth < self.linear else 1.5
            weights[:] = random.normal(0, spread / math.sqrt(len(weights)), weights.shape)
            if not last:  # Among few inputs, lines must not all start at the centre.
                biases[:] = random.normal(0, 1 if len(weights) < 16 else 0.1, len(biases))
            factor = 0.1 if depth < self.linear else self.recipe.output_rate if last else 1
            rates[0][:] = rates[1][:] = factor * self.recipe.rate
            # An AND needs a bias of several weights. If that is slow to grow, a hidden unit turns
            # constant to supply it, which a small layer cannot afford.
            if last and depth and len(weights) <= 16:
                rates[1][:] *= _BIAS_RATE
        # Drawing noise costs more than using it, so each step takes a slice of the same stock.
        stock = min(len(self.points), _SHARD) * max(self.widths) + _OFFSETS
        noise = random.triangular(-1, 0, 1, stock).astype(np.float32)
        self.sum_noise = self.recipe.noise * noise
        self.input_noise = self.blur * math.sqrt(6) * noise[::-1]  # A triangle's variance is 1/6.

    def descend(self, step: int, steps: int) -> None:
        pace = self.adam.descend(self.gradients.sum(axis=0), step, steps, self.recipe.decay)
        self.recipe.pull_to_zero(self.layers[0][0], pace * self.adam.rates[0])

    def differentiate(
        self, layers: list[Dense], share: float, shard: tuple[int, Array, int]
    ) -> float:
        """Fill in the shard's gradient of the cross-entropy, and return its total."""
        number, rows, offset = shard

        def add(noise: Array, values: Array) -> None:
            values += noise[offset : offset + values.size].reshape(values.shape)

        values: list[Array] = [self.points[rows]]
        slopes: list[Array | float] = []
        if self.blur:
            add(self.input_noise, values[0])
        for depth, (weights, biases) in enumerate(layers):
            sums = np.dot(values[-1], weights)
            sums += biases
            values.append(sums)
            if not self.linear <= depth < len(layers) - 1:
                slopes.append(1)
                continue
            sums *= self.recipe.sharpness_at(share)
            slope = np.abs(sums)
            np.subtract(1, np.minimum(slope, 1, out=slope), out=slope)
            slopes.append(slope)
            if share < self.recipe.smooth_until:
                np.copysign(1 - slope * slope, sums, out=sums)
            else:
                add(self.sum_noise, sums)
                np.copysign(1, sums, out=sums)

        error, wanted, counted = values.pop(), self.wanted[rows], self.weights[rows]
        for columns in self.columns:
            _to_probabilities(error[:, columns])
        error -= wanted
        # A sigmoid's loss comes from its one output, and a softmax's from the right class.
        missed = np.abs(error) if len(self.columns) == len(error.T) else -error * wanted
        loss = -float((np.log(1.000001 - missed) * counted).sum())
        error *= counted
        for depth in reversed(range(len(layers))):
            weights, biases = self.gradient_layers[number][depth]
            np.dot(values[depth].T, error, out=weights)
            error.sum(axis=0, out=biases)
            if depth:
                error = np.dot(error, layers[depth][0].T)
                error *= slopes[depth - 1]
        return loss


def _to_probabilities(sums: Array) -> None:
    if sums.shape[1] == 1:
        sums[:] = 0.5 + 0.5 * np.tanh(0.5 * sums)
    else:  # The floor keeps out subnormal floats, which are slow.
        np.exp(np.maximum(sums - sums.max(axis=1, keepdims=True), -20), out=sums)
        sums /= sums.sum(axis=1, keepdims=True)


def batches(rows: int, random: np.random.Generator) -> Iterator[Array]:
    size = batch_size(rows)
    while True:
        yield from random.permutation(rows)[: rows - rows % size].reshape(-1, size)


def spacing(points: Array) -> float:
    """The usual distance from a row to the nearest that differs."""
    others = points[:: math.ceil(len(points) / 8000)].astype(np.float64)
    some = others[:: math.ceil(len(others) / 100)]
    squares = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    nearest = np.where(squares > 1e-6, squares, squares.max()).min(axis=1)
    return math.sqrt(max(np.median(nearest), 0))
