"""Bringing out the adders in logic that has been optimised across their boundaries.

Such logic repeats a sum in several forms, or never makes it at all. So wherever a node proves to
be a sum or a carry, it is rebuilt as one, and the adder's other output is made as well, for later
nodes to be matched against. The proofs are truth tables over a few nearby leaves.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from perceptron_net.logic.cells import AND, FALSE, TRUE, Cells
from perceptron_net.logic.small_cones import truth_tables

_LEAVES, _CONE, _READERS = 12, 32, 24


def uncovered(cells: Cells, outputs: Sequence[int]) -> tuple[Cells, list[int]]:
    """The same outputs, from cells in which sums and carries are XOR and MAJORITY."""
    new = _Rebuilt(cells.inputs)
    made = dict(enumerate((FALSE, *cells.input_literals)))
    for node in cells.cone(outputs):
        kind, *operands = cells.cells[node - cells.first]
        literal = new.cells.add(kind, *(made[o >> 1] ^ o & 1 for o in operands))
        made[node] = new.matched(literal >> 1) ^ literal & 1
    return new.cells, [made[literal >> 1] ^ literal & 1 for literal in outputs]


class _Rebuilt:
    """The new cells, and which of them are digits: inputs, sums and carries."""

    def __init__(self, inputs: int) -> None:
        self.cells = Cells(inputs)
        self.digits = set(range(inputs + 1))
        self.readers: dict[int, list[int]] = defaultdict(list)  # Digits, by their first operand.

    def operands(self, node: int) -> list[int]:
        return [o >> 1 for o in self.cells.cells[node - self.cells.first][1:] if o != FALSE]

    def is_and(self, node: int) -> bool:
        return node >= self.cells.first and self.cells.cells[node - self.cells.first][0] == AND

    def digit(self, literal: int) -> int:
        if literal >> 1 not in self.digits:
            self.digits.add(literal >> 1)
            self.readers[self.operands(literal >> 1)[0]].append(literal >> 1)
        return literal

    def matched(self, node: int) -> int:
        """A literal that is equal to the node: a digit, if it can be one."""
        if node in self.digits:
            return 2 * node
        leaves, cone = self.window(node)
        divisors = sorted(n for n in (*leaves, *cone) if n in self.digits)
        ones, wanted, *tables = truth_tables(
            self.cells, leaves, cone, [TRUE, 2 * node, *(2 * n for n in divisors)]
        )
        literal_of: dict[int, int] = {}
        for divisor, table in zip(divisors, tables, strict=True):
            literal_of.setdefault(table, 2 * divisor)
            literal_of.setdefault(table ^ ones, 2 * divisor + 1)
        if wanted in literal_of:
            return literal_of[wanted]
        for table in tables:
            if table ^ wanted in literal_of and _independent(table, wanted, ones):
                return self.digit(self.cells.xor(literal_of[table], literal_of[table ^ wanted]))
        if three := _majority(wanted, literal_of, ones):
            a, b, c = (literal_of[table] for table in three)
            self.matched(self.cells.xor(self.matched(self.cells.xor(a, b) >> 1), c) >> 1)
            return self.digit(self.cells.majority(a, b, c))
        plain = [t for t, literal in literal_of.items() if not self.is_and(literal >> 1)]
        for inverted, table in enumerate((wanted, wanted ^ ones)):
            for x, y in combinations([t for t in plain if t & table == table], 2):
                if x & y == table and _independent(x, y, ones):
                    a, b = literal_of[x], literal_of[y]
                    self.matched(self.cells.xor(a, b) >> 1)
                    return self.digit(self.cells.and_(a, b)) ^ inverted
        return 2 * node

    def window(self, node: int) -> tuple[list[int], list[int]]:
        """A few leaves that settle the node, and the cells on them: its cone, and other digits."""
        leaves, inside = [node], {node}
        for _ in range(_CONE):
            growths = [
                (leaf in self.digits, sum(o not in inside for o in self.operands(leaf)) - 1, place)
                for place, leaf in enumerate(leaves)
                if leaf >= self.cells.first
            ]
            growths = [growth for growth in growths if len(leaves) + growth[1] <= _LEAVES]
            if not growths:
                break
            opened = leaves.pop(min(growths)[2])
            leaves += [o for o in self.operands(opened) if o not in inside]
            inside.update(leaves)
        for member in (members := sorted(inside)):
            for reader in self.readers.get(member, ())[-_READERS:]:
                if reader not in inside and inside.issuperset(self.operands(reader)):
                    inside.add(reader)
                    members.append(reader)
        return leaves, sorted(inside.difference(leaves))


def _independent(x: int, y: int, ones: int) -> bool:
    return all((x & y, x & ~y, y & ~x, ones ^ (x | y)))


def _majority(wanted: int, tables: Iterable[int], ones: int) -> tuple[int, int, int] | None:
    """Three independent tables whose majority is `wanted`: no two are wrong on the same row."""
    errors = [e for table in tables if 2 * (e := table ^ wanted).bit_count() < ones.bit_count()]
    # Earlier tables are tried first. A carry is the majority of an adder's three inputs, but also
    # of two of them and the inverted sum.
    for count, z in enumerate(errors):
        for x, y in combinations([error for error in errors[:count] if not error & z], 2):
            cases = (x, y, z, ones ^ (x | y | z))
            if not x & y and all(0 != case & wanted != case for case in cases):
                return x ^ wanted, y ^ wanted, z ^ wanted
    return None
