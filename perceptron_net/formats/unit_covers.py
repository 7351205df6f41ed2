"""A circuit as covers, for the writers of formats that keep each unit's name."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from perceptron_net import limits
from perceptron_net.circuit.exact_form import exact_form
from perceptron_net.circuit.model import FIRST_INPUT, HIGH, Circuit
from perceptron_net.circuit.names import claim_name
from perceptron_net.formats.covers import Cover
from perceptron_net.formats.netlist import Names
from perceptron_net.formats.two_level import irredundant_cubes
from perceptron_net.logic.cells import AND, MAJORITY, TRUE, XOR, Cells
from perceptron_net.logic.lowering import lower_unit

PARITY_CUBES = ("01", "10")
_CUBES = {AND: ("11",), XOR: PARITY_CUBES, MAJORITY: ("11-", "1-1", "-11")}
_INVERTED = {"0": "1", "1": "0", "-": "-"}


def covers_of(circuit: Circuit, names: Names, *, widest_gate: int, small: int) -> Iterator[Cover]:
    """A cover for each AND or OR of up to `widest_gate` inputs and each unit of up to `small`.

    Any other unit is lowered, and gives a cover for each of its cells.
    """
    cells_made = 0
    for signal, (signals, weights, threshold, _) in enumerate(
        exact_form(circuit), circuit.first_unit
    ):
        name, sources = names.signals[signal], [names.signals[source] for source in signals]
        shape = _as_gate(weights, threshold) if len(weights) <= widest_gate else None
        if shape:
            yield Cover(name, sources if any(shape[0]) else (), *shape)
        elif len(weights) <= small:
            yield Cover(name, sources, _prime_cubes(weights, threshold))
        else:
            cells = Cells(len(sources))
            root = lower_unit(cells, cells.input_literals, weights, threshold)
            cells_made += len(cells.cells)
            limits.require(cells_made, limits.CELLS, "Boolean cells", circuit.location)
            yield from _cell_covers(cells, root, name, sources, names.taken)
    for name, signal in zip(names.outputs, circuit.output_signals, strict=True):
        if signal < FIRST_INPUT:
            yield Cover(name, (), [""] * (signal == HIGH))
        elif name != names.signals[signal]:
            yield Cover(name, [names.signals[signal]], ["1"])


def _as_gate(weights: Sequence[int], threshold: int) -> tuple[list[str], bool] | None:
    """The one cube, and the value there, of a constant, an AND or an OR."""
    least, most = sum(w for w in weights if w < 0), sum(w for w in weights if w > 0)
    if not least < threshold <= most:
        return [""] * (threshold <= least), True
    step = min(map(abs, weights))
    if threshold > most - step:
        return ["".join("01"[weight > 0] for weight in weights)], True
    if threshold <= least + step:
        return ["".join("01"[weight < 0] for weight in weights)], False
    return None


@lru_cache(maxsize=1024)
def _prime_cubes(weights: tuple[int, ...], threshold: int) -> list[str]:
    rows = enumerate(product(*((0, weight) for weight in weights)))
    return irredundant_cubes(sum(1 << r for r, row in rows if sum(row) >= threshold), len(weights))


def _cell_covers(
    cells: Cells, root: int, name: str, sources: Sequence[str], taken: set[str]
) -> Iterator[Cover]:
    called = dict(enumerate(sources, 1))
    if root <= TRUE:
        yield Cover(name, (), [""] * root)
    elif root >> 1 in called:
        yield Cover(name, [called[root >> 1]], ["10"[root & 1]])
    for number, node in enumerate(cells.cone([root]), 1):
        kind, *literals = cells.cells[node - cells.first]
        literals = literals[: len(_CUBES[kind][0])]
        cubes = [
            "".join(_INVERTED[b] if s & 1 else b for b, s in zip(cube, literals, strict=True))
            for cube in _CUBES[kind]
        ]
        called[node] = name if node == root >> 1 else claim_name(f"{name}.{number}", taken)
        yield Cover(called[node], [called[s >> 1] for s in literals], cubes, 2 * node + 1 != root)
