"""Real inputs as bits, for the learners that work on bits: each is compared with some levels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.datasets.matrix import blocks
from perceptron_net.learning.layered_network import Layer, LayeredNetwork
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array

_MOST_CUTS, _MOST_PER_INPUT = 1024, 64
_MOST_BITS = 1 << 27  # Rows times cuts.


@dataclass(frozen=True, eq=False)
class Cuts:
    """Bit i is high when input `columns[i]` reaches `levels[i]`. An input bit is its own cut."""

    reals: Array
    columns: Array
    levels: Array

    @staticmethod
    def of(sample: Sample) -> "Cuts":
        """Cuts between neighbouring values, at the quantiles if there are many."""
        total = min(_MOST_CUTS, _MOST_BITS // len(sample))
        most = len(sample) if sample.ranks else min(max(total // sample.inputs, 2), _MOST_PER_INPUT)
        points = sample.at_most().points
        levels = [
            _levels(points[:, column], most) if real else [1.0]
            for column, real in enumerate(sample.reals)
        ]
        columns = np.repeat(np.arange(sample.inputs), list(map(len, levels)))
        return Cuts(sample.reals, columns, np.concatenate(levels))

    def bits(self, points: Array) -> Array:
        """(rows, cuts) bytes of 0 and 1."""
        if not self.reals.any():
            return np.ascontiguousarray(points, np.uint8)
        bits = np.empty((len(points), len(self.columns)), np.uint8)
        for rows in blocks(*bits.shape):
            bits[rows] = points[rows, self.columns] >= self.levels
        return bits

    def behind(self, network: LayeredNetwork) -> LayeredNetwork:
        """A network that reads these bits, as one that reads the inputs."""
        if not self.reals.any():
            return network
        inputs, count = len(self.reals), len(self.columns)
        made = np.flatnonzero(self.reals[self.columns] & network.needed[:count])
        read = np.unique(self.columns[made])
        first = Layer.of(read, self.columns[made, None] == read, self.levels[made])
        signals = np.arange(network.starts[-1]) - count + inputs + len(made)
        signals[:count] = self.columns
        signals[made] = inputs + np.arange(len(made))
        layers, outputs = (
            tuple(layer._replace(sources=signals[layer.sources]) for layer in group)
            for group in (network.layers, network.outputs)
        )
        return replace(network, reals=self.reals, layers=(first, *layers), outputs=outputs)


def _levels(column: Array, most: int) -> list[float]:
    values, counts = np.unique(column.astype(np.float64), return_counts=True)
    gaps = np.arange(len(values) - 1)
    if len(gaps) > most:
        quantiles = len(column) * np.arange(1, most + 1) / (most + 1)
        gaps = np.unique(np.searchsorted(counts.cumsum(), quantiles).clip(max=gaps[-1]))
    # Halfway, to few digits. A constant input gets one level, which parts nothing.
    return [
        round((low + high) / 2, 1 - math.floor(math.log10(high - low)))
        for low, high in zip(values[gaps].tolist(), values[gaps + 1].tolist(), strict=True)
    ] or [0.0]
