"""Training layers of step units by Adam, through a smooth stand-in for the step.

A unit's output is ±1. On the way back its slope is a triangle about the threshold, which narrows
as the run goes on. On the way forward it is first the smooth curve with that slope, and then the
true step, with noise in its sum so that the network learns to keep its sums clear of 0.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from perceptron_net.datasets.dataset import SKIPPED
from perceptron_net.learning.draft import Draft
from perceptron_net.learning.options import LearnOptions
from perceptron_net.learning.rounding import Dense, allows_whole_weights, output_columns, rounded
from perceptron_net.learning.sample import Sample
from perceptron_net.learning.scaling import Scaling
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import cores, run_all

_SHARD = 256  # Rows for one thread. It is fixed, so that sums do not depend on the threads.
_COMPONENTS = 256  # Of a wider input, a wide layer is trained on this many principal components.
_FINE_WEIGHT = 32  # From here up, rounding at the end loses too little to be worth training for.
_CURVE_POINTS = 50
_NOISE_OFFSETS = 1 << 12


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
    rank: int = 0  # If not 0, the first layer reads only this many weighted sums of the inputs.


SHARP = Recipe(0.1, 1, (0.15, 3), smooth_until=0.75, noise=0.5, blur=0, decay=0.01)
"""For a network that can just fit its rows, and must place each boundary closely."""

BLURRED = Recipe(0.02, 0.1, (0.3, 0.5), smooth_until=0, noise=1, blur=0.65, decay=0.1)
"""For a network that could learn its rows by heart."""


def train(
    sample: Sample, hidden: Sequence[int], recipe: Recipe, steps: int, options: LearnOptions
) -> tuple[Draft, tuple[float, ...]]:
    """The network with whole weights, and the mean loss over each fiftieth of the run."""
    random, scaling = np.random.default_rng(options.seed), Scaling.of(sample)
    tight = options.max_fanin or (options.max_weight or _FINE_WEIGHT) < _FINE_WEIGHT
    wide = hidden and min(sample.inputs / 1.5, 2 * hidden[0], len(sample) / 20) >= _COMPONENTS
    basis = (
        _principal_axes(scaling.apply(sample.at_most(8000).points)) if wide and not tight else None
    )
    points = scaling.apply(sample.points, basis)
    rank = [] if tight or not recipe.rank else [recipe.rank]
    widths = [points.shape[1], *rank, *hidden, output_columns(sample.classes)[-1].stop]
    run = _Run(sample, points, widths, len(rank), recipe, random)

    mean, square = np.zeros_like(run.flat), np.zeros_like(run.flat)
    losses = np.zeros(steps)
    threads = min(options.jobs or cores(), run.shards)
    with ThreadPoolExecutor(threads) as pool:
        for step, batch in zip(
            range(steps), _batches(len(sample), run.batch, random), strict=False
        ):
            share = step / steps
            options.checkpoint(share)
            run.advance(
                share, _within(run.layers, scaling, sample, options, share) if tight else None
            )
            shards = [
                (n, batch[n :: run.shards], int(random.integers(_NOISE_OFFSETS)))
                for n in range(run.shards)
            ]
            losses[step] = sum(
                run_all(run.differentiate, shards, jobs=1, executor=pool if threads > 1 else None)
            ) / len(batch)
            gradient = run.gradients[0]
            for other in run.gradients[1:]:
                gradient += other
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            pace = min(1, 20 * (step + 1) / steps) * (1 - share)
            change = mean * math.sqrt(1 - 0.99 ** (step + 1)) / (np.sqrt(square) + 1e-6)
            run.flat -= pace * run.rates * (change + recipe.decay * run.flat)

    layers = _within(run.layers, scaling, sample, options, 1) if tight else run.layers
    if rank:
        (inner, offsets), (outer, biases), *rest = layers
        layers = [(inner @ outer, offsets @ outer + biases), *rest]
    if basis is not None:
        layers[0] = (basis @ layers[0][0], layers[0][1])
    curve = tuple(float(part.mean()) for part in np.array_split(losses, min(steps, _CURVE_POINTS)))
    return rounded(layers, scaling, sample, options.max_weight), curve


def batch_size(rows: int) -> int:
    return min(rows, 128 if rows < 5000 else 256 if rows < 40_000 else 512)


class _Run:
    """The weights as one flat array, and their gradient on a shard of rows.

    The first `linear` layers have no step.
    """

    def __init__(
        self, sample: Sample, points: Array, widths: Sequence[int], linear: int, recipe: Recipe,
        random: np.random.Generator,
    ) -> None:  # fmt: skip
        self.points, self.widths, self.linear, self.recipe = points, widths, linear, recipe
        self.batch = batch_size(len(points))
        self.shards = math.ceil(self.batch / _SHARD)
        size = sum((sources + 1) * units for sources, units in pairwise(widths))
        self.flat, self.rates = np.zeros(size, np.float32), np.full(size, recipe.rate, np.float32)
        self.gradients = np.zeros((self.shards, size), np.float32)
        self.layers = self.working = self._views(self.flat)
        self.gradient_layers = [self._views(gradient) for gradient in self.gradients]
        for depth, (rates, (weights, biases)) in enumerate(
            zip(self._views(self.rates), self.layers, strict=True)
        ):
            last = depth == len(self.layers) - 1
            spread = 0.3 if last or depth < linear else 1.5
            weights[:] = random.normal(0, spread / math.sqrt(len(weights)), weights.shape)
            biases[:] = random.normal(
                0, 0 if last else 1 if len(weights) < 16 else 0.1, len(biases)
            )
            for part in rates:
                part *= 0.1 if depth < linear else recipe.output_rate if last and depth else 1

        self.columns = output_columns(sample.classes)
        self.wanted = np.zeros((len(points), widths[-1]), np.float32)
        self.known = np.zeros(self.wanted.shape, bool)
        for codes, columns in zip(sample.labels.T, self.columns, strict=True):
            count = columns.stop - columns.start
            self.wanted[:, columns] = codes[:, None] == (np.arange(count) if count > 1 else 1)
            self.known[:, columns] = codes[:, None] != SKIPPED
        # Drawing noise costs more than using it, so each step takes a slice of the same stock.
        stock = min(self.batch, _SHARD) * max(widths) + _NOISE_OFFSETS
        noise = random.triangular(-1, 0, 1, stock).astype(np.float32)
        self.sum_noise = recipe.noise * noise
        self.blur = (
            recipe.blur * _spacing(points) * math.sqrt(6) * noise[::-1] if recipe.blur else None
        )

    def _views(self, flat: Array) -> list[Dense]:
        layers, start = [], 0
        for sources, units in pairwise(self.widths):
            block = flat[start : (start := start + (sources + 1) * units)].reshape(-1, units)
            layers.append((block[:-1], block[-1]))
        return layers

    def advance(self, share: float, working: list[Dense] | None) -> None:
        """Move to this point of the run. Rows go through `working`, if it is given."""
        first, last = self.recipe.sharpness
        self.sharpness = first * (last / first) ** share
        self.smooth = share < self.recipe.smooth_until
        self.working = working or self.layers

    def differentiate(self, shard: tuple[int, Array, int]) -> float:
        """Fill in the shard's gradient of the cross-entropy, and return its total."""
        number, rows, offset = shard

        def add(noise: Array, values: Array) -> None:
            values += noise[offset : offset + values.size].reshape(values.shape)

        values: list[Array] = [self.points[rows]]
        slopes: list[Array | float] = []
        if self.blur is not None:
            add(self.blur, values[0])
        for depth, (weights, biases) in enumerate(self.working):
            sums = np.dot(values[-1], weights)
            sums += biases
            values.append(sums)
            if not self.linear <= depth < len(self.working) - 1:
                slopes.append(1)
                continue
            sums *= self.sharpness
            slope = np.abs(sums)
            np.subtract(1, np.minimum(slope, 1, out=slope), out=slope)
            slopes.append(slope)
            if self.smooth:
                np.copysign(1 - slope * slope, sums, out=sums)
            else:
                add(self.sum_noise, sums)
                np.copysign(1, sums, out=sums)

        error, wanted, known = values.pop(), self.wanted[rows], self.known[rows]
        for columns in self.columns:
            _to_probabilities(error[:, columns])
        error -= wanted
        error *= known
        # A sigmoid's loss comes from its one output, and a softmax's from the right class.
        missed = np.abs(error) if len(self.columns) == len(error.T) else -error * wanted
        loss = -float(np.log(1.000001 - missed).sum())
        for depth in reversed(range(len(self.working))):
            weights, biases = self.gradient_layers[number][depth]
            np.dot(values[depth].T, error, out=weights)
            error.sum(axis=0, out=biases)
            if depth:
                error = np.dot(error, self.working[depth][0].T)
                error *= slopes[depth - 1]
        return loss


