"""Between Boolean cells and threshold units, one for one."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from perceptron_net.circuit.constructions import parity
from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.errors import LimitError
from perceptron_net.logic.cells import AND, FALSE, MAJORITY, TRUE, Cells
from perceptron_net.logic.lowering import lower_unit, lower_units
from perceptron_net.numeric.signs import Planes, signs
from perceptron_net.synthesis.network import Assembler, Limits, Network, merged, tidied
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


def within_limits(network: Network, limits: Limits) -> Network:
    """The network as it stands, but with units that are past the limits broken into cells."""
    if network.obeys(limits):
        return network
    assembler = Assembler(network.inputs)
    literals = [FALSE, TRUE, *assembler.input_literals]
    for sources, weights, threshold, _ in network.units:
        # Two sources may have become one unit, so the limits are judged after their weights add.
        nodes, weights, threshold = merged([literals[s] for s in sources], weights, threshold)
        inputs = [2 * node for node in nodes]
        if not limits.allow(weights):
            weights, threshold = _lightest(weights, threshold, limits)
        if limits.allow([weight for weight in weights if weight]):
            literals.append(assembler.unit(inputs, weights, threshold))
            continue
        cells = Cells(len(inputs))
        root = lower_unit(cells, cells.input_literals, weights, threshold)
        made = [FALSE, *inputs]
        for kind, *operands in cells.cells:
            made.append(
                emit_cell(assembler, kind, [made[o >> 1] ^ o & 1 for o in operands], limits)
            )
        literals.append(made[root >> 1] ^ root & 1)
    return assembler.finish([literals[signal] for signal in network.outputs])


def with_least_weights(network: Network, limits: Limits) -> Network:
    units = [
        ExactUnit(u.sources, *_lightest(u.weights, u.threshold, limits)) for u in network.units
    ]
    return within_limits(tidied(Network(network.inputs, tuple(units), network.outputs)), limits)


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
            rows = np.arange(1 << len(weights))[:, None] >> np.arange(len(weights)) & 1
            sums = signs(rows, Planes.of([weights], [-threshold]), bits=True)
            found = minimal_weights(rows, sums[:, 0] >= 0)
    return found if found and limits.allow(found[0]) else (weights, threshold)


def as_cells(network: Network) -> tuple[Cells, list[int]]:
    """The network through the one lowering, with the literals of its outputs."""
    cells = Cells(network.inputs)
    literals = lower_units(cells, network.units, cells.input_literals)
    return cells, [literals[signal] for signal in network.outputs]
