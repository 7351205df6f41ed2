"""What the page knows of a circuit's data: the words of its columns, and where its rows lie."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port
from perceptron_net.drawing.labels import short_name
from perceptron_net.errors import OptionError, option

if TYPE_CHECKING:
    from perceptron_net.datasets.dataset import Dataset

_MOST_ROWS_MARKED = 1_000
_AROUND_ROWS, _AROUND_CORNERS = 1.15, 1.6  # The plane's sides, as multiples of what it must hold.
_FEW_ROWS = 16  # So few need as much room around them as corners do.
_FURTHEST = 1e100


@dataclass(frozen=True)
class Column:
    """A port, or some bits that stand for `words`: two for one bit, or else a word for each."""

    port: Port
    words: tuple[str, ...] = ()


def columns(circuit: Circuit) -> tuple[list[Column], list[Column]]:
    """The inputs and the outputs, as the data had them."""
    inputs, outputs = [], []
    if circuit.encoding:
        from perceptron_net.datasets.circuits import stored_schema
        from perceptron_net.datasets.schema import spelt

        if schema := stored_schema(circuit):
            inputs = [(x.name, at, x.values or x.words) for x, at in schema.input_positions]
            outputs = [
                (target.name, at, tuple(map(spelt, target.labels)))
                for target, at in schema.target_positions
                if target.labels != (-1 if circuit.bipolar else 0, 1)
            ]
    return _worded(circuit.inputs, inputs), _worded(circuit.outputs, outputs)


def _worded(
    ports: tuple[Port, ...], found: list[tuple[str, range, tuple[str, ...]]]
) -> list[Column]:
    """The ports, with the single bits at each range of positions joined under their words."""
    owners = [port for port in ports for _ in port.signals]
    by_port = {port.name: Column(port) for port in ports}
    for name, positions, words in found:
        own = [owners[position] for position in positions]
        if len(words) > 1 and all(port.width == 1 and not port.real for port in own):
            joined = Port(name, tuple(port.signals[0] for port in own))
            by_port[own[0].name] = Column(joined, tuple(map(short_name, words)))
            for port in own[1:]:
                del by_port[port.name]
    return list(by_port.values())


def require_plane(circuit: Circuit) -> None:
    """Refuse rows of data for a page that has no plane to show them on."""
    if not _has_plane(circuit):
        raise OptionError(
            f"{option('data')} marks rows on a page's plane, which only a circuit of two inputs "
            "and no state has.",
            circuit.location,
        )


def _has_plane(circuit: Circuit) -> bool:
    return not circuit.clocked and circuit.first_unit == FIRST_INPUT + 2


def plane_of(circuit: Circuit, data: "Dataset | None") -> dict[str, object] | None:
    """Each axis's range, and some rows: two places, then the output bits if they are labelled."""
    if not _has_plane(circuit):
        return None
    if data is None and not circuit.reals:
        return {"rows": [], "count": 0}
    from perceptron_net.drawing import two_inputs

    sliced, rows, count = two_inputs.sliced_to_plane(circuit, {}), [], 0
    points, around = np.empty((0, 2)), _AROUND_CORNERS
    if data is not None:
        schema = two_inputs.plane_schema(circuit, {})
        points, wanted = two_inputs.placed_rows(data, schema, sliced.input_names)
        count, points = len(points), points.clip(-_FURTHEST, _FURTHEST)
        marked = np.random.default_rng(0).permutation(count)[:_MOST_ROWS_MARKED]
        bits = [axis for axis in (0, 1) if FIRST_INPUT + axis not in circuit.reals]
        points[:, bits] = points[:, bits] > 0  # On the page, a low bit lies at 0.
        rows = (points if wanted is None else np.hstack([points, wanted]))[marked].tolist()
        around = _AROUND_ROWS if count > _FEW_ROWS else around
    if not count:
        points = two_inputs.landmarks(sliced).clip(-_FURTHEST, _FURTHEST)
    low, high = points.min(axis=0), points.max(axis=0)
    size = np.where(high - low > 1e-9 * np.abs(high), high - low, np.abs(high))
    size[size == 0] = size.max() or 1
    middle, reach = (low + high) / 2, around * size / 2
    return {
        "ranges": np.column_stack([middle - reach, middle + reach]).tolist(),
        "rows": rows,
        "count": count,
    }
