"""Finishing dot's layout by hand: even layers, straight wires, and each weight on its own wire.

dot bends a wire round its label, and puts every label at the middle, just where wires cross. So it
only places the nodes and routes the awkward wires. Lengths are in points, and y runs upward. A box
is a row of x, y, half its width and half its height.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from perceptron_net.drawing.diagrams.dot import Figure, Placement
from perceptron_net.drawing.diagrams.spacing import space_evenly
from perceptron_net.numeric.signs import Array

_ARROW = 9.0
_APART = 20.0  # Between the middles of parallel wires.
_DETOURS = [0, *(side * size for size in range(10, 130, 10) for side in (1, -1))]
_SAMPLES = 101
# Where along its wire a label may sit, best first.
_SPOTS = np.array(sorted(range(14, 87, 2), key=lambda spot: abs(spot - 50.5)))


def finish(figure: Figure, laid_out: Mapping[str, Any]) -> Placement:
    """Positions for everything, starting from dot's JSON for the figure without its weights."""
    placed: Placement = defaultdict(dict)
    for item in (*laid_out["objects"], *laid_out["edges"]):
        if "id" in item and "rank" not in item:
            placed[item["id"]] = {key: item[key] for key in ("pos", "bb", "lp") if key in item}
    nodes = [item for item in laid_out["objects"] if "pos" in item]
    clusters = [item for item in laid_out["objects"] if item["name"].startswith("cluster")]
    boxes = np.array(
        [_box(node, "pos", "width", "height") for node in nodes]
        + [_box(cluster, "lp", "lwidth", "lheight") for cluster in clusters]
    )
    index = {node["id"]: number for number, node in enumerate(nodes)}
    if figure.regular:
        wires = [(index[wire.tail.node], index[wire.head.node]) for wire in figure.sketch.wires]
        space_evenly(boxes, sorted(set(wires)), 72 * float(laid_out["nodesep"]))
        placed.update((id, {"pos": _spelt([boxes[row, :2]])}) for id, row in index.items())
    for id, route in _routes(figure, index, boxes).items():
        placed[id]["pos"] = f"e,{_spelt(route[-1:])} {_spelt(route[:-1])}"
    ids = (f"w{number}" for number in range(len(figure.sketch.wires)))
    paths = {id: _along(_controls(placed[id]["pos"])) for id in ids}
    for id, point in _label_points(paths, figure.label_sizes, boxes).items():
        placed[id]["lp"] = _spelt([point])
    return placed


def _routes(figure: Figure, index: Mapping[str, int], boxes: Array) -> dict[str, Array]:
    """The flattest arc that is clear of other nodes, for each wire that has one.

    It also keeps off the names of its own two units if it can.
    """
    names = {}
    for node in figure.sketch.nodes:
        if size := figure.name_size(node):
            x, y = boxes[index[node.id], :2]
            names[node.id] = [x, y + figure.radii[node.id][1] + size[1] / 2, *np.divide(size, 2)]
    parallel = defaultdict(list)
    for number, wire in enumerate(figure.sketch.wires):
        if wire.tail.port is None and wire.head.port is None:
            parallel[wire.tail.node, wire.head.node].append(f"w{number}")
    routes: dict[str, Array] = {}
    for (tail, head), ids in parallel.items():
        ends = boxes[[index[tail], index[head]]]
        others = np.delete(boxes, [index[tail], index[head]], axis=0)
        others = others[np.abs(others[:, 0] - ends[:, 0].mean()) < np.ptp(ends[:, 0])]
        radii = figure.radii.get(tail), figure.radii.get(head)
        bows = _APART * ((len(ids) - 1) / 2 - np.arange(len(ids)))
        own = np.array([names[id] for id in (tail, head) if id in names]).reshape(-1, 4)
        tried = []
        for detour in _DETOURS if figure.regular else _DETOURS[:7]:
            arcs = [_arc(ends, *radii, bow + detour) for bow in bows]
            points = np.vstack([*(_along(arc[:-1]) for arc in arcs), *(arc[-1] for arc in arcs)])
            hits, on_names = _inside(points, others, 2).sum(), _inside(points, own, 0).sum()
            tried.append((hits, on_names, arcs))
            if not hits and not on_names:
                break
        hits, _, arcs = min(tried, key=lambda attempt: attempt[:2])
        if not hits or figure.regular:  # Once the nodes have moved, dot's own route is no use.
            routes.update(zip(ids, arcs, strict=True))
    return routes


