"""Truth tables, held in integers, of the cells between some leaves and a root."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache

from perceptron_net.logic.cells import AND, FALSE, XOR, Cells


def support_of(cells: Cells, literals: Sequence[int]) -> tuple[list[int], list[int]]:
    """The inputs and the cells on which the literals depend, as nodes in ascending order."""
    nodes = _reached(cells, (literal >> 1 for literal in literals), (0,))
    return [n for n in nodes if n < cells.first], [n for n in nodes if n >= cells.first]


def truth_tables(
    cells: Cells, leaves: Sequence[int], cone: Sequence[int], literals: Sequence[int]
) -> list[int]:
    """Bit r of a table is its value when leaf i is bit i of r. `cone` ascends from the leaves."""
    ones, columns = _columns(len(leaves))
    tables = dict(zip(leaves, columns, strict=True))
    tables[0] = 0
    evaluate_cone(cells, cone, tables, ones)
    return [tables[literal >> 1] ^ ones * (literal & 1) for literal in literals]


def cone_values(cells: Cells, root: int, known: dict[int, int]) -> int:
    """The values of `root`, a row in each bit, from those of `known` nodes, which gain the rest."""
    known[0] = 0
    evaluate_cone(cells, _reached(cells, [root], known), known, -1)
    return known[root]


def copy_cone(
    cells: Cells, cone: Sequence[int], into: Cells, leaves: Mapping[int, int]
) -> dict[int, int]:
    """The literal that each node of `cone` gets in another network, given those of its leaves."""
    made = {0: FALSE, **leaves}
    for node in cone:
        kind, a, b, c = cells.cells[node - cells.first]
        made[node] = into.add(
            kind, made[a >> 1] ^ a & 1, made[b >> 1] ^ b & 1, made[c >> 1] ^ c & 1
        )
    return made


def _reached(cells: Cells, roots: Iterable[int], leaves: Container[int]) -> list[int]:
    """The roots and the nodes that they depend on, short of the leaves, in ascending order."""
    seen, pending, first = set(), list(roots), cells.first
    while pending:
        if (node := pending.pop()) not in leaves and node not in seen:
            seen.add(node)
            if node >= first:
                _, a, b, c = cells.cells[node - first]
                pending += (a >> 1, b >> 1, c >> 1)
    return sorted(seen)


def evaluate_cone(cells: Cells, cone: Sequence[int], tables: dict[int, int], ones: int) -> None:
    """Add the table of each cell of `cone` to the `tables` of its leaves. `ones` is all true."""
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


@cache
def _columns(count: int) -> tuple[int, list[int]]:
    if not count:
        return 1, []
    (ones, columns), half = _columns(count - 1), 1 << count - 1
    return ones << half | ones, [*(column << half | column for column in columns), ones << half]
