"""Where a circuit of two inputs is high, with the line of each unit in its first layer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.values import input_index
from perceptron_net.circuit.values import spelt as spelt_values
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Schema, spelt
from perceptron_net.drawing.labels import INK, MUTED, short_name
from perceptron_net.drawing.plots import plane
from perceptron_net.drawing.plots.axes import literally
from perceptron_net.drawing.two_inputs import (
    Lines,
    crossings,
    first_layer,
    landmarks,
    placed_rows,
    plane_schema,
    sliced_to_plane,
)
from perceptron_net.errors import plural
from perceptron_net.numeric.signs import Array
from perceptron_net.simulation.evaluation import evaluate

_MOST_NAMED = 8  # Lines beyond this many are thin and have no names.
_MOST_IN_LEGEND = 20
_FEW_ROWS = 16  # So few may well leave out the shape that the lines make.
_DASHES = ("-", "--", ":", "-.")


def draw_regions(
    circuit: Circuit,
    ax: Axes | None = None,
    *,
    at: Mapping[str, object] | None = None,
    data: Dataset | None = None,
) -> Axes:
    sliced, schema = sliced_to_plane(circuit, at or {}), plane_schema(circuit, at or {})
    lines = first_layer(sliced)
    if data is not None:
        places, wanted = placed_rows(data, schema, sliced.input_names)
    else:
        places = _corners(circuit, sliced)
        wanted = evaluate(sliced, places) > 0
    total, shown = len(places), plane.sampled_rows(len(places))
    view = _view(places, sliced, lines)

    # A class is a pattern of outputs. The common ones keep their colours from plot to plot.
    width = len(sliced.output_names)
    usual = np.eye(width, dtype=bool)
    if len(schema.targets) > 1 or width == 1:
        usual = np.vstack([np.zeros(width, bool), usual])
    codes = {pattern.tobytes(): code for code, pattern in enumerate(usual)}

    def coded(patterns: Array) -> Array:
        rows = np.ascontiguousarray(patterns).view(f"V{width}").ravel()
        distinct, which = np.unique(rows, return_inverse=True)
        found = [codes.setdefault(pattern.tobytes(), len(codes)) for pattern in distinct]
        return np.array(found, np.intp)[which]

    ax = ax or plane.current_axes()
    shaded = plane.shade(ax, view, lambda points: coded(evaluate(sliced, points) > 0))
    classes = np.full(len(shown), -1) if wanted is None else coded(wanted[shown])
    names = [_class_name(schema, sliced, np.frombuffer(pattern, bool)) for pattern in codes]
    keys: dict[str, tuple[Any, ...]] = {
        names[code]: (Patch(color=plane.region_colour(code)),) for code in shaded
    }
    for code in np.unique(classes).tolist():
        name, known = (names[code], code) if code >= 0 else ("rows", None)
        marks = plane.mark_rows(
            ax, places[shown][classes == code], known, plane.mark_size(total), name
        )
        keys[name] = (*keys.get(name, ()), marks)
    keys = dict(list(keys.items())[:_MOST_IN_LEGEND])
    legend = [*keys.items(), *_draw_lines(ax, view, lines)]
    plane.frame(ax, view, sliced.input_names, places[shown])
    plane.add_legend(ax, [key for _, key in legend], [name for name, _ in legend], total)
    values = {name: input_index(circuit).number(name, value) for name, value in (at or {}).items()}
    title = short_name(circuit.name) + (f" at {short_name(spelt_values(values))}" if at else "")
    literally(ax.set_title(title, size=11, color=INK))
    return ax


def _corners(circuit: Circuit, sliced: Circuit) -> Array:
    """The four rows of two bits, or none if an input is real."""
    if any(input_index(circuit).field(name)[2] for name in sliced.input_names):
        return np.empty((0, 2))
    low = -1.0 if circuit.bipolar else 0.0
    return np.array([[low, low], [low, 1], [1, low], [1, 1]])


def _view(places: Array, sliced: Circuit, lines: Lines) -> plane.View:
    """The rows, and near them the corners that a few lines make; or else the regions' corners."""
    if not len(places):
        return plane.View.around(landmarks(sliced))
    view = plane.View.around(places)
    if not (2 < len(lines) <= _MOST_NAMED and len(places) <= _FEW_ROWS):
        return view
    near = [p for p, _ in crossings(lines) if (abs(p - view.centre) < 1.5 * view.size).all()]
    return plane.View.around(np.vstack([places, *near]))


def _class_name(schema: Schema, circuit: Circuit, pattern: Array) -> str:
    if len(pattern) == 1:
        target = schema.targets[0]
        return short_name(f"{target.name} = {spelt(target.labels[int(pattern[0])])}")
    high = [name for name, bit in zip(circuit.output_names, pattern, strict=True) if bit]
    return short_name(", ".join(high)) or "all low"


def _draw_lines(ax: Axes, view: plane.View, lines: Lines) -> list[tuple[str, Any]]:
    """Draw the lines, and give their entries in the legend."""
    few, drawn = len(lines) <= _MOST_NAMED, []
    for number, (name, (normal, offset)) in enumerate(lines.items()):
        style: dict[str, Any] = {"color": MUTED, "linewidth": 0.5, "alpha": 0.6}
        if few:
            colour = (INK, MUTED)[number // len(_DASHES)]
            width = 1.4 if number < len(_DASHES) else 0.7
            style = {"color": colour, "linewidth": width, "linestyle": _DASHES[number % 4]}
        ends = plane.line_ends(view, normal, offset)
        drawn.append((short_name(name), ax.plot(*ends.T, gid=f"line{number}", **style)[0]))
    return drawn if few else [(plural(len(lines), "first-layer unit"), drawn[0][1])]
