"""The immutable circuit.

Signals are numbered: the constants `LOW` and `HIGH`, then the input bits in port order, then the
state bits of a clocked circuit, then the units in topological order. `Circuit.names` gives each
number its name. A loop passes through a state bit, so the units themselves never make a cycle.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from perceptron_net.circuit.refusal import require_stateless
from perceptron_net.errors import Location, plural
from perceptron_net.memory import collector_paused
from perceptron_net.numeric.exact import Number

if TYPE_CHECKING:
    import networkx as nx

LOW, HIGH = 0, 1
FIRST_INPUT = 2

Tie = Literal["low", "high"]
TieRule = Literal[Tie, "keep"]
Update = Literal["together", "in_order"]


@dataclass(frozen=True, slots=True)
class Unit:
    """A perceptron: high when `weights · sources + bias > 0`, and `tie_high` when that is 0.

    A `bipolar` unit reads low and high as −1 and +1, and any other as 0 and 1. A source may
    repeat, which makes parallel wires. `gate` and `as_threshold` record how it was written.
    Under `update`, a unit that `keeps` stays as it was when the sum is 0.
    """

    name: str
    sources: tuple[int, ...]
    weights: tuple[Number, ...]
    bias: Number
    tie_high: bool = False
    bipolar: bool = False
    gate: str | None = field(default=None, compare=False)
    as_threshold: bool = False
    location: Location | None = field(default=None, compare=False, repr=False)
    keeps: bool = field(default=False, repr=False)

    @property
    def on_tie(self) -> TieRule:
        return "keep" if self.keeps else "high" if self.tie_high else "low"

    def rewired(self, name: str, sources: tuple[int, ...]) -> "Unit":
        """The same unit under another name, on other signals."""
        return Unit(
            name, sources, self.weights, self.bias,
            self.tie_high, self.bipolar, self.gate, self.as_threshold, self.location, self.keeps,
        )  # fmt: skip


@dataclass(frozen=True, slots=True)
class Port:
    """An input or output: one bit, one real number, or a bus with its least significant bit first.

    `indices` numbers the bits, unless they count up from 0. Verilog's `[0:3]` has 3, 2, 1, 0.
    """

    name: str
    signals: tuple[int, ...]
    real: bool = False
    indices: range | None = None

    @property
    def width(self) -> int:
        return len(self.signals)

    @property
    def bit_names(self) -> list[str]:
        return bit_names(self.name, len(self.signals), self.indices)

    @property
    def bounds(self) -> str:
        """The indices of the most and least significant bits, as Verilog declares them: `3:0`."""
        indices = self.indices or range(self.width)
        return f"{indices[-1]}:{indices[0]}"


@dataclass(frozen=True, slots=True)
class Delay:
    """A state bit: `start` at step 0, and after that what the signal `source` was a step earlier.

    `start` is 0 or 1, or None if the file leaves it unknown, which is taken as low. A delay
    `of_unit` comes from `update`: it is the value of the unit `source`, and has that unit's name.
    """

    name: str
    source: int
    start: int | None = 0
    of_unit: bool = False
    location: Location | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Instance:
    """One use of a part. `signals[s]` is what the part's signal `s` became in the outer circuit."""

    name: str
    circuit: "Circuit"
    signals: tuple[int, ...]

    @property
    def inputs(self) -> tuple[int, ...]:
        """The outer signal on each input bit of the part."""
        return self.signals[FIRST_INPUT : self.circuit.first_state]

    @property
    def state(self) -> tuple[int, ...]:
        """The outer signals of the part's state bits."""
        return self.signals[self.circuit.first_state : self.circuit.first_unit]

    @property
    def units(self) -> tuple[int, ...]:
        """The outer signals of the part's units."""
        return self.signals[self.circuit.first_unit :]


@dataclass(frozen=True, slots=True)
class Expectation:
    """A row that the circuit should give: a value for every input, and for some outputs."""

    inputs: Mapping[str, Number]
    outputs: Mapping[str, Number]
    location: Location | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class ExpectedSequence:
    """The rows that a clocked circuit should give in turn. `start` overrides its own, by bit."""

    steps: tuple[Expectation, ...]
    start: Mapping[str, int]
    location: Location | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, repr=False)
