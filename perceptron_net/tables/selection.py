"""Choosing which columns of a table are inputs, and which are targets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from perceptron_net.errors import DataError, Location, OptionError, plural, quoted
from perceptron_net.tables.buses import bus_width, column_bits
from perceptron_net.tables.table import DONT_CARE, Column, Table

Choice = str | int | Iterable[str | int]
"""Columns by name, else by position from 1. `a,b` is two, `2-5` a range, and a bus all its bits."""


@dataclass(frozen=True)
class Selection:
    """At least one input and one target. No name repeats on either side."""

    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    categorical: frozenset[str] = frozenset()  # The names of the columns to take as categories.


def select_columns(
    table: Table,
    *,
    target: Choice = (),
    inputs: Choice = (),
    ignore: Choice = (),
    categorical: Choice = (),
) -> Selection:
    """The inputs and targets that the options name, and the defaults for those that they do not.

    The default targets stand right of the divider. With no divider and no choice made, 2^k rows
    that enumerate the first k columns make all the others targets. Else it is the last column.
    The default inputs stand left of the divider, or are all the other columns.
    """
    options = {"--target": target, "--inputs": inputs, "--ignore": ignore}
    chosen = {option: choose(table, choice) for option, choice in options.items()}
    role: dict[Column, str] = {}
    for option, columns in chosen.items():
        for column in columns:
            if role.setdefault(column, option) != option:
                raise OptionError(
                    f"column {quoted(column.name)} is in both {role[column]} and {option}. "
                    "Leave it out of one."
                )
    targets, sources = chosen["--target"], chosen["--inputs"]
    free = [column for column in table.columns if column not in role]
    if table.divider is not None:
        left = set(table.columns[: table.divider])
        targets = targets or [column for column in free if column not in left]
        sources = sources or [column for column in free if column in left]
    elif (
        not targets
        and not sources
        and (count := _enumerated(free, buses=table.dialect == "markdown"))
    ):
        sources, targets = free[:count], free[count:]
    else:
        if not targets:
            free, targets = free[:-1], free[-1:]
        sources = sources or free
    _check(table, sources, "an input")
    _check(table, targets, "a target")
    names = frozenset(column.name for column in choose(table, categorical))
    return Selection(tuple(sources), tuple(targets), names)


def choose(table: Table, choice: Choice) -> list[Column]:
    """The columns that one option names, each once, in the order given."""
    words = [choice] if isinstance(choice, str | int) else choice
    found: list[Column] = []
    for word in words:
        if isinstance(word, int):
            found += _at(table, str(word))
        elif whole := _named(table, word):
            found += whole
        else:
            for part in map(str.strip, word.split(",")):
                found += _named(table, part) or _at(table, part)
    return list(dict.fromkeys(found))


def _named(table: Table, name: str) -> list[Column]:
    if column := table.find(name) if name in table.names else None:
        return [column]
    bit = re.compile(re.escape(name) + r"\[\d+\]")
    return [column for column in table.columns if bit.fullmatch(column.name)]


def _at(table: Table, word: str) -> Sequence[Column]:
    if not (span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)):
        raise table.unknown_column(word)
    first, last = int(span[1]), int(span[2] or span[1])
    if not 1 <= first <= last <= len(table.columns):
        raise DataError(
            f"there is no column {word}: positions run from 1 to {len(table.columns)}.",
            Location(table.path),
        )
    return table.columns[first - 1 : last]


def _enumerated(columns: Sequence[Column], *, buses: bool) -> int:
    """k, if the rows list each pattern of the first k columns once and other columns remain.

    Our Markdown tables have `buses` as numbers, and no divider.
    """
    rows = len(columns[0]) if columns else 0
    patterns, size = np.zeros(rows, np.intp), 1
    for count, column in enumerate(columns[:-1] if rows.bit_count() == 1 else (), 1):
        try:
            width = bus_width(column) if buses else 1
            bits = column_bits(column, width)
        except DataError:
            break
        size <<= width
        if size > rows or bits.max() == DONT_CARE:
            break
        for bit in bits.T:
            patterns += patterns + bit
        if size == rows and np.bincount(patterns).max() == 1:
            return count
    return 0


def _check(table: Table, columns: Sequence[Column], role: str) -> None:
    at = Location(table.path)
    if not columns:
        fix = "--delimiter" if len(table.columns) == 1 else "--target, --inputs and --ignore"
        size = plural(len(table.columns), "column")
        raise DataError(f"no column is left to be {role}: the table has {size}. Check {fix}.", at)
    name, count = Counter(column.name for column in columns).most_common(1)[0]
    if count > 1:
        raise DataError(
            f"{count} columns are called {quoted(name)}. Rename them, or --ignore one by position.",
            at,
        )
