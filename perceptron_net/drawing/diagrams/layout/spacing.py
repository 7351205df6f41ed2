"""Placing nodes as textbooks do: in even, symmetric layers or in a ring, and with level wires."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from perceptron_net.drawing.diagrams.figure import Figure
from perceptron_net.drawing.diagrams.layout.geometry import Box, inside, spread
from perceptron_net.drawing.diagrams.layout.scene import Scene, fan_wires, square_wires
from perceptron_net.drawing.diagrams.layout.tracks import TRACK
from perceptron_net.numeric.signs import Array

PHONE = 380.0  # The width of a small screen.

_UNIT_GAP, _TEXT_GAP = 10.0, 2.0  # Between neighbours in a layer.
_LEAST_WIRE, _BESIDE_LABEL = 28.0, 40.0
_PER_BRANCH = 16.0  # The height that a node needs for each wire that leaves it, or loops into it.
_FEW_INPUTS = 3
_STEEPEST = 1.2  # A steeper wire would run into a unit's name, or along its neighbours.
_STEEPEST_IF_TIGHT = 2.2
_WIDEST_FOR_NAMES = 190.0  # A wire that needs a wider gap to pass a long name bows instead.
_WAY = 3.5 * TRACK  # Between neighbours, for wires to pass.
_WIDEST_GAP = 300.0
_CROSSED_OUTPUTS = 8  # As bad as this many wires that must bend round a node.
_SIDESTEPS = [0, *(side * size / 2 for size in range(1, 5) for side in (-1, 1))]
_RING_CHORD = 70.0  # The wire between neighbours in a ring.
_LONGEST_NUDGE = 9.0  # Less than the margin of a frame.


def in_layers(figure: Figure, first: Mapping[str, Box], room: float) -> dict[str, Box]:
    """The nodes in dot's layers and order, evenly spaced. `room` is 1 at the usual tightest."""
    index = {id: row for row, id in enumerate(first)}
    boxes = np.array(list(first.values()))
    columns = defaultdict(list)
    for id in sorted(first, key=lambda id: first[id].y):
        columns[round(first[id].x)].append(id)
    layers = [columns[x] for x in sorted(columns)]
    forward = [wire for wire in figure.sketch.wires if not wire.back]
    pairs = sorted({(index[wire.tail.node], index[wire.head.node]) for wire in forward})
    loops = Counter(w.head.node for w in figure.sketch.wires if w.back and w.weight is not None)
    gap = _UNIT_GAP + _PER_BRANCH * max(loops.values(), default=0)
    if figure.regular:
        _set_heights(boxes, [[index[id] for id in ids] for ids in layers], pairs, gap, max(room, 1))
    else:
        for ids in layers:
            boxes[[index[id] for id in ids], 1] = _squeezed(figure, first, ids, max(room, 1))
    placed = {id: Box(*boxes[row]) for id, row in index.items()}
    right = 0.0
    for ids, gap in zip(layers, _gaps(figure, layers, placed, room), strict=True):
        widest = max(placed[id].across for id in ids)
        for id in ids:
            # The names of ports line up on the side that their wires are on.
            side = (ids is layers[0]) - (ids is layers[-1]) if not figure.looks[id].half else 0
            x = right + gap + widest + side * (widest - placed[id].across)
            placed[id] = placed[id]._replace(x=x)
        right += gap + 2 * widest
    return placed


def _squeezed(figure: Figure, first: Mapping[str, Box], layer: Sequence[str], room: float) -> Array:
    """dot's heights for a layer, drawn together so that the figure is as broad as a phone."""

    def reach(id: str, side: int) -> float:
        half = figure.looks[id].half
        texts = (side * y + up for _, y, _, up in figure.beside(id))
        return max([half[1] if half else first[id].up, *texts])

    low, high = min(box.bottom for box in first.values()), max(box.top for box in first.values())
    breadth = min(PHONE * room, high - low)
    below, above = (np.array([reach(id, side) for id in layer]) for side in (-1, 1))
    # Where dot has left a way between neighbours, wires may need it.
    heights = np.array([first[id].y for id in layer])
    ways = np.diff(heights) - above[:-1] - below[1:]
    gaps = ways.clip(_TEXT_GAP, _TEXT_GAP if figure.column[layer[0]] == 0 else _WAY * room)
    packed = np.cumsum([below[0], *(above[:-1] + gaps + below[1:])])
    wanted = (heights - low) * breadth / (high - low)
    slack = breadth - packed[-1] - above[-1]
    squeezed: Array = packed + spread(list(wanted - packed), 0).clip(
        min(slack / 2, 0), max(slack, slack / 2)
    )
    return squeezed


