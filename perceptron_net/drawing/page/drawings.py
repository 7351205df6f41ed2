"""The page's drawings: of the circuit and each kind of part, at each level of detail, in each fit.

The page shows the most detailed picture that is legible on the screen at hand.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import get_args

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.drawing.diagrams.buses import bundled
from perceptron_net.drawing.diagrams.diagram import Diagram, with_any_loops
from perceptron_net.drawing.diagrams.dot import cluster_id
from perceptron_net.drawing.diagrams.figure import Style
from perceptron_net.drawing.diagrams.layout.geometry import Box, Layout
from perceptron_net.drawing.diagrams.renderer import lay_out, layout_work
from perceptron_net.drawing.diagrams.selection import Extract, select
from perceptron_net.drawing.diagrams.sketch import (
    MOST_UNITS_OPENED,
    Node,
    Parts,
    Sketch,
    sketch_units,
)
from perceptron_net.drawing.diagrams.summary import sketch_layers, sketch_overview
from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.page.live_figure import Fit, LiveFigure
from perceptron_net.errors import LimitError
from perceptron_net.numeric.signs import Array

_MOST_WIRES_REFITTED = 40  # A figure with more is legible on no phone, whichever way it runs.
_FEWEST_WIRES_SUMMARISED = 16
_BLOCKS = range(4, 9)  # In a summary of layers, with the inputs and the outputs.
_EDGE = 3  # Round a picture.


@dataclass(frozen=True)
class _Drawing:
    """One circuit's figures, by their detail, from the finest. It opens on none before `first`."""

    figures: Mapping[str, list[LiveFigure]]
    first: str

    @property
    def finest(self) -> LiveFigure:
        return next(iter(self.figures.values()))[0]

    def each(self) -> Iterator[tuple[str, LiveFigure]]:
        return ((detail, f) for detail, figures in self.figures.items() for f in figures)


def drawings(diagram: Diagram, style: Style, labels: Mapping[int, str]) -> list[dict[str, object]]:
    """The whole circuit's drawing, then one for each kind of part, outermost first."""
    circuit, sketch, asked = diagram.figure.circuit, diagram.single_wires, diagram.figure.sketch
    sketches = {"wires": sketch} | ({} if asked is sketch else {"buses": asked})
    first = [*sketches][-1]
    if not diagram.parts_chosen:
        sketches |= _coarser(circuit, diagram.selection, sketch)
    found = _with_parts(_drawing(circuit, sketches, first, style, labels), style)
    numbers = {drawing.finest.circuit: number for number, drawing in enumerate(found)}
    layouts = iter(lay_out([figure for drawing in found for _, figure in drawing.each()]))
    return [
        _contents(drawing, numbers)
        | {"pictures": [_picture(*pair, next(layouts)) for pair in drawing.each()]}
        for drawing in found
    ]


def _coarser(circuit: Circuit, selection: Extract, finest: Sketch) -> dict[str, Sketch]:
    """The simpler sketches that are worth having."""
    found, boxes = {}, finest
    if finest.groups:
        found["parts"] = boxes = with_any_loops(sketch_units(circuit, selection, "boxes"), circuit)
    if not boxes.ring and 3 * len((buses := bundled(boxes, circuit)).wires) <= 2 * len(boxes.wires):
        found["buses"] = buses
    if len(finest.wires) >= _FEWEST_WIRES_SUMMARISED and selection.units:
        layers = sketch_layers(circuit, selection, False, None)
        # Layers say something only where there are a few, and each feeds just the next.
        if len(layers.nodes) in _BLOCKS and len(layers.wires) < len(layers.nodes):
            found["layers"] = layers
        found["overview"] = sketch_overview(circuit, selection)
    return found


def _drawing(
    circuit: Circuit,
    sketches: Mapping[str, Sketch],
    first: str,
    style: Style,
    labels: Mapping[int, str],
) -> _Drawing:
    def fitted(sketch: Sketch) -> Iterator[LiveFigure]:
        count = 1 if len(sketch.wires) > _MOST_WIRES_REFITTED else 2 if sketch.ring else None
        for fit in islice(get_args(Fit), count):
            yield LiveFigure(circuit, sketch, style, fit, labels)

    figures = {detail: [*fitted(sketch)] for detail, sketch in sketches.items()}
    # Only the figure that was asked for may be refused as too large.
    for detail in figures.keys() - {"wires", first}:
        if any(amount > limit for amount, limit, _ in layout_work(figures[detail][0])):
            del figures[detail]
    return _Drawing(figures, first)


