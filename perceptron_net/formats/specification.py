"""What a circuit should compute, and on which rows that matters."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perceptron_net.circuit.model import Circuit

if TYPE_CHECKING:
    from perceptron_net.formats.loading import SpecificationLike
    from perceptron_net.tables.cubes import Cubes


@dataclass(frozen=True)
class Specification:
    """A circuit, and the rows that matter, whichever file the don't-cares came from.

    `care` has the same inputs as `circuit`, and an output bit for each of its output bits, which
    is high where that bit matters. Without `care`, every row matters. For a table or a PLA, `rows`
    counts the inputs on which some output matters, unless that is too costly, and `cubes` are its
    rows if it has don't-cares. `notes` say what the reader had to assume.
    """

    circuit: Circuit
    care: Circuit | None = None
    rows: int | None = None
    notes: tuple[str, ...] = ()
    cubes: "Cubes | None" = field(default=None, repr=False, compare=False)


def as_specification(source: "SpecificationLike") -> Specification:
    """As `as_circuit`, but it takes a table too, and keeps any don't-cares."""
    if isinstance(source, Circuit | Specification):
        return Specification(source) if isinstance(source, Circuit) else source
    from perceptron_net.formats.loading import load_specification

    return load_specification(source)
