"""A gate's regions, boundary, margin and normal, over a plane of one or two features."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from perceptron_net.drawing.labels import INK, MUTED, short_number
from perceptron_net.drawing.plots.plane import View, in_plane, line_ends, region_colour
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear

LOW_REGION, HIGH_REGION = region_colour(0), region_colour(1)
BOUNDARY: dict[str, Any] = {"color": INK, "linewidth": 1.6, "linestyle": "-"}
MARGIN: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": "--"}

_GRID = 180


def is_line(gate: GateFit, decider: DecisionFunction) -> bool:
    """Whether the boundary is straight, as it is with no kernel and no product features."""
    return isinstance(decider, Linear) and len(decider.weights) == gate.data.points.shape[1]


def nearest_on_line(decider: DecisionFunction, point: Array) -> Array:
    """The point of a straight boundary that is nearest to `point`."""
    normal, offset = _unit_form(decider)
    return np.asarray(point - (normal @ point + offset) * normal)


def draw_boundary(
    ax: Axes, gate: GateFit, decider: DecisionFunction, view: View, margin: float
) -> None:
    """`margin` is a distance, in a kernel's own space if there is one; 0 draws none."""
    width, straight = gate.data.points.shape[1], is_line(gate, decider)
    grid = view.grid(2 if straight else _GRID)
    across, up = grid[0, :, 0], grid[:, 0, 1]
    rows = gate.data.schema.with_products(grid.reshape(-1, 2)[:, :width])
    sums = decider.sums(rows).reshape(len(up), -1)
    reach = 2 * np.abs(sums).max() or 1.0
    # The regions meet just to one side of 0, so that a tie has the colour of its answer.
    levels = [-reach, -gate.examples.tie * np.finfo(np.float64).tiny, reach]
    ax.contourf(across, up, sums, levels, colors=[LOW_REGION, HIGH_REGION], zorder=0)

    if not sums.min() < 0 < sums.max():
        note = "the boundary is out of view"
        if not decider.length:
            note = f"w = 0: no boundary, and every sum is {short_number(decider.bias)}"
        ax.text(0.5, 0.97, note, transform=ax.transAxes, ha="center", va="top", color=MUTED)
    elif straight:
        _draw_line(ax, decider, view, margin)
    else:
        gap = margin * decider.length
        for style, heights in [(BOUNDARY, [0]), (MARGIN, [-gap, gap])][: 2 if gap else 1]:
            keywords = {f"{key}s": value for key, value in style.items()}
            ax.contour(across, up, sums, heights, **keywords)


def _draw_line(ax: Axes, decider: DecisionFunction, view: View, margin: float) -> None:
    assert isinstance(decider, Linear)
    normal, offset = _unit_form(decider)
    ends = line_ends(view, normal, offset)
    ax.plot(*ends.T, gid="boundary", **BOUNDARY)
    for side in (-1, 1) if margin else ():
        ax.plot(*(ends + side * margin * normal).T, gid="margin", **MARGIN)
    seen = normal * view.size / np.hypot(*(normal * view.size))  # The normal, on the page.
    foot, step = ends.mean(axis=0), seen * view.size
    arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0, "linewidth": 1.2}
    if len(decider.weights) == 1:  # The rows lie along the middle, where it would hide one.
        foot = foot + np.array([0, 0.3]) * view.size
    ax.annotate("", foot + 0.12 * step, foot, arrowprops=arrow, gid="normal")
    name = "w" if view.size[0] == view.size[1] else "+ side"
    align = "left" if seen[0] > 0.4 else "right" if seen[0] < -0.4 else "center"
    patch = {"facecolor": HIGH_REGION, "edgecolor": "none", "pad": 1}
    ax.annotate(
        name, foot + 0.14 * step, ha=align, va="center", style="italic", bbox=patch, zorder=2.5
    )


def _unit_form(decider: DecisionFunction) -> tuple[Array, float]:
    """w and b divided by ‖w‖, with w in the plane."""
    assert isinstance(decider, Linear)
    weights = in_plane(np.array([decider.weights], object))[0]
    return weights / decider.length, float(decider.bias) / decider.length
