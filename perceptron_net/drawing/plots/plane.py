"""A plane of two features: the part in view, shaded regions, lines, and rows marked by class."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.ticker import MaxNLocator

from perceptron_net.drawing.labels import INK, LIT, short_name
from perceptron_net.drawing.plots.axes import label_axes, literally
from perceptron_net.numeric.signs import Array

PLOTTED_ROWS = 5_000  # Of more, a seeded sample is drawn, and the plot says so.

# By class, from low. There are ten colours and nine marks, so that ninety classes differ.
_COLOURS = (
    "#1d5fbf", LIT, "#1b7f4b", "#7a2fa8", "#c0142c", "#0e8391", "#8a6d00", "#c2388f", "#5c3d2e",
    "#566070",
)  # fmt: skip
_MARKS = ("_", "+", "x", "1", "2", "|", "3", "4", ".")
_SHAPES = "oos^vDPX*"  # Where axes may cross the rows, and would turn a − into a +.
_GRID = 400
_MOST_UNEVEN = 5  # Features whose ranges differ by more than this get scales of their own.


class View(NamedTuple):
    """The middle of the plotted rectangle, and its width and height."""

    centre: Array
    size: Array

    @staticmethod
    def around(points: Array, origin: bool = False) -> "View":
        """A view of the points, and if asked of the origin too."""
        least, most = points.min(axis=0), points.max(axis=0)
        if origin:
            least, most = np.minimum(least, 0), np.maximum(most, 0)
        size = np.maximum(most - least, 1e-9 * np.abs(most))
        size[size == 0] = size.max() or 1
        if size.max() <= _MOST_UNEVEN * size.min():
            size[:] = size.max()  # On equal scales, the normal is seen to be perpendicular.
        # A few points, like a gate's four corners, need more room around them than a cloud.
        return View((least + most) / 2, size * (1.7 if len(points) <= 16 else 1.2))

    def grid(self, steps: int = _GRID) -> Array:
        """(steps, steps, 2) points that fill the view, a row for each height."""
        across, up = self.centre[:, None] + self.size[:, None] * np.linspace(-0.5, 0.5, steps)
        return np.stack(np.meshgrid(across, up), axis=-1)


def current_axes() -> Axes:
    from matplotlib import pyplot  # It chooses a backend, which a file has no need of.

    return pyplot.gca()


def in_plane(points: Array) -> Array:
    """Rows of one or two features as (n, 2) floats."""
    return np.pad(points.astype(np.float64), ((0, 0), (0, 2 - points.shape[1])))


def sampled_rows(count: int, most: int | None = None) -> Array:
    """Which of so many rows are drawn."""
    size = min(count, most or PLOTTED_ROWS)
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


def region_colour(code: int) -> str:
    return to_hex(tuple(0.86 + 0.14 * np.array(to_rgb(_COLOURS[code % len(_COLOURS)]))))


def frame(ax: Axes, view: View, names: Sequence[str], points: Array) -> None:
    """Show the view, with an axis for each name, and whole ticks where the points are whole."""
    (left, bottom), (right, top) = view.centre - view.size / 2, view.centre + view.size / 2
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.set_box_aspect(1 if len(names) == 2 else 0.3)
    label_axes(ax, *[*map(short_name, names), ""][:2])
    for axis, values in zip((ax.xaxis, ax.yaxis), points.T, strict=True):
        whole = len(values) > 0 and not (values % 1).any()
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5], integer=whole))
    if len(names) == 1:
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)


def cross_at_origin(ax: Axes) -> None:
    """Move a framed view's axes to the origin, as a textbook has them. Their names stay outside."""
    for axis, side, name_at in (
        (ax.xaxis, "bottom", (0.5, -0.03)),
        (ax.yaxis, "left", (-0.03, 0.5)),
    ):
        ax.spines[side].set(position="zero", color=INK)
        axis.set_label_coords(*name_at)
        axis.set_tick_params(color=INK)
    if ax.spines["left"].get_visible():  # Each axis would run through the other's 0.
        for axis, (low, high) in ((ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())):
            axis.set_ticks([tick for tick in axis.get_ticklocs() if tick and low < tick < high])


def shade(ax: Axes, view: View, classify: Callable[[Array], Array]) -> list[int]:
    """Colour the view by the code that `classify` gives (n, 2) points. Returns the codes seen."""
    grid = view.grid()
    codes = classify(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    seen: list[int] = np.unique(codes).tolist()
    for code in seen:
        inside, colours = (codes == code).astype(np.float64), [region_colour(code)]
        region = ax.contourf(*grid.T.swapaxes(1, 2), inside, [0.5, 2], colors=colours, zorder=0)
        region.set_gid(f"region{code}")
    return seen


def line_ends(view: View, normal: Array, offset: float) -> Array:
    """Two points of the line normal·x + offset = 0, one beyond each side of the view."""
    # Directions are worked out as they appear on the page, where the scales may differ.
    seen = normal * view.size
    seen /= np.hypot(*seen)
    step = seen * view.size
    foot = view.centre - (normal @ view.centre + offset) / (normal @ step) * step
    return np.asarray(foot + np.outer([-2, 2], seen[::-1] * [-1, 1] * view.size))


def mark_size(rows: int) -> float:
    return float(np.clip(700 / np.sqrt(max(rows, 1)), 14, 130))


def mark_rows(ax: Axes, places: Array, code: int | None, size: float, label: str) -> Any:
    """The rows of one class: − for low and + for high. Those of no class are dots."""
    colour = _COLOURS[-1 if code is None else code % len(_COLOURS)]
    mark: Any = _MARKS[-1 if code is None else code % len(_MARKS)]
    across, up = places.T
    return ax.scatter(
        across, up, size, colour, marker=mark, label=label, zorder=3, linewidths=size**0.5 / 6
    )


def shape_rows(ax: Axes, places: Array, code: int, size: float, label: str) -> Any:
    """The same as shapes: a hollow disc for low, and a full one for high."""
    colour = _COLOURS[code % len(_COLOURS)]
    shape: Any = _SHAPES[code % len(_SHAPES)]
    across, up = places.T
    return ax.scatter(
        across, up, size / 2, marker=shape, label=label, zorder=3, linewidths=size**0.5 / 8,
        edgecolors=colour, facecolors=colour if code else "white",
    )  # fmt: skip


def add_legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], rows: int) -> None:
    """Under the plot. It says so if only some of the `rows` are drawn."""
    legend = ax.legend(
        handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4.2, ncols=2,
        frameon=False, fontsize=9, columnspacing=1.2, handletextpad=0.6,
        markerscale=min(1, (55 / mark_size(rows)) ** 0.5),
        title=f"{PLOTTED_ROWS:,} of {rows:,} rows" if rows > PLOTTED_ROWS else None,
    )  # fmt: skip
    literally(*legend.get_texts())
