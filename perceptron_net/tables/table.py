"""A table of data, as the reader found it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perceptron_net.errors import (
    DataError,
    Location,
    OptionError,
    listed,
    option,
    plural,
    quoted,
    suggestion,
)
from perceptron_net.notes import Listener, Note
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import ArrayCells
from perceptron_net.tables.column import Column


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of equal length, with at least one row.

    Without a header the columns are `x1`, `x2`... and `y`. A Logisim bus has become a column for
    each bit, `a[0]` first. Two columns may share a name, as an input and an output can.
    """

    path: str
    columns: tuple[Column, ...]
    lines: Array  # The line of the file on which each row starts.
    has_header: bool
    dialect: str
    divider: int | None = None  # How many columns stand left of the divider, if there is one.
    notes: tuple[Note, ...] = ()  # What was left out, such as a title or an index column.
    missing: str | None = None  # The caller's choice for incomplete rows.
    labels: tuple[object, ...] = ()  # A data frame's own column labels, which may be numbers.

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Table {self.path}: {plural(len(self), 'row')} of {listed(self.names)}>"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def row_numbers(self) -> Array:
        """The number of each row in the file, from 1. Rows that were left out leave gaps."""
        numbers = self.columns[0].row_numbers
        return np.arange(1, len(self) + 1) if numbers is None else numbers

    @property
    def skips_missing(self) -> bool:
        """Whether a row is left out for a gap that nothing fills, as in a label."""
        return self.missing in ("skip", "fill")

    def with_missing(self, missing: str | None) -> "Table":
        """The table with the caller's choice for incomplete rows, unless that is None."""
        if missing not in (None, "skip", "fill", "error"):
            raise OptionError(
                f"{option('missing')} is 'skip', 'fill' or 'error', not {quoted(missing)}."
            )
        return self if missing is None else replace(self, missing=missing)

    def complete_rows(self, used: Iterable[Column], note: Listener) -> "Table":
        """If `skips_missing`, the rows that have a value in all these columns."""
        gaps = {column: column.missing_rows() for column in used if self.skips_missing}
        if not len(rows := np.unique(np.concatenate([np.zeros(0, int), *gaps.values()]))):
            return self
        if len(rows) == len(self):
            raise DataError(
                "every row has a missing value, so none is left. Leave out the columns that have "
                f"the most, with {option('ignore')}.",
                Location(self.path),
            )
        line = min(column.lines[gap[0]] for column, gap in gaps.items() if len(gap))
        skipped = f"skipped {plural(len(rows), 'row')} of {len(self):,} for missing values"
        note(Note("skipped", f"{skipped}, from line {line}.", Location(self.path)))
        columns = tuple(column.without(rows) for column in self.columns)
        return replace(self, columns=columns, lines=np.delete(self.lines, rows))

    def location(self, row: int) -> Location:
        """Where a row, counted from 0, stands in the file."""
        return Location(self.path, int(self.lines[row]))

    def find(self, name: str) -> Column | None:
        """The column of this name, if any. In LIBSVM, a feature that no row lists is all zeros."""
        if name not in self._by_name:
            if self.dialect != "libsvm" or not re.fullmatch(r"x\d+", name):
                return None
            return replace(self.columns[0], name=name, cells=ArrayCells(np.zeros(len(self), int)))
        first, *others = self._by_name[name]
        if any(other.cells.texts() != first.cells.texts() for other in others):
            raise DataError(
                f"two columns that differ are both called {quoted(name)}. Rename one.",
                Location(self.path),
            )
        return first

    def column(self, name: str) -> Column:
        """The column of this name, or an error that suggests another."""
        if (column := self.find(name)) is None:
            raise self.unknown_column(name)
        return column

    def unknown_column(self, name: str) -> DataError:
        hint = suggestion(name, self.names) + f" The columns are {listed(self.names, 12)}."
        return DataError(f"there is no column {quoted(name)}.{hint}", Location(self.path), name)

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(column.name, []).append(column)
        return found
