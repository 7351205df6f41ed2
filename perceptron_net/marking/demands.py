"""What a marking script may demand of a circuit's form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from perceptron_net.circuit.exact_form import ExactUnit, exact_unit
from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.wiring import depth
from perceptron_net.errors import Location, OptionError, PerceptronNetError, option, plural, quoted
from perceptron_net.numeric.exact import Number, format_number, to_number

Fault = tuple[str, Location | None]

_WITH_WEIGHTS = ("", ".yaml", ".yml", ".th", ".onnx")
_NAND_INPUTS = 2
_UNITS_TOLD = 20


@dataclass(frozen=True)
class Demands:
    """The marker's options, as `check` describes them."""

    max_units: int | None
    max_depth: int | None
    only_nands: bool
    max_weight: Number | None
    max_fanin: int | None
    explicit: bool

    @staticmethod
    def of(
        units: int | None, depth: int | None, basis: str, weight: object, fanin: int | None,
        explicit: bool,
    ) -> "Demands":  # fmt: skip
        if basis not in ("threshold", "nand"):
            raise OptionError(f"{option('basis')} is threshold or nand, not {quoted(basis)}.")
        try:
            largest = None if weight is None else to_number(weight)
        except PerceptronNetError as error:
            raise OptionError(f"{option('max_weight')}: {error}") from None
        if largest is not None and largest < 0:
            raise OptionError(f"{option('max_weight')} is a size, so it cannot be below 0.")
        fanin = _NAND_INPUTS if basis == "nand" and fanin is None else fanin
        return Demands(units, depth, basis == "nand", largest, fanin, explicit)

    def faults(self, circuits: Sequence[Circuit]) -> Iterator[Fault]:
        """`circuits` are a file's circuit and its own parts."""
        at, units, layers = circuits[0].location, len(circuits[0].units), depth(circuits[0])
        if (most := self.max_units) is not None and units > most:
            yield f"the circuit has {plural(units, 'unit')}, and at most {most:,} may be used.", at
        if (most := self.max_depth) is not None and layers > most:
            yield f"the circuit is {layers:,} units deep, and may be at most {most:,}.", at
        if self.explicit:
            yield from unwritten_weights(circuits)
        if self.max_fanin is not None or self.max_weight is not None:
            faults = self._unit_faults(circuits[0])
            yield from islice(faults, _UNITS_TOLD)
            if more := sum(1 for _ in faults):
                yield f"... and {plural(more, 'more such fault')}.", at

    def _unit_faults(self, circuit: Circuit) -> Iterator[Fault]:
        written = has_weights(circuit)
        for unit in circuit.units:
            exact, name, at = exact_unit(unit, circuit.reals), quoted(unit.name), unit.location
            if not (at and circuit.location and at.path == circuit.location.path):
                at = circuit.location  # A line of the library is no help to the file's author.
            if self.only_nands and not _is_nand(exact, circuit):
                yield f"unit {name} is not a NAND, and only NANDs may be used.", at
            elif (most := self.max_fanin) is not None and (count := len(exact.sources)) > most:
                yield f"unit {name} has {plural(count, 'input')}, and may have at most {most}.", at
            # Weights that the author did not choose count in their lowest terms.
            weights = unit.weights if written and not unit.gate else exact.weights
            weight = max(weights, key=lambda w: max(w, -w), default=0)
            if (size := self.max_weight) is not None and not -size <= weight <= size:
                span = f"from {format_number(-size)} to {format_number(size)}"
                yield f"unit {name} has the weight {format_number(weight)}; keep them {span}.", at


def _is_nand(unit: ExactUnit, circuit: Circuit) -> bool:
    """Whether it is low just when all its inputs are high, whatever its weights. A constant is."""
    if not unit.sources:
        return True
    total, weakest = sum(unit.weights), max(unit.weights)
    return circuit.reals.isdisjoint(unit.sources) and total < unit.threshold <= total - weakest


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
