"""Plots of a circuit."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from matplotlib.axes import Axes

from perceptron_net.api.datasets import encode
from perceptron_net.api.sources import CircuitLike, as_circuit
from perceptron_net.api.tables import TableLike
from perceptron_net.datasets.dataset import Dataset
from perceptron_net.datasets.schema import Schema
from perceptron_net.drawing.plots.regions import draw_regions, plane_schema
from perceptron_net.errors import DataError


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
    circuit = as_circuit(circuit)
    if not (data is None or isinstance(data, Dataset)):
        data = _encoded(plane_schema(circuit, at or {}), data)
    return draw_regions(circuit, ax, at=at, data=data)


def _encoded(schema: Schema, table: TableLike) -> Dataset:
    """The rows, whose low label may be 0 or −1 whichever of the two the circuit gives."""
    try:
        return encode(schema, table)
    except DataError:
        other: dict[object, tuple[int, int]] = {(0, 1): (-1, 1), (-1, 1): (0, 1)}
        targets = tuple(replace(t, labels=other.get(t.labels, t.labels)) for t in schema.targets)
        with suppress(DataError):
            return encode(replace(schema, targets=targets), table)
        raise
