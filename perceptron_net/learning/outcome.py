"""What either way of learning hands back."""

from dataclasses import dataclass
from typing import NamedTuple

from perceptron_net.circuit.model import Circuit


class Score(NamedTuple):
    """A network that was tried, and its accuracy on the rows held back from it."""

    target: str
    method: str
    units: int
    accuracy: float
    chosen: bool


@dataclass(frozen=True)
class Outcome:
    """`methods` has one for each target, or one for them all."""

    circuit: Circuit
    methods: tuple[str, ...]
    scores: tuple[Score, ...] = ()
    losses: tuple[float, ...] = ()
