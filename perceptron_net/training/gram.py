"""The kernel's values between training rows, one row at a time."""

from collections.abc import Callable
from fractions import Fraction
from math import inf

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT, Matrix
from perceptron_net.numeric.exact import Number, common_denominator, scaled, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.kernels import Anchors, Kernel, table


class GramRows:
    """Rows of the Gram matrix: floats, or if `exact`, integers in which `one` stands for 1.

    No integer is larger than `largest`, which is infinite where the values have no exact form.
    """

    def __init__(self, kernel: Kernel, matrix: Matrix, exact: bool) -> None:
        count, width = matrix.values.shape
        self.row_work = count * (width + 24)
        self.one, self.largest = 1, 0.0
        self._convert: Callable[[Array], Array] = kernel.floats
        if not exact:
            self._rows = matrix.floats
            kernel.refuse_overflow(self._rows)
        elif not kernel.rational and (signals := matrix.signals):
            self._rows, values = matrix.floats, table(kernel, width, signals)
            self.one = common_denominator(values)
            self.largest = self.one
            wholes = np.array(scaled(values, self.one), np.int64)
            self._convert = lambda arguments: wholes[kernel.levels(arguments, width, signals)]
        elif kernel.rational and matrix.whole:
            rows, scale, radius2 = matrix.whole
            self._rows = rows.astype(np.float64 if radius2 < 2**53 else np.int64)
            self._use_powers(Kernel("poly", 1, 1, 0) if kernel.name == "linear" else kernel, scale)
        else:
            self.largest = inf
            return
        self._anchors = Anchors(kernel, self._rows)

    def _use_powers(self, kernel: Kernel, scale: int) -> None:
        terms = [Fraction(kernel.gamma) / scale**2, kernel.coef0]
        unit = common_denominator(terms)
        factor, offset = scaled(terms, unit)
        longest = int(np.einsum("ij,ij->i", self._rows, self._rows, dtype=np.float64).max())
        largest = (factor * max(longest, 1) + abs(offset)) ** kernel.degree
        if max(largest, unit**kernel.degree) > SUM_LIMIT:
            self.largest = inf
            return
        self.one, self.largest = unit**kernel.degree, largest
        self._convert = lambda dots: (dots.astype(np.int64) * factor + offset) ** kernel.degree

    def row(self, row: int) -> Array:
        return self._convert(self._anchors.arguments(self._rows[row : row + 1])[0])


def gram_matrix(kernel: Kernel, matrix: Matrix) -> tuple[Array, int]:
    """The whole matrix, for reports and verdicts on few rows, and what stands for 1 in it."""
    gram = GramRows(kernel, matrix, exact=True)
    if gram.largest > SUM_LIMIT:
        gram = GramRows(kernel, matrix, exact=False)
    return np.array([gram.row(row) for row in range(len(matrix.values))]), gram.one


def gram_numbers(kernel: Kernel, matrix: Matrix) -> list[list[Number]]:
    values, one = gram_matrix(kernel, matrix)
    return [[simplest(Fraction(to_number(value), one)) for value in row] for row in values.tolist()]
