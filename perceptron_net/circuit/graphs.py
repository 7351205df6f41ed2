"""Circuits to and from weighted networkx graphs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import networkx as nx

from perceptron_net.circuit.builder import Builder
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, TieRule, Update
from perceptron_net.circuit.state import start_value
from perceptron_net.circuit.transforms import flatten
from perceptron_net.errors import CircuitError, OptionError, quoted


def to_networkx(circuit: Circuit) -> "nx.MultiDiGraph[str]":
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(name=circuit.name)
    circuit = flatten(circuit) if circuit.update else circuit  # Its parts have their own timing.
    names = list(circuit.names)  # Under `update`, a unit and its state are one name, so one node.
    used = {source for unit in circuit.units for source in unit.sources}.union(circuit.next_signals)
    for constant in sorted(used.union(circuit.output_signals).intersection(range(FIRST_INPUT))):
        while names[constant] in names[FIRST_INPUT:]:
            names[constant] += "'"
        graph.add_node(names[constant], kind="constant", value=constant)
    for signal, name in enumerate(circuit.input_names, FIRST_INPUT):
        graph.add_node(name, kind="input", real=signal in circuit.reals)
    # Nodes come before edges, since their order is that of the state, and of `in_order`.
    for delay in circuit.delays:
        graph.add_node(delay.name, kind="delay", start=start_value(circuit, delay.start))
    for unit in circuit.units:
        graph.add_node(
            unit.name, kind="unit", bias=unit.bias, on_tie=unit.on_tie, bipolar=unit.bipolar
        )
    graph.add_edges_from((names[d.source], d.name) for d in circuit.delays if not d.of_unit)
    for unit in circuit.units:
        for source, weight in zip(unit.sources, unit.weights, strict=True):
            graph.add_edge(names[source], unit.name, weight=weight)
    drivers = (names[signal] for signal in circuit.output_signals)
    graph.graph["outputs"] = dict(zip(circuit.output_names, drivers, strict=True))
    ports = circuit.inputs + circuit.outputs
    settings = {
        "signals": circuit.bipolar and "bipolar",
        "ranges": {p.name: (p.indices[-1], p.indices[0]) for p in ports if p.indices},
        **{key: getattr(circuit, key) for key in ("on_tie", "update", "description", "encoding")},
    }
    graph.graph.update((key, value) for key, value in settings.items() if value)
    return graph


def from_networkx(
    graph: "nx.DiGraph[Any]",
    *,
    outputs: Iterable[Any] | Mapping[str, Any] | None = None,
    on_tie: TieRule | None = None,
    update: Update | None = None,
) -> Circuit:
    """The circuit of a directed graph: the inverse of `Circuit.to_networkx`.

    An edge has a `weight`, or 1. A node that nothing feeds is an input, and any other is a unit
    with a `bias` or a `threshold`. The outputs are by default the units that feed nothing.
    Nodes `a[0]`, `a[1]`... make the bus `a`.

    A node with `kind="delay"` holds what its one source was a step earlier. With `update`, units
    take a step each, and if all feed others, all are outputs. Either kind may have a `start`.

    >>> graph = nx.DiGraph(name="nand")
    >>> graph.add_weighted_edges_from([("a", "y", -2), ("b", "y", -2)])
    >>> graph.nodes["y"]["bias"] = 3
    >>> from_networkx(graph)
    <Circuit nand: (a, b) -> (y), 1 unit>
    """
    if not isinstance(graph, nx.DiGraph):
        raise OptionError(f"a networkx DiGraph is needed, not a {type(graph).__name__}.")
    keys = ("signals", "on_tie", "update", "description", "encoding", "ranges")
    settings = {key: graph.graph[key] for key in keys if key in graph.graph}
    settings["on_tie"] = on_tie or settings.get("on_tie")
    settings["update"] = update or settings.get("update")
    builder = Builder(str(graph.name or "circuit"), plain_names=True, **settings)

    def source(node: Any) -> str | int:
        data = graph.nodes.get(node, {})
        return int(data.get("value") == 1) if data.get("kind") == "constant" else str(node)

    units = {}
    for node, data in graph.nodes(data=True):
        wires = graph.in_edges(node, data="weight", default=1)
        bias, threshold = data.get("bias"), data.get("threshold")
        if "start" in data:
            builder.start(str(node), data["start"])
        if data.get("kind") not in ("input", "constant", "unit", "delay"):
            data = {**data, "kind": "unit" if wires or bias or threshold else "input"}
        if data["kind"] == "unit":
            units[node] = data
            builder.unit(
                str(node), [weight for *_, weight in wires], inputs=[source(w[0]) for w in wires],
                bias=bias, threshold=threshold, on_tie=data.get("on_tie"),
            )  # fmt: skip
        elif data["kind"] == "delay":
            if [weight for *_, weight in wires] != [1]:
                raise CircuitError(f"the delay {quoted(node)} needs one edge into it, of weight 1.")
            builder.delay(str(node), [source(wire[0]) for wire in wires])
        elif wires:
            raise CircuitError(f"the {data['kind']} {quoted(node)} has an edge into it. Remove it.")
        elif data["kind"] == "input":
            builder.input(str(node), real=bool(data.get("real")))
    ports = outputs or graph.graph.get("outputs") or [n for n in units if not graph.out_degree(n)]
    ports = ports or (list(units) if settings["update"] else [])
    ports = [ports] if isinstance(ports, str | int) else ports
    for name, node in (ports if isinstance(ports, Mapping) else {n: n for n in ports}).items():
        builder.output(str(name), source(node))
    circuit = builder.build()
    # A unit from a part may read its signals differently from the circuit. `flatten` converts it.
    bipolar = {str(n): bool(data.get("bipolar", circuit.bipolar)) for n, data in units.items()}
    as_given = tuple(replace(unit, bipolar=bipolar[unit.name]) for unit in circuit.units)
    return flatten(replace(circuit, units=as_given))
