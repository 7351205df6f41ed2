"""Collapsing chains of AND and OR gates into units, by technology mapping.

The AND of a unit and one more signal is still a unit, and so is its inverse. So a whole path down
through AND cells is one unit on the signals at its sides, for as long as the limits allow. Each
node takes its earliest path, and then, where there is time to spare, its cheapest.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from perceptron_net.logic.cells import AND, FALSE, Cells
from perceptron_net.synthesis.cell_mapping import emit_cell
from perceptron_net.synthesis.network import Assembler, ExactNetwork, Limits

_CELLS = 60_000
_PASSES = 2


class _Path(NamedTuple):
    """The AND of the literals `sides` and of the path `below`, which may be `inverted`.

    As a unit with positive weights, its threshold is `needed`, and each side weighs `spare`.
    """

    flow: float  # Area flow: the units below it, each shared out among its readers.
    level: int  # Of the latest signal that it reads.
    needed: int
    spare: int
    fan_in: int
    sides: tuple[int, ...]
    below: "_Path | None" = None
    inverted: int = 0


def with_chains(cells: Cells, outputs: Sequence[int], limits: Limits) -> ExactNetwork | None:
    """A shallow network for the outputs, and then a small one; None if there are too many cells."""
    nodes = cells.cone(outputs)
    if len(nodes) > _CELLS:
        return None
    reads: dict[int, Sequence[int]] = {n: cells.cells[n - cells.first][1:] for n in nodes}
    readers = [float(count) for count in _uses(cells, reads, outputs)]
    deadlines = [0] * cells.nodes
    for _ in range(_PASSES):
        best, levels = _cheapest(cells, nodes, readers, deadlines, limits)
        reads |= {node: _unit(path)[0] for node, path in best.items()}
        uses = _uses(cells, reads, outputs)
        readers = [(before + 2 * now) / 3 for before, now in zip(readers, uses, strict=True)]
        deadlines = [max(levels[literal >> 1] for literal in outputs)] * cells.nodes
        for node in filter(uses.__getitem__, reversed(nodes)):
            latest = deadlines[node] - (1 if node in best else 2)
            for literal in reads[node]:
                deadlines[literal >> 1] = min(deadlines[literal >> 1], latest)

    assembler = Assembler(cells.inputs)
    made = dict(enumerate((FALSE, *assembler.input_literals)))
    for node in filter(uses.__getitem__, nodes):
        literals = [made[literal >> 1] ^ literal & 1 for literal in reads[node]]
        if node in best:
            made[node] = assembler.unit(literals, _unit(best[node])[1], best[node].needed)
        else:
            made[node] = emit_cell(assembler, cells.cells[node - cells.first][0], literals, limits)
    return assembler.finish([made[literal >> 1] ^ literal & 1 for literal in outputs])


def _uses(cells: Cells, reads: dict[int, Sequence[int]], outputs: Sequence[int]) -> list[int]:
    uses = [0] * cells.nodes
    for literal in outputs:
        uses[literal >> 1] += 1
    for node in reversed(reads):
        for literal in reads[node] if uses[node] else ():
            uses[literal >> 1] += 1
    return uses


def _cheapest(
    cells: Cells, nodes: Sequence[int], readers: Sequence[float], deadlines: Sequence[int],
    limits: Limits,
) -> tuple[dict[int, _Path], list[int]]:  # fmt: skip
    """Each AND cell's cheapest path among those that are least late, and each node's level."""
    flows, levels = [0.0] * cells.nodes, [0] * cells.nodes
    paths: dict[int, list[_Path]] = {}
    best = {}

    def alone(literal: int) -> _Path:
        return _Path(flows[literal >> 1], levels[literal >> 1], 1, 1, 1, (literal,))

    def plain_ands(literal: int) -> list[_Path]:
        opened = () if literal & 1 else paths.get(literal >> 1, ())
        return [alone(literal), *(path for path in opened if not path.below)]

    for node in nodes:
        kind, a, b, c = cells.cells[node - cells.first]
        if kind != AND:
            flows[node] = _shared(2, sum(flows[o >> 1] for o in (a, b, c)), readers[node])
            levels[node] = 2 + max(levels[o >> 1] for o in (a, b, c))
            continue
        found = [
            longer
            for down, side in ((a, b), (b, a))
            for gate in plain_ands(side)
            for path in (alone(down), *paths.get(down >> 1, ()))
            if (longer := _extended(path, down & (path.fan_in > 1), gate, limits))
        ]
        found.sort(key=partial(_rank, deadlines[node]))
        best[node] = found[0]
        flows[node], levels[node] = _shared(1, found[0].flow, readers[node]), found[0].level + 1
        # Keep costlier paths too: a reader may prefer a narrower, shallower or plain AND one.
        kept: dict[tuple[int, bool], _Path] = {}
        for path in found:
            kept.setdefault((path.fan_in, not path.below), path)
        paths[node] = list(kept.values())
    return best, levels


def _rank(deadline: int, path: _Path) -> tuple[float, ...]:
    return max(path.level + 1, deadline), path.flow, path.level, path.needed, path.spare


def _extended(path: _Path, inverted: int, gate: _Path, limits: Limits) -> _Path | None:
    """The AND of a path and a plain AND gate, if the limits allow it."""
    needed, spare = (path.spare, path.needed) if inverted else (path.needed, path.spare)
    fan_in = path.fan_in + gate.fan_in
    if fan_in > limits.fan_in or spare > limits.weight:
        return None
    flow, level = path.flow + gate.flow, max(path.level, gate.level)
    needed += spare * gate.fan_in
    if inverted or path.below:
        return _Path(flow, level, needed, spare, fan_in, gate.sides, path, inverted)
    return _Path(flow, level, needed, spare, fan_in, gate.sides + path.sides)


def _unit(path: _Path | None) -> tuple[list[int], list[int]]:
    """The literals that a path reads, and their weights."""
    literals, weights, inverted = [], [], 0
    while path:
        literals += [side ^ inverted for side in path.sides]
        weights += [path.spare] * len(path.sides)
        inverted ^= path.inverted
        path = path.below
    return literals, weights


def _shared(units: int, below: float, readers: float) -> float:
    """What one reader pays for a node. The cells below one that many read are needed anyway."""
    return units + below if readers < 1.5 else units / readers
