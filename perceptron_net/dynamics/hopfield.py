"""Hopfield nets. Patterns are rows of −1 and 1, and `weights[i, j]` leads from unit j to unit i."""

from collections.abc import Sequence

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import DataError
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import Progress, silent


def by_hebb(patterns: Array, progress: Progress) -> tuple[Array, Array]:
    """The weight between two units is the sum of their products. There are no biases."""
    weights, biases = _unwired(patterns)
    signs = patterns.astype(np.float64)  # Exact, and far quicker to multiply.
    weights[:] = signs.T @ signs
    np.fill_diagonal(weights, 0)
    return weights, biases


def by_perceptrons(patterns: Array, progress: Progress) -> tuple[Array, Array]:
    """Each unit learns its own value in every pattern from the values of the others."""
    from perceptron_net.datasets.dataset import Dataset  # The trainer is slow to load.
    from perceptron_net.datasets.schema import Input, Schema, Target
    from perceptron_net.training.options import Options
    from perceptron_net.training.train import train_gates

    weights, biases = _unwired(patterns)
    names = [f"x{number}" for number in range(1, len(biases))]
    schema = Schema(tuple(map(Input, names)), (Target("y", (-1, 1)),), (*names, "y"))
    for unit, own in enumerate(patterns.T):
        others = np.arange(len(biases)) != unit
        data = Dataset(schema, patterns[:, others], ((own > 0).astype(np.intp),))
        (gate,) = train_gates(data, Options.of({"rule": "primal"}), silent)
        weights[unit, others], biases[unit] = gate.weights, gate.bias
        progress(unit + 1, len(biases))
    return weights, biases


RULES = {"hebb": by_hebb, "primal": by_perceptrons}


def _unwired(patterns: Array) -> tuple[Array, Array]:
    if (units := patterns.shape[1]) < 2:
        raise DataError("a pattern needs two bits or more. Write each as one row.")
    limits.require(units, limits.HOPFIELD_UNITS, "units in a Hopfield net")
    return np.zeros((units, units), np.int64), np.zeros(units, np.int64)


def unstable_units(patterns: Array, weights: Array, biases: Array) -> Array:
    """For each pattern, whether each unit's sum is against its value. A tie keeps the value."""
    return np.asarray(patterns * (patterns @ weights.T + biases) < 0)


def hopfield_net(name: str, units: Sequence[str], weights: Array, biases: Array) -> Circuit:
    builder = Builder(name, signals="bipolar", update="in_order", on_tie="keep", plain_names=True)
    for unit, row, bias in zip(units, weights.tolist(), biases.tolist(), strict=True):
        wires = {source: weight for source, weight in zip(units, row, strict=True) if weight}
        builder.output(builder.unit(unit, wires, bias=bias))
    return builder.build()
