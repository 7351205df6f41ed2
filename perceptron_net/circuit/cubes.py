"""A table of bits as a Boolean function, with don't-cares on either side.

Everywhere, a cube has 0, 1 or - for each input, as in `01-`. A table's are the rows of a matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, Location, quoted
from perceptron_net.notes import Note
from perceptron_net.numeric.signs import Array

DONT_CARE = 2
"""Stands beside 0 and 1 in arrays of bits."""

_SIGNS = b"01-~"  # For 0, 1, `DONT_CARE`, and a PLA's output that says nothing.


@dataclass(frozen=True, eq=False)
class Cubes:
    """Row r says that wherever the inputs match `patterns[r]`, the outputs are `values[r]`.

    Both hold bytes of 0, 1 and `DONT_CARE`, with a column for each named bit. `sets` are the output
    values that say something, and where rows overlap the later of them wins. A plain table gives
    (0, 1), in rows that do not conflict, and Digital's gives (`DONT_CARE`, 1).
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    patterns: Array
    values: Array
    sets: tuple[int, ...]
    bipolar: bool  # Whether low was written −1.
    path: str
    lines: Array
    notes: tuple[Note, ...] = ()

    @property
    def unlisted(self) -> int:
        """An output's value where no row gives one: the bit that is never listed, if any."""
        return min({0, 1} - set(self.sets), default=DONT_CARE)

    @property
    def total(self) -> bool:
        """Whether the inputs that no row covers have values too."""
        return self.unlisted != DONT_CARE

    def cover(self, output: int, *values: int) -> Array:
        """The patterns of the rows that put this output in the set of any of these values."""
        said = np.array([value in values and value in self.sets for value in range(len(_SIGNS))])
        return np.asarray(self.patterns[said[self.values[:, output]]])

    def plain_rows(self) -> tuple[Array, Array, Array]:
        """Each input that the table covers, once; its outputs; and the first row that covers it.

        Only the outputs hold don't-cares. A `total` table covers every input: those that it does
        not list come last, as row −1. Raises `LimitError` if there are too many.
        """
        at = Location(self.path)
        patterns, values = self.patterns, self.values
        if self.total or not len(patterns):
            patterns = np.vstack([patterns, np.full((1, len(self.inputs)), DONT_CARE, np.uint8)])
            values = np.vstack([values, as_matrix(["~" * len(self.outputs)], len(self.outputs))])
        rows, origins = expand(patterns, at)
        limits.require(len(rows) * len(self.outputs), limits.TABLE_CELLS, "cells in a table", at)
        order, starts = _groups(rows)
        said = values[origins[order]]
        merged = np.full((len(starts), len(self.outputs)), self.unlisted, np.uint8)
        for value in self.sets:
            merged[np.logical_or.reduceat(said == value, starts)] = value
        firsts = order[starts]
        as_listed = np.argsort(firsts)
        firsts = firsts[as_listed]
        origins = np.where(origins[firsts] < len(self.patterns), origins[firsts], -1)
        return rows[firsts], merged[as_listed], origins


def as_matrix(cubes: Sequence[str], width: int) -> Array:
    """Cubes such as `01-` as the rows of a matrix of 0, 1 and `DONT_CARE`."""
    codes = "".join(cubes).encode().translate(bytes.maketrans(_SIGNS, bytes(range(len(_SIGNS)))))
    return np.frombuffer(codes, np.uint8).reshape(len(cubes), width)


def as_texts(matrix: Array) -> list[str]:
    """The inverse of `as_matrix`."""
    return [row.tobytes().decode() for row in np.frombuffer(_SIGNS, np.uint8)[matrix]]


def covered(patterns: Array) -> Array:
    """Whether any pattern matches, for each input counting upward with the first column highest."""
    table = np.zeros((2,) * patterns.shape[1], bool)
    loose = (patterns == DONT_CARE).any(axis=1)
    table[tuple(patterns[~loose].T)] = True
    for pattern in patterns[loose].tolist():
        table[tuple(slice(None) if bit == DONT_CARE else bit for bit in pattern)] = True
    return table.reshape(-1)


