"""The history of a run's updates, from which α, traces and animations are derived."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from perceptron_net.numeric.signs import Array

RECORDED_UPDATES = 10_000_000


class Log(NamedTuple):
    """For each update: its row, how many visits came before it, and ± the row's loss."""

    rows: Array
    visits: Array
    losses: Array

    @staticmethod
    def with_room(updates: int) -> "Log":
        return Log(np.empty(updates, np.int32), np.empty(updates, np.int64), np.empty(updates))


class History:
    """Arrays with an item for each update, in order. Rows and epochs count from 0.

    Of all the `updates`, about the first `RECORDED_UPDATES` are `recorded`. The rest are counted.
    """

    def __init__(self, rows: int, restarts: bool) -> None:
        self.updates = self.recorded = 0
        self.restarts, self.loss_unit = restarts, 1.0
        self._logs = [Log.with_room(0)]
        self._later = np.zeros(rows, np.int64)

    def add(self, log: Log, loss_unit: float) -> None:
        self.loss_unit = loss_unit
        if self.updates < RECORDED_UPDATES:
            self._logs.append(log)
            self.recorded += len(log.rows)
        else:
            np.add.at(self._later, log.rows, 1)
        self.updates += len(log.rows)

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

    @cached_property
    def losses(self) -> Array:
        return np.abs(self._joined().losses) * self.loss_unit

    @cached_property
    def epochs(self) -> Array:
        return np.arange(self.recorded) if self.restarts else self.visits // len(self._later)

    def counts(self, updates: int | None = None) -> Array:
        """The updates on each row, in all or among the first `updates`."""
        counts = np.bincount(self.rows[:updates], minlength=len(self._later))
        return counts + self._later if updates is None or updates > self.recorded else counts
