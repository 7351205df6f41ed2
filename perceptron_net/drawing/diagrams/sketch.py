"""What a diagram holds, before it has a style or a layout: nodes, wires and groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from perceptron_net import limits
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Delay, Instance
from perceptron_net.circuit.state import start_value, written_signals
from perceptron_net.drawing.diagrams.selection import Extract
from perceptron_net.errors import option
from perceptron_net.numeric.exact import Number

Parts = Literal["boxes", "buses", "open", "flat"]
Role = Literal["input", "constant", "cut", "unit", "gate", "delay", "box", "block", "output"]

MOST_UNITS_OPENED = 24  # Beyond this, opened parts are too small to read on a page.


@dataclass(frozen=True)
class Node:
    """A `cut` stands for a unit beyond the chosen depth, and a `block` for a whole layer."""

    id: str
    kind: Role
    name: str
    signal: int | None = None
    notes: tuple[str, ...] = ()
    part: Circuit | None = None
    ports: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # Down the two sides of a box.
    symbol: str | None = None  # The standard shape of a gate or a delay, such as "nand".
    members: tuple["Node", ...] = ()  # Those that it stands for, if it stands for several.


@dataclass(frozen=True)
class End:
    """Where a wire meets a node. Only a box has ports."""

    node: str
    port: str | None = None


@dataclass(frozen=True)
class Wire:
    """`slot` is the signal of the unit that the wire feeds, and its place among the sources."""

    tail: End
    head: End
    signal: int | None = None
    weight: Number | None = None
    slot: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    thick: bool = False  # Whether it stands for many signals.
    back: bool = False  # Whether it closes a loop, and so runs against the flow.
    mutual: bool = False  # Whether it also stands for an equal wire in the other direction.
    strands: tuple["Wire", ...] = ()  # Those that it stands for, in a bus or both ways.


@dataclass(frozen=True)
class Group:
    """An opened part: the ids of its own nodes, and the parts within it."""

    name: str
    part: str
    nodes: tuple[str, ...]
    groups: tuple["Group", ...]


@dataclass(frozen=True)
class Sketch:
    """Nodes come sources first, with inputs and outputs in their declared order.

    The units of a `ring` feed one another, so they stand in a circle rather than in layers.
    """

    nodes: tuple[Node, ...]
    wires: tuple[Wire, ...]
    groups: tuple[Group, ...] = ()
    caption: tuple[str, ...] = ()
    ring: bool = False

    def columns(self) -> dict[str, int]:
        """The layer of each node, with every output in the last."""
        feeding: dict[str, list[str]] = {node.id: [] for node in self.nodes}
        for wire in self.wires:
            if not wire.back:
                feeding[wire.head.node].append(wire.tail.node)
        column: dict[str, int] = {}
        for node in self.nodes:
            before = max((column.get(tail, 0) for tail in feeding[node.id]), default=0)
            column[node.id] = 0 if node.kind in ("input", "constant", "cut") else before + 1
        outputs = [node.id for node in self.nodes if node.kind == "output"]
        last = max((column[node.id] for node in self.nodes if node.kind != "output"), default=0)
        return column | dict.fromkeys(outputs, last + 1)

    def frames(self) -> list[Group]:
        """Every group, each before those within it."""
        found = list(self.groups)
        for group in found:
            found += group.groups
        return found


def require_size(nodes: int, wires: int, circuit: Circuit) -> None:
    """Refuse a sketch that is too large even to write as DOT."""
    limits.require(
        nodes, limits.DIAGRAM_NODES, "nodes to draw", circuit.location, how_to_draw_less()
    )
    limits.require(
        wires, limits.DIAGRAM_WIRES, "wires to draw", circuit.location, how_to_draw_less()
    )


def sketch_units(circuit: Circuit, selection: Extract, parts: Parts) -> Sketch:
    """A node for each selected unit and delay, or for each part if those are boxes."""
    shown, written = {*selection.units, *selection.delays}, written_signals(circuit)
    used = [part for part in circuit.instances if not shown.isdisjoint(_own(part))]
    as_boxes = parts in ("boxes", "buses")
    boxes = {f"p{n}": part for n, part in enumerate(used)} if as_boxes else {}
    boxed = {signal: End(id) for id, part in boxes.items() for signal in _own(part)}
    units = {s: circuit.units[s - circuit.first_unit] for s in selection.units if s not in boxed}
    delays = {
        s: circuit.delays[s - circuit.first_state] for s in selection.delays if s not in boxed
    }
    require_size(
        len(selection.sources) + len(units) + len(delays) + len(boxes) + len(selection.outputs),
        sum(len(unit.sources) for unit in units.values())
        + sum(len(part.inputs) for part in boxes.values()),
        circuit,
    )
    for id, part in boxes.items():
        for port, inner in reversed(list(enumerate(part.circuit.output_signals))):
            if inner >= part.circuit.first_state:
                boxed[part.signals[inner]] = End(id, f"o{port}")

    def tail(signal: int) -> End:
        return boxed.get(written[signal], End(f"s{written[signal]}"))

    names = {signal: circuit.names[signal] for signal in (*units, *delays)}
    groups = [_opened(part, part.signals, names) for part in used] if parts == "open" else []
    starts = {d.source: (_start(circuit, d),) for d in circuit.delays if d.of_unit and d.start != 0}
    inner_nodes = {s: Node(f"s{s}", "unit", names[s], s, starts.get(s, ())) for s in units} | {
        min(part.units or part.state): _box(id, part) for id, part in boxes.items()
    }
    sources = [s for s in selection.sources if s not in boxed]
    nodes = [
        *(Node(f"s{s}", _source_kind(circuit, s), circuit.names[s], s) for s in sources),
        *(inner_nodes[signal] for signal in sorted(inner_nodes)),
        *(
            Node(f"s{s}", "delay", names[s], s, (_start(circuit, delay),), symbol="delay")
            for s, delay in delays.items()
        ),
        *(Node(f"o{n}", "output", name, s) for n, (name, s) in enumerate(selection.outputs)),
    ]
    drawn = shown.union(selection.sources)
    wires = [
        Wire(tail(source), End(f"s{signal}"), source, weight, (signal, place))
        for signal, unit in units.items()
        for place, (source, weight) in enumerate(zip(unit.sources, unit.weights, strict=True))
    ]
    wires += [
        Wire(tail(source), End(id, f"i{port}"), source)
        for id, part in boxes.items()
        for port, source in enumerate(part.inputs)
        if written[source] in drawn
    ]
    wires += [Wire(tail(d.source), End(f"s{s}"), d.source) for s, d in delays.items()]
    wires += [Wire(tail(s), End(f"o{n}"), s) for n, (_, s) in enumerate(selection.outputs)]
    return Sketch(tuple(nodes), tuple(wires), tuple(groups), timing(circuit))


def timing(circuit: Circuit) -> tuple[str, ...]:
    """A caption for `update`, whose delays are not drawn."""
    if circuit.update is None:
        return ()
    how = "together" if circuit.update == "together" else "in the file's order"
    return (f"units update {how}, from {start_value(circuit, 0)} unless marked".replace("-", "−"),)


def _start(circuit: Circuit, delay: Delay) -> str:
    return f"start {start_value(circuit, delay.start)}".replace("-", "−")


def _own(part: Instance) -> tuple[int, ...]:
    return part.state + part.units


def _box(id: str, instance: Instance) -> Node:
    part = instance.circuit
    return Node(id, "box", instance.name, part=part, ports=(part.input_names, part.output_names))


def _source_kind(circuit: Circuit, signal: int) -> Role:
    if signal >= circuit.first_state:
        return "cut"
    return "constant" if signal < FIRST_INPUT else "input"


def _opened(instance: Instance, outer: Sequence[int], names: dict[int, str]) -> Group:
    """The part as a group, whose units take their short names in `names`.

    `outer[s]` is what the part's signal `s` is in the whole circuit.
    """
    part = instance.circuit
    own: Mapping[int, str] = {
        outer[signal]: part.names[signal]
        for signal in range(part.first_state, len(part.names))
        if outer[signal] in names
    }
    names.update(own)
    groups = [
        _opened(inner, [outer[signal] for signal in inner.signals], names)
        for inner in part.instances
        if any(outer[signal] in own for signal in _own(inner))
    ]
    nested = {outer[signal] for inner in part.instances for signal in _own(inner)}
    nodes = tuple(f"s{signal}" for signal in own if signal not in nested)
    return Group(instance.name, part.name, nodes, tuple(groups))


def how_to_draw_less() -> str:
    return (
        f"Draw a piece with {option('cone', 'SIGNAL')} {option('depth', 2)}, each layer as a block "
        f"with {option('summary', True)}, or parts as boxes with {option('parts', 'boxes')}."
    )