def _to_probabilities(sums: Array) -> None:
    if sums.shape[1] == 1:
        sums[:] = 0.5 + 0.5 * np.tanh(0.5 * sums)
    else:  # The floor keeps out subnormal floats, which are slow.
        np.exp(np.maximum(sums - sums.max(axis=1, keepdims=True), -20), out=sums)
        sums /= sums.sum(axis=1, keepdims=True)


def _batches(rows: int, size: int, random: np.random.Generator) -> Iterator[Array]:
    while True:
        yield from random.permutation(rows)[: rows - rows % size].reshape(-1, size)


def _spacing(points: Array) -> float:
    """The usual distance from a row to the nearest that differs, for each input."""
    others = points[:: math.ceil(len(points) / 8000)].astype(np.float64)
    some = others[:: math.ceil(len(others) / 100)]
    squares = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    nearest = np.where(squares > 1e-6, squares, squares.max()).min(axis=1)
    return math.sqrt(max(np.median(nearest), 0) / points.shape[1])


def _principal_axes(points: Array) -> Array:
    """The directions of most variance, with the weaker ones stretched a little to learn sooner."""
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    variances = variances[-_COMPONENTS:].clip(1e-4 * variances[-1] + 1e-9)
    return np.asarray(axes[:, -_COMPONENTS:] * variances**-0.1 / np.sqrt((variances**0.8).mean()))


