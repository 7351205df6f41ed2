"""Sketches of a large circuit: a block for each layer, or one block between its ports."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.state import written_signals
from perceptron_net.circuit.wiring import levels
from perceptron_net.drawing.diagrams.buses import bundled
from perceptron_net.drawing.diagrams.conventions import state_ties
from perceptron_net.drawing.diagrams.selection import Extract
from perceptron_net.drawing.diagrams.sketch import (
    End,
    Node,
    Role,
    Sketch,
    Wire,
    require_size,
    sketch_units,
    timing,
)
from perceptron_net.drawing.labels import short_number
from perceptron_net.errors import plural
from perceptron_net.numeric.exact import Number

_MOST_PORTS_NAMED = 5  # On each side of an overview. No more fit across a phone.


def sketch_layers(
    circuit: Circuit, selection: Extract, thresholds: bool, values: Sequence[Number] | None
) -> Sketch:
    """With the `values` of the signals, each block also says how many of its units are high."""
    level = levels(circuit)
    layers: defaultdict[int, list[int]] = defaultdict(list)
    for signal in selection.units:
        layers[1 if circuit.update else level[signal]].append(signal)
    require_size(len(layers), 0, circuit)
    shown, delays, written = set(selection.units), set(selection.delays), written_signals(circuit)

    def high(signals: Sequence[int]) -> tuple[str, ...]:
        if values is None or not circuit.reals.isdisjoint(signals):
            return ()
        return (f"{sum(values[signal] for signal in signals):,} high",)

    def block(id: str, kind: Role, title: str, signals: Sequence[int], *notes: str) -> Node:
        members = tuple(Node(f"s{s}", kind, circuit.names[s], s) for s in signals)
        return Node(id, kind, title, notes=notes, members=members)

    sources = [signal for signal in selection.sources if signal >= FIRST_INPUT]
    state = {
        signal: delay
        for signal, delay in enumerate(circuit.delays, circuit.first_state)
        if (delay.of_unit and delay.source in shown) or signal in delays
    }
    title = _span([circuit.names[signal] for signal in sources] or ["constants"])
    nodes = [block("in", "input", title, sources, plural(len(sources), "input"), *high(sources))]
    drawn = {signal: circuit.units[signal - circuit.first_unit] for signal in selection.units}
    caption, marks = state_ties(drawn, circuit, thresholds)
    home = dict.fromkeys(selection.sources, "in") | dict.fromkeys(state, "state")
    held = {delay.source: signal for signal, delay in state.items() if delay.of_unit}

    def giver(signal: int) -> str:
        """Under `update`, units are read from the state."""
        return home[held.get(written[signal], written[signal])]

    if state:
        title = _span([delay.name for delay in state.values()])
        nodes.append(
            block("state", "block", title, [*state], plural(len(state), "delay"), *high([*state]))
        )
    bundles: defaultdict[tuple[str, str], list[Number]] = defaultdict(list)
    for number, signals in sorted(layers.items()):
        id = f"l{number}"
        home.update(dict.fromkeys(signals, id))
        units = [drawn[signal] for signal in signals]
        for unit in units:
            for source, weight in zip(unit.sources, unit.weights, strict=True):
                bundles[giver(source), id].append(weight)
        offsets = _range({-unit.bias if thresholds else unit.bias for unit in units})
        notes = [plural(len(units), "unit"), f"{'threshold' if thresholds else 'bias'} {offsets}"]
        for rule, odd in Counter(marks[s] for s in signals if s in marks).items():
            notes.append(rule + (f" in {odd:,}" if odd < len(units) else ""))
        title = _span([unit.name for unit in units])
        nodes.append(block(id, "block", title, signals, *notes, *high(signals)))

    require_size(len(nodes), len(bundles), circuit)
    names, ends = zip(*selection.outputs, strict=True)
    nodes.append(block("out", "output", _span(names), ends, plural(len(ends), "output")))
    wires = [
        Wire(
            End(tail),
            End(head),
            notes=(*plural(len(w), "weight").split(), _range(set(w))),
            thick=True,
        )
        for (tail, head), w in bundles.items()
    ]
    wires += [Wire(End(tail), End("out")) for tail in dict.fromkeys(map(giver, ends))]
    feeders = dict.fromkeys(home[written[d.source]] for d in state.values())
    wires += [Wire(End(tail), End("state"), back=tail != "in") for tail in feeders]
    if state and not selection.sources:
        del nodes[0]
    return Sketch(tuple(nodes), tuple(wires), caption=timing(circuit) + caption)


def sketch_overview(circuit: Circuit, selection: Extract) -> Sketch:
    """The ports, with each bus as one, on either side of a block that holds all the units."""
    bits = sketch_units(circuit, selection, "boxes").nodes

    def side(kind: Role, *others: Role) -> tuple[Node, ...]:
        own = tuple(node for node in bits if node.kind in (kind, *others))
        ports = bundled(Sketch(own, ()), circuit).nodes if own else ()
        if len(ports) <= _MOST_PORTS_NAMED:
            return ports
        title = _span([node.name for node in own])
        return (Node(f"{kind}s", kind, title, notes=(plural(len(own), kind),), members=own),)

    def wire(port: Node, tail: str, head: str) -> Wire:
        thick = bool(port.members)
        return Wire(End(tail), End(head), None if thick else port.signal, thick=thick)

    units = tuple(Node(f"s{s}", "unit", circuit.names[s], s) for s in selection.units)
    count = plural(len(units), "unit")
    block = Node("all", "block", count, notes=(count,), members=units)
    inputs, outputs = side("input", "cut"), side("output")
    wires = [wire(port, port.id, block.id) for port in inputs]
    wires += [wire(port, block.id, port.id) for port in outputs]
    return Sketch((*inputs, block, *outputs), tuple(wires))


def _span(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} … {names[-1]}"


def _range(numbers: Collection[Number]) -> str:
    least, most = short_number(min(numbers)), short_number(max(numbers))
    if len(numbers) == 1:
        return least
    return f"{least} or {most}" if len(numbers) == 2 else f"{least} to {most}"
