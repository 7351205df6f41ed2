"""What the page of a run plots for each model: its regions, or else each row's sum."""

from typing import Any

import numpy as np
from contourpy import FillType, LineType, contour_generator

from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.plots.plane import View, in_plane, sampled_rows
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.training_set import Sums

PAGE_POINTS = 1_000  # In a plane. Of more rows, a seeded sample is drawn, and the page says so.
PAGE_SUMS = 200  # The same where each model has its own place for each row.

_GRID = 48
_SIDE = 1000  # Outlines are in whole thousandths of the plot.
_TINY = 1e-300


class RegionPlot:
    """For one or two inputs: the rows, in the regions that a model gives to each class."""

    def __init__(self, gate: GateFit) -> None:
        self.gate, self.points = gate, in_plane(gate.data.points)
        self.view = View.around(self.points)
        inputs = gate.data.points.shape[1]
        is_line = isinstance(gate.decider, Linear) and len(gate.features) == inputs
        self.steps = 2 if is_line and not gate.classes else _GRID  # A line needs only the corners.
        grid = self.view.grid(self.steps).reshape(-1, 2)
        self.rows = gate.data.schema.with_products(grid[:, :inputs])

    def frame(self) -> dict[str, object]:
        names = [*map(short_name, self.gate.data.schema.input_features), ""]
        lows = self.view.centre - self.view.size / 2
        wholes = (self.points % 1 == 0).all(axis=0).tolist()
        axes = [
            {"name": name, "low": low, "high": low + size, "whole": whole}
            for name, low, size, whole in zip(names, lows, self.view.size, wholes, strict=False)
        ]
        shown = sampled_rows(len(self.points), PAGE_POINTS)
        return _rows(self.gate, shown) | {"axes": axes, "points": self.points[shown].tolist()}

    def model(self, sums: Sums) -> dict[str, object]:
        """For each class, the rings round its region and the lines where that meets another's."""
        scores = _scores(sums, self.rows, self.gate.examples.tie)
        ticks = np.linspace(0, _SIDE, self.steps)
        regions = []
        borders: list[list[list[int]]] = []
        for number in range(len(scores)):
            lead = _lead(scores, np.full(len(self.rows), number)).reshape(self.steps, self.steps)
            contours = contour_generator(
                ticks, ticks, lead, line_type=LineType.Separate, fill_type=FillType.OuterOffset
            )
            filled: Any = contours.filled(0, np.inf)
            outlines = zip(*filled, strict=True)
            rings = [ring for points, ends in outlines for ring in np.split(points, ends[1:-1])]
            regions.append(list(map(_corners, rings)))
            if number:  # The first class's borders are all some other's too.
                borders += map(_corners, contours.lines(0))
        return {"regions": regions, "borders": borders}

    def place(self, sums: Sums, index: int) -> list[float]:
        return list(self.points[index])


class SumPlot:
    """For more inputs: each row's sum, or under argmax its own class's lead, by its number."""

    def __init__(self, gate: GateFit) -> None:
        self.gate, self.shown = gate, sampled_rows(len(gate.rows), PAGE_SUMS)

    def frame(self) -> dict[str, object]:
        numbers = self.gate.row_numbers
        spare = max(int(np.ptp(numbers)) / 20, 0.5)
        across = {"name": "row", "low": numbers.min() - spare, "high": numbers.max() + spare}
        across["whole"] = True
        up = {"name": "lead of the row's own class" if self.gate.classes else "sum"}
        rows = _rows(self.gate, self.shown)
        return rows | {"axes": [across, up], "across": numbers[self.shown].tolist()}

    def model(self, sums: Sums) -> dict[str, object]:
        return {"heights": self._heights(sums, self.shown)}

    def place(self, sums: Sums, index: int) -> list[float]:
        return [int(self.gate.row_numbers[index]), *self._heights(sums, np.array([index]))]

    def _heights(self, sums: Sums, indices: Array) -> list[float]:
        own = self.gate.examples.labels[indices] if self.gate.classes else np.ones_like(indices)
        leads = _lead(_scores(sums, self.gate.rows[indices], self.gate.examples.tie), own)
        return [float(f"{lead:.3g}") if abs(lead) > _TINY * len(sums) else 0 for lead in leads]


def plot_for(gate: GateFit) -> RegionPlot | SumPlot:
    return RegionPlot(gate) if 0 < gate.data.points.shape[1] <= 2 else SumPlot(gate)


def _rows(gate: GateFit, shown: Array) -> dict[str, object]:
    return {"codes": np.maximum(gate.examples.labels[shown], 0).tolist(), "rows": len(gate.rows)}


def _scores(sums: Sums, rows: Array, tie: int) -> Array:
    """(classes, rows), of which the largest wins. A tie goes to `tie`, or the first class."""
    with np.errstate(over="ignore", invalid="ignore"):  # A run may diverge.
        found = np.nan_to_num([function.sums(rows) for function in sums]).clip(-1e300, 1e300)
    if len(sums) == 1:
        return np.vstack([np.full(len(rows), -tie * _TINY), found])
    return np.asarray(found - _TINY * np.arange(len(sums))[:, None])


def _lead(scores: Array, classes: Array) -> Array:
    """By how much, in each row, the given class beats the best of the others."""
    own = np.arange(len(scores))[:, None] == classes
    best, rest = (np.where(among, scores, -np.inf).max(axis=0) for among in (own, ~own))
    return np.asarray(best - rest)


def _corners(line: Any) -> list[list[int]]:
    """The line's points, without those at which it goes straight on."""
    (x, y) = np.diff(line, axis=0).T
    turns = np.abs(x[:-1] * y[1:] - y[:-1] * x[1:]) > 1e-9 * np.hypot(x[1:], y[1:])
    turns |= (np.hypot(x, y) < 1e-6)[1:]  # A repeated point may hide a turn.
    corners: list[list[int]] = line[np.r_[True, turns, True]].round().astype(int).tolist()
    return corners
