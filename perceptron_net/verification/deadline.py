"""The time that a proof may take, and its reports of progress."""

import math
import time
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from perceptron_net.errors import OptionError
from perceptron_net.progress import Progress

DEFAULT_TIMEOUT = 60.0


class OutOfTime(Exception):
    """Ends a search, whose caller then answers that it is undecided."""

    method: Literal["timeout", "limit"] = "timeout"


class OutOfRoom(OutOfTime):
    """The search grew too large, so more time would not help."""

    method = "limit"


@dataclass(frozen=True)
class Deadline:
    end: float  # By `time.monotonic`.
    progress: Progress

    @staticmethod
    def start(timeout: float | None, progress: Progress) -> "Deadline":
        if timeout is not None and not (isinstance(timeout, Real) and timeout >= 0):
            raise OptionError(f"the timeout must be 0 seconds or more, not {timeout!r}.")
        return Deadline(time.monotonic() + (math.inf if timeout is None else timeout), progress)

    @property
    def left(self) -> float:
        return self.end - time.monotonic()

    def within(self, seconds: float) -> "Deadline":
        """A deadline `seconds` from now, or this one if that is sooner."""
        return Deadline(min(self.end, time.monotonic() + seconds), self.progress)

    def before_fallback(self, seconds: float) -> "Deadline":
        """The deadline for SAT, if trying everything would take `seconds`.

        SAT is often far quicker, but may never end. It gets as long as the fallback takes, or all
        the time if there is none for both.
        """
        return (
            self.within(min(seconds, self.left - 1.5 * seconds))
            if 2 * seconds < self.left
            else self
        )

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfTime
