"""Keeping a kernel's lanes busy: with many runs, or with many stretches of one."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import ranges
from perceptron_net.simulation import jit
from perceptron_net.simulation.engines import Cost, Engine, quickest
from perceptron_net.simulation.packing import aligned_empty
from perceptron_net.simulation.running.kernel import Kernel, interpreted, unrolled
from perceptron_net.simulation.running.transposing import LANES, into_lanes, out_of_lanes

# A stretch is a multiple of the first that fits. Then the usual dividers of a clock are in the
# same phase at the start of each, where the first guess has them.
_ROUND_LENGTHS = (240, 12, 2, 1)


class Lanes:
    """Takes steps on an interpreted kernel, until the `costs` say that unrolling will pay."""

    def __init__(self, step: Circuit, costs: Mapping[Engine, Cost]) -> None:
        self.step, self.costs = step, costs
        self._kernels: dict[tuple[Engine, int], Kernel] = {}
        self._taken = Counter[int]()  # Steps, by the words in a slot.

    def advance(self, state: Array, rows: Array, shown: Array, ahead: float) -> None:
        """Move the (runs, bits) `state` on by the (runs, steps, bits) `rows`, and fill `shown`.

        The whole run is `ahead` times as long as it will be after these.
        """
        done = 0
        while len(state) == 1 and (length := (rows.shape[1] - done) // LANES):
            length -= length % next(each for each in _ROUND_LENGTHS if each <= length)
            part = slice(done, done := done + length * LANES)
            self._in_stretches(state[0], rows[0, part], shown[0, part], ahead)
        if done < rows.shape[1]:
            self._side_by_side(state, rows[:, done:], shown[:, done:], ahead)

    def _side_by_side(self, state: Array, rows: Array, shown: Array, ahead: float) -> None:
        words = 1 if len(state) <= LANES else jit.host().vector_words
        sink = aligned_empty((*shown.shape[1:], words))
        for group in ranges(len(state), LANES * words):
            runs = slice(group.start, group.stop)
            starts, source = into_lanes(state[runs], words), into_lanes(rows[runs], words)
            ends = self._kernel(words, len(sink), ahead).drive(starts, source, sink)
            out_of_lanes(ends, state[runs])
            out_of_lanes(sink, shown[runs])

    def _in_stretches(self, state: Array, rows: Array, shown: Array, ahead: float) -> None:
        """One run, cut into a stretch of time for each lane.

        Each stretch starts from a guess, and then again from where the one before it ended, until
        the ends meet. Every pass puts at least one more stretch right, so at worst this costs what
        a plain run does. A circuit that forgets its past needs only two or three passes.
        """
        length = len(rows) // LANES
        source = into_lanes(rows.reshape(LANES, length, rows.shape[1]), 1)
        sink = aligned_empty((length, shown.shape[1], 1))
        first = state.astype(np.uint64)[:, None]
        starts: Array = -first  # The present state, in every lane.
        while True:
            ends = self._kernel(1, length, ahead).drive(starts, source, sink)
            guesses, starts = starts, ends << 1 | first
            if np.array_equal(guesses, starts):
                break
        state[:] = ends[:, 0] >> LANES - 1
        out_of_lanes(sink, shown.reshape(LANES, length, shown.shape[1]))

    def _kernel(self, words: int, steps: int, ahead: float) -> Kernel:
        """The kernel for `steps` more. Earlier runs count, so that a loop earns its setup."""
        self._taken[words] += steps
        engine = quickest(self.costs, int(self._taken[words] * ahead))
        if kernel := self._kernels.get(("unrolled", words)) or self._kernels.get((engine, words)):
            return kernel
        make = unrolled if engine == "unrolled" else interpreted
        return self._kernels.setdefault((engine, words), make(self.step, words))
