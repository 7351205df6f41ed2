"""Boxes, curves, and the finished layout that they make up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from perceptron_net.numeric.signs import Array

ARROW = 8.5  # The length of an arrowhead.
SAMPLES = 101

_BEZIER = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.linspace(0, 1, 12)]
)


class Box(NamedTuple):
    """A centre, and half the width and height. An array of boxes has these as its columns."""

    x: float
    y: float
    across: float
    up: float

    @property
    def centre(self) -> Array:
        return np.array([self.x, self.y])

    @property
    def left(self) -> float:
        return self.x - self.across

    @property
    def right(self) -> float:
        return self.x + self.across

    @property
    def bottom(self) -> float:
        return self.y - self.up

    @property
    def top(self) -> float:
        return self.y + self.up


@dataclass(frozen=True)
class Route:
    """A wire: a chain of cubic Bézier curves, and the points of its arrowheads.

    One made of straight lines also has its `corners`, from end to end.
    """

    controls: Array
    tip: Array | None = None
    tail_tip: Array | None = None
    corners: Array | None = None
    label_at: Array | None = None

    def points(self) -> Array:
        """Evenly spaced points along the curves."""
        starts = range(0, len(self.controls) - 1, 3)
        points = np.vstack([_BEZIER @ self.controls[n : n + 4] for n in starts])
        travelled = np.cumsum([0, *np.hypot(*np.diff(points, axis=0).T)])
        stops = np.linspace(0, travelled[-1], SAMPLES)
        return np.column_stack([np.interp(stops, travelled, axis) for axis in points.T])


@dataclass(frozen=True)
class Layout:
    """By id: each node, frame with its title, wire and label, and each wire's pin on a symbol.

    Wires are painted in the order of `routes`. `junctions` gives a wire through each point
    where wires branch. `faults` counts what overlaps. A `spoilt` layout hides text or a node.
    """

    nodes: Mapping[str, Box]
    frames: Mapping[str, tuple[Box, Box]]
    routes: Mapping[str, Route] = field(default_factory=dict)
    labels: Mapping[str, Array] = field(default_factory=dict)
    pins: Mapping[str, int] = field(default_factory=dict)
    junctions: Mapping[tuple[float, float], str] = field(default_factory=dict)
    faults: float = 0
    spoilt: bool = False

    def bounds(self) -> Box:
        boxes = np.array([*self.nodes.values(), *(frame for frame, _ in self.frames.values())])
        corners = boxes[:, :2] - boxes[:, 2:], boxes[:, :2] + boxes[:, 2:]
        points = np.vstack([*corners, *(route.points() for route in self.routes.values())])
        low, high = points.min(axis=0), points.max(axis=0)
        return Box(*(low + high) / 2, *(high - low) / 2)


def straight(corners: Array, arrow: bool) -> Route:
    """Straight lines from corner to corner."""
    ends = corners.copy()
    if arrow:
        ends[-1] += ARROW * direction(ends[-2] - ends[-1])
    thirds = [np.linspace(start, stop, 4)[1:] for start, stop in pairwise(ends)]
    return Route(np.vstack([ends[0], *thirds]), corners[-1] if arrow else None, corners=corners)


def inside(points: Array, boxes: Array, margin: float | Array) -> Array:
    """Whether each point (rows) is within `margin` of each box (columns)."""
    across, up = apart(points, boxes)
    reach = boxes[:, 2:] + margin
    within: Array = (across < reach[:, 0]) & (up < reach[:, 1])
    return within


def apart(points: Array, others: Array) -> tuple[Array, Array]:
    """From each point (rows) to each other (columns), the distances across and up."""
    return np.abs(points[:, :1] - others[:, 0]), np.abs(points[:, 1:] - others[:, 1])


def direction(vector: Array) -> Array:
    unit: Array = vector / (np.hypot(*vector) or 1)
    return unit


def spread(wanted: list[float], step: float, pulls: list[float] | None = None) -> Array:
    """Rising positions at least `step` apart, nearest to those wanted (isotonic regression)."""
    runs: list[tuple[float, float, int]] = []
    for place, (position, pull) in enumerate(
        zip(wanted, pulls or [1.0] * len(wanted), strict=True)
    ):
        base, size = position - place * step, 1
        while runs and runs[-1][0] > base:
            other, other_pull, other_size = runs.pop()
            base = (base * pull + other * other_pull) / (pull + other_pull)
            pull, size = pull + other_pull, size + other_size
        runs.append((base, pull, size))
    bases = [base for base, _, size in runs for _ in range(size)]
    return np.array([base + place * step for place, base in enumerate(bases)])
