"""What the searches over time have found out between them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from perceptron_net.verification.over_time.machine import Run
from perceptron_net.verification.search import Method

Search = Iterator[None]
"""A search pauses often, so that others may take a turn. It ends when it can add nothing more."""


@dataclass
class Knowledge:
    """No run meets the goal before step `clear`. If none does before `enough`, none ever does."""

    clear: int = 0
    enough: float = math.inf
    shortest: Run | None = None
    method: Method = "timeout"

    @property
    def settled(self) -> bool:
        return self.shortest is not None or self.clear >= self.enough
