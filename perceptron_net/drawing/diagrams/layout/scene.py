"""The nodes once they are placed: what wires must keep off, and where they may join on."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from perceptron_net.drawing.diagrams.figure import Figure
from perceptron_net.drawing.diagrams.layout.geometry import Box
from perceptron_net.drawing.diagrams.sketch import End
from perceptron_net.numeric.signs import Array

_MOST_SQUARE_WIRES = 400  # In a larger figure, finding tracks is slow and helps nobody.
_LEAST_FAN = 5


def square_wires(figure: Figure) -> list[str]:
    """The wires that run level and upright, as in a schematic, and not straight to a circle."""
    if figure.sketch.ring or len(figure.strokes) > _MOST_SQUARE_WIRES:
        return []
    found = []
    for id, stroke in figure.strokes.items():
        wire = stroke.wire
        tail, head = figure.looks[wire.tail.node], figure.looks[wire.head.node]
        if head.shape == "circle":
            square = wire.back and tail is not head
        else:
            square = wire.back or not {tail.shape, head.shape}.isdisjoint(("symbol", "part"))
        found += [id] * square
    return found


def fan_wires(figure: Figure) -> set[str]:
    """Where many inputs feed just one unit, each wire starts level, to carry its label."""
    fan_out = Counter(wire.tail.node for wire in figure.sketch.wires)
    fans = defaultdict(list)
    for id in figure.label_sizes if figure.regular else ():
        wire = figure.strokes[id].wire
        alone = fan_out[wire.tail.node] == 1 and figure.looks[wire.tail.node].shape == "text"
        if alone and figure.span(wire) == 1:
            fans[wire.head.node].append(id)
    return {id for ids in fans.values() if len(ids) >= _LEAST_FAN for id in ids}


class Scene:
    """`boxes` hold each node with its text. The inputs of a symbol go by the heights of wires."""

    def __init__(self, figure: Figure, boxes: Mapping[str, Box]) -> None:
        self.figure, self.boxes = figure, dict(boxes)
        self._rows = {node.id: max(map(len, node.ports)) for node in figure.sketch.nodes}
        self.arriving = defaultdict(list)
        for id, stroke in figure.strokes.items():
            self.arriving[stroke.wire.head.node].append(id)
        self._offsets = self._spread_on_blocks()
        self.pins = {
            id: pin
            for node, ids in self.arriving.items()
            if figure.looks[node].symbol
            for pin, id in enumerate(sorted(ids, key=self._from_the_top))
        }

    def body(self, node: str) -> Box:
        """The node without the text around it."""
        box, half = self.boxes[node], self.figure.looks[node].half
        return Box(box.x, box.y, *half) if half else box

    def texts(self, node: str) -> list[Box]:
        """The lines above and below the node."""
        box = self.boxes[node]
        return [Box(box.x + x, box.y + y, *half) for x, y, *half in self.figure.beside(node)]

    def start(self, id: str) -> Array:
        """Where a wire would leave its tail, going right."""
        end = self.figure.strokes[id].wire.tail
        height = self._height(end) + self._offsets.get((id, end.node), 0)
        return np.array([self.body(end.node).right, height])

    def stop(self, id: str) -> Array:
        """Where a wire would reach its head, going right."""
        end = self.figure.strokes[id].wire.head
        body = self.body(end.node)
        if symbol := self.figure.looks[end.node].symbol:
            return np.add(body.centre, symbol.pins()[self.pins[id]])
        return np.array([body.left, self._height(end) + self._offsets.get((id, end.node), 0)])

    def _spread_on_blocks(self) -> dict[tuple[str, str], float]:
        """By wire and block, how far from the middle of its side the wire meets it."""
        sides = defaultdict(list)
        for id, stroke in self.figure.strokes.items():
            ends = stroke.wire.tail.node, stroke.wire.head.node
            for near, far in (ends, ends[::-1]):
                if self.figure.looks[near].shape == "block" and not stroke.wire.back:
                    sides[near, near == ends[0]].append((self.boxes[far].y, id))
        return {
            (id, node): self.boxes[node].up * ((2 * place + 1) / len(wires) - 1)
            for (node, _), wires in sides.items()
            for place, (_, id) in enumerate(sorted(wires))
        }

    def _height(self, end: End) -> float:
        box = self.boxes[end.node]
        if end.port is None:
            return box.y
        pitch = self.figure.looks[end.node].port_pitch
        return box.bottom + 1 + pitch * (self._rows[end.node] - int(end.port[1:]) - 0.5)

    def _from_the_top(self, id: str) -> tuple[bool, float]:
        from_later_layer = self.figure.span(self.figure.strokes[id].wire) < 0
        return from_later_layer, -self.start(id)[1]  # Such loops come in from below.