def _arc(
    ends: Array,
    tail_radii: tuple[float, float] | None,
    head_radii: tuple[float, float] | None,
    bow: float,
) -> Array:
    """The four control points of a straight or bowed wire, then the tip of its arrow."""
    start = ends[0, :2] + (0 if tail_radii else [ends[0, 2], 0])
    stop = ends[1, :2] - (0 if head_radii else [ends[1, 2], 0])
    across = _direction(stop - start)[::-1] * [-1, 1]
    middle = (start + stop) / 2 + 1.5 * bow * across
    if tail_radii:
        start = start + tail_radii * _direction((middle - start) / tail_radii)
    if head_radii:
        stop = stop + head_radii * _direction((middle - stop) / head_radii)
    base = stop + _ARROW * _direction(middle - stop)
    return np.array([start, (start + 2 * middle) / 3, (base + 2 * middle) / 3, base, stop])


def _label_points(
    paths: Mapping[str, Array], sizes: Mapping[str, tuple[float, float]], boxes: Array
) -> dict[str, Array]:
    """For each label, the point of its wire that is clearest of nodes, labels and other wires."""
    if not sizes:
        return {}
    ink = np.concatenate(list(paths.values()))
    owner = np.repeat(list(paths), _SAMPLES)
    chosen = {}
    for id, size in sizes.items():
        spots, half = paths[id][_SPOTS], np.array(size) / 2
        reach = half + 12
        near = ((ink > spots.min(axis=0) - reach) & (ink < spots.max(axis=0) + reach)).all(axis=1)
        others = ink[near][owner[near] != id]
        others = others[:: 1 + len(others) // 2000]  # In a thicket, a sample says as much.
        gaps = (np.abs(spots[:, None] - others) - half).max(axis=2).min(axis=1, initial=8)
        cost = 100 * _inside(spots, boxes, half + 1).sum(axis=1) + (8 - gaps) ** 2 / 8
        chosen[id] = spots[np.argmin(cost + np.arange(len(spots)) / 12)]
        boxes = np.vstack([boxes, [*chosen[id], *half]])
    return chosen


def _inside(points: Array, boxes: Array, margin: float | Array) -> Array:
    """Whether each point (rows) is within `margin` of each box (columns)."""
    within: Array = (np.abs(points[:, None] - boxes[:, :2]) < boxes[:, 2:] + margin).all(axis=2)
    return within


def _along(controls: Array) -> Array:
    """Evenly spaced points on a chain of cubic Bézier curves."""
    t = np.linspace(0, 1, 12)[:, None]
    basis = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    points = np.vstack([basis @ controls[n : n + 4] for n in range(0, len(controls) - 1, 3)])
    travelled = np.cumsum([0, *np.hypot(*np.diff(points, axis=0).T)])
    stops = np.linspace(0, travelled[-1], _SAMPLES)
    return np.column_stack([np.interp(stops, travelled, axis) for axis in points.T])


def _direction(vector: Array) -> Array:
    unit: Array = vector / np.hypot(*vector)
    return unit


def _box(item: Mapping[str, str], centre: str, width: str, height: str) -> list[float]:
    return [*_point(item[centre]), 36 * float(item[width]), 36 * float(item[height])]


def _point(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _controls(spline: str) -> Array:
    return np.array([_point(word) for word in spline.split() if word[0] not in "se"])


def _spelt(points: Array | Sequence[Array]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
