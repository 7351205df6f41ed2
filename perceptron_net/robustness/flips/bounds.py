"""Narrowing each row's bounds: from below by enumeration, and from above by search.

Choices rest on estimates of the work, never on the deadline, so results are the same on every run.
"""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from math import comb

import numpy as np

from perceptron_net.circuit.model import Circuit
from perceptron_net.circuit.wiring import levels
from perceptron_net.numeric.signs import Array
from perceptron_net.parallel import run_all
from perceptron_net.robustness.flips.changes import ChangeNetwork, Changes, fits_words
from perceptron_net.robustness.flips.neighbours import (
    TAILS_IN_A_BLOCK,
    Piece,
    Tally,
    pieces,
    try_as_rows,
)
from perceptron_net.robustness.flips.search import WALKERS, walk
from perceptron_net.simulation.engines import costs, estimated_cells, quickest, takes_threads
from perceptron_net.simulation.evaluation import engine_for, prepare, run_bits
from perceptron_net.verification.deadline import Deadline
from perceptron_net.verification.search import output_bits

# All in rough seconds. A piece is short on threads, for Ctrl-C, and longer where it must travel.
_LOCAL_PIECE, _REMOTE_PIECE = 0.05, 0.3
_LOADING_THE_KERNEL = 1.0
_PRUNING = (2e-3, 4e-5, 5e-8)  # For a row: at once, for each level and for each wire.
_SHORT_SEARCH, _LONG_SEARCH, _ALL_SEARCHES = 0.1, 2.0, 20.0
_SAT_FOR_A_CELL = 4e-5
_FEWEST_STEPS = 40
_KERNEL_SPEEDUP = 100  # Over rows that are written out.


@dataclass(eq=False)
class Bounds:
    """What is known of a row so far. Flipping the inputs in `example` changes `outputs`."""

    row: Array
    at_least: int = 1
    example: tuple[int, ...] | None = None
    outputs: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)

    @property
    def open_sizes(self) -> range:
        """The sizes that a better example might have."""
        return range(self.at_least, len(self.example) if self.example else len(self.row) + 1)

    @property
    def settled(self) -> bool:
        return not self.open_sizes


