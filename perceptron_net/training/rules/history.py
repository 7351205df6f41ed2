"""The history of a run's updates, from which α, traces and animations are derived."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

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
    """Arrays with an item for each update, in order. Rows and epochs count from 0.

    Of all the `updates`, about the first `RECORDED_UPDATES` are `recorded`. The rest are counted.
    """

    def __init__(self, rows: int, gates: int, restarts: bool) -> None:
        self.updates = self.recorded = 0
        self.restarts, self.loss_unit = restarts, 1.0
        self._logs = [Log.with_room(0)]
        self._later = np.zeros((gates, rows), np.int64)

    def add(self, log: Log, loss_unit: float) -> None:
        self.loss_unit = loss_unit
        if self.updates < RECORDED_UPDATES:
            self._logs.append(log)
            self.recorded += len(log.rows)
        else:
            np.add.at(self._later.reshape(-1), self.cells(log), 1)
        self.updates += len(log.rows)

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
        return np.arange(self.recorded) if self.restarts else self.visits // self._later.shape[1]

    def counts(self, updates: int | None = None) -> Array:
        """The (gates, rows) numbers of updates, in all or among the first `updates`."""
        cells = self.cells(Log(*(item[:updates] for item in self._joined())))
        counts = np.bincount(cells, minlength=self._later.size).reshape(self._later.shape)
        return counts + self._later if updates is None or updates > self.recorded else counts
