"""Bare threshold networks, and putting one together without waste."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from perceptron_net.circuit.constructions import Terms
from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.circuit.model import FIRST_INPUT
from perceptron_net.circuit.wiring import signal_levels
from perceptron_net.errors import OptionError
from perceptron_net.logic.cells import FALSE, TRUE
from perceptron_net.logic.traversal import depth_first
from perceptron_net.numeric.exact import Number
from perceptron_net.synthesis.margins import Margin


@dataclass(frozen=True)
class Limits:
    """What one unit may be."""

    fan_in: int
    weight: int
    margin: Margin | None = None

    def __post_init__(self) -> None:
        if self.fan_in < 2 or self.weight < 1:
            raise OptionError("a unit needs a fan-in of 2 or more, and a weight of 1 or more.")

    def allow(self, weights: Sequence[Number]) -> bool:
        most = self.weight
        return len(weights) <= self.fan_in and all(-most <= w <= most for w in weights)

    def allow_unit(self, unit: ExactUnit) -> bool:
        return self.allow(unit.weights) and (not self.margin or self.margin.allows(unit))


@dataclass(frozen=True)
class ExactNetwork:
    """Units in topological order, with signals numbered as in a `Circuit`."""

    inputs: int
    units: tuple[ExactUnit, ...]
    outputs: tuple[int, ...]

    @property
    def first_unit(self) -> int:
        return FIRST_INPUT + self.inputs

    @cached_property
    def levels(self) -> list[int]:
        return signal_levels(self.first_unit, self.units)

    @property
    def depth(self) -> int:
        return max(self.levels[signal] for signal in self.outputs)

    def obeys(self, limits: Limits) -> bool:
        return all(map(limits.allow_unit, self.units))


def merged(
    literals: Iterable[int], weights: Iterable[int], threshold: int
) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The same unit over distinct nodes. The weights of wires from one node add up."""
    totals: dict[int, int] = {}
    for literal, weight in zip(literals, weights, strict=True):
        if literal & 1:
            threshold, weight = threshold - weight, -weight
        if literal > TRUE:
            totals[literal >> 1] = totals.get(literal >> 1, 0) + weight
    nodes = tuple(sorted(node for node, weight in totals.items() if weight))
    return nodes, tuple([totals[node] for node in nodes]), threshold


class Assembler:
    """Collects units over literals, numbered as in `Cells`: inverting a signal is free.

    Equal units are made once, and constants, buffers and inverters are never made at all. A margin
    depends on which way up the signals are, so with `keep_signs` each unit is made as it is given,
    and inverters are units too.
    """

    def __init__(self, inputs: int, keep_signs: bool = False) -> None:
        self.inputs, self._keep_signs = inputs, keep_signs
        self.input_literals = range(2, 2 * inputs + 2, 2)
        self._units: list[ExactUnit] = []  # Their sources are nodes.
        self._known: dict[ExactUnit, int] = {}

    def emit(self, terms: Terms, threshold: int) -> int:
        """The literal for a sum of literals reaching a threshold."""
        return self.unit(terms.keys(), terms.values(), threshold)

    def unit(self, literals: Iterable[int], weights: Iterable[int], threshold: int) -> int:
        nodes, sizes, threshold = merged(literals, weights, threshold)
        least = sum(weight for weight in sizes if weight < 0)
        if not least < threshold <= sum(sizes) - least:
            return TRUE if threshold <= least else FALSE
        inverted = sizes[0] < 0 and not self._keep_signs
        if len(nodes) == 1 and (inverted or sizes[0] > 0):
            return 2 * nodes[0] + inverted
        if inverted:
            sizes, threshold = tuple([-weight for weight in sizes]), 1 - threshold
        unit = ExactUnit(nodes, sizes, threshold)
        if unit not in self._known:
            self._units.append(unit)
            self._known[unit] = 2 * (self.inputs + len(self._units))
        return self._known[unit] + inverted

    def inverse(self, node: int) -> int:
        """The literal of a unit that is high when the node is low, and on the same level."""
        if node <= self.inputs:
            return self.unit([2 * node], [-1], 0)
        nodes, weights, threshold, _ = self._units[node - self.inputs - 1]
        return self.unit([2 * n for n in nodes], [-weight for weight in weights], 1 - threshold)

    def copy(
        self, network: ExactNetwork, inputs: Iterable[int], make: Callable[..., int] | None = None
    ) -> list[int]:
        """Add a network on these literals, by `unit` or by `make`. Returns those of its outputs."""
        literals, make = [FALSE, TRUE, *inputs], make or self.unit
        for sources, weights, threshold, _ in network.units:
            literals.append(make([literals[s] for s in sources], weights, threshold))
        return [literals[signal] for signal in network.outputs]

    def finish(self, outputs: Sequence[int]) -> ExactNetwork:
        """The network of just the units that these literals need."""
        first = self.inputs + 1
        roots = (literal >> 1 for literal in outputs)
        needed = depth_first(roots, first, lambda node: self._units[node - first].sources)
        shown = set(outputs)
        signal_of = {FALSE: 0, TRUE: 1} | {2 * node: node + 1 for node in range(1, first)}
        units: list[ExactUnit] = []

        def make(literal: int) -> None:
            node = literal >> 1
            nodes, weights, threshold, _ = (
                self._units[node - first] if node >= first else ExactUnit((node,), (1,), 1)
            )
            if literal & 1:
                weights, threshold = tuple([-weight for weight in weights]), 1 - threshold
            sources, signed = [], []
            for source, weight in zip(nodes, weights, strict=True):
                held_inverted = 2 * source not in signal_of
                sources.append(signal_of[2 * source + held_inverted])
                signed.append(-weight if held_inverted else weight)
                threshold -= weight * held_inverted
            signal_of[literal] = FIRST_INPUT + self.inputs + len(units)
            units.append(ExactUnit(tuple(sources), tuple(signed), threshold))

        for node in sorted(needed):
            make(2 * node + (2 * node + 1 in shown and 2 * node not in shown))
        for literal in outputs:
            if literal not in signal_of:
                make(literal)
        return ExactNetwork(
            self.inputs, tuple(units), tuple(signal_of[literal] for literal in outputs)
        )


def tidied(network: ExactNetwork, keep_signs: bool = False) -> ExactNetwork:
    """The network without repeated, constant or unused units."""
    assembler = Assembler(network.inputs, keep_signs)
    return assembler.finish(assembler.copy(network, assembler.input_literals))
