"""A sketch in Graphviz's DOT language: every choice of shape, colour and label is made here."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from graphviz import Digraph

from perceptron_net.circuit.model import Circuit, Unit
from perceptron_net.circuit.ties import can_tie
from perceptron_net.drawing.diagrams import markup
from perceptron_net.drawing.diagrams.markup import backed, stack, text
from perceptron_net.drawing.diagrams.ordering import input_order, layer_order
from perceptron_net.drawing.diagrams.sketch import End, Group, Node, Sketch, Wire
from perceptron_net.drawing.labels import (
    FAINT,
    INK,
    LIT,
    LIT_FILL,
    MUTED,
    PANEL,
    short_name,
    short_number,
)
from perceptron_net.numeric.exact import Number, simplest

# These share their widths, so an SVG laid out with one looks right with another.
DEFAULT_FONT = "Helvetica,Arial,Liberation Sans,sans-serif"

_FEW_UNITS = 16  # A figure of so few is regular, however sparse its wires.
_OUTPUT_COPIES = 6  # Crossing the wire of an output then costs as much as crossing seven others.
_LIVE_CHARACTERS = 5  # The room on each wire for a weight that is typed on the page.

Attributes = dict[str, str]
Placement = dict[str, Attributes]
"""Graphviz's position attributes, by the id of a node, a wire or a cluster."""


@dataclass(frozen=True)
class Style:
    """`row` holds the value of every signal and the sum of every unit, to light one input.

    A `live` diagram is relabelled by the interactive page, so it leaves room and has no caption.
    """

    shorthand: bool = False
    thresholds: bool = False
    input_nodes: bool = False
    font: str = DEFAULT_FONT
    row: tuple[Sequence[Number], Sequence[Number]] | None = None
    live: bool = False


