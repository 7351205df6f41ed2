"""Whether any gate of the kind being trained could be right on every row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from perceptron_net.numeric.exact import Number, simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.column import as_objects
from perceptron_net.training.gram import gram_matrix
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.models.kernels import Kernel
from perceptron_net.training.problem import Problem

VERDICT_GRAM_ROWS = 1000
VERDICT_MONOMIAL_CELLS = 1 << 22


@dataclass(frozen=True)
class Verdict:
    """`separable` is None if that could not be decided. Rows are indices into the training rows.

    `witness` gives some rows a share each, such that the weighted averages of the two classes
    coincide: for a kernel, in its space of features. With a fixed bias it is the weighted sums.
    `contradictions` are groups of equal rows that hold both labels. `plane` separates the rows.
    """

    separable: bool | None
    witness: Mapping[int, Number] = field(default_factory=dict)
    contradictions: tuple[tuple[int, ...], ...] = ()
    plane: Linear | None = None


@dataclass(frozen=True, eq=False)
class Judge:
    """Reaches the verdict when it is first wanted, since that can cost more than training."""

    problem: Problem

    def hopeless(self) -> bool:
        return self.verdict.separable is False

    @cached_property
    def verdict(self) -> Verdict:
        from perceptron_net.threshold.separability import contradictions

        matrix, kernel = self.problem.matrix, self.problem.settings.kernel
        high = self.problem.labels > 0
        _ = matrix.floats  # It refuses values that are not finite.
        if groups := contradictions(matrix.values, high):
            pair = [next(row for row in groups[0] if high[row] == side) for side in (True, False)]
            return Verdict(False, dict.fromkeys(sorted(pair), 1), tuple(map(tuple, groups)))
        if kernel is None:
            return self._by_lp(matrix.values, high)
        if kernel.name == "rbf":  # Its Gram matrix on distinct rows is positive definite.
            return Verdict(True)
        if (features := self._kernel_features(kernel)) is None:
            return Verdict(None)
        return replace(self._by_lp(features, high), plane=None)

    def _by_lp(self, rows: Array, high: Array) -> Verdict:
        from perceptron_net.threshold.separability import separate

        count, fixed = len(rows), self.problem.settings.fixed_bias
        bias = self.problem.start[-1]
        if fixed and bias:
            # Only the sign of the bias matters, and that is the answer at the origin.
            rows, high = np.vstack([rows, np.zeros_like(rows[:1])]), np.append(high, bias > 0)
        found = separate(rows, high, through_origin=fixed and not bias)
        if not found.separable:
            witness = {row: share for row, share in found.witness.items() if row < count}
            return Verdict(found.separable, witness)
        factor = Fraction(bias) / found.bias if fixed and bias else 1
        weights = tuple(simplest(weight * factor) for weight in found.weights)
        return Verdict(True, plane=Linear(weights, simplest(found.bias * factor)))

    def _kernel_features(self, kernel: Kernel) -> Array | None:
        """Features whose linear functions are just the sums that the kernel can make."""
        matrix = self.problem.matrix
        count, width = matrix.values.shape
        size = comb(width + kernel.degree, width)
        fewer = size <= count or matrix.whole is None  # Than the Gram matrix, where that is exact.
        if kernel.name == "poly" and fewer and size * count <= VERDICT_MONOMIAL_CELLS:
            exact = as_objects(matrix.values.ravel()).reshape(count, width)
            degrees = range(0 if kernel.coef0 else kernel.degree, kernel.degree + 1)
            terms = [t for n in degrees for t in combinations_with_replacement(range(width), n)]
            return np.column_stack([exact[:, list(term)].prod(axis=1) for term in terms])
        if count > VERDICT_GRAM_ROWS:
            return None
        gram = gram_matrix(kernel, matrix)[0]
        # A proof about rounded values would say nothing of a polynomial's own.
        return None if kernel.rational and gram.dtype.kind == "f" else gram
