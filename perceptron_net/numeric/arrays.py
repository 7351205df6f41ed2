"""Users' values as arrays, with no number rounded on the way."""

from typing import Any

import numpy as np

from perceptron_net.errors import DataError
from perceptron_net.numeric.signs import Array

WHOLE_IN_A_FLOAT = 2**53


def exact_array(values: Any) -> Array:
    """An array of any shape. In a list, one float would otherwise round every large integer."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise DataError("the rows differ in length. Give each the same number of values.") from None
    floats = isinstance(values, list | tuple) and array.dtype == np.float64
    return np.asarray(values, object) if floats and has_large(array) else array


def has_large(floats: Array) -> bool:
    """Whether any is so large that it may be a rounded integer."""
    return bool((np.abs(floats) >= WHOLE_IN_A_FLOAT).any())


def widened(values: Array) -> Array:
    """A float64 copy with the same shortest decimals: a plain cast of 0.1 in float32 is longer."""
    floats = values.astype(np.float64)
    if values.dtype.kind == "f" and values.itemsize != 8:
        changed = (floats != np.rint(floats)) | (np.abs(floats) > 2048)
        floats[changed] = values[changed].astype(str).astype(np.float64)
    return floats
