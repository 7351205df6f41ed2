"""The state of a run of either rule: its numbers, their scale, and how far they may grow."""

from abc import ABC, abstractmethod
from fractions import Fraction
from random import Random
from typing import NamedTuple

import numpy as np

from perceptron_net.datasets.matrix import SUM_LIMIT, checked_floats
from perceptron_net.numeric.exact import Number, simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.training import compiling, loops
from perceptron_net.training.gram import GramRows
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.problem import (
    SLICE_WORK,
    VISIT_WORK,
    Problem,
    TooLargeForIntegers,
    Weights,
)

KERNEL_CACHE_BYTES = 256 << 20

_SLICE_UPDATES = 1 << 20


class Log(NamedTuple):
    """For each mistake: its row, how many visits came before it, and −y(w·x + b)."""

    rows: Array
    visits: Array
    losses: Array


class Learner(ABC):
    """What the two rules share: the walk over the rows, a slice at a time."""

    sum_unit: Number  # What 1 in the loop's sums stands for.
    visit_work: int
    update_work: int

    def __init__(self, problem: Problem, exact: bool) -> None:
        settings, count = problem.settings, len(problem.labels)
        self.problem, self.exact, self.work = problem, exact, 0
        self.walk = walk = np.zeros(loops.SLOTS, np.int64)
        # The first mistake in a fresh order is a fair pick among all the mistakes.
        walk[loops.RESTARTS] = settings.order in ("random", "restart")
        walk[loops.TIE_IS_HIGH] = settings.mistake == "prediction"
        walk[loops.FORCED] = walk[loops.WANTED] = -1
        walk[loops.RANDOM] = Random(settings.seed).randrange(1, 2**31 - 1)
        self.order = np.arange(count) if settings.order in ("random", "shuffle") else None

    @property
    def visits(self) -> int:
        return int(self.walk[loops.VISITS] + self.walk[loops.PLACE])

    def advance(self, epochs: int, updates: int = _SLICE_UPDATES) -> Log:
        """Run for a fraction of a second, and at most this many more passes and updates."""
        walk, count = self.walk, len(self.problem.labels)
        epochs = min(epochs, SLICE_WORK // (count * self.visit_work) + 1)
        room = min(updates, _SLICE_UPDATES, SLICE_WORK // self.update_work + 1)
        room = min(room, epochs * (1 if walk[loops.RESTARTS] else count))
        if self.exact and (room := int(min(room, self._safe_updates()))) < 1:
            raise TooLargeForIntegers
        log = Log(np.empty(room, np.int32), np.empty(room, np.int64), np.empty(room))
        walk[loops.LAST_EPOCH], walk[loops.LOGGED] = walk[loops.EPOCH] + epochs, 0
        before = self.visits
        self._run(tuple(log), epochs * count * self.visit_work + room * self.update_work // 4)
        made = int(walk[loops.LOGGED])
        self.work += (self.visits - before) * self.visit_work + made * self.update_work
        # A view would keep the whole of a nearly empty log alive.
        return Log(*(item[:made].copy() if 32 * made < room else item[:made] for item in log))

    @abstractmethod
    def _safe_updates(self) -> float:
        """How many more updates are sure to keep every sum within 64 bits."""

    @abstractmethod
    def _run(self, log: tuple[Array, ...], work: int) -> None: ...


class Primal(Learner):
    def __init__(self, problem: Problem, exact: bool) -> None:
        super().__init__(problem, exact)
        settings = problem.settings
        self.form = Weights(problem, exact)
        if self.walk[loops.RESTARTS] and not exact:
            checked_floats(self.form.rows)  # The run may never reach the last rows.
        self.weights = self.form.first.copy()
        self.sum_unit = self.form.units[1]
        self.update_work = len(self.weights) + 2 * VISIT_WORK
        self.visit_work = len(self.weights) * (4 if settings.penalty else 1) + VISIT_WORK
        self.penalty = None  # What the weights are multiplied by, and how far they are pulled in.
        if settings.penalty:
            strength = float(settings.rate * settings.alpha)
            l1_share = {"l1": 1.0, "l2": 0.0}.get(settings.penalty, float(settings.l1_ratio))
            self.penalty = (max(0.0, 1 - (1 - l1_share) * strength), l1_share * strength)
        self.debts = np.zeros(len(self.weights))

    def _safe_updates(self) -> float:
        # A sum is at most ‖ŵ‖·R, and by Novikoff's argument an update adds at most R² to ‖ŵ‖².
        whole, step = self.problem.matrix.whole, self.form.step
        assert whole is not None
        weights, bias = self.weights[:-1].astype(np.float64), float(self.weights[-1])
        length2 = float(weights @ weights) + (bias / whole.scale) ** 2
        growth = step**2 * whole.radius2 + (0 if self.form.bias_step else 2 * step * abs(bias))
        return (SUM_LIMIT**2 / whole.radius2 - length2) / growth

    def _run(self, log: tuple[Array, ...], work: int) -> None:
        form = self.form
        compiling.run(
            loops.primal, work, form.rows, form.labels, self.weights, form.step, form.bias_step,
            self.penalty, self.debts, self.order, self.walk, log,
        )  # fmt: skip
        if not self.exact and not np.abs(self.weights).max() < 1e150:
            # Looking for a bad value only now spares good data a pass over all its rows.
            checked_floats(form.rows)


class Dual(Learner):
    """Keeps every row's sum up to date, and as many kernel rows as fit the cache."""

    def __init__(self, problem: Problem, exact: bool) -> None:
        super().__init__(problem, exact)
        settings, count = problem.settings, len(problem.labels)
        self.gram = GramRows(settings.kernel or Kernel("linear"), problem.matrix, exact)
        if self.gram.largest + self.gram.one > SUM_LIMIT:
            raise TooLargeForIntegers
        self.sum_unit = simplest(Fraction(settings.rate) / self.gram.one)
        dtype = np.int64 if exact else np.float64
        self.bias_step = dtype(0 if settings.fixed_bias else self.gram.one).item()
        self.sums = np.zeros(count + 1, dtype)
        self.visit_work, self.update_work = VISIT_WORK // 2, 2 * count + 2 * VISIT_WORK
        self.cache = np.empty((min(count, KERNEL_CACHE_BYTES // (8 * count) + 1), count), dtype)
        self.slots = np.full(count, -1, np.int64)
        self.owners: list[int] = []
        self.random = Random(0)
        self.walk[loops.FEWEST] = np.count_nonzero(problem.labels < 0)

    def _safe_updates(self) -> float:
        reach = float(np.abs(self.sums[:-1]).max()) + abs(float(self.sums[-1]))
        return (SUM_LIMIT - reach) / (self.gram.largest + self.gram.one)

    def _run(self, log: tuple[Array, ...], work: int) -> None:
        state = (self.cache, self.slots, self.problem.labels, self.sums, self.bias_step)
        last = self.work + SLICE_WORK
        while self.work < last:
            compiling.run(loops.dual, work, *state, self.order, self.walk, log)
            if (row := int(self.walk[loops.WANTED])) < 0:
                return
            self._fetch(row)
            work = 0

    def _fetch(self, row: int) -> None:
        if (slot := len(self.owners)) < len(self.cache):
            self.owners.append(row)
        else:
            # Rows come round in a cycle, so the oldest is the very one that is wanted next.
            slot = self.random.randrange(slot)
            self.slots[self.owners[slot]], self.owners[slot] = -1, row
        self.cache[slot], self.slots[row] = self.gram.row(row), slot
        self.work += self.gram.row_work
