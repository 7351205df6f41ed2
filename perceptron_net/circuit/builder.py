"""Making circuits in Python. The YAML and netlist readers go through here too."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, cast, get_args

from perceptron_net import limits
from perceptron_net.circuit.declarations import (
    DelayDeclaration,
    OutputDeclaration,
    PartDeclaration,
    UnitDeclaration,
    Weights,
)
from perceptron_net.circuit.diagnostics import Diagnostics
from perceptron_net.circuit.elaboration import Declaration, elaborate
from perceptron_net.circuit.expectations import expected_row, expected_sequence
from perceptron_net.circuit.gates import GATES
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, Port, TieRule, Update
from perceptron_net.circuit.names import group_buses
from perceptron_net.circuit.scope import Scope, Source
from perceptron_net.circuit.state import start_bits, state_index
from perceptron_net.circuit.transforms import with_units
from perceptron_net.circuit.values import input_index
from perceptron_net.errors import (
    CircuitError,
    Location,
    PerceptronNetError,
    listed,
    plural,
    quoted,
    suggestion,
)
from perceptron_net.numeric.exact import Number, to_number

Signals = Literal["binary", "bipolar"]


class Builder:
    """Collects inputs, units, parts, delays and outputs in any order, as a circuit file does.

    >>> builder = Builder("nand")
    >>> x1, x2 = builder.input("x1"), builder.input("x2")
    >>> builder.output(builder.unit("y", {x1: -2, x2: -2}, bias=3))
    >>> builder.build()
    <Circuit nand: (x1, x2) -> (y), 1 unit>

    Methods return the name they declare, and take `at`, the place that errors should cite.
    With `plain_names`, as in netlists, text is never a constant or a slice, and ports
    `a[0]`, `a[1]`... are gathered into buses. `ranges` numbers the bits of ports as Verilog does:
    `{"a": (4, 1)}` makes `a[4]` the most significant bit of `a`, and `a[1]` the least.
    With `update`, every unit takes one step: all `together`, or `in_order` as they were added.
    """

    def __init__(
        self,
        name: str = "circuit",
        *,
        signals: Signals = "binary",
        on_tie: TieRule | None = None,
        update: Update | None = None,
        description: str = "",
        encoding: Mapping[str, Any] | None = None,
        ranges: Mapping[str, tuple[int, int]] | None = None,
        plain_names: bool = False,
        at: Location | None = None,
    ) -> None:
        bipolar = _choice("signals", signals, ("binary", "bipolar"), at) == "bipolar"
        if update is not None:
            update = cast(Update, _choice("update", update, get_args(Update), at))
        self._shell = Circuit(
            name,
            (),
            (),
            (),
            bipolar,
            _tie(on_tie, update, at),
            description,
            location=at,
            encoding=_plain_data(encoding),
            update=update,
        )
        self._indices = {
            port: range(low, high + 1) if high >= low else range(low, high - 1, -1)
            for port, (high, low) in (ranges or {}).items()
        }
        self._plain_names = plain_names
        self._inputs: list[tuple[Port, Location | None]] = []
        self._input_bits = 0
        self._declarations: list[Declaration] = []
        self._delays: list[DelayDeclaration] = []
        self._starts: dict[str, tuple[object, Location | None]] = {}
        self._outputs: list[OutputDeclaration] = []
        self._expect: list[tuple[Mapping[str, object], Location | None]] = []

    def input(
        self, name: str, width: int = 1, *, real: bool = False, at: Location | None = None
    ) -> str:
        """Add a bit, a bus of `width` bits, or a real number."""
        width = _width(width, f"the width of input {quoted(name)}", at)
        if real and width != 1:
            raise CircuitError(f"the real input {quoted(name)} cannot have a width.", at)
        first = FIRST_INPUT + self._input_bits
        self._input_bits += width
        limits.require(self._input_bits, limits.PORT_BITS, "input bits", at)
        self._inputs.append((Port(_name(name, at), tuple(range(first, first + width)), real), at))
        return name

    def unit(
        self,
        name: str,
        weights: Any = (),
        *,
        inputs: Source | None = None,
        bias: object = None,
        threshold: object = None,
        on_tie: TieRule | None = None,
        each: int | None = None,
        at: Location | None = None,
    ) -> str:
        """Add a unit. `weights` maps sources to weights, or goes with the list `inputs`."""
        by_source = isinstance(weights, Mapping)
        if bias is not None and threshold is not None:
            raise CircuitError(
                f"unit {quoted(name)} has a bias and a threshold. Keep one: bias = -threshold.",
                at,
            )
        if by_source and inputs is not None:
            raise CircuitError(
                f"unit {quoted(name)} names its sources in both `weights` and `inputs`. "
                "Remove `inputs`, or make `weights` a list.",
                at,
            )
        sources = list(weights) if by_source else _as_list(inputs)
        try:
            numbers = _weights(list(weights.values()) if by_source else weights)
            offset = (
                -to_number(threshold)
                if threshold is not None
                else to_number(0 if bias is None else bias)
            )
        except PerceptronNetError as error:
            raise type(error)(f"unit {quoted(name)}: {error}", at, error.culprit) from None
        if not sources and numbers != []:
            raise CircuitError(
                f"unit {quoted(name)} has weights but no sources. "
                "Add `inputs: [a, b]`, or write `weights: {a: 1, b: 1}`.",
                at,
            )
        self._declarations.append(
            UnitDeclaration(
                _name(name, at), sources, _each(each, at), at, None, numbers, by_source,
                offset, threshold is not None, _tie(on_tie, self._shell.update, at),
            )
        )  # fmt: skip
        return name

    def gate(
        self,
        name: str,
        kind: str,
        inputs: Source,
        *,
        each: int | None = None,
        at: Location | None = None,
    ) -> str:
        """Add a gate: and, or, nand, nor, not, buffer, majority, xor or xnor."""
        kind = _choice("gate", kind, GATES, at)
        self._declarations.append(
            UnitDeclaration(_name(name, at), _as_list(inputs), _each(each, at), at, kind)
        )
        return name

    def part(
        self,
        name: str,
        circuit: Circuit,
        inputs: Mapping[str, Source] | Source,
        *,
        each: int | None = None,
        at: Location | None = None,
    ) -> str:
        """Add another circuit, whose outputs are then called `name.output`."""
        sources = dict(inputs) if isinstance(inputs, Mapping) else _as_list(inputs)
        self._declarations.append(
            PartDeclaration(_name(name, at), circuit, sources, _each(each, at), at)
        )
        return name

    def delay(
        self, name: str, source: Source, *, start: object = None, at: Location | None = None
    ) -> str:
        """Add a bit or a register that holds what `source` was one step earlier."""
        self._delays.append(DelayDeclaration(_name(name, at), source, at))
        if start is not None:
            self.start(name, start, at=at)
        return name

    def start(self, name: str, value: object, *, at: Location | None = None) -> None:
        """Set a delay, or under `update` a unit, at step 0. It is otherwise low.

        The value "unknown" is low too, but verdicts that rest on it say so.
        """
        self._starts[name] = (value, at)

    def output(
        self, name: str, source: Source | None = None, *, at: Location | None = None
    ) -> None:
        """Add an output for `source`, by default the signal or bus of the same name."""
        self._outputs.append(
            OutputDeclaration(_name(name, at), name if source is None else source, at)
        )

    def expect(self, row: Mapping[str, object], *, at: Location | None = None) -> None:
        """Add a row for `check`: a value for every input, and for one or more outputs.

        In a clocked circuit each is a list, with a value for each step.
        """
        self._expect.append((dict(row), at))

    def build(self, diagnostics: Diagnostics | None = None) -> Circuit:
        """Wire, order and check everything that was added. A reader passes its `diagnostics`."""
        diagnostics = diagnostics or Diagnostics()
        if not self._outputs:
            raise CircuitError(
                "the circuit has no outputs. Name at least one.", self._shell.location
            )
        scope = Scope(self._plain_names)
        inputs = tuple(self._numbered(port) for port, _ in self._inputs)
        for port, (_, at) in zip(inputs, self._inputs, strict=True):
            scope.declare(port.name, port.signals, "input", port.name, at, port.indices)
        shell = replace(self._shell, inputs=inputs)
        circuit = elaborate(
            shell, scope, self._declarations, self._delays, self._outputs, diagnostics
        )
        if (
            circuit.update
        ):  # A parity gate's inner units take no step, so this spells out its delays.
            circuit = with_units(circuit, circuit.units)
        circuit = replace(circuit, outputs=tuple(map(self._numbered, circuit.outputs)))
        _check_outputs(circuit, self._outputs)
        if self._plain_names:
            circuit = with_buses(circuit, {n: i for n, i in self._indices.items() if i[0]})
        ports = {port.name for port in (*circuit.inputs, *circuit.outputs)}
        for name in self._indices.keys() - ports:
            message = f"{quoted(name)} has a range, but is not a port.{suggestion(name, ports)}"
            raise CircuitError(message, self._shell.location)
        circuit = self._started(circuit, diagnostics)
        rows, sequences = [], []
        for row, at in self._expect:
            with diagnostics, _placed("in this `expect` row", at):
                if circuit.clocked:
                    sequences.append(expected_sequence(circuit, row, at))
                else:
                    rows.append(expected_row(circuit, row, at))
        diagnostics.raise_any()
        return replace(circuit, expect=tuple(rows), sequences=tuple(sequences))

    def _started(self, circuit: Circuit, diagnostics: Diagnostics) -> Circuit:
        delays = list(circuit.delays)
        given: set[int] = set()
        for name, (value, at) in self._starts.items():
            with diagnostics, _placed("in `start`", at):
                if name not in state_index(circuit).fields and name in circuit.names[FIRST_INPUT:]:
                    message = "has no state. Only a delay has, and under `update` a unit."
                    raise CircuitError(f"{quoted(name)} {message}")
                bits = start_bits(circuit, {name: value})
                if not given.isdisjoint(bits):
                    raise CircuitError(f"{quoted(name)} is set twice: as a bus and bit by bit.")
                given.update(bits)
                for position, bit in bits.items():
                    delays[position] = replace(delays[position], start=bit)
        return replace(circuit, delays=tuple(delays))

    def _numbered(self, port: Port) -> Port:
        if (indices := self._indices.get(port.name)) is None:
            return port
        if abs(indices[-1] - indices[0]) + 1 != port.width:
            raise CircuitError(
                f"{quoted(port.name)} has {plural(port.width, 'bit')}, so its range cannot be "
                f"{indices[-1]}:{indices[0]}.",
                self._shell.location,
            )
        return replace(port, indices=indices) if indices[0] and port.width > 1 else port


def with_buses(circuit: Circuit, indices: Mapping[str, range] | None = None) -> Circuit:
    """The circuit with its one-bit ports `a[0]`, `a[1]`... gathered into buses."""
    reals = {port.name: port for port in circuit.inputs if port.real}
    taken = [*circuit.names[FIRST_INPUT:], *circuit.output_names]
    taken += [name.rpartition("[")[0] for name in reals]
    bits = group_buses(circuit.input_names, range(FIRST_INPUT, circuit.first_state), taken, indices)
    inputs = tuple(reals.get(port.name, port) for port in bits)
    outputs = group_buses(
        circuit.output_names,
        circuit.output_signals,
        circuit.input_names + circuit.state_names,
        indices,
    )
    return replace(circuit, inputs=inputs, outputs=outputs)


def _check_outputs(circuit: Circuit, declared: Sequence[OutputDeclaration]) -> None:
    limits.require(len(circuit.output_signals), limits.PORT_BITS, "output bits", circuit.location)
    names = Scope(plain_names=True)
    inputs = input_index(circuit).fields
    for port, (_, _, at) in zip(circuit.outputs, declared, strict=True):
        if not port.signals:
            raise CircuitError(f"output {quoted(port.name)} lists no signals.", at)
        if not circuit.reals.isdisjoint(port.signals):
            raise CircuitError(
                f"output {quoted(port.name)} is a real input, but outputs are bits. "
                "Compare it first, in a unit with a weight and a threshold.",
                at,
            )
        names.declare(port.name, port.signals, "output", port.name, at, port.indices)
    for name in names.signals.keys() & inputs.keys():
        position, width, _ = inputs[name]
        if names.signals[name] != tuple(
            range(FIRST_INPUT + position, FIRST_INPUT + position + width)
        ):
            raise CircuitError(
                f"output {quoted(name)} has an input's name, but is another signal. Rename it.",
                names.owners[name][2],
            )
    for signal, name in enumerate(circuit.state_names, circuit.first_state):
        if names.signals.get(name, (signal,)) != (signal,):
            raise CircuitError(
                f"output {quoted(name)} has the name of a state bit, but is another signal. "
                "Rename it.",
                names.owners[name][2],
            )


@contextmanager
def _placed(within: str, at: Location | None) -> Iterator[None]:
    try:
        yield
    except PerceptronNetError as error:
        raise type(error)(f"{within}, {error}", at, error.culprit) from None


def _plain_data(value: Any) -> Any:
    """A copy in the types that a file gives back: dicts, lists, text, bools and exact numbers."""
    if isinstance(value, Mapping):
        return {key: _plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain_data, value))
    if isinstance(value, str):
        return str(value)
    return value if value is None or isinstance(value, bool) else to_number(value)


def _name(name: object, at: Location | None) -> str:
    if not isinstance(name, str) or not name:
        raise CircuitError(f"a name must be text, and not empty; this one is {name!r}.", at)
    return name


def _choice(key: str, value: object, choices: Sequence[str], at: Location | None) -> str:
    if (word := str(value).lower()) not in choices:
        hint = suggestion(word, choices)
        raise CircuitError(
            f"`{key}` cannot be {quoted(value)}.{hint} The choices are {listed(choices, 12)}.",
            at,
            culprit=str(value),
        )
    return word


def _tie(on_tie: object, update: Update | None, at: Location | None) -> TieRule | None:
    if on_tie is None:
        return None
    rule = _choice("on_tie", on_tie, get_args(TieRule), at)
    if rule == "keep" and not update:
        raise CircuitError(
            "`on_tie: keep` needs units that hold a value. "
            "Add `update: together` or `update: in_order`.",
            at,
            culprit=str(on_tie),
        )
    return cast(TieRule, rule)


def _width(value: object, what: str, at: Location | None) -> int:
    try:
        width: Number = to_number(value)
    except PerceptronNetError:
        width = 0
    if not isinstance(width, int) or width < 1:
        raise CircuitError(
            f"{what} must be a whole number of bits, 1 or more, not {quoted(value)}.", at
        )
    limits.require(width, limits.BUS_WIDTH, "bits in a bus", at)
    return width


def _each(each: object, at: Location | None) -> int | None:
    return None if each is None else _width(each, "`each`", at)


def _as_list(sources: Source | None) -> list[Source]:
    if sources is None:
        return []
    return [sources] if isinstance(sources, str | int) else list(sources)


def _weights(weights: object, depth: int = 2) -> Weights:
    if isinstance(weights, Set):
        raise CircuitError("a set has no order. Give the weights as a list.")
    single = isinstance(weights, str | dict) or getattr(weights, "shape", None) == ()
    if single or not isinstance(weights, Iterable) or not depth:
        return to_number(weights)
    return [w if type(w) is int else _weights(w, depth - 1) for w in weights]
