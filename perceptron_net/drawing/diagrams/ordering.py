"""The order of nodes down a column, where the declared one would only tangle the wires."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, mode

from perceptron_net.drawing.diagrams.sketch import Sketch


def input_order(sketch: Sketch) -> list[str]:
    """The inputs as declared, or by what they feed if that untangles the bits of buses.

    An adder's `a[0]`, `a[1]`... `b[0]`, `b[1]`... become `a[0]`, `b[0]`, `a[1]`, `b[1]`...
    Ports ahead of the widest bus, such as an op code, stay at the top.
    """
    inputs = [node for node in sketch.nodes if node.kind == "input"]
    declared = [node.id for node in inputs]
    ports = [node.name.partition("[")[0] for node in inputs]
    place = {node.id: number for number, node in enumerate(sketch.nodes)}
    feeds = defaultdict(list)
    for wire in sketch.wires:
        feeds[wire.tail.node].append((place[wire.head.node], int((wire.head.port or "i0")[1:])))

    def middle(id: str) -> list[float]:
        return [fmean(axis) for axis in zip(*feeds[id] or [(len(place), 0)], strict=True)]

    def scatter(order: Sequence[str]) -> int:
        """How far apart the inputs of each node stand, in all."""
        rows = defaultdict(list)
        for row, id in enumerate(order):
            for reader, _ in feeds[id]:
                rows[reader].append(row)
        return sum(found[-1] - found[0] for found in rows.values())

    # The set and reset of a latch each stand by their own gate.
    if any(wire.back for wire in sketch.wires) and [len(feeds[id]) for id in declared] == [1, 1]:
        return sorted(declared, key=lambda id: middle(id)[0])
    if len(set(ports)) == len(ports):
        return declared
    start = ports.index(mode(ports))
    controls, rest = declared[:start], declared[start:]
    by_use = sorted(rest, key=middle)
    return controls + by_use if 2 * scatter(by_use) < scatter(rest) else declared


def layer_order(sketch: Sketch, units: Sequence[str]) -> list[str]:
    """The units as written, except that those which give outputs follow the outputs' order."""
    outputs = {node.id: n for n, node in enumerate(sketch.nodes) if node.kind == "output"}
    gives = {w.tail.node: outputs[w.head.node] for w in sketch.wires if w.head.node in outputs}
    in_turn = iter(sorted((id for id in units if id in gives), key=gives.__getitem__))
    return [next(in_turn) if id in gives else id for id in units]
