"""Inputs on a common scale, for the learners that follow a gradient."""

from dataclasses import dataclass

import numpy as np

from perceptron_net.datasets.matrix import blocks
from perceptron_net.learning.layered_network import Layer
from perceptron_net.learning.sample import Sample
from perceptron_net.numeric.signs import Array

Dense = tuple[Array, Array]
"""A layer's (sources, units) weights, on scaled inputs or on units of ±1, and its biases."""

_AXES, _MOST_TO_ANALYSE = 192, 1600
_NO_SPREAD = 1e-30  # An input that varies by less is taken as constant, or weights would overflow.


@dataclass(frozen=True, eq=False)
class Scaling:
    """The learner sees `(point - centre) / scale`. A constant input has an infinite scale."""

    centre: Array
    scale: Array

    @staticmethod
    def of(sample: Sample) -> "Scaling":
        """Each real input by its deviation, but those that share a range, as pixels do, alike."""
        points = sample.at_most(max(1000, 4_000_000 // sample.inputs)).points.astype(np.float64)
        spread = sample.points.max(axis=0).astype(np.float64) - sample.points.min(axis=0)
        deviation = np.maximum(points.std(axis=0), spread / np.sqrt(2 * len(sample)))
        widest = spread > 0.9 * spread.max()
        if widest.sum() > max(8, sample.inputs / 2):
            deviation[:] = deviation[widest].mean()
        # A rare 1 is not to count for more than a common one.
        are_bits = (spread == 1) & ((points == 0) | (points == 1)).all(axis=0)
        scale = np.where(sample.reals & ~are_bits, deviation, 0.5)
        return Scaling(points.mean(axis=0), np.where(spread > _NO_SPREAD, scale, np.inf))

    @property
    def ratio(self) -> float:
        """How many times the largest scale is the smallest."""
        scales = self.scale[np.isfinite(self.scale)]
        return float(scales.max() / scales.min()) if len(scales) else 1.0

    def apply(self, points: Array, basis: Array | None = None) -> Array:
        """The scaled points in float32, along the columns of `basis` if there is one."""
        scaled = np.empty((len(points), len(self.scale if basis is None else basis.T)), np.float32)
        for rows in blocks(*points.shape):
            block = ((points[rows] - self.centre) / self.scale).astype(np.float32)
            scaled[rows] = block if basis is None else block @ basis
        return scaled

    def unscaled(self, dense: Dense) -> Layer:
        """The same sums, on the inputs as they stand."""
        weights = dense[0].T / self.scale
        return Layer.of(np.arange(len(self.scale)), weights, weights @ self.centre - dense[1])

    def scaled(self, layer: Layer) -> Dense:
        """The reverse, for a layer that reads each input."""
        weights = layer.weights * np.where(np.isfinite(self.scale), self.scale, 0)
        return weights.T, layer.weights @ self.centre - layer.thresholds

    def principal_axes(self, sample: Sample) -> Array | None:
        """A basis that is much smaller than the inputs and keeps nearly all their variance, if any.

        Training along it is quicker, and learns less of the noise.
        """
        if not 1.5 * _AXES <= sample.inputs <= _MOST_TO_ANALYSE or len(sample) < 20 * _AXES:
            return None
        points = self.apply(sample.at_most(8000).points)
        variances, axes = np.linalg.eigh(points.T @ points / len(points))
        if variances[-_AXES:].sum() <= 0.88 * variances.sum():
            return None
        return np.asarray(axes[:, -_AXES:] / np.sqrt(variances[-_AXES:].mean()))