class Figure:
    """A sketch with a style. Nodes keep their ids, and the wires are `w0`, `w1` and so on.

    A `regular` figure, small or densely layered, keeps its author's order down each layer and is
    evenly spaced. In any other, dot sorts the units to untangle the wires.
    """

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
        self._labels = {
            f"w{number}": lines
            for number, wire in enumerate(sketch.wires)
            if (lines := self._label(wire))
        }
        room = _LIVE_CHARACTERS if style.live else 0
        self.label_sizes = {
            id: (_text_width(max(room, *map(len, lines))), 13.0 * len(lines) + 4)
            for id, lines in self._labels.items()
        }
        inside = {id: self._offset(unit) for id, unit in self._units.items()}
        if style.input_nodes:
            inside |= {n.id: self._value(n) for n in sketch.nodes if n.kind == "input" and n.signal}
        radius = max([21.0 if style.live else 19.0, *(5 + 3.9 * len(s) for s in inside.values())])
        self.radii = dict.fromkeys(inside, (radius, min(radius, 25.0)))
        self._column = sketch.columns()
        self._layered = not sketch.groups and all(
            n.kind not in ("box", "cut") for n in sketch.nodes
        )
        spans = [self.span(wire) for wire in sketch.wires if wire.weight is not None]
        dense = set(spans) == {1} and len(spans) >= 3 * len(self._units)
        self.regular = self._layered and (dense or 0 < len(self._units) <= _FEW_UNITS)

    def source(self, *, weights: bool = True, placed: Placement | None = None) -> str:
        """The DOT, which may leave out the wires' labels or fix every position."""
        placed = defaultdict(dict, placed or {})
        font = {"fontname": self.style.font, "fontcolor": INK}
        graph = Digraph(
            "circuit",
            graph_attr=font | {"rankdir": "LR", "outputorder": "edgesfirst", "pad": "0.15"},
            node_attr=font | {"fontsize": "14", "color": INK, "penwidth": "1.3"},
            edge_attr=font | {"fontsize": "12", "color": INK, "arrowsize": "0.75", "weight": "8"},
        )
        for node in self.sketch.nodes:
            graph.node(node.id, id=node.id, **self._node(node), **placed[node.id])
        for number, group in enumerate(self.sketch.groups):
            graph.subgraph(_cluster(group, f"cluster_{number}", placed))
        for rank, nodes in self._ordered_columns():
            graph.subgraph(_column(nodes, rank))
        constants = {node.id for node in self.sketch.nodes if node.kind == "constant"}
        framed = dict(_frames(self.sketch.groups))
        for number, wire in enumerate(self.sketch.wires):
            id = f"w{number}"
            attributes = self._wire(wire) | placed[id]
            # Left to itself, dot would slide a unit out of its layer to shorten a wire.
            if self._layered and self.span(wire) > 1 and wire.tail.node not in constants:
                attributes["minlen"] = str(self.span(wire))
            if wire.tail.node in framed and framed[wire.tail.node] is framed.get(wire.head.node):
                attributes["weight"] = "40"  # Short wires inside a part keep its frame small.
            if weights and id in self._labels:
                lines = [text(line, 12) for line in self._labels[id]]
                # A wire that came any closer to the number would read as a minus sign.
                attributes["label"] = f"<{backed('<BR/>'.join(lines), 3)}>"
            graph.edge(self._end(wire.tail, "e"), self._end(wire.head, "w"), id=id, **attributes)
        if self.sketch.groups and not weights:
            self._protect_outputs(graph)
        # These come last, so that no subgraph inherits them.
        graph.attr(**self._spacing())
        if self.sketch.groups:  # Ranked one frame at a time, some wires would run backward.
            graph.attr(newrank="true")
        if (caption := self._caption()) and not self.style.live:
            graph.attr(label=stack([" ", *(text(line, 12, MUTED) for line in caption)]))
        source: str = graph.source
        return source

    def span(self, wire: Wire) -> int:
        """How many layers the wire goes forward."""
        return self._column[wire.head.node] - self._column[wire.tail.node]

    def name_size(self, node: Node) -> tuple[float, float] | None:
        """The width and height of the name above a unit's circle, if it has one there."""
        # In a regular figure, an output's name is plain enough at the end of its level arrow.
        if node.kind != "unit" or (self.regular and (node.name, node.signal) in self._outputs):
            return None
        return _text_width(len(short_name(node.name))) - 6, 17.0

    def _protect_outputs(self, graph: Digraph) -> None:
        """Unseen copies of the outputs' wires make dot cross almost anything rather than those."""
        outputs = {node.id for node in self.sketch.nodes if node.kind == "output"}
        for wire in self.sketch.wires:
            ends = self._end(wire.tail, "e"), self._end(wire.head, "w")
            for _ in range(_OUTPUT_COPIES if wire.head.node in outputs else 0):
                graph.edge(*ends, style="invis", weight="0")

    def _end(self, end: End, side: str) -> str:
        """A wire meets a circle anywhere, and any other node at its side."""
        if end.node in self.radii:
            return end.node
        return ":".join(filter(None, (end.node, end.port, side)))

    def _ordered_columns(self) -> list[tuple[str, list[str]]]:
        layers = defaultdict(list)
        for id in self._units if self.regular else ():
            layers[self._column[id]].append(id)
        columns = [
            ("source", input_order(self.sketch)),
            *(("same", layer_order(self.sketch, ids)) for ids in layers.values()),
            ("sink", [node.id for node in self.sketch.nodes if node.kind == "output"]),
        ]
        return [(rank, ids) for rank, ids in columns if ids]

    def _spacing(self) -> Attributes:
        """Layers stand further apart, in inches, the more wires have to fit between them."""
        arriving = Counter(self._column[wire.head.node] for wire in self.sketch.wires)
        crowd = min(max(arriving.values()), 40)
        lengths = (len(line) for lines in self._labels.values() for line in lines)
        widest = max(map(_text_width, lengths), default=18) / 72
        between = max(0.9, 0.55 + widest * (1 + (crowd - 1) / 5))
        return {"ranksep": f"{between:.2f}", "nodesep": f"{0.25 + crowd / 70 * self.regular:.2f}"}

    def _caption(self) -> list[str]:
        lines = []
        if self._unmarked is not None:
            lines.append(f"unmarked weights are {short_number(self._unmarked)}")
        if self.style.thresholds and self._units:
            lines.append("the number in a unit is its threshold")
        if any(wire.thick and not wire.notes for wire in self.sketch.wires):
            lines.append("a thick wire is a bus")
        if self.circuit.bipolar:
            lines.append("signals are −1 and +1")
        return lines

    def _node(self, node: Node) -> Attributes:
        if node.kind == "unit":
            return self._unit(node)
        if node.part is not None:
            return {"label": markup.box(node.name, node.part.name, *node.ports), "shape": "plain"}
        if node.notes:
            label = stack([text(node.name), *(text(line, 12, MUTED) for line in node.notes)])
            block = {"shape": "box", "style": "filled", "fillcolor": PANEL, "margin": "0.15,0.4"}
            return {"label": label} | (block if node.kind == "block" else {"shape": "plaintext"})
        name, value = node.name, self._value(node)
        if node.id in self.radii:
            return self._circle(node, [text(name, 13)], value or " ", []) | {"color": MUTED}
        if node.kind == "constant":
            name = "−1" if self.circuit.bipolar and node.signal == 0 else name
        elif value:
            name += f" = {value}"
        label = text("… " * (node.kind == "cut") + name, 14, LIT if self._high(node) else INK)
        return {
            "label": f"<{label}>", "shape": "plaintext", "width": "0", "height": "0.4",
            "margin": "0.16,0.03" if self.style.live else "0.06,0.03",
        }  # fmt: skip

    def _unit(self, node: Node) -> Attributes:
        assert node.signal is not None
        unit = self._units[node.id]
        above = [text(node.name, 12, MUTED)] if self.name_size(node) else []
        below = [text(note, 10, MUTED)] if (note := unusual(unit, self.circuit)) else []
        if self.style.row is not None:
            total = self.style.row[1][node.signal - self.circuit.first_unit]
            total = simplest(total - unit.bias if self.style.thresholds else total)
            below.append(text(f"Σ = {short_number(total)}", 12, LIT if self._high(node) else MUTED))
        return self._circle(node, above, self._offset(unit), below)

    def _circle(self, node: Node, above: list[str], inside: str, below: list[str]) -> Attributes:
        """A circle whose label overflows it, so that dot keeps room for the lines around it."""
        across, up = self.radii[node.id]
        lines = max(len(above), len(below))  # As many on each side keeps `inside` centred.
        rows = [*[""] * (lines - len(above)), *map(backed, above), text(inside)]
        rows += [*map(backed, below), *[""] * (lines - len(below))]
        heights = [*[17] * lines, round(2 * up) + 3, *[17] * lines]
        return {
            "label": stack(rows, heights), "shape": "ellipse", "fixedsize": "shape", "margin": "0",
            "width": f"{across / 36:.3f}", "height": f"{up / 36:.3f}", "style": "filled",
            "fillcolor": LIT_FILL if self._high(node) else "white",
        }  # fmt: skip

    def _wire(self, wire: Wire) -> Attributes:
        attributes = {"penwidth": "2.5"} if wire.thick else {}
        if wire.weight is not None and wire.weight < 0:
            attributes["arrowhead"] = "empty"
            if self._both_signs:
                attributes["style"] = "dashed"
        if self._high(wire):
            attributes |= {"color": LIT, "penwidth": "2"}
        elif self.style.row and wire.signal is not None and wire.signal not in self.circuit.reals:
            attributes["color"] = FAINT
        return attributes

    def _label(self, wire: Wire) -> tuple[str, ...]:
        if wire.weight is None or wire.weight == self._unmarked:
            return wire.notes
        return (short_number(wire.weight), *wire.notes)

    def _offset(self, unit: Unit) -> str:
        return short_number(-unit.bias if self.style.thresholds else unit.bias)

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


