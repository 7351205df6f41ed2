"""A run of a rule that visits the rows one at a time."""

from abc import ABC, abstractmethod
from functools import cached_property
from math import inf
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from perceptron_net.numeric.exact import Number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.rules import pocket
from perceptron_net.training.rules.fixed_point import FixedPoint, NeedsFloats
from perceptron_net.training.rules.history import History, Log
from perceptron_net.training.rules.walk import NO_ROW, Cursor, Walk
from perceptron_net.training.training_set import Sums, TrainingSet

VISIT_WORK = 16  # What a visit costs beyond its multiplications. Work is counted in those.
SLICE_WORK = 1 << 28  # Ctrl-C is seen between slices.
SLICE_UPDATES = 1 << 20
NEVER = 1 << 62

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
    most_epochs = NEVER  # A rule that may never end has its own, unless it is given a number.

    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        options, (count, width) = examples.options, examples.matrix.values.shape
        self.examples, self.why_floats, self.exact = examples, why_floats, why_floats is None
        if "epochs" in options.given:
            self.most_epochs = NEVER
        self.rate, self.work = options.rate, 0
        self.visit_work = (width + 1) * examples.gates + VISIT_WORK
        self.update_work = width + 1 + 2 * VISIT_WORK
        # The first mistake in a fresh order is a fair pick among all the mistakes.
        restarts, shuffles = (options.order in (word, "random") for word in ("restart", "shuffle"))
        self.history = History(count, examples.gates, restarts, options.batch)
        self.order = (
            np.arange(count if shuffles else 0) if examples.order is None else examples.order
        )
        self.cursor = Cursor(
            rows=count, shuffles=shuffles, restarts=restarts, batch=options.batch,
            every_row=not self.mistake_driven,
            right_at_zero=examples.tie * (options.mistake == "prediction"), last_visit=NEVER,
            forced_row=NO_ROW, random=Random(options.seed).randrange(1, 2**31 - 1),
        )  # fmt: skip

    @abstractmethod
    def loop(self, walk: Walk, work: int) -> None:
        """Visit rows until `goes_on` says to stop. That is likely to take this much work."""

    def safe_updates(self) -> float:
        """How many more updates are sure to keep an exact run exact."""
        return inf

    @cached_property
    def form(self) -> FixedPoint:
        return FixedPoint(self.examples, self.exact)

    @cached_property
    def weights(self) -> Array:
        return self.form.start.copy()

    @cached_property
    def held(self) -> Array:
        """In batch order, room for a copy of what the loop updates."""
        return self.weights.copy()

    @property
    def loss_unit(self) -> Number:
        """What a loss of 1 in the loop's log stands for."""
        return self.form.bias_unit

    @property
    def epochs(self) -> int:
        return self.cursor.epochs

    @property
    def visits(self) -> int:
        return self.cursor.visits + self.cursor.place

    def advance(self, epochs: int, updates: int = SLICE_UPDATES) -> Log:
        """Run for a fraction of a second, and at most this many more passes and updates."""
        count, before = len(self.examples.labels), self.visits
        epochs = min(epochs, SLICE_WORK // (count * self.visit_work) + 1)
        room = min(updates, SLICE_UPDATES, SLICE_WORK // self.update_work + 1)
        room = min(room, epochs * (1 if self.history.restarts else count))
        if self.exact and (room := int(min(room, self.safe_updates()))) < 1:
            raise NeedsFloats
        log = Log.with_room(room)
        self.cursor.last_epoch, self.cursor.logged, self.cursor.end = self.epochs + epochs, 0, 0
        work = epochs * count * self.visit_work + room * self.update_work // 4
        self.loop(
            Walk(self.cursor, self.order, log, self.held if self.history.batch else None), work
        )
        made = self.cursor.logged
        self.work += (self.visits - before) * self.visit_work + made * self.update_work
        # A view would keep the whole of a nearly empty log alive.
        log = Log(*(item[:made].copy() if 32 * made < room else item[:made] for item in log))
        self.history.add(log, float(self.loss_unit))
        return log

    def visit_one(self) -> tuple[int, Log]:
        """Visit the next row, and say which it was."""
        place = self.cursor.place
        self.cursor.last_visit = self.visits + 1
        log = self.advance(1, 1)
        self.finished()
        return int(self.order[place]) if len(self.order) else place, log

    def finished(self) -> Stop | None:
        """It has converged once a pass has no mistake, and the weights as written have none."""
        if self.cursor.clean and not self.exact:
            by = "prediction" if self.cursor.right_at_zero else "margin"
            if len(mistakes := self.examples.mistakes(self.last(), by)):
                self.cursor.clean = 0
                if not self.examples.options.penalty:  # Rounding hid it, and would hide it again.
                    self.cursor.forced_row = mistakes[0]
        return "converged" if self.cursor.clean else None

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
        for stop in self.history.entries_in(stops).tolist():
            while (missing := stop - again.history.entries) > 0 and again.epochs <= self.epochs:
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
        errors = pocket.errors(self.form.rows.x, self.examples, tried)
        best = int(errors.argmin())
        # Under a penalty the later weights are the smaller, so they win a tie.
        if best == len(stops) or (self.examples.options.penalty and errors[-1] == errors[best]):
            return self.last(), None
        return self.form.sums(tried[best]), int(stops[best])

    # What a rule may add to the report.

    def alpha(self, gate: int, updates: int | None) -> list[Number] | None:
        """If the kept weights are a sum of rows, how much of each they have."""
        return None

    def figures(self) -> dict[str, float]:
        return {}

    @property
    def failure(self) -> str | None:
        """Why the weights are of no use, if they are not."""
        return None
