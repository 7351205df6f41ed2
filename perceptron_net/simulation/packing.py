"""Between a byte for each bit, a row at a time, and 64 rows to a word, a column at a time."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from perceptron_net.numeric.signs import Array

ROWS_TOGETHER = 4
_LOW_BITS = np.uint64(0x0101010101010101)


def pack(rows: Array) -> Array:
    """(columns, words) from (n, columns) bytes of 0 and 1. Row r is bit r % 64 of word r // 64."""
    count, columns = rows.shape
    words, groups = -(-count // 64), -(-columns // 8)
    if rows.shape != (words * 64, groups * 8) or not rows.flags.c_contiguous:
        rows, given = np.zeros((words * 64, groups * 8), np.uint8), rows
        rows[:count, :columns] = given
    # Eight columns at a time, fold eight rows into one: far quicker than packbits down an axis.
    eights = rows.view(np.uint64).reshape(words * 8, 8, groups)
    folded = np.einsum("rbg,b->rg", eights, 1 << np.arange(8, dtype=np.uint64))
    return np.ascontiguousarray(folded.view(np.uint8)[:, :columns].T).view(np.uint64)


def unpack(words: Array, count: int) -> Array:
    """The first `count` rows of (columns, words), as (count, columns) bytes of 0 and 1."""
    columns, length = words.shape
    folded = np.zeros((length * 8, -(-columns // 8) * 8), np.uint8)
    folded[:, :columns] = words.view(np.uint8).T
    eights = folded.view(np.uint64)[:, None, :] >> np.arange(8, dtype=np.uint64)[:, None]
    eights &= _LOW_BITS
    return eights.view(np.uint8).reshape(length * 64, folded.shape[1])[:count, :columns]


def padded_values(rows: int, columns: int) -> Array:
    """Unset bytes, with the spare rows and columns that whole vectors run over."""
    return np.empty((rows + -rows % ROWS_TOGETHER, columns + 32), np.uint8)


def aligned_empty(
    shape: tuple[int, ...], dtype: DTypeLike = np.uint64, allocate: Callable[..., Array] = np.empty
) -> Array:
    """An unset array that starts on a cache line, where vector instructions are quickest."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = allocate(size + 64, np.uint8)
    skip = -memory.ctypes.data % 64
    return memory[skip : skip + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.uint64) -> Array:
    """The system clears only the pages that are used."""
    return aligned_empty(shape, dtype, np.zeros)
