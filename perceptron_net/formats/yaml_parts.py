"""The chain of parts being read, which stops endless nesting and runaway sizes early."""

from typing import NamedTuple

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit
from perceptron_net.errors import CircuitError, Location, quoted


class Use(NamedTuple):
    name: str
    definition: object
    copies: int  # In the outermost circuit.


Chain = tuple[Use, ...]
"""The parts inside which a circuit is being read, outermost first. It may cross several files."""


def inside_part(chain: Chain, name: str, definition: object, copies: int, at: Location) -> Chain:
    """The chain in a part, known by its `definition`, of which the last circuit makes `copies`."""
    for position, use in enumerate(chain):
        if use.definition == definition:
            hops = " -> ".join([*(hop.name for hop in chain[position:]), name])
            raise CircuitError(f"part {quoted(name)} uses itself: {hops}. Remove one use.", at)
    limits.require(len(chain) + 1, limits.PART_NESTING, "parts inside one another", at)
    return (*chain, Use(name, definition, _in_all(chain, copies)))


def require_room(chain: Chain, part: Circuit, copies: int, at: Location) -> None:
    """Refuse a part whose copies alone are past a limit, before any of them is made."""
    total = _in_all(chain, copies)
    limits.require(total * len(part.units), limits.UNITS, "units once parts are expanded", at)
    limits.require(total * part.wires, limits.WIRES, "wires once parts are expanded", at)
    limits.require(total * len(part.delays), limits.PORT_BITS, "state bits", at)


def _in_all(chain: Chain, copies: int) -> int:
    # A part that nothing uses is still built once, to check it.
    return max(1, copies * chain[-1].copies if chain else copies)
