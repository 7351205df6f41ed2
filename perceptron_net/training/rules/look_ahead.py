"""Passing quickly over the rows that are surely no mistakes. It never changes an update.

Narrow rows are summed several at a time. Wide rows are bound by memory, so a long run screens them
on a copy in a quarter of the bytes: (x, 1), brought to a length of `_LENGTH` and rounded to 16-bit
integers. Such a row's sum has the sign of w·x + b unless it is within the rounding errors of 0.
"""

from typing import NamedTuple

import numpy as np

from perceptron_net.numeric.loops import inlined, run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules.run import Run
from perceptron_net.training.rules.vector_sums import BLOCK, LEAST_WIDTH, surely_right
from perceptron_net.training.rules.walk import NO_ROW, Cursor

_MOST_WIDTH = 96  # Past this, summing a block again after each mistake costs more than it saves.
# The screen pays on wide rows, in a long run, and while few visits need the full row: those are
# then scattered, and each waits for memory.
_SCREENED_WIDTH = 48
_SCREENED_EPOCHS = 16
_SCREENED_WORK = 1 << 21
_FULL_SHARE = 1 / 8
_LENGTH = 32767
_LANES = 16  # The screen's rows are padded to whole vectors.


class Screen(NamedTuple):
    rows: Array
    weights: Array  # Room for them in float32.


class Ahead(NamedTuple):
    """What to look ahead in. The compiler drops the code for whichever is None."""

    rows: Array | None = None
    screen: Screen | None = None


class LookAhead:
    """Chooses for each slice of a run, by how the last one went."""

    screen: Screen | None = None
    screened = too_coarse = False
    visits = updates = 0

    def choose(self, run: Run, weights: Array) -> Ahead:
        x, cursor, options = run.form.rows.x, run.cursor, run.examples.options
        visits, mistakes = run.visits - self.visits, run.history.updates - self.updates
        # Columns that differ too much in size for 16 bits leave many right rows in doubt.
        self.too_coarse |= self.screened and cursor.skipped + mistakes < (1 - _FULL_SHARE) * visits
        self.visits, self.updates, self.screened = run.visits, run.history.updates, False
        cursor.skipped = 0
        special = options.penalty or cursor.every_row or cursor.forced_row != NO_ROW
        if special or len(run.order) or weights.dtype != float:
            return Ahead()
        long = run.work > _SCREENED_WORK and (options.epochs or np.inf) >= _SCREENED_EPOCHS
        wide = x.shape[1] >= _SCREENED_WIDTH and not run.exact
        if long and wide and mistakes < _FULL_SHARE * visits and not self.too_coarse:
            self.screen, self.screened = self.screen or screen_of(x), True
            return Ahead(screen=self.screen)
        return Ahead(
            x if x.flags.c_contiguous and LEAST_WIDTH <= x.shape[1] <= _MOST_WIDTH else None
        )


def screen_of(x: Array) -> Screen:
    """A row of zeros, which is always in doubt, stands for any that is not finite."""
    rounded = np.zeros((len(x), (x.shape[1] // _LANES + 1) * _LANES), np.int16)
    run_loop(_round_rows, 4 * x.size, x, rounded, reorder=True)
    return Screen(rounded, np.zeros(rounded.shape[1], np.float32))


def _round_rows(x: Array, rounded: Array) -> None:
    count, width = x.shape
    for row in range(count):
        length2 = 1.0
        for column in range(width):
            length2 += float(x[row, column]) * float(x[row, column])
        if length2 < 1e200:
            scale = _LENGTH / np.sqrt(length2)
            for column in range(width):
                rounded[row, column] = np.int32(np.rint(x[row, column] * scale))
            rounded[row, width] = np.int32(np.rint(scale))


@inlined
def skip_right_rows(cursor: Cursor, y: Array, weights: Array, ahead: Ahead) -> None:
    """Move the cursor on to the first row that may be a mistake."""
    _skip(cursor, ahead.rows, y, weights, weights[0, weights.shape[1] - 1], 0.0)
    _skip_screened(cursor, ahead.screen, y, weights)


@inlined
def _skip(cursor: Cursor, x: Array | None, y: Array, w: Array, b: object, bound: object) -> None:
    if x is not None:
        place, end, right = cursor.place, cursor.end, BLOCK
        while right == BLOCK and place + BLOCK <= end:
            right = surely_right(x, y, w, b, bound, place)
            place += right
        cursor.skipped += place - cursor.place
        cursor.place = place


@inlined
def _skip_screened(cursor: Cursor, screen: Screen | None, y: Array, weights: Array) -> None:
    if screen is not None:
        singles, size, length2 = screen.weights, len(screen.weights), np.float32(0)
        for column in range(weights.shape[1]):
            singles[column] = weights[0, column]
        for column in range(size):
            length2 += singles[column] * singles[column]
        # By Cauchy and Schwarz, rounding the row moves a sum by at most ‖w‖·√size / 2, and each
        # float32 step by ‖w‖·_LENGTH / 2^24. The last term covers underflow.
        bound = np.sqrt(length2) * np.float32(0.51 * np.sqrt(size) + size / 400) + np.float32(1e-9)
        _skip(cursor, screen.rows, y, singles, np.float32(0), bound)
