"""The wiring graph, and what follows from it: order, cycles, cones and depth.

networkx is imported on first use: it takes longer to load than a small circuit takes to run.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Unit, per_circuit
from perceptron_net.errors import CircuitError

if TYPE_CHECKING:
    import networkx as nx


@per_circuit
def wiring(circuit: Circuit) -> "nx.DiGraph[int]":
    """The structure alone: a node for each signal, and an edge from each source to its unit."""
    import networkx as nx

    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(circuit.names)))
    graph.add_edges_from(
        (source, signal)
        for signal, unit in enumerate(circuit.units, circuit.first_unit)
        for source in unit.sources
    )
    return graph


def cone(circuit: Circuit, signals: Iterable[int], depth: int | None = None) -> set[int]:
    """The signals and all that they depend on, up to `depth` wires back."""
    import networkx as nx

    found: set[int] = set()
    backwards = wiring(circuit).reverse(copy=False)
    for distance, layer in enumerate(nx.bfs_layers(backwards, list(set(signals)))):
        found.update(layer)
        if distance == depth:
            break
    return found


@per_circuit
def levels(circuit: Circuit) -> list[int]:
    """The layer of each signal: 0 for inputs, and one past its deepest source for a unit."""
    level = [0] * circuit.first_unit
    for unit in circuit.units:
        level.append(1 + max(map(level.__getitem__, unit.sources), default=0))
    return level


def depth(circuit: Circuit) -> int:
    """The most units on any path to an output."""
    level = levels(circuit)
    return max((level[signal] for signal in circuit.output_signals), default=0)


def topological_order(units: Sequence[Unit], first: int, blocks: Sequence[range]) -> list[int]:
    """Positions in `units`, sources first and otherwise as given. `units[0]` is signal `first`.

    Each block (the units of a part) stays together, unless its outputs feed its own inputs.
    """
    import networkx as nx

    for together in (blocks, ()) if blocks else ((),):
        leader = list(range(len(units)))
        for block in together:
            leader[block.start : block.stop] = [block.start] * len(block)
        members = {block.start: block for block in together if block}
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(leader)
        graph.add_edges_from(
            (leader[source - first], leader[position])
            for position, unit in enumerate(units)
            for source in unit.sources
            if source >= first
            and (source - first >= position or leader[source - first] != leader[position])
        )
        try:
            leaders = list(nx.lexicographical_topological_sort(graph))
        except nx.NetworkXUnfeasible:
            continue
        return [position for node in leaders for position in members.get(node, (node,))]
    raise _cycle_error(graph, units)


def _cycle_error(graph: "nx.DiGraph[int]", units: Sequence[Unit]) -> CircuitError:
    import networkx as nx

    knots = (knot for knot in nx.strongly_connected_components(graph) if len(knot) > 1)
    if (start := min(nx.nodes_with_selfloops(graph), default=None)) is not None:
        loop = [start]
    else:
        knot = min(knots, key=min)
        start = min(knot)
        loop = nx.shortest_path(graph, start, min(knot.intersection(graph.predecessors(start))))
    hops = [
        f"{unit.name} (line {unit.location.line})"
        if unit.location and unit.location.line
        else unit.name
        for unit in (units[position] for position in loop)
    ]
    if len(hops) > 30:
        hops[20:-5] = [f"({len(hops) - 25:,} more)"]
    return CircuitError(
        f"these units feed each other in a cycle: {' -> '.join(hops)} -> {units[start].name}. "
        "A circuit has no feedback, so remove one of these wires.",
        units[start].location,
    )


def weighted_graph(circuit: Circuit) -> "nx.MultiDiGraph[str]":
    """The graph behind `Circuit.to_networkx`."""
    import networkx as nx

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(name=circuit.name)
    names = list(circuit.names)
    used = {source for unit in circuit.units for source in unit.sources}
    for constant in sorted(used.union(circuit.output_signals).intersection(range(FIRST_INPUT))):
        while names[constant] in names[FIRST_INPUT:]:
            names[constant] += "'"
        graph.add_node(names[constant], kind="constant", value=constant)
    for signal, name in enumerate(circuit.input_names, FIRST_INPUT):
        graph.add_node(name, kind="input", real=signal in circuit.reals)
    for unit in circuit.units:
        on_tie = "high" if unit.tie_high else "low"
        graph.add_node(unit.name, kind="unit", bias=unit.bias, on_tie=on_tie, bipolar=unit.bipolar)
        for source, weight in zip(unit.sources, unit.weights, strict=True):
            graph.add_edge(names[source], unit.name, weight=weight)
    graph.graph["outputs"] = {
        name: names[signal]
        for name, signal in zip(circuit.output_names, circuit.output_signals, strict=True)
    }
    return graph
