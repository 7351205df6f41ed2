"""What a circuit should compute, and on which rows that matters."""

from dataclasses import dataclass

from perceptron_net.circuit.model import Circuit


@dataclass(frozen=True)
class Specification:
    """A circuit, and the rows that matter, whichever file the don't-cares came from.

    `care` has the same inputs as `circuit`, and an output bit for each of its output bits, which
    is high where that bit matters. Where it does not, `circuit` gives 0. Without `care`, every
    row matters. For a table or a PLA, `rows` counts the inputs on which some output matters,
    unless that is too costly. `notes` say what the reader had to assume.
    """

    circuit: Circuit
    care: Circuit | None = None
    rows: int | None = None
    notes: tuple[str, ...] = ()


def as_specification(source: Circuit | Specification) -> Specification:
    return source if isinstance(source, Specification) else Specification(source)
