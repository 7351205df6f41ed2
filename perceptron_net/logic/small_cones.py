"""Truth tables, held in integers, of cells that depend on few nodes."""

from collections.abc import Sequence
from functools import cache

from perceptron_net.logic.cells import AND, XOR, Cells


def support_of(cells: Cells, literals: Sequence[int]) -> tuple[list[int], list[int]]:
    """The inputs and the cells on which the literals depend, as nodes in ascending order."""
    seen, pending = {0}, [literal >> 1 for literal in literals]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            if node >= cells.first:
                _, a, b, c = cells.cells[node - cells.first]
                pending += (a >> 1, b >> 1, c >> 1)
    nodes = sorted(seen)[1:]
    return [n for n in nodes if n < cells.first], [n for n in nodes if n >= cells.first]


def truth_tables(
    cells: Cells, leaves: Sequence[int], cone: Sequence[int], literals: Sequence[int]
) -> list[int]:
    """Bit r of a table is its value when leaf i is bit i of r. `cone` ascends from the leaves."""
    ones, columns = _columns(len(leaves))
    tables = dict(zip(leaves, columns, strict=True))
    tables[0] = 0
    rows, first = cells.cells, cells.first
    # This is `cells.apply`, kept to positive integers, on which Python is several times quicker.
    for node in cone:
        kind, a, b, c = rows[node - first]
        x = tables[a >> 1] ^ ones if a & 1 else tables[a >> 1]
        y = tables[b >> 1] ^ ones if b & 1 else tables[b >> 1]
        if kind == AND:
            tables[node] = x & y
        elif kind == XOR:
            tables[node] = x ^ y
        else:
            tables[node] = x & y | (x | y) & (tables[c >> 1] ^ ones if c & 1 else tables[c >> 1])
    return [tables[literal >> 1] ^ ones * (literal & 1) for literal in literals]


@cache
def _columns(count: int) -> tuple[int, list[int]]:
    if not count:
        return 1, []
    (ones, columns), half = _columns(count - 1), 1 << count - 1
    return ones << half | ones, [*(column << half | column for column in columns), ones << half]
