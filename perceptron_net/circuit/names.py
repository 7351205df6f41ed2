"""Names of signals: making new ones, and gathering numbered bits into buses."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence

from perceptron_net.circuit.model import Port, bit_names

_BIT = re.compile(r"(.+)\[(-?\d+)\]", re.DOTALL)


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself if it is free, else the first free one of `name_2`, `name_3` and so on."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def claim_name(name: str, taken: set[str]) -> str:
    """An unused name, which is then added to `taken`."""
    name = unused_name(name, taken)
    taken.add(name)
    return name


def group_buses(
    names: Sequence[str],
    signals: Sequence[int],
    taken: Iterable[str] = (),
    indices: Mapping[str, range] | None = None,
) -> tuple[Port, ...]:
    """Ports for named bits, in which a run `a[0]`, `a[1]`... is the bus `a`.

    `indices` has the numbering of any bus that does not count up from 0.
    The order of the bits never changes, so bits that are shuffled, or whose bus name is `taken`,
    stay ports of their own.
    """
    widths = Counter(match[1] for match in map(_BIT.fullmatch, names) if match)
    reserved = {*taken, *names} if widths else set()
    ports, indices = [], indices or {}
    position = 0
    while position < len(names):
        name, width = names[position], 1
        if widths and (bus := name.rpartition("[")[0]) not in reserved and widths[bus] > 1:
            bits = indices.get(bus) or range(widths[bus])
            starts, run = name == f"{bus}[{bits[0]}]", slice(position, position + len(bits))
            if starts and [*names[run]] == bit_names(bus, len(bits), bits):
                name, width = bus, len(bits)
        own = tuple(signals[position : position + width])
        ports.append(Port(name, own, indices=indices.get(name)))
        position += width
    return tuple(ports)
