"""Plots of a circuit."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from perceptron_net.api.diagrams import plane_rows
from perceptron_net.api.sources import CircuitLike, as_circuit
from perceptron_net.api.tables import TableLike
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.drawing.plots.regions import draw_regions


def plot_regions(
    circuit: CircuitLike,
    ax: Axes | None = None,
    *,
    at: Mapping[str, object] | None = None,
    data: TableLike | Dataset | None = None,
) -> Axes:
    """Shade the plane by a circuit's outputs, by default on pyplot's current Axes.

    `at` holds all the inputs but two, and `data` adds rows. A bit varies like a real number here,
    which shows the lines that divide its corners.
    """
    circuit = as_circuit(circuit, caller="plot_regions")
    rows = None if data is None else plane_rows(circuit, at or {}, data)
    return draw_regions(circuit, ax, at=at, data=rows)
