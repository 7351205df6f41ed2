"""Real inputs as bits, for the learners that work on bits: each is compared with some levels."""

import math
from dataclasses import dataclass, replace

import numpy as np

from perceptron_net.datasets.matrix import blocks
from perceptron_net.learning.layered_network import Layer, LayeredNetwork
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array

_MOST_CUTS, _MOST_PER_INPUT, _LEAST_PER_INPUT = 1024, 255, 4
_MOST_BITS = 1 << 27  # Rows times cuts.


@dataclass(frozen=True, eq=False)
class Cuts:
    """Bit i is high when input `columns[i]` reaches `levels[i]`. An input bit is its own cut."""

    reals: Array
    columns: Array
    levels: Array

    @staticmethod
    def of(sample: Sample, total: int = _MOST_CUTS, each: int = _MOST_PER_INPUT) -> "Cuts":
        """About `total` cuts between neighbouring values, and at most `each` for an input.

        Inputs with few values take what they need, and the others share the rest evenly.
        """
        points, reals = sample.at_most().points, np.flatnonzero(sample.reals).tolist()
        found = {n: np.unique(points[:, n].astype(np.float64), return_counts=True) for n in reals}
        gaps = np.array([len(values) - 1 for values, _ in found.values()])
        total = min(total, _MOST_BITS // len(sample))
        # An input with one gap costs no more than a bit does.
        fitting = (n for n in range(each, 0, -1) if np.minimum(gaps[gaps > 1], n).sum() <= total)
        most = len(sample) if sample.ranks else max(next(fitting, 0), _LEAST_PER_INPUT)
        levels = [_levels(*found[n], most) if n in found else [1.0] for n in range(sample.inputs)]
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


def with_round_levels(network: LayeredNetwork, points: Array) -> LayeredNetwork:
    """A hidden unit that was trained down to one real input becomes a cut in the same gap."""

    def tidied(layer: Layer) -> Layer:
        weights, thresholds = layer.weights.copy(), layer.thresholds.copy()
        for unit in np.flatnonzero(np.count_nonzero(weights, axis=1) == 1):
            place = np.abs(weights[unit]).argmax()
            weight, source = weights[unit, place], layer.sources[place]
            if not network.real_signals[source] or weight == 1:
                continue
            values = np.sign(weight) * points[:, source].astype(np.float64)
            high = abs(weight) * values >= thresholds[unit]
            if high.any() and not high.all():
                weights[unit, place] = np.sign(weight)
                thresholds[unit] = _round_number(
                    values[~high].max().item(), values[high].min().item()
                )
        return Layer(layer.sources, weights, thresholds)

    return replace(network, layers=tuple(map(tidied, network.layers)))


def _levels(values: Array, counts: Array, most: int) -> list[float]:
    """At the quantiles, where a common value, such as a sparse column's 0, counts as one share."""
    gaps = np.arange(len(values) - 1)
    if len(gaps) > most:
        # The largest share is one at which the rows, so counted, make up `most` + 1 shares.
        commonest = np.sort(counts)[::-1][: most + 1]
        rest = counts.sum() - commonest.cumsum() + commonest
        share = (rest / (most + 1 - np.arange(most + 1))).min()
        below = np.minimum(counts, share).cumsum()
        quantiles = share * (np.arange(1, most + 1) - 1e-6)
        gaps = np.unique(np.searchsorted(below, quantiles).clip(max=gaps[-1]))
    # A constant input gets one level, which parts nothing.
    return list(map(_round_number, values[gaps].tolist(), values[gaps + 1].tolist())) or [0.0]


def _round_number(low: float, high: float) -> float:
    """The number of fewest digits in the middle half of a gap."""
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    coarsest = -math.floor(math.log10(high - low)) - 1
    near = (round(middle, places) for places in range(coarsest, coarsest + 4))
    return next((x for x in near if abs(x - middle) <= reach and x > low), high)