def _set_heights(
    boxes: Array,
    layers: Sequence[list[int]],
    wires: Sequence[tuple[int, int]],
    gap: float,
    room: float,
) -> None:
    """Move the boxes up and down. `layers` and `wires` hold their rows."""
    tails, heads = np.array(wires).T
    feeds_unit = {tail for tail, head in wires if head not in layers[-1]}
    to_output = np.isin(heads, layers[-1])
    pitch = (2 * boxes[:, 3].max() + gap) * room**0.5
    tallest = pitch * max([2, *map(len, layers[1:-1])])

    def level(rows: list[int], near: Array = heads, far: Array = tails) -> None:
        """Put each node level with the middle of its sources, as nearly as its neighbours allow."""
        tight = (2 * boxes[rows, 3].max() + _TEXT_GAP) * room**0.5
        branching = _PER_BRANCH * room**0.5 * np.isin(tails, rows).sum() / len(rows)
        roomy = min(pitch, max(branching, tallest / len(rows)))
        step = tight if rows is layers[-1] else max(tight, roomy)
        wanted = [
            boxes[far[near == row], 1].mean() if row in near else boxes[row, 1] for row in rows
        ]
        # A unit that only gives an output steps aside, which keeps the main path symmetric.
        boxes[rows, 1] = spread(wanted, step, [1.0 if row in feeds_unit else 1e-6 for row in rows])

    boxes[:, 1] = 0
    for rows in layers:
        level(rows)
    for rows in layers[1:-1]:
        start, blocked = boxes[rows, 1], []
        for sidestep in _SIDESTEPS:
            boxes[rows, 1] = start + sidestep * pitch
            level(layers[-1])
            # Moving a layer by its own pitch is worth it if that clears two wires.
            crossed = _crossed(boxes, tails[to_output], heads[to_output])
            blocked.append(
                _blocked(boxes, tails, heads) + _CROSSED_OUTPUTS * crossed + abs(sidestep)
            )
        boxes[rows, 1] = start + _SIDESTEPS[np.argmin(blocked)] * pitch
    level(layers[-1])
    if len(layers[0]) > _FEW_INPUTS:  # Those that feed later layers can follow them down.
        level(layers[0], tails, heads)


def _gaps(
    figure: Figure, layers: Sequence[list[str]], placed: Mapping[str, Box], room: float
) -> list[float]:
    """The space before each layer, for the labels, slopes and tracks of the wires into it."""
    layer = {id: number for number, ids in enumerate(layers) for id in ids}
    square, fans = set(square_wires(figure)), fan_wires(figure)
    gaps = [_LEAST_WIRE * min(room, 1)] * len(layers)
    steepest = _STEEPEST_IF_TIGHT / min(room, 1) if figure.tight else _STEEPEST
    tracks, beside_tracks = defaultdict(set), [0.0] * len(layers)
    for id, stroke in figure.strokes.items():
        tail, head = stroke.wire.tail.node, stroke.wire.head.node
        label, _ = figure.label_sizes.get(id, (0, 0))
        rise = abs(placed[head].y - placed[tail].y)
        if id in square:
            tracks[layer[head]].add(tail if layer[head] < len(layers) - 1 or rise > 1 else "")
            beside_tracks[layer[head]] = max(
                beside_tracks[layer[head]], label and label + _LEAST_WIRE * min(room, 1)
            )
            if stroke.wire.back:
                tracks[layer[tail] + 1].add(tail)
        elif layer[head] > layer[tail]:
            rise /= layer[head] - layer[tail]
            run = rise / steepest - placed[head].across
            if not figure.tight:
                way = np.sign(placed[head].y - placed[tail].y)
                slope = min(_clear_slope(figure, tail, way), _clear_slope(figure, head, -way))
                run = max(run, min(rise / slope - placed[head].across, _WIDEST_FOR_NAMES))
            run = min(run, _WIDEST_GAP) + label * (id in fans)
            labelled = max((label + _BESIDE_LABEL) * room, label + _LEAST_WIRE) if label else 0
            gaps[layer[head]] = max(gaps[layer[head]], run, labelled)
    for number, nets in tracks.items():
        needed = (
            _LEAST_WIRE * room + TRACK * min(len(nets) - 1, 3 * room**2) + beside_tracks[number]
        )
        gaps[number] = max(gaps[number], needed)
    return gaps


