"""Finding paths of level and upright runs, on evenly spaced tracks.

A wire goes right, up or down, level, up or down again, and right. Any run may be empty, and the
middle one of a loop goes left. Of all such paths on the tracks, each wire takes the cheapest.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from perceptron_net.numeric.signs import Array

TRACK = 8.0
_STUB = 9.0  # Every wire leaves and arrives level, for at least this far.
_TRACKS_NEAR = 14  # How many tracks are tried beside each end.
_OFF_NODES, _OFF_WIRES = 5.0, 5.5
# Costs, in points of length.
_BEND, _CROSSING, _FORBIDDEN = 14.0, 30.0, 1e4
_BY_A_CURVE = 3.0  # For each point of length.
_SHARED = 0.7  # The saving where a signal's wires run together.
_LEFTWARD, _DOWNWARD = 0.01, 0.02  # Ties go to the leftmost track, and loops run beneath.


@dataclass(frozen=True)
class Connection:
    """A wire to be routed. Wires of one `net` carry one signal, so they may run together.

    `inset` is the last stretch before `stop`, where nothing is in the way.
    """

    net: Hashable
    start: Array
    stop: Array
    inset: float
    back: bool


@dataclass(frozen=True)
class _Ground:
    """What is in a wire's way."""

    boxes: Array
    ink: Array
    runs: Array


def find_paths(
    wires: Mapping[str, Connection], boxes: Array, fixed: Sequence[Array], ink: Array
) -> tuple[dict[str, Array], set[str]]:
    """The corners of each wire, clear of the boxes and the `fixed` lines, and those that fail.

    `ink` has small boxes along the wires that are not square, which are better avoided.
    """
    nets = {net: n for n, net in enumerate(dict.fromkeys(wire.net for wire in wires.values()))}
    walls = [_runs(corners, -1) for corners in fixed]
    laid = {}
    for id, wire in wires.items():
        stubs = (
            [wire.start, np.add(wire.start, [_STUB, 0])],
            [wire.stop - [wire.inset + _STUB, 0], wire.stop],
        )
        laid[id] = np.vstack([_runs(np.array(stub), nets[wire.net]) for stub in stubs])
    # With the flattest wires first and leftmost, those into one gate nest without crossing.
    order = sorted(wires, key=lambda id: (wires[id].back, abs(wires[id].stop - wires[id].start)[1]))
    routes, costs = {}, {}
    for id in order * 2:  # The second time, each wire knows where all the others are.
        others = np.vstack([np.empty((0, 5)), *walls, *(laid[o] for o in laid if o != id)])
        routes[id], costs[id] = _cheapest(
            wires[id], nets[wires[id].net], _Ground(boxes, ink, others)
        )
        laid[id] = _runs(routes[id], nets[wires[id].net])
    return routes, {id for id, cost in costs.items() if cost >= _FORBIDDEN}


def _runs(corners: Array, net: int) -> Array:
    """A row for each run: its net, whether it is upright, where it lies, and its two ends."""
    rows = []
    for start, stop in pairwise(corners):
        upright = int(abs(stop[0] - start[0]) < abs(stop[1] - start[1]))
        rows.append([net, upright, start[1 - upright], *sorted((start[upright], stop[upright]))])
    return np.array(rows).reshape(-1, 5)


