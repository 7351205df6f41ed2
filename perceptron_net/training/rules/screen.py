"""Skipping the rows that are surely no mistakes, by a copy of them in a quarter of the bytes.

A row of the copy is (x, 1), brought to a length of `_LENGTH` and rounded to 16-bit integers. Its
sum has the sign of w·x + b unless it is within the rounding errors of 0.
"""

from typing import Any

import numpy as np

from perceptron_net.numeric.loops import inlined, run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.batches import BATCH, surely_right

_LENGTH = 32767
_LANES = 16  # Rows are padded to whole vectors.

Narrow = tuple[Array, Array]
"""The copy, and room for the weights in float32."""


def narrow_copy(rows: Array) -> Narrow:
    """A row of zeros, which is always in doubt, stands for any that is not finite."""
    count, width = rows.shape
    narrow = np.zeros((count, (width // _LANES + 1) * _LANES), np.int16)
    run_loop(_fill, 4 * rows.size, rows, narrow, reorder=True)
    return narrow, np.zeros(narrow.shape[1], np.float32)


def _fill(rows: Any, narrow: Any) -> None:
    count, width = rows.shape
    for row in range(count):
        length2 = 1.0
        for column in range(width):
            length2 += float(rows[row, column]) * float(rows[row, column])
        if length2 < 1e200:
            scale = _LENGTH / np.sqrt(length2)
            for column in range(width):
                narrow[row, column] = np.int32(np.rint(rows[row, column] * scale))
            narrow[row, width] = np.int32(np.rint(scale))


@inlined
def next_doubt(narrow: Any, labels: Any, weights: Any, bias: float, row: int, end: int) -> int:
    """The first row from this one that may be a mistake, or else `end`."""
    (rows, singles), single = narrow, np.float32
    for column in range(len(weights)):
        singles[column] = weights[column]
    singles[len(weights) - 1], size, length2 = bias, len(singles), single(0)
    for column in range(size):
        length2 += singles[column] * singles[column]
    # By Cauchy and Schwarz, rounding the row moves a sum by at most ‖w‖·√size / 2, and each float32
    # step by ‖w‖·_LENGTH / 2^24. The last term covers underflow; overflow makes the bound infinite.
    bound = np.sqrt(length2) * single(0.51 * np.sqrt(size) + size / 400) + single(1e-9)
    sure = BATCH
    while sure == BATCH and row + BATCH <= end:
        sure = surely_right(rows, labels, singles, single(0), bound, row)
        row += sure
    return row
