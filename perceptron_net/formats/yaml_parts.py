"""The chain of parts being read, which stops endless nesting and runaway sizes early.

A chain may pass through several files, each with a reader of its own, so it is a context variable.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import CircuitError, Location, quoted


class _Use(NamedTuple):
    name: str
    definition: object
    copies: int  # In the outermost circuit.


_CHAIN: ContextVar[tuple[_Use, ...]] = ContextVar("chain of parts", default=())


@contextmanager
def inside_part(name: str, definition: object, copies: int, at: Location) -> Iterator[None]:
    """Read a part, known by its `definition`, of which the circuit in hand makes `copies`."""
    chain = _CHAIN.get()
    for position, use in enumerate(chain):
        if use.definition == definition:
            hops = " -> ".join([*(hop.name for hop in chain[position:]), name])
            raise CircuitError(f"part {quoted(name)} uses itself: {hops}. Remove one use.", at)
    limits.require(len(chain) + 1, limits.PART_NESTING, "parts inside one another", at)
    token = _CHAIN.set((*chain, _Use(name, definition, _in_all(copies))))
    try:
        yield
    finally:
        _CHAIN.reset(token)


def require_room(part: Circuit, copies: int, at: Location) -> None:
    """Refuse a part whose copies alone are past a limit, before any of them is made."""
    total = _in_all(copies)
    limits.require(total * len(part.units), limits.UNITS, "units once parts are expanded", at)
    limits.require(total * part.wires, limits.WIRES, "wires once parts are expanded", at)


def _in_all(copies: int) -> int:
    chain = _CHAIN.get()
    # A part that nothing uses is still built once, to check it.
    return max(1, copies * chain[-1].copies if chain else copies)
