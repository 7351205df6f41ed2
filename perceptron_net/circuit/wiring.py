"""The wiring graph, and what follows from it: order, cycles, cones and depth.

networkx is imported on first use: it takes longer to load than a small circuit takes to run.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.circuit.model import Circuit, Port, Unit, per_clocked_circuit
from perceptron_net.errors import CircuitError, for_terminal

if TYPE_CHECKING:
    import networkx as nx

_NETLISTS = (".aag", ".aig", ".bench", ".blif", ".sv", ".v")  # These have no key `delays`.


def cone(circuit: Circuit, signals: Iterable[int], depth: int | None = None) -> set[int]:
    """The signals and all that they depend on, through delays too, up to `depth` wires back."""
    import networkx as nx

    delayed: list[tuple[int, ...]] = [(source,) for source in circuit.next_signals]
    sources = [()] * circuit.first_state + delayed + [unit.sources for unit in circuit.units]
    backwards = nx.from_dict_of_lists(dict(enumerate(sources)), nx.DiGraph)
    layers = nx.bfs_layers(backwards, list(set(signals)))
    return set().union(*islice(layers, None if depth is None else depth + 1))


@per_clocked_circuit
def levels(circuit: Circuit) -> list[int]:
    return signal_levels(circuit.first_unit, circuit.units)


def signal_levels(first_unit: int, units: Iterable[Unit | ExactUnit]) -> list[int]:
    """The layer of each signal: 0 for inputs, and one past its deepest source for a unit."""
    level = [0] * first_unit
    for unit in units:
        level.append(1 + max(map(level.__getitem__, unit.sources), default=0))
    return level


def depth(circuit: Circuit) -> int:
    """The most units on any path to an output or a delay."""
    level = levels(circuit)
    return max(
        (level[signal] for signal in circuit.output_signals + circuit.next_signals), default=0
    )


def renumbered(units: Iterable[Unit], moved: Sequence[int]) -> list[Unit]:
    """The units, reading signal `moved[s]` where they read `s`."""
    return [unit.rewired(unit.name, tuple([moved[s] for s in unit.sources])) for unit in units]


def rewired_ports(ports: Iterable[Port], signals: Iterable[int]) -> tuple[Port, ...]:
    """The ports, with their bits on these signals in turn."""
    rest = iter(signals)
    return tuple(replace(port, signals=tuple(islice(rest, port.width))) for port in ports)


def sorted_units(
    units: list[Unit], first: int, blocks: Sequence[range] = ()
) -> tuple[list[Unit], list[int]]:
    """The units with sources first and otherwise as given, and each signal's new number.

    `units[0]` is signal `first`. Each block (the positions of a part's units) stays together,
    unless its outputs feed its own inputs.
    """
    moved = list(range(first + len(units)))
    if any(unit.sources and max(unit.sources) >= s for s, unit in enumerate(units, first)):
        order = _topological_order(units, first, blocks)
        for signal, position in enumerate(order, first):
            moved[first + position] = signal
        units = renumbered([units[position] for position in order], moved)
    return units, moved


def _topological_order(units: Sequence[Unit], first: int, blocks: Sequence[range]) -> list[int]:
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

    components = (nodes for nodes in nx.strongly_connected_components(graph) if len(nodes) > 1)
    if (start := min(nx.nodes_with_selfloops(graph), default=None)) is not None:
        loop = [start]
    else:
        nodes = min(components, key=min)
        start = min(nodes)
        loop = nx.shortest_path(graph, start, min(nodes.intersection(graph.predecessors(start))))
    hops = [
        f"{unit.name} (line {unit.location.line})"
        if unit.location and unit.location.line
        else unit.name
        for unit in (units[position] for position in loop)
    ]
    if len(hops) > 30:
        hops[20:-5] = [f"({len(hops) - 25:,} more)"]
    name, at = for_terminal(units[start].name), units[start].location
    source = name if name.isidentifier() else f'"{name}"'
    fix = (
        f"add `delays: {{before: {source}}}` and read `before` in the loop, or give every unit one "
        "with `update: together`"
    )
    if at and at.path.lower().endswith(_NETLISTS):
        fix = "put a flip-flop in it"
    return CircuitError(
        f"these units feed each other in a cycle: {' -> '.join(hops)} -> {units[start].name}. "
        f"A loop needs a delay: {fix}.",
        at,
    )
