"""The history of a run's updates, from which α, traces and animations are derived."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.numeric.signs import Array

RECORDED_UPDATES = 10_000_000


class Log(NamedTuple):
    """For each update: its row, how many visits came before it, and the row's loss.

    `rivals` has the class that the argmax rule subtracted the row from.
    """

    rows: Array
    visits: Array
    losses: Array
    rivals: Array

    @staticmethod
    def with_room(updates: int) -> "Log":
        return Log(*(np.empty(updates, t) for t in (np.int32, np.int64, np.float64, np.int16)))


class History:
    """Arrays with an entry for each row that was added, in order. Rows and epochs count from 0.

    Each entry is an update, but in `batch` order a whole pass's entries make one. About the first
    `RECORDED_UPDATES` entries are kept, and the rest only counted.
    """

    def __init__(self, rows: int, gates: int, restarts: bool = False, batch: bool = False) -> None:
        self.entries = self.updates = 0
        self.restarts, self.batch, self.loss_unit, self.complete = restarts, batch, 1.0, True
        self._logs = [Log.with_room(0)]
        self._later = np.zeros((gates, rows), np.int64)
        self._last_epoch = -1

    def add(self, log: Log, loss_unit: float) -> None:
        self.loss_unit = loss_unit
        if not len(log.rows):
            return
        for stale in ("_batch_bounds", "losses", "epochs"):  # They may be read in mid-run.
            vars(self).pop(stale, None)
        if self.entries < RECORDED_UPDATES:
            self._logs.append(log)
        else:
            np.add.at(self._later.reshape(-1), self.cells(log), 1)
            self.complete = False
        self.entries += len(log.rows)
        if self.batch:
            epochs = log.visits // self._later.shape[1]
            self.updates += int(np.count_nonzero(np.diff(epochs, prepend=self._last_epoch)))
            self._last_epoch = int(epochs[-1])
        else:
            self.updates = self.entries

    @property
    def recorded(self) -> int:
        """The updates whose entries were kept."""
        if self.complete:
            return self.updates
        return len(self._batch_bounds) - 2 if self.batch else len(self.rows)

    @cached_property
    def _batch_bounds(self) -> Array:
        return np.append(np.flatnonzero(np.diff(self.epochs, prepend=-1)), len(self.rows))

    def entries_in(self, updates: ArrayLike) -> Array:
        """How many entries the first so many updates have."""
        if not self.batch:
            return np.asarray(updates)
        return np.asarray(self._batch_bounds.take(np.asarray(updates), mode="clip"))

    def entries_of(self, update: int) -> slice:
        """Those of one update, counting from 0."""
        return slice(*self.entries_in([update, update + 1]).tolist())

    def cells(self, log: Log) -> Array:
        """Where each update counts in a flattened (gates, rows) array: by its rival and its row."""
        gates, rows = self._later.shape
        return log.rows if gates == 1 else log.rivals.astype(np.intp) * rows + log.rows

    def _joined(self) -> Log:
        if len(self._logs) > 1:
            self._logs = [Log(*map(np.concatenate, zip(*self._logs, strict=True)))]
        return self._logs[0]

    @property
    def rows(self) -> Array:
        return self._joined().rows

    @property
    def visits(self) -> Array:
        return self._joined().visits

    @property
    def rivals(self) -> Array:
        return self._joined().rivals

    @cached_property
    def losses(self) -> Array:
        return self._joined().losses * self.loss_unit

    @cached_property
    def epochs(self) -> Array:
        return np.arange(len(self.rows)) if self.restarts else self.visits // self._later.shape[1]

    def counts(self, updates: int | None = None) -> Array:
        """The (gates, rows) numbers of updates, in all or among the first `updates`."""
        end = None if updates is None else int(self.entries_in(updates))
        cells = self.cells(Log(*(item[:end] for item in self._joined())))
        counts = np.bincount(cells, minlength=self._later.size).reshape(self._later.shape)
        return counts + self._later if updates is None or updates > self.recorded else counts
