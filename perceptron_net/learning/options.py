"""What bounds a run: the budgets for the circuit, and the effort."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from perceptron_net import limits
from perceptron_net.errors import OptionError, listed, option, plural, quoted, suggestion
from perceptron_net.numeric.options import effort_option, whole_option

METHODS = (
    "gate", "rules", "backpropagation", "boosting", "tree", "annealing", "parity", "staircase",
)  # fmt: skip
_LEAST = {"max_units": 0, "max_fanin": 2, "max_weight": 1, "jobs": 1}
_LEAST_EFFORT = 0.02  # Less counts as this much, so that every learner has something to offer.


@dataclass(frozen=True)
class LearnOptions:
    """A budget of None is no limit.

    Learners call `checkpoint` often, with the share of their work that is done. It raises an
    exception when nobody is waiting for the result any more.
    """

    max_units: int | None = None
    max_fanin: int | None = None
    max_weight: int | None = None
    effort: float = 1
    seed: int = 0
    jobs: int | None = None
    method: str | None = None
    checkpoint: Callable[[float], None] = lambda share: None

    def __post_init__(self) -> None:
        checked: dict[str, float] = {"seed": whole_option("seed", self.seed, 0)}
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None:
                checked[name] = whole_option(name, value, least, limits.OPTION_MAGNITUDE)
        checked["effort"] = effort_option(self.effort)
        if self.method not in (None, *METHODS):
            raise OptionError(
                f"{option('method')} cannot be {quoted(self.method)}."
                f"{suggestion(str(self.method), METHODS)} The choices are {listed(METHODS, 12)}."
            )
        vars(self).update(checked)

    @property
    def most_units(self) -> float:
        return math.inf if self.max_units is None else self.max_units

    @property
    def limits_units(self) -> bool:
        """Whether a unit may be too wide or too heavy."""
        return bool(self.max_fanin or self.max_weight)

    def require_units(self, units: int, reason: str) -> None:
        if units > self.most_units:
            budget = option("max_units", self.max_units)
            raise OptionError(f"{budget} cannot be met: {reason} {plural(units, 'unit')}.")

    def part(self, start: float, stop: float) -> "LearnOptions":
        """The options for the step that takes the work from one share to another."""
        return replace(
            self, checkpoint=lambda share: self.checkpoint(start + share * (stop - start))
        )

    def scaled(self, work: float) -> int:
        """An amount of work at this effort."""
        return math.ceil(work * max(self.effort, _LEAST_EFFORT))
