"""Taking many steps of a clocked circuit, on whichever evaluator will finish first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from perceptron_net.circuit.model import Circuit, Port, per_clocked_circuit
from perceptron_net.circuit.stepping import step_of
from perceptron_net.circuit.wiring import cone, levels, renumbered
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation.engines import Cost, Engine, costs, estimated_cells, quickest
from perceptron_net.simulation.evaluation import output_bits
from perceptron_net.simulation.packing import pack, unpack

if TYPE_CHECKING:
    from perceptron_net.simulation.running.lanes import Kernel

_LANES = 64  # In a word.
_BYTES_IN_A_PIECE = 1 << 24
_SECONDS_IN_A_PIECE = 0.5  # So that progress shows, and Ctrl-C is prompt.
_BYTES_IN_THE_CACHE = 1 << 18

# Rough seconds, as in `engines.Cost`.
_CALL = 5e-6
_ARRAY_LAYER = 2e-5
_CELL: dict[Engine, float] = {"interpreted": 1.5e-9, "unrolled": 2e-10}


class Machine:
    """A circuit's step, without the units and the state that cannot reach the `watched` signals."""

    def __init__(self, circuit: Circuit, watched: tuple[int, ...]) -> None:
        self.step, self.kept = _pruned(circuit, watched)
        self.watched = len(watched)
        self._asked = 0  # Earlier runs count, so that a loop of them earns its setup.
        self._driven = 0
        self._kernels: dict[tuple[Engine, int], Kernel] = {}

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
        state, runs = start[:, self.kept], len(start)
        self._asked += steps
        known = self._costs(runs)
        engine = quickest(known, self._asked)
        width = len(self.step.input_names) - len(self.kept) + self.watched
        size = min(
            _BYTES_IN_A_PIECE // (runs * width), int(_SECONDS_IN_A_PIECE / known[engine].row)
        )
        for piece in ranges(steps, max(size - size % _LANES or size, 1)):
            rows = inputs(piece.start, piece.stop)
            shape = (runs, len(piece), self.watched)
            shown = np.empty(shape, np.uint8) if out is None else out[:, piece.start : piece.stop]
            if engine not in _CELL:
                self._step_by_step(engine, state, rows, shown)
            elif runs == 1:
                self._in_stretches(state[0], rows[0], shown[0], steps / piece.stop)
            else:
                self._side_by_side(state, rows, shown, steps / piece.stop)
            yield rows, shown

    def _costs(self, runs: int) -> dict[Engine, Cost]:
        """With a step of all the runs as the `row`."""
        found = {}
        for engine, cost in costs(self.step).items():
            if engine in _CELL:
                cells = estimated_cells(self.step) + len(self.step.output_names)
                step = _CELL[engine] * cells * -(-runs // (4 * _LANES))
            else:
                layers = 0 if engine == "definition" else 1 + max(levels(self.step))
                step = _CALL + _ARRAY_LAYER * layers + runs * cost.row
            found[engine] = Cost(cost.setup, step)
        return found

    def _step_by_step(self, engine: Engine, state: Array, rows: Array, shown: Array) -> None:
        for step in range(rows.shape[1]):
            both = np.concatenate([rows[:, step], state], axis=1)
            results = output_bits(self.step, both, engine)
            shown[:, step], state[:] = results[:, : self.watched], results[:, self.watched :]

    def _side_by_side(self, state: Array, rows: Array, shown: Array, share: float) -> None:
        """A run in each lane."""
        from perceptron_net.simulation.jit import host  # LLVM is slow to load.

        words = 1 if len(state) <= _LANES else host().vector_words
        for group in ranges(len(state), _LANES * words):
            runs = slice(group.start, group.stop)
            kernel = self._kernel(words, rows.shape[1], share)
            sink = kernel.empty(rows.shape[1], self.watched)
            ends = kernel.drive(_packed(state[runs], words), _packed(rows[runs], words), sink)
            _unpack_into(state[runs], ends)
            _unpack_into(shown[runs], sink)

    def _in_stretches(self, state: Array, rows: Array, shown: Array, share: float) -> None:
        """One run, cut into a stretch of time for each lane.

        Each stretch starts from a guess, and then again from where the one before it ended, until
        the ends meet. Every pass puts at least one more stretch right, so at worst this costs what
        a plain run does. A circuit that forgets its past, as most do, needs two or three passes.
        """
        length = len(rows) // _LANES
        whole = length * _LANES
        if length:
            source = _packed(rows[:whole].reshape(_LANES, length, rows.shape[1]), 1)
            sink = np.empty((length, self.watched, 1), np.uint64)
            first = state.astype(np.uint64)[:, None]
            starts: Array = -first
            while True:
                ends = self._kernel(1, length, share).drive(starts, source, sink)
                guesses, starts = starts, ends << 1 | first
                if np.array_equal(guesses, starts):
                    break
            state[:] = ends[:, 0] >> _LANES - 1
            _unpack_into(shown[:whole].reshape(_LANES, length, self.watched), sink)
        if whole < len(rows):
            self._side_by_side(state[None], rows[None, whole:], shown[None, whole:], 1)

    def _kernel(self, words: int, steps: int, share: float) -> "Kernel":
        """The kernel for `steps` more. The whole run is `share` times what it has taken so far."""
        from perceptron_net.simulation.running import lanes  # LLVM is slow to load.

        self._driven += steps
        known = {engine: cost for engine, cost in self._costs(1).items() if engine in _CELL}
        engine = quickest(known, int(self._driven * share))
        if kernel := self._kernels.get(("unrolled", words)) or self._kernels.get((engine, words)):
            return kernel
        make = lanes.unrolled if engine == "unrolled" else lanes.interpreted
        return self._kernels.setdefault((engine, words), make(self.step, words))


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
    explicit = replace(circuit, units=step.units)
    needed = sorted(signal for signal in cone(explicit, watched) if signal >= first)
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


def _packed(bits: Array, words: int) -> Array:
    """(..., words) from (lanes, ...) bytes."""
    packed = np.zeros((*bits.shape[1:], words), np.uint64)
    rows, columns = bits.reshape(len(bits), -1), packed.reshape(-1, words)
    for part in _parts(len(columns), words):
        columns[part, : -(-len(rows) // _LANES)] = pack(rows[:, part])
    return packed


def _unpack_into(bits: Array, packed: Array) -> None:
    """The inverse, into an array in which each lane's bytes lie together."""
    words = packed.shape[-1]
    rows, columns = bits.reshape(len(bits), -1), packed.reshape(-1, words)
    for part in _parts(len(columns), words):
        rows[:, part] = unpack(columns[part], len(rows))


def _parts(columns: int, words: int) -> Iterator[slice]:
    parts = ranges(columns, _BYTES_IN_THE_CACHE // (_LANES * words))
    return (slice(part.start, part.stop) for part in parts)