def _within(
    layers: list[Dense], scaling: Scaling, sample: Sample, options: LearnOptions, share: float
) -> list[Dense]:
    """The layers as the budgets will leave them. Wires go one by one, early in the run."""
    result = []
    for depth, (weights, biases) in enumerate(layers):
        weights = weights.copy()
        last = depth == len(layers) - 1
        for columns in output_columns(sample.classes) if last else [slice(None)]:
            part = weights[:, columns]
            scores = last and part.shape[1] > 1  # These are compared in pairs.
            if options.max_fanin:
                most = options.max_fanin // (1 + scores)
                most += int(max(len(part) - most, 0) * min(1, max(0, 1.2 - 2 * share)) ** 3)
                weakest = np.argsort(-np.abs(part), axis=0, kind="stable")[most:]
                np.put_along_axis(part, weakest, 0, axis=0)
            most = options.max_weight or _FINE_WEIGHT
            if (
                most < _FINE_WEIGHT
                and share > 0.4
                and (depth or allows_whole_weights(scaling, most))
            ):
                scale = 1 if depth else scaling.scale[:, None].clip(max=1e30) / scaling.scale.min()
                raw = part / scale - (part / scale).min(axis=1, keepdims=True) * scores
                part[:] = _on_a_grid(raw, most, None if scores else 0) * scale
        result.append((weights, biases))
    return result


def _on_a_grid(weights: Array, most: int, axis: int | None) -> Array:
    """Multiples of one step for each unit. A coarse grid gains by clipping the largest weights."""
    sizes = np.abs(weights)
    typical = (sizes**2).sum(axis, keepdims=True) / (sizes.sum(axis, keepdims=True) + 1e-30)
    top = np.minimum(sizes.max(axis, keepdims=True), typical * (1 + 0.5 * math.log2(most)))
    step = top / most + 1e-30
    return np.asarray(np.rint(weights / step).clip(-most, most) * step)
