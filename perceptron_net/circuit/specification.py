"""What a circuit should compute, and on which rows that matters."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perceptron_net.circuit.model import Circuit
from perceptron_net.notes import Note

if TYPE_CHECKING:
    from perceptron_net.circuit.cubes import Cubes


@dataclass(frozen=True)
class Specification:
    """A circuit, and the rows that matter, whichever file the don't-cares came from.

    `care` has the same inputs as `circuit`, and an output bit for each of its output bits, which
    is high where that bit matters. Without `care`, every row matters. For a table or a PLA, `rows`
    counts the inputs on which some output matters, unless that is too costly, and `cubes` are its
    rows if it has don't-cares. `notes` say what the reader had to assume.

    For a clocked circuit, `care`, `rows` and `cubes` describe its step, as `step_of` lays that out.
    """

    circuit: Circuit
    care: Circuit | None = None
    rows: int | None = None
    notes: tuple[Note, ...] = ()
    cubes: "Cubes | None" = field(default=None, repr=False, compare=False)
