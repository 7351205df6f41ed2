"""A figure in Graphviz's DOT language: to be laid out, to be drawn, or for a person to edit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from graphviz import Digraph

from perceptron_net.drawing.diagrams import markup
from perceptron_net.drawing.diagrams.figure import LINE_HEIGHT, Figure, Line, Look, Stroke
from perceptron_net.drawing.diagrams.markup import backed, stack, tag, text
from perceptron_net.drawing.diagrams.ordering import input_order, layer_order
from perceptron_net.drawing.diagrams.sketch import End, Group, Node
from perceptron_net.drawing.labels import FAINT, INK, LIT, LIT_FILL, PANEL

if TYPE_CHECKING:
    from perceptron_net.drawing.diagrams.layout.geometry import Layout, Route

_OUTPUT_COPIES = 6  # Crossing the wire of an output then costs as much as crossing seven others.
_JUNCTION, _BUS_JUNCTION = 2.2, 3.4  # The radius of the dot where a wire branches.

Attributes = dict[str, str]


def source(figure: Figure, layout: "Layout | None" = None, *, labels: bool = True) -> str:
    """The DOT, which may fix every position or leave out the wires' labels."""
    sketch = figure.sketch
    font = {"fontname": figure.style.font, "fontcolor": INK}
    graph = Digraph(
        "circuit",
        graph_attr=font | {"rankdir": "LR", "outputorder": "edgesfirst", "pad": "0.1"},
        node_attr=font | {"fontsize": "14", "color": INK, "penwidth": "1.3"},
        edge_attr=font | {"fontsize": "12", "color": INK, "arrowsize": "0.7", "weight": "8"},
    )
    for node in sketch.nodes:
        attributes = _node(figure, node, named_symbols=labels and layout is None)
        if layout:
            attributes["pos"] = _spelt([layout.nodes[node.id].centre])
        graph.node(node.id, id=node.id, **attributes)
    for group in sketch.groups:
        graph.subgraph(_cluster(figure, group, layout))
    for rank, nodes in _ordered_columns(figure):
        graph.subgraph(_column(nodes, rank))
    constants = {node.id for node in sketch.nodes if node.kind == "constant"}
    framed = {node: group for group in sketch.frames() for node in group.nodes}
    wires: Iterable[str] = layout.routes if layout else figure.strokes
    # A ring is placed by hand, so dot need only measure its nodes.
    for id in wires if labels or not sketch.ring else ():
        stroke = figure.strokes[id]
        wire, attributes = stroke.wire, _wire(stroke)
        # Left to itself, dot would slide a unit out of its layer to shorten a wire.
        if figure.layered and figure.span(wire) > 1 and wire.tail.node not in constants:
            attributes["minlen"] = str(figure.span(wire))
        if wire.tail.node in framed and framed[wire.tail.node] is framed.get(wire.head.node):
            attributes["weight"] = "40"  # Short wires inside a part keep its frame small.
        if labels and stroke.label:
            lines = "<BR/>".join(map(_text, stroke.label))
            attributes["label"] = f"<{tag(lines)}>"
        if layout:
            attributes["pos"] = _spline(layout.routes[id])
            attributes |= {"lp": _spelt([layout.labels[id]])} if stroke.label else {}
        graph.edge(_end(figure, wire.tail, "e"), _end(figure, wire.head, "w"), id=id, **attributes)
    if sketch.groups and not labels:
        _protect_outputs(figure, graph)
    # These come last, so that no subgraph inherits them.
    graph.attr(**_spacing(figure))
    if sketch.groups:  # Ranked one frame at a time, some wires would run backward.
        graph.attr(newrank="true")
    if caption := figure.caption():
        graph.attr(label=stack(["", *map(_text, caption)], [6]))
    # Graphviz reads a long string only if it is broken into lines.
    if layout and (shapes := " \\\n".join(_background(figure, layout))):
        graph.attr(_background=shapes, notranslate="true")
    written: str = graph.source
    return written


def cluster_id(group: Group) -> str:
    """A group is known by its depth and its first node."""
    return f"cluster_{group.nodes[0]}" if group.nodes else f"{cluster_id(group.groups[0])}_"


