"""Pairing an answer's ports with a reference's, however its author named and grouped them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.circuit.pairing.ports import Matching, Pairing, match_ports
from perceptron_net.circuit.values import input_index, output_index


def pair_ports(answer: Circuit, reference: Circuit, pairing: Pairing) -> Matching:
    """As `match_ports`, but leniently, and without the options that are meant for other files."""
    own, theirs = _names(answer), _names(reference)
    mapping = {x: y for x, y in pairing.mapping.items() if {x, y} & own or not {x, y} & theirs}
    fixed = {name: value for name, value in pairing.fixed.items() if name in own | theirs}
    if not pairing.by_position:
        mapped = {name.partition("[")[0] for pair in mapping.items() for name in pair}
        for sides in ((answer.inputs, reference.inputs), (answer.outputs, reference.outputs)):
            left, right = (
                [port for port in ports if port.name.partition("[")[0] not in mapped]
                for ports in sides
            )
            mapping |= _bus_pairs(left, right, pairing.by_value)
    own_options = replace(pairing, mapping=mapping, fixed=fixed)
    return match_ports(answer, reference, own_options, lenient=True)


def unused_settings(answer: Circuit, reference: Circuit, pairing: Pairing) -> dict[str, object]:
    """The values to hold that name no port of either circuit."""
    known = _names(answer) | _names(reference)
    return {name: value for name, value in pairing.fixed.items() if name not in known}


def _names(circuit: Circuit) -> set[str]:
    return input_index(circuit).fields.keys() | output_index(circuit).fields.keys()


def _bus_pairs(own: Sequence[Port], theirs: Sequence[Port], by_value: bool) -> dict[str, str]:
    """The pairs that matching bit by bit, by name and then by position, would get wrong."""
    pairs = dict(_renumbered(own, theirs, by_value))
    pairs |= {bit: port for bit, port in _spelt_out(own, theirs) if bit not in pairs}
    pairs |= {port: bit for bit, port in _spelt_out(theirs, own)}
    left, right = _left_over(own, theirs, pairs), _left_over(theirs, own, pairs.values())
    # A bus is not split among ports of other widths because the two are declared in another order.
    if [port.width for port in left] == [port.width for port in right]:
        return pairs
    left, right = (sorted(ports, key=lambda port: port.width) for ports in (left, right))
    if [port.width for port in left] == [port.width for port in right]:
        pairs |= {x.name: y.name for x, y in zip(left, right, strict=True)}
    return pairs


def _renumbered(
    own: Sequence[Port], theirs: Sequence[Port], by_value: bool
) -> Iterator[tuple[str, str]]:
    """Buses of one name and width whose bits are numbered differently, as [4:1] and [3:0] are."""
    buses = {(port.name.casefold(), port.width): port for port in theirs if port.width > 1}
    for port in own:
        if other := buses.get((port.name.casefold(), port.width)):
            first, second = (set(p.indices or range(p.width)) for p in (port, other))
            if by_value or first != second:
                yield port.name, other.name


def _spelt_out(buses: Sequence[Port], others: Sequence[Port]) -> Iterator[tuple[str, str]]:
    """Each bit of a bus, and its port among `others`, where all have one: `a3` or `a_3`."""
    single = {port.name.casefold(): port.name for port in others if port.width == 1}
    taken = {port.name.casefold() for port in buses}
    for bus in (port for port in buses if port.width > 1):
        for joint in ("", "_"):
            names = [bit.casefold().replace("[", joint).rstrip("]") for bit in bus.bit_names]
            if all(name in single and name not in taken for name in names):
                yield from zip(bus.bit_names, map(single.__getitem__, names), strict=True)
                break


def _left_over(
    ports: Sequence[Port], others: Sequence[Port], paired: Collection[str]
) -> list[Port]:
    """The ports that are not `paired`, and share no name with `others`."""
    used = {name for port in others for name in (port.name, *port.bit_names)}.union(paired)
    used = set(map(str.casefold, used))
    return [p for p in ports if used.isdisjoint(map(str.casefold, (p.name, *p.bit_names)))]


def renamed_ports(answer: Circuit, reference: Circuit, matching: Matching) -> dict[str, str]:
    """The reference's name for each port, or each bit, that the answer calls something else."""
    renamed = {}
    for index, pairs in ((input_index, matching.inputs), (output_index, matching.outputs)):
        own, theirs = index(answer), index(reference)
        names = [name for port in theirs.ports for name in port.bit_names]
        whole = {theirs.fields[port.name][:2]: port.name for port in theirs.ports}
        for port in own.ports:
            start = own.fields[port.name][0]
            found = [pairs.get(start + bit) for bit in range(port.width)]
            first = found[0] or 0
            if found == list(range(first, first + port.width)) and (first, port.width) in whole:
                renamed[port.name] = whole[first, port.width]
            else:
                bits = zip(port.bit_names, found, strict=True)
                renamed |= {bit: names[other] for bit, other in bits if other is not None}
    return {name: other for name, other in renamed.items() if name != other}
