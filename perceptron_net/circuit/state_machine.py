"""A state table whose states have names, and the circuit that codes for them make of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perceptron_net.circuit.specification import Specification

if TYPE_CHECKING:
    from perceptron_net.circuit.cubes import Cubes
    from perceptron_net.numeric.signs import Array

ANY_STATE = -1
"""The target of a row whose next state is a don't-care."""


@dataclass(frozen=True, eq=False)
class StateMachine:
    """In state `sources[r]`, row r of `cubes` gives the outputs, and `targets[r]` comes next.

    States are positions in `names`, and the first is the start.
    """

    names: tuple[str, ...]
    cubes: "Cubes"
    sources: "Array"
    targets: "Array"

    @property
    def width(self) -> int:
        """The fewest bits that tell the states apart, and at least one."""
        return max(1, (len(self.names) - 1).bit_length())


@dataclass(frozen=True, kw_only=True)
class CodedMachine(Specification):
    """A state machine as a circuit. `labels` has each state's name, by its bits."""

    machine: StateMachine = field(repr=False, compare=False)
    labels: Mapping[tuple[int, ...], str] = field(repr=False, compare=False)


def state_labels(wanted: Specification) -> Mapping[tuple[int, ...], str]:
    """The names that a file gives states, if any, by their bits in the order of `delays`."""
    return wanted.labels if isinstance(wanted, CodedMachine) else {}