def _text(line: Line) -> str:
    return text(line.words, line.size, line.colour)


def _node(figure: Figure, node: Node, *, named_symbols: bool) -> Attributes:
    look = figure.looks[node.id]
    if look.room:
        return _blank(look, max(map(len, node.ports)))
    if look.half:
        return _shape(look, named_symbols)
    if node.part is not None:
        inputs, outputs = ([*map(figure.spelt, side)] for side in node.ports)
        title = "<BR/>".join(map(_text, look.inside))
        return {"label": markup.box(title, inputs, outputs), "shape": "plain"}
    if len(look.inside) > 1:
        block = {"shape": "box", "style": "filled", "fillcolor": PANEL, "margin": "0.15,0.4"}
        label = {"label": stack([*map(_text, look.inside)])}
        return label | (block if look.shape == "block" else {"shape": "plaintext"})
    label = {"label": f"<{_text(look.inside[0])}>", "shape": "plaintext"}
    return label | {"width": "0", "height": "0.25", "margin": "0.06,0"}


def _blank(look: Look, rows: int) -> Attributes:
    """Only the room for a node, with any ports at its foot."""
    assert look.room is not None
    width, height = (round(2 * half) for half in look.room)
    label = markup.blank(width, height, rows, look.port_pitch)
    return {"label": label} | (_outline(look) if look.half else {"shape": "plain"})


def _outline(look: Look) -> Attributes:
    assert look.half is not None
    width, height = (f"{half / 36:.3f}" for half in look.half)
    shape = "box" if look.symbol else "ellipse"
    return {"shape": shape, "margin": "0", "fixedsize": "shape", "width": width, "height": height}


def _shape(look: Look, named_symbols: bool) -> Attributes:
    """A shape whose label overflows it, so that dot keeps room for the lines around it.

    Graphviz has no gates. They are painted behind a finished layout, and else are named boxes.
    """
    assert look.half is not None
    _, up = look.half
    inside = "".join(map(_text, look.inside))
    style = {"style": "filled", "fillcolor": _fill(look), "color": look.outline}
    if look.symbol and named_symbols:
        inside = inside or text(look.symbol.name.upper(), 9)
    elif look.symbol:
        style = {"style": "solid", "color": "transparent"}
    lines = max(len(look.above), len(look.below))  # As many on each side keeps `inside` centred.
    above, below = ([backed(_text(line)) for line in side] for side in (look.above, look.below))
    rows = [*[""] * (lines - len(above)), *above, inside, *below, *[""] * (lines - len(below))]
    heights = [*[LINE_HEIGHT] * lines, round(2 * up) + 3, *[LINE_HEIGHT] * lines]
    return style | {"label": stack(rows, heights)} | _outline(look)


def _fill(look: Look) -> str:
    return LIT_FILL if look.high else "white"


def _background(figure: Figure, layout: "Layout") -> Iterator[str]:
    """The symbols and junctions, as operations of Graphviz's xdot format."""

    def word(operation: str, words: str) -> str:
        return f"{operation} {len(words)} -{words}"

    def curve(operation: str, points: Sequence[Sequence[float]], x: float, y: float) -> str:
        spelt = " ".join(f"{x + across:.1f} {y + up:.1f}" for across, up in points)
        return f"{operation} {len(points)} {spelt}"

    for id, look in figure.looks.items():
        if look.symbol:
            x, y = layout.nodes[id].centre
            yield from (word("S", "setlinewidth(1.3)"), word("c", INK), word("C", _fill(look)))
            yield curve("b", look.symbol.outline(), x, y)
            yield from (curve("B", stroke, x, y) for stroke in look.symbol.strokes())
            if bubble := look.symbol.bubble():
                (across, up), radius = bubble
                yield f"E {x + across:.1f} {y + up:.1f} {radius} {radius}"
    for (x, y), id in layout.junctions.items():
        stroke = figure.strokes[id]
        radius = _BUS_JUNCTION if stroke.wire.thick else _JUNCTION
        yield from (word("c", stroke.colour), word("C", stroke.colour))
        yield f"E {x:.1f} {y:.1f} {radius} {radius}"


