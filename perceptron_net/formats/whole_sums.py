"""A unit's sum in whole numbers of a fixed size, for the formats that compute it."""

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import FormatError, quoted


def reach_of(unit: ExactUnit) -> int:
    """A size past that of any sum of bits."""
    return sum(map(abs, unit.weights)) + 1


def numbers_of(unit: ExactUnit) -> list[int]:
    """The weights, and then the threshold, brought within the reach of the sum."""
    reach = reach_of(unit)
    return [*unit.weights, min(max(unit.threshold, -reach), reach)]


def too_wide(circuit: Circuit, signal: int, bits: int, most: str) -> FormatError:
    return FormatError(
        f"the sum of unit {quoted(circuit.names[signal])} needs {bits:,} bits to be "
        f"exact, and {most}. On inputs that are bits, `pnet synth` can limit the weights.",
        circuit.location,
    )
