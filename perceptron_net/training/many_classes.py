"""A training set for the argmax rule: a sum for each class, of which the largest is the answer.

That is the two-class problem on Kesler's rows. There is one for each row and each rival class, with
(x, 1) in the place of the row's own class and −(x, 1) in the rival's.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice

import numpy as np

from perceptron_net.datasets.matrix import Matrix
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.exact import Number, simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.training import separability
from perceptron_net.training.models.decision_functions import Linear, largest_sum
from perceptron_net.training.rules.history import History
from perceptron_net.training.separability import Verdict
from perceptron_net.training.training_set import Sums, TrainingSet

KESLER_CELLS = 1 << 25
_PAIRS_TRIED = 500


@dataclass(frozen=True, eq=False)
class ManyClasses(TrainingSet):
    """`labels` has each row's class, from 0 to `gates` − 1."""

    def side(self, gate: int) -> Array:
        return np.asarray((self.labels == gate).view(np.int8) * 2 - 1)

    def moves(self, history: History, gate: int) -> Array:
        return np.asarray(
            (self.labels[history.rows] == gate).view(np.int8) - (history.rivals == gate)
        )

    def signed(self, counts: Array) -> Array:
        signed = -counts
        signed[self.labels, np.arange(len(self.labels))] = counts.sum(axis=0)
        return signed

    def mistakes(self, sums: Sums, by: str = "prediction") -> Array:
        wrong = largest_sum(sums, self.matrix.values) != self.labels
        if by == "margin":  # With the classes in reverse, a tie goes the other way.
            wrong |= largest_sum(sums[::-1], self.matrix.values) != self.gates - 1 - self.labels
        return np.flatnonzero(wrong)

    def rivals(self, sums: Sums, wrong: Array) -> Array:
        return largest_sum(sums, self.matrix.values[wrong])

    def margin(self, sums: Sums) -> float | None:
        """The least distance from a row to the boundary between its class and another."""
        scores = np.column_stack([gate.sums(self.matrix.values) for gate in sums])
        if planes := [gate.weights for gate in sums if isinstance(gate, Linear)]:
            weights = np.array(planes, np.float64)
            lengths = np.array([np.hypot.reduce(weights - w, axis=1, initial=0) for w in weights])
        else:
            lengths = np.zeros((self.gates, self.gates))
            for a, b in combinations(range(self.gates), 2):
                lengths[a, b] = lengths[b, a] = sums[a].minus(sums[b]).length
        leads = np.take_along_axis(scores, self.labels[:, None], axis=1) - scores
        apart = lengths[self.labels]
        distances = np.divide(leads, apart, out=np.full_like(leads, np.inf), where=apart > 0)
        row, rival = np.unravel_index(distances.argmin(), distances.shape)
        own, pair = int(self.labels[row]), np.isin(self.labels, [self.labels[row], rival])
        two = TrainingSet(Matrix(self.matrix.values[pair]), self.side(own)[pair], self.options)
        return two.margin((sums[own].minus(sums[rival]),))

    def _cone(self, rows: Array) -> Array | None:
        shape = len(rows) * (self.gates - 1), rows.shape[1] * self.gates
        return self._kesler(rows) if separability.suits_novikoff(*shape) else None

    def _pairs(self) -> tuple[Array, ...]:
        """The row and the rival class of each of Kesler's rows."""
        return np.nonzero(self.labels[:, None] != np.arange(self.gates))

    def _kesler(self, features: Array) -> Array:
        rows, rivals = self._pairs()
        kesler = np.zeros((len(rows), self.gates, features.shape[1]), features.dtype)
        kesler[np.arange(len(rows)), self.labels[rows]] = features[rows]
        kesler[np.arange(len(rows)), rivals] = -features[rows]
        return kesler.reshape(len(rows), -1)

    def _by_lp(self, features: Array) -> Verdict:
        """Two classes that overlap are the plainest witness, and the quickest to find."""
        for a, b in islice(combinations(np.unique(self.labels).tolist(), 2), _PAIRS_TRIED):
            rows = np.flatnonzero((self.labels == a) | (self.labels == b))
            bias = self.start[a][-1] - self.start[b][-1] if self.options.fixed_bias else None
            found = separability.by_lp(features[rows], self.labels[rows] == a, bias)
            if found.separable is False:
                shares = {int(rows[n]): share for n, share in found.witness.items()}
                rivals = {(row, a + b - int(self.labels[row])): s for row, s in shares.items()}
                return Verdict(False, shares, rivals=rivals)
        if features.size * self.gates**2 > KESLER_CELLS:
            return Verdict(None)
        return self._by_kesler(features)

    def _by_kesler(self, features: Array) -> Verdict:
        from perceptron_net.threshold.separability import separate

        width, fixed = features.shape[1], self.options.fixed_bias
        biases = np.array([start[-1] for start in self.start], object)
        held = fixed and len(set(biases)) > 1
        if held or (features.dtype.kind in "iu" and features.itemsize == 8):
            small = not held and np.abs(features.astype(np.float64)).max() < 2**53
            features = features.astype(np.float64) if small else as_objects(features.ravel())
        elif features.dtype.kind in "iu":
            features = features.astype(np.float64)
        features = features.reshape(-1, width)
        if not fixed:
            features = np.column_stack([features, np.ones_like(features[:, 0])])
        # Only the differences between classes matter, so the first one's weights can be 0.
        size, (rows, rivals) = features.shape[1], self._pairs()
        kesler = self._kesler(features)[:, size:]
        if held:  # One more weight multiplies the fixed biases, and one more row keeps it above 0.
            kesler = np.column_stack([kesler, biases[self.labels[rows]] - biases[rivals]])
            kesler = np.vstack([kesler, np.eye(kesler.shape[1], dtype=object)[-1]])
        found = separate(kesler, np.ones(len(kesler), bool), through_origin=True)
        if found.separable:
            factor = Fraction(1) / found.weights[-1] if held else 1
            flat = [0] * size + [simplest(weight * factor) for weight in found.weights]
            gates = (flat[gate * size : (gate + 1) * size] for gate in range(self.gates))
            sums = (
                Linear(tuple(weights[:width]), bias if fixed else weights[-1])
                for weights, bias in zip(gates, biases, strict=True)
            )
            return Verdict(True, sums=tuple(sums))
        pairs = {
            (int(rows[n]), int(rivals[n])): s for n, s in found.witness.items() if n < len(rows)
        }
        totals: dict[int, Number] = {}
        for (row, _), share in pairs.items():
            totals[row] = simplest(totals.get(row, 0) + share)
        return Verdict(found.separable, totals, rivals=pairs)
