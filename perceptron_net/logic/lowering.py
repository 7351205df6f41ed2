"""The one lowering of threshold units to Boolean cells.

A unit becomes a decision diagram where that is small, and otherwise an adder tree with a
comparison, so the size stays polynomial in the fan-in and the digits of the weights.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from perceptron_net import limits
from perceptron_net.circuit.exact_form import ExactUnit, exact_form
from perceptron_net.circuit.model import Circuit, per_circuit
from perceptron_net.errors import CircuitError, bits_hint, listed, option
from perceptron_net.logic.cells import FALSE, TRUE, Cells

_Diagram = tuple[tuple[int, int, int], ...]
"""Nodes (input, if high, if low), numbered from 2 after FALSE and TRUE. The last is the root."""


@dataclass(frozen=True, eq=False)
class Lowered:
    """A circuit as cells, with the literal of each signal and of each output bit."""

    cells: Cells
    signals: list[int]
    outputs: list[int]


@per_circuit
def lower(circuit: Circuit) -> Lowered:
    """The circuit in a network of its own, which is shared: add nothing to it."""
    cells = Cells(len(circuit.input_names))
    return lower_into(cells, circuit, cells.input_literals)


def lower_into(cells: Cells, circuit: Circuit, inputs: Sequence[int]) -> Lowered:
    """Add the circuit to `cells`, with a literal for each of its input bits."""
    require_bits(circuit, "Boolean logic")
    signals = lower_units(cells, exact_form(circuit), inputs)
    return Lowered(cells, signals, [signals[signal] for signal in circuit.output_signals])


def lower_units(cells: Cells, units: Sequence[ExactUnit], inputs: Sequence[int]) -> list[int]:
    """The literal of every signal, numbered as in a circuit with these units and inputs."""
    signals = [FALSE, TRUE, *inputs]
    for sources, weights, threshold, _ in units:
        signals.append(lower_unit(cells, [signals[s] for s in sources], weights, threshold))
    return signals


def require_bits(circuit: Circuit, purpose: str) -> None:
    """Refuse a circuit with real inputs, which `purpose` cannot take."""
    if circuit.reals:
        names = listed(circuit.names[signal] for signal in sorted(circuit.reals))
        width = option("width", {circuit.names[min(circuit.reals)]: 8})
        raise CircuitError(
            f"{purpose} needs inputs that are bits, but these are real: {names}. For whole "
            f"numbers, convert or save the circuit with the bits of each, as {width}."
            + bits_hint(circuit.location),
            circuit.location,
        )


def lower_unit(
    cells: Cells, literals: Sequence[int], weights: Sequence[int], threshold: int
) -> int:
    """The literal for `weights · literals >= threshold`."""
    order, sizes, needed = _normalised(tuple(weights), threshold)
    inputs = [literals[position] ^ inverted for position, inverted in order]
    total = sum(sizes)
    if needed <= 0 or needed > total:
        return TRUE if needed <= 0 else FALSE
    if needed > total - sizes[-1]:
        return cells.and_(*inputs) if len(inputs) == 2 else cells.all_of(inputs)
    if needed <= sizes[-1]:
        return cells.any_of(inputs)
    if len(sizes) == 3 and sizes[0] < needed <= sizes[1] + sizes[2]:
        return cells.majority(*inputs)
    if (diagram := _diagram(sizes, needed)) is None:
        return _at_least(cells, _add_up(cells, inputs, sizes), needed)
    made = [FALSE, TRUE]
    for position, high, low in diagram:
        # All weights are positive, so `low` implies `high`.
        made.append(cells.or_(made[low], cells.and_(inputs[position], made[high])))
    return made[-1]


@lru_cache(maxsize=1024)
def _normalised(
    weights: tuple[int, ...], threshold: int
) -> tuple[list[tuple[int, int]], tuple[int, ...], int]:
    """Positive weights, largest first: which input each reads and whether inverted, and the sum."""
    positions = sorted((p for p, w in enumerate(weights) if w), key=lambda p: -abs(weights[p]))
    needed = threshold - sum(weight for weight in weights if weight < 0)
    sizes = tuple(min(abs(weights[position]), max(needed, 1)) for position in positions)
    return [(position, int(weights[position] < 0)) for position in positions], sizes, needed


@lru_cache(maxsize=1024)
def _diagram(sizes: tuple[int, ...], needed: int) -> _Diagram | None:
    """The reduced decision diagram, or None if an adder tree would be smaller."""
    adder_cells = 2 * sum(size.bit_count() for size in sizes) + 8
    budget = 4096 if len(sizes) <= 20 else 4 * len(sizes)
    left = [*accumulate(reversed(sizes), initial=0)][::-1]
    # Downward: what may still be needed at each input, short of a settled answer.
    layers = [{needed}]
    for position, size in enumerate(sizes[:-1]):
        reachable = layers[-1].union([rest - size for rest in layers[-1]])
        layers.append({rest for rest in reachable if 0 < rest <= left[position + 1]})
        if (budget := budget - len(layers[-1])) < 0:
            return None
    # Upward: amounts with the same two futures share a node.
    nodes: dict[tuple[int, int, int], int] = {}
    below: dict[int, int] = {}
    for position in reversed(range(len(sizes))):
        here = {}
        for rest in sorted(layers[position]):
            high = TRUE if rest <= sizes[position] else below.get(rest - sizes[position], FALSE)
            low = below.get(rest, FALSE)
            here[rest] = (
                low if high == low else nodes.setdefault((position, high, low), len(nodes) + 2)
            )
        below = here
    return tuple(nodes) if len(nodes) <= adder_cells else None


def _add_up(cells: Cells, inputs: Sequence[int], sizes: Sequence[int]) -> list[int]:
    """The binary digits of the weighted sum, lowest first."""
    growth = 3 * sum(size.bit_count() for size in sizes)
    limits.require(cells.nodes + growth, limits.CELLS, "Boolean cells")
    columns: dict[int, list[int]] = defaultdict(list)
    for literal, size in zip(inputs, sizes, strict=True):
        cells.checkpoint()
        for place, digit in enumerate(reversed(f"{size:b}")):
            if digit == "1":
                columns[place].append(literal)
    digits = []
    for place in range(sum(sizes).bit_length()):
        column = columns[place] or [FALSE]
        position = 0
        while position + 1 < len(column):
            if not position % 3000:
                cells.checkpoint()
            a, b, c, *_ = *column[position : position + 3], FALSE
            position = min(position + 3, len(column))
            column.append(cells.xor(cells.xor(a, b), c))
            columns[place + 1].append(cells.majority(a, b, c))
        digits.append(column[-1])
    return digits


def _at_least(cells: Cells, digits: Sequence[int], needed: int) -> int:
    result = TRUE
    for place, digit in enumerate(digits):
        result = cells.and_(digit, result) if needed >> place & 1 else cells.or_(digit, result)
    return result
