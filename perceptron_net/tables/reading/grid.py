"""Cutting text into rows of cells, all at once. What the rows mean is decided later."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location
from perceptron_net.notes import Note
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import TextCells, in_pieces

SPACES = " "
"""As a delimiter: any run of spaces and tabs."""

_NEWLINE, _QUOTE = b'\n"'
_BLANK = np.isin(np.arange(256), list(b" \t"))
_BYTES_AT_ONCE = 1 << 20  # The temporaries stay in the cache.


@dataclass(frozen=True, eq=False)
class Grid:
    """Row r starts on line `lines[r]`, and is `counts[r]` trimmed cells from `cells[firsts[r]]`."""

    cells: TextCells
    firsts: Array
    counts: Array
    extents: Array  # The same, without the empty cells at the end of the row.
    lines: Array

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, which: slice | Array) -> "Grid":
        each_row = (self.firsts, self.counts, self.extents, self.lines)
        return Grid(self.cells, *(array[which] for array in each_row))

    def row(self, row: int) -> TextCells:
        return self.cells[self.firsts[row] : self.firsts[row] + self.counts[row]]

    def first_ragged(self, width: int) -> int | None:
        """The first row that has too few cells for this width, or values beyond it."""
        ragged = (self.counts < width) | (self.extents > width)
        return int(ragged.argmax()) if ragged.any() else None

    def columns(self, width: int) -> list[TextCells]:
        """The first `width` cells of every row, which each must have."""
        first, last, step = int(self.firsts[0]), int(self.firsts[-1]), int(self.counts[0])
        if (np.diff(self.firsts) == step).all():  # Equally long rows can be sliced without a copy.
            return [self.cells[first + n : last + n + 1 : step] for n in range(width)]
        return [self.cells[self.firsts + n] for n in range(width)]


@dataclass(frozen=True, eq=False)
class RawTable:
    """A file cut into rows, with what stood between them."""

    grid: Grid
    dialect: str
    delimiter: str | None = None
    rules: frozenset[int] = frozenset()  # The lines that are rules, such as `---+---`.
    comments: dict[int, str] = field(default_factory=dict)  # By line.
    notes: tuple[Note, ...] = ()


def commonest(sizes: Array | list[int]) -> int:
    """The size that occurs most often. Of those that tie, the largest."""
    values, counts = np.unique(sizes, return_counts=True)
    return int(values[counts == counts.max()][-1])


def split(text: str, delimiter: str, at: Location) -> Grid:
    """The rows of delimited text that hold anything. Cells may be quoted as in CSV."""
    data = (text if text.endswith("\n") else f"{text}\n").encode()
    limits.require(len(data), limits.FILE_BYTES, "bytes of text", at)
    signs = np.frombuffer(data, np.uint8)
    if delimiter == SPACES:
        cells, counts = _at_spaces(data, signs, at)
    else:
        cells, counts = _cut(data, ord(delimiter), at)
    if _QUOTE in data:
        quoted = (signs[cells.starts] == _QUOTE) & (signs[cells.ends - 1] == _QUOTE)
        quoted &= cells.lengths > 1
        if 2 * np.count_nonzero(quoted) != data.count(_QUOTE):  # Some quotes are inside cells.
            return from_rows(_csv_rows(text, delimiter, at), at)
        cells = _trimmed(TextCells(data, cells.starts + quoted, cells.ends - quoted))
    used = np.flatnonzero(counts)
    return _grid(cells, counts[used], used + 1, at)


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
    cells = _cut(data, 0, at, newline=0)[0]
    return _grid(cells, np.array(counts, int), np.array(lines, int), at)


def _grid(cells: TextCells, counts: Array, lines: Array, at: Location) -> Grid:
    """The grid without its empty rows."""
    lasts = np.cumsum(counts) - 1
    firsts, extents = lasts + 1 - counts, counts.copy()
    empty = cells.starts == cells.ends
    if len(short := np.flatnonzero(empty[lasts])):
        gaps, _ = _runs(empty)
        extents[short] = gaps[np.searchsorted(gaps, lasts[short], "right") - 1] - firsts[short]
    limits.require(int(extents.max(initial=0)), limits.TABLE_COLUMNS, "columns", at)
    grid = Grid(cells, firsts, counts, extents, lines)
    return grid.rows(extents > 0) if len(short) else grid


def _cut(
    data: bytes, delimiter: int, at: Location, newline: int = _NEWLINE
) -> tuple[TextCells, Array]:
    """The trimmed cells, and how many each line has."""
    signs = np.frombuffer(data, np.uint8)

    def cut(part: slice) -> tuple[Array, Array]:
        piece = signs[part]
        ends = np.flatnonzero((piece == delimiter) | (piece == newline))
        return ends + part.start, np.flatnonzero(piece.take(ends) == newline)

    # This is sized for the most cells possible: the system only allocates the part that is used.
    edges = np.empty(min(len(data), limits.TABLE_CELLS) + 1, np.int32)
    edges[0], found, lasts = -1, 0, [np.array([-1])]
    for ends, last in in_pieces(cut, len(data), _BYTES_AT_ONCE):
        limits.require(found + len(ends), limits.TABLE_CELLS, "cells in a table", at)
        edges[found + 1 : found + 1 + len(ends)] = ends
        lasts.append(last + found)
        found += len(ends)
    cells = TextCells(data, edges[:found] + 1, edges[1 : found + 1])
    return _trimmed(cells), np.diff(np.concatenate(lasts))


def _runs(marked: Array) -> tuple[Array, Array]:
    """Where each run of marked bytes starts and ends."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).astype(np.int32)
    return edges[::2], edges[1::2]


def _at_spaces(data: bytes, signs: Array, at: Location) -> tuple[TextCells, Array]:
    """The words, and how many each line has."""
    starts, ends = _runs(signs > ord(" "))
    limits.require(len(starts), limits.TABLE_CELLS, "cells in a table", at)
    line_ends = np.flatnonzero(signs == _NEWLINE).astype(np.int32)
    return TextCells(data, starts, ends), np.diff(np.searchsorted(starts, line_ends), prepend=0)


def _trimmed(cells: TextCells) -> TextCells:
    if b" " not in cells.data and b"\t" not in cells.data:
        return cells
    signs = np.frombuffer(cells.data, np.uint8)
    at_an_edge = _BLANK[signs[cells.starts]] | _BLANK[signs[cells.ends - 1]]
    if not (at_an_edge & (cells.starts < cells.ends)).any():
        return cells
    blank = _BLANK[signs]
    run_starts, run_ends = _runs(blank)
    starts, ends = cells.starts.copy(), cells.ends.copy()
    padded = np.flatnonzero(blank[starts])
    after = run_ends[np.searchsorted(run_starts, starts[padded], "right") - 1]
    starts[padded] = np.minimum(after, ends[padded])
    padded = np.flatnonzero(blank[ends - 1] & (starts < ends))
    ends[padded] = run_starts[np.searchsorted(run_starts, ends[padded]) - 1]
    return TextCells(cells.data, starts, ends)


def _csv_rows(text: str, delimiter: str, at: Location) -> Iterator[tuple[int, list[str]]]:
    if delimiter == SPACES:
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    elif '" ' in text:
        # Only a strict reader notices a quote left open, but it allows no space after one.
        text = re.sub(rf'(?m)((?:^|{re.escape(delimiter)}) *"(?:[^"]+|"")*+") *', r"\1", text)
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
