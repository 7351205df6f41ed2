"""Outputs that their truth tables show to be a single unit, or a symmetric function."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit
from perceptron_net.errors import LimitError
from perceptron_net.logic.cells import Cells
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import silent
from perceptron_net.simulation.compiled import interpreted
from perceptron_net.simulation.listing import every_row
from perceptron_net.simulation.packing import unpack
from perceptron_net.simulation.program import schedule
from perceptron_net.synthesis.cell_mapping import within_limits
from perceptron_net.synthesis.network import Assembler, ExactNetwork, Limits
from perceptron_net.synthesis.search.known_rows import KnownRows, outputs_on
from perceptron_net.synthesis.sums import in_two_layers, symmetric
from perceptron_net.threshold.minimal import SEARCH_WORK, Gate, minimal_weights, smallest_found

_SUPPORT = 18
_INPUTS = 4096  # Each cell holds a bit for each input.
_WORK = 4_000_000  # Outputs times cells: each output is scheduled on its own.
_WORK_ON_WEIGHTS = SEARCH_WORK // 32  # A start needs small weights, and not the very least.


def with_recognised(
    network: ExactNetwork,
    cells: Cells,
    outputs: Sequence[int],
    cares: Sequence[int],
    limits: Limits,
    shallow: bool,
) -> ExactNetwork | None:
    """The network with those outputs built afresh; None if there are none.

    `outputs` and `cares` are literals of `cells`. A wide symmetric function may break the limits.
    """
    if cells.inputs > _INPUTS:
        return None
    supports = [0, *(1 << position for position in range(cells.inputs))]
    for _, a, b, c in cells.cells:
        supports.append(supports[a >> 1] | supports[b >> 1] | supports[c >> 1])
    assembler = Assembler(network.inputs)
    old = assembler.copy(network, assembler.input_literals)
    new, budget = list(old), _WORK
    for number, (output, care) in enumerate(zip(outputs, cares, strict=True)):
        support = supports[output >> 1] | supports[care >> 1]
        if 0 < support.bit_count() <= _SUPPORT and (budget := budget - cells.nodes) >= 0:
            used = [position for position in range(cells.inputs) if support >> position & 1]
            rows, labels = _table(cells, output, care, used)
            literals = [assembler.input_literals[position] for position in used]
            found = _recognised(assembler, literals, rows, labels, limits, shallow)
            if found is not None:
                new[number] = found
    return None if new == old else assembler.finish(new)


def counting_in_two_layers(network: ExactNetwork, limits: Limits) -> ExactNetwork | None:
    """The network two deep, if each unit weighs all inputs alike, so only their count matters."""
    for unit in network.units:
        wires = zip(unit.sources, unit.weights, strict=True)
        weights = [weight for source, weight in wires if source < network.first_unit]
        if weights and weights != weights[:1] * network.inputs:
            return None
    if network.inputs > limits.fan_in or min(network.outputs) < network.first_unit:
        return None
    assembler = Assembler(network.inputs)
    counts = outputs_on(network, np.tri(network.inputs + 1, network.inputs, -1, np.uint8)).T > 0
    return assembler.finish(
        [in_two_layers(assembler, assembler.input_literals, c.tolist(), limits) for c in counts]
    )


def recognised_on_rows(network: ExactNetwork, known: KnownRows, limits: Limits) -> ExactNetwork:
    """The network with one unit for each output whose rows allow it, split to suit the limits."""
    assembler = Assembler(network.inputs)
    outputs = assembler.copy(network, assembler.input_literals)
    columns = zip(outputs_on(network, known.rows).T > 0, known.care.T > 0, strict=True)
    for number, (labels, matters) in enumerate(columns):
        if gate := light_gate(rows := known.rows[matters], labels[matters]):
            alone = Assembler(network.inputs)
            part = alone.finish([alone.unit(alone.input_literals, *gate)])
            part = _refitted(within_limits(part, limits), rows, labels[matters], limits)
            (outputs[number],) = assembler.copy(part, assembler.input_literals)
    return assembler.finish(outputs)


def _refitted(network: ExactNetwork, rows: Array, labels: Array, limits: Limits) -> ExactNetwork:
    """The last unit fitted anew, since some parts of an exact split serve no row that matters."""
    if len(network.units) > 1:
        *others, last = network.units
        gate = light_gate(outputs_on(replace(network, outputs=last.sources), rows), labels)
        if gate and limits.allow(gate[0]):
            return replace(network, units=(*others, ExactUnit(last.sources, *gate)))
    return network


def light_gate(rows: Array, labels: Array) -> Gate | None:
    return smallest_found(rows, labels, silent, _WORK_ON_WEIGHTS)[0]


def _table(cells: Cells, output: int, care: int, used: Sequence[int]) -> tuple[Array, Array]:
    count = 1 << len(used)
    patterns = every_row(len(used)).words(0, -(-count // 64))
    words = np.zeros((cells.inputs, patterns.shape[1]), np.uint64)
    words[used] = patterns
    values, matters = unpack(interpreted(schedule(cells, [output, care])).run(words), count).T > 0
    return unpack(patterns, count)[matters], values[matters]


def _recognised(
    assembler: Assembler,
    literals: Sequence[int],
    rows: Array,
    labels: Array,
    limits: Limits,
    shallow: bool,
) -> int | None:
    counts = rows.sum(axis=1, dtype=np.intp)
    highs, lows = (
        np.bincount(counts[side], minlength=len(literals) + 1) > 0 for side in (labels, ~labels)
    )
    try:
        gate = minimal_weights(rows, labels)
    except LimitError:
        gate = None
    if gate and limits.allow([weight for weight in gate[0] if weight]):
        return assembler.unit(literals, *gate)
    if (highs & lows).any():
        return None
    wanted = [bool(highs[np.argmax(highs | lows)])]
    for high, low in zip(highs, lows, strict=True):  # A count that never matters extends a run.
        wanted.append(bool(high) if high or low else wanted[-1])
    if shallow:
        return in_two_layers(assembler, literals, wanted[1:], limits)
    return symmetric(assembler, literals, wanted[1:])
