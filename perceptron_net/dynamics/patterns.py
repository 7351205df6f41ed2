"""A whole state as text, such as `0110` or `++--`, with a sign for each state bit in order."""

from collections.abc import Iterable

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.state import state_index
from perceptron_net.numeric.exact import Number


def as_pattern(circuit: Circuit, bits: Iterable[int]) -> str:
    signs = "-+" if circuit.bipolar else "01"
    return "".join([signs[bit] for bit in bits])


def pattern_bits(pattern: str) -> tuple[int, ...]:
    return tuple(int(sign in "+1") for sign in pattern)


def pattern_values(circuit: Circuit, pattern: str) -> dict[str, Number]:
    """The state by name, with a register as a number."""
    return state_index(circuit).values(pattern_bits(pattern))
