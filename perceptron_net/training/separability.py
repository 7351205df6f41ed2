"""Whether any gate of the kind being trained could be right on every row, and how soon."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from perceptron_net.datasets.matrix import Matrix
from perceptron_net.numeric.arrays import as_objects
from perceptron_net.numeric.exact import Number, parse_number, simplest
from perceptron_net.numeric.signs import Array
from perceptron_net.threshold.margin import best_margin
from perceptron_net.training.gram import gram_matrix
from perceptron_net.training.models.decision_functions import Linear
from perceptron_net.training.models.kernels import Kernel

VERDICT_GRAM_ROWS = 1000
VERDICT_MONOMIAL_CELLS = 1 << 22
NOVIKOFF_RANK = 200  # The fewer of the rows and the features. A kernel has a feature for each row.
NOVIKOFF_CELLS = 2_000_000


@dataclass(frozen=True)
class Verdict:
    """`separable` is None if that could not be decided. Rows are indices into the training rows.

    `witness` gives some rows a share each, such that the weighted averages of the two classes
    coincide: for a kernel, in its space of features. With a fixed bias it is the weighted sums.
    `contradictions` are groups of equal rows that hold both labels. `sums` separate the rows.

    For many classes, `rivals` splits each row's share by (row, rival class). Each class then has
    the same weighted sum of (x, 1) over its own rows as over those that have it as their rival.
    """

    separable: bool | None
    witness: Mapping[int, Number] = field(default_factory=dict)
    contradictions: tuple[tuple[int, ...], ...] = ()
    sums: tuple[Linear, ...] = ()
    rivals: Mapping[tuple[int, int], Number] = field(default_factory=dict)


def decide(
    matrix: Matrix, labels: Array, kernel: Kernel | None, on_features: Callable[[Array], Verdict]
) -> Verdict:
    """`on_features` gives the verdict for sums that are linear in some features of the rows."""
    from perceptron_net.threshold.separability import contradictions

    _ = matrix.floats  # It refuses values that are not finite.
    if groups := contradictions(matrix.values, labels):
        first = groups[0][0]
        other = next(row for row in groups[0] if labels[row] != labels[first])
        rivals = {(first, int(labels[other])): 1, (other, int(labels[first])): 1}
        return Verdict(False, {first: 1, other: 1}, tuple(map(tuple, groups)), rivals=rivals)
    if kernel is None:
        return on_features(matrix.values)
    if kernel.name == "rbf":  # Its Gram matrix on distinct rows is positive definite.
        return Verdict(True)
    features = _kernel_features(matrix, kernel)
    return Verdict(None) if features is None else replace(on_features(features), sums=())


def by_lp(rows: Array, high: Array, bias: Number | None) -> Verdict:
    """`bias` is the value at which it is fixed, or None if it is free."""
    from perceptron_net.threshold.separability import separate

    count = len(rows)
    if bias:  # Only its sign matters, and that is the answer at the origin.
        rows, high = np.vstack([rows, np.zeros_like(rows[:1])]), np.append(high, bias > 0)
    found = separate(rows, high, through_origin=bias == 0)
    if not found.separable:
        witness = {row: share for row, share in found.witness.items() if row < count}
        return Verdict(found.separable, witness)
    factor = Fraction(bias) / found.bias if bias else 1
    weights = tuple(simplest(weight * factor) for weight in found.weights)
    return Verdict(True, sums=(Linear(weights, simplest(found.bias * factor)),))


def _kernel_features(matrix: Matrix, kernel: Kernel) -> Array | None:
    """Features whose linear functions are just the sums that the kernel can make."""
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


def suits_novikoff(count: int, width: int) -> bool:
    return min(count, width) <= NOVIKOFF_RANK and count * width <= NOVIKOFF_CELLS


def novikoff_bound(
    matrix: Matrix, kernel: Kernel | None, fixed_bias: bool, signed: Callable[[Array], Array | None]
) -> int | float | None:
    """(R/γ)² to nine digits; None where the theorem does not apply, or past the sizes above.

    `signed` turns the rows into those whose sums must all be above 0.
    """
    count, width = matrix.values.shape
    if kernel is None and suits_novikoff(count, width):
        rows = matrix.floats
    elif kernel and kernel.is_inner_product and count <= NOVIKOFF_RANK:
        gram, one = gram_matrix(kernel, matrix)
        values, vectors = np.linalg.eigh(gram / one)
        real = values > values[-1] * count * np.finfo(np.float64).eps
        rows = vectors[:, real] * np.sqrt(values[real])
    else:
        return None
    if not fixed_bias:
        rows = np.column_stack([rows, np.ones(count)])
    cone = signed(rows) if rows.any() else None
    if cone is None or (margin := best_margin(cone)) is None:
        return None
    bound = parse_number(f"{np.einsum('ij,ij->i', cone, cone).max() / margin**2:.9g}")
    return bound if isinstance(bound, int) else float(bound)
