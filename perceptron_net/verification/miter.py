"""A network of cells that several circuits share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import gcd
from typing import NamedTuple

from perceptron_net import limits
from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit
from perceptron_net.circuit.specification import Specification
from perceptron_net.circuit.stepping import step_of
from perceptron_net.logic.cells import FALSE, TRUE, Cells
from perceptron_net.logic.lowering import lower_unit
from perceptron_net.memory import collector_paused
from perceptron_net.numeric.exact import Number, common_denominator, scaled
from perceptron_net.verification.deadline import Deadline

_WIDE = 8
_UNITS_BETWEEN_CHECKS = 1024


class Real(NamedTuple):
    """What a real input is given: `scale` times a node's value, plus `offset`."""

    node: int
    scale: int = 1
    offset: Number = 0


Wire = int | Real
"""What an input is given: a literal, if it is a bit."""


class HalfSpace(NamedTuple):
    """True where the weighted nodes and the constant add up to 0 or more, or to more if `strict`.

    `reals` and `bits` are (node, weight) in ascending order, and the first real weight is positive.
    """

    reals: tuple[tuple[int, int], ...]
    bits: tuple[tuple[int, int], ...]
    constant: int
    strict: bool


class Miter(Cells):
    """Cells on the first `ports` inputs, of which the nodes `reals` stand for numbers.

    Spare inputs stand for what cells cannot say: each state bit, which has its `nexts` literal and
    its `start`, and each of the `half_spaces`, which are the units that read real inputs.

    Wide units that list the same wires in another order are one here. Lowered apart they would be
    two different adder trees, which SAT is poor at comparing.
    """

    def __init__(self, inputs: int, deadline: Deadline, spare: int = 0) -> None:
        super().__init__(inputs + spare)
        self.ports = inputs
        self.reals: set[int] = set()
        self.half_spaces: dict[int, HalfSpace] = {}
        self.nexts: dict[int, int] = {}
        self.start: dict[int, int] = {}
        self._spare = iter(range(inputs + 1, self.first))
        self._clock = deadline
        self._units: dict[object, int] = {}  # The literal of each wide unit and half-space.

    @staticmethod
    def around(circuit: Circuit, sides: Iterable[Specification], deadline: Deadline) -> "Miter":
        """A network on the circuit's inputs, with room for all the `sides`."""
        spare = 1  # For a search that adds a state bit of its own.
        for side in sides:
            spare += len(side.circuit.delays) + 1
            for each in filter(None, (side.circuit, side.care)):
                spare += len(each.units) if each.reals else 0
        cells = Miter(len(circuit.input_names), deadline, spare)
        cells.reals.update(signal - FIRST_INPUT + 1 for signal in circuit.reals)
        return cells

    def wires(self, held: Mapping[int, Number]) -> list[Wire]:
        """What to give each input of the circuit that this is `around`, with some held still."""
        return [
            held_wire(held[node - 1], real=node in self.reals) if node - 1 in held
            else Real(node) if node in self.reals
            else 2 * node
            for node in range(1, self.ports + 1)
        ]  # fmt: skip

    def checkpoint(self) -> None:
        self._clock.check()
        limits.require(self.nodes, limits.PROOF_CELLS, "Boolean cells in a proof")

    def state_bit(self, start: int) -> int:
        """The node of a new state bit, whose entry in `nexts` is for the caller to make."""
        self.start[node := next(self._spare)] = start
        return node

    def so_far(self, literal: int) -> int:
        """The literal that says that this one was true at every earlier step."""
        if literal == TRUE:
            return TRUE
        node = self.state_bit(1)
        self.nexts[node] = self.and_(2 * node, literal)
        return 2 * node

    def include(self, side: Specification, inputs: Sequence[Wire]) -> tuple[list[int], list[int]]:
        """Add a specification, with its state. Gives its outputs, and where each matters."""
        state = [self.state_bit(bit) for bit in side.circuit.start]
        inputs, width = [*inputs, *(2 * node for node in state)], len(side.circuit.output_names)
        values = self.outputs_of(step_of(side.circuit), inputs)
        cares = self.outputs_of(side.care, inputs) if side.care else [TRUE] * len(values)
        self.nexts.update(zip(state, values[width:], strict=True))
        specified = self.so_far(self.all_of(cares[width:]))  # After an open next state, nothing is.
        return values[:width], [self.and_(care, specified) for care in cares[:width]]

    @collector_paused()
    def outputs_of(self, circuit: Circuit, inputs: Sequence[Wire]) -> list[int]:
        """Add a circuit without state on these wires, and give the literal of each output bit."""
        reals = {s: wire for s, wire in enumerate(inputs, FIRST_INPUT) if isinstance(wire, Real)}
        signals = [FALSE, TRUE, *(FALSE if isinstance(wire, Real) else wire for wire in inputs)]
        for unit in exact_form(circuit):
            sources, weights, threshold, _ = unit
            if reals and not reals.keys().isdisjoint(sources):
                self.checkpoint()
                signals.append(self._on_reals(unit, [reals.get(s, signals[s]) for s in sources]))
                continue
            literals = [signals[source] for source in sources]
            if not len(signals) % _UNITS_BETWEEN_CHECKS:
                self.checkpoint()
            if len(sources) <= _WIDE:
                signals.append(lower_unit(self, literals, weights, threshold))
                continue
            key = (threshold, *sorted(zip(literals, weights, strict=True)))
            if key not in self._units:
                self.checkpoint()
                self._units[key] = lower_unit(self, literals, weights, threshold)
            signals.append(self._units[key])
        return [signals[signal] for signal in circuit.output_signals]

    def _on_reals(self, unit: ExactUnit, wires: Sequence[Wire]) -> int:
        weights: dict[int, Number] = defaultdict(int)
        constant: Number = -unit.threshold
        for wire, weight in zip(wires, unit.weights, strict=True):
            node, scale, offset = wire if isinstance(wire, Real) else as_real(wire)
            weights[node] += weight * scale
            constant += weight * offset
        return self.at_least_zero(weights, constant, strict=unit.strict)

    def at_least_zero(self, weights: dict[int, Number], constant: Number, *, strict: bool) -> int:
        """The literal for a weighted sum of nodes. Its multiples, of either sign, share a node."""
        nodes = sorted(node for node, weight in weights.items() if node and weight)
        terms = [constant, *(weights[node] for node in nodes)]
        whole = scaled(terms, common_denominator(terms))
        leading = next((weights[node] for node in nodes if node in self.reals), 0)
        divisor = (gcd(*whole) or 1) * (-1 if leading < 0 else 1)
        bias, *sizes = (term // divisor for term in whole)
        if not leading:
            return lower_unit(self, [2 * node for node in nodes], sizes, strict - bias)
        pairs = list(zip(nodes, sizes, strict=True))
        reals = tuple(pair for pair in pairs if pair[0] in self.reals)
        bits = tuple(pair for pair in pairs if pair[0] not in self.reals)
        space = HalfSpace(reals, bits, bias, strict != (leading < 0))
        if space not in self._units:
            self.half_spaces[node := next(self._spare)] = space
            self._units[space] = 2 * node
        return self._units[space] ^ (leading < 0)


def held_wire(value: Number, *, real: bool) -> Wire:
    return Real(0, 0, value) if real else int(value)


def as_real(literal: int, low: int = 0) -> Real:
    """A bit as the number 1 or `low`."""
    node, inverted = divmod(literal, 2)
    return Real(node, low - 1, 1) if inverted else Real(node, 1 - low, low)


def values_on(wires: Sequence[Wire], row: Sequence[Number]) -> list[Number]:
    """What the wires carry, given a value for each of the network's inputs."""
    nodes = [0, *row]
    reals = (wire if isinstance(wire, Real) else as_real(wire) for wire in wires)
    return [scale * nodes[node] + offset for node, scale, offset in reals]
