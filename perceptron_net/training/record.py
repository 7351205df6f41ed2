"""The record of a run's mistakes, from which α, traces and animations are derived."""

from functools import cached_property

import numpy as np

from perceptron_net.numeric.signs import Array
from perceptron_net.training.learners import Log
from perceptron_net.training.problem import Problem

RECORDED_UPDATES = 10_000_000


class Record:
    """Every mistake in order, with an array item for each. Rows and epochs count from 0.

    Past `RECORDED_UPDATES`, mistakes are only counted.
    """

    def __init__(self, problem: Problem, sum_unit: float) -> None:
        self.updates = 0
        self.kept = 0
        self._rows = len(problem.labels)
        self._restarts = problem.settings.order in ("restart", "random")
        self._sum_unit = sum_unit
        self._logs: list[Log] = []
        self._later = np.zeros(self._rows, np.int64)
        self._stamps = self._later.copy() if problem.settings.keep == "averaged" else None

    def add(self, log: Log) -> None:
        if self.updates < RECORDED_UPDATES:
            self._logs.append(log)
            self.kept += len(log.rows)
        else:
            np.add.at(self._later, log.rows, 1)
        if self._stamps is not None:
            np.add.at(self._stamps, log.rows, log.visits)
        self.updates += len(log.rows)

    def _joined(self) -> Log:
        if len(self._logs) != 1:
            empty = Log(np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0))
            self._logs = [Log(*map(np.concatenate, zip(empty, *self._logs, strict=True)))]
        return self._logs[0]

    @property
    def rows(self) -> Array:
        """The training row of each mistake."""
        return self._joined().rows

    @property
    def visits(self) -> Array:
        """How many rows had been looked at before each mistake."""
        return self._joined().visits

    @cached_property
    def epochs(self) -> Array:
        """The pass in which each mistake was made."""
        return np.arange(self.kept) if self._restarts else self.visits // self._rows

    @cached_property
    def losses(self) -> Array:
        """−y(w·x + b) at each mistake, before its update."""
        return np.abs(self._joined().losses) * self._sum_unit

    def counts(self, updates: int | None = None) -> Array:
        """The mistakes on each row, in all or among the first `updates`."""
        counts = np.bincount(self.rows[:updates], minlength=self._rows)
        return counts + self._later if updates is None or updates > self.kept else counts

    def lifetimes(self, visits: int) -> Array:
        """For each row, the total of the visits for which its updates have been in force."""
        assert self._stamps is not None
        return np.asarray(self.counts() * visits - self._stamps)
