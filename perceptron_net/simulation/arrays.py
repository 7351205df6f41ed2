"""The array evaluator: a matrix product for each block of units in a layer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.numeric.signs import Array, Planes, signs

# A block's matrix may hold this many entries for each real wire. Beyond that, the zeros cost
# more than another product would.
_SPARSEST = 24
_VALUES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class _Block:
    reads: slice | Array
    writes: slice
    planes: Planes
    bits: bool
    strict: bool


@dataclass(frozen=True, eq=False)
class _Plan:
    """Blocks in order. Values sit in a column for each signal, with each block's side by side."""

    blocks: list[_Block]
    outputs: Array


def run_arrays(circuit: Circuit, rows: Array) -> Array:
    """Boolean (n, outputs) for (n, inputs) rows in which bits are 0 and 1."""
    plan = _plan(circuit)
    result = np.empty((len(rows), len(plan.outputs)), bool)
    step = max(16, _VALUES_AT_ONCE // len(circuit.names))
    dtype = rows.dtype if circuit.reals else np.dtype(np.float32)
    store = np.empty((min(step, len(rows)), len(circuit.names)), dtype)
    store[:, :FIRST_INPUT] = (0, 1)
    for start in range(0, len(rows), step):
        chunk = rows[start : start + step]
        values = store[: len(chunk)]
        values[:, FIRST_INPUT : circuit.first_unit] = chunk
        for block in plan.blocks:
            sums = signs(values[:, block.reads], block.planes, bits=block.bits)
            values[:, block.writes] = sums > 0 if block.strict else sums >= 0
        result[start : start + step] = values[:, plan.outputs]
    return result


@per_circuit
def _plan(circuit: Circuit) -> _Plan:
    level = levels(circuit)
    units = dict(enumerate(exact_form(circuit), circuit.first_unit))
    layers: dict[tuple[int, bool, bool], list[int]] = defaultdict(list)
    for signal, unit in units.items():
        layers[level[signal], circuit.reals.isdisjoint(unit.sources), unit.strict].append(signal)

    column = list(range(len(circuit.names)))
    used = circuit.first_unit
    blocks = []
    for (_, bits, strict), layer in sorted(layers.items()):
        for signals in _dense_runs(layer, units):
            reads, planes = _matrix([units[signal] for signal in signals], column)
            blocks.append(_Block(reads, slice(used, used + len(signals)), planes, bits, strict))
            for signal in signals:
                column[signal] = used
                used += 1
    return _Plan(blocks, np.array([column[signal] for signal in circuit.output_signals]))


def _dense_runs(layer: Sequence[int], units: dict[int, ExactUnit]) -> Iterator[list[int]]:
    run: list[int] = []
    sources: set[int] = set()
    wires = 0
    for signal in layer:
        run.append(signal)
        sources.update(units[signal].sources)
        wires += len(units[signal].sources)
        if len(run) * len(sources) > _SPARSEST * wires or signal == layer[-1]:
            yield run
            run, sources, wires = [], set(), 0


def _matrix(units: Sequence[ExactUnit], column: Sequence[int]) -> tuple[slice | Array, Planes]:
    sources = sorted({s for unit in units for s in unit.sources}, key=column.__getitem__)
    row = {source: position for position, source in enumerate(sources)}
    weights = np.zeros((len(sources), len(units)), object)
    for position, unit in enumerate(units):
        weights[[row[source] for source in unit.sources], position] = unit.weights
    planes = Planes(weights, np.array([-unit.threshold for unit in units], object))
    reads = [column[source] for source in sources]
    if reads and reads[-1] - reads[0] + 1 == len(reads):
        return slice(reads[0], reads[-1] + 1), planes  # A slice needs no copy.
    return np.array(reads, np.intp), planes
