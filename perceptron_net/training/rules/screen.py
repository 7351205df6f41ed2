"""Skipping the rows that are surely no mistakes, by a copy of them in a quarter of the bytes.

A row of the copy is y·(x, 1), brought to a length of `_LENGTH` and rounded to 16-bit integers. Its
sum has the sign of y(w·x + b) unless it is within the rounding errors of 0.
"""

from typing import Any

import numpy as np

from perceptron_net.numeric.loops import inlined, inlined_estimate, run_loop
from perceptron_net.numeric.signs import Array

_BATCH = 8  # Rows that are summed side by side.
_LENGTH = 32767
_LANES = 16  # Rows are padded to whole vectors.

Narrow = tuple[Array, Array]
"""The copy, and room for the weights in float32."""


def narrow_copy(rows: Array, labels: Array) -> Narrow:
    """Rows of zeros, which are always in doubt, follow the last and stand for any not finite."""
    count, width = rows.shape
    narrow = np.zeros((count + _BATCH, (width // _LANES + 1) * _LANES), np.int16)
    run_loop(_fill, 4 * rows.size, rows, labels, narrow, reorder=True)
    return narrow, np.zeros(narrow.shape[1], np.float32)


def _fill(rows: Any, labels: Any, narrow: Any) -> None:
    count, width = rows.shape
    for row in range(count):
        length2 = 1.0
        for column in range(width):
            length2 += float(rows[row, column]) * float(rows[row, column])
        if length2 < 1e200:
            scale = labels[row] * _LENGTH / np.sqrt(length2)
            for column in range(width):
                narrow[row, column] = np.int32(np.rint(rows[row, column] * scale))
            narrow[row, width] = np.int32(np.rint(scale))


@inlined
def next_doubt(narrow: Any, weights: Any, bias: float, row: int, end: int) -> int:
    """The first row from this one that may be a mistake, or one at or past `end`."""
    rows, singles = narrow
    for column in range(len(weights)):
        singles[column] = weights[column]
    singles[len(weights) - 1], sure = bias, _BATCH
    while sure == _BATCH and row < end:
        sure = _surely_right(rows, singles, row)
        row += sure
    return row


@inlined_estimate
def _surely_right(narrow: Any, weights: Any, row: int) -> int:
    """How many, from this row on and up to `_BATCH`. The weights are padded alike."""
    single, size = np.float32, narrow.shape[1]
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = length2 = single(0)
    for column in range(size):
        weight = weights[column]
        length2 += weight * weight
        s0 += weight * single(narrow[row, column])
        s1 += weight * single(narrow[row + 1, column])
        s2 += weight * single(narrow[row + 2, column])
        s3 += weight * single(narrow[row + 3, column])
        s4 += weight * single(narrow[row + 4, column])
        s5 += weight * single(narrow[row + 5, column])
        s6 += weight * single(narrow[row + 6, column])
        s7 += weight * single(narrow[row + 7, column])
    # By Cauchy and Schwarz, rounding the row moves a sum by at most ‖w‖·√size / 2, and each float32
    # step by ‖w‖·_LENGTH / 2^24. The last term covers underflow; overflow makes the bound infinite.
    bound = np.sqrt(length2) * single(0.51 * np.sqrt(size) + size / 400) + single(1e-9)
    sure, found = True, 0
    for total in (s0, s1, s2, s3, s4, s5, s6, s7):
        sure &= total > bound
        found += sure
    return found
