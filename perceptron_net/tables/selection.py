"""Choosing which columns of a table are inputs, and which are targets."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from perceptron_net.errors import DataError, Location, OptionError, plural, quoted
from perceptron_net.tables.buses import bit_columns, bus_width, column_bits
from perceptron_net.tables.table import DONT_CARE, Column, Table

Choice = str | int | Iterable[str | int]
"""Columns by name, else by position from 1. `a,b` is two, `2-5` a range, and a bus all its bits."""


@dataclass(frozen=True)
class Selection:
    """At least one input and one target. No name repeats on either side."""

    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    categorical: frozenset[str] = frozenset()  # The names of the columns to take as categories.
    names: tuple[str, ...] = ()  # Of all the table's columns, with those that were left out.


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
    of bits that enumerate the first k columns make all the others targets. Else it is the last
    column. The default inputs stand left of the divider, or are all the other columns.

    Without a header the targets are named `y`, or `y1`, `y2`..., and the others `x1`, `x2`...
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
    elif not targets and not sources and (count := _truth_table_inputs(free, table.dialect)):
        sources, targets = free[:count], free[count:]
    else:
        if not targets:
            free, targets = free[:-1], free[-1:]
        sources = sources or free
    _check(table, sources, "an input")
    _check(table, targets, "a target")
    named = _named_by_role(table, targets)
    return Selection(
        tuple(named[column] for column in sources),
        tuple(named[column] for column in targets),
        frozenset(named[column].name for column in choose(table, categorical)),
        tuple(column.name for column in named.values()),
    )


def bus_names(table: Table, selection: Selection) -> list[str]:
    """The columns of numbers that are buses, if this is a whole table as `pnet table` prints it."""
    inputs = selection.inputs
    if table.dialect == "markdown":  # It has no divider, so only a bus among the inputs tells.
        printed = any(column.kind == "number" for column in inputs)
    else:
        printed = table.dialect == "text" and table.divider is not None
    if not printed or _enumerated(inputs, buses=True) < len(inputs):
        return []
    numbers = (column for column in (*inputs, *selection.targets) if column.kind == "number")
    return [
        column.name
        for column in numbers
        if column.name not in selection.categorical and _holds_bits([column], buses=True)
    ]


def with_buses_as_bits(selection: Selection, buses: Container[str]) -> Selection:
    """The selection with a column for each bit of these buses."""

    def as_bits(columns: Sequence[Column]) -> tuple[Column, ...]:
        runs = (bit_columns(c, bus_width(c)) if c.name in buses else [c] for c in columns)
        return tuple(chain.from_iterable(runs))

    return replace(selection, inputs=as_bits(selection.inputs), targets=as_bits(selection.targets))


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
    if name in table.names:
        return [table.column(name)]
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


def _named_by_role(table: Table, targets: Sequence[Column]) -> dict[Column, Column]:
    """Each column, in order, and the same under the name that its role gives it."""
    named = {column: column for column in table.columns}
    if table.has_header or table.dialect == "libsvm":
        return named
    wanted = set(targets)
    others = [column for column in table.columns if column not in wanted]
    names = {column: f"x{number}" for number, column in enumerate(others, 1)}
    for number, column in enumerate(targets, 1):
        names[column] = f"y{number}" if len(targets) > 1 else "y"
    # A column that keeps its name also keeps what has been read of it.
    return named | {c: replace(c, name=name) for c, name in names.items() if name != c.name}


def _truth_table_inputs(columns: Sequence[Column], dialect: str) -> int:
    """How many columns are the inputs of a whole truth table; 0 if this is none."""
    buses = dialect == "markdown"  # Ours have buses as numbers, and no divider.
    count = _enumerated(columns[:-1], buses=buses)
    return count if count and _holds_bits(columns[count:], buses=buses) else 0


def _holds_bits(columns: Sequence[Column], *, buses: bool) -> bool:
    try:
        for column in columns:
            column_bits(column, bus_width(column) if buses else 1)
    except DataError:
        return False
    return True


def _enumerated(columns: Sequence[Column], *, buses: bool) -> int:
    """k, if the rows list each pattern of the first k columns once; else 0."""
    rows = len(columns[0]) if columns else 0
    patterns, size = np.zeros(rows, np.intp), 1
    for count, column in enumerate(columns if rows.bit_count() == 1 else (), 1):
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
