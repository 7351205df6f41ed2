"""Finding the units and parts that compute a standard gate, to draw each as its symbol."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from perceptron_net.circuit.exact_form import ExactUnit, exact_form, exact_unit
from perceptron_net.circuit.gates import PARITY
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Instance, Unit
from perceptron_net.circuit.ties import can_tie
from perceptron_net.drawing.diagrams.sketch import End, Group, Node, Sketch, Wire

# Every row of a possible XOR is tried, unless it treats its inputs alike, so it must be small.
_MOST_INPUTS, _MOST_UNITS = 10, 64


@dataclass(frozen=True)
class _Gate:
    """A symbol that stands for the units `members`, and gives the signal `output`."""

    symbol: str
    inputs: Sequence[int]
    output: int
    members: Sequence[int]
    name: str | None = None  # Of the part, if it is one.


def with_symbols(sketch: Sketch, circuit: Circuit, *, parts: bool) -> Sketch:
    """The sketch with its gates as symbols. With `parts`, an XOR part is one symbol too."""
    nodes = {node.id: node for node in sketch.nodes}
    arriving, readers = defaultdict(list), defaultdict(set)
    for wire in sketch.wires:
        arriving[wire.head.node].append(wire)
        readers[wire.tail.node].add(wire.head.node)
    boxes = {node.name: node.id for node in sketch.nodes if node.kind == "box"}
    shown = [node.signal for node in sketch.nodes if node.kind == "unit" and node.signal]
    closed = set()
    # Under `update` each unit takes a step, which one symbol for several would hide.
    for gate in (
        *(_part_gates(circuit) if parts and not circuit.update else ()),
        *_unit_gates(circuit, shown),
    ):
        id = boxes.get(gate.name or "", f"s{gate.output}")
        members = {id} if gate.name in boxes else {f"s{signal}" for signal in gate.members}
        tails = {wire.signal: wire.tail for member in members for wire in arriving[member]}
        whole = all(m in nodes and nodes[m].kind in ("unit", "box") for m in members)
        private = all(readers[member] <= members for member in members - {id})
        if not (whole and private and tails.keys() >= set(gate.inputs)):
            continue
        name = nodes[id].name if gate.name is None else gate.name
        nodes[id] = Node(id, "gate", name, gate.output, nodes[id].notes, symbol=gate.symbol)
        arriving[id] = [
            Wire(tails[source], End(id), source, slot=(gate.output, place))
            for place, source in enumerate(gate.inputs)
        ]
        if gate.name is not None:
            closed.add(frozenset(members))
        for member in members - {id}:
            del nodes[member]
    wires = [
        replace(wire, tail=End(wire.tail.node)) if nodes[wire.tail.node].symbol else wire
        for id in nodes
        for wire in arriving[id]
    ]
    read = {wire.tail.node for wire in wires}
    kept = tuple(node for node in nodes.values() if node.kind != "constant" or node.id in read)
    groups = _pruned(_unframed(Group("", "", (), sketch.groups), closed).groups, nodes)
    return replace(sketch, nodes=kept, wires=tuple(wires), groups=tuple(groups))


def _pruned(groups: Sequence[Group], nodes: Mapping[str, Node]) -> list[Group]:
    """The frames that still hold something."""
    inner = (
        replace(
            group,
            nodes=tuple(id for id in group.nodes if id in nodes),
            groups=tuple(_pruned(group.groups, nodes)),
        )
        for group in groups
    )
    return [group for group in inner if group.nodes or group.groups]


def _unframed(group: Group, closed: Collection[frozenset[str]]) -> Group:
    """The group without the frames of the parts that became symbols, which it then holds itself."""
    gone = [inner for inner in group.groups if frozenset(_held(inner)) in closed]
    kept = (_unframed(inner, closed) for inner in group.groups if inner not in gone)
    nodes = group.nodes + tuple(id for inner in gone for id in _held(inner))
    return replace(group, nodes=nodes, groups=tuple(kept))


def _held(group: Group) -> list[str]:
    return [*group.nodes, *(id for inner in group.groups for id in _held(inner))]


def _part_gates(circuit: Circuit) -> Iterator[_Gate]:
    """Each part, at any depth, that is an XOR or a single gate. Outer parts come first."""
    symbol_of = cache(_part_symbol)
    found = list(circuit.instances)
    for part in found:
        if symbol := symbol_of(part.circuit):
            output = part.signals[part.circuit.output_signals[0]]
            yield _Gate(symbol, part.inputs, output, part.units, part.name)
        else:
            found += (
                Instance(inner.name, inner.circuit, tuple(part.signals[s] for s in inner.signals))
                for inner in part.circuit.instances
            )


def _part_symbol(part: Circuit) -> str | None:
    one_output = len(part.output_signals) == 1 and part.output_signals[0] >= part.first_unit
    if part.reals or part.clocked or not one_output:
        return None
    inputs = range(FIRST_INPUT, part.first_unit)
    units = dict(enumerate(exact_form(part), part.first_unit))
    if len(units) > 1:
        return _parity(units, inputs, part.output_signals[0])
    symbol, read = _simple_gate(units[part.first_unit])
    return symbol if len(read) == len(inputs) else None


def _unit_gates(circuit: Circuit, signals: Sequence[int]) -> Iterator[_Gate]:
    """The XOR gates, which take several units, and then the units that are gates alone."""
    first = circuit.first_unit
    units = {signal: circuit.units[signal - first] for signal in signals}
    for signal, unit in units.items():
        if unit.gate in PARITY:
            own = {s for s in unit.sources if s in units and _counts_for(units[s], unit)}
            members = {s: exact_unit(units[s]) for s in (*sorted(own), signal)}
            inputs = [source for source in members[signal].sources if source not in own]
            if symbol := _parity(members, inputs, signal):
                yield _Gate(symbol, inputs, signal, list(members))
    for signal, unit in units.items():
        if not circuit.reals.isdisjoint(unit.sources) or (unit.keeps and can_tie(unit)):
            continue
        # Wire by wire first, so that a NAND with its inputs tied together stays a NAND.
        apart = tuple(range(FIRST_INPUT, FIRST_INPUT + len(unit.sources)))
        symbol, read = _simple_gate(exact_unit(unit.rewired("", apart)))
        inputs = [unit.sources[place - FIRST_INPUT] for place in read]
        if symbol is None:
            symbol, inputs = _simple_gate(exact_unit(unit))
        if symbol:
            yield _Gate(symbol, inputs, signal, [signal])


def _counts_for(digit: Unit, gate: Unit) -> bool:
    """Whether a unit is one of those that count the high inputs of this XOR gate."""
    return digit.gate == gate.gate and digit.name.startswith(f"{gate.name}.")


def _simple_gate(unit: ExactUnit) -> tuple[str | None, list[int]]:
    """The gate that a unit computes, if any, and the sources that can change its output."""
    terms = dict(zip(unit.sources, unit.weights, strict=True))
    # How far the sum can fall from its highest and still fire, or rise from its lowest and not.
    fall = sum(weight for weight in unit.weights if weight > 0) - unit.threshold
    rise = unit.threshold - 1 - sum(weight for weight in unit.weights if weight < 0)
    for slack, plain, inverted in ((fall, "and", "nor"), (rise, "or", "nand")):
        deciding = [source for source, weight in terms.items() if abs(weight) > slack]
        others = sum(abs(weight) for weight in unit.weights if abs(weight) <= slack)
        signs = {terms[source] > 0 for source in deciding}
        if others <= slack and len(signs) == 1:
            if len(deciding) == 1:
                plain, inverted = "buffer", "not"
            return plain if signs == {True} else inverted, deciding
    return None, []


def _parity(units: Mapping[int, ExactUnit], inputs: Sequence[int], output: int) -> str | None:
    """`xor` or `xnor`, if that is what these units compute of two or more inputs."""
    count = len(inputs)
    if count < 2 or len(units) > _MOST_UNITS:
        return None
    terms = {s: dict(zip(unit.sources, unit.weights, strict=True)) for s, unit in units.items()}
    if any(weights.keys() - {*inputs, *units} for weights in terms.values()):
        return None
    if all(len({weights.get(source) for source in inputs}) == 1 for weights in terms.values()):
        rows = [(1,) * high + (0,) * (count - high) for high in range(count + 1)]
    elif count <= _MOST_INPUTS:
        rows = list(product((0, 1), repeat=count))
    else:
        return None
    inversions = set()
    for row in rows:
        values = dict(zip(inputs, row, strict=True))
        for signal, weights in terms.items():
            total = sum(weight * values[source] for source, weight in weights.items())
            values[signal] = int(total >= units[signal].threshold)
        inversions.add(values[output] != sum(row) % 2)
        if len(inversions) > 1:
            return None
    return "xnor" if inversions == {True} else "xor"
