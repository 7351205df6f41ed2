"""A run of a rule that visits the rows one at a time."""

from abc import ABC, abstractmethod
from functools import cached_property
from math import inf
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import pocket, walk
from perceptron_net.training.rules.fixed_point import FixedPoint, NeedsFloats
from perceptron_net.training.rules.history import History, Log
from perceptron_net.training.training_set import Sums, TrainingSet

VISIT_WORK = 16  # What a visit costs beyond its multiplications. Work is counted in those.
SLICE_WORK = 1 << 28  # Ctrl-C is seen between slices.
SLICE_UPDATES = 1 << 20
MOST_EPOCHS = 10_000  # For a rule that may never end, unless it is given a number.

Stop = Literal["converged", "settled", "done", "epochs", "tolerance", "verdict", "budget"]
"""After "converged", no row is wrong. "settled" and "done" are a rule's own reasons to end."""


class Caveat(NamedTuple):
    """Why a rule may miss weights that exist, and what to try."""

    reason: str
    advice: str


class Run(ABC):
    """A rule gives `loop`, which scores rows and updates `weights`; the rest have defaults.

    `why_floats` is None in an exact run. Raising `NeedsFloats` starts the run again with one.
    """

    caveat: Caveat | None = None
    mistake_driven = True  # Otherwise it updates at every row, and its last weights are its answer.
    most_epochs = 1 << 62

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        options, (count, width) = examples.options, examples.matrix.values.shape
        self.examples, self.why_floats, self.exact = examples, why_floats, why_floats is None
        self.rate, self.work = options.rate, 0
        self.visit_work = (width + 1) * examples.gates + VISIT_WORK
        self.update_work = width + 1 + 2 * VISIT_WORK
        # The first mistake in a fresh order is a fair pick among all the mistakes.
        self.history = History(
            count, examples.gates, restarts=options.order in ("random", "restart")
        )
        self.order = np.arange(count) if options.order in ("random", "shuffle") else None
        self.cursor = np.zeros(walk.SLOTS, np.int64)
        self.cursor[walk.RESTARTS] = self.history.restarts
        self.cursor[walk.TIE_IS_HIGH] = options.mistake == "prediction"
        self.cursor[walk.FORCED], self.cursor[walk.LAST_VISIT] = -1, 1 << 62
        self.cursor[walk.RANDOM] = Random(options.seed).randrange(1, 2**31 - 1)

    @abstractmethod
    def loop(self, log: tuple[Array, ...], work: int) -> None:
        """Walk on until `walk.goes_on` says to stop. That is likely to take this much work."""

    def safe_updates(self) -> float:
        """How many more updates are sure to keep an exact run exact."""
        return inf

    def cap_epochs(self) -> None:
        if "epochs" not in self.examples.options.given:
            self.most_epochs = MOST_EPOCHS

    @cached_property
    def form(self) -> FixedPoint:
        return FixedPoint(self.examples, self.exact)

    @cached_property
    def weights(self) -> Array:
        return self.form.start.copy()

    @property
    def loss_unit(self) -> Number:
        """What a loss of 1 in the loop's log stands for."""
        return self.form.bias_unit

    @property
    def epochs(self) -> int:
        return int(self.cursor[walk.EPOCH])

    @property
    def visits(self) -> int:
        return int(self.cursor[walk.VISITS] + self.cursor[walk.PLACE])

    def advance(self, epochs: int, updates: int = SLICE_UPDATES) -> Log:
        """Run for a fraction of a second, and at most this many more passes and updates."""
        count, before = len(self.examples.labels), self.visits
        epochs = min(epochs, SLICE_WORK // (count * self.visit_work) + 1)
        room = min(updates, SLICE_UPDATES, SLICE_WORK // self.update_work + 1)
        room = min(room, epochs * (1 if self.history.restarts else count))
        if self.exact and (room := int(min(room, self.safe_updates()))) < 1:
            raise NeedsFloats
        log = Log.with_room(room)
        self.cursor[walk.LAST_EPOCH], self.cursor[walk.LOGGED] = self.epochs + epochs, 0
        self.loop(tuple(log), epochs * count * self.visit_work + room * self.update_work // 4)
        made = int(self.cursor[walk.LOGGED])
        self.work += (self.visits - before) * self.visit_work + made * self.update_work
        # A view would keep the whole of a nearly empty log alive.
        log = Log(*(item[:made].copy() if 32 * made < room else item[:made] for item in log))
        self.history.add(log, float(self.loss_unit))
        return log

    def visit_one(self) -> tuple[int, Log]:
        """Visit the next row, and say which it was."""
        place = int(self.cursor[walk.PLACE])
        self.cursor[walk.LAST_VISIT] = self.visits + 1
        log = self.advance(1, 1)
        self.finished()
        return place if self.order is None else int(self.order[place]), log

    def finished(self) -> Stop | None:
        """It has converged once a pass has no mistake, and the weights as written have none."""
        if self.cursor[walk.CLEAN] and not self.exact:
            by = "prediction" if self.cursor[walk.TIE_IS_HIGH] else "margin"
            if len(mistakes := self.examples.mistakes(self.last(), by)):
                self.cursor[walk.CLEAN] = 0
                if not self.examples.options.penalty:  # Rounding hid it, and would hide it again.
                    self.cursor[walk.FORCED] = mistakes[0]
        return "converged" if self.cursor[walk.CLEAN] else None

    def again(self) -> "Run":
        """The same run, at its start."""
        return type(self)(self.examples, self.why_floats)

    def release(self) -> None:  # noqa: B027
        """Let go of whatever only the loop needs."""

    # The models of a run. `stops` is an ascending array of numbers of updates.

    def last(self) -> Sums:
        return self.form.sums(self.weights)

    def weights_after(self, stops: Array) -> Array:
        """Found by making the run again."""
        again, found = self.again(), []
        for stop in stops.tolist():
            while (missing := stop - again.history.updates) > 0 and again.epochs <= self.epochs:
                again.advance(min(self.epochs + 1 - again.epochs, missing), missing)
                if again.finished():
                    break
            found.append(again.weights.copy())
        return np.array(found)

    def after(self, stops: Array) -> list[Sums]:
        return list(map(self.form.sums, self.weights_after(stops)))

    def best(self) -> tuple[Sums, int | None]:
        """The model with the fewest errors, and the updates that made it: None for the last."""
        stops = pocket.candidates(self.examples, self.history, self.visits)
        tried = np.concatenate([self.weights_after(stops), [self.weights]])
        errors = pocket.errors(self.form.rows, self.examples.labels, tried)
        best = int(errors.argmin())
        # Under a penalty the later weights are the smaller, so they win a tie.
        if best == len(stops) or (self.examples.options.penalty and errors[-1] == errors[best]):
            return self.last(), None
        return self.form.sums(tried[best]), int(stops[best])

    def average(self) -> Sums:
        """The mean of the weights over every visit. A rule without one refuses the option."""
        raise NotImplementedError

    # What a rule may add to the report.

    def alpha(self, gate: int, updates: int | None) -> list[Number] | None:
        """If the kept weights are a sum of rows, how much of each they have."""
        return None

    def novikoff_bound(self) -> int | float | None:
        return None

    def figures(self) -> dict[str, float]:
        return {}

    @property
    def failure(self) -> str | None:
        """Why the weights are of no use, if they are not."""
        return None
