"""Cutting text into rows of cells, all at once. What the rows mean is decided later."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import WINDOW, Cells

TABLE_CELLS = 200_000_000
TABLE_COLUMNS = 100_000

SPACES = " "
"""As a delimiter: any run of spaces and tabs."""

_NEWLINE, _QUOTE = b'\n"'


@dataclass(frozen=True, eq=False)
class Grid:
    """Row r starts on line `lines[r]`, and is `counts[r]` trimmed cells from `cells[firsts[r]]`."""

    cells: Cells
    firsts: Array
    counts: Array
    lines: Array

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, which: slice | Array) -> "Grid":
        return Grid(self.cells, self.firsts[which], self.counts[which], self.lines[which])

    def row(self, row: int) -> Cells:
        return self.cells[self.firsts[row] : self.firsts[row] + self.counts[row]]

    @cached_property
    def extents(self) -> Array:
        """The cells in each row, without the empty ones at its end."""
        filled = self.cells.starts < self.cells.ends
        if filled.all():
            return self.counts
        places = np.arange(1, len(filled) + 1, dtype=np.int32)
        last_filled = np.maximum.accumulate(places * filled)[self.firsts + self.counts - 1]
        return np.asarray(np.maximum(last_filled - self.firsts, 0))

    def columns(self, width: int) -> list[Cells]:
        """The first `width` cells of every row, which each must have."""
        return [self.cells[self.firsts + column] for column in range(width)]


def split(text: str, delimiter: str, at: Location) -> Grid:
    """The rows of delimited text that hold anything. Cells may be quoted as in CSV."""
    data = f"{text}\n".encode() + bytes(WINDOW)
    limits.require(len(data), limits.FILE_BYTES, "bytes of text", at)
    signs = np.frombuffer(data, np.uint8)
    if delimiter == SPACES:
        grid = _at_spaces(data, signs, at)
    else:
        cells = _cut(data, (signs == ord(delimiter)) | (signs == _NEWLINE), at)
        counts = np.diff(np.flatnonzero(signs[cells.ends] == _NEWLINE), prepend=-1)
        grid = _grid(_trimmed(cells), counts, np.arange(1, len(counts) + 1))
    if _QUOTE in data:
        cells = grid.cells
        quoted = (signs[cells.starts] == _QUOTE) & (signs[cells.ends - 1] == _QUOTE)
        quoted &= cells.lengths > 1
        if 2 * np.count_nonzero(quoted) != data.count(_QUOTE):  # A quote does more than enclose.
            return from_rows(_csv_rows(text, delimiter, at), at)
        cells = _trimmed(Cells(data, cells.starts + quoted, cells.ends - quoted))
        grid = Grid(cells, grid.firsts, grid.counts, grid.lines)
    return _without_empty_rows(grid, at)


def from_rows(rows: Iterable[tuple[int, Sequence[str]]], at: Location) -> Grid:
    """The grid for rows that come already cut, each with its line."""
    texts, counts, lines = [], [], []
    for line, row in rows:
        if row:
            texts.append("\0".join(row))
            counts.append(len(row))
            lines.append(line)
    data = "\0".join([*texts, ""]).encode()
    limits.require(len(data), limits.FILE_BYTES, "bytes of text", at)
    cells = _trimmed(_cut(data + bytes(WINDOW), np.frombuffer(data, np.uint8) == 0, at))
    return _without_empty_rows(_grid(cells, np.array(counts, int), np.array(lines, int)), at)


def _grid(cells: Cells, counts: Array, lines: Array) -> Grid:
    return Grid(cells, np.cumsum(counts) - counts, counts, lines)


def _without_empty_rows(grid: Grid, at: Location) -> Grid:
    grid = grid.rows(grid.extents > 0)
    limits.require(int(grid.extents.max(initial=0)), TABLE_COLUMNS, "columns", at)
    return grid


def _cut(data: bytes, is_end: Array, at: Location) -> Cells:
    limits.require(int(np.count_nonzero(is_end)), TABLE_CELLS, "cells in a table", at)
    ends = np.flatnonzero(is_end).astype(np.int32)
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    return Cells(data, starts, ends)


def _runs(marked: Array) -> tuple[Array, Array]:
    """Where each run of marked bytes starts and ends."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).astype(np.int32)
    return edges[::2], edges[1::2]


def _at_spaces(data: bytes, signs: Array, at: Location) -> Grid:
    starts, ends = _runs(signs > ord(" "))
    limits.require(len(starts), TABLE_CELLS, "cells in a table", at)
    line_ends = np.flatnonzero(signs == _NEWLINE).astype(np.int32)
    counts = np.diff(np.searchsorted(starts, line_ends), prepend=0)
    used = np.flatnonzero(counts)
    return _grid(Cells(data, starts, ends), counts[used], used + 1)


def _trimmed(cells: Cells) -> Cells:
    if b" " not in cells.data and b"\t" not in cells.data:
        return cells
    signs = np.frombuffer(cells.data, np.uint8)
    blank = (signs == ord(" ")) | (signs == ord("\t"))
    run_starts, run_ends = _runs(blank)
    starts, ends = cells.starts.copy(), cells.ends.copy()
    padded = np.flatnonzero(blank[starts])
    after = run_ends[np.searchsorted(run_starts, starts[padded], "right") - 1]
    starts[padded] = np.minimum(after, ends[padded])
    padded = np.flatnonzero(blank[ends - 1] & (starts < ends))
    ends[padded] = run_starts[np.searchsorted(run_starts, ends[padded]) - 1]
    return Cells(cells.data, starts, ends)


def _csv_rows(text: str, delimiter: str, at: Location) -> Iterator[tuple[int, list[str]]]:
    if delimiter == SPACES:
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    else:  # Only a strict reader notices a quote left open, but it allows no space after one.
        text = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(
            f'a quoted cell is not closed properly ({error}). Write a quote inside one as "".',
            Location(at.path, line),
        ) from None
