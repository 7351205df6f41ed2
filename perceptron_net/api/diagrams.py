"""Diagrams of a circuit."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from perceptron_net.api.sources import taking_any_circuit
from perceptron_net.circuit.model import Circuit
from perceptron_net.drawing.diagrams import diagram as drawn
from perceptron_net.drawing.page.data_words import require_plane
from perceptron_net.errors import DataError

if TYPE_CHECKING:
    from perceptron_net.api.tables import TableLike
    from perceptron_net.datasets.dataset import Dataset

_Options = ParamSpec("_Options")
_Draw = Callable[Concatenate[Circuit, _Options], drawn.Diagram]


def plane_rows(
    circuit: Circuit, at: Mapping[str, object], data: "TableLike | Dataset"
) -> "Dataset":
    """Rows for a plane, whose low label may be 0 or −1 whichever of the two the circuit gives."""
    from perceptron_net.api.datasets import encode
    from perceptron_net.datasets.dataset import Dataset
    from perceptron_net.drawing.two_inputs import plane_schema

    if isinstance(data, Dataset):
        return data
    schema = plane_schema(circuit, at)
    try:
        return encode(schema, data)
    except DataError:
        other: dict[object, tuple[int, int]] = {(0, 1): (-1, 1), (-1, 1): (0, 1)}
        targets = tuple(replace(t, labels=other.get(t.labels, t.labels)) for t in schema.targets)
        with suppress(DataError):
            return encode(replace(schema, targets=targets), data)
        raise


def _taking_any_table(draw: _Draw[_Options]) -> _Draw[_Options]:
    @wraps(draw)
    def public(circuit: Circuit, /, *args: Any, **options: Any) -> drawn.Diagram:
        if options.get("data") is not None:
            require_plane(circuit)
            options["data"] = plane_rows(circuit, {}, options["data"])
        return draw(circuit, *args, **options)

    return public


diagram = taking_any_circuit(_taking_any_table(drawn.diagram), clocked=True)
