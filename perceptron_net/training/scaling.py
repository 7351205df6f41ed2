"""Standardised features, for `--scale`."""

from typing import NamedTuple

import numpy as np

from perceptron_net.datasets.matrix import CellError, Matrix, are_bits
from perceptron_net.numeric.signs import Array

_NARROWEST = 1e-140  # The weight of a column is about 1 over its spread, and must fit a model.


class Standardised(NamedTuple):
    matrix: Matrix
    means: Array
    deviations: Array


def standardised(matrix: Matrix) -> Standardised:
    """The rows less each column's mean and over its standard deviation, but for 0/1 columns."""
    rows = matrix.floats
    spreads = np.ptp(rows, axis=0)
    for column in np.flatnonzero((spreads > 0) & (spreads < _NARROWEST))[:1]:
        reason = (
            f"the values differ by under {_NARROWEST:g}, too little to scale. Multiply them up."
        )
        raise CellError(int(rows[:, column].argmax()), column, reason)
    means, deviations, constant = rows.mean(axis=0), rows.std(axis=0), spreads == 0
    means[constant], deviations[constant] = rows[0, constant], 1
    bits = are_bits(rows, "binary").all(axis=0)  # A rare category would become huge.
    means[bits], deviations[bits] = 0, 1
    return Standardised(Matrix((rows - means) / deviations), means, deviations)
