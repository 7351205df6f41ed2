"""Refusing a clocked circuit where only one without state has a meaning."""

from traceback import walk_stack
from typing import TYPE_CHECKING

from perceptron_net.errors import CircuitError, quoted

if TYPE_CHECKING:
    from perceptron_net.circuit.model import Circuit


def require_stateless(circuit: "Circuit", function: str = "") -> None:
    """The message names the running command, or else the public `function`."""
    if circuit.clocked:
        asker, run = _asker(function)
        raise CircuitError(
            f"{quoted(circuit.name)} is a clocked circuit, and {asker} takes only circuits without "
            f"state. Step it through time with {run}.",
            circuit.location,
        )


def _asker(function: str) -> tuple[str, str]:
    """What the user called, and how they would spell `run`.

    It is read from the stack, so that a command is covered without doing anything itself.
    """
    outermost = ""
    for frame, _ in walk_stack(None):
        package, _, module = str(frame.f_globals.get("__name__")).rpartition(".")
        if package == "perceptron_net.cli" and frame.f_code.co_name == "command":
            return f"`pnet {module}`", "`pnet run`"
        if package == "perceptron_net.api":
            outermost = frame.f_code.co_name
    name = function or outermost
    return f"{name}()" if name else "this function", "run()"
