"""A network of Boolean cells, in which equal cells are made once and constants fold away.

Node 0 is constant, nodes 1 to `inputs` are the inputs, and the cells follow in topological order.
A literal is `2 * node`, plus 1 if inverted, as in AIGER.
"""

from collections.abc import Iterable, Sequence

FALSE, TRUE = 0, 1
AND, XOR, MAJORITY = range(3)

Cell = tuple[int, int, int, int]
"""A kind and three literals. The last is `FALSE` for AND and XOR."""


class Cells:
    """A growing network. Each method takes literals and returns one."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.first = inputs + 1  # The node of cells[0].
        self.cells: list[Cell] = []
        self._known: dict[Cell, int] = {}

    @property
    def nodes(self) -> int:
        return self.first + len(self.cells)

    @property
    def input_literals(self) -> range:
        return range(2, 2 * self.first, 2)

    def and_(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or a ^ 1 == b:
            return FALSE
        if a in (TRUE, b):
            return b
        return self._cell((AND, a, b, FALSE))

    def or_(self, a: int, b: int) -> int:
        return self.and_(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        inverted = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a == b:
            return inverted
        return (b if a == FALSE else self._cell((XOR, a, b, FALSE))) ^ inverted

    def majority(self, a: int, b: int, c: int) -> int:
        a, b, c = sorted((a, b, c))
        if b in (a, c):
            return b
        if a ^ 1 == b:
            return c
        if b ^ 1 == c:
            return a
        if a <= TRUE:
            return self.or_(b, c) if a == TRUE else self.and_(b, c)
        inverted = a & 1  # Inverting every input inverts a majority.
        return self._cell((MAJORITY, a ^ inverted, b ^ inverted, c ^ inverted)) ^ inverted

    def all_of(self, literals: Iterable[int]) -> int:
        """The AND of any number of literals, as a balanced tree."""
        queue = list(literals) or [TRUE]
        for position in range(0, 2 * len(queue) - 2, 2):
            queue.append(self.and_(queue[position], queue[position + 1]))
        return queue[-1]

    def any_of(self, literals: Iterable[int]) -> int:
        return self.all_of(literal ^ 1 for literal in literals) ^ 1

    def add(self, kind: int, a: int, b: int, c: int) -> int:
        """A cell of any kind, as when copying from another network."""
        if kind == AND:
            return self.and_(a, b)
        return self.xor(a, b) if kind == XOR else self.majority(a, b, c)

    def cone(self, literals: Sequence[int]) -> list[int]:
        """The cells, as nodes in ascending order, on which the literals depend."""
        needed = bytearray(self.nodes)
        for literal in literals:
            needed[literal >> 1] = 1
        found = []
        for node in range(self.nodes - 1, self.inputs, -1):
            if needed[node]:
                _, a, b, c = self.cells[node - self.first]
                needed[a >> 1] = needed[b >> 1] = needed[c >> 1] = 1
                found.append(node)
        return found[::-1]

    def checkpoint(self) -> None:
        """Called often while a wide unit is lowered, so that a subclass can stop the work."""

    def _cell(self, cell: Cell) -> int:
        literal = self._known.get(cell)
        if literal is None:
            literal = self._known[cell] = 2 * (self.first + len(self.cells))
            self.cells.append(cell)
        return literal


def apply(kind: int, a: int, b: int, c: int) -> int:
    """A cell on truth tables held in integers, in which `~` inverts."""
    if kind == AND:
        return a & b
    return a ^ b if kind == XOR else (a & b) | (c & (a | b))