def _with_parts(whole: _Drawing, style: Style) -> list[_Drawing]:
    """The parts together get the limits of one layout. One that does not fit has no drawing."""
    found, seen = [whole], set()
    room = [limit for _, limit, _ in layout_work(whole.finest)]
    for outer in found:
        for part in (box.part for box in _boxes(outer).values()):
            if part is None or part in seen:
                continue
            seen.add(part)
            parts: Parts = "open" if len(part.units) <= MOST_UNITS_OPENED else "boxes"
            selection = select(part, (), None)
            try:
                sketch = with_any_loops(sketch_units(part, selection, parts), part)
            except LimitError:
                continue
            work = layout_work(LiveFigure(part, sketch, style, "wide", {}))
            left = [free - amount for free, (amount, _, _) in zip(room, work, strict=True)]
            if min(left) >= 0:
                sketches = {"wires": sketch} | _coarser(part, selection, sketch)
                found.append(_drawing(part, sketches, "wires", style, {}))
                room = left
    return found


def _boxes(drawing: _Drawing) -> dict[str, Node]:
    nodes = (node for _, figure in drawing.each() for node in figure.sketch.nodes)
    return {box.name: box for node in nodes if node.part for box in node.members or (node,)}


def _contents(drawing: _Drawing, numbers: Mapping[Circuit, int]) -> dict[str, object]:
    """What a drawing holds, in the signals of its own circuit."""
    figure = drawing.finest
    circuit, nodes = figure.circuit, figure.sketch.nodes
    instances = {instance.name: instance for instance in circuit.instances}
    return {
        "bipolar": circuit.bipolar,
        "first": drawing.first,
        "inputs": [(node.signal, short_name(node.name)) for node in nodes if node.kind == "input"],
        "units": [node.signal for node in nodes if node.kind == "unit"],
        "held": {
            d.source: s for s, d in enumerate(circuit.delays, circuit.first_state) if d.of_unit
        },
        "boxes": [
            {
                "name": name,
                "label": short_name(figure.spelt(name)),
                "description": instances[name].circuit.description,
                "drawing": numbers.get(instances[name].circuit),
                "signals": instances[name].signals,
                "firstUnit": instances[name].circuit.first_unit,
            }
            for name in _boxes(drawing)
        ],
    }


def _picture(detail: str, figure: LiveFigure, layout: Layout) -> dict[str, object]:
    """A figure's shapes, placed on the screen."""
    corners: list[Array] = []

    def point(place: Iterable[float]) -> list[float]:
        return _rounded(figure.on_screen(*place))

    def outline(box: Box) -> list[float]:
        """Its middle, and half of each side."""
        middle, half = np.array(point(box.centre)), np.array(figure.turned(box.across, box.up))
        corners.extend((middle - half, middle + half))
        return _rounded([*middle, *half])

    def node_data(node: Node) -> dict[str, object]:
        box, look = layout.nodes[node.id], figure.looks[node.id]
        for x, y, *half in figure.beside(node.id):
            outline(Box(box.x + x, box.y + y, *half))
        members = node.members or (node,)
        return {
            "id": node.id,
            "kind": node.kind,
            "shape": "layer" if node.notes and detail in ("layers", "overview") else look.shape,
            "label": short_name(figure.spelt(node.name)),
            "count": node.notes[:1],
            "outline": outline(Box(box.x, box.y, *look.half) if look.half else box),
            "texts": [
                (t.role, t.words, t.size, *_rounded((t.x, t.y)), t.anchor)
                for t in figure.texts[node.id]
            ],
            "signals": [] if node.part else [member.signal for member in members],
            "boxes": [member.name for member in members if node.part],
        }

    def wire_data(id: str) -> dict[str, object]:
        stroke, route = figure.strokes[id], layout.routes[id]
        strands = stroke.wire.strands or (stroke.wire,)
        corners.extend(np.array([point(place) for place in route.points()[::10]]))
        found = {
            "id": id,
            "controls": [*map(point, route.controls)],
            "tips": [tip if tip is None else point(tip) for tip in (route.tail_tip, route.tip)],
            "thick": stroke.wire.thick,
            "signals": [strand.signal for strand in strands if strand.signal is not None],
            "slots": [strand.slot for strand in strands if strand.slot],
            "dots": [point(place) for place, wire in layout.junctions.items() if wire == id],
        }
        if stroke.label:
            size = np.divide(figure.label_sizes[id], 2)
            found["tag"] = outline(Box(*layout.labels[id], *size))
            found["note"] = " ".join(stroke.wire.notes) if found["slots"] else stroke.label[0].words
        return found

    shapes = {
        "frames": [
            {
                "label": short_name(figure.title(group).words),
                "outline": outline(layout.frames[cluster_id(group)][0]),
                "title": point(layout.frames[cluster_id(group)][1].centre),
            }
            for group in figure.sketch.frames()
        ],
        "wires": [*map(wire_data, layout.routes)],
        "nodes": [*map(node_data, figure.sketch.nodes)],
    }
    low, high = np.min(corners, axis=0) - _EDGE, np.max(corners, axis=0) + _EDGE
    bounds = _rounded([*low, *(high - low)])
    return shapes | {"detail": detail, "fit": figure.fit, "bounds": bounds}


def _rounded(numbers: Iterable[float]) -> list[float]:
    return [round(float(number), 1) for number in numbers]
