"""What a marking script may demand of a circuit's form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.wiring import depth
from perceptron_net.errors import Location, plural, quoted

Fault = tuple[str, Location | None]

_WITH_WEIGHTS = ("", ".yaml", ".yml", ".th", ".onnx")


@dataclass(frozen=True)
class Demands:
    """The marker's options, as `check` describes them."""

    max_units: int | None = None
    max_depth: int | None = None
    explicit: bool = False

    def faults(self, circuits: Sequence[Circuit]) -> Iterator[Fault]:
        """`circuits` are a file's circuit and its own parts."""
        at, units, layers = circuits[0].location, len(circuits[0].units), depth(circuits[0])
        if (most := self.max_units) is not None and units > most:
            yield f"the circuit has {plural(units, 'unit')}, and at most {most:,} may be used.", at
        if (most := self.max_depth) is not None and layers > most:
            yield f"the circuit is {layers:,} units deep, and may be at most {most:,}.", at
        if self.explicit:
            yield from unwritten_weights(circuits)


def has_weights(circuit: Circuit) -> bool:
    """Whether its kind of file has weights, as a Boolean netlist has not."""
    return not circuit.location or PurePath(circuit.location.path).suffix.lower() in _WITH_WEIGHTS


def unwritten_weights(circuits: Sequence[Circuit]) -> Iterator[Fault]:
    """Wherever weights are not written out."""
    at = circuits[0].location
    if not has_weights(circuits[0]):
        yield "this kind of file has no weights. Write the circuit as YAML or .th.", at
        return
    for circuit in circuits:
        in_parts = {signal for instance in circuit.instances for signal in instance.units}
        units = enumerate(circuit.units, circuit.first_unit)
        # One line may make several units. The last of them bears the name that was written.
        gates = {(u.location or s, u.gate): u for s, u in units if u.gate and s not in in_parts}
        for unit in gates.values():
            yield (
                f"unit {quoted(unit.name)} is `gate: {unit.gate}`. Write its weights and bias.",
                unit.location,
            )
        for instance in circuit.instances:
            if (inner := instance.circuit.location) and inner.path != (at and at.path):
                yield (
                    f"part {quoted(instance.name)} uses {quoted(instance.circuit.name)}, from "
                    "outside this file. Write it under `parts:`, with its weights.",
                    circuit.location,
                )
