"""What bounds a run: the budgets for the circuit, and the effort."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace

from perceptron_net import limits
from perceptron_net.errors import OptionError, option, plural, quoted
from perceptron_net.numeric.options import whole_option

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
    checkpoint: Callable[[float], None] = lambda share: None

    def __post_init__(self) -> None:
        checked: dict[str, float] = {"seed": whole_option("seed", self.seed, 0)}
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None:
                checked[name] = whole_option(name, value, least, limits.OPTION_MAGNITUDE)
        if not (isinstance(self.effort, numbers.Real) and 0 <= self.effort <= limits.EFFORT):
            wanted = f"a number from 0 to {limits.EFFORT:,}"
            raise OptionError(f"{option('effort')} must be {wanted}, not {quoted(self.effort)}.")
        vars(self).update(checked, effort=float(self.effort))

    @property
    def most_units(self) -> float:
        return math.inf if self.max_units is None else self.max_units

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
