"""A table of bits as a Boolean function, with don't-cares on either side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net import limits
from perceptron_net.circuit.model import bit_names
from perceptron_net.errors import DataError, Location, quoted
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.buses import bus_width, column_bits
from perceptron_net.tables.dialects import PRINTED
from perceptron_net.tables.selection import Selection, select_columns
from perceptron_net.tables.table import DONT_CARE, Column, Table


@dataclass(frozen=True, eq=False)
class Cubes:
    """Row r says that wherever the inputs match `patterns[r]`, the outputs are `values[r]`.

    Both hold bytes of 0, 1 and `DONT_CARE`, with a column for each named bit. No two rows conflict,
    and an output that no row sets is a don't-care. But if the table is `ored`, as Digital's are, an
    output is 1 where any row says so, else a don't-care where any row says so, and else 0.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    patterns: Array
    values: Array
    ored: bool
    bipolar: bool  # Whether low was written −1.
    path: str
    lines: Array

    def cover(self, output: int, value: int) -> Array:
        """The patterns of the rows in which this output is 0, 1 or `DONT_CARE`."""
        return np.asarray(self.patterns[self.values[:, output] == value])

    def plain_rows(self) -> tuple[Array, Array, Array]:
        """Each input that the table covers, once; its outputs; and the first row that covers it.

        Only the outputs hold don't-cares. An `ored` table covers every input: those that it does
        not list come last, as row −1. Raises `LimitError` if there are too many.
        """
        at = Location(self.path)
        patterns, values = self.patterns, self.values
        if self.ored:
            patterns = np.vstack([patterns, np.full((1, len(self.inputs)), DONT_CARE, np.uint8)])
            values = np.vstack([values, np.zeros((1, len(self.outputs)), np.uint8)])
        rows, origins = expand(patterns, at)
        order, starts = _groups(rows)
        said = values[origins[order]]
        merged = np.full((len(starts), len(self.outputs)), 0 if self.ored else DONT_CARE, np.uint8)
        for value in (DONT_CARE if self.ored else 0, 1):
            merged[np.logical_or.reduceat(said == value, starts)] = value
        firsts = order[starts]
        as_listed = np.argsort(firsts)
        firsts = firsts[as_listed]
        origins = np.where(origins[firsts] < len(self.patterns), origins[firsts], -1)
        return rows[firsts], merged[as_listed], origins


def to_cubes(
    table: Table, selection: Selection | None = None, *, widths: Mapping[str, int] | None = None
) -> Cubes:
    """The function that a table of bits describes. Rows that conflict are an error.

    A column of whole numbers is a bus if `widths` has its name. In aligned text and Markdown it is
    one anyway, as wide as its largest number needs.
    """
    selection = selection or select_columns(table)
    guess = table.dialect in PRINTED
    inputs, patterns = _side(selection.inputs, widths or {}, guess)
    outputs, values = _side(selection.targets, widths or {}, guess)
    bipolar = any(column.bipolar for column in (*selection.inputs, *selection.targets))
    ored = table.dialect == "digital"
    return without_conflicts(
        Cubes(inputs, outputs, patterns, values, ored, bipolar, table.path, table.lines)
    )


def without_conflicts(cubes: Cubes) -> Cubes:
    """The same cubes, or an error if two of them give an output different values on one input."""
    if len(cubes.lines) and not cubes.ored and (conflict := _conflict(cubes)):
        first, second = sorted(conflict)
        output = cubes.outputs[np.argmax(cubes.values[first] + cubes.values[second] == 1)]
        raise DataError(
            f"row {second + 1} conflicts with row {first + 1} (line {cubes.lines[first]}): for the "
            f"same input they give {quoted(output)} different values. Correct one.",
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


def _side(
    columns: Sequence[Column], widths: Mapping[str, int], guess: bool
) -> tuple[tuple[str, ...], Array]:
    names, blocks = [], []
    for column in columns:
        width = widths.get(column.name) or (bus_width(column) if guess else 1)
        names += bit_names(column.name, width)
        blocks.append(column_bits(column, width))
    return tuple(names), np.hstack(blocks)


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