def _wire(stroke: Stroke) -> Attributes:
    attributes = {"penwidth": "2.5"} if stroke.wire.thick else {}
    if stroke.hollow or not stroke.arrow:
        attributes["arrowhead"] = "empty" if stroke.arrow else "none"
    if stroke.wire.mutual:
        attributes |= {"dir": "both", "arrowtail": attributes.get("arrowhead", "normal")}
    if stroke.dashed:
        attributes["style"] = "dashed"
    if stroke.colour != INK:
        attributes["color"] = stroke.colour
    if stroke.colour == LIT:
        attributes["penwidth"] = "2"
    if stroke.wire.back:
        attributes["constraint"] = "false"
    return attributes


def _end(figure: Figure, end: End, side: str) -> str:
    """A wire meets a circle anywhere, and any other node at its side."""
    if figure.looks[end.node].shape == "circle":
        return end.node
    return ":".join(filter(None, (end.node, end.port, side)))


def _protect_outputs(figure: Figure, graph: Digraph) -> None:
    """Unseen copies of the outputs' wires make dot cross almost anything rather than those."""
    outputs = {node.id for node in figure.sketch.nodes if node.kind == "output"}
    for wire in figure.sketch.wires:
        ends = _end(figure, wire.tail, "e"), _end(figure, wire.head, "w")
        for _ in range(_OUTPUT_COPIES if wire.head.node in outputs else 0):
            graph.edge(*ends, style="invis", weight="0")


def _ordered_columns(figure: Figure) -> list[tuple[str, list[str]]]:
    sketch, layers = figure.sketch, defaultdict(list)
    for id in figure.inner if figure.regular else ():
        layers[figure.column[id]].append(id)
    columns = [
        ("source", input_order(sketch)),
        *(("same", layer_order(sketch, ids)) for ids in layers.values()),
        ("sink", [node.id for node in sketch.nodes if node.kind == "output"]),
    ]
    return [(rank, ids) for rank, ids in columns if ids]


def _spacing(figure: Figure) -> Attributes:
    """Layers stand further apart, in inches, the more wires have to fit between them."""
    arriving = Counter(figure.column[wire.head.node] for wire in figure.sketch.wires)
    crowd = min(max(arriving.values(), default=1), 40)
    widest = max((width for width, _ in figure.label_sizes.values()), default=18) / 72
    between = (0.4 if figure.tight else 0.65) + widest * (1 + (crowd - 1) / 6)
    looped = any(wire.back for wire in figure.sketch.wires)  # Loops pass between the nodes.
    return {
        "ranksep": f"{between:.2f}",
        "nodesep": "0.4" if looped else "0.18",
    }


def _cluster(figure: Figure, group: Group, layout: "Layout | None") -> Digraph:
    id = cluster_id(group)
    cluster = Digraph(id)
    looped = any(wire.back and wire.head.node in group.nodes for wire in figure.sketch.wires)
    cluster.attr(
        id=id, label=f"<{_text(figure.title(group))}>", labeljust="l", labelloc="t",
        margin="30" if looped else "10", style="rounded", color=FAINT,
    )  # fmt: skip
    if layout:
        frame, title = layout.frames[id]
        corners = frame.left, frame.bottom, frame.right, frame.top
        cluster.attr(bb=",".join(f"{edge:.1f}" for edge in corners), lp=_spelt([title.centre]))
    for node in group.nodes:
        cluster.node(node)
    for inner in group.groups:
        cluster.subgraph(_cluster(figure, inner, layout))
    return cluster


def _column(nodes: Sequence[str], rank: str) -> Digraph:
    """Nodes in one column, which unseen edges keep in order."""
    column = Digraph(graph_attr={"rank": rank}, edge_attr={"style": "invis", "weight": "1"})
    for node in nodes:
        column.node(node)
    column.edges(pairwise(nodes))
    return column


def _spline(route: "Route") -> str:
    tips = (("s", route.tail_tip), ("e", route.tip))
    ends = [f"{end},{_spelt([tip])}" for end, tip in tips if tip is not None]
    return " ".join([*ends, _spelt(route.controls)])


def _spelt(points: Iterable[Iterable[float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