def unusual(unit: Unit, circuit: Circuit) -> str:
    """What a reader would not assume of the unit: its tie rule, or its kind of signal."""
    notes = [f"ties {'high' if unit.tie_high else 'low'}"] * has_unusual_ties(unit, circuit)
    notes += ["±1" if unit.bipolar else "0/1"] * (unit.bipolar != circuit.bipolar)
    return ", ".join(notes)


def has_unusual_ties(unit: Unit, circuit: Circuit) -> bool:
    """Whether the unit's sum can be exactly 0, and then does not follow the default rule."""
    return unit.tie_high != unit.bipolar and (
        not circuit.reals.isdisjoint(unit.sources) or can_tie(unit)
    )


def _frames(groups: Sequence[Group]) -> Iterator[tuple[str, Group]]:
    """Each node of an opened part, with the innermost part that holds it."""
    for group in groups:
        yield from ((node, group) for node in group.nodes)
        yield from _frames(group.groups)


def _text_width(characters: int) -> float:
    return 6.7 * characters + 6


def _cluster(group: Group, id: str, placed: Placement) -> Digraph:
    cluster = Digraph(id)
    cluster.attr(
        id=id, label=f"<{text(group.title, 12, MUTED)}>", labeljust="l", labelloc="t",
        margin="12", style="rounded", color=FAINT, **placed[id],
    )  # fmt: skip
    for node in group.nodes:
        cluster.node(node)
    for number, inner in enumerate(group.groups):
        cluster.subgraph(_cluster(inner, f"{id}_{number}", placed))
    return cluster


def _column(nodes: Sequence[str], rank: str) -> Digraph:
    """Nodes in one column, which unseen edges keep in order."""
    column = Digraph(graph_attr={"rank": rank}, edge_attr={"style": "invis", "weight": "1"})
    for node in nodes:
        column.node(node)
    column.edges(pairwise(nodes))
    return column
