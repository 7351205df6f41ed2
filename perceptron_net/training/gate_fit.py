"""One trained gate, and every figure about it. The costly ones are worked out when first read."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ulp
from operator import mul
from typing import Any

import numpy as np

from perceptron_net.datasets.dataset import Dataset, as_array
from perceptron_net.datasets.matrix import checked_floats
from perceptron_net.datasets.schema import Label, plain
from perceptron_net.errors import plural
from perceptron_net.numeric.exact import Number, format_number, simplest, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.keeping import Kept
from perceptron_net.training.models.decision_functions import Decider, Linear
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.novikoff import novikoff_bound
from perceptron_net.training.record import Record
from perceptron_net.training.running import Run
from perceptron_net.training.verdict import Judge, Verdict

Plain = int | float | Fraction
"""An exact number. A float stands for its shortest decimal, so 0.3 is three tenths."""


@dataclass(frozen=True, eq=False, repr=False)
class GateFit:
    """The gate `name`, which is high for the label `high` of the column `target`.

    `low` is the other label, or None if there are several. `skipped` counts don't-care rows.
    Rows are indices into `rows` here; `row_numbers` has the user's number for each.
    """

    name: str
    target: str
    high: Label
    low: Label | None
    rule: str
    skipped: int
    data: Dataset
    run: Run
    kept: Kept
    judge: Judge

    def __repr__(self) -> str:
        return f"<GateFit {self.summary}>"

    @property
    def summary(self) -> str:
        model = f"kernel {self.kernel}"
        if isinstance(self.decider, Linear):
            shown = list(map(format_number, self.decider.weights[:9]))
            model = f"weights ({', '.join(shown[:8] + ['...'] * len(shown[8:]))})"
        # A repr must be quick, so it does not call for a verdict that nobody has yet.
        known = not self.errors or "verdict" in vars(self.judge)
        status = (self.status if known else "stopped") + f", {plural(self.updates, 'update')}"
        wrong = f", {plural(self.errors, 'row')} wrong" if self.errors else ""
        return f"{self.name}: {model}, bias {format_number(self.decider.bias)}, {status}{wrong}"

    # The data.

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each column of `rows`, and of each weight."""
        return self.data.schema.features

    @property
    def rows(self) -> Array:
        """The (n, features) training rows. It may be an object array of exact numbers."""
        return self.run.problem.matrix.values

    @property
    def points(self) -> Array:
        """`rows` without any product features, whose names come last in `features`."""
        return self.data.points

    @property
    def labels(self) -> Array:
        """+1 or −1 for each row."""
        return self.run.problem.labels

    @property
    def row_numbers(self) -> Array:
        """Each row's number in the user's data, from 1."""
        return self.data.row_numbers

    # The model.

    @property
    def decider(self) -> Decider:
        return self.kept.decider

    @property
    def kernel(self) -> Kernel | None:
        return self.run.problem.settings.kernel

    @cached_property
    def weights(self) -> list[Plain] | None:
        """A weight for each feature; None for a kernel."""
        return list(map(plain, self.decider.weights)) if isinstance(self.decider, Linear) else None

    @property
    def bias(self) -> Plain:
        return plain(self.decider.bias)

    @cached_property
    def alpha(self) -> list[Plain]:
        """For each row, the rate times the updates on it that went into the kept weights."""
        counts, unit = self.kept.counts().tolist(), self.run.problem.settings.rate * self.kept.share
        values = {count: plain(simplest(count * unit)) for count in set(counts)}
        return [values[count] for count in counts]

    def decision_values(self, points: Any, updates: int | None = None) -> Array:
        """The float sum at each of (n, columns of `points`), now or after some of the updates."""
        decider = self.decider if updates is None else self.after([updates])[0]
        rows = as_array(points, self.points.shape[1])
        return decider.sums(self.data.schema.with_products(rows))

    # The run.

    @property
    def record(self) -> Record:
        """The mistakes in order: `record.rows`, `record.epochs` and `record.losses`."""
        return self.run.record

    @property
    def updates(self) -> int:
        return self.record.updates

    @property
    def epochs(self) -> int:
        """The passes that were finished, the clean one included."""
        return self.run.epochs

    @property
    def exact(self) -> bool:
        """Whether the run was made in exact arithmetic, rather than in float64."""
        return self.run.exact

    def after(self, updates: Iterable[int]) -> list[Decider]:
        """The exact model after each of these numbers of updates, in ascending order.

        0 is the start, so `after(range(n))` has the model before each of the first n updates.
        """
        stops = np.clip(np.array(sorted(updates), np.int64), 0, self.record.kept)
        if self.kernel or not len(stops):
            return [self.run.problem.decider(self.record.counts(stop)) for stop in stops]
        form, history = self.run.history(stops)
        return list(map(form.decider, history))

    @property
    def mistakes_per_epoch(self) -> Array:
        return self._per_epoch(None)

    @property
    def loss_per_epoch(self) -> Array:
        """The sum of −y(w·x + b) over each pass's mistakes, as they were met."""
        return self._per_epoch(self.record.losses)

    def _per_epoch(self, amounts: Array | None) -> Array:
        whole = self.record.kept == self.updates
        return np.bincount(self.record.epochs, amounts, self.epochs if whole else 0)

    # How good it is.

    @cached_property
    def wrong_rows(self) -> Array:
        if self.run.stop == "clean" and self.decider is self.run.last:  # It has been confirmed.
            return np.empty(0, np.intp)
        with self.data.naming_cells():
            return np.flatnonzero((self.decider.signs(self.rows) >= 0) != (self.labels > 0))

    @property
    def errors(self) -> int:
        """The training rows on which the kept weights give the wrong answer."""
        return len(self.wrong_rows)

    @property
    def accuracy(self) -> float:
        return (len(self.labels) - self.errors) / len(self.labels)

    @property
    def converged(self) -> bool:
        """Whether a pass had no mistake, and the weights as written are right on every row."""
        return self.run.stop == "clean" and not self.errors

    @cached_property
    def loss(self) -> Plain:
        """−Σ y(w·x + b) over the rows that the kept weights get wrong."""
        decider, wrong, matrix = self.decider, self.wrong_rows, self.run.problem.matrix
        if not (isinstance(decider, Linear) and matrix.whole):
            return float(np.abs(decider.sums(self.rows[wrong])).sum())
        counts = np.zeros(len(self.labels), np.int64)
        counts[wrong] = -self.labels[wrong]
        total = sum(map(mul, decider.weights, map(to_number, matrix.combination(counts))))
        return plain(simplest(total + decider.bias * int(counts.sum())))

    @cached_property
    def margin(self) -> float | None:
        """The least y(w·x + b)/‖w‖: the nearest row's distance, or below 0 if a row is wrong."""
        if self.kernel and not self.kernel.is_inner_product:
            return None
        if not (length := self.decider.length):
            return None
        decider, rows = self.decider, self.rows
        sums = decider.sums(rows) * self.labels
        least = float(sums.min())
        if isinstance(decider, Linear):
            # Where large terms cancel, the sums of the nearest rows are worked out exactly.
            size = checked_floats(rows)[1] * length * rows.shape[1] + abs(float(decider.bias))
            if abs(least) <= 1e-8 * size:
                exact = min(
                    int(self.labels[row])
                    * sum(map(mul, decider.weights, map(to_number, rows[row])), decider.bias)
                    for row in np.argsort(sums)[:1000]
                )
                return max(float(exact) / length, ulp(0)) if exact > 0 else float(exact) / length
        return (min if self.errors else max)(0.0, least / length)

    @cached_property
    def novikoff_bound(self) -> int | float | None:
        """(R/γ)² for the best margin γ: the most updates that a run from zero can make."""
        return novikoff_bound(self.run.problem) if self.separable else None

    @property
    def verdict(self) -> Verdict:
        settings = self.run.problem.settings
        # With a free bias, a right answer that rests on a tie can be nudged off it.
        if not self.errors and (self.converged or not settings.fixed_bias):
            return Verdict(True)
        return self.judge.verdict

    @property
    def separable(self) -> bool | None:
        """Whether some gate is right on every row; None if that could not be decided."""
        return self.verdict.separable

    @property
    def witness(self) -> dict[int, Number]:
        """If none is: rows, each with a share, whose averages in the two classes coincide."""
        return dict(self.verdict.witness)

    @property
    def ran_out(self) -> bool:
        """Whether rows are wrong for want of work, as far as is known."""
        unfinished = self.run.stop in ("budget", "epochs") and not self.run.problem.settings.penalty
        return self.errors > 0 and (self.separable is None or (self.separable and unfinished))

    @property
    def status(self) -> str:
        if not self.errors:
            return "converged" if self.converged else "right on every row"
        if not self.separable:
            return "undecided" if self.separable is None else "not separable"
        return "separable, but slow" if self.ran_out else "separable, but stopped short"
