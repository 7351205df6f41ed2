"""The array evaluator: for each block of units in a layer, a product, popcounts or cutoffs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import FIRST_INPUT, Circuit, per_circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.numeric.signs import Array, Planes, signs
from perceptron_net.simulation.cutoffs import CutoffLayer, cutoff_layer
from perceptron_net.simulation.packing import padded_values

if TYPE_CHECKING:
    from perceptron_net.simulation.popcount import PopcountLayer

# A block's matrix may hold this many entries for each real wire. Beyond that, the zeros cost
# more than another product would.
_SPARSEST = 24
_VALUES_AT_ONCE = 1 << 20
_POPCOUNT_FAN_IN = 8
_FEWEST_CUTOFFS = 16  # Fewer cost less as part of a product.


@dataclass(frozen=True, eq=False)
class Block:
    """Units that one product decides. The rows of `planes` are `reals`, and then `reads`.

    `reals` are columns of the input rows, if any. `reads` and `writes` are columns of the values.
    """

    reals: slice | Array | None
    reads: slice | Array
    writes: slice
    planes: Planes
    strict: bool


@dataclass(frozen=True, eq=False)
class Plan:
    """Blocks in order. Values sit in a column for each signal, with each block's side by side."""

    blocks: "list[Block | CutoffLayer | PopcountLayer]"
    outputs: Array


def run_arrays(circuit: Circuit, rows: Array, *, popcount: bool = False) -> Array:
    """Boolean (n, outputs) for (n, inputs) rows in which bits are 0 and 1."""
    plan = popcount_plan(circuit) if popcount else product_plan(circuit)
    result = np.empty((len(rows), len(plan.outputs)), bool)
    step = max(16, _VALUES_AT_ONCE * (2 if popcount else 1) // len(circuit.names))
    step = -(-len(rows) // max(1, round(len(rows) / step))) or 1  # No short chunk at the end.
    for start in range(0, len(rows), step):
        values = signal_values(circuit, plan, rows[start : start + step])
        result[start : start + step] = values[:, plan.outputs]
    return result


def signal_values(circuit: Circuit, plan: Plan, rows: Array) -> Array:
    """Each signal's bit on each row, in the plan's columns. Those of real inputs mean nothing."""
    store = padded_values(len(rows), len(circuit.names))
    values = store[: len(rows), : len(circuit.names)]
    values[:, :FIRST_INPUT] = (0, 1)
    if len(circuit.reals) < rows.shape[1]:
        values[:, FIRST_INPUT : circuit.first_unit] = rows == 1 if circuit.reals else rows
    for block in plan.blocks:
        if isinstance(block, CutoffLayer):
            values[:, block.writes] = block.fired(rows).view(np.uint8)
            continue
        if not isinstance(block, Block):
            block.run(store)
            continue
        read = values[:, block.reads]
        if block.reals is not None:
            reals = rows[:, block.reals]
            read = np.hstack([reals, read.astype(rows.dtype)]) if read.size else reals
        sums = signs(read, block.planes, bits=block.reals is None)
        values[:, block.writes] = (sums > 0 if block.strict else sums >= 0).view(np.uint8)
    return values


def suits_popcount(unit: ExactUnit, reals: frozenset[int]) -> bool:
    """Whether the unit is wide, and weighs bits by −1 and +1 alone."""
    wide = len(unit.weights) >= _POPCOUNT_FAN_IN
    return wide and {-1, 1}.issuperset(unit.weights) and reals.isdisjoint(unit.sources)


def _reads_one_real(unit: ExactUnit, reals: frozenset[int]) -> bool:
    return len(unit.sources) == 1 and unit.sources[0] in reals


@per_circuit
def product_plan(circuit: Circuit) -> Plan:
    return _plan(circuit, popcount=False)


@per_circuit
def popcount_plan(circuit: Circuit) -> Plan:
    return _plan(circuit, popcount=True)


def _plan(circuit: Circuit, *, popcount: bool) -> Plan:
    level = levels(circuit)
    units = dict(enumerate(exact_form(circuit), circuit.first_unit))
    column = list(range(len(circuit.names)))
    used = circuit.first_unit
    blocks: list[Block | CutoffLayer | PopcountLayer] = []
    single = {s: unit for s, unit in units.items() if _reads_one_real(unit, circuit.reals)}
    if len(single) >= _FEWEST_CUTOFFS:
        reads = _columns([unit.sources[0] - FIRST_INPUT for unit in single.values()])
        blocks.append(cutoff_layer(list(single.values()), reads, used))
        for signal in single:
            column[signal] = used
            used += 1
            del units[signal]

    layers: dict[tuple[int, bool, bool, bool], list[int]] = defaultdict(list)
    for signal, unit in units.items():
        counted = popcount and suits_popcount(unit, circuit.reals)
        bits = circuit.reals.isdisjoint(unit.sources)
        layers[level[signal], counted, bits, unit.strict].append(signal)
    for (_, counted, _, _), layer in sorted(layers.items()):
        for signals in [layer] if counted else dense_runs(layer, units):
            members = [units[signal] for signal in signals]
            if counted:
                from perceptron_net.simulation.popcount import popcount_layer  # This loads LLVM.

                blocks.append(popcount_layer(members, column, used))
            else:
                blocks.append(_block(members, circuit.reals, column, used))
            for signal in signals:
                column[signal] = used
                used += 1
    return Plan(blocks, np.array([column[signal] for signal in circuit.output_signals]))


def dense_runs(layer: Sequence[int], units: dict[int, ExactUnit]) -> Iterator[list[int]]:
    """A layer's signals in runs that share enough sources to be one matrix."""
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


def _block(
    units: Sequence[ExactUnit], reals: frozenset[int], column: Sequence[int], first: int
) -> Block:
    sources = {source for unit in units for source in unit.sources}
    numbers, bits = sorted(sources & reals), sorted(sources - reals, key=column.__getitem__)
    row = {source: position for position, source in enumerate([*numbers, *bits])}
    weights = np.zeros((len(sources), len(units)), object)
    for position, unit in enumerate(units):
        weights[[row[source] for source in unit.sources], position] = unit.weights
    return Block(
        _columns([source - FIRST_INPUT for source in numbers]) if numbers else None,
        _columns([column[source] for source in bits]),
        slice(first, first + len(units)),
        Planes(weights, np.array([-unit.threshold for unit in units], object)),
        units[0].strict,
    )


def _columns(numbers: list[int]) -> slice | Array:
    if numbers and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return slice(numbers[0], numbers[-1] + 1)  # A slice needs no copy.
    return np.array(numbers, np.intp)
