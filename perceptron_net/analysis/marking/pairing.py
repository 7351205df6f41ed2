"""Pairing a file's ports with the reference's, and telling its author how."""

from collections.abc import Collection, Iterator, Mapping

from perceptron_net.circuit.model import Circuit, summary
from perceptron_net.circuit.values import input_index, output_index
from perceptron_net.errors import for_terminal, plural
from perceptron_net.verification.matching import Matching, match_ports


def pair_ports(
    answer: Circuit,
    reference: Circuit,
    *,
    by_position: bool,
    mapping: Mapping[str, str],
    fixed: Mapping[str, object],
    outputs: Collection[str],
) -> Matching:
    """As `match_ports`, but leniently, and without the options that are meant for other files."""
    own, theirs = (
        input_index(side).fields.keys() | output_index(side).fields.keys()
        for side in (answer, reference)
    )
    mapping = {x: y for x, y in mapping.items() if {x, y} & own or not {x, y} & theirs}
    if not by_position:
        named = {name.partition("[")[0] for pair in mapping.items() for name in pair}
        mapping |= {x: y for x, y in _renumbered(answer, reference) if named.isdisjoint((x, y))}
    fixed = {name: value for name, value in fixed.items() if name in own or name in theirs}
    return match_ports(
        answer, reference, by_position=by_position, mapping=mapping, fixed=fixed, outputs=outputs,
        lenient=True,
    )  # fmt: skip


def _renumbered(answer: Circuit, reference: Circuit) -> Iterator[tuple[str, str]]:
    """Buses of one name and width whose bits are numbered differently, as [4:1] and [3:0] are."""
    for own, theirs in ((answer.inputs, reference.inputs), (answer.outputs, reference.outputs)):
        buses = {(port.name.casefold(), port.width): port for port in theirs if port.width > 1}
        for port in own:
            if other := buses.get((port.name.casefold(), port.width)):
                first, second = (set(p.indices or range(p.width)) for p in (port, other))
                if first != second:
                    yield port.name, other.name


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


def mismatch(answer: Circuit, reference: Circuit) -> str:
    """What to tell the author of a file whose ports cannot be paired."""
    wanted, given = (
        f"{plural(len(side.input_names), 'input')} ({summary(side.inputs)}) and "
        f"{plural(len(side.output_names), 'output')} ({summary(side.outputs)})"
        for side in (reference, answer)
    )
    return for_terminal(f"the ports do not match: the exercise has {wanted}, but this has {given}.")
