"""`store`, and its result."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron_net.api.tables import TableLike, as_table, is_table
from perceptron_net.circuit.model import Circuit
from perceptron_net.columns.patterns import cell_values, is_pattern, looks_ruled, table_patterns
from perceptron_net.dynamics.hopfield import RULES, hopfield_net, unstable_units
from perceptron_net.dynamics.patterns import as_pattern
from perceptron_net.errors import (
    DataError,
    FormatError,
    OptionError,
    listed,
    option,
    plural,
    quoted,
)
from perceptron_net.files import PathLike, peek_standard_input
from perceptron_net.notes import Listener, unheard
from perceptron_net.progress import Progress, silent
from perceptron_net.tables.frames import numbered, table_of
from perceptron_net.tables.options import Choice, Reading
from perceptron_net.tables.spelling import is_dashes
from perceptron_net.tables.table import Table


@dataclass(frozen=True)
class StoredPattern:
    """A pattern is `stable` if the net stays in it. Otherwise `unstable_units` would change."""

    name: str
    pattern: str
    stable: bool
    unstable_units: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Stored:
    """What `store` returns: the net as a `circuit`, and what became of each of the `patterns`."""

    circuit: Circuit
    rule: str
    patterns: tuple[StoredPattern, ...]

    @property
    def stable(self) -> int:
        """How many of the patterns are fixed points."""
        return sum(pattern.stable for pattern in self.patterns)

    @property
    def summary(self) -> str:
        share = f"{self.stable:,} of {plural(len(self.patterns), 'pattern')}"
        return f"{share} stable, in {plural(len(self.circuit.units), 'unit')}"

    def to_circuit(self) -> Circuit:
        return self.circuit

    def __repr__(self) -> str:
        return f"<Stored: {self.summary}>"


def store(
    patterns: TableLike | ArrayLike, *, rule: str = "hebb", names: Choice = (), ignore: Choice = (),
    # Reading a file.
    header: bool | None = None, dialect: str | None = None, delimiter: str | None = None,
    decimal: str | None = None, skip: int | None = None, sheet: str | None = None,
    encoding: str | None = None, transpose: bool = False, missing: str | None = None,
    note: Listener | None = None, progress: Progress = silent,
) -> Stored:  # fmt: skip
    """A Hopfield net on ±1 signals, updated in order, with ties kept. A row is a pattern.

    `rule` is "hebb", or "primal" to train each unit as a perceptron on the others. A column of
    words names the patterns, or else the column `names` does.

    >>> store(["++++----", "++--++--"])
    <Stored: 2 of 2 patterns stable, in 8 units>
    """
    reading = Reading.among(locals())
    if rule not in RULES:
        raise OptionError(f"{option('rule')} is one of {listed(RULES)}, not {quoted(rule)}.")
    if isinstance(patterns, str | os.PathLike):
        reading = _with_header_settled(patterns, reading)
    table = as_table(patterns if is_table(patterns) else _from_rows(patterns), reading, note)
    found = table_patterns(table, names, ignore, note or unheard)
    weights, biases = RULES[rule](found.signs, progress)
    name = "hopfield" if table.path.startswith("<") else Path(table.path).stem
    circuit = hopfield_net(name, found.units, weights, biases)
    changing = unstable_units(found.signs, weights, biases)
    outcomes = []
    for label, signs, changes in zip(found.names, found.signs, changing, strict=True):
        units = tuple(circuit.state_names[unit] for unit in np.flatnonzero(changes))
        pattern = as_pattern(circuit, (signs > 0).tolist())
        outcomes.append(StoredPattern(label, pattern, not units, units))
    return Stored(circuit, rule, tuple(outcomes))


def _with_header_settled(path: PathLike, reading: Reading) -> Reading:
    """To the reader, `++--` looks like a name or a ruled line. Here a row of bits is a pattern."""
    if path == "-":
        peek_standard_input()  # It is read more than once.
    with suppress(DataError, FormatError):
        lines = replace(reading, delimiter=reading.delimiter or "tab")  # Tabs have no ruled lines.
        if looks_ruled(as_table(path, replace(lines, header=False, skip=reading.skip or 0))):
            reading = lines
    for skip in dict.fromkeys([reading.skip or 0, reading.skip]):
        try:
            bare = as_table(path, replace(reading, header=False, skip=skip))
        except DataError:  # A title makes the rows uneven.
            continue
        if bare.has_header:  # The format itself names the columns.
            break
        if is_pattern(bare, 0):
            return replace(reading, header=bool(reading.header), skip=skip)
        first = [column.cells.text(0) for column in bare.columns]
        headed = all(first[1:]) and not any(map(cell_values, first))
        if headed and reading.header is not False and len(bare) > 1 and is_pattern(bare, 1):
            if is_dashes("".join(column.cells.text(1) for column in bare.columns)):
                raise DataError(
                    "dashes under the header may be a ruled line or a pattern that is all low. "
                    "Remove the line, or move it below another pattern.",
                    bare.location(1),
                )
            return replace(reading, header=True, skip=skip)
    return reading


def _from_rows(patterns: Any) -> Table:
    """A row may be a string, a list, or a picture as an array."""
    rows = [np.ravel(row) for row in patterns] if isinstance(patterns, Iterable) else []
    if len({len(row) for row in rows}) > 1:
        raise DataError("the patterns differ in length. Give each as many bits.")
    if rows and rows[0].size == 1 and rows[0].dtype.kind != "U" and np.ndim(patterns) == 1:
        raise DataError("a row is a pattern, so give a list of them, such as [[1, -1, 1]].")
    columns = list(np.array(rows).T)
    return table_of(numbered(len(columns) + 1)[:-1], columns, has_header=False)
