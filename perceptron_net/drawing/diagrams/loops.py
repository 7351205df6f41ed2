"""The loops of a clocked circuit: which wires run back, and when units stand in a ring instead."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import networkx as nx

from perceptron_net.circuit.model import Circuit
from perceptron_net.drawing.diagrams.sketch import Node, Role, Sketch, Wire


def with_loops(sketch: Sketch, circuit: Circuit) -> Sketch:
    """The sketch with its nodes in the order of flow, and the wires against that marked `back`."""
    kinds = {node.id: node.kind for node in sketch.nodes}
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(kinds)
    graph.add_edges_from((wire.tail.node, wire.head.node) for wire in sketch.wires)
    knots = [knot for knot in nx.strongly_connected_components(graph) if len(knot) > 1]
    inner = [node for node in sketch.nodes if node.kind not in ("input", "constant", "output")]
    only_units = not sketch.groups and all(node.kind == "unit" for node in inner)
    if circuit.update and only_units and knots and 2 * sum(map(len, knots)) >= len(inner):
        return _ring(sketch, inner)
    graph.remove_edges_from(_feedback(graph, knots, kinds))
    order = {id: number for number, id in enumerate(_in_flow(graph))}
    nodes = sorted(sketch.nodes, key=lambda node: order[node.id])
    flowing = (
        wire
        for wire in sketch.wires
        if graph.has_edge(wire.tail.node, wire.head.node)
        and order[wire.tail.node] < order[wire.head.node]
    )
    column = Sketch(tuple(nodes), tuple(flowing)).columns()
    nodes = sorted(sketch.nodes, key=lambda node: column[node.id])
    wires = (replace(w, back=column[w.head.node] <= column[w.tail.node]) for w in sketch.wires)
    return replace(sketch, nodes=tuple(nodes), wires=tuple(wires))


def _feedback(
    graph: "nx.DiGraph[str]", knots: Sequence[set[str]], kinds: Mapping[str, Role]
) -> list[tuple[str, str]]:
    """The wires that textbooks draw backward.

    These run from a machine's state to the logic of its next state, which puts the state on the
    right, and between two cross-coupled gates, which puts one above the other.
    """
    state = {id for knot in knots for id in knot if kinds[id] == "delay"}
    logic: set[str] = set()
    found = list(state)
    for id in found:
        fresh = {source for source in graph.predecessors(id) if kinds[source] != "delay"} - logic
        logic |= fresh
        found += fresh
    pairs = [knot for knot in knots if len(knot) == 2 and all(kinds[id] == "gate" for id in knot)]
    return [
        *((id, reader) for id in state for reader in graph.successors(id) if reader in logic),
        *((a, b) for pair in pairs for a, b in permutations(pair)),
    ]


def _in_flow(graph: "nx.DiGraph[str]") -> Iterator[str]:
    place = {id: number for number, id in enumerate(graph)}
    condensed = nx.condensation(graph)
    for knot in nx.topological_sort(condensed):
        yield from _untied(graph, sorted(condensed.nodes[knot]["members"], key=place.__getitem__))


def _untied(graph: "nx.DiGraph[str]", knot: Sequence[str]) -> list[str]:
    """Nodes that all feed one another: each after its sources where it can be, or else in turn."""
    members = set(knot)
    waiting = {id: members.intersection(graph.predecessors(id)) - {id} for id in knot}
    order = []
    for first in knot:
        ready = [first] if waiting.pop(first, None) is not None else []
        for id in ready:
            for reader in graph.successors(id):
                if reader in waiting:
                    waiting[reader].discard(id)
                    if not waiting[reader]:
                        del waiting[reader]
                        ready.append(reader)
        order += ready
    return order


def _ring(sketch: Sketch, units: Sequence[Node]) -> Sketch:
    """Two equal wires between two units become one. Outputs that only repeat the units go."""
    ids = {node.id for node in units}
    wires: list[Wire] = []
    unpaired: defaultdict[object, list[int]] = defaultdict(list)
    for wire in sketch.wires:
        tail, head = wire.tail.node, wire.head.node
        if tail != head and (twins := unpaired[head, tail, wire.weight]):
            twin = twins.pop()
            both = wires[twin], wire
            wires[twin] = replace(wires[twin], mutual=True, signal=None, strands=both)
        else:
            unpaired[tail, head, wire.weight].append(len(wires))
            wires.append(replace(wire, back=tail in ids and head in ids))
    nodes, caption = sketch.nodes, sketch.caption
    outputs = {node.id: node.name for node in nodes if node.kind == "output"}
    given = {(w.tail.node, outputs[w.head.node]) for w in wires if w.head.node in outputs}
    if len(units) > 2 and given == {(node.id, node.name) for node in units}:
        nodes = tuple(node for node in nodes if node.id not in outputs)
        wires = [wire for wire in wires if wire.head.node not in outputs]
        caption += ("every unit is an output",)
    return Sketch(nodes, tuple(wires), caption=caption, ring=True)
