"""A learned network as arrays, which are quick to run and to measure. The best becomes a circuit.

Signals are numbered from 0: the inputs, then each layer's units.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.synthesis.network import ExactNetwork

_VALUES_AT_ONCE = 1 << 21
_ROWS_FOR_EVERY_CLASS = 2048  # As a rule; more are read if a class is still missing.


class Layer(NamedTuple):
    """Unit i is high when `weights[i] · sources >= thresholds[i]`.

    In a last layer, `log_odds` is what each 1 of a sum was worth in training.
    """

    sources: Array
    weights: Array
    thresholds: Array
    log_odds: float = 1

    @staticmethod
    def of(sources: Sequence[int] | Array, weights: object, thresholds: object) -> "Layer":
        levels = np.array(thresholds, np.float64).reshape(-1)
        matrix = np.array(weights, np.float64).reshape(len(levels), len(sources))
        return Layer(np.array(sources, np.intp), matrix, levels)


@dataclass(frozen=True, eq=False)
class LayeredNetwork:
    """`outputs` has a layer for each target: one unit for two classes, or else one for each.

    Those of many classes are scores, of which the largest wins, unless they are `one_hot` already.
    """

    reals: Array
    layers: tuple[Layer, ...]
    outputs: tuple[Layer, ...]
    one_hot: bool = False

    @cached_property
    def starts(self) -> list[int]:
        """The first signal of each layer, and then the number of signals."""
        sizes = [len(self.reals), *(len(layer.thresholds) for layer in self.layers)]
        return list(np.cumsum(sizes).tolist())

    @cached_property
    def needed(self) -> Array:
        """Whether an output depends on each signal."""
        needed = np.zeros(self.starts[-1], bool)
        for layer in self.outputs:
            needed[layer.sources[layer.weights.any(axis=0)]] = True
        for layer, start in zip(self.layers[::-1], self.starts[-2::-1], strict=True):
            weights = layer.weights[needed[start : start + len(layer.weights)]]
            needed[layer.sources[weights.any(axis=0)]] = True
        return needed

    @cached_property
    def real_signals(self) -> Array:
        return np.append(self.reals, np.zeros(self.starts[-1] - len(self.reals), bool))

    @cached_property
    def units(self) -> int:
        """How many units the circuit takes. One that only copies or inverts a bit takes none."""

        def counts(layer: Layer) -> Array:
            return np.asarray((layer.weights != 0) @ (1 + self.real_signals[layer.sources]) > 1)

        hidden = np.concatenate([np.zeros(len(self.reals), bool), *map(counts, self.layers)])
        total = int((hidden & self.needed).sum())
        for layer in self.outputs:
            scores = len(layer.weights) > 1 and not self.one_hot
            total += output_units(len(layer.weights)) if scores else int(counts(layer).sum())
        return total

    def signals(self, points: Array) -> Array:
        """The (signals, rows) values."""
        values = np.empty((self.starts[-1], len(points)))
        values[: len(self.reals)] = points.T
        for layer, start in zip(self.layers, self.starts, strict=False):
            sums = layer.weights @ values[layer.sources]
            values[start : start + len(sums)] = sums >= layer.thresholds[:, None]
        return values

    def biases(self, layer: Layer) -> Array:
        """What makes scores of a last layer's sums. A whole sum that just fires is a half ahead."""
        whole = not ((layer.weights % 1).any() or (layer.thresholds % 1).any())
        on_bits = len(layer.sources) > 0 and not self.real_signals[layer.sources].any()
        return np.asarray(0.5 * (whole and on_bits) - layer.thresholds)

    def scores(self, points: Array) -> list[Array]:
        """For each target, the (outputs, rows) log-odds."""
        scores = [np.empty((len(layer.weights), len(points))) for layer in self.outputs]
        biases = [self.biases(layer)[:, None] for layer in self.outputs]
        for rows in ranges(len(points), max(256, _VALUES_AT_ONCE // self.starts[-1])):
            values = self.signals(points[rows.start : rows.stop])
            for own, layer, bias in zip(scores, self.outputs, biases, strict=True):
                sums = layer.weights @ values[layer.sources] + bias
                own[:, rows.start : rows.stop] = layer.log_odds * sums
        return scores

    def answers(self, points: Array) -> Array:
        """The (rows, targets) codes of the labels."""
        return np.column_stack(list(map(winners, self.scores(points))))

    def given(self, points: Array, target: int) -> list[int]:
        """The classes that win on some row, for a target that has scores."""
        codes: set[int] = set()
        for rows in ranges(len(points), _ROWS_FOR_EVERY_CLASS):
            if len(codes) < len(self.outputs[target].weights):
                codes.update(self.answers(points[rows.start : rows.stop])[:, target].tolist())
        return sorted(codes)


@dataclass(frozen=True, eq=False)
class Candidate:
    """What a learner offers. `refit` learns the same kind of network again, from more rows."""

    method: str
    network: LayeredNetwork
    refit: Callable[[Sample], "Candidate"] | None = None
    losses: tuple[float, ...] = ()  # The course of backpropagation.


def winners(scores: Array) -> Array:
    """The code of each row's label, from (outputs, rows) scores."""
    return np.asarray(scores[0] >= 0 if len(scores) == 1 else scores.argmax(axis=0), np.intp)


def output_units(classes: int) -> int:
    """The units that turn scores into an answer: one for each pair of classes, and for each."""
    return 1 if classes == 2 else classes * (classes + 1) // 2


def from_logic(network: ExactNetwork) -> LayeredNetwork:
    """A network on bits whose outputs are those of one target."""

    def layer(signals: Sequence[int], weights: object, thresholds: object) -> Layer:
        return Layer.of([signal - FIRST_INPUT for signal in signals], weights, thresholds)

    layers = tuple(layer(unit.sources, unit.weights, unit.threshold) for unit in network.units)
    signals = sorted({signal for signal in network.outputs if signal >= FIRST_INPUT})
    copies = [[signal == output for signal in signals] for output in network.outputs]
    thresholds = [output != 1 for output in network.outputs]  # Signal 1 is always high.
    outputs = (layer(signals, copies, thresholds),)
    return LayeredNetwork(np.zeros(network.inputs, bool), layers, outputs, one_hot=True)
