"""Finishing dot's layout by hand: even layers, straight wires, and each weight on its own wire.

dot bends a wire round its label, and puts every label at the middle, just where wires cross. So it
only measures and orders the nodes, and in a large figure places them and routes awkward wires.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from perceptron_net.drawing.diagrams.figure import Figure
from perceptron_net.drawing.diagrams.layout.arcs import arcs
from perceptron_net.drawing.diagrams.layout.geometry import (
    Box,
    Layout,
    Route,
)
from perceptron_net.drawing.diagrams.layout.labels import place_labels
from perceptron_net.drawing.diagrams.layout.scene import Scene, fan_wires, square_wires
from perceptron_net.drawing.diagrams.layout.spacing import PHONE, in_a_ring, in_layers, nudge_level
from perceptron_net.drawing.diagrams.layout.square import junctions, route_square

_ROOMS = (1, 1.3, 1.7, 2.2, 3, 4)  # The spacings that are tried, as multiples of the tightest.
_TIGHT_ROOMS = (0.6, 0.68, 0.8, 1, 1.3)
_MOST_WIRES_TRIED = 150  # A figure with more goes straight to the widest spacing.
_COST_OF_ROOM = 0.04  # Faults for each wire that are worth one more multiple.
_CROSSED = 0.4  # A label that another wire runs behind is this much of a fault.


def finish(figure: Figure, laid_out: Mapping[str, Any]) -> Layout:
    """Positions for everything, starting from dot's JSON for the figure without its labels."""
    first = _read(laid_out)
    in_rows = not (figure.sketch.groups or figure.sketch.ring)
    if figure.tight and in_rows and (layout := _for_a_phone(figure, first)):
        return layout
    if not (figure.regular or figure.sketch.ring):
        return _wired(figure, first)
    arrange = in_a_ring if figure.sketch.ring else in_layers
    wires, tried = len(figure.strokes), []
    rooms = _ROOMS if wires - len(fan_wires(figure)) <= _MOST_WIRES_TRIED else _ROOMS[-1:]
    for room in rooms:
        layout = _wired(figure, Layout(arrange(figure, first.nodes, room), {}))
        tried.append((layout.faults + _COST_OF_ROOM * wires * room, layout))
        if not layout.faults:
            break
    return min(tried, key=lambda attempt: attempt[0])[1]


def _for_a_phone(figure: Figure, first: Layout) -> Layout | None:
    """The roomiest layout that is no longer than a phone is wide, or else the tightest."""
    found = None
    for room in _TIGHT_ROOMS:
        placed = Layout(in_layers(figure, first.nodes, room), {})
        if found and 2 * placed.bounds().across > PHONE:
            break
        layout = _wired(figure, placed)
        found = found if layout.spoilt else layout
    return found


def _wired(figure: Figure, placed: Layout) -> Layout:
    """The layout with its wires and labels. Any routes that it has are the last resort."""
    scene, square = Scene(figure, placed.nodes), square_wires(figure)
    nudge_level(scene, set(square))
    boxes = np.array(
        [box for node in scene.boxes for box in (scene.body(node), *scene.texts(node))]
        + [title for _, title in placed.frames.values()]
    )
    # Where dot has routed them, wires to ports and pins keep its curves, which arrive level.
    direct = [
        id
        for id, stroke in figure.strokes.items()
        if id not in square and not (placed.routes and _at_a_side(figure, id))
    ]
    routes, blocked = arcs(scene, direct, always=not placed.routes)
    frames = [frame for frame, _ in placed.frames.values()]
    squared, failed = route_square(scene, square, boxes, frames, routes)
    squared = {id: r for id, r in squared.items() if id not in failed or not placed.routes}
    routes |= squared
    routes = {
        id: routes.get(id) or _rejoined(scene, id, placed.routes[id]) for id in figure.strokes
    }
    labels, covered, crossed = place_labels(routes, figure.label_sizes, boxes)
    # A wire is painted with its label, which must lie over any wire that crosses it.
    routes = {id: routes[id] for id in sorted(routes, key=crossed.__contains__)}
    dots = junctions(figure, squared)
    faults = blocked + len(failed) + covered + _CROSSED * len(crossed)
    spoilt = bool(blocked or failed or covered)
    return Layout(scene.boxes, placed.frames, routes, labels, scene.pins, dots, faults, spoilt)


def _at_a_side(figure: Figure, id: str) -> bool:
    wire = figure.strokes[id].wire
    tail, head = figure.looks[wire.tail.node], figure.looks[wire.head.node]
    return tail.shape == "part" or head.shape in ("part", "symbol")


def _rejoined(scene: Scene, id: str, route: Route) -> Route:
    """dot's route, with its ends moved to where the wire now starts and stops."""
    wire, controls = scene.figure.strokes[id].wire, route.controls.copy()
    if scene.figure.looks[wire.tail.node].shape != "circle":
        controls[:2] += scene.start(id) - controls[0]
    if scene.figure.looks[wire.head.node].shape == "circle":
        return replace(route, controls=controls)
    shift = scene.stop(id) - (controls[-1] if route.tip is None else route.tip)
    controls[-2:] += shift
    return Route(controls, None if route.tip is None else route.tip + shift)


def _read(laid_out: Mapping[str, Any]) -> Layout:
    def box(item: Mapping[str, str], centre: str, width: str, height: str) -> Box:
        x, y = _numbers(item[centre])
        return Box(x, y, 36 * float(item[width]), 36 * float(item[height]))

    nodes, frames, routes = {}, {}, {}
    for item in laid_out["objects"]:
        if "pos" in item:
            nodes[item["id"]] = box(item, "pos", "width", "height")
        elif item["name"].startswith("cluster"):
            low, high = np.reshape(_numbers(item["bb"]), (2, 2))
            frame = Box(*(low + high) / 2, *(high - low) / 2)
            frames[item["id"]] = frame, box(item, "lp", "lwidth", "lheight")
    for item in laid_out.get("edges", ()):
        if "id" in item:
            words = item["pos"].split()
            tips = {word[0]: np.array(_numbers(word[2:])) for word in words if word[0] in "se"}
            controls = np.array([_numbers(word) for word in words[len(tips) :]])
            routes[item["id"]] = Route(controls, tips.get("e"), tips.get("s"))
    return Layout(nodes, frames, routes)


def _numbers(text: str) -> Sequence[float]:
    return [float(part) for part in text.split(",")]
