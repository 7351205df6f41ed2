"""A run's model against its training rows, at the end or after any number of updates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from perceptron_net.datasets.schema import Label, spelt
from perceptron_net.drawing.labels import INK, LIT, MUTED, short_name, short_number
from perceptron_net.drawing.plots import classes, plane
from perceptron_net.drawing.plots.axes import label_axes, literally
from perceptron_net.drawing.plots.boundary import (
    BOUNDARY,
    HIGH_REGION,
    LOW_REGION,
    MARGIN,
    draw_boundary,
    is_line,
)
from perceptron_net.drawing.plots.plane import View
from perceptron_net.errors import plural
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import DecisionFunction, Linear
from perceptron_net.training.training_set import Sums

_BLUE, _RED, _PURPLE = "#1d5fbf", "#c0142c", "#7a2fa8"
_MOST_NUMBERED = 8
_MOST_IN_LEGEND = 20


def draw_result(ax: Axes, gate: GateFit, view: View | None = None, *, alone: bool = False) -> None:
    """The kept model, with its margin, and the rows that carry weight or prove it cannot fit.

    `alone` leaves those out, unless the margin is what the rule sought.
    """
    witness = sorted(gate.witness) if not alone and gate.separable is False else []
    margin = 0 if gate.classes or (alone and not gate.widest) else max(gate.margin or 0, 0)
    scene = _Scene(ax, gate, gate.sums, witness or gate.support or [], view, margin, alone)
    scene.ring(gate.support or [], "on the margin", "o", _PURPLE, numbered=True)
    if gate.rule in ("dual", "kernel") and not (gate.classes or alone):
        scene.ring(
            [row for row, amount in enumerate(gate.alpha or ()) if amount], "α > 0", "o", MUTED
        )
    scene.ring(witness, "witness", "D", _PURPLE, numbered=True)
    if (
        witness
        and not gate.classes
        and gate.data.points.shape[1] <= 2
        and is_line(gate, gate.decider)
    ):
        scene.join(witness)
    wrong = f", {plural(gate.errors, 'row')} wrong" if gate.errors else ""
    updates = f" after {plural(gate.updates, 'update')}" if gate.converged and gate.updates else ""
    found = {"margin": "the widest margin", "minimal": "the least integer weights"}
    scene.finish(f"{found.get(gate.kept, gate.status)}{updates}{wrong}")


def draw_step(
    ax: Axes,
    gate: GateFit,
    updates: int,
    sums: Sums,
    view: View | None = None,
    *,
    alone: bool = False,
) -> None:
    """The model after some updates, and the rows that go into the next."""
    mistaken = gate.record.rows[gate.record.entries_of(updates)].tolist()
    scene = _Scene(ax, gate, sums, mistaken, view, 0, alone)
    scene.ring(
        mistaken,
        "mistake" if gate.run and gate.run.mistake_driven else "next",
        "o",
        _RED,
        numbered=True,
    )
    if mistaken:
        scene.finish(f"before update {updates + 1:,} of {gate.updates:,}")
    else:
        scene.finish(f"after {plural(updates, 'update')}")


def formula(gate: GateFit, decider: DecisionFunction) -> str:
    """The model in a line, such as `w = (1, 1), b = −3`."""
    if gate.classes:
        kernel = f", K = {gate.options.kernel}" if gate.options.kernel else ""
        return f"the largest of {len(gate.classes)} sums{kernel}"
    if not isinstance(decider, Linear):
        model = f"K = {gate.options.kernel}"
    elif len(decider.weights) > 4:
        model = plural(len(decider.weights), "weight")
    else:
        model = f"w = ({', '.join(map(short_number, decider.weights))})"
    return f"{model}, b = {short_number(decider.bias)}"


def _spelt(label: Label) -> str:
    return short_name(label) if isinstance(label, str) else spelt(label).replace("-", "−")


class _Scene:
    """The rows as + and −: in their plane, or with more features by their distance from it."""

    def __init__(
        self,
        ax: Axes,
        gate: GateFit,
        sums: Sums,
        needed: Sequence[int],
        view: View | None,
        margin: float,
        through_origin: bool,
    ) -> None:
        self.ax, self.gate, self.sums, self.decider = ax, gate, sums, sums[0]
        self.rows = np.union1d(plane.sampled_rows(len(gate.rows)), np.array(needed, np.intp))
        self.size, flat = plane.mark_size(len(self.rows)), gate.data.points.shape[1] <= 2
        if through_origin and flat:
            view = view or View.around(plane.in_plane(gate.data.points[self.rows]), origin=True)
        if gate.classes and (flat or len(gate.classes) == 3):
            self.places = classes.draw_map(ax, gate, sums, self.rows, view)
        else:
            self.places = self._plane(view, margin) if flat else self._distances(margin)
        if through_origin and flat:
            plane.cross_at_origin(ax)
        codes = np.maximum(gate.examples.labels[self.rows], 0)
        mark_rows = plane.shape_rows if through_origin else plane.mark_rows
        self.handles: list[Any] = []
        for code, label in (
            enumerate(gate.classes) if gate.classes else ((1, gate.high), (0, gate.low))
        ):
            name = "the rest" if label is None else f"{short_name(gate.target)} = {_spelt(label)}"
            marks = mark_rows(ax, self.places[codes == code], code, self.size, name)
            self.handles += [marks] * (code < _MOST_IN_LEGEND)
        if gate.classes and gate.widest:
            self.handles.append(Line2D([], [], label="a lead of 1", **MARGIN))
        if margin:
            self.handles.append(Line2D([], [], label=f"margin {margin:.3g}", **MARGIN))

    def _plane(self, view: View | None, margin: float) -> Array:
        points = self.gate.data.points[self.rows]
        places = plane.in_plane(points)
        view = view or View.around(places)
        draw_boundary(self.ax, self.gate, self.decider, view, margin)
        plane.frame(self.ax, view, self.gate.features[: points.shape[1]], places)
        return places

    def _distances(self, margin: float) -> Array:
        kernel, ax = self.gate.options.kernel, self.ax
        if self.gate.classes:
            heights, what = (
                classes.leads(self.gate, self.sums, self.rows),
                "lead of the row's class",
            )
        else:
            length = self.decider.length if kernel is None or kernel.is_inner_product else 0
            heights = self.decider.sums(self.gate.rows[self.rows]) / (length or 1)
            what = "signed distance to the plane" if length else "weighted sum"
        reach = 1.15 * np.abs(heights).max() or 1
        ax.axhspan(0, reach, color=HIGH_REGION, linewidth=0, zorder=0)
        ax.axhspan(-reach, 0, color=LOW_REGION, linewidth=0, zorder=0)
        ax.axhline(0, gid="boundary", **BOUNDARY)
        for height in (-margin, margin) if margin else (1,) if self.gate.widest else ():
            ax.axhline(height, gid="margin", **MARGIN)
        ax.set_ylim(-reach, reach)
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5], integer=True))
        label_axes(ax, "row", what)
        # Rows that a table only implies have no number of their own.
        numbers = self.gate.row_numbers[self.rows]
        return np.column_stack([numbers if numbers.all() else self.rows + 1, heights])

    def _at(self, rows: Sequence[int] | Array) -> Array:
        return self.places[np.isin(self.rows, rows)]

    def ring(
        self,
        rows: Sequence[int] | Array,
        label: str,
        marker: str,
        colour: str,
        *,
        numbered: bool = False,
    ) -> None:
        """Mark some rows. `numbered` ones stand out more, and are named if they are few."""
        if not len(rows):
            return
        numbers = self.gate.row_numbers[rows]
        if numbered and len(rows) <= _MOST_NUMBERED and numbers.all():
            label += f": row{'s' * (len(rows) > 1)} {', '.join(map(str, numbers))}"
        across, up = self._at(rows).T
        rings = self.ax.scatter(
            across, up, 3 * self.size, marker=marker, label=label, zorder=4,
            facecolors="none", edgecolors=colour, linewidths=1.5 if numbered else 0.8,
        )  # fmt: skip
        self.handles.append(rings)

    def join(self, witness: Sequence[int]) -> None:
        """Outline each class's witness rows. The outlines meet, so no line can pass between."""
        for sign, colour in ((1, LIT), (-1, _BLUE)):
            corners = self._at([row for row in witness if self.gate.labels[row] == sign])
            closed = np.vstack([corners, corners[:1]]) if len(corners) > 2 else corners
            self.ax.plot(*closed.T, ":", color=colour, linewidth=1.3)

    def finish(self, state: str) -> None:
        gate, ax = self.gate, self.ax
        title = f"{short_name(gate.run_name)}: {state}\n{formula(gate, self.decider)}"
        literally(ax.set_title(title, size=11, color=INK))
        labels = [handle.get_label() for handle in self.handles]
        plane.add_legend(ax, self.handles, labels, len(gate.rows))
