"""Cutting text into rows of cells. What the rows mean is decided later.

The first lines may be a title, with rows of any length, so the csv module cuts them. pyarrow cuts
the rest. If it finds a row that does not fit, the csv module reads on, since it counts the lines.
"""

import csv
import io
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from perceptron_net import limits
from perceptron_net.errors import DataError, FormatError, Location, option, plural
from perceptron_net.files import decode
from perceptron_net.notes import Kind, Note
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import TextCells

if TYPE_CHECKING:
    from perceptron_net.tables.arrow import ArrowCells

SPACES = " "
"""As a delimiter: any run of spaces and tabs."""

FEWEST_ROWS = 40  # Enough for a title, a header and some data.
# The first lines are 50 and 8 kB more, in a text that is long enough to repay loading pyarrow.
_FIRST_LINES = re.compile(rb"(?:\n*+.*\n){50}(?s:.){8000}.*\n(?=(?s:.){24000})")


@dataclass(frozen=True, eq=False)
class Grid:
    """A file cut into rows of trimmed cells, with what stood between them.

    Of a long file, `rows` has only the first. The others have as many cells as the last of those,
    and come as the columns in `rest`.
    """

    rows: Sequence[Sequence[str]]
    lines: Array
    rest: Sequence["ArrowCells"] = ()
    dialect: str = "csv"
    delimiter: str | None = None
    rules: Container[int] = ()  # The lines that are rules, such as `---+---`.
    comments: dict[int, str] = field(default_factory=dict)  # By line.
    notes: tuple[Note, ...] = ()
    source: bytes = b""  # The text that was cut, where its alignment matters.

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> Sequence[str]:
        if row < len(self.rows):
            return self.rows[row]
        return [column.text(row - len(self.rows)) for column in self.rest]

    def below(self, rows: int) -> "Grid":
        """Without so many rows at the top."""
        return replace(self, rows=self.rows[rows:], lines=self.lines[rows:])

    def noting(self, kind: Kind, message: str) -> "Grid":
        return replace(self, notes=(*self.notes, Note(kind, message)))

    def columns(self, top: Location, named: int = 0) -> list[TextCells]:
        """As many columns as the header at `top` has `named`, or else as the usual row fills."""
        width = named or self._usual_width()
        for number, row in self._misfits(width):
            size = len(row) if len(row) < width else len(filled(row))
            others = f"the header on line {top.line} has" if named else "the other rows have"
            fault = f"{size + 1} is missing." if size < width else f"{width + 1} is one too many."
            if number == 0:
                fault += f" If line {top.line} is a title, give {option('skip', top.line)}; "
                fault += f"or see {option('delimiter')}."
            raise DataError(
                f"row {number + 1} has {plural(size, 'cell')}, but {others} {width}. "
                f"Column {fault}",
                Location(top.path, int(self.lines[number])),
            )
        tops = ([row[n] for row in self.rows] for n in range(width))
        return [
            self.rest[n].under(top) if self.rest else TextCells.of(top)
            for n, top in enumerate(tops)
        ]

    def _usual_width(self) -> int:
        usual = commonest(list(map(len, self.rows)))
        width = max(len(filled(row)) for row in self.rows if len(row) == usual)
        return width + len(filled([column.lengths.any() for column in self.rest[width:]]))

    def _misfits(self, width: int) -> Iterator[tuple[int, Sequence[str]]]:
        """The rows that have too few cells for this width, or values beyond it."""
        yield from ((n, r) for n, r in enumerate(self.rows) if len(r) < width or any(r[width:]))
        for n in np.flatnonzero(_hold_anything(self.rest[width:])):
            yield (number := len(self.rows) + int(n)), self.row(number)


def filled(row: Sequence[Any]) -> Sequence[Any]:
    """The row without the empty cells at its end."""
    size = len(row)
    while size and not row[size - 1]:
        size -= 1
    return row[:size]


def commonest(sizes: list[int]) -> int:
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
        if len(grid) >= FEWEST_ROWS and (whole := _continued(grid, data, top.end(), delimiter)):
            limits.require(len(whole) * len(whole.rest), limits.TABLE_CELLS, "cells in a table", at)
            return whole
    return from_rows(_csv_rows(data, delimiter, at), at)


def from_rows(rows: Iterable[tuple[int, Sequence[str]]], at: Location) -> Grid:
    """The grid for rows that come already cut, each with its line. Empty ones are left out."""
    kept, lines, cells = [], [], 0
    for line, row in rows:
        if any(trimmed := tuple([cell.strip(" \t") for cell in row])):
            kept.append(trimmed)
            lines.append(line)
            limits.require(cells := cells + len(row), limits.TABLE_CELLS, "cells in a table", at)
    limits.require(max(map(len, map(filled, kept)), default=0), limits.TABLE_COLUMNS, "columns", at)
    return Grid(kept, np.array(lines, np.int32))


def _continued(grid: Grid, data: bytes, start: int, delimiter: str) -> Grid | None:
    """The grid with the rows from `start` on, if they all have as many cells as its last."""
    from perceptron_net.tables.arrow import cut

    width, line = len(grid.rows[-1]), data.count(b"\n", 0, start) + 1
    if delimiter == SPACES:
        data, start = data[start - 1 :].replace(b"\t", b" "), 1
        while b"  " in data and b'"' not in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b"\n ", b"\n").replace(b" \n", b"\n")
    if width > limits.TABLE_COLUMNS or not (rest := cut(data, start, delimiter, width)):
        return None
    lines = np.arange(line, line + len(rest[0]), dtype=np.int32)
    if not rest[0].lengths.all():
        kept = _hold_anything(rest)
        lines, rest = lines[kept], [column[kept] for column in rest]
    if delimiter == SPACES and not all(column.lengths.all() for column in rest):
        return None
    return Grid(grid.rows, np.concatenate([grid.lines, lines]), rest)


def _hold_anything(columns: Sequence[TextCells]) -> Array:
    return np.asarray(np.any([column.lengths for column in columns], axis=0))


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
