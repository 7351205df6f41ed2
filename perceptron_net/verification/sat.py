"""The SAT core: CaDiCaL on a growing network of cells."""

import math
import time
from collections.abc import Sequence
from typing import Literal

from perceptron_net.logic.cells import AND, XOR, Cells
from perceptron_net.verification.deadline import Deadline

Assignment = dict[int, bool]
"""A value for some input bits, by position. The others may have any."""

# The solver cannot be stopped from outside, so it runs for a number of conflicts at a time. That
# number is steered to keep each run near this many seconds, for Ctrl-C and the timeout.
_SLICE = 0.25
_FIRST_SLICE, LEAST_SLICE = 200, 20
_SATISFIABLE, _UNSATISFIABLE = 1, -1


class Sat:
    """Asks whether literals can be true together. A cell gets its clauses when first needed."""

    def __init__(self, cells: Cells, deadline: Deadline) -> None:
        from pysat.solvers import Cadical195, pysolvers  # Slow to load, and small proofs need none.

        self._calls = pysolvers
        self.cells, self.deadline = cells, deadline
        self._solver = Cadical195(bootstrap_with=[[-1]])
        self._literals = {0: 1, 1: -1}  # The solver's, for ours.
        self._inputs: dict[int, int] = {}  # The variable of each input position.
        self._slice = _FIRST_SLICE

    def satisfy(
        self, literals: Sequence[int], conflicts: float = math.inf
    ) -> Assignment | Literal[False] | None:
        """Inputs that make every literal true; False if none do; None past so many conflicts."""
        assumptions = [self._encoded(literal) for literal in literals]
        while conflicts > 0:
            self.deadline.check()
            budget, started = int(min(conflicts, self._slice)), time.monotonic()
            self._solver.conf_budget(budget)
            # The 0 keeps Python's own handler for Ctrl-C. With 1, which `solve_limited` passes,
            # a signal jumps out of the solver and leaves it broken.
            status = self._calls.cadical195_solve_lim(self._solver.cadical, assumptions, 0)
            if status == _UNSATISFIABLE:
                return False
            if status == _SATISFIABLE:
                model = self._calls.cadical195_model(self._solver.cadical)
                return {position: model[v - 1] > 0 for position, v in self._inputs.items()}
            conflicts -= budget
            if budget == self._slice:
                growth = min(2, _SLICE / max(time.monotonic() - started, 1e-6))
                self._slice = max(LEAST_SLICE, int(budget * growth))
        return None

    def require(self, literal: int) -> None:
        """Make the literal true in every later answer."""
        self._solver.add_clause([self._encoded(literal)])

    def differ(self, x: int, y: int, conflicts: float) -> Assignment | Literal[False] | None:
        """Inputs on which two literals differ, answering as `satisfy` does."""
        for pair in ((x, y ^ 1), (x ^ 1, y)):
            if (answer := self.satisfy(pair, conflicts)) is not False:
                return answer
            self._solver.add_clause([-self._literals[literal] for literal in pair])
        return False

    def _encoded(self, literal: int) -> int:
        known, cells = self._literals, self.cells
        pending, nodes = [literal >> 1], set()
        while pending:
            if 2 * (node := pending.pop()) not in known and node not in nodes:
                nodes.add(node)
                if node >= cells.first:
                    _, a, b, c = cells.cells[node - cells.first]
                    pending += (a >> 1, b >> 1, c >> 1)
        for node in sorted(nodes):
            own = len(known) // 2 + 1
            known[2 * node], known[2 * node + 1] = own, -own
            if node < cells.first:
                self._inputs[node - 1] = own
                continue
            kind, a, b, c = cells.cells[node - cells.first]
            for clause in _clauses(kind, own, known[a], known[b], known[c]):
                self._solver.add_clause(clause)
        return known[literal]


def _clauses(kind: int, y: int, a: int, b: int, c: int) -> tuple[tuple[int, ...], ...]:
    if kind == AND:
        return (-y, a), (-y, b), (y, -a, -b)
    if kind == XOR:
        return (-y, a, b), (-y, -a, -b), (y, -a, b), (y, a, -b)
    return (-y, a, b), (-y, a, c), (-y, b, c), (y, -a, -b), (y, -a, -c), (y, -b, -c)
