"""Users' values as arrays, with no number rounded on the way."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Protocol, TypeGuard

import numpy as np

from perceptron_net.errors import DataError
from perceptron_net.numeric.exact import to_number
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


def as_objects(numbers: Array) -> Array:
    """Integers, floats or exact numbers as `int` and `Fraction` objects."""
    if numbers.dtype != np.float64:
        return numbers.astype(object)
    distinct, inverse = np.unique(numbers, return_inverse=True)
    return np.array(list(map(to_number, distinct.tolist())), object)[inverse]


class Frame(Protocol):
    """A data frame of pandas, Polars, pyarrow or the like."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, name: Any, /) -> Any: ...


def is_frame(source: object) -> TypeGuard[Frame]:
    return hasattr(source, "columns") and hasattr(source, "__array__")


def frame_labels(frame: object) -> list[Any]:
    """What each column is found by. In a table of pyarrow's, `columns` are the values."""
    if not is_frame(frame):
        return []
    return list(getattr(frame, "column_names" if _is_arrow(frame) else "columns"))


def _is_arrow(frame: object) -> bool:
    return hasattr(type(frame), "column_names")


def from_arrow(column: Any) -> Array:
    """A chunked array of pyarrow's, without its `to_numpy`, which imports pandas."""
    from pyarrow import types

    if types.is_dictionary(column.type) and types.is_primitive(column.type.value_type):
        column = column.cast(column.type.value_type)
    if types.is_boolean(column.type) and not column.null_count:
        return from_arrow(column.cast("uint8")).view(bool)
    floating = types.is_floating(column.type)
    if len(column) and not column.null_count and (floating or types.is_integer(column.type)):
        return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks if len(chunk)])
    if floating:
        return np.array(column.to_pylist(), f"f{column.type.byte_width}")
    return np.fromiter(column.to_pylist(), object)


def frame_names(frame: object) -> list[str] | None:
    """A frame's column names; None for an array, or for columns that are only numbered."""
    labels = frame_labels(frame)
    return list(map(str, labels)) if any(isinstance(x, str) for x in labels) else None


def frame_array(frame: Frame) -> Array:
    """A frame's values as one array, in which no column has been rounded to another's type."""
    array = np.asarray(frame)
    if array.dtype != np.float64:
        return array
    columns = [np.asarray(frame[name]) for name in frame_labels(frame)]
    if all(column.dtype == np.float64 for column in columns):
        return array
    columns = [widened(c) if c.dtype.kind == "f" else c for c in columns]
    return np.column_stack([c.astype(object) for c in columns] if has_large(array) else columns)


def named_array(frame: object, names: Sequence[str]) -> Array | None:
    """These columns of a frame, if each is there once and holds only finite numbers.

    Such a frame, the usual kind, need not be read as cells.
    """
    counts = Counter(frame_labels(frame))
    if not is_frame(frame) or any(counts[name] != 1 for name in names):
        return None
    source: Any = frame
    array = frame_array(source.select(names) if _is_arrow(frame) else source[list(names)])
    kind = array.dtype.kind
    return array if kind in "biu" or (kind == "f" and np.isfinite(array).all()) else None


def as_array(rows: Any, width: int | None = None) -> Array:
    """Rows as a 2-D array of native integers, float32, float64, exact numbers or text."""
    array = frame_array(rows) if is_frame(rows) else exact_array(rows)
    if array.ndim == 1:  # One input, or else one row.
        array = array.reshape(-1, width if width and len(array) in (0, width) else 1)
    if array.ndim != 2 or not array.shape[1] or array.shape[1] != (width or array.shape[1]):
        fix = " Give a sparse matrix as its .toarray()." if hasattr(rows, "toarray") else ""
        raise DataError(
            f"the rows have shape {array.shape}, but must be (rows, {width or 'inputs'}).{fix}"
        )
    kind = array.dtype.kind
    if kind == "b":
        array = array.view(np.uint8)
    elif kind == "f" and array.itemsize not in (4, 8):
        array = widened(array)
    elif kind == "O":
        try:
            return np.array(list(map(to_number, array.flat)), object).reshape(array.shape)
        except DataError:
            return array.astype(str)
    elif kind not in "iuf":
        return array.astype(str)
    return np.ascontiguousarray(array, array.dtype.newbyteorder("="))