class Narrowing:
    """One run over some rows. Its methods raise `OutOfTime`, and leave true bounds behind."""

    def __init__(
        self,
        circuit: Circuit,
        deadline: Deadline,
        seed: int,
        jobs: int | None,
        executor: Executor | None,
    ) -> None:
        self.circuit, self.deadline, self.seed = circuit, deadline, seed
        self.jobs, self.executor = jobs, executor
        self.inputs = len(circuit.input_names)
        depth = max(levels(circuit))
        self.row_seconds = 1e-7 + costs(circuit)["array"].row
        self.pruning_seconds = float(np.dot(_PRUNING, (1, depth, circuit.wires)))
        self.step_seconds = 6e-4 + 4e-5 * depth + 3 * WALKERS * self.row_seconds
        self.rows_so_far = 0

    def run(self, rows: Sequence[Bounds], farthest: int | None, counting: bool) -> None:
        """Go out a distance at a time, so that a hard row leaves the others their turn."""
        for distance in range(1, (farthest or self.inputs) + 1):
            if not counting:
                rows = [bounds for bounds in rows if not bounds.settled]
            elif not farthest:
                rows = [bounds for bounds in rows if not any(bounds.changed[-1:])]
            if not rows:
                return
            if due := [bounds for bounds in rows if bounds.at_least <= distance <= self.inputs]:
                self._cover(due, distance, counting)
            for bounds in rows if counting else ():
                bounds.changed += [0] * (distance - len(bounds.changed))
            self.deadline.check()
        self._search_all(rows, _SHORT_SEARCH if counting else _LONG_SEARCH, 0)

    def _cover(self, rows: Sequence[Bounds], distance: int, counting: bool) -> None:
        """Settle whether each row changes at this distance."""
        total = comb(self.inputs, distance)
        capped = min(total, 10**30)  # So that a float holds it.
        seconds = capped * self.row_seconds
        # A count must be finished whatever a search finds, so only a hopeless one waits for it.
        if (patience := seconds / _KERNEL_SPEEDUP / 10) > _SHORT_SEARCH * (20 if counting else 1):
            for bounds in rows:
                self._prune(bounds)
            self._search_all(rows, min(patience, _LONG_SEARCH), distance)
        self.rows_so_far += capped * len(rows)
        for number, bounds in enumerate(rows):
            if bounds.at_least > distance or (bounds.settled and not counting):
                continue
            changes = self._prune(bounds) if seconds > self.pruning_seconds else None
            if bounds.at_least > distance:
                continue
            tried = changed = 0
            with closing(self._tallies(bounds.row, changes, distance, counting)) as tallies:
                for tally in tallies:
                    if tally.first and distance in bounds.open_sizes:
                        self._accept(bounds, tally.first)
                    tried, changed = tried + tally.tried, changed + tally.changed
                    if tried == total or (changed and not counting):
                        break
                    self.deadline.check()
                    self.deadline.progress(1000 * number + 1000 * tried // total, 1000 * len(rows))
            if not changed and bounds.at_least == distance:
                bounds.at_least += 1
            if counting:
                bounds.changed.append(changed)

    def _prune(self, bounds: Bounds) -> Changes:
        """Raise the lower bound past the distances at which no output can be reached."""
        changes = Changes(self.circuit, bounds.row, self.deadline.check)
        bounds.at_least = changes.lower_bound(bounds.at_least)
        return changes

    def _tallies(
        self, row: Array, changes: Changes | None, distance: int, counting: bool
    ) -> Generator[Tally, None, None]:
        self.deadline.check()
        circuit = self.circuit
        work: Callable[[Piece], Tally]
        if changes and self._kernel_pays() and fits_words(circuit):
            from perceptron_net.robustness.flips import kernel  # This loads numba.

            network = changes.network(distance)
            work, threads = partial(kernel.try_in_lanes, network, counting), True
            head_seconds = _head_seconds(network)
            if self.executor is None:
                kernel.load_kernel(network, self.deadline.check)
        else:
            # No setting up may outlast the timeout by much, so only so many rows speak for one.
            rows = min(comb(self.inputs, distance), int(1 / self.row_seconds))
            engine = engine_for(circuit, rows)
            prepare(circuit, engine)
            outputs = run_bits(circuit, row[None], engine)
            work = partial(try_as_rows, circuit, engine, row, outputs)
            threads = takes_threads(circuit, engine)
            head_seconds = TAILS_IN_A_BLOCK * self.row_seconds
        executor = self.executor if changes else None  # Less work is not worth sending.
        heads = 1 + int((_LOCAL_PIECE if executor is None else _REMOTE_PIECE) / head_seconds)
        parts, jobs = pieces(self.inputs, distance, heads), self.jobs if threads and changes else 1
        yield from run_all(work, parts, jobs=jobs, executor=executor, waiting=self.deadline.check)

    def _kernel_pays(self) -> bool:
        """Whether the best evaluator would by now be slower than loading the kernel."""
        known, rows = costs(self.circuit), self.rows_so_far
        best = known[quickest(known, rows, but="unrolled")]
        return best.setup + rows * (best.row + 1e-7 + 2e-10 * self.inputs) > _LOADING_THE_KERNEL

    def _search_all(self, rows: Sequence[Bounds], seconds: float, attempt: int) -> None:
        """Give each open row so long, or less if there are many. Of thousands, only the first."""
        rows = [bounds for bounds in rows if not bounds.settled]
        share = min(seconds, 5 * seconds / max(len(rows), 1))
        steps = max(int(share / self.step_seconds), _FEWEST_STEPS)
        by_sat = estimated_cells(self.circuit) * _SAT_FOR_A_CELL < max(share, _SHORT_SEARCH)
        for bounds in rows[: 1 + int(_ALL_SEARCHES / (steps * self.step_seconds))]:
            if by_sat:  # It goes first, since it may prove its example the best.
                self._ask_sat(bounds)
            if not bounds.settled:
                self._walk(bounds, steps, np.random.default_rng([self.seed, attempt]))

    def _ask_sat(self, bounds: Bounds) -> None:
        from perceptron_net.robustness.flips.by_sat import bisect_by_sat

        for found in bisect_by_sat(self.circuit, bounds.row, bounds.open_sizes, self.deadline):
            if isinstance(found, int):
                bounds.at_least = found
            else:
                self._accept(bounds, found)

    def _walk(self, bounds: Bounds, steps: int, rng: np.random.Generator) -> None:
        best = None
        try:
            for found in islice(walk(self.circuit, bounds.row, bounds.open_sizes, rng), steps):
                best = found or best
                self.deadline.check()
        finally:
            if best:
                self._accept(bounds, best)

    def _accept(self, bounds: Bounds, example: tuple[int, ...]) -> None:
        """Keep an example, once the weights as written confirm it."""
        other = bounds.row.copy()
        other[list(example)] ^= 1
        before, after = (output_bits(self.circuit, row.tolist()) for row in (bounds.row, other))
        outputs = [position for position, bit in enumerate(after) if bit != before[position]]
        if not outputs or len(example) < bounds.at_least:
            raise RuntimeError("an example did not survive simulation; please report this bug")
        bounds.example, bounds.outputs = example, outputs


def _head_seconds(network: ChangeNetwork) -> float:
    digits = int(np.bitwise_count(network.pushes).sum()) + 8 * len(network.dense)
    return 1e-6 + 4e-8 * len(network.needs) + 2e-9 * digits
