"""What bounds a run: the budgets for the circuit, and the effort."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace

from perceptron_net.errors import OptionError, option, plural, quoted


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
        least = {"max_units": 0, "max_fanin": 2, "max_weight": 1, "seed": 0, "jobs": 1}
        for name, floor in least.items():
            if (value := getattr(self, name)) is not None or name == "seed":
                require_whole(name, value, floor)
        if not (isinstance(self.effort, numbers.Real) and 0 <= self.effort < math.inf):
            shown = quoted(self.effort)
            raise OptionError(f"{option('effort')} must be a number, 0 or more, not {shown}.")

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
        """An amount of work at this effort. The least effort still does a little."""
        return math.ceil(work * max(self.effort, 0.02))


def require_whole(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise OptionError(
            f"{option(name)} takes whole numbers of {least} or more, not {quoted(value)}."
        )
