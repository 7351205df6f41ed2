"""A table of data, as the reader found it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from perceptron_net.errors import DataError, Location, listed, plural, quoted, suggestion
from perceptron_net.numeric.signs import Array
from perceptron_net.tables.cells import Cells
from perceptron_net.tables.column import DONT_CARE, Categories, Column

__all__ = ["DONT_CARE", "Categories", "Column", "Table"]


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
    notes: tuple[str, ...] = ()  # What was left out, such as a title or an index column.

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Table {self.path}: {plural(len(self), 'row')} of {listed(self.names)}>"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def location(self, row: int) -> Location:
        """Where a row, counted from 0, stands in the file."""
        return Location(self.path, int(self.lines[row]))

    def find(self, name: str) -> Column | None:
        """The column of this name, if any. In LIBSVM, a feature that no row lists is all zeros."""
        first, *others = self._by_name.get(name, [None])
        if first is None and self.dialect == "libsvm" and re.fullmatch(r"x\d+", name):
            return replace(
                self.columns[0], name=name, cells=Cells.of("0")[np.zeros(len(self), int)]
            )
        if first and any(other and other.cells.texts() != first.cells.texts() for other in others):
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
    def _by_name(self) -> dict[str, list[Column | None]]:
        found: dict[str, list[Column | None]] = {}
        for column in self.columns:
            found.setdefault(column.name, []).append(column)
        return found
