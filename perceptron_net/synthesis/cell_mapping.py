"""Between Boolean cells and threshold units, and holding units to their limits."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress

from perceptron_net.circuit.constructions import parity
from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.errors import LimitError
from perceptron_net.logic.cells import AND, FALSE, MAJORITY, Cells
from perceptron_net.logic.lowering import lower_unit, lower_units
from perceptron_net.numeric.signs import Planes, signs
from perceptron_net.simulation.listing import all_rows
from perceptron_net.synthesis.margins import Margin
from perceptron_net.synthesis.network import Assembler, ExactNetwork, Limits, merged, tidied
from perceptron_net.synthesis.splitting import narrowed
from perceptron_net.threshold.minimal import minimal_unit, minimal_weights

_LARGEST_SUM_TO_MINIMISE = 1 << 16
_INPUTS_TO_TABULATE = 16


def emit_cell(assembler: Assembler, kind: int, operands: Sequence[int], limits: Limits) -> int:
    """One cell in the fewest units that the limits allow."""

    def both(a: int, b: int) -> int:
        return assembler.unit((a, b), (1, 1), 2)

    a, b, c = operands
    if kind == AND:
        return both(a, b)
    if kind == MAJORITY:
        if a in (b, c) or b == c:
            return b if b == c else a
        if limits.allow((1, 1, 1)):
            return assembler.unit(operands, (1, 1, 1), 2)
        return both(both(a, b) ^ 1, both(c, both(a ^ 1, b ^ 1) ^ 1) ^ 1) ^ 1
    if limits.allow((1, 1, 2)) and a != b:
        return parity(assembler.emit, {a: 1, b: 1})
    return both(both(a, b) ^ 1, both(a ^ 1, b ^ 1) ^ 1)


def within_limits(network: ExactNetwork, limits: Limits) -> ExactNetwork:
    """The network as it stands, but with units that are past the limits broken up."""
    if network.obeys(limits):
        return network
    if limits.margin:
        return _with_margin(within_limits(network, replace(limits, margin=None)), limits.margin)
    assembler = Assembler(network.inputs)
    make = partial(_emit_within, assembler, limits=limits)
    return assembler.finish(assembler.copy(network, assembler.input_literals, make))


def _emit_within(
    assembler: Assembler, inputs: Sequence[int], weights: Sequence[int], threshold: int,
    limits: Limits,
) -> int:  # fmt: skip
    """One unit: with lighter weights, or else split, or else as cells."""
    while True:
        # Two sources may have become one unit, so the limits are judged after their weights add.
        nodes, weights, threshold = merged(inputs, weights, threshold)
        inputs = [2 * node for node in nodes]
        if not limits.allow(weights):
            weights, threshold = _lightest(weights, threshold, limits)
        if limits.allow([weight for weight in weights if weight]):
            return assembler.unit(inputs, weights, threshold)
        if not (narrower := narrowed(assembler, inputs, weights, threshold, limits)):
            return _emit_as_cells(assembler, inputs, weights, threshold, limits)
        inputs, weights, threshold = narrower


def _emit_as_cells(
    assembler: Assembler, inputs: Sequence[int], weights: Sequence[int], threshold: int,
    limits: Limits,
) -> int:  # fmt: skip
    cells = Cells(len(inputs))
    root = lower_unit(cells, cells.input_literals, weights, threshold)
    made = [FALSE, *inputs]
    for kind, *operands in cells.cells:
        made.append(emit_cell(assembler, kind, [made[o >> 1] ^ o & 1 for o in operands], limits))
    return made[root >> 1] ^ root & 1


def _with_margin(network: ExactNetwork, margin: Margin) -> ExactNetwork:
    """The network with each unit that lacks the margin turned over, or else broken into gates."""
    assembler = Assembler(network.inputs, keep_signs=True)

    def make(inputs: Sequence[int], given: Sequence[int], level: int) -> int:
        # Try it as it is, and then with weights of one sign, on the inverses of some sources.
        nodes, weights, threshold = merged(inputs, given, level)
        for flips in ([False] * len(nodes), [w < 0 for w in weights], [w > 0 for w in weights]):
            signed = tuple(-w if flip else w for w, flip in zip(weights, flips, strict=True))
            moved = threshold - sum(compress(weights, flips))
            if margin.allows(ExactUnit(nodes, signed, moved)):
                pairs = zip(nodes, flips, strict=True)
                literals = [assembler.inverse(node) if flip else 2 * node for node, flip in pairs]
                return assembler.unit(literals, signed, moved)
        # With signals inverted, a two-input gate is an OR or a NOR, which has any margin.
        gates = Assembler(len(inputs))
        root = _emit_as_cells(gates, gates.input_literals, given, level, Limits(2, 1))
        return assembler.copy(gates.finish([root]), inputs, make)[0]

    return assembler.finish(assembler.copy(network, assembler.input_literals, make))


def with_least_weights(network: ExactNetwork, limits: Limits) -> ExactNetwork:
    units = []
    for unit in network.units:
        lighter = ExactUnit(unit.sources, *_lightest(unit.weights, unit.threshold, limits))
        units.append(lighter if limits.allow_unit(lighter) else unit)
    return within_limits(tidied(replace(network, units=tuple(units)), bool(limits.margin)), limits)


def _lightest(
    weights: tuple[int, ...], threshold: int, limits: Limits
) -> tuple[tuple[int, ...], int]:
    """The least weights for a unit within the limits; the unit as it is if there are none."""
    if len(weights) > limits.fan_in:
        return weights, threshold
    found = None
    with suppress(LimitError):
        if sum(map(abs, weights)) <= _LARGEST_SUM_TO_MINIMISE:
            found = minimal_unit(weights, threshold, limits.weight)
        elif len(weights) <= _INPUTS_TO_TABULATE:
            rows = all_rows(len(weights))
            sums = signs(rows, Planes.of([weights], [-threshold]), bits=True)
            found = minimal_weights(rows, sums[:, 0] >= 0)
    return found if found and limits.allow(found[0]) else (weights, threshold)


def as_cells(network: ExactNetwork) -> tuple[Cells, list[int]]:
    """The network through the one lowering, with the literals of its outputs."""
    cells = Cells(network.inputs)
    literals = lower_units(cells, network.units, cells.input_literals)
    return cells, [literals[signal] for signal in network.outputs]