def _clear_slope(figure: Figure, id: str, side: float) -> float:
    """The steepest that a wire may be, to pass the text above (1) or below (−1) the node."""
    corners = ((side * y - up - 2) / (across + 2) for _, y, across, up in figure.beside(id))
    return min((slope for slope in corners if slope > 0), default=_STEEPEST)


def in_a_ring(figure: Figure, first: Mapping[str, Box], room: float) -> dict[str, Box]:
    """The units clockwise from the top, with any inputs on the left and outputs on the right."""
    count = len(figure.inner)
    widest = max(first[id].across for id in figure.inner)
    radius = (_RING_CHORD * room + 2 * widest) / (2 * np.sin(np.pi / count))
    angles = 2 * np.pi * np.arange(count) / count
    placed = {
        id: first[id]._replace(x=radius * np.sin(angle), y=radius * np.cos(angle))
        for id, angle in zip(figure.inner, angles, strict=True)
    }
    edge = max(box.right for box in placed.values()) + _RING_CHORD * room
    heights: defaultdict[str, list[float]] = defaultdict(list)
    for wire in figure.sketch.wires:
        for port, unit in ((wire.tail.node, wire.head.node), (wire.head.node, wire.tail.node)):
            heights[port] += [placed[unit].y] if unit in placed else []
    for side in (-1, 1):
        ports = (node for node in figure.sketch.nodes if node.id not in figure.inner)
        wanted = {
            node.id: float(np.mean(heights[node.id] or [0]))
            for node in ports
            if (node.kind == "output") == (side == 1)
        }
        ids = sorted(wanted, key=wanted.__getitem__)
        step = 2 * max((first[id].up for id in ids), default=0) + _UNIT_GAP
        for id, y in zip(ids, spread([wanted[id] for id in ids], step), strict=True):
            placed[id] = first[id]._replace(x=side * (edge + first[id].across), y=y)
    return placed


def nudge_level(scene: Scene, square: Collection[str]) -> None:
    """Move nodes a little, wherever that takes a small step out of a square wire."""
    figure, leaving = scene.figure, defaultdict(list)
    for id, stroke in figure.strokes.items():
        leaving[stroke.wire.tail.node].append(id)

    def steps(ids: Sequence[str]) -> list[float]:
        level = (id for id in ids if id in square and not figure.strokes[id].wire.back)
        return sorted((scene.start(id)[1] - scene.stop(id)[1] for id in level), key=abs)

    def move(node: str, wanted: Sequence[float]) -> None:
        # Two equal and opposite steps look better than one.
        balanced = len(wanted) > 1 and abs(wanted[0] + wanted[1]) < 1 < abs(wanted[0])
        if wanted and abs(wanted[0]) <= _LONGEST_NUDGE and not balanced:
            box = scene.boxes[node]._replace(y=scene.boxes[node].y + wanted[0])
            others = np.array([scene.body(other) for other in scene.boxes if other != node])
            if not inside(box.centre[None], others, np.array([box.across, box.up - 1])).any():
                scene.boxes[node] = box

    for node in figure.sketch.nodes:
        if figure.looks[node.id].shape != "circle":
            move(node.id, steps(scene.arriving[node.id]))
    for node in figure.sketch.nodes:
        if node.kind in ("input", "constant", "cut"):
            move(node.id, [-step for step in steps(leaving[node.id])[:1]])


def _blocked(boxes: Array, tails: Array, heads: Array) -> int:
    """How many straight wires would pass through a node."""
    x, y, _, half_height = boxes.T
    along = (x - x[tails, None]) / (x[heads] - x[tails])[:, None]
    passing = y[tails, None] + along * (y[heads] - y[tails])[:, None]
    hit = (np.abs(along - 0.5) < 0.49) & (np.abs(passing - y) < half_height + 4)
    return int(hit.any(axis=1).sum())


def _crossed(boxes: Array, tails: Array, heads: Array) -> int:
    """How many pairs of these straight wires cross, given that all end in one column."""
    (x, y), (end_x, end_y) = boxes[tails, :2].T, boxes[heads, :2].T
    shared = np.maximum(x, x[:, None])  # Where the later of the two starts.
    height = y + (end_y - y) * (shared - x) / (end_x - x)
    return int(((height - height.T) * (end_y - end_y[:, None]) < -1).sum()) // 2
