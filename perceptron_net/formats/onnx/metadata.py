"""What a written model keeps beside its graph, so that a table's columns still find their ports."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from perceptron_net import limits
from perceptron_net.circuit.model import Circuit, Port
from perceptron_net.numeric.exact import format_for_saving, parse_number

KEY = "perceptron_net"


@dataclass(frozen=True)
class Interface:
    """A circuit's ports, kind of signal and encoding. The ports' signals are placeholders.

    `units` has the name of the unit in each column of some tensors.
    """

    inputs: Sequence[Port]
    outputs: Sequence[Port]
    bipolar: bool
    encoding: dict[str, Any] | None
    units: Mapping[str, Sequence[str]] = field(default_factory=dict)


def to_text(circuit: Circuit, units: Mapping[str, Sequence[str]]) -> str:
    inputs, outputs = (
        [{"name": port.name, "width": port.width, "real": port.real} for port in side]
        for side in (circuit.inputs, circuit.outputs)
    )
    fields = vars(Interface(inputs, outputs, circuit.bipolar, circuit.encoding, units))  # type: ignore[arg-type]
    return json.dumps(fields, default=lambda number: {"exactly": format_for_saving(number)})


def from_text(text: str) -> Interface:
    def restored(item: dict[str, Any]) -> object:
        if "width" in item:
            limits.require(item["width"], limits.BUS_WIDTH, "bits in a bus")
            return Port(str(item["name"]), (0,) * item["width"], bool(item["real"]))
        return parse_number(item["exactly"]) if "exactly" in item else item

    return Interface(**json.loads(text, object_hook=restored, parse_float=parse_number))


def connected(ports: Sequence[Port], signals: Iterator[int], real: bool = True) -> tuple[Port, ...]:
    """The ports on these signals. Without `real`, they are all bits."""
    return tuple(Port(p.name, (*islice(signals, p.width),), p.real and real) for p in ports)
