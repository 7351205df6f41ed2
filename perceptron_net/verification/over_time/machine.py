"""The part of a network with state that a goal depends on, at any step."""

from collections.abc import Mapping
from dataclasses import dataclass

from perceptron_net.circuit.model import FIRST_INPUT, LOW, Circuit, Delay, Port, Unit
from perceptron_net.logic.cells import AND, XOR, Cells
from perceptron_net.logic.small_cones import copy_cone

Run = list[dict[int, int]]
"""For each step, the bit of each of a machine's input nodes."""


@dataclass(frozen=True, eq=False)
class Machine:
    """`inputs`, the state bits that key `nexts` and `start`, and `cone` are nodes of `cells`."""

    cells: Cells
    goal: int
    inputs: list[int]
    nexts: dict[int, int]
    start: Mapping[int, int]
    cone: list[int]

    @staticmethod
    def of(
        cells: Cells, goal: int, nexts: Mapping[int, int], start: Mapping[int, int]
    ) -> "Machine":
        seen, pending = {0}, [goal >> 1]
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                if node >= cells.first:
                    pending += (literal >> 1 for literal in cells.cells[node - cells.first][1:])
                elif node in nexts:
                    pending.append(nexts[node] >> 1)
        nodes = sorted(seen)[1:]
        inputs = [node for node in nodes if node < cells.first and node not in nexts]
        kept = {node: nexts[node] for node in nodes if node in nexts}
        cone = [node for node in nodes if node >= cells.first]
        return Machine(cells, goal, inputs, kept, {node: start[node] for node in kept}, cone)

    def copy_step(self, into: Cells, given: Mapping[int, int]) -> tuple[int, dict[int, int]]:
        """The goal and the next state in another network, `given` its inputs and state there."""
        made = copy_cone(self.cells, self.cone, into, given)
        nexts = {node: made[x >> 1] ^ x & 1 for node, x in self.nexts.items()}
        return made[self.goal >> 1] ^ self.goal & 1, nexts

    def as_circuit(self) -> Circuit:
        """A clocked circuit for the evaluators, whose one output is the goal."""
        leaves = [*self.inputs, *self.nexts]
        signals = {0: LOW} | {node: s for s, node in enumerate(leaves, FIRST_INPUT)}
        units: list[Unit] = []

        def at_least(needed: int, *literals: int) -> int:
            sources = tuple(signals[literal >> 1] for literal in literals)
            weights = tuple(-1 if literal & 1 else 1 for literal in literals)
            return unit(sources, weights, weights.count(-1) - needed + 1)

        def unit(sources: tuple[int, ...], weights: tuple[int, ...], bias: int) -> int:
            units.append(Unit(f"u{len(units)}", sources, weights, bias))
            return FIRST_INPUT + len(leaves) + len(units) - 1

        for node in self.cone:
            kind, a, b, c = self.cells.cells[node - self.cells.first]
            if kind == XOR:
                signals[node] = unit((at_least(1, a, b), at_least(2, a, b)), (1, -1), 0)
            else:
                signals[node] = at_least(2, a, b) if kind == AND else at_least(2, a, b, c)
        inputs = tuple(Port(f"x{node}", (signals[node],)) for node in self.inputs)
        goal = Port("goal", (at_least(1, self.goal),))
        delays = [Delay(f"q{n}", at_least(1, x), self.start[n]) for n, x in self.nexts.items()]
        return Circuit("machine", inputs, (goal,), tuple(units), delays=tuple(delays))
