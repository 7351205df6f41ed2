"""Taking many steps of a clocked circuit, on whichever evaluator will finish first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from perceptron_net.circuit.model import Circuit, Port, per_clocked_circuit
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.wiring import levels, renumbered
from perceptron_net.logic.traversal import depth_first
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation.engines import Cost, Engine, costs, estimated_cells, quickest
from perceptron_net.simulation.evaluation import output_bits

if TYPE_CHECKING:
    from perceptron_net.simulation.running.lanes import Lanes

_RUNS_AT_ONCE = 256
_ROUND_PIECE = 64 * 240  # Steps that `lanes` can cut into round stretches, with none left over.
_STEPS_IN_A_PIECE = 4 * _ROUND_PIECE
_BYTES_IN_A_PIECE = 1 << 24
_SECONDS_IN_A_PIECE = 0.5  # So that progress shows, and Ctrl-C is prompt.

# Rough seconds, as in `engines.Cost`.
_CALL = 5e-6
_GROUP = 2e-4
_ARRAY_LAYER = 2e-5
_CELL: dict[Engine, float] = {"interpreted": 2e-9, "unrolled": 2e-10}


class Machine:
    """A circuit's step, without the units and the state that cannot reach the `watched` signals."""

    def __init__(self, circuit: Circuit, watched: tuple[int, ...]) -> None:
        self.step, self.kept = _pruned(circuit, watched)
        self.watched = len(watched)
        self._asked = 0  # Earlier runs count, so that a loop of them earns its setup.

    def pieces(
        self,
        start: Array,
        inputs: Callable[[int, int], Array],
        steps: int,
        out: Array | None = None,
    ) -> Iterator[tuple[Array, Array]]:
        """The inputs and the watched bits of consecutive steps, each as (runs, steps, bits).

        `start` is (runs, state bits), and `inputs` gives those from one step up to another.
        The watched bits are views of `out`, if that is given.
        """
        state, runs = np.ascontiguousarray(start[:, self.kept]), len(start)
        self._asked += steps
        known = self._costs(runs)
        engine = quickest(known, self._asked)
        width = len(self.step.input_names) - len(self.kept) + self.watched
        fitting = _BYTES_IN_A_PIECE // (min(runs, _RUNS_AT_ONCE) * width)
        size = min(fitting, _STEPS_IN_A_PIECE, int(_SECONDS_IN_A_PIECE / known[engine].row))
        for piece in ranges(steps, max(size - size % _ROUND_PIECE or size, 1)):
            rows = inputs(piece.start, piece.stop)
            shape = (runs, len(piece), self.watched)
            shown = np.empty(shape, np.uint8) if out is None else out[:, piece.start : piece.stop]
            if engine in _CELL:
                self._lanes.advance(state, rows, shown, steps / piece.stop)
            elif self.kept:
                self._step_by_step(engine, state, rows, shown)
            else:  # With no state, steps are only rows.
                flat = rows.reshape(runs * len(piece), rows.shape[2])
                shown[:] = output_bits(self.step, flat).reshape(shape)
            yield rows, shown

    def _costs(self, runs: int) -> dict[Engine, Cost]:
        """With a step of all the runs as the `row`."""
        found, groups = {}, -(-runs // _RUNS_AT_ONCE)
        for engine, cost in costs(self.step).items():
            if engine in _CELL:
                cells = estimated_cells(self.step) + len(self.step.output_names)
                found[engine] = Cost(cost.setup + _GROUP * groups, _CELL[engine] * cells * groups)
            else:
                layers = 0 if engine == "definition" else 1 + max(levels(self.step))
                found[engine] = Cost(cost.setup, _CALL + _ARRAY_LAYER * layers + runs * cost.row)
        return found

    def _step_by_step(self, engine: Engine, state: Array, rows: Array, shown: Array) -> None:
        for step in range(rows.shape[1]):
            both = np.concatenate([rows[:, step], state], axis=1)
            results = output_bits(self.step, both, engine)
            shown[:, step], state[:] = results[:, : self.watched], results[:, self.watched :]

    @cached_property
    def _lanes(self) -> "Lanes":
        from perceptron_net.simulation.running.lanes import Lanes  # LLVM is slow to load.

        return Lanes(self.step, {e: cost for e, cost in self._costs(1).items() if e in _CELL})


def machine_for(circuit: Circuit, watched: tuple[int, ...]) -> Machine:
    """The machine, which is kept on its circuit with the code that it has compiled."""
    machines = _machines(circuit)
    if watched not in machines:
        machines[watched] = Machine(circuit, watched)
    return machines[watched]


@per_clocked_circuit
def _machines(circuit: Circuit) -> dict[tuple[int, ...], Machine]:
    return {}


def _pruned(circuit: Circuit, watched: tuple[int, ...]) -> tuple[Circuit, list[int]]:
    """A step to the watched signals and the state that they need, and that state's positions."""
    step, first = step_of(circuit), circuit.first_state
    sources = [(signal,) for signal in circuit.next_signals] + [u.sources for u in step.units]
    needed = sorted(depth_first(watched, first, lambda signal: sources[signal - first]))
    moved = list(range(len(circuit.names)))
    for new, old in enumerate(needed, first):
        moved[old] = new
    kept = [signal - first for signal in needed if signal < circuit.first_unit]
    units = [step.units[signal - circuit.first_unit] for signal in needed[len(kept) :]]
    results = [*watched, *(circuit.next_signals[position] for position in kept)]
    state = Port("state", tuple(range(first, first + len(kept))))
    pruned = replace(
        step,
        inputs=(*circuit.inputs, state) if kept else circuit.inputs,
        outputs=(Port("results", tuple([moved[signal] for signal in results])),),
        units=tuple(renumbered(units, moved)),
        instances=(),
    )
    return pruned, kept
