"""Wires that run straight to a circle, or bow round what is in the way."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from perceptron_net.drawing.diagrams.layout.geometry import (
    ARROW,
    SAMPLES,
    Box,
    Route,
    direction,
    inside,
    spread,
    straight,
)
from perceptron_net.drawing.diagrams.layout.scene import Scene, fan_wires
from perceptron_net.numeric.signs import Array

_APART = 20.0  # Between the middles of parallel wires.
_DETOURS = [0, *(side * size for size in range(10, 130, 10) for side in (1, -1))]
_SMALL_DETOURS = _DETOURS[:13]  # Past these, dot's own route is better, if it can still be had.
_BLANK = 7.0
_ARROW_PITCH = 7.0  # Between the tips of arrows round a circle.
_WIDEST_LANDING = 2.4  # Radians of a circle over which arrows may be spread.
_CLEAR_OF_NAME = 0.5  # Radians above the left of a circle.
_LOOP_REACH, _LOOP_ANGLE = 42.0, 0.5


def arcs(scene: Scene, ids: Iterable[str], *, always: bool) -> tuple[dict[str, Route], int]:
    """The flattest arc that is clear of other nodes, and if possible of its own nodes' names.

    A wire that has none is left out, unless one is `always` wanted. These are counted.
    """
    figure, parallel = scene.figure, defaultdict(list)
    for id in ids:
        wire = figure.strokes[id].wire
        parallel[frozenset((wire.tail, wire.head))].append(id)
    owned = [(node, box) for node in scene.boxes for box in (scene.body(node), *scene.texts(node))]
    owners, boxes = np.array([node for node, _ in owned]), np.array([box for _, box in owned])
    # Ports stand close together, and the blank at each end of a name is not in the way.
    boxes[[figure.looks[node].shape == "text" for node in owners], 2] -= _BLANK
    routes: dict[str, Route] = {}
    bowed: defaultdict[str, list[Array]] = defaultdict(list)
    blocked = 0
    for group in parallel.values():
        first = figure.strokes[group[0]].wire
        ends = first.tail.node, first.head.node
        if ends[0] == ends[1]:
            routes |= {id: _loop(scene, ends[0], turn) for turn, id in enumerate(group)}
            continue
        left, right = sorted(scene.boxes[node].x for node in ends)
        near = np.abs(boxes[:, 0] - (left + right) / 2) < right - left + boxes[:, 2]
        others = boxes[near & ~np.isin(owners, ends)]
        names = np.array([box for node in ends for box in scene.texts(node)]).reshape(-1, 4)
        bows = _APART * ((len(group) - 1) / 2 - np.arange(len(group)))
        sides = [1 if figure.strokes[id].wire.tail == first.tail else -1 for id in group]
        tried = []
        for detour in _DETOURS if always else _SMALL_DETOURS:
            found = {
                id: _arc(scene, id, side * (bow + detour))
                for id, side, bow in zip(group, sides, bows, strict=True)
            }
            heads = [(r.controls[-1] + r.tip) / 2 for r in found.values() if r.tip is not None]
            points = np.vstack([*(route.points() for route in found.values()), *heads])
            hits, on_names = inside(points, others, 4).sum(), inside(points, names, 2).sum()
            # Two wires that bow round the same thing would otherwise lie on one another.
            middle = points[SAMPLES // 2]
            hidden = bool(detour) and any(np.hypot(*(middle - m)) < _APART for m in bowed[ends[1]])
            if figure.tight and abs(detour) > _APART:  # A wire behind a name is the lesser evil.
                on_names += SAMPLES
            tried.append((hits, on_names + hidden, found, [middle] * bool(detour)))
            if not (hits or hidden) and (not on_names or on_names >= SAMPLES):
                break
        hits, _, found, middles = min(tried, key=lambda attempt: attempt[:2])
        bowed[ends[1]] += middles
        if always or not hits:
            routes |= found
            blocked += bool(hits)
    fans = fan_wires(figure) & routes.keys()
    stub = max((figure.label_sizes[id][0] for id in fans), default=0) + 10
    routes |= {id: _fanned(scene, id, stub) for id in fans}
    for node, look in figure.looks.items():
        if look.shape == "circle" and not figure.sketch.ring:
            routes |= _spread_arrows(scene, node, routes)
    return routes, blocked


def on_circle(circle: Box, toward: Array) -> Array:
    radii = np.array([circle.across, circle.up])
    point: Array = circle.centre + radii * direction((toward - circle.centre) / radii)
    return point


def _arc(scene: Scene, id: str, bow: float) -> Route:
    stroke = scene.figure.strokes[id]
    tail, head = (
        scene.body(end.node) if scene.figure.looks[end.node].shape == "circle" else None
        for end in (stroke.wire.tail, stroke.wire.head)
    )
    start = tail.centre if tail else scene.start(id)
    stop = head.centre if head else scene.stop(id)
    across = direction(stop - start)[::-1] * [-1, 1]
    middle = (start + stop) / 2 + 1.5 * bow * across
    start = on_circle(tail, middle) if tail else start
    stop = on_circle(head, middle) if head else stop
    if not bow:
        middle = (start + stop) / 2
    first = start + ARROW * stroke.wire.mutual * direction(middle - start)
    last = stop + ARROW * stroke.arrow * direction(middle - stop)
    controls = np.array([first, (first + 2 * middle) / 3, (last + 2 * middle) / 3, last])
    return Route(controls, stop if stroke.arrow else None, start if stroke.wire.mutual else None)


def _fanned(scene: Scene, id: str, stub: float) -> Route:
    start = scene.start(id)
    bend = np.add(start, [stub, 0])
    tip = on_circle(scene.body(scene.figure.strokes[id].wire.head.node), bend)
    return replace(straight(np.array([start, bend, tip]), True), label_at=(start + bend) / 2)


def _loop(scene: Scene, node: str, turn: int) -> Route:
    """From a unit to itself: beneath it, or in a ring on its outer side."""
    circle = scene.body(node)
    angle = (np.pi if circle.x < -1 else 0) if scene.figure.sketch.ring else -np.pi / 2
    out, back = (np.array([np.cos(a), np.sin(a)]) for a in angle + np.array([1, -1]) * _LOOP_ANGLE)
    start, tip = (on_circle(circle, circle.centre + way) for way in (out, back))
    reach = _LOOP_REACH * (1 + turn)
    controls = np.array([start, start + reach * out, tip + reach * back, tip + ARROW * back])
    return Route(controls, tip)


def _spread_arrows(scene: Scene, node: str, routes: dict[str, Route]) -> dict[str, Route]:
    """The wires into a circle, with their tips moved apart so that each arrowhead shows."""
    circle, named = scene.body(node), bool(scene.figure.looks[node].above)
    forward = (id for id in scene.arriving[node] if not scene.figure.strokes[id].wire.back)
    tips = {id: routes[id].tip for id in forward if id in routes}
    angles = {
        id: float(np.arctan2((tip[1] - circle.y) / circle.up, (circle.x - tip[0]) / circle.across))
        for id, tip in tips.items()
        if tip is not None
    }
    order = sorted(angles, key=angles.__getitem__)
    step = min(_ARROW_PITCH / circle.up, _WIDEST_LANDING / max(len(order), 1))
    apart = spread([angles[id] for id in order], step)
    # The highest rises no further toward the unit's name than it must.
    apart -= max(0, apart.max(initial=0) - max([_CLEAR_OF_NAME, *angles.values()])) * named
    moved = {}
    for id, angle in zip(order, apart, strict=True):
        route = routes[id]
        tip = circle.centre + np.array([-circle.across * np.cos(angle), circle.up * np.sin(angle)])
        if route.corners is not None:
            corners = np.array([*route.corners[:-1], tip])
            moved[id] = replace(straight(corners, True), label_at=route.label_at)
        else:
            controls = route.controls + np.linspace(0, 1, 4)[:, None] * (tip - route.tip)
            moved[id] = Route(controls, tip)
    return moved
