"""What a marking script may demand of a circuit's form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from perceptron_net.circuit.exact_form import ExactUnit, exact_unit
from perceptron_net.circuit.model import Circuit, Unit
from perceptron_net.circuit.ties import can_tie
from perceptron_net.circuit.wiring import depth
from perceptron_net.errors import Location, OptionError, PerceptronNetError, option, plural, quoted
from perceptron_net.numeric.exact import Number, format_number, to_number

Fault = tuple[str, Location | None]

_WITH_WEIGHTS = ("", ".yaml", ".yml", ".th", ".onnx")
_NAND_INPUTS = 2
_UNITS_TOLD = 20
_BITS = {"binary": "0 and 1", "bipolar": "−1 and 1"}


@dataclass(frozen=True)
class Conventions:
    """A class's own tie rule and signals. Its files need not state them, and may not differ."""

    on_tie: str | None = None
    signals: str | None = None

    def __post_init__(self) -> None:
        _require_choice("on_tie", self.on_tie, "low", "high")
        _require_choice("signals", self.signals, *_BITS)

    @property
    def defaults(self) -> list[tuple[str, str]]:
        return [(key, value) for key, value in vars(self).items() if value]

    def faults(self, circuits: Sequence[Circuit]) -> Iterator[Fault]:
        for circuit in circuits if has_weights(circuits[0]) else ():
            differs = circuit.bipolar != (self.signals == "bipolar")
            if self.signals and differs and _reads_bits(circuit):
                yield wrong_signals(self.signals), circuit.location
            if self.on_tie and (unit := next(self._other_ties(circuit), None)):
                yield (
                    f"in this exercise a sum of exactly 0 is {self.on_tie}, but unit "
                    f"{quoted(unit.name)} has `on_tie: {unit.on_tie}`.",
                    unit.location,
                )

    def _other_ties(self, circuit: Circuit) -> Iterator[Unit]:
        """Its own units that have another rule, and can come to use it."""
        in_parts = {signal for instance in circuit.instances for signal in instance.units}
        for signal, unit in enumerate(circuit.units, circuit.first_unit):
            differs = unit.on_tie != self.on_tie and signal not in in_parts
            if differs and (circuit.reals.intersection(unit.sources) or can_tie(unit)):
                yield unit


def wrong_signals(wanted: str) -> str:
    (other,) = (bits for signals, bits in _BITS.items() if signals != wanted)
    return f"the exercise's bits are {_BITS[wanted]}, not {other}. Write `signals: {wanted}`."


def _reads_bits(circuit: Circuit) -> bool:
    """Whether any weight is on a bit, so that it matters which numbers bits are."""
    return any(not circuit.reals.issuperset(unit.sources) for unit in circuit.units)


def _require_choice(name: str, value: str | None, *choices: str) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"{option(name)} is {' or '.join(choices)}, not {quoted(value)}.")


@dataclass(frozen=True)
class Demands:
    """The marker's options, as `check` describes them."""

    max_units: int | None
    max_depth: int | None
    only_nands: bool
    max_weight: Number | None
    max_fanin: int | None
    explicit: bool
    conventions: Conventions

    @staticmethod
    def of(
        units: int | None, depth: int | None, basis: str, weight: object, fanin: int | None,
        explicit: bool, conventions: Conventions,
    ) -> "Demands":  # fmt: skip
        _require_choice("basis", basis, "threshold", "nand")
        try:
            largest = None if weight is None else to_number(weight)
        except PerceptronNetError as error:
            raise OptionError(f"{option('max_weight')}: {error}") from None
        if largest is not None and largest < 0:
            raise OptionError(f"{option('max_weight')} is a size, so it cannot be below 0.")
        fanin = _NAND_INPUTS if basis == "nand" and fanin is None else fanin
        return Demands(units, depth, basis == "nand", largest, fanin, explicit, conventions)

    def faults(self, circuits: Sequence[Circuit]) -> Iterator[Fault]:
        """`circuits` are a file's circuit and its own parts."""
        at, units, layers = circuits[0].location, len(circuits[0].units), depth(circuits[0])
        if (most := self.max_units) is not None and units > most:
            yield f"the circuit has {plural(units, 'unit')}, and at most {most:,} may be used.", at
        if (most := self.max_depth) is not None and layers > most:
            yield f"the circuit is {layers:,} units deep, and may be at most {most:,}.", at
        yield from self.conventions.faults(circuits)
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
