"""Layered networks from weight matrices."""

from collections.abc import Sequence, Sized

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net import limits
from perceptron_net.circuit.builder import Builder, Signals
from perceptron_net.circuit.model import Circuit, Tie, bit_names
from perceptron_net.errors import CircuitError, plural
from perceptron_net.numeric.arrays import exact_array


def from_layers(
    weights: Sequence[ArrayLike],
    biases: Sequence[ArrayLike],
    *,
    name: str = "network",
    signals: Signals = "binary",
    on_tie: Tie | None = None,
    real: bool = False,
) -> Circuit:
    """A network in which layer k computes `weights[k] @ x + biases[k]`.

    Each matrix is (units, inputs). The inputs are the bus `x`, or with `real` the numbers `x[0]`,
    `x[1]` and so on. The hidden layers are `h1`, `h2`..., and the outputs are the bus `y`.

    >>> from_layers([[[-2, -2], [2, 2]], [[2, 2]]], [[3, -1], [-3]], name="xor")
    <Circuit xor: (x[0..1]) -> (y), 3 units>
    """
    if not all(isinstance(each, Sized) for each in (weights, biases)):
        raise CircuitError("give a list of weight matrices, and a list of bias vectors.")
    if len(weights) != len(biases) or len(weights) == 0:
        raise CircuitError(
            "each of one or more layers needs a weight matrix and a bias vector, "
            f"but there are {len(weights)} and {len(biases)} of them."
        )
    matrices = list(map(_as_array, weights))
    limits.require(sum(matrix.size for matrix in matrices), limits.WIRES, "wires")
    limits.require(sum(len(m) for m in matrices if m.ndim == 2), limits.UNITS, "units")
    builder = Builder(name, signals=signals, on_tie=on_tie)
    sources: list[str] = []
    for layer, (matrix, offsets) in enumerate(zip(matrices, biases, strict=True), 1):
        bias = _as_array(offsets).reshape(-1)
        if matrix.ndim != 2 or matrix.size == 0 or len(matrix) != len(bias):
            raise CircuitError(
                f"layer {layer} has a matrix of shape {matrix.shape} and a bias vector of length "
                f"{len(bias)}. A matrix is (units, inputs), with a bias for each row; transpose it?"
            )
        if layer == 1:
            limits.require(matrix.shape[1], limits.PORT_BITS, "inputs")
            sources = bit_names("x", matrix.shape[1])
            for port in sources if real else ["x"]:
                builder.input(port, 1 if real else len(sources), real=real)
        if matrix.shape[1] != len(sources):
            raise CircuitError(
                f"layer {layer} reads {plural(matrix.shape[1], 'signal')}, but the layer before "
                f"has {plural(len(sources), 'unit')}. A matrix is (units, inputs); transpose it?"
            )
        names = bit_names("y" if layer == len(weights) else f"h{layer}", len(matrix))
        for unit, row, offset in zip(names, matrix, bias, strict=True):
            # tolist() would widen a float32, and so lengthen its shortest decimal.
            values = row if row.dtype.kind == "f" else row.tolist()
            builder.unit(unit, values, inputs=sources, bias=offset)
        sources = names
    builder.output("y", sources)
    return builder.build()


def _as_array(values: ArrayLike) -> np.ndarray:
    array = exact_array(values)
    whole = array.dtype.kind == "f" and (np.abs(array) <= 2048).all() and not (array % 1).any()
    return array.astype(np.int64) if whole else array
