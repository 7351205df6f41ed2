"""Refusing a clocked circuit where only one without state has a meaning."""

from typing import TYPE_CHECKING

from perceptron_net.errors import COMMAND, CircuitError, quoted

if TYPE_CHECKING:
    from perceptron_net.circuit.model import Circuit


def require_stateless(circuit: "Circuit", caller: str = "") -> None:
    """The message names the running command, or else the public function `caller`."""
    if circuit.clocked:
        asker, run = f"{caller}()" if caller else "this function", "run()"
        if command := COMMAND.get():
            asker, run = f"`pnet {command}`", "`pnet run`"
        raise CircuitError(
            f"{quoted(circuit.name)} is a clocked circuit, and {asker} takes only circuits without "
            f"state. Step it through time with {run}.",
            circuit.location,
        )
