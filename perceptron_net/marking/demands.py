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
        if self.max_units is not None:
            yield from too_many_units(circuits[0], self.max_units)
        if self.max_depth is not None:
            yield from too_deep(circuits[0], self.max_depth)
        if self.explicit:
            yield from unwritten_weights(circuits)


def too_many_units(circuit: Circuit, most: int) -> Iterator[Fault]:
    if len(circuit.units) > most:
        size = plural(len(circuit.units), "unit")
        yield f"the circuit has {size}, and at most {most:,} may be used.", circuit.location


def too_deep(circuit: Circuit, most: int) -> Iterator[Fault]:
    if (found := depth(circuit)) > most:
        yield f"the circuit is {found:,} units deep, and may be at most {most:,}.", circuit.location


def unwritten_weights(circuits: Sequence[Circuit]) -> Iterator[Fault]:
    """Wherever weights are not written out."""
    at = circuits[0].location
    if at and PurePath(at.path).suffix.lower() not in _WITH_WEIGHTS:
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