class Circuit:
    """A network of units without cycles, with its parts expanded. Make one with `Builder`.

    A trained circuit's `encoding` has the `columns`, `inputs` and `targets` of its data.
    One with `delays` is clocked, and has `sequences` in place of `expect` rows.
    """

    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    units: tuple[Unit, ...]
    bipolar: bool = False
    on_tie: TieRule | None = None  # As stated for the whole circuit; each unit holds its own rule.
    description: str = ""
    instances: tuple[Instance, ...] = ()
    expect: tuple[Expectation, ...] = ()
    location: Location | None = field(default=None, compare=False)
    encoding: Mapping[str, Any] | None = None
    delays: tuple[Delay, ...] = ()
    update: Update | None = None
    sequences: tuple[ExpectedSequence, ...] = ()

    @property
    def clocked(self) -> bool:
        """Whether it has state."""
        return bool(self.delays)

    @cached_property
    def state_names(self) -> tuple[str, ...]:
        """The name of each state bit."""
        return tuple(delay.name for delay in self.delays)

    @cached_property
    def start(self) -> tuple[int, ...]:
        """Each state bit at step 0, as 0 or 1."""
        return tuple(delay.start or 0 for delay in self.delays)

    @cached_property
    def unknown_starts(self) -> tuple[str, ...]:
        """The state bits that start low only because their file does not say."""
        return tuple(delay.name for delay in self.delays if delay.start is None)

    @cached_property
    def next_signals(self) -> tuple[int, ...]:
        """The signal that each state bit takes next."""
        return tuple(delay.source for delay in self.delays)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        """The name of each input bit: the columns of an array of rows."""
        return tuple(bits_of(self.inputs))

    @cached_property
    def output_names(self) -> tuple[str, ...]:
        """The name of each output bit."""
        return tuple(bits_of(self.outputs))

    @cached_property
    def output_signals(self) -> tuple[int, ...]:
        """The signal on each output bit."""
        return tuple(signal for port in self.outputs for signal in port.signals)

    @cached_property
    def first_state(self) -> int:
        """The signal of `delays[0]`."""
        return FIRST_INPUT + len(self.input_names)

    @cached_property
    def first_unit(self) -> int:
        """The signal of `units[0]`."""
        return self.first_state + len(self.delays)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each signal."""
        return ("0", "1", *self.input_names, *self.state_names, *(u.name for u in self.units))

    @cached_property
    def reals(self) -> frozenset[int]:
        """The signals that are real inputs."""
        return frozenset(port.signals[0] for port in self.inputs if port.real)

    @cached_property
    def wires(self) -> int:
        """The number of wires into units."""
        return sum(len(unit.sources) for unit in self.units)

    @cached_property
    def reads_signs(self) -> bool:
        """Whether any unit, in a part or not, is bipolar."""
        return any(unit.bipolar for unit in self.units)

    @property
    def tie_high(self) -> bool:
        """The tie rule of units that state none."""
        return ties_high(self.on_tie, self.bipolar)

    def to_networkx(self) -> "nx.MultiDiGraph[str]":
        """The weighted graph: a node for each signal by name, and an edge for each wire."""
        from perceptron_net.circuit.graphs import to_networkx

        return to_networkx(self)

    def __repr__(self) -> str:
        ports = f"({summary(self.inputs)}) -> ({summary(self.outputs)})"
        size = plural(len(self.units), "unit")
        size += f", {plural(len(self.delays), 'delay')}" if self.clocked else ""
        return f"<Circuit {self.name}: {ports}, {size}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from perceptron_net.drawing.notebook import circuit_bundle

        return circuit_bundle(self)

    def __hash__(self) -> int:
        return hash((self.name, self.inputs, self.outputs, len(self.units)))

    def __getstate__(self) -> dict[str, Any]:
        # Cached forms are left out of a pickle: they are large, and may hold machine code.
        return {item.name: getattr(self, item.name) for item in fields(self)}


def summary(ports: Iterable[Port]) -> str:
    """The first few ports, such as `a[0..3], cin`."""
    shown = [
        p.name if p.width == 1 else f"{p.name}[{p.bounds if p.indices else f'0..{p.width - 1}'}]"
        for p in ports
    ]
    return ", ".join(shown if len(shown) <= 8 else [*shown[:7], "..."])


def ties_high(on_tie: TieRule | None, bipolar: bool) -> bool:
    """Whether a sum of exactly 0 fires. Unless stated, it does on ±1 signals: sign(0) = +1."""
    return bipolar if on_tie is None else on_tie == "high"


def bit_names(name: str, width: int, indices: range | None = None) -> list[str]:
    """`a[0]`, `a[1]` and so on, or the plain name for one bit."""
    return [name] if width == 1 else [f"{name}[{bit}]" for bit in indices or range(width)]


def bits_of(ports: Iterable[Port]) -> list[str]:
    """The name of every bit of these ports."""
    return [name for port in ports for name in port.bit_names]


_Derived = TypeVar("_Derived")


def per_circuit(derive: Callable[[Circuit], _Derived]) -> Callable[[Circuit], _Derived]:
    """Remember a derived form on its circuit, so that the two are freed together.

    Every engine starts from such a form, so a clocked circuit is refused here: they take its step.
    """

    @wraps(derive)
    def stateless(circuit: Circuit) -> _Derived:
        require_stateless(circuit)
        return derive(circuit)

    return per_clocked_circuit(stateless)


def per_clocked_circuit(derive: Callable[[Circuit], _Derived]) -> Callable[[Circuit], _Derived]:
    """`per_circuit` for a form that has a meaning with or without state."""
    key = f"{derive.__module__}.{derive.__qualname__}"

    @wraps(derive)
    def remembered(circuit: Circuit) -> _Derived:
        store: dict[str, _Derived] = circuit.__dict__
        if key not in store:
            with collector_paused():
                store[key] = derive(circuit)
        return store[key]

    return remembered
