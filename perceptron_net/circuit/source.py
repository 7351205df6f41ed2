"""A circuit from whatever stands for one: itself, a library name or a path."""

import os
from typing import TypeAlias

from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import OptionError
from perceptron_net.files import PathLike

CircuitLike: TypeAlias = Circuit | PathLike


def as_circuit(source: CircuitLike) -> Circuit:
    """Every public function passes its circuit through this."""
    if isinstance(source, Circuit):
        return source
    if not isinstance(source, str | os.PathLike):
        hint = " Use its .to_circuit()." if hasattr(source, "to_circuit") else ""
        raise OptionError(
            f"a circuit, its name or its path is needed, not a {type(source).__name__}.{hint}"
        )
    from perceptron_net.formats.loading import load

    return load(source)
