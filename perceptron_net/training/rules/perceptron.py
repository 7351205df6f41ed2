"""What the primal, dual and Hebb rules share: weights = start + η·Σ count·y·x over the rows."""

from fractions import Fraction

import numpy as np

from perceptron_net.numeric.exact import Number, simplest, to_number
from perceptron_net.numeric.loops import run_loop
from perceptron_net.numeric.signs import Array
from perceptron_net.training.models.decision_functions import DecisionFunction, KernelSum, Linear
from perceptron_net.training.rules.fixed_point import Rows, add_row
from perceptron_net.training.rules.history import Log
from perceptron_net.training.rules.run import SLICE_UPDATES, SLICE_WORK, Run
from perceptron_net.training.training_set import Sums, TrainingSet


class PerceptronRun(Run):
    def __init__(self, examples: TrainingSet, why_floats: str | None) -> None:
        super().__init__(examples, why_floats)
        self.averaged = examples.options.keep == "averaged"
        # In the shape of the counts, the total of the visits before each update.
        self._stamps = np.zeros((examples.gates, len(examples.labels)), np.int64)

    def advance(self, epochs: int, updates: int = SLICE_UPDATES) -> Log:
        log = super().advance(epochs, updates)
        if self.averaged:
            visits, rows = log.visits, self.cursor.rows
            if self.history.batch:  # It takes effect at the pass's last visit.
                visits = visits // rows * rows + rows - 1
            np.add.at(self._stamps.reshape(-1), self.history.cells(log), visits)
        return log

    def from_counts(self, counts: Array, rate: Number) -> Sums:
        """The model after these counts of updates, as `History.counts` has them."""
        gates = zip(self.examples.signed(counts), self.examples.start, strict=True)
        return tuple(self._gate(signed, rate, *start) for signed, start in gates)

    def _gate(self, signed: Array, rate: Number, *start: Number) -> DecisionFunction:
        options, matrix = self.examples.options, self.examples.seen
        bias = simplest(start[-1] + (0 if options.fixed_bias else rate * sum(signed.tolist())))
        if options.kernel:
            used = np.flatnonzero(signed)
            amounts = tuple(simplest(rate * count) for count in signed[used].tolist())
            return KernelSum(options.kernel, matrix.values[used], amounts, bias, matrix.signals)
        totals = zip(start[:-1], matrix.combination(signed), strict=True)
        weights = tuple(to_number(first + rate * total) for first, total in totals)
        return self.examples.unscaled(Linear(weights, bias))

    def _amounts(self, updates: int | None) -> tuple[Array, Number]:
        """α as counts and their unit. In an average, an update counts at every later visit."""
        counts, rate = self.history.counts(updates), self.examples.step
        if self.averaged:
            return counts * self.visits - self._stamps, simplest(Fraction(rate) / self.visits)
        return counts, rate

    def average(self) -> Sums:
        """The mean of the weights over every visit."""
        return self.from_counts(*self._amounts(None))

    def alpha(self, gate: int, updates: int | None) -> list[Number]:
        counts, unit = self._amounts(updates)
        counts = np.abs(self.examples.signed(counts)[gate])
        values = {count: simplest(count * unit) for count in set(counts.tolist())}
        return [values[count] for count in counts.tolist()]

    def weights_after(self, stops: Array) -> Array:
        """Found by adding up the recorded rows, which is quicker than making the run again."""
        if self.examples.options.penalty:  # It acts between the updates too.
            return super().weights_after(stops)
        return np.stack([self._replayed(gate, stops) for gate in range(self.examples.gates)], 1)

    def _replayed(self, gate: int, stops: Array) -> Array:
        form, updated, found = self.form, self.history.rows, []
        stops = self.history.entries_in(stops)
        if self.examples.gates > 1:
            moved = np.flatnonzero(self.examples.moves(self.history, gate))
            updated, stops = updated[moved], np.searchsorted(moved, stops)
        rows = form.rows._replace(y=self.examples.side(gate))
        weights = form.start[[gate]]
        size = SLICE_WORK // self.update_work + 1
        for start in range(0, int(stops[-1]) + 1, size):
            part = updated[start : min(start + size, stops[-1])]
            # One more stop carries the weights to the end of this slice.
            local = np.append(stops[(stops >= start) & (stops < start + size)] - start, len(part))
            found.append(np.empty((len(local), weights.size), weights.dtype))
            work = (len(part) + len(local)) * self.update_work
            run_loop(_replay, work, rows, weights, part, local, found[-1])
        return np.vstack([part[:-1] for part in found])


def _replay(rows: Rows, weights: Array, updated: Array, stops: Array, found: Array) -> None:
    """Fill `found[k]` with the weights after adding the first `stops[k]` of the `updated` rows."""
    done = 0
    for entry in range(len(stops)):
        for row in updated[done : stops[entry]]:
            add_row(weights, 0, rows, row, rows.y[row])
        done = stops[entry]
        for column in range(weights.shape[1]):
            found[entry, column] = weights[0, column]
