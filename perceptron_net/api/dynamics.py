"""`states` and `attractors`, and their results."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from perceptron_net import files
from perceptron_net.api.sources import SpecificationLike, as_circuit, as_specification
from perceptron_net.circuit.model import Circuit
from perceptron_net.dynamics.attractors import Attractors as Attractors
from perceptron_net.dynamics.attractors import find_attractors
from perceptron_net.dynamics.reaching import Reachable, reach
from perceptron_net.errors import CircuitError, LimitError, quoted
from perceptron_net.notes import Listener
from perceptron_net.progress import Progress, silent

if TYPE_CHECKING:
    from perceptron_net.formats.transition_list import TransitionList


class States(Reachable):
    """What `states` returns: how many are `reachable`, their patterns, `names` and `steps`.

    In a notebook it shows itself as a state diagram.
    """

    @cached_property
    def transitions(self) -> "TransitionList":
        """The ways from state to state, in `rows` that are merged with don't-cares."""
        from perceptron_net.formats.transition_list import list_transitions

        return list_transitions(self)

    def render(self, format: str) -> bytes:
        """The state diagram, as the content of a file: `svg`, `png`, `pdf` or `dot`."""
        from perceptron_net.drawing.diagrams.states import state_diagram

        return state_diagram(self, format)

    def save(self, path: files.PathLike) -> None:
        """Write the state diagram, in the format that the suffix names."""
        files.write(path, self.render(Path(path).suffix.lower().removeprefix(".")))

    def _repr_svg_(self) -> str | None:
        try:
            return self.render("svg").decode()
        except LimitError:
            return None


def states(
    circuit: SpecificationLike,
    *,
    fixed: Mapping[str, object] | None = None,
    note: Listener | None = None,
    progress: Progress = silent,
) -> States:
    """The states that some inputs can lead to from the start. `fixed` holds inputs still.

    >>> states("serial_adder")
    <States: 2 states can be reached, with 1 state bit, in at most 1 step>
    """
    source = as_specification(circuit, note=note)
    _require_state(source.circuit)
    return States(**vars(reach(source, fixed or {}, progress)))


def attractors(
    circuit: SpecificationLike,
    *,
    fixed: Mapping[str, object] | None = None,
    top: int = 100_000,
    note: Listener | None = None,
    progress: Progress = silent,
) -> Attractors:
    """Follow every state to its fixed point or cycle. `fixed` must hold every input still.

    All are counted, and the `top` with the largest basins are listed.

    >>> attractors("latch", fixed={"set": 0, "reset": 0}).attractors[0]
    Attractor(period=2, basin=2, states=('00', '11'))
    """
    found = as_circuit(circuit, note=note, clocked=True)
    _require_state(found)
    return find_attractors(found, fixed or {}, top, progress)


def _require_state(circuit: Circuit) -> None:
    if not circuit.clocked:
        raise CircuitError(
            f"{quoted(circuit.name)} has no state: it has no `delays` and no `update`. "
            "`pnet table` shows all that it does.",
            circuit.location,
        )
