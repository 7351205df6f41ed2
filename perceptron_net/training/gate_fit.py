"""One trained gate, and every figure about it. The costly ones are worked out when first read."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Label, plain
from perceptron_net.errors import plural
from perceptron_net.numeric.arrays import as_array
from perceptron_net.numeric.exact import Number, format_number, to_number
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear
from perceptron_net.training.options import ONE_GATE_RULES, Options
from perceptron_net.training.repeats import Repeat, first_repeat
from perceptron_net.training.rules.driver import RuleResult
from perceptron_net.training.rules.history import History
from perceptron_net.training.separability import Verdict
from perceptron_net.training.training_set import Sums, TrainingSet

Plain = int | float | Fraction
"""An exact number. A float stands for its shortest decimal, so 0.3 is three tenths."""


@dataclass(frozen=True, eq=False, repr=False)
class GateFit(RuleResult):
    """The gate `name`, which is high for the label `high` of the column `target`.

    `low` is the other label, or None if there are several. `skipped` counts don't-care rows.
    Rows are indices into `rows` here; `row_numbers` has the user's number for each.

    Under the argmax rule it is the gate at `position` among those of `classes`. Only its model,
    `alpha` and `labels` are its own: the run, the errors and the verdict are those of them all.
    """

    name: str
    target: str
    high: Label
    low: Label | None
    rule: str
    skipped: int
    data: Dataset
    examples: TrainingSet
    position: int
    classes: tuple[Label, ...]

    def __repr__(self) -> str:
        return f"<GateFit {self.summary}>"

    @property
    def summary(self) -> str:
        model = f"kernel {self.options.kernel}"
        if isinstance(self.decider, Linear):
            shown = list(map(format_number, self.decider.weights[:9]))
            model = f"weights ({', '.join(shown[:8] + ['...'] * len(shown[8:]))})"
        # A repr must be quick, so it does not call for a verdict that nobody has yet.
        known = not self.errors or "verdict" in vars(self.examples)
        status = (self.status if known else "stopped") + f", {plural(self.updates, 'update')}"
        wrong = f", {plural(self.errors, 'row')} wrong" if self.errors else ""
        return f"{self.name}: {model}, bias {format_number(self.decider.bias)}, {status}{wrong}"

    @property
    def options(self) -> Options:
        return self.examples.options

    @property
    def run_name(self) -> str:
        """What its run trained: this gate, or a whole target."""
        return self.target if self.classes else self.name

    # The data.

    @property
    def features(self) -> tuple[str, ...]:
        """The name of each column of `rows`, and of each weight."""
        return self.data.schema.features

    @property
    def rows(self) -> Array:
        """The (n, features) training rows. It may be an object array of exact numbers."""
        return self.examples.matrix.values

    @property
    def labels(self) -> Array:
        """+1 or −1 for each row."""
        return self.examples.side(self.position)

    @property
    def row_numbers(self) -> Array:
        """Each row's number in the user's data, from 1."""
        return self.data.row_numbers

    # The model.

    @property
    def decider(self) -> DecisionFunction:
        return self.sums[self.position]

    @cached_property
    def weights(self) -> list[Plain] | None:
        """A weight for each feature; None for a kernel."""
        return list(map(plain, self.decider.weights)) if isinstance(self.decider, Linear) else None

    @property
    def bias(self) -> Plain:
        return plain(self.decider.bias)

    @cached_property
    def alpha(self) -> list[Plain] | None:
        """For each row, the rate times its updates in the kept weights, if the rule has such."""
        alpha = self.run.alpha(self.position, self.kept_updates) if self.run else None
        if self.widest:
            alpha = list(map(to_number, self.widest.alpha[self.position]))
        return None if alpha is None else list(map(plain, alpha))

    @property
    def support(self) -> list[int] | None:
        """The rows that the widest margin rests on; None for other rules."""
        return self.widest.support if self.widest else None

    def decision_values(self, points: ArrayLike, updates: int | None = None) -> Array:
        """The float sum at each of (n, inputs), now or after some of the updates."""
        decider = self.decider if updates is None else self.after([updates])[0]
        points = as_array(points, self.data.points.shape[1])
        return decider.sums(self.data.schema.with_products(points))

    # The run.

    @property
    def record(self) -> History:
        """The updates in order: `record.rows`, `record.epochs` and `record.losses`."""
        return self.run.history if self.run else History(len(self.rows), 1)

    @property
    def updates(self) -> int:
        return self.record.updates

    @property
    def epochs(self) -> int:
        """The passes that were finished, the clean one included."""
        return self.run.epochs if self.run else 0

    @property
    def exact(self) -> bool:
        """Whether the weights were found in exact arithmetic, rather than in float64."""
        return self.why_floats is None

    @property
    def why_floats(self) -> str | None:
        found = self.run or self.widest
        return found.why_floats if found else None

    @cached_property
    def repeat(self) -> Repeat | None:
        """The first two epochs that end on the same weights, if the run goes round in a circle."""
        return first_repeat(self.run) if self.run and self.stop != "converged" else None

    @property
    def stopped_by_epochs(self) -> bool:
        return self.stop == "epochs" and "epochs" in self.options.given and not self.failure

    def after(self, updates: Iterable[int]) -> list[DecisionFunction]:
        """The exact model after each of these numbers of updates, in ascending order.

        0 is the start, so `after(range(n))` has the model before each of the first n updates.
        """
        return [sums[self.position] for sums in self.all_after(updates)]

    def all_after(self, updates: Iterable[int]) -> list[Sums]:
        """The same for all the gates of the run."""
        stops = np.clip(np.array(sorted(updates), np.int64), 0, self.record.recorded)
        return self.run.after(stops) if self.run and len(stops) else [self.sums] * len(stops)

    def errors_after(self, updates: Iterable[int]) -> list[int]:
        """How many rows each of those models gets wrong."""
        return [len(self.examples.mistakes(sums)) for sums in self.all_after(updates)]

    @property
    def mistakes_per_epoch(self) -> Array:
        return self._per_epoch(None)

    @property
    def loss_per_epoch(self) -> Array:
        """The sum of −y(w·x + b) over each pass's mistakes, as they were met; or Σe²."""
        return self._per_epoch(self.record.losses)

    def _per_epoch(self, amounts: Array | None) -> Array:
        return np.bincount(self.record.epochs, amounts, self.epochs if self.record.complete else 0)

    # How good it is.

    @cached_property
    def wrong_rows(self) -> Array:
        if self.stop == "converged" and self.kept in ("last", "lp"):  # They have been checked.
            return np.empty(0, np.intp)
        with self.data.naming_cells():
            return self.examples.mistakes(self.sums)

    @property
    def errors(self) -> int:
        """The training rows on which the kept weights give the wrong answer."""
        return len(self.wrong_rows)

    @property
    def accuracy(self) -> float:
        return (len(self.rows) - self.errors) / len(self.rows)

    @property
    def converged(self) -> bool:
        """Whether the weights came to rest, and as written are right on every row."""
        return self.stop in ("converged", "settled") and not self.errors

    @cached_property
    def failure(self) -> str | None:
        """If the run diverged, a sentence that says why."""
        return self.run.failure if self.run else None

    @cached_property
    def loss(self) -> Plain:
        """−Σ y(w·x + b) over the rows that the kept weights get wrong."""
        loss = self.examples.loss(self.sums, self.wrong_rows)
        return loss if isinstance(loss, float) else plain(loss)

    @cached_property
    def margin(self) -> float | None:
        """The least y(w·x + b)/‖w‖: the nearest row's distance, or below 0 if a row is wrong."""
        if self.options.kernel and not self.options.kernel.is_inner_product:
            return None
        margin = self.examples.margin(self.sums)
        return None if margin is None else (min if self.errors else max)(0.0, margin)

    @cached_property
    def novikoff_bound(self) -> int | float | None:
        """(R/γ)² for the best margin γ: the most updates that a run from zero can make."""
        applies = self.rule not in ONE_GATE_RULES
        return self.examples.novikoff_bound() if applies and self.separable else None

    @property
    def verdict(self) -> Verdict:
        # With a free bias, a right answer that rests on a tie can be nudged off it.
        if not self.errors and (self.converged or not self.options.fixed_bias):
            return Verdict(True)
        return self.examples.verdict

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
        hindered = self.options.penalty or self.failure
        unfinished = self.stop in ("budget", "epochs") and not hindered
        return self.errors > 0 and (self.separable is None or (self.separable and unfinished))

    @property
    def status(self) -> str:
        if self.failure:
            return "diverged"
        if not self.errors:
            return "converged" if self.converged else "right on every row"
        if self.stopped_by_epochs and self.ran_out:
            return "stopped by --epochs"
        if not self.separable:
            return "undecided" if self.separable is None else "not separable"
        return "separable, but slow" if self.ran_out else "separable, but stopped short"
