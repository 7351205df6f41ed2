"""Outputs that their truth tables show to be a single unit, or a symmetric function."""

from collections.abc import Sequence

import numpy as np

from perceptron_net.errors import LimitError
from perceptron_net.logic.cells import Cells
from perceptron_net.numeric.signs import Array
from perceptron_net.progress import silent
from perceptron_net.simulation.compiled import interpreted
from perceptron_net.simulation.packing import unpack
from perceptron_net.simulation.patterns import every_row
from perceptron_net.simulation.program import schedule
from perceptron_net.synthesis.network import Assembler, Limits, Network
from perceptron_net.synthesis.search.known_rows import KnownRows, outputs_on
from perceptron_net.synthesis.sums import in_two_layers, symmetric
from perceptron_net.threshold.minimal import SEARCH_WORK, minimal_weights, smallest_found

_SUPPORT = 18
_INPUTS = 4096  # Each cell holds a bit for each input.
_WORK = 4_000_000  # Outputs times cells: each output is scheduled on its own.
_WORK_ON_WEIGHTS = SEARCH_WORK // 32  # A start needs small weights, and not the very least.


def with_recognised(
    network: Network,
    cells: Cells,
    outputs: Sequence[int],
    cares: Sequence[int],
    limits: Limits,
    shallow: bool,
) -> Network | None:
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


def recognised_on_rows(network: Network, known: KnownRows) -> Network:
    """The network with one unit, perhaps past the limits, for each output whose rows allow it."""
    assembler = Assembler(network.inputs)
    outputs = assembler.copy(network, assembler.input_literals)
    columns = zip(outputs_on(network, known.rows).T > 0, known.care.T > 0, strict=True)
    for number, (labels, matters) in enumerate(columns):
        if gate := smallest_found(known.rows[matters], labels[matters], silent, _WORK_ON_WEIGHTS)[
            0
        ]:
            outputs[number] = assembler.unit(assembler.input_literals, *gate)
    return assembler.finish(outputs)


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
