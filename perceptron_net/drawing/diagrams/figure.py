"""A sketch with a style: what each node and wire looks like and says, in any format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from perceptron_net.circuit.model import Circuit
from perceptron_net.drawing.diagrams.conventions import signal_mark, state_ties
from perceptron_net.drawing.diagrams.markup import PORT_PITCH
from perceptron_net.drawing.diagrams.sketch import Group, Node, Sketch, Wire
from perceptron_net.drawing.diagrams.symbols import Symbol
from perceptron_net.drawing.labels import (
    FAINT,
    INK,
    LIT,
    MUTED,
    short_name,
    short_number,
    with_subscripts,
)
from perceptron_net.numeric.exact import Number, simplest

# These share their widths, so an SVG laid out with one looks right with another.
DEFAULT_FONT = "Helvetica,Arial,Liberation Sans,sans-serif"
LINE_HEIGHT = 16  # Of the text above and below a shape.

_FEW_UNITS = 16  # A figure of so few is regular, however sparse its wires.
_RADIUS, _TALLEST_RADIUS = 17.0, 30.0
_RADIUS_PER_WIRE = 2.0  # A circle grows until the arrowheads have room on its left.


@dataclass(frozen=True)
class Style:
    """`row` holds the value of every signal and the sum of every unit, to light one input."""

    shorthand: bool = False
    thresholds: bool = False
    input_nodes: bool = False
    subscripts: bool = False
    font: str = DEFAULT_FONT
    row: tuple[Sequence[Number], Sequence[Number]] | None = None


@dataclass(frozen=True)
class Line:
    words: str
    size: int = 14
    colour: str = INK

    @property
    def width(self) -> float:
        return 0.56 * self.size * len(short_name(self.words))


@dataclass(frozen=True)
class Look:
    """A node. A circle or a symbol has a `half` width and height, and others fit their text.

    For a node that the page draws, dot only keeps `room`, which is also half of each side.
    """

    shape: Literal["text", "circle", "symbol", "part", "block"]
    inside: tuple[Line, ...] = ()
    above: tuple[Line, ...] = ()
    below: tuple[Line, ...] = ()
    half: tuple[float, float] | None = None
    symbol: Symbol | None = None
    high: bool = False
    outline: str = INK
    room: tuple[float, float] | None = None
    port_pitch: int = PORT_PITCH


@dataclass(frozen=True)
class Stroke:
    """A wire. A negative weight has a `hollow` arrowhead."""

    wire: Wire
    label: tuple[Line, ...]
    colour: str
    arrow: bool
    hollow: bool
    dashed: bool


class Figure:
    """Nodes keep their ids, and the wires are `w0`, `w1` and so on.

    A `regular` figure, small or densely layered, keeps its author's order down each layer and is
    evenly spaced. In any other, dot sorts the units to untangle the wires. A `tight` one gives up
    some clearness for a small screen.
    """

    tight = False

    def __init__(self, circuit: Circuit, sketch: Sketch, style: Style) -> None:
        self.circuit, self.sketch, self.style = circuit, sketch, style
        self._outputs = {(n.name, n.signal) for n in sketch.nodes if n.kind == "output"}
        weights = Counter(wire.weight for wire in sketch.wires if wire.weight is not None)
        common = weights.most_common(1) if style.shorthand else []
        self._unmarked = common[0][0] if common and common[0][1] > 1 else None
        self._both_signs = min(weights, default=0) < 0 <= max(weights, default=0)
        self._units = {
            node.id: circuit.units[node.signal - circuit.first_unit]
            for node in sketch.nodes
            if node.kind == "unit" and node.signal is not None
        }
        self._ties, self._tie_marks = state_ties(self._units, circuit, style.thresholds)
        self._fan_in = Counter(wire.head.node for wire in sketch.wires)
        self._looped = {wire.head.node for wire in sketch.wires if wire.back}
        self._spelling = with_subscripts(self._names()) if style.subscripts else {}

        self.column = sketch.columns()
        self.layered = not sketch.groups and all(n.kind not in ("box", "cut") for n in sketch.nodes)
        self.inner = [node.id for node in sketch.nodes if node.kind == "unit" or node.symbol]
        spans = [self.span(wire) for wire in sketch.wires if wire.weight is not None]
        dense = set(spans) == {1} and len(spans) >= 3 * len(self.inner)
        few = 0 < len(self.inner) <= _FEW_UNITS
        self.regular = self.layered and (dense or few) and not sketch.ring

        self._radii = self._shared_radii()
        self.looks = {node.id: self._look(node) for node in sketch.nodes}
        self.strokes = {f"w{n}": self._stroke(wire) for n, wire in enumerate(sketch.wires)}
        self.label_sizes = {
            id: self._label_size(stroke.label)
            for id, stroke in self.strokes.items()
            if stroke.label
        }

    def span(self, wire: Wire) -> int:
        """How many layers the wire goes forward."""
        return self.column[wire.head.node] - self.column[wire.tail.node]

    def spelt(self, name: str) -> str:
        return self._spelling.get(name, name)

    def title(self, group: Group) -> Line:
        return Line(f"{self.spelt(group.name)}: {group.part}", 12, MUTED)

    def beside(self, id: str) -> list[tuple[float, float, float, float]]:
        """The lines round a shape: each one's middle, from the shape's, and half of its sides."""
        look = self.looks[id]
        return [
            (0, side * (look.half[1] + LINE_HEIGHT * (row + 0.5)), line.width / 2, 7)
            for side, lines in ((1, look.above[::-1]), (-1, look.below))
            for row, line in enumerate(lines)
            if look.half
        ]

    def caption(self) -> list[Line]:
        lines = [*self.sketch.caption, *self._ties]
        if self._unmarked is not None:
            lines.append(f"unmarked weights are {short_number(self._unmarked)}")
        if self.style.thresholds and self._units:
            lines.append("the number in a unit is its threshold")
        if any(wire.thick and not wire.notes for wire in self.sketch.wires):
            lines.append("a thick wire is a bus")
        if self.circuit.bipolar:
            lines.append("signals are −1 and +1")
        return [Line(line, 12, MUTED) for line in lines]

    def _label_size(self, lines: Sequence[Line]) -> tuple[float, float]:
        return max(line.width for line in lines) + 11, 12.0 * len(lines) + 3

    def _names(self) -> list[str]:
        names = [group.name for group in self.sketch.frames()]
        for node in self.sketch.nodes:
            names += (node.name, *node.ports[0], *node.ports[1])
        return names

    def _shared_radii(self) -> tuple[float, float]:
        """Every circle has the size that the fullest needs."""
        inside = [self._offset(id) for id in self._units]
        if self.style.input_nodes:
            inside += [self._value(node) for node in self.sketch.nodes if node.kind == "input"]
        crowd = _RADIUS_PER_WIRE * max((self._fan_in[id] for id in self._units), default=0)
        least = max(_RADIUS, min(crowd, _TALLEST_RADIUS))
        radius = max([least, *(5 + 3.9 * len(words) for words in inside)])
        return radius, min(radius, _TALLEST_RADIUS)

    def _look(self, node: Node) -> Look:
        name, value, high = self.spelt(node.name), self._value(node), self._high(node)
        notes = tuple(Line(note, 12, MUTED) for note in node.notes)
        # In a regular figure, an output's name is plain enough at the end of its level arrow.
        named_later = self.regular and (node.name, node.signal) in self._outputs
        above = () if named_later else (Line(name, 12, MUTED),)
        if node.kind == "unit":
            return self._unit(node, above)
        if node.symbol:
            symbol = Symbol(node.symbol, self._fan_in[node.id])
            inside = (Line("D"),) if node.kind == "delay" else ()
            return Look("symbol", inside, above, _small(node.notes), symbol.half, symbol, high)
        if node.part is not None:
            return Look("part", (Line(name), Line(node.part.name, 10, MUTED)))
        if notes:
            return Look("block" if node.kind == "block" else "text", (Line(name), *notes))
        if node.kind == "input" and self.style.input_nodes:
            inside, above = (Line(value or " "),), (Line(name, 13),)
            return Look("circle", inside, above, half=self._radii, high=high, outline=MUTED)
        if node.kind == "constant":
            name = "−1" if self.circuit.bipolar and node.signal == 0 else name
        elif value:
            name += f" = {value}"
        return Look("text", (Line("… " * (node.kind == "cut") + name, 14, LIT if high else INK),))

    def _unit(self, node: Node, above: tuple[Line, ...]) -> Look:
        assert node.signal is not None
        unit, high = self._units[node.id], self._high(node)
        marks = (self._tie_marks.get(node.id), signal_mark(unit, self.circuit), *node.notes)
        note = ", ".join(filter(None, marks))
        below = _small([note] if note else [])
        if self.style.row is not None:
            total = self.style.row[1][node.signal - self.circuit.first_unit]
            total = simplest(total - unit.bias if self.style.thresholds else total)
            below += (Line(f"Σ = {short_number(total)}", 12, LIT if high else MUTED),)
        look = Look("circle", (Line(self._offset(node.id)),), above, below, self._radii, high=high)
        # Text keeps to the outside of a ring, and off the loops that come in from beneath.
        if self.sketch.ring and abs(self.inner.index(node.id) / len(self.inner) - 0.5) < 0.25:
            return replace(look, above=(), below=above + below)
        if self.sketch.ring or node.id in self._looped:
            return replace(look, above=above + below, below=())
        return look

    def _stroke(self, wire: Wire) -> Stroke:
        label = wire.notes
        if wire.weight is not None and wire.weight != self._unmarked:
            label = (short_number(wire.weight), *label)
        bit = wire.signal is not None and wire.signal not in self.circuit.reals
        colour = LIT if self._high(wire) else FAINT if self.style.row and bit else INK
        negative = wire.weight is not None and wire.weight < 0
        symbol = self.looks[wire.head.node].symbol
        return Stroke(
            wire,
            tuple(Line(words, 11) for words in label),
            colour,
            arrow=symbol is None or symbol.name == "delay",
            hollow=negative,
            dashed=negative and self._both_signs,
        )

    def _offset(self, id: str) -> str:
        bias = self._units[id].bias
        return short_number(-bias if self.style.thresholds else bias)

    def _high(self, item: Node | Wire) -> bool:
        if self.style.row is None or item.signal is None or item.signal in self.circuit.reals:
            return False
        return self.style.row[0][item.signal] == 1

    def _value(self, node: Node) -> str:
        if self.style.row is None or node.signal is None:
            return ""
        value = self.style.row[0][node.signal]
        signed = self.circuit.bipolar and node.signal not in self.circuit.reals
        return short_number(2 * value - 1 if signed else value)


def _small(notes: Sequence[str]) -> tuple[Line, ...]:
    return tuple(Line(note, 10, MUTED) for note in notes)
