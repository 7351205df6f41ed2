"""Cutting text into rows of cells. What the rows mean is decided later.

The first lines may be a title, with rows of any length, so the csv module cuts them. pyarrow cuts
the rest. If it finds a row that does not fit, the csv module reads on, since it counts the lines.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import FormatError, Location
from perceptron_net.files import decode
from perceptron_net.notes import Note
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import TextCells

if TYPE_CHECKING:
    from perceptron_net.tables.arrow import ArrowCells

SPACES = " "
"""As a delimiter: any run of spaces and tabs."""

# They are 50 lines and 8 kB more, in a text that is long enough to repay loading pyarrow.
_FIRST_LINES = re.compile(rb"\n*+(?:.*\n){50}(?s:.){8000}.*\n(?=(?s:.){24000})")


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of trimmed cells: those of `first`, and then those whose columns are `rest`."""

    first: Sequence[Sequence[str]]
    counts: Array  # How many cells each row has.
    extents: Array  # The same, without the empty cells at the end of the row.
    lines: Array
    rest: Sequence["ArrowCells"] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def usual_width(self) -> int:
        return int(self.extents[self.counts == commonest(self.counts)].max())

    def below(self, rows: int) -> "Grid":
        """Without so many rows at the top."""
        rest = [column[max(rows - len(self.first), 0) :] for column in self.rest]
        each_row = (self.counts[rows:], self.extents[rows:], self.lines[rows:])
        return Grid(self.first[rows:], *each_row, rest)

    def row(self, row: int) -> list[str]:
        if row < len(self.first):
            return list(self.first[row])
        return [column.text(row - len(self.first)) for column in self.rest]

    def first_ragged(self, width: int) -> int | None:
        """The first row that has too few cells for this width, or values beyond it."""
        ragged = (self.counts < width) | (self.extents > width)
        return int(ragged.argmax()) if ragged.any() else None

    def columns(self, width: int) -> list[TextCells]:
        """The first `width` cells of every row, which each must have."""
        tops = ([row[n] for row in self.first] for n in range(width))
        return [
            self.rest[n].under(top) if self.rest else TextCells.of(top)
            for n, top in enumerate(tops)
        ]


@dataclass(frozen=True, eq=False)
class RawTable:
    """A file cut into rows, with what stood between them."""

    grid: Grid
    dialect: str
    delimiter: str | None = None
    rules: frozenset[int] = frozenset()  # The lines that are rules, such as `---+---`.
    comments: dict[int, str] = field(default_factory=dict)  # By line.
    notes: tuple[Note, ...] = ()
    source: bytes = b""  # The text that was cut, where its alignment matters.


def commonest(sizes: Array | list[int]) -> int:
    """The size that occurs most often. Of those that tie, the largest."""
    counts = np.bincount(sizes)
    return int(np.flatnonzero(counts == counts.max())[-1])


def split(data: bytes, delimiter: str, at: Location) -> Grid:
    """The rows of delimited UTF-8 that hold anything. Cells may be quoted as in CSV."""
    if len(data) > limits.TABLE_CELLS and delimiter != SPACES:
        limits.require(data.count(delimiter.encode()), limits.TABLE_CELLS, "cells in a table", at)
    top = _FIRST_LINES.match(data)
    if top and top[0].count(b'"') % 2 == 0:
        grid = from_rows(_csv_rows(top[0], delimiter, at), at)
        if len(grid) and (whole := _continued(grid, data, top.end(), delimiter)):
            limits.require(len(whole) * len(whole.rest), limits.TABLE_CELLS, "cells in a table", at)
            return whole
    return from_rows(_csv_rows(data, delimiter, at), at)


def from_rows(rows: Iterable[tuple[int, Sequence[str]]], at: Location) -> Grid:
    """The grid for rows that come already cut, each with its line. Empty ones are left out."""
    kept, extents, lines, cells = [], [], [], 0
    for line, row in rows:
        trimmed = tuple([cell.strip(" \t") for cell in row])
        extent = len(trimmed)
        while extent and not trimmed[extent - 1]:
            extent -= 1
        if extent:
            kept.append(trimmed)
            extents.append(extent)
            lines.append(line)
            limits.require(cells := cells + len(row), limits.TABLE_CELLS, "cells in a table", at)
    limits.require(max(extents, default=0), limits.TABLE_COLUMNS, "columns", at)
    counts = np.array(list(map(len, kept)), np.int32)
    return Grid(kept, counts, np.array(extents, np.int32), np.array(lines, np.int32))


def _continued(grid: Grid, data: bytes, start: int, delimiter: str) -> Grid | None:
    """The grid with the rows from `start` on, if they all have as many cells as its last."""
    from perceptron_net.tables.arrow import cut

    width, line = int(grid.counts[-1]), data.count(b"\n", 0, start) + 1
    if delimiter == SPACES:
        data, start = data[start - 1 :].replace(b"\t", b" "), 1
        while b"  " in data and b'"' not in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b"\n ", b"\n").replace(b" \n", b"\n")
    if width > limits.TABLE_COLUMNS or not (rest := cut(data, start, delimiter, width)):
        return None
    top, rows = len(grid), len(grid) + len(rest[0])
    counts, extents = np.full((2, rows), width, np.int32)
    lines = np.arange(line - top, line - top + rows, dtype=np.int32)
    counts[:top], extents[:top], lines[:top] = grid.counts, grid.extents, grid.lines
    for position in reversed(range(width)):
        if not (short := (extents[top:] == position + 1) & (rest[position].lengths == 0)).any():
            break
        extents[top:] -= short
    if not (kept := extents > 0).all():
        counts, extents, lines = counts[kept], extents[kept], lines[kept]
        rest = [column[kept[top:]] for column in rest]
    if delimiter == SPACES and not all(column.lengths.all() for column in rest):
        return None
    return Grid(grid.first, counts, extents, lines, rest)


def _csv_rows(data: bytes, delimiter: str, at: Location) -> Iterator[tuple[int, list[str]]]:
    text = decode(data, at.path, "utf-8")
    if '"' not in text:  # The csv module refuses very long cells.
        lines = enumerate(text.split("\n"), 1)
        yield from ((n, row.split(None if delimiter == SPACES else delimiter)) for n, row in lines)
        return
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
