"""The kernel's values between training rows, one row at a time."""

from collections.abc import Callable
from fractions import Fraction
from math import inf
from random import Random

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT, Matrix
from perceptron_net.numeric.exact import common_denominator, scaled
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.kernels import Kernel, KernelRows, values_on_bits

KERNEL_CACHE_BYTES = 256 << 20


class GramRows:
    """Rows of the Gram matrix: floats, or if `exact`, integers in which `one` stands for 1.

    No integer is larger than `largest`, which is infinite where the values have no exact form.
    As many rows as fit are cached: row i is `held[slots[i]]`, unless its slot is -1.
    """

    def __init__(self, kernel: Kernel, matrix: Matrix, exact: bool) -> None:
        count, width = matrix.values.shape
        self.row_work = count * (width + 24)
        room = min(count, KERNEL_CACHE_BYTES // (8 * count) + 1)
        self.held = np.empty((room, count), np.int64 if exact else np.float64)
        self.slots, self._random = np.full(count, -1, np.int64), Random(0)
        self._owners: list[int] = []
        self.one, self.largest = 1, 0.0
        self._convert: Callable[[Array], Array] = kernel.floats
        if not exact:
            self._rows = matrix.floats
            kernel.refuse_overflow(self._rows)
        elif not kernel.rational and (signals := matrix.signals):
            self._rows, values = matrix.floats, values_on_bits(kernel, width, signals)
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
        self._kernel_rows = KernelRows(kernel, self._rows)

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
        return self._convert(self._kernel_rows.arguments(self._rows[row : row + 1])[0])

    def fetch(self, row: int) -> None:
        if (slot := len(self._owners)) < len(self.held):
            self._owners.append(row)
        else:  # Rows are wanted in a cycle, so dropping the oldest would drop the next one needed.
            slot = self._random.randrange(slot)
            self.slots[self._owners[slot]], self._owners[slot] = -1, row
        self.held[slot], self.slots[row] = self.row(row), slot


def gram_matrix(kernel: Kernel, matrix: Matrix) -> tuple[Array, int]:
    """The whole matrix, for reports and verdicts on few rows, and what stands for 1 in it."""
    gram = GramRows(kernel, matrix, exact=True)
    if gram.largest > SUM_LIMIT:
        gram = GramRows(kernel, matrix, exact=False)
    return np.array([gram.row(row) for row in range(len(matrix.values))]), gram.one