def _cheapest(wire: Connection, net: int, ground: _Ground) -> tuple[Array, float]:
    (x0, y0), (x1, y1) = np.add(wire.start, [_STUB, 0]), wire.stop - [wire.inset + _STUB, 0]
    if not wire.back and x1 < x0:
        x0 = x1 = (x0 + x1) / 2
    near = TRACK * np.arange(_TRACKS_NEAR)
    outs = np.array([*(TRACK * np.ceil(x0 / TRACK) + near), x0])
    ins = np.array([*(TRACK * np.floor(x1 / TRACK) - near), x1])
    reach = TRACK * _TRACKS_NEAR * (3 if wire.back else 1)
    low, high = (TRACK * round(y / TRACK) for y in (min(y0, y1) - reach, max(y0, y1) + reach))
    tracks = np.arange(low, high, TRACK)
    levels = np.array([y0, y1, *tracks[np.minimum(abs(tracks - y0), abs(tracks - y1)) >= TRACK]])
    xs, ys = np.unique([*outs, *ins]), np.unique(levels)
    level, upright = (
        _cost_so_far(axis, lines, stops, net, ground)
        for axis, lines, stops in ((0, ys, xs), (1, xs, ys))
    )

    def across(y: Array | float, start: Array | float, stop: Array | float) -> Array:
        row = ys.searchsorted(y)
        cost: Array = abs(level[row, xs.searchsorted(stop)] - level[row, xs.searchsorted(start)])
        return cost

    def climb(x: Array, start: Array | float, stop: Array | float) -> Array:
        row = xs.searchsorted(x)
        cost = abs(upright[row, ys.searchsorted(stop)] - upright[row, ys.searchsorted(start)])
        off_track = _BEND * (x % TRACK != 0)
        return np.where(
            np.abs(np.subtract(start, stop)) < 0.1,
            0,
            cost + 2 * _BEND + off_track + _LEFTWARD * (x - xs[0]),
        )

    out, y, into = np.ix_(outs, levels, ins)
    cost = across(y0, x0, out) + climb(out, y0, y) + across(y, out, into)
    cost = cost + climb(into, y, y1) + across(y1, into, x1)
    if wire.back:
        cost = cost + _DOWNWARD * (y - low) + _FORBIDDEN * ((y == y0) | (y == y1))
    else:
        cost = np.where(out > into, np.inf, cost)
    first, middle, last = np.unravel_index(cost.argmin(), cost.shape)
    out, y, into = outs[first], levels[middle], ins[last]
    corners = np.array([wire.start, (out, y0), (out, y), (into, y), (into, y1), wire.stop])
    return _without_idle_corners(corners), float(cost.min())


def _cost_so_far(axis: int, lines: Array, stops: Array, net: int, ground: _Ground) -> Array:
    """For each of the lines along an axis, the cost of going from the first stop to each stop."""
    owner, upright, at, low, high = ground.runs.T

    def shared(on_line: Array, start: Array, end: Array) -> Array:
        """How much of each step of each line lies between a start and an end that are on it."""
        line, item = np.nonzero(on_line & (start < stops[-1]) & (end > stops[0]))
        overlap = np.minimum(end[item, None], stops[1:]) - np.maximum(start[item, None], stops[:-1])
        length = np.zeros((len(lines), len(stops) - 1))
        np.add.at(length, line, np.maximum(overlap, 0))
        return length

    def within(boxes: Array) -> Array:
        centre, half = boxes[:, :2], boxes[:, 2:] + _OFF_NODES
        in_box = abs(lines[:, None] - centre[:, 1 - axis]) < half[:, 1 - axis]
        return shared(in_box, centre[:, axis] - half[:, axis], centre[:, axis] + half[:, axis])

    forbidden = within(ground.boxes)
    apart, parallel, own = abs(lines[:, None] - at), upright == axis, owner == net
    forbidden += shared((apart < _OFF_WIRES) & parallel & ~own, low - 2, high + 2)
    crosses = (low - 1 < lines[:, None]) & (lines[:, None] < high + 1) & ~parallel & ~own
    lengths = np.diff(stops)
    together = np.minimum(shared((apart < 0.1) & parallel & own, low, high), lengths)
    steps = lengths - _SHARED * together + _FORBIDDEN * forbidden
    steps += _BY_A_CURVE * np.minimum(within(ground.ink), lengths)
    steps += _CROSSING * shared(crosses, at - 0.5, at + 0.5)
    return np.hstack([np.zeros((len(lines), 1)), steps.cumsum(axis=1)])


def _without_idle_corners(points: Array) -> Array:
    kept: list[Array] = []
    for point in points:
        if len(kept) > 1 and (np.ptp([*kept[-2:], point], axis=0) < 0.1).any():
            kept.pop()
        kept.append(point)
    return np.array(kept)
