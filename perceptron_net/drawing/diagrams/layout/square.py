"""Square wires, as in a schematic: where they start and stop, and the dots where they branch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from perceptron_net.drawing.diagrams.figure import Figure
from perceptron_net.drawing.diagrams.layout.arcs import on_circle
from perceptron_net.drawing.diagrams.layout.geometry import ARROW, SAMPLES, Box, Route, straight
from perceptron_net.drawing.diagrams.layout.scene import Scene
from perceptron_net.drawing.diagrams.layout.tracks import Connection, find_paths
from perceptron_net.drawing.diagrams.sketch import End
from perceptron_net.numeric.signs import Array

# A loop reaches a circle beneath any wires in its way: level, with its label, and then aslant.
_SLANT = 16.0
_LOOP_STEP = 7.0  # From the bend of one such loop to that of the next, which is a label lower.
_BELOW_OTHERS, _LOWEST_BEND = 0.6, 1.1  # Radians.
_EXACT = 0.1  # Points that are closer than this are the same.


def route_square(
    scene: Scene,
    ids: Sequence[str],
    boxes: Array,
    frames: Iterable[Box],
    others: Mapping[str, Route],
) -> tuple[dict[str, Route], set[str]]:
    """Routes that keep off the boxes, the frames and the other wires, and those that fail to."""
    if not ids:
        return {}, set()
    figure, wires, bends, labels = scene.figure, {}, _bends(scene, ids, others), {}
    heads: list[Box] = []
    for id in ids:
        stroke, stop = figure.strokes[id], bends.get(id, scene.stop(id))
        inset = 0.0
        if id not in bends:
            inset = stop[0] - scene.body(stroke.wire.head.node).left + stroke.arrow * ARROW / 2
            heads += [Box(stop[0] - ARROW / 3, stop[1], ARROW / 3, 0)] * stroke.arrow
        if stroke.label:  # It goes on the last stretch, which no other wire shares.
            width, height = figure.label_sizes[id]
            inset += width + (id not in bends) * ARROW / 2
            labels[id] = Box(stop[0] - inset + width / 2 - 2, stop[1], width / 2, height / 2 - 2)
        wires[id] = Connection(_net(figure, id), scene.start(id), stop, inset, stroke.wire.back)
    level = [r.controls[[0, -1]] for r in others.values() if np.ptp(r.controls[:, 1]) < 3]
    boxes = np.vstack([boxes, *heads, *labels.values()])
    paths, failed = find_paths(wires, boxes, [*map(_edges, frames), *level], _ink(others.values()))
    routes = {}
    for id, corners in paths.items():
        stroke = figure.strokes[id]
        if id in bends:
            corners = np.array([*corners, on_circle(scene.body(stroke.wire.head.node), bends[id])])
        label_at = labels[id].centre if id in labels else None
        routes[id] = replace(straight(corners, stroke.arrow), label_at=label_at)
    return routes, failed


def junctions(figure: Figure, routes: Mapping[str, Route]) -> dict[tuple[float, float], str]:
    """Each corner from which a signal goes three ways or more, with one of its wires."""
    nets: defaultdict[End, dict[str, Array]] = defaultdict(dict)
    for id, route in routes.items():
        assert route.corners is not None
        nets[_net(figure, id)][id] = route.corners
    found = {}
    for paths in nets.values():
        runs = np.array([run for corners in paths.values() for run in pairwise(corners)])
        runs = runs[(np.ptp(runs, axis=1) < _EXACT).any(axis=1)]
        low, high = runs.min(axis=1), runs.max(axis=1)
        for id, corners in paths.items():
            for corner in corners[1:-1]:
                before, after = corner - _EXACT, corner + _EXACT
                through = ((low <= after) & (before <= high)).all(axis=1)
                if np.hstack([low[through] < before, high[through] > after]).any(axis=0).sum() >= 3:
                    found[round(corner[0], 1), round(corner[1], 1)] = id
    return found


def _net(figure: Figure, id: str) -> End:
    """What the wires that may run together share: their tail, or a summary's block of state."""
    wire = figure.strokes[id].wire
    return wire.head if figure.looks[wire.head.node].shape == "block" else wire.tail


def _bends(scene: Scene, ids: Sequence[str], others: Mapping[str, Route]) -> dict[str, Array]:
    """Where each loop into a circle turns toward it."""
    bends: dict[str, Array] = {}
    square, strokes = set(ids), scene.figure.strokes
    for node, arriving in scene.arriving.items():
        loops = sorted(square.intersection(arriving), key=lambda id: (-scene.start(id)[1], id))
        if loops and scene.figure.looks[node].shape == "circle":
            head = scene.body(node)
            forward = (id for id in arriving if id in others and not strokes[id].wire.back)
            tips = (others[id].controls[-1] for id in forward)
            angles = [np.arctan2(head.y - y, head.x - x) for x, y in tips]
            angle = 0.0
            if angles and min(angles) < _BELOW_OTHERS * len(loops):
                angle = min(max(0, max(angles) + _BELOW_OTHERS), _LOWEST_BEND)
            reach = np.array([head.across, head.up]) + _SLANT
            first = head.centre - reach * [np.cos(angle), np.sin(angle)]
            drop = 2 + max(scene.figure.label_sizes.get(id, (0, 15))[1] for id in loops)
            bends |= {id: first + np.multiply((_LOOP_STEP, -drop), n) for n, id in enumerate(loops)}
    return bends


def _ink(routes: Iterable[Route]) -> Array:
    """Small boxes that cover the routes."""
    points = np.reshape([route.points()[::5] for route in routes], (-1, SAMPLES // 5 + 1, 2))
    starts, stops = points[:, :-1].reshape(-1, 2), points[:, 1:].reshape(-1, 2)
    return np.hstack([(starts + stops) / 2, abs(stops - starts) / 2])


def _edges(box: Box) -> Array:
    xs, ys = [box.left, box.right], [box.bottom, box.top]
    return np.array([(xs[x], ys[y]) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))])
