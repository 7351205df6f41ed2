"""How much each training row counts: its own weight, times that of its class."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.datasets.dataset import SKIPPED, Dataset
from perceptron_net.datasets.schema import Label, Target, spelt
from perceptron_net.errors import DataError, OptionError, listed, option, quoted, suggestion
from perceptron_net.numeric.signs import Array

ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Label, float]


def checked_weights(weights: ArrayLike, what: str) -> Array:
    """Floats, none of them negative. `what` names them in an error."""
    try:
        values = np.array(weights, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{what} must be numbers.") from None
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        raise DataError(f"{what} must be finite, and 0 or more, but one is {values[bad][0]:g}.")
    return values


def class_factors(data: Dataset, weights: Array, class_weight: ClassWeight | None) -> Array:
    """For each row, the product of the weights of its classes, one for each target."""
    factors = np.ones(len(weights))
    if class_weight is None:
        return factors
    if isinstance(class_weight, Mapping):
        _require_labels(class_weight, data)
    elif not isinstance(class_weight, str) or class_weight != "balanced":
        wanted = "'balanced', or a weight for each label"
        raise OptionError(f"{option('class_weight')} is {wanted}, not {quoted(class_weight)}.")
    for target, codes in zip(data.schema.targets, data.codes, strict=True):
        known = codes != SKIPPED
        if isinstance(class_weight, Mapping):
            by_class = _given(class_weight, target)
        else:
            totals = np.bincount(codes[known], weights[known], len(target.labels))
            by_class = totals.max() / np.where(totals > 0, totals, np.inf)
        factors[known] *= by_class[codes[known]]
    return factors


def _given(class_weight: Mapping[Label, float], target: Target) -> Array:
    by_class = np.ones(len(target.labels))
    values = checked_weights(list(class_weight.values()), "the weights of the classes")
    for label, value in zip(class_weight, values, strict=True):
        if (code := target.code(label)) is not None:
            by_class[code] = value
    return by_class


def _require_labels(class_weight: Mapping[Label, float], data: Dataset) -> None:
    names = [spelt(label) for target in data.schema.targets for label in target.labels]
    for label in class_weight:
        if all(target.code(label) is None for target in data.schema.targets):
            raise OptionError(
                f"{option('class_weight')} names {quoted(label)}, which is not a label."
                f"{suggestion(str(label), names)} The labels are {listed(names)}."
            )
