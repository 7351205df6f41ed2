"""Where the rows of an argmax run lie among all its classes."""

import numpy as np
from matplotlib.axes import Axes

from perceptron_net.datasets.schema import spelt
from perceptron_net.drawing.labels import short_name
from perceptron_net.drawing.plots import plane
from perceptron_net.drawing.plots.axes import label_axes
from perceptron_net.drawing.plots.boundary import MARGIN
from perceptron_net.numeric.signs import Array
from perceptron_net.training.gate_fit import GateFit
from perceptron_net.training.training_set import Sums


def draw_map(ax: Axes, gate: GateFit, sums: Sums, rows: Array, view: plane.View | None) -> Array:
    """Shade each class's region, and return the places of the `rows`.

    With over two inputs there must be three classes, whose two differences of sums are a plane.
    """
    schema, width = gate.data.schema, gate.data.points.shape[1]
    if width <= 2:
        places, names = plane.in_plane(gate.data.points[rows]), list(gate.features[:width])
    else:
        scores = _scores(sums, gate.rows[rows])
        first, *others = (short_name(spelt(label)) for label in gate.classes)
        places, names = scores[:, 1:] - scores[:, :1], [f"{name} − {first}" for name in others]

    def scores_at(points: Array) -> Array:
        if width <= 2:
            return _scores(sums, schema.with_products(points[:, :width]))
        return np.pad(points, ((0, 0), (1, 0)))

    view = view or plane.View.around(places)
    plane.shade(ax, view, lambda points: scores_at(points).argmax(axis=1))
    if gate.widest:  # The margin ends where the best class leads the next by 1.
        grid = view.grid()
        ranked = np.sort(scores_at(grid.reshape(-1, 2)), axis=1)
        lead = (ranked[:, -1] - ranked[:, -2]).reshape(grid.shape[:2])
        style = {f"{key}s": value for key, value in MARGIN.items()}
        ax.contour(grid[..., 0], grid[..., 1], lead, [1], **style).set_gid("margin")
    plane.frame(ax, view, names, places)
    if width > 2:
        label_axes(ax, *(f"sums: {name}" for name in names))
    return places


def leads(gate: GateFit, sums: Sums, rows: Array) -> Array:
    """By how much each row's own class scores above the best other."""
    scores, own = _scores(sums, gate.rows[rows]), (np.arange(len(rows)), gate.examples.labels[rows])
    wanted = scores[own]
    scores[own] = -np.inf
    return np.asarray(wanted - scores.max(axis=1))


def _scores(sums: Sums, rows: Array) -> Array:
    return np.column_stack([function.sums(rows) for function in sums])
