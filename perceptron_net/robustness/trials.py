"""Trials of a circuit whose every weight and bias is off by a random share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.numeric.signs import Array
from perceptron_net.robustness.margins import Exposure

_VALUES_AT_ONCE = 1 << 25


@dataclass(frozen=True, eq=False)
class Experiment:
    """All that a worker needs. `values` are the right bits, as (signals, rows)."""

    circuit: Circuit
    values: Array
    exposures: Sequence[Exposure]
    sigmas: Sequence[float]
    seed: int

    def run(self, trials: range) -> tuple[Array, Array]:
        """The right trials at each sigma, and each unit's trials with a flip at the first sigma.

        Every sigma scales the same noise, so that the curve is smooth.
        """
        rng = np.random.default_rng([self.seed, trials.start])
        noise = [rng.standard_normal((len(trials), len(e.weights))) for e in self.exposures]
        right, flips = [], []
        for sigma in self.sigmas:
            flipped = self._flipped(noise, sigma, len(trials))
            # A trial is right if no unit flips. If one does, the outputs may still not show it.
            suspects = np.flatnonzero(flipped.any(axis=0))
            right.append(len(trials) - len(suspects) + self._survivors(noise, sigma, suspects))
            flips.append(flipped.sum(axis=1))
        return np.array(right), flips[0]

    def _flipped(self, noise: Sequence[Array], sigma: float, trials: int) -> Array:
        """(units, trials): whether the unit errs on some row, given the right inputs."""
        flipped = np.zeros((len(noise), trials), bool)
        largest = sigma * max((float(np.abs(errors).max()) for errors in noise), default=0)
        for number, (unit, exposure) in enumerate(
            zip(self.circuit.units, self.exposures, strict=True)
        ):
            if exposure.margin <= largest:
                near = exposure.ratios <= largest
                sums = exposure.sums[near, None]
                noisy = sums + exposure.terms[near] @ (sigma * noise[number].T)
                wrong = _fires(noisy, unit.tie_high) != _fires(sums, unit.tie_high)
                flipped[number] = wrong.any(axis=0)
        return flipped

    def _survivors(self, noise: Sequence[Array], sigma: float, trials: Array) -> int:
        """How many of these trials give every output rightly. Most fail on the first few rows."""
        circuit, outputs = self.circuit, list(self.circuit.output_signals)
        start, step = 0, 16
        while len(trials) and start < self.values.shape[1]:
            step = max(1, min(step * 4, _VALUES_AT_ONCE // (len(trials) * len(self.values))))
            right = self.values[:, None, start : start + step]
            values = np.repeat(right, len(trials), axis=1)
            for number, unit in enumerate(circuit.units):
                weights = self.exposures[number].weights * (1 + sigma * noise[number][trials])
                bits = values[list(unit.sources)]
                sums = np.einsum(
                    "tw,wtr->tr", weights[:, :-1], 2.0 * bits - 1 if unit.bipolar else bits
                )
                values[circuit.first_unit + number] = _fires(sums + weights[:, -1:], unit.tie_high)
            trials = trials[(values[outputs] == right[outputs]).all(axis=(0, 2))]
            start += step
        return len(trials)


def _fires(sums: Array, tie_high: bool) -> Array:
    return sums >= 0 if tie_high else sums > 0