def without_conflicts(cubes: Cubes, row_numbers: Array | range) -> Cubes:
    """The same cubes, or an error if two of them give an output different values on one input."""
    if len(cubes.lines) and not cubes.total and (conflict := _conflict(cubes)):
        first, second = sorted(conflict)
        output = cubes.outputs[np.argmax(cubes.values[first] + cubes.values[second] == 1)]
        raise DataError(
            f"row {row_numbers[second]} conflicts with row {row_numbers[first]} (line "
            f"{cubes.lines[first]}): for the same input they give {quoted(output)} different "
            "values. Correct one.",
            Location(cubes.path, int(cubes.lines[second])),
        )
    return cubes


def expand(patterns: Array, at: Location | None = None) -> tuple[Array, Array]:
    """Every plain row of each pattern, counting upward, and the pattern that each came from."""
    free = patterns == DONT_CARE
    if not free.any():
        return patterns, np.arange(len(patterns))
    fix = "Write fewer don't-cares among the inputs."
    limits.require(
        _expanded_bits(patterns), limits.EXPANDED_BITS, "bits in the rows written out", at, fix
    )
    sizes = 1 << free.sum(axis=1)
    origins = np.repeat(np.arange(len(patterns)), sizes)
    counter = np.arange(len(origins)) - (np.cumsum(sizes) - sizes)[origins]
    rows = patterns[origins]
    for column in np.flatnonzero(free.any(axis=0))[::-1]:
        open_here = free[origins, column]
        rows[open_here, column] = counter[open_here] & 1
        counter >>= open_here
    return rows, origins


def _expanded_bits(patterns: Array) -> int:
    counts = np.bincount((patterns == DONT_CARE).sum(axis=1)).tolist()
    return int(patterns.shape[1] * sum(count << free for free, count in enumerate(counts)))


def _words(bits: Array) -> Array:
    packed = np.packbits(bits, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)


def _groups(rows: Array) -> tuple[Array, Array]:
    """A stable order that brings equal rows together, and where each run of them starts in it."""
    words = _words(rows)
    order = np.lexsort(words.T)
    changes = (words[order[1:]] != words[order[:-1]]).any(axis=1)
    return order, np.flatnonzero(np.concatenate([[True], changes]))


def _conflict(cubes: Cubes) -> tuple[int, int] | None:
    """Two rows that share an input, where one sets an output to 0 and the other to 1."""
    patterns, values = cubes.patterns, cubes.values
    loose = (patterns == DONT_CARE).any(axis=1)
    pairs = int(loose.sum()) * len(patterns)
    # Writing the don't-cares out suits many small cubes, and comparing pairs suits few large ones.
    if _expanded_bits(patterns) <= min(pairs, limits.EXPANDED_BITS):
        loose[:] = False
    if len(tight := np.flatnonzero(~loose)):
        rows, origins = expand(patterns[tight])
        order, starts = _groups(rows)
        origins = tight[origins[order]]
        low, high = (np.logical_or.reduceat(values[origins] == bit, starts) for bit in (0, 1))
        if len(clashes := np.argwhere(low & high)):
            group, output = clashes[0]
            rest = origins[starts[group] :]
            said = values[rest, output]
            return int(rest[np.argmax(said == 0)]), int(rest[np.argmax(said == 1)])
    if loose.any():
        what = "pairs of rows with don't-cares to compare"
        limits.require(pairs, limits.CUBE_PAIRS, what, Location(cubes.path))
        zeros, ones, lows, highs = (_words(m == bit) for m in (patterns, values) for bit in (0, 1))
        for row in np.flatnonzero(loose):
            meeting = np.flatnonzero(~(zeros & ones[row] | ones & zeros[row]).any(axis=1))
            differ = (lows[meeting] & highs[row] | highs[meeting] & lows[row]).any(axis=1)
            if differ.any():
                return int(row), int(meeting[differ.argmax()])
    return None
