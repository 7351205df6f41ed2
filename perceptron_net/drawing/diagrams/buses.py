"""A sketch of boxes with each bus as one wire, and each repeated unit or part as one node."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.drawing.diagrams.sketch import End, Node, Sketch, Wire

_NUMBERED = re.compile(r"(.+)\[(-?\d{1,9})\]", re.DOTALL)
# How the bits at a wire's two ends may advance together: in step, fanning out, or gathering.
_STEPS = ((1, 1), (0, 1), (1, 0))


class _Bit(NamedTuple):
    """One of the bits that meet a node at `end`: the one that is called `indices[number]`."""

    end: End
    number: int
    indices: range


class _Strand(NamedTuple):
    wire: Wire
    tail: _Bit
    head: _Bit


def bundled(sketch: Sketch, circuit: Circuit) -> Sketch:
    """The same circuit in fewer lines. A wire that is not a whole bus says which bits it holds."""
    nodes, bits = [], {}
    for members, indices in _families(sketch, circuit):
        first = node = members[0]
        if len(members) > 1:
            name = first.name.rpartition("[")[0] + _spelt(indices)
            node = replace(first, name=name, members=tuple(members))
        for number, member in enumerate(members):
            bits[End(member.id)] = _Bit(End(first.id), number, indices)
        if first.part is not None:
            sides = (first.part.inputs, first.part.outputs)
            for side, ports in zip("io", sides, strict=True):
                bits.update(_port_bits(members, indices, side, ports))
            node = replace(node, ports=(_port_names(sides[0]), _port_names(sides[1])))
        nodes.append(node)

    bundles = defaultdict(list)
    for wire in sketch.wires:
        tail, head = bits[wire.tail], bits[wire.head]
        bundles[tail.end, head.end, wire.weight, wire.back].append(_Strand(wire, tail, head))
    wires = [_joined(run) for strands in bundles.values() for run in _runs(strands)]
    # Each family is within one layer, so by layers the sources still come first.
    column = sketch.columns()
    nodes.sort(key=lambda node: (node.kind == "output", column[node.id]))
    return replace(sketch, nodes=tuple(nodes), wires=tuple(wires))


def _families(sketch: Sketch, circuit: Circuit) -> Iterator[tuple[list[Node], range]]:
    """Nodes `a[0]`, `a[1]`... that are alike and in one layer; any other node on its own.

    Each family comes with its indices, which may start anywhere and count up or down.
    """
    column = sketch.columns()
    families, index = defaultdict(list), {}
    for node in sketch.nodes:
        match = _NUMBERED.fullmatch(node.name)
        index[node.id] = int(match[2]) if match else 0
        families[(node.kind, match[1]) if match else node.id].append(node)
    for members in families.values():
        looks = {(column[node.id], _look(node, circuit)) for node in members}
        numbers = [index[node.id] for node in members]
        step = 1 if numbers[0] <= numbers[-1] else -1
        indices = range(numbers[0], numbers[0] + step * len(numbers), step)
        if len(looks) == 1 and numbers == list(indices):
            yield members, indices
        else:
            yield from (([node], range(1)) for node in members)


def _look(node: Node, circuit: Circuit) -> object:
    """What two nodes must share to be drawn as one."""
    if node.part is not None:
        has_buses = any(port.width > 1 for port in (*node.part.inputs, *node.part.outputs))
        return node.id if has_buses else node.part
    if node.kind == "unit" and node.signal is not None:
        return circuit.units[node.signal - circuit.first_unit].rewired("", ()), node.notes
    return node.symbol, node.notes


def _spelt(indices: range) -> str:
    """Such as `[2]` or `[0..3]`, with the least significant bit first."""
    return f"[{indices[0]}]" if len(indices) == 1 else f"[{indices[0]}..{indices[-1]}]"


def _port_names(ports: Sequence[Port]) -> tuple[str, ...]:
    return tuple(port.name for port in ports)


def _port_bits(
    boxes: Sequence[Node], copies: range, side: str, ports: Sequence[Port]
) -> Iterator[tuple[End, _Bit]]:
    """Where each port bit of the boxes goes. Several boxes have only one-bit ports."""
    places = [(row, bit, port) for row, port in enumerate(ports) for bit in range(port.width)]
    for number, box in enumerate(boxes):
        for old_row, (row, bit, port) in enumerate(places):
            end = End(boxes[0].id, f"{side}{row}")
            indices = copies if port.width == 1 else port.indices or range(port.width)
            yield End(box.id, f"{side}{old_row}"), _Bit(end, number + bit, indices)


def _runs(strands: Sequence[_Strand]) -> list[list[_Strand]]:
    """The strands in runs that each advance by one of the `_STEPS`."""

    def step(before: _Strand, after: _Strand) -> tuple[int, int]:
        return after.tail.number - before.tail.number, after.head.number - before.head.number

    def order(strand: _Strand) -> tuple[int, int]:
        return strand.wire.slot[1] if strand.wire.slot else 0, strand.head.number

    runs: list[list[_Strand]] = []
    for strand in sorted(strands, key=order):
        run = runs[-1] if runs else []
        if run and step(run[-1], strand) in (_STEPS if len(run) == 1 else [step(*run[:2])]):
            run.append(strand)
        else:
            runs.append([strand])
    return runs


def _joined(run: Sequence[_Strand]) -> Wire:
    first, last = run[0], run[-1]
    taken, fed = _slice(first.tail, last.tail), _slice(first.head, last.head)
    notes = tuple(filter(None, (taken, fed and f"to {fed}")))
    thick = first.tail.number != last.tail.number
    ends, wire = (first.tail.end, first.head.end), first.wire
    strands = tuple(strand.wire for strand in run)
    return Wire(*ends, None, wire.weight, None, notes, thick, wire.back, strands=strands)


def _slice(first: _Bit, last: _Bit) -> str:
    """The indices from one bit to the other, or nothing for all of the bits."""
    indices = first.indices[first.number : last.number + 1]
    return "" if indices == first.indices else _spelt(indices)
