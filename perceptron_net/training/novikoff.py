"""Novikoff's bound on the updates of a run that starts from zero."""

import numpy as np

from perceptron_net.numeric.exact import parse_number
from perceptron_net.threshold.margin import best_margin
from perceptron_net.training.gram import gram_matrix
from perceptron_net.training.problem import Problem

NOVIKOFF_RANK = 200  # The fewer of the rows and the features. A kernel has a feature for each row.
NOVIKOFF_CELLS = 2_000_000


def novikoff_bound(problem: Problem) -> int | float | None:
    """(R/γ)² to nine digits; None where the theorem does not apply, or past the sizes above."""
    settings, matrix = problem.settings, problem.matrix
    count, width = matrix.values.shape
    if any(problem.start) or settings.penalty:
        return None
    if settings.kernel is None:
        if min(count, width) > NOVIKOFF_RANK or count * width > NOVIKOFF_CELLS:
            return None
        rows = matrix.floats
    elif settings.kernel.is_inner_product and count <= NOVIKOFF_RANK:
        gram, one = gram_matrix(settings.kernel, matrix)
        values, vectors = np.linalg.eigh(gram / one)
        real = values > values[-1] * count * np.finfo(np.float64).eps
        rows = vectors[:, real] * np.sqrt(values[real])
    else:
        return None
    if not settings.fixed_bias:
        rows = np.column_stack([rows, np.ones(count)])
    if not rows.any() or (margin := best_margin(rows * problem.labels[:, None])) is None:
        return None
    bound = parse_number(f"{np.einsum('ij,ij->i', rows, rows).max() / margin**2:.9g}")
    return bound if isinstance(bound, int) else float(bound)
